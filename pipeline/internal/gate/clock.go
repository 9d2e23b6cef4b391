package gate

import "time"

const (
	day = 24 * time.Hour
	// longestPause is the most time between two crawls that raises no doubt about the clock.
	longestPause = 2 * day
)

// ClockRange returns the earliest and the latest that the true time may be. Both are now, unless the clock has jumped
// since the last crawl. Then either crawl may be the wrong one, and nothing that would be lost for good is given up.
func (r *Roll) ClockRange(now time.Time) (earliest, latest time.Time) {
	follows := func(earlier time.Time) bool { return !now.Before(earlier) && now.Sub(earlier) <= longestPause }
	last, ancestors := r.Previous.GeneratedAt, r.Previous.Ancestors
	switch {
	case last.IsZero() || follows(last):
		return now, now
	case len(ancestors) > 0 && follows(ancestors[len(ancestors)-1]):
		// The clock is back where it was before the last crawl, so that one was wrong.
		return now, now
	case last.Before(now):
		return last, now
	}
	return now, last
}

// longAgo reports whether ForgetAfter has surely passed since a time that is not zero.
func (r *Roll) longAgo(since time.Time) bool {
	earliest, _ := r.ClockRange(r.started)
	return !since.IsZero() && earliest.Sub(since) >= max(r.ForgetAfter, r.Grace)
}
