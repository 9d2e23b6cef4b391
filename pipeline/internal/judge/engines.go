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
	info := s.Seen.Info
	return details{info.Text().Name, info.Text().Map, info.Players, info.Bots, info.MaxPlayers}
}

// findSameEngines finds the engines that answer on several addresses. A challenge depends on who asks, so a stranger
// can repeat it only behind a relay. A Steam id is public, and proves nothing.
func (c *court) findSameEngines() {
	challenged := filter(c.suspects, func(s *suspect) bool { return s.undropped() && s.Seen.Challenge() != 0 })
	for _, sharers := range groupBy(challenged, func(s *suspect) uint32 { return s.Seen.Challenge() }) {
		// A protective gateway gives one challenge to all its customers, so there a challenge proves nothing.
		if len(sharers) == 1 || len(groupBy(sharers, (*suspect).details)) > 1 {
			continue
		}
		slices.SortFunc(sharers, byPrecedence)
		first := sharers[0]
		for _, s := range sharers[1:] {
			o := c.overlap(s, first)
			alike := 2*o.ours.size() > max(len(s.people), len(first.people)) || s.isEmpty() && first.isEmpty()
			// A gateway's many customers look alike too, while they are empty or have one spectator.
			if alike && (len(sharers) < c.CrowdedPorts || o.isCopy()) && s.mayBeCopyOf(first) && !s.isCopy() {
				c.markCopy(o, snapshot.Signal{Code: snapshot.SignalSameEngine, Count: len(sharers)}, true)
			}
		}
	}
}

func (s *suspect) isEmpty() bool { return !s.rosterUnknown() && len(s.people) == 0 }
