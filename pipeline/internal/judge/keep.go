package judge

import (
	"net/netip"

	"github.com/rollcall-list/rollcall/snapshot"
)

// keepCopies goes through the copies of earlier crawls. Each stays one until its original is gone, or both rosters are
// known and differ.
func (c *court) keepCopies() {
	// A finding has the address that the original had in the last crawl.
	originals := map[netip.AddrPort]*suspect{}
	for _, s := range c.suspects {
		if s.Before.Answered() && s.Fake == nil && s.CopyOf == nil {
			originals[s.Before.Address] = s
		}
	}
	for _, s := range filter(c.suspects, func(s *suspect) bool { return s.CopyOf != nil && s.Fake == nil }) {
		original, found := originals[s.CopyOf.Original], *s.CopyOf
		if original == nil || s.seeded() && !original.seeded() {
			s.CopyOf = nil
			continue
		}
		switch o := c.overlap(s, original); {
		case o.differs(found.Code):
			s.CopyOf = nil
		case c.excusesCopies(original, found.Code):
			found.Original = original.Address
			s.CopyOf = &found
		case o.ours != 0 && found.Code == snapshot.SignalCopiedPlayers:
			c.markCopy(o, o.signal(), s.keptOut())
		default:
			c.markCopy(o, found, s.keptOut())
		}
	}
}

// differs reports whether both rosters are known, and s is evidently no copy today.
func (o overlap) differs(finding snapshot.SignalCode) bool {
	s, original := o.s, o.original
	if s.rosterUnknown() || original.rosterUnknown() {
		return false
	}
	if len(s.people) == 0 {
		return len(original.people) >= leastPeople ||
			finding == snapshot.SignalSameEngine && s.details().name != original.details().name
	}
	own := len(s.people) - o.ours.size()
	return own >= leastPeople && (own > o.ours.size() || o.ownersBots())
}

// excusesCopies reports whether an original's copies get no sign today. They get none if the original has a sign
// or withholds its roster again, because it may be a copier that is hiding. They also get none if it is off the list
// and has been silent for a day. A second address of one engine takes over as soon as the first is silent.
func (c *court) excusesCopies(original *suspect, finding snapshot.SignalCode) bool {
	if original.Seen == nil || original.Playable() {
		return len(original.Signals) > 0 || original.lostRoster() && original.last.ShortRoster
	}
	before := original.Before
	return finding == snapshot.SignalSameEngine || !before.Listed && c.now.Sub(before.LastSeen) >= proofLife
}

// isCopy reports whether a server has been found to be a copy, or kept as one, in this crawl.
func (s *suspect) isCopy() bool {
	return has(s.Signals, snapshot.SignalCopiedPlayers, snapshot.SignalSameEngine)
}

func (s *suspect) keptOut() bool { return s.Before.Reason == snapshot.ReasonMirror }

// markCopy gives a copy its sign. It keeps a newcomer out instead if the finding is sure, and the newcomer is clearly
// the worse of the two.
func (c *court) markCopy(o overlap, found snapshot.Signal, sure bool) {
	s, original := o.s, o.original
	found.Original = original.Address
	s.CopyOf = &found
	// Staleness shows only in shared people. Without any, a copy that was kept out stays out.
	worse := s.keptOut() && o.ours == 0
	if !worse && s.Playable() && original.Playable() {
		worse = s.clearlyWorse(original, o.lag) && !original.clearlyWorse(s, -o.lag)
	}
	if sure && worse && s.newcomer() && (original.Before.Listed || original.Playable()) {
		c.convict(s, found)
	} else {
		s.Signals = append(s.Signals, found)
	}
}
