package listing

import (
	"cmp"
	"math"
	"time"

	"github.com/rollcall-list/rollcall/pipeline/internal/judge"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	uptimeHalfLife = 7 * day
	// maxWatch is the most that one crawl vouches for. Nobody knows what a server did while the crawler was down.
	maxWatch = 12 * time.Hour
)

// remember returns a server's history with today's answer or silence joined to it.
// No time is left in the future, where a clock that jumped back would leave it for ever.
func (r *Roll) remember(e *entry, now time.Time) snapshot.Server {
	s := snapshot.Server{Address: e.address, Answer: e.lastAnswer(), SeniorSince: e.seniorSince(now)}
	if before := e.before; e.known() {
		s.FirstSeen, s.LastSeen, s.LastOK = notAfter(before.FirstSeen, now), notAfter(before.LastSeen, now), notAfter(before.LastOK, now)
		s.MissingSince, s.Uptime = notAfter(cmp.Or(before.MissingSince, now), now), before.Uptime
		if e.seen != nil {
			s.Uptime = watch(before.Uptime, now.Sub(r.previous.GeneratedAt), before.MissingSince.IsZero(), e.seen.Answered())
		}
	}
	if e.seen.Answered() {
		s.FirstSeen, s.LastSeen, s.MissingSince = cmp.Or(s.FirstSeen, now), now, time.Time{}
	}
	if e.fit {
		s.Humans = judge.Humans(e.seen)
	}
	return s
}

// seniorSince returns the time of a server's first valid answer, or zero if it has given none.
func (e *entry) seniorSince(now time.Time) (since time.Time) {
	if e.known() {
		since = notAfter(e.before.SeniorSince, now)
	}
	if e.fit && e.seen.Info().Players <= observation.MaxSeats {
		since = cmp.Or(since, now)
	}
	return since
}

func notAfter(t, now time.Time) time.Time {
	if t.After(now) {
		return now
	}
	return t
}

// watch adds the time between two crawls to an uptime record. Each end speaks for half of it.
func watch(u snapshot.Uptime, elapsed time.Duration, wasUp, isUp bool) snapshot.Uptime {
	elapsed = max(elapsed, 0)
	fade := math.Exp2(-float64(elapsed) / float64(uptimeHalfLife))
	span := min(elapsed, maxWatch).Seconds()
	up := 0.0
	for _, end := range []bool{wasUp, isUp} {
		if end {
			up += span / 2
		}
	}
	return snapshot.Uptime{
		UpSeconds:      int64(math.Round(float64(u.UpSeconds)*fade + up)),
		WatchedSeconds: int64(math.Round(float64(u.WatchedSeconds)*fade + span)),
	}
}
