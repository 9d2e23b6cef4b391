package judge

import (
	"cmp"
	"math/bits"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
)

const (
	// longestSession is more than a person plays. Longer times are those of spectators that plugins add to advertise.
	longestSession = 12 * time.Hour
	// sameInstant is how close together a plugin adds its bots. Three people never join that close together.
	sameInstant = 50 * time.Millisecond
	// loadingTime is how long after a map change a server may still be filling up.
	loadingTime = 2 * time.Minute
)

// people returns the seats of a roster that hold a person, the longest connected first. The roster may be nil.
// This is the one place that says who is a person.
func people(info *observation.Info, roster *observation.Roster) []observation.Seat {
	if roster == nil {
		return nil
	}
	seats := roster.Seats
	persons := make([]observation.Seat, 0, len(seats))
	// Seats without a usable time are not kept, and some servers leave their bots out.
	bots := max(roster.Size, info.Players) - len(seats)
	for i, seat := range seats {
		switch {
		case seat.FlaggedBot, seat.Connected == 0, seat.Connected > longestSession, joinedWithOthers(seats, i):
			bots++
		case !seat.HLTV && !seat.Blank:
			persons = append(persons, seat)
		}
	}
	// If it declares more bots than were recognised, the longest connected players are taken for the rest.
	return persons[min(max(info.Bots-bots, 0), len(persons)):]
}

// joinedWithOthers reports whether a seat is one of three that were taken in the same instant.
func joinedWithOthers(seats []observation.Seat, i int) bool {
	for first := max(i-2, 0); first <= i && first+2 < len(seats); first++ {
		if seats[first].Connected-seats[first+2].Connected <= sameInstant {
			return true
		}
	}
	return false
}

// claim is how many people a server that answered says that it has.
func (s *suspect) claim() int {
	info := s.Seen.Info
	return max(min(info.Players, observation.MaxSeats)-info.Bots, 0)
}

// rosterUnknown reports whether today says nothing about a server's players. An empty server is not asked for them.
func (s *suspect) rosterUnknown() bool {
	return !s.Playable() || s.roster == nil && s.Seen.Info.Players > 0
}

// loading reports whether a server has people, and all of them have only just joined.
func (s *suspect) loading() bool { return len(s.people) > 0 && s.people[0].Connected < loadingTime }

// A seatSet marks some of a server's people by their places.
type seatSet uint32

func firstSeats(n int) seatSet { return seatSet(uint64(1)<<n - 1) }

func (set seatSet) has(place int) bool { return set>>place&1 == 1 }

func (set seatSet) size() int { return bits.OnesCount32(uint32(set)) }

// A match says that the person at a place may be the one at other in a second roster, with times that differ by shift.
type match struct {
	place, other int
	shift        time.Duration
}

// sameShift is how far the shifts of one roster's players can differ, through rounding and a copier's jitter.
const sameShift = 4 * time.Second

// agreeing returns the most matches that have one shift, and the people in them. All players of a server go by one
// clock and one cache, so what moves the time of one moves that of all. It sorts the matches.
func agreeing(matches []match) (best []match, found seatSet) {
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(a.shift, b.shift) })
	for start := range matches {
		var set seatSet
		end := start
		for ; end < len(matches) && matches[end].shift-matches[start].shift <= sameShift; end++ {
			set |= 1 << matches[end].place
		}
		if set.size() > found.size() || set.size() == found.size() && matches[start].shift.Abs() < best[0].shift.Abs() {
			best, found = matches[start:end], set
		}
	}
	return best, found
}
