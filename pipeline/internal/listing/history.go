package listing

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/pipeline/internal/gate"
	"github.com/rollcall-list/rollcall/pipeline/internal/judge"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	uptimeHalfLife = 7 * day
	// A gap between crawls adds at most maxWatch to uptime, because nobody knows what a server did meanwhile.
	maxWatch = 12 * time.Hour
	// busyDays is about how many days each hour of a server's busy record follows.
	busyDays = 4
	// maxEarlierChanges bounds the record of a server that comes and goes with every crawl.
	maxEarlierChanges = 11
)

// remember returns a server's history, with today's answer or silence joined to it.
func (c *crawl) remember(candidate *gate.Candidate, verdict *judge.Verdict) snapshot.Server {
	s := snapshot.Server{Address: candidate.Address, Info: candidate.Info()}
	var answer snapshot.Answer
	if before := candidate.Before; before.Answered() {
		s.FirstSeen, s.MissingSince = notAfter(before.FirstSeen, c.latest), c.missingSince(candidate)
		s.LastSeen, s.LastOK = notAfter(before.LastSeen, c.now), notAfter(before.LastOK, c.now)
		s.Uptime, s.Busy, s.UnlistedSeconds = c.uptime(candidate), before.Busy, before.UnlistedSeconds
		s.Popularity, s.HadPeople, s.CopyOf = before.Popularity, before.HadPeople, before.CopyOf
		s.Handshake, s.ChallengesInfo, answer = before.Handshake, before.ChallengesInfo, *before.Answer
	}
	if candidate.Bar == nil {
		s.HadPeople, s.CopyOf = verdict.HadPeople, verdict.CopyOf
	}
	switch seen, word := candidate.Seen, candidate.Witnessed; {
	case seen.Answered():
		s.FirstSeen, s.LastSeen, s.MissingSince = cmp.Or(s.FirstSeen, c.now), c.now, time.Time{}
		s.Handshake, s.ChallengesInfo, answer = seen.Handshake(), seen.Info.Challenged, verdict.Answer
		if raw := seen.Info.Raw; raw != nil && string(raw.Name) != s.Name {
			answer.RawName = raw.Name
		}
	case word != nil:
		// LastSeen is the crawl's own time only for a server that answered here.
		if at := notAfter(word.At, c.now.Add(-time.Nanosecond)); at.After(s.LastSeen) {
			s.LastSeen = at
		}
		s.FirstSeen, s.MissingSince = cmp.Or(s.FirstSeen, s.LastSeen), time.Time{}
		s.Handshake, s.ChallengesInfo, answer = word.Handshake, word.ChallengesInfo, snapshot.Answer{}
	case !candidate.Before.Answered():
		return s
	}
	answer.Cvars, answer.CvarsAt = c.Cvars(candidate), c.CvarsAt(candidate)
	if candidate.Seen != nil && candidate.Seen.Rules != nil {
		answer.CvarsAt = c.now
	}
	s.Answer = new(answer)
	return s
}

// uptime adds the time since the last crawl to a server's record, unless its silence was more likely our own fault.
func (c *crawl) uptime(candidate *gate.Candidate) snapshot.Uptime {
	before := candidate.Before
	wasUp, isUp := before.MissingSince.IsZero(), candidate.Seen.Answered() || candidate.Witnessed != nil
	if candidate.Seen == nil || !isUp && c.silence.holds || isUp && !wasUp && c.silence.heldLastTime {
		return before.Uptime
	}
	return watch(before.Uptime, c.now.Sub(c.Previous.GeneratedAt), wasUp, isUp)
}

// withChanges returns a server with the history that depends on its reason.
func (c *crawl) withChanges(s snapshot.Server, before *snapshot.Server) snapshot.Server {
	if !s.Answered() && !s.Listed {
		return s
	}
	if s.Doubted && before.Doubted {
		s.DoubtedSince = notAfter(before.DoubtedSince, c.latest)
	} else if s.Doubted {
		s.DoubtedSince = c.now
	}
	s.Since, s.Was = c.now, before.Reason
	earlier := before.Changes()
	if (before.Answered() || before.Listed) && before.Reason == s.Reason {
		s.Since, s.Was, earlier = notAfter(before.Since, c.latest), before.Was, before.Earlier
	}
	for _, change := range earlier[max(len(earlier)-maxEarlierChanges, 0):] {
		if age := c.now.Sub(change.At); age >= 0 && age <= day {
			s.Earlier = append(s.Earlier, change)
		}
	}

	if before.Answered() && s.Listed && !before.Listed {
		s.UnlistedSeconds += int64(max(c.now.Sub(unlistedSince(before)), 0).Seconds())
	}
	if s.Reason == snapshot.ReasonOK {
		s.LastOK = c.now
	}
	if s.Reason.IsAnswering() {
		s.Popularity = c.popularity(before, s.Humans)
		s.Busy = withHour(s.Busy, c.now.UTC().Hour(), s.Humans, c.now.Sub(c.Previous.GeneratedAt))
	}
	return s
}

// unlistedSince returns when a server left the list, as far as its changes go back.
func unlistedSince(s *snapshot.Server) time.Time {
	since := s.Since
	for _, change := range slices.Backward(s.Earlier) {
		if change.To.IsListed() {
			break
		}
		since = change.At
	}
	return since
}

// withHour returns a copy of a busy record with one hour moved towards today's count. A crawl weighs as much as the
// time since the last one, so that crawling more often does not shorten the record's memory.
func withHour(last *snapshot.Hours, hour, people int, elapsed time.Duration) *snapshot.Hours {
	var hours snapshot.Hours
	if last != nil {
		hours = *last
	} else {
		for i := range hours {
			hours[i] = -1
		}
	}
	usual, today := int(hours[hour]), 10*people
	if usual < 0 {
		usual = today
	}
	hours[hour] = int16(approach(usual, today, min(max(elapsed, 0), time.Hour).Hours()/busyDays))
	return &hours
}

// watch adds the time between two crawls to an uptime record. Each of the two answers counts for half of it.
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
