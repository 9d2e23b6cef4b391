package judge

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/snapshot"
)

// maxSeatSharers bounds the work for a nickname and a time that thousands of servers have.
const maxSeatSharers = 16

// findCopies lets people count once, on the server that has the best claim to them.
func (c *court) findCopies() {
	contenders := filter(c.suspects, func(s *suspect) bool {
		return s.undropped() && len(s.people) >= leastPeople && !s.isCopy() &&
			!has(s.Signals, snapshot.SignalInventedPlayers)
	})
	slices.SortFunc(contenders, byPrecedence)
	// First group the servers that share players. Then pick each group's original.
	hints := c.hintsOf(c.copiesAmong(contenders))
	for _, o := range c.copiesAmong(slices.SortedFunc(maps.Keys(hints), func(a, b *suspect) int {
		return cmp.Or(byClaim(a, b), cmp.Compare(hints[a], hints[b]), byPrecedence(a, b))
	})) {
		// The finding is sure if some of the people were on the listed original in the last crawl.
		// An owner's spectators are on a new server too, but they have no scores.
		wereThere := o.original.Before.Listed && o.theirs&o.original.stayed != 0 && o.variedScores()
		c.markCopy(o, o.signal(), wereThere || o.s.keptOut())
	}
}

func (o overlap) signal() snapshot.Signal {
	return snapshot.Signal{Code: snapshot.SignalCopiedPlayers, Count: o.ours.size(), Of: len(o.s.people)}
}

// A seatKey is a nickname, and the period in which that player joined.
type seatKey struct {
	name   uint32
	period int64
}

// copiesAmong compares each server only with the originals before it, never with other copies. That keeps the work
// linear when thousands share a roster, and a server that blends two rosters does not link their owners.
func (c *court) copiesAmong(ordered []*suspect) (copies []overlap) {
	originals := map[seatKey][]int32{}
	period := func(joined time.Time) int64 { return joined.UnixMilli() / (4 * c.reach().Milliseconds()) }
	var sharers []int32
	for i, s := range ordered {
		sharers = sharers[:0]
		for _, person := range s.people {
			joined := s.joined(person)
			for p := period(joined.Add(-c.reach())); p <= period(joined.Add(c.reach())); p++ {
				sharers = append(sharers, originals[seatKey{person.Name, p}]...)
			}
		}
		if o, ok := c.firstOriginal(s, ordered, sharers); ok {
			copies = append(copies, o)
			continue
		}
		for _, person := range s.people {
			if key := (seatKey{person.Name, period(s.joined(person))}); len(originals[key]) < maxSeatSharers {
				originals[key] = append(originals[key], int32(i))
			}
		}
	}
	return copies
}

// firstOriginal returns the first server that s copies. sharers has a place in ordered for each seat that s may share.
// It also notes how many people s shares with the servers that it does not copy.
func (c *court) firstOriginal(s *suspect, ordered []*suspect, sharers []int32) (overlap, bool) {
	slices.Sort(sharers)
	for i := 1; i < len(sharers); i++ {
		// It takes two shared seats, and each original is tried once.
		if sharers[i] == sharers[i-1] && (i == 1 || sharers[i] != sharers[i-2]) {
			o := c.overlap(s, ordered[sharers[i]])
			if o.isCopy() && s.mayBeCopyOf(o.original) {
				return o, true
			}
			if shared := o.ours.size(); shared >= leastPeople && !o.isCopy() && !o.ownersBots() {
				s.shared, o.original.shared = max(s.shared, shared), max(o.original.shared, shared)
			}
		}
	}
	return overlap{}, false
}

// A hint suggests that a server which shares people is the copy. Queries cannot prove it. The flags are in order
// of weight.
type hint int

const (
	hintStale       hint = 1 << iota // its roster is clearly older than the freshest of the group
	hintCopyingHost                  // most ports of its crowded host share people with others
)

// hintsOf returns the hints against each server that shares people.
func (c *court) hintsOf(copies []overlap) map[*suspect]hint {
	lags, freshest := map[*suspect]time.Duration{}, map[*suspect]time.Duration{}
	for _, o := range copies {
		freshest[o.original] = min(freshest[o.original], o.lag)
	}
	for _, o := range copies {
		lags[o.original], lags[o.s] = -freshest[o.original], o.lag-freshest[o.original]
	}
	hints := map[*suspect]hint{}
	for _, host := range c.hosts {
		sharing := filter(host, func(s *suspect) bool { _, shares := lags[s]; return shares })
		for _, s := range sharing {
			var h hint
			if lags[s] > promptLag {
				h |= hintStale
			}
			if len(sharing) >= c.CrowdedPorts && 2*len(sharing) > len(host) {
				h |= hintCopyingHost
			}
			hints[s] = h
		}
	}
	return hints
}
