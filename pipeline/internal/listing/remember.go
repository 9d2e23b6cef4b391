package listing

import (
	"cmp"
	"math"
	"time"

	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/pipeline/internal/judge"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	uptimeHalfLife = 7 * day
	// maxWatch is the most that one crawl vouches for. Nobody knows what a server did while the crawler was down.
	maxWatch = 12 * time.Hour
	// busyDays is about how many days each hour of a server's busy record follows.
	busyDays = 4
)

// remember returns a server's history with today's answer or silence joined to it.
func (c *crawl) remember(e *entry, ruling *judge.Ruling) snapshot.Server {
	s := snapshot.Server{Address: e.address, Answer: e.answer, SeniorSince: c.seniorSince(e, c.now), Memory: ruling.Memory}
	if ruling.LosesSeniority {
		_, s.SeniorSince = c.clockRange(c.now)
	}
	if before := e.before; e.known() {
		s.FirstSeen, s.LastSeen, s.LastOK = c.notAfterClock(before.FirstSeen, c.now), order.NotAfter(before.LastSeen, c.now), order.NotAfter(before.LastOK, c.now)
		s.MissingSince, s.Uptime, s.Busy = e.missingSince(c.now), before.Uptime, before.Busy
		s.Handshake, s.ChallengesInfo = before.Handshake, before.ChallengesInfo
		if e.seen != nil {
			s.Uptime = watch(before.Uptime, c.now.Sub(c.previous.GeneratedAt), before.MissingSince.IsZero(), e.seen.Answered() || e.witnessed != nil)
		}
	}
	switch word := e.witnessed; {
	case e.seen.Answered():
		s.FirstSeen, s.LastSeen, s.MissingSince = cmp.Or(s.FirstSeen, c.now), c.now, time.Time{}
		s.Handshake, s.ChallengesInfo = handshakeOf(e.seen), e.seen.Info().Challenged
	case word != nil:
		if at := order.NotAfter(word.at, c.now.Add(-time.Nanosecond)); at.After(s.LastSeen) {
			s.LastSeen = at
		}
		s.FirstSeen, s.MissingSince = cmp.Or(s.FirstSeen, s.LastSeen), time.Time{}
		s.Handshake, s.ChallengesInfo, s.Humans = word.Handshake, word.ChallengesInfo, word.Humans
	}
	if e.fit {
		s.Humans = judge.Humans(e.seen)
	}

	s.Memory.Cvars, s.Memory.CvarsAt = e.cvars, c.cvarsAt(e, c.seen.CvarsWanted)
	if e.seen != nil && e.seen.Rules != nil {
		s.Memory.CvarsAt = c.now
	}
	return s
}

// handshakeOf sums up a server's handshakes. dproto shows itself by the old form of A2S_INFO, and ReUnion by the id 1.
func handshakeOf(seen *observation.Server) (kind snapshot.Handshake) {
	for _, h := range seen.Handshakes {
		switch {
		case h.Redirects:
			return snapshot.HandshakeRedirect
		case h.Challenge != 0 && (h.SteamID == 1 || seen.Info().Legacy):
			kind = snapshot.HandshakeEmulated
		case h.Challenge != 0 && judge.IsSteamLogon(h.SteamID):
			kind = snapshot.HandshakeSteam
		case h.Challenge != 0:
			kind = snapshot.HandshakeOther
		case h.Refused:
			kind = snapshot.HandshakeBanned
		default:
			kind = cmp.Or(kind, snapshot.HandshakeSilent)
		}
	}
	return kind
}

// stamp adds the history that depends on a server's final reason.
func (c *crawl) stamp(s *snapshot.Server, e *entry) {
	if s.FirstSeen.IsZero() {
		return
	}
	s.Since = c.now
	if before := e.before; e.known() && before.Reason == s.Reason {
		s.Since, s.Was = c.notAfterClock(reasonSince(before), c.now), before.Was
	} else if before != nil {
		s.Was = before.Reason
	}

	if e.known() {
		if s.UnlistedSeconds = e.before.UnlistedSeconds; s.Listed && !e.before.Listed {
			s.UnlistedSeconds += int64(max(c.now.Sub(reasonSince(e.before)), 0).Seconds())
		}
	}
	if s.Reason == snapshot.ReasonOK {
		s.LastOK = c.now
	} else {
		s.Memory.Excused = !s.LastOK.IsZero() && (e.before.Memory.Excused || c.excuses(e, s))
	}
	if s.Reason == snapshot.ReasonOK || s.Reason == snapshot.ReasonWitnessed {
		elapsed := time.Hour
		if c.previous != nil {
			elapsed = c.now.Sub(c.previous.GeneratedAt)
		}
		s.Busy = withHour(s.Busy, c.now.UTC().Hour(), s.Humans, elapsed)
	}
}

// reasonSince estimates Since for a snapshot of the first release, so that an upgrade does not look like a change of every server.
func reasonSince(s *snapshot.Server) time.Time {
	switch {
	case s.Reason == snapshot.ReasonOK:
		return cmp.Or(s.Since, s.FirstSeen)
	case s.Reason.IsSilent():
		return cmp.Or(s.Since, s.MissingSince, s.LastSeen)
	}
	return cmp.Or(s.Since, s.LastOK, s.FirstSeen)
}

// withHour returns a copy of a busy record with one hour moved towards today's count. A crawl weighs as much as the time
// since the last one, so that crawling more often does not shorten the record's memory.
func withHour(last *snapshot.Hours, hour, people int, elapsed time.Duration) *snapshot.Hours {
	var hours snapshot.Hours
	if last != nil {
		hours = *last
	} else {
		for i := range hours {
			hours[i] = -1
		}
	}
	usual, today := float64(hours[hour]), float64(10*people)
	if usual < 0 {
		usual = today
	}
	// Rounding the step away from zero lets the value reach a count that no longer changes.
	step := (today - usual) * min(max(elapsed, 0), time.Hour).Hours() / busyDays
	hours[hour] = int16(usual + math.Copysign(math.Ceil(math.Abs(step)), step))
	return &hours
}

// seniorSince returns the time of a server's first valid answer, or zero if it has given none.
func (r *Roll) seniorSince(e *entry, now time.Time) (since time.Time) {
	if e.known() {
		since = r.notAfterClock(e.before.SeniorSince, now)
	}
	if e.fit && since.IsZero() && !judge.ClaimsTooMany(e.seen.Info()) {
		// A clock that is set back must not make a newcomer the senior.
		_, since = r.clockRange(now)
	}
	return since
}

// watch adds the time between two crawls to an uptime record. Each end speaks for half of it.
func watch(u snapshot.Uptime, elapsed time.Duration, wasUp, isUp bool) snapshot.Uptime {
	if elapsed = max(elapsed, 0); elapsed > historySpan {
		// That is more likely a wrong clock than a pause, and would wipe the record out.
		elapsed = maxWatch
	}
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
