package judge

import (
	"net/netip"
	"slices"

	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// convictLargeFarm drops every server of an IP address that has more than any honest host runs.
func (in *inquiry) convictLargeFarm(ports []*dossier) {
	if len(ports) < in.FarmPorts {
		return
	}
	wasInFarm := func(d *dossier) bool {
		return d.lastVerdict != nil && slices.Contains(d.lastVerdict.Grounds, snapshot.SignalFarm)
	}
	answering := count(ports, (*dossier).answered)
	// Ports that are silent today convict nobody, but they are no evidence that the farm has shrunk.
	stillLarge := count(ports, func(d *dossier) bool { return d.answered() || wasInFarm(d) }) >= in.FarmPorts
	var shared *conviction
	for _, d := range ports {
		switch {
		case d.answered() && answering >= in.FarmPorts:
			d.noteFact(snapshot.SignalFarm, answering, 0)
			if shared == nil {
				shared = d.convictionOn(snapshot.ReasonFarm, findings{d.fact(snapshot.SignalFarm, answering, 0)})
			}
			if d.convictable() {
				d.conviction = shared
			}
		case stillLarge && wasInFarm(d) && d.convictable():
			d.conviction = &conviction{verdict: d.lastVerdict}
		}
	}
}

func count(group []*dossier, match func(*dossier) bool) (n int) {
	for _, d := range group {
		if match(d) {
			n++
		}
	}
	return n
}

func most(group []*dossier, match func(*dossier) bool) bool {
	return 2*count(group, match) > len(group)
}

// crowded reports whether a host has enough servers for their likeness to mean something, but too few to be a farm by
// their number alone.
func (in *inquiry) crowded(ports []*dossier) bool {
	return len(ports) >= in.CrowdedPorts && count(ports, (*dossier).answered) < in.FarmPorts
}

// original returns the address that a mirror copies, or else the server's own.
func (d *dossier) original() netip.AddrPort {
	if d.conviction != nil && d.conviction.verdict.Original.IsValid() {
		return d.conviction.verdict.Original
	}
	return d.Address
}

// distinctServers leaves out the ports that are second addresses of a server on the same host. They must not make a
// crowd against their own original.
func distinctServers(ports []*dossier) []*dossier {
	return order.Filter(ports, func(d *dossier) bool { return d.original() == d.Address || d.original().Addr() != d.Address.Addr() })
}

// examineHost finds the signals that show among the ports of one IP address.
func (in *inquiry) examineHost(ports []*dossier) {
	if !in.crowded(ports) {
		return
	}
	findSameFreeSlots(ports)
	byChallenge := map[uint32][]*dossier{}
	for _, d := range ports {
		if challenge := d.challenge(); challenge != 0 && !ClaimsTooMany(d.info()) {
			byChallenge[challenge] = append(byChallenge[challenge], d)
		}
	}
	for _, d := range ports {
		if !d.answered() {
			d.carry(snapshot.SignalSameFreeSlots, snapshot.SignalNoLife)
		} else if !ClaimsTooMany(d.info()) {
			d.noteFact(snapshot.SignalCrowdedHost, len(ports), 0)
			d.findNoLife(byChallenge[d.challenge()], in.handshakes)
		}
	}
}

// findSameFreeSlots finds player counts that are worked out from the slots: whatever their size, most of a host's
// servers have the same number free. Full servers and empty ones agree honestly, and a roster of people refutes it.
func findSameFreeSlots(ports []*dossier) {
	const leastFree, leastServers, leastSizes = 3, 5, 3
	free := func(d *dossier) int { return d.answer.MaxPlayers - d.answer.Players }
	unproven := order.Filter(ports, func(d *dossier) bool { return d.claimedHumans() > 0 && free(d) >= leastFree && !d.hasOwnPeople() })
	for _, group := range order.GroupBy(unproven, free) {
		sizes := order.GroupBy(group, func(d *dossier) int { return d.answer.MaxPlayers })
		if len(group) >= leastServers && len(sizes) >= leastSizes && 5*len(group) >= 3*len(ports) {
			for _, d := range order.Filter(group, (*dossier).answered) {
				d.noteSighting(sighting(snapshot.SignalSameFreeSlots, len(group), len(ports)))
			}
		}
	}
}

// hasOwnPeople reports whether a server's roster has people on it that are neither invented nor another server's.
func (d *dossier) hasOwnPeople() bool {
	return d.roster != nil && !ClaimsTooMany(d.info()) && Humans(d.Seen) > 0 && !d.findings.hasConfirmed(
		snapshot.SignalUnlistedPlayers, snapshot.SignalSameTimes, snapshot.SignalFrozenRoster, snapshot.SignalMirror, snapshot.SignalSameEngine)
}

// findNoLife notes a server that shows neither people of its own nor a challenge that no other server of its host has.
// sharers are the ports that gave its challenge, itself among them.
func (d *dossier) findNoLife(sharers []*dossier, tally HandshakeTally) {
	isOther := func(sharer *dossier) bool { return sharer != d && sharer.original() != d.Address }
	switch {
	case d.hasOwnPeople(), len(sharers) > 0 && !d.Seen.CannedChallenge && !slices.ContainsFunc(sharers, isOther):
	case d.handshakes(func(h observation.Handshake) bool { return h.Refused }) > 0, d.silentToHandshake() && tally.mostHostsSilent:
		// It cannot show its challenge, because it has banned the crawler or the crawler's network drops the handshake.
	case d.silentToHandshake(), d.Seen.RosterLost && d.roster == nil, d.findings.has(snapshot.SignalUnlistedPlayers):
		d.noteSighting(sighting(snapshot.SignalNoLife, 1, 0))
	default:
		d.noteFact(snapshot.SignalNoLife, 1, 0)
	}
}

// convictSmallFarm drops servers of a crowded host that look alike in a way that honest ones do not.
func (t *trial) convictSmallFarm(ports []*dossier) {
	if !t.crowded(ports) {
		return
	}
	// On an honest host some customer always has an oddity, but not most of them.
	if servers := distinctServers(ports); len(servers) >= t.CrowdedPorts && most(servers, func(d *dossier) bool { return d.conviction != nil || len(t.signs(d)) > 0 }) {
		for _, d := range servers {
			if signs := t.signs(d); len(signs) > 0 {
				t.convict(d, snapshot.ReasonFarm, slices.Insert(signs, 0, d.fact(snapshot.SignalCrowdedHost, len(ports), 0))...)
			}
		}
	}

	if tricky := order.Filter(ports, func(d *dossier) bool { return usesSortTrick(d.answer.Name) }); 5*len(tricky) >= 4*len(ports) {
		t.convictLifeless(tricky, snapshot.SignalSortTrickHost, len(ports))
	}

	// A community may give a handful of servers one name, so this takes twice the crowd.
	const leastRepeats = 3
	names := order.GroupBy(ports, func(d *dossier) string { return d.name })
	names = slices.DeleteFunc(names, func(bearers []*dossier) bool { return len(bearers) == 1 || defaultName(bearers[0].name) })
	if repeating := slices.Concat(names...); len(repeating) >= max(2*t.CrowdedPorts, leastRepeats*len(names)) && 2*len(repeating) > len(ports) {
		t.convictLifeless(repeating, snapshot.SignalRepeatedNames, len(names))
	}
}

// convictLifeless drops the servers of a group that show no life, if that is most of it.
func (t *trial) convictLifeless(group []*dossier, code snapshot.SignalCode, of int) {
	if most(group, func(d *dossier) bool {
		_, lifeless := t.finding(d, snapshot.SignalNoLife)
		return lifeless || d.conviction != nil
	}) {
		for _, d := range group {
			t.convictIfLifeless(d, d.fact(code, len(group), of))
		}
	}
}

func (t *trial) convictIfLifeless(d *dossier, circumstance finding) {
	if noLife, ok := t.finding(d, snapshot.SignalNoLife); ok {
		t.convict(d, snapshot.ReasonFarm, circumstance, noLife)
	}
}

// convictRestOfHost drops the servers that show no life on a host where most are convicted.
func (t *trial) convictRestOfHost(ports []*dossier) {
	if !t.crowded(ports) {
		return
	}
	servers := distinctServers(ports)
	if fakes := count(servers, t.convicted); len(servers) >= t.CrowdedPorts && 2*fakes > len(servers) {
		for _, d := range servers {
			t.convictIfLifeless(d, d.fact(snapshot.SignalConvictedHost, fakes, len(servers)))
		}
	}
}
