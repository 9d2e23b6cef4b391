package gate

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A host name in the operator's own sources is the server: when the name moves, the server's entry moves with it.

// A hostPort is a host name's key and a port.
type hostPort struct {
	key  string
	port uint16
}

// hostAddresses returns where each of the operator's host names points today.
func hostAddresses(sources []observation.Source) map[hostPort][]netip.AddrPort {
	addresses := map[hostPort][]netip.AddrPort{}
	for _, source := range sources {
		for _, host := range source.Hosts {
			name := hostPort{host.Key, host.Address.Port()}
			addresses[name] = append(addresses[name], host.Address)
		}
	}
	return addresses
}

// soleHostKeys returns the key for each address that a source gives through one host name, and in no other way.
func soleHostKeys(hosts []observation.HostAddress) map[netip.AddrPort]string {
	keys := map[netip.AddrPort]string{}
	for _, host := range hosts {
		if other, twice := keys[host.Address]; host.Written || twice && other != host.Key {
			host.Key = ""
		}
		keys[host.Address] = host.Key
	}
	return keys
}

// hasMoved reports whether the only name by which a server was known points elsewhere today.
func (r *Roll) hasMoved(before *snapshot.Server) bool {
	today := r.hosts[hostPort{before.HostKey, before.Address.Port()}]
	return len(today) > 0 && !slices.Contains(today, before.Address)
}

// followHostNames gives each moved entry to an address of its name. An address that has a history, or that is known in
// another way, takes none. Otherwise a name could be pointed at a stranger's server to overwrite its record.
func (e *enrolment) followHostNames(moved []*snapshot.Server) {
	var homeless []*snapshot.Server
	for _, before := range moved {
		today := e.hosts[hostPort{before.HostKey, before.Address.Port()}]
		i := slices.IndexFunc(today, func(a netip.AddrPort) bool {
			c := e.candidate(a)
			return c.HostKey == before.HostKey && !c.Before.Answered()
		})
		if i >= 0 {
			e.candidate(today[i]).Before = before
		} else {
			homeless = append(homeless, before)
		}
	}
	// These keep their history where they were, in case the name comes back.
	for _, before := range homeless {
		switch c := e.candidate(before.Address); {
		case c.Before.Answered():
		case len(c.Sources) > 0:
			c.Before, c.HostKey = before, ""
		default:
			c.Before, c.HostKey, c.removed = before, before.HostKey, true
		}
	}
}

// spares reports whether a block by host name passes a server by, and warns of it. The name's owner chooses where it
// points. So it blocks none of the operator's own seeds, and no once-listed server to which it moves later.
func (r *Roll) spares(block indexedBlock, c *Candidate) bool {
	_, known := r.Previous.Hosts[snapshot.BlockedHostKey(block.HostKey)]
	wasListed := c.Before.Listed || !c.Before.LastOK.IsZero() && c.Before.BlockedBy == ""
	seeded := len(r.hosts[hostPort{block.HostKey, c.Address.Port()}]) > 0
	if block.HostKey == "" || seeded || c.HostKey == block.HostKey ||
		c.Origin != observation.OriginOperator && (!known || !wasListed) {
		return false
	}
	r.Warnings = append(r.Warnings, fmt.Errorf("block %s: a blocked host name points at %s, which stays because it is "+
		"a seed or was listed before; if that server is meant, block its address", block.list.Name, c.Address))
	return true
}
