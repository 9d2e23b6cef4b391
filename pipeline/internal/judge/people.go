package judge

import (
	"time"

	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
)

const (
	engineSlots = observation.MaxSeats
	// longestSession is more than a person plays. Longer times are those of spectators that plugins add to advertise.
	longestSession = 12 * time.Hour
)

// Humans returns how many people play on a server that answered: its claim less bots and idle spectators, as far as a
// roster backs that.
func Humans(s *observation.Server) int {
	players, notPeople := min(s.Info().Players, engineSlots), bots(s)
	if roster := longestRoster(s); roster != nil {
		// Unless ReUnion flags the bots, they may be the same players as the idle ones.
		players, notPeople = min(players, roster.Size), max(notPeople, idle(roster))
	}
	return max(players-notPeople, 0)
}

// idle counts the seats of advertising spectators and of flagged bots.
func idle(r *observation.Roster) (seats int) {
	for _, seat := range r.Seats {
		if seat.FlaggedBot || seat.Connected > longestSession {
			seats++
		}
	}
	return seats
}

// HasRoster reports whether a server's player list is known.
func HasRoster(s *observation.Server) bool { return longestRoster(s) != nil }

// longestRoster returns nil if the server gave none.
func longestRoster(s *observation.Server) (longest *observation.Roster) {
	for i := range s.Looks {
		if roster := s.Looks[i].Roster; roster != nil && (longest == nil || roster.Size > longest.Size) {
			longest = roster
		}
	}
	return longest
}

// bots is a lower bound, because plugins can hide them. It goes by every look, because bots join one by one.
func bots(s *observation.Server) (most int) {
	for i := range s.Looks {
		most = max(most, s.Looks[i].Info.Bots)
	}
	roster := longestRoster(s)
	if roster == nil {
		return most
	}
	flagged, stock := 0, make([]observation.Seat, 0, engineSlots)
	for _, seat := range roster.Seats {
		if seat.FlaggedBot {
			flagged++
		}
		if seat.StockBot {
			stock = append(stock, seat)
		}
	}
	// People have the bots' names too, but three of them do not join in the same instant.
	if together, _ := mostAtOneTime(stock); together >= 3 {
		most = max(most, together)
	}
	return max(most, flagged)
}

func (d *dossier) claimedHumans() int { return max(d.answer.Players-d.bots, 0) }

// people counts the seats of a server's roster that are not bots'.
func (d *dossier) people() int { return len(d.roster.Seats) - d.bots }

// mostAtOneTime returns the commonest connection time of the seats, which are in order, and how many have it.
func mostAtOneTime(seats []observation.Seat) (most int, connected time.Duration) {
	const tolerance = 50 * time.Millisecond
	start := 0
	for i, s := range seats {
		for seats[start].Connected-s.Connected > tolerance {
			start++
		}
		if i-start+1 > most {
			most, connected = i-start+1, s.Connected
		}
	}
	return most, connected
}

func joined(r *observation.Roster, s observation.Seat) time.Time { return r.At.Add(-s.Connected) }
