package judge

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A stored seat is the nickname's check, and then three bytes of connection time in ticks.
const (
	seatBytes = 4
	tick      = 100 * time.Millisecond
	mostTicks = 1<<24 - 1
)

// remember returns what the next crawl needs of today's roster.
func (s *suspect) remember(now time.Time) (next snapshot.Answer) {
	next.ShortRoster = s.lostRoster() || s.shortRoster()
	if s.rosterUnknown() {
		next.Roster, next.RosterSince = s.last.Roster, s.last.RosterSince
	}
	if s.roster == nil {
		return next
	}
	if next.Roster = digest(s.roster); next.Roster != "" {
		next.RosterSince = now
		if next.Roster == s.last.Roster && s.last.RosterSince.Before(now) && !s.last.RosterSince.IsZero() {
			next.RosterSince = s.last.RosterSince
		}
	}
	if s.roster.Cut {
		return next
	}
	for _, seat := range s.roster.Seats {
		ticks := min(max(s.connectedAt(now, seat)/tick, 0), mostTicks)
		next.Seats = binary.BigEndian.AppendUint32(next.Seats, uint32(seat.Check)<<24|uint32(ticks))
	}
	return next
}

// connectedAt returns a player's connection time at the end of the crawl, whenever the server was asked.
func (s *suspect) connectedAt(now time.Time, seat observation.Seat) time.Duration {
	return seat.Connected + now.Sub(s.roster.At)
}

// lastSeats returns the players of the last crawl that the server answered, and false if they are unknown.
func (s *suspect) lastSeats() (seats []observation.Seat, known bool) {
	stored := s.last.Seats[:min(len(s.last.Seats)/seatBytes, observation.MaxSeats)*seatBytes]
	for packed := range slices.Chunk(stored, seatBytes) {
		ticks := binary.BigEndian.Uint32(packed) & mostTicks
		seats = append(seats, observation.Seat{Check: packed[0], Connected: time.Duration(ticks) * tick})
	}
	return seats, len(seats) > 0 || s.Before.Answered() && s.Before.Players == 0
}

// digest stands for a roster's players and times. It is empty if there are no times: some firewalls give zero to all.
func digest(r *observation.Roster) string {
	if len(r.Seats) == 0 || r.Seats[0].Connected == 0 {
		return ""
	}
	times := binary.LittleEndian.AppendUint16(make([]byte, 0, 2+8*observation.MaxSeats), r.NamesCheck)
	for _, seat := range r.Seats {
		if seat.Connected != 0 {
			times = binary.LittleEndian.AppendUint64(times, uint64(seat.Connected))
		}
	}
	hash := fnv.New64a()
	hash.Write(times)
	return fmt.Sprintf("%012x", hash.Sum64()>>16)
}
