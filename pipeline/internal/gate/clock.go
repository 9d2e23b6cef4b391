package gate

import (
	"slices"
	"time"
)

const (
	day = 24 * time.Hour
	// longestPause is the most time between two crawls that raises no doubt about the clock.
	longestPause = 2 * day
	// longestBreak is the longest jump that a second crawl confirms as a break in the schedule.
	longestBreak = 30 * day
)

// ClockRange returns the earliest and the latest that the true time may be. Both are now, unless the clock has jumped
// within the last two days. Then either side of the jump may be wrong, and nothing is given up for good.
func (r *Roll) ClockRange(now time.Time) (earliest, latest time.Time) {
	if r.Previous.GeneratedAt.IsZero() {
		return now, now
	}
	crawls := append(slices.Clone(r.Previous.Ancestors), r.Previous.GeneratedAt, now)
	follows := func(later, earlier time.Time) bool {
		return !later.Before(earlier) && later.Sub(earlier) <= longestPause
	}
	jump := len(crawls) - 1
	for jump > 0 && follows(crawls[jump], crawls[jump-1]) {
		jump--
	}
	if jump == 0 || now.Sub(crawls[jump]) >= longestPause {
		return now, now
	}
	if gap := crawls[jump].Sub(crawls[jump-1]); gap > 0 && gap <= longestBreak && jump < len(crawls)-1 {
		return now, now
	}
	for i := 1; i < jump; i++ {
		if !follows(crawls[i], crawls[i-1]) && follows(crawls[jump], crawls[i-1]) {
			// The clock is back where it was before an earlier jump, so the crawls between were wrong.
			return now, now
		}
	}
	if before := crawls[jump-1]; before.Before(now) {
		return before, now
	}
	return now, crawls[jump-1]
}

// longAgo reports whether ForgetAfter has surely passed since a time that is not zero.
func (r *Roll) longAgo(since time.Time) bool {
	return !since.IsZero() && r.earliest.Sub(since) >= max(r.ForgetAfter, r.Grace)
}
