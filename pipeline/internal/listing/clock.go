package listing

import (
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/snapshot"
)

const historySpan = 30 * day

// clockRange returns the earliest and the latest that the true time may be. Both are now, unless the clock has jumped
// since the last crawl: then either crawl may be the wrong one, and nothing that would be lost for good is given up yet.
func (r *Roll) clockRange(now time.Time) (earliest, latest time.Time) {
	follows := func(earlier time.Time) bool { return !now.Before(earlier) && now.Sub(earlier) <= guardWindow }
	if r.previous == nil || follows(r.previous.GeneratedAt) {
		return now, now
	}
	// The clock is back where it was before the last crawl, so that one was wrong.
	if ancestors := r.previous.Ancestors; len(ancestors) > 0 && follows(ancestors[len(ancestors)-1]) {
		return now, now
	}
	if last := r.previous.GeneratedAt; last.Before(now) {
		return last, now
	}
	return now, r.previous.GeneratedAt
}

// notAfterClock is notAfter for the times that order servers by age.
func (r *Roll) notAfterClock(t, now time.Time) time.Time {
	_, latest := r.clockRange(now)
	return order.NotAfter(t, latest)
}

// history returns the last 30 days with today's point, which replaces any other of its hour.
func (c *crawl) history(today snapshot.Point) (points []snapshot.Point) {
	earliest, latest := c.clockRange(c.now)
	if c.previous != nil {
		points = slices.DeleteFunc(slices.Clone(c.previous.History), func(p snapshot.Point) bool {
			return earliest.Sub(p.At) > historySpan || p.At.After(latest) || p.At.Truncate(time.Hour).Equal(c.now.Truncate(time.Hour))
		})
	}
	points = append(points, today)
	slices.SortStableFunc(points, func(a, b snapshot.Point) int { return a.At.Compare(b.At) })
	return points
}
