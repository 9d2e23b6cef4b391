package judge

import (
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	// leastPeople is the fewest people that any finding rests on, because one may be a coincidence.
	leastPeople = 2
	// rosterSlack is how much older than its crawl a roster can be, through a cache or players who were loading.
	rosterSlack = 5 * time.Minute
)

// compareLooks marks the people who are in both of today's answers, with times that moved by one common amount.
// If most are not, it marks nobody. That is a sign unless the second answer is lost or shorter, as after a map change.
func (s *suspect) compareLooks() (snapshot.Signal, bool) {
	second := s.Seen.SecondRoster
	if !s.Seen.AskedTwice {
		s.confirmed = firstSeats(len(s.people))
	}
	if second == nil {
		return snapshot.Signal{}, false
	}
	var matches []match
	for place, person := range s.people {
		for other, seat := range second.Seats {
			if person.Name == seat.Name {
				matches = append(matches, match{place, other, seat.Connected - person.Connected})
			}
		}
	}
	_, found := agreeing(matches)
	missing := len(s.people) - found.size()
	if missing <= found.size() {
		s.confirmed = found
	}
	return snapshot.Signal{Code: snapshot.SignalInventedPlayers, Count: missing, Of: len(s.people)},
		missing > found.size() && missing >= leastPeople && second.Size >= s.roster.Size
}

// compareCrawls marks the people who were there at the last crawl, and those who only claim so. A nickname is enough,
// because clocks drift. So is the moment of joining, because people rename themselves.
func (s *suspect) compareCrawls(now time.Time) {
	last, known := s.lastSeats()
	elapsed := now.Sub(s.Before.LastSeen)
	for place, person := range s.people {
		then := s.connectedAt(now, person) - elapsed
		isPerson := func(seat observation.Seat) bool {
			return seat.Check == person.Check || (seat.Connected-then).Abs() <= sameShift/2
		}
		switch {
		case then > -rosterSlack && slices.ContainsFunc(last, isPerson):
			s.stayed |= 1 << place
		case then > rosterSlack && known && elapsed >= 0:
			s.doubted |= 1 << place
		}
	}
}

// believed marks the people who count.
func (s *suspect) believed() seatSet { return s.confirmed &^ s.doubted }

// countHumans believes a server's claim as far as its roster backs it, and not at all against a proof or a sign.
func (c *court) countHumans(s *suspect) {
	switch trusted := s.Override.Exempt || c.Thresholds == nil; {
	case !s.Playable(), len(s.Signals) > 0 && !trusted:
	case s.roster == nil && (trusted || !s.lostRoster() || c.rosters.nearlyAllSilent()):
		s.Humans = s.claim()
	case trusted:
		s.Humans = min(s.claim(), len(s.people))
	default:
		s.Humans = min(s.claim(), s.believed().size())
	}
	// A stale copy can differ from its original by chance. So a former copy waits a crawl, and so does a server that
	// shares a third of its people.
	if s.confirmed != 0 && s.Humans >= leastPeople && 3*s.shared < len(s.people) &&
		s.CopyOf == nil && s.Before.CopyOf == nil {
		s.HadPeople = true
	}
}
