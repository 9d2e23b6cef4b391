package judge

import (
	"github.com/rollcall-list/rollcall/snapshot"
)

// findCrowdedHosts looks at the IP addresses that have CrowdedPorts servers or more.
func (c *court) findCrowdedHosts() {
	for _, host := range c.hosts {
		if len(host) < c.CrowdedPorts {
			continue
		}
		ports := filter(host, (*suspect).Playable)
		if len(ports) < c.CrowdedPorts || count(ports, (*suspect).undropped) == 0 {
			continue
		}
		byChallenge := groupBy(ports, func(s *suspect) uint32 { return s.Seen.Challenge() })
		lifeless := func(s *suspect) bool { return !c.showsLife(s, len(byChallenge[s.Seen.Challenge()])) }
		c.findSortTrick(ports, lifeless)
		c.findRepeatedNames(ports, lifeless)
	}
}

// showsLife reports whether a server has or has had people, or has a challenge of its own or no chance to show one.
// sharers is how many ports of its host gave its challenge.
func (c *court) showsLife(s *suspect, sharers int) bool {
	return s.Fake == nil && (s.HadPeople || len(s.people) > 0 || s.Seen.Challenge() != 0 && sharers == 1 ||
		s.Seen.Handshake() == snapshot.HandshakeBanned || s.silentToHandshake() && c.handshakes.nearlyAllSilent())
}

// findSortTrick drops the lifeless ports of a host where four in five names start with a control character, and most
// of those claim people that they do not show. A community's empty servers claim none.
func (c *court) findSortTrick(ports []*suspect, lifeless func(*suspect) bool) {
	tricky := filter(ports, func(s *suspect) bool { return s.Seen.Info.Name != "" && s.Seen.Info.Name[0] < ' ' })
	hollow := count(tricky, func(s *suspect) bool {
		return lifeless(s) && s.claim() > 0 &&
			(s.roster == nil || s.roster.Size == 0 || s.shortRoster() || s.Fake != nil)
	})
	if 5*len(tricky) < 4*len(ports) || 2*hollow <= len(tricky) {
		return
	}
	found := snapshot.Signal{Code: snapshot.SignalSortTrickHost, Count: len(tricky), Of: len(ports)}
	for _, s := range filter(tricky, lifeless) {
		// The first crawl gives only a sign, because a real server's roster or challenge may have been lost.
		if !s.askedHandshake() || has(s.Before.Signals, found.Code) {
			c.convict(s, found)
		} else if s.Fake == nil {
			s.Signals = append(s.Signals, found)
		}
	}
}

// findRepeatedNames gives a sign to the lifeless ports of a host where twice CrowdedPorts share a few names.
// A server that was listed without the sign does not get it, so a neighbour gains nothing by taking its name.
func (c *court) findRepeatedNames(ports []*suspect, lifeless func(*suspect) bool) {
	const leastRepeats = 3
	var (
		repeating []*suspect
		names     int
	)
	for _, bearers := range groupBy(ports, func(s *suspect) string { return s.Seen.Info.Text().Name }) {
		if len(bearers) > 1 {
			repeating, names = append(repeating, bearers...), names+1
		}
	}
	if len(repeating) < max(2*c.CrowdedPorts, leastRepeats*names) || 2*len(repeating) <= len(ports) {
		return
	}
	sign := snapshot.Signal{Code: snapshot.SignalRepeatedNames, Count: len(repeating), Of: names}
	for _, s := range filter(repeating, lifeless) {
		if s.Fake == nil && (!s.Before.Listed || has(s.Before.Signals, sign.Code)) {
			s.Signals = append(s.Signals, sign)
		}
	}
}
