package judge

import (
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/snapshot"
)

// maxSeatSharers bounds the work for a name and a time that thousands of servers have, such as a stock bot's.
const maxSeatSharers = 16

// findCopies compares each server only with the originals before it, never with other copies. That keeps the work linear
// when thousands share a roster, and keeps one server that blends two rosters from linking their owners.
func findCopies(ordered []*dossier, maxLag time.Duration) (copies []copying) {
	type seatKey struct {
		name   uint32
		period int64
	}
	var (
		sharers = make(map[seatKey][]int, engineSlots/2*len(ordered))
		reach   = (maxLag + promptLag).Milliseconds()
		period  = 4 * reach
		hits    []int
	)
	for i, d := range ordered {
		roster := d.roster
		keys := make([]seatKey, len(roster.Seats))
		hits = hits[:0]
		for j, s := range roster.Seats {
			joined := joined(roster, s).UnixMilli()
			keys[j] = seatKey{s.Name, joined / period}
			for near := (joined - reach) / period; near <= (joined+reach)/period; near++ {
				hits = append(hits, sharers[seatKey{s.Name, near}]...)
			}
		}
		if c, ok := firstOriginal(d, ordered, hits, maxLag); ok {
			copies = append(copies, c)
			continue
		}
		for _, key := range keys {
			if len(sharers[key]) < maxSeatSharers {
				sharers[key] = append(sharers[key], i)
			}
		}
	}
	return copies
}

// firstOriginal compares d with the servers that share a fair part of their seats with it. Each hit is an index into ordered.
func firstOriginal(d *dossier, ordered []*dossier, hits []int, maxLag time.Duration) (copying, bool) {
	slices.Sort(hits)
	for start, end := 0, 0; start < len(hits); start = end {
		for end < len(hits) && hits[end] == hits[start] {
			end++
		}
		// A copy has over half of the seats, but those of bots and common names may be missing from a full index.
		shared, original := end-start, ordered[hits[start]]
		if shared < 2 || 4*(shared+original.bots) <= len(original.roster.Seats) {
			continue
		}
		if o, ok := relays(d, original, maxLag); ok && isEnoughOf(d, original, o) {
			return copying{d, original, snapshot.Signal{Code: snapshot.SignalMirror, Count: o.players, Of: original.roster.Size}, o.lag}, true
		}
	}
	return copying{}, false
}

// isEnoughOf reports whether the overlap is over half of d's own roster too. Otherwise taking two of a server's players
// would make that server the copy. A copier may add invented players to hide the overlap, so if it is newer than the
// original, a third of its roster is enough.
func isEnoughOf(d, original *dossier, o overlap) bool {
	return 2*o.players > d.people() || 3*o.players > d.people() && original.SeniorSince.Before(d.SeniorSince)
}
