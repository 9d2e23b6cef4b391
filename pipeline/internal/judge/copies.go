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
	var (
		index  = newSeatIndex(ordered)
		reach  = (maxLag + promptLag).Milliseconds()
		period = 4 * reach
		hits   []int
	)
	for i, d := range ordered {
		hits = hits[:0]
		for _, s := range d.roster.Seats {
			at := joined(d.roster, s).UnixMilli()
			for near := (at - reach) / period; near <= (at+reach)/period; near++ {
				hits = index.appendSharers(hits, seatKey{s.Name, uint32(near)})
			}
		}
		if c, ok := firstOriginal(d, ordered, hits, maxLag); ok {
			copies = append(copies, c)
			continue
		}
		for _, s := range d.roster.Seats {
			index.add(seatKey{s.Name, uint32(joined(d.roster, s).UnixMilli() / period)}, i)
		}
	}
	return copies
}

// A seatKey is a nickname, and the period in which its bearer joined.
type seatKey struct{ name, period uint32 }

// A seatIndex finds the servers that have a seat. It has one chain of links for each key, because a slice for each
// would take several times the memory.
type seatIndex struct {
	// newest and seatLink.next count from 1 into links.
	newest map[seatKey]int32
	links  []seatLink
}

type seatLink struct{ server, next, length int32 }

func newSeatIndex(dossiers []*dossier) *seatIndex {
	seats := 0
	for _, d := range dossiers {
		seats += len(d.roster.Seats)
	}
	return &seatIndex{make(map[seatKey]int32, seats), make([]seatLink, 1, seats+1)}
}

func (x *seatIndex) add(key seatKey, server int) {
	if next := x.newest[key]; x.links[next].length < maxSeatSharers {
		x.newest[key], x.links = int32(len(x.links)), append(x.links, seatLink{int32(server), next, x.links[next].length + 1})
	}
}

func (x *seatIndex) appendSharers(servers []int, key seatKey) []int {
	for at := x.newest[key]; at != 0; at = x.links[at].next {
		servers = append(servers, int(x.links[at].server))
	}
	return servers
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
