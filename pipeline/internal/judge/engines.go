package judge

import (
	"slices"

	"github.com/rollcall-list/rollcall/snapshot"
)

// details are what two addresses of one engine have in common.
type details struct {
	name, mapName        string
	players, bots, slots int
}

func (s *suspect) details() details {
	info := s.Seen.Info()
	return details{info.Text().Name, info.Text().Map, info.Players, info.Bots, info.MaxPlayers}
}

// findSameEngines keeps one address of each engine that answers on several. A challenge depends on who asks, so a
// stranger cannot copy it. A Steam id is public, and proves nothing.
func (c *court) findSameEngines() {
	challenged := filter(c.suspects, func(s *suspect) bool { return s.open() && s.Seen.Challenge() != 0 })
	for _, sharers := range groupBy(challenged, func(s *suspect) uint32 { return s.Seen.Challenge() }) {
		// A protective gateway gives one challenge to all its customers, so there a challenge proves nothing.
		if len(sharers) == 1 || len(groupBy(sharers, (*suspect).details)) > 1 {
			continue
		}
		slices.SortFunc(sharers, byPrecedence)
		first, proof := sharers[0], snapshot.Signal{Code: snapshot.SignalSameEngine, Count: len(sharers)}
		proof.Original = first.Address
		for _, s := range sharers[1:] {
			alike := c.samePeople(s, first) || s.isEmpty() && first.isEmpty()
			// So many may be a gateway's customers too, which look alike while they are empty or have one spectator.
			if alike && (len(sharers) < c.CrowdedPorts || c.overlap(s, first).isCopy()) {
				c.convict(s, proof)
			}
		}
	}
	for _, s := range c.suspects {
		proof := c.lastProof(s)
		if proof.Code == snapshot.SignalSameEngine && c.mayStillBeOneEngine(s, c.find(proof.Original)) {
			c.uphold(s, proof.Code)
		}
	}
}

func (s *suspect) isEmpty() bool { return !s.rosterUnknown() && len(s.people) == 0 }

func (c *court) samePeople(a, b *suspect) bool {
	_, shared := agreeing(c.matchesBetween(a, b))
	return 2*shared.size() > max(len(a.people), len(b.people))
}

// mayStillBeOneEngine reports whether only a lost packet, or a player who joined between two queries, keeps today from
// showing it. If the first address is gone or silent, the second takes its place.
func (c *court) mayStillBeOneEngine(s, first *suspect) bool {
	switch {
	case first == nil || first.Fake != nil || !first.Before.Listed:
		return false
	case !s.Playable() || first.Seen == nil:
		return true
	case !first.Playable():
		return false
	}
	ours, theirs := s.Seen.Challenge(), first.Seen.Challenge()
	unknown := ours == 0 || theirs == 0
	return unknown && s.details() == first.details() ||
		!unknown && ours == theirs && (s.rosterUnknown() || first.rosterUnknown() || c.samePeople(s, first))
}
