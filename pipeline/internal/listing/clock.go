package listing

import (
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/snapshot"
)

const historySpan = 30 * day

// notAfter pulls back a remembered time that a wrong clock has left in the future, where it would stay for ever.
func notAfter(t, now time.Time) time.Time {
	if t.After(now) {
		return now
	}
	return t
}

// history returns the last 30 days with today's point, which replaces any other of its hour.
func (c *crawl) history(today snapshot.Point) []snapshot.Point {
	points := slices.DeleteFunc(slices.Clone(c.Previous.History), func(p snapshot.Point) bool {
		sameHour := p.At.Truncate(time.Hour).Equal(c.now.Truncate(time.Hour))
		return c.earliest.Sub(p.At) > historySpan || p.At.After(c.latest) || sameHour
	})
	points = append(points, today)
	slices.SortStableFunc(points, func(a, b snapshot.Point) int { return a.At.Compare(b.At) })
	return points
}

func pointOf(s *snapshot.Snapshot) snapshot.Point {
	point := snapshot.Point{At: s.GeneratedAt.Truncate(time.Second)}
	for i := range s.Servers {
		server := &s.Servers[i]
		if server.Listed {
			point.Listed, point.Players = point.Listed+1, point.Players+server.Humans
		}
		if server.Reason.IsAnswering() {
			point.Answering++
		}
	}
	return point
}
