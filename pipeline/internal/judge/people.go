package judge

import (
	"time"

	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
)

const engineSlots = observation.MaxSeats

// Humans returns how many people play on a server that answered: its claim less bots, as far as a roster backs that.
func Humans(s *observation.Server) int {
	if roster := longestRoster(s); roster != nil {
		return min(claimedHumans(s), max(roster.Size-bots(s), 0))
	}
	return min(claimedHumans(s), engineSlots)
}

// HasRoster reports whether a server's player list is known.
func HasRoster(s *observation.Server) bool { return longestRoster(s) != nil }

// longestRoster returns nil if the server gave none.
func longestRoster(s *observation.Server) (longest *observation.Roster) {
	if s == nil {
		return nil
	}
	for i := range s.Looks {
		if roster := s.Looks[i].Roster; roster != nil && (longest == nil || roster.Size > longest.Size) {
			longest = roster
		}
	}
	return longest
}

func claimedHumans(s *observation.Server) int { return max(s.Info().Players-bots(s), 0) }

// bots is a lower bound, because plugins can hide them.
func bots(s *observation.Server) int {
	roster := longestRoster(s)
	if roster == nil {
		return s.Info().Bots
	}
	stock := make([]observation.Seat, 0, engineSlots)
	for _, seat := range roster.Seats {
		if seat.StockBot {
			stock = append(stock, seat)
		}
	}
	// People have the bots' names too, but three of them do not join in the same instant.
	together := mostAtOneTime(stock)
	if together < 3 {
		together = 0
	}
	return max(s.Info().Bots, roster.FlaggedBots, together)
}

// mostAtOneTime returns how many of the seats, which are in order, share the commonest connection time.
func mostAtOneTime(seats []observation.Seat) (most int) {
	const tolerance = 50 * time.Millisecond
	start := 0
	for i, s := range seats {
		for seats[start].Connected-s.Connected > tolerance {
			start++
		}
		most = max(most, i-start+1)
	}
	return most
}

func joined(r *observation.Roster, s observation.Seat) time.Time { return r.At.Add(-s.Connected) }
