package judge

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	// manyServers is how many listed servers must share people for those to be taken for an owner's bots.
	manyServers = 3
	// maxSeatSharers bounds the work for a nickname and a time that thousands of servers have.
	maxSeatSharers = 16
)

// findCopies lets people count once. A copy gets a sign, or is kept out if it is new and its original is beyond doubt.
func (c *court) findCopies() {
	// Copies must not be compared with each other in place of an original that is silent today.
	for _, s := range c.suspects {
		switch last, original := c.lastOriginal(s); {
		case original == nil || !original.rosterUnknown():
		case original.showedRosterLastTime():
			c.keepCopy(s, last)
		default:
			// A sign would last for as long as a copier hides its roster.
			c.uphold(s, last.Code)
		}
	}
	contenders := filter(c.suspects, func(s *suspect) bool {
		return s.open() && len(s.people) >= 2 &&
			!has(s.Signals, snapshot.SignalInventedPlayers, snapshot.SignalCopiedPlayers)
	})
	slices.SortFunc(contenders, byPrecedence)
	// Which of some equals looks most like the original shows only once they are known to share people.
	looks := c.looksOf(c.copiesAmong(contenders))
	copies := c.copiesAmong(slices.SortedFunc(maps.Keys(looks), func(a, b *suspect) int {
		return cmp.Or(byRight(a, b), cmp.Compare(looks[a], looks[b]), byPrecedence(a, b))
	}))

	listedCopies := map[*suspect]int{}
	for _, o := range copies {
		if o.s.Before.Listed {
			listedCopies[o.original]++
		}
	}
	for _, o := range copies {
		found := snapshot.Signal{
			Code: snapshot.SignalCopiedPlayers, Count: o.ours.size(), Of: len(o.s.people), Original: o.original.Address,
		}
		// A relay can be listed before its original is found. Then the newcomer looks the better of the two.
		if c.isProven(o) && looks[o.original] <= looks[o.s] && 1+listedCopies[o.original] < manyServers {
			c.convict(o.s, found)
		} else {
			o.s.Signals = append(o.s.Signals, found)
		}
	}
	for _, s := range c.suspects {
		if last, original := c.lastOriginal(s); original != nil && !c.showsOwnPeople(s, original) {
			c.keepCopy(s, last)
		}
	}
}

// isProven reports whether the copy was never listed, and its people were on the listed original before it came.
// An owner's spectators are on the new server too, but they do not play.
func (c *court) isProven(o overlap) bool {
	wereThere := (o.theirs&o.original.carried).size() >= 2 && o.variedScores()
	return !o.s.Before.Listed && o.s.Before.LastOK.IsZero() && o.original.Before.Listed &&
		(wereThere || c.lastProof(o.s).Code == snapshot.SignalCopiedPlayers)
}

// A seatKey is a nickname, and the period in which its bearer joined.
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

// firstOriginal is given the place in ordered of an original for each seat that it may share with s.
func (c *court) firstOriginal(s *suspect, ordered []*suspect, sharers []int32) (overlap, bool) {
	if s.standing() == established {
		return overlap{}, false
	}
	slices.Sort(sharers)
	for i := 1; i < len(sharers); i++ {
		// It takes two shared seats, and each original is tried once.
		if sharers[i] == sharers[i-1] && (i == 1 || sharers[i] != sharers[i-2]) {
			if o := c.overlap(s, ordered[sharers[i]]); o.isCopy() && s.mayYieldTo(o.original) {
				return o, true
			}
		}
	}
	return overlap{}, false
}

// A look is how much a server that shares people looks like the copy. Queries cannot prove it. The flags are in order
// of weight.
type look int

const (
	looksStale      look = 1 << iota // its roster is clearly older than the freshest of the group
	looksLikeCopier                  // most ports of its crowded host share people with others
	looksRelayed                     // it announces another port than it was asked on, as a relay does
)

// looksOf returns a look for each server that shares people.
func (c *court) looksOf(copies []overlap) map[*suspect]look {
	lags, freshest := map[*suspect]time.Duration{}, map[*suspect]time.Duration{}
	for _, o := range copies {
		freshest[o.original] = min(freshest[o.original], o.lag)
	}
	for _, o := range copies {
		lags[o.original], lags[o.s] = -freshest[o.original], o.lag-freshest[o.original]
	}
	looks := map[*suspect]look{}
	for _, host := range c.hosts {
		sharing := filter(host, func(s *suspect) bool { _, shares := lags[s]; return shares })
		for _, s := range sharing {
			var l look
			if lags[s] > promptLag {
				l |= looksStale
			}
			if len(sharing) >= c.CrowdedPorts && 2*len(sharing) > len(host) {
				l |= looksLikeCopier
			}
			if !s.announcesOwnPort() {
				l |= looksRelayed
			}
			looks[s] = l
		}
	}
	return looks
}

// lastOriginal returns the last crawl's finding that a server is a copy, if today has no finding of its own.
// The original is nil if there is none, or if it is gone or has become the copy.
func (c *court) lastOriginal(s *suspect) (last snapshot.Signal, original *suspect) {
	last, had := signal(s.Before.Signals, snapshot.SignalCopiedPlayers)
	if !had || s.Fake != nil || has(s.Signals, last.Code) {
		return last, nil
	}
	original = c.find(last.Original)
	if original == nil || original.Fake != nil || !original.Before.Listed || s.seeded() && !original.seeded() ||
		has(original.Signals, snapshot.SignalCopiedPlayers, snapshot.SignalInventedPlayers) {
		return last, nil
	}
	return last, original
}

func (s *suspect) showedRosterLastTime() bool {
	_, known := s.lastSeats()
	return known && s.Before.MissingSince.IsZero()
}

func (c *court) showsOwnPeople(s, original *suspect) bool {
	o := c.overlap(s, original)
	return len(s.people) > 0 && (2*o.ours.size() < len(s.people) || o.residents())
}

// keepCopy carries the last crawl's finding over a night without people, or a lost packet.
func (c *court) keepCopy(s *suspect, last snapshot.Signal) {
	if c.uphold(s, last.Code); s.Fake == nil && s.Playable() {
		s.Signals = append(s.Signals, last)
	}
}
