package judge

import (
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/snapshot"
)

// Someone who has been connected for longer than the time since the last crawl was in that crawl's roster, with the
// same moment of joining.

const (
	// rosterSlack is how much older than its crawl a roster can be, through a cache or players who were loading.
	rosterSlack = 5 * time.Minute
	// beyondChance is how many players must agree with the last roster for that to be no accident.
	beyondChance = 4
)

// carryOver marks each server's people who were there last time. It returns how much more time has passed since then
// than the crawler's clock says, if the servers' own clocks agree on that.
func (c *court) carryOver() (clockBehind time.Duration) {
	var shifts []time.Duration
	for _, s := range c.suspects {
		if !s.open() || len(s.people) == 0 {
			continue
		}
		matches, found := agreeing(c.matchesWithLastCrawl(s))
		if found.size() >= beyondChance {
			s.carried, shifts = found, append(shifts, matches[0].shift)
			continue
		}
		// Fewer need their names, and the right time too unless they are most of the people.
		last, _ := s.lastSeats()
		for _, m := range matches {
			timely := m.shift.Abs() <= rosterSlack || 2*found.size() >= len(s.people)
			if timely && s.people[m.place].Check == last[m.other].Check {
				s.carried |= 1 << m.place
			}
		}
	}
	if len(shifts) == 0 {
		return 0
	}
	slices.Sort(shifts)
	// Other servers may excuse a roster, but never count against it.
	return max(shifts[len(shifts)/2], 0)
}

// matchesWithLastCrawl pairs the seats that have one nickname, or one moment of joining: people rename themselves.
// The shift is how much more their time has grown than the crawler's clock has.
func (c *court) matchesWithLastCrawl(s *suspect) (matches []match) {
	last, _ := s.lastSeats()
	elapsed := c.now.Sub(s.Before.LastSeen)
	for place, person := range s.people {
		for other, seat := range last {
			grown := s.connectedAt(c.now, person) - seat.Connected
			if elapsed >= frozenAfter && grown <= sameShift {
				// Times that stand still agree on a shift too, but no clock explains it.
				continue
			}
			if shift := grown - elapsed; person.Check == seat.Check || shift.Abs() <= sameShift/2 {
				matches = append(matches, match{place, other, shift})
			}
		}
	}
	return matches
}

// inventedPlayers finds a roster whose long stayers were not there last time.
// The sign stays for proofLife, so that short times do not clear it. People who carry over do, and so does an empty
// server.
func (c *court) inventedPlayers(s *suspect, clockBehind time.Duration) (snapshot.Signal, bool) {
	last, known := s.lastSeats()
	elapsed := c.now.Sub(s.Before.LastSeen)
	stayers, missing := 0, 0
	for place, person := range s.people {
		if known && elapsed >= 0 && person.Connected > elapsed+clockBehind+rosterSlack {
			if stayers++; !s.carried.has(place) {
				missing++
			}
		}
	}
	// People who were loading a map were counted, but not listed.
	loading := max(s.Before.Players-len(last), 0)
	if missing-loading > 2*(stayers-missing) {
		s.Answer.InventedAt = c.now
		return snapshot.Signal{Code: snapshot.SignalInventedPlayers, Count: missing, Of: stayers}, true
	}
	earlier, had := signal(s.Before.Signals, snapshot.SignalInventedPlayers)
	return earlier, had && c.now.Sub(s.last.InventedAt).Abs() < proofLife &&
		len(s.people) > 0 && s.carried.size() < min(len(s.people), 2)
}
