package gate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

const usualPortsPerHost = 128

// barAddress is the one place that decides what may be probed. Sources are strangers, and a crawl must not be their
// weapon.
func (r *Roll) barAddress(c *Candidate) *Bar {
	ip, port := c.Address.Addr(), c.Address.Port()
	if !address.IsOneHost(ip) || port == 0 {
		return notPublic("No server can be at a multicast, broadcast or zero address, or on port 0.")
	}
	switch blocked := r.blocks.barAddress(c, r.spares); {
	case blocked != nil:
		blocked.Anonymous = true
		return blocked
	case c.removed:
		const evidence = "No source names it any more. If one does again, it keeps its history."
		return &Bar{Reason: snapshot.ReasonNotAsked, Evidence: evidence}
	case !address.IsPublic(ip) && !r.AllowPrivate:
		return notPublic("Its address is not on the public Internet.")
	case c.Before.Listed && len(c.Sources) == 0:
		// A remembered server passed the rest of the gate when it was listed.
	case !address.IsPublic(ip) && c.Origin == observation.OriginPublic && !r.vouchedForBefore(c):
		return notPublic("Its address is not on the public Internet, and only a public source named it.")
	case port < address.LowestPort && c.Origin != observation.OriginOperator:
		const evidence = "Only outside sources named it, and ports below 1024 are not probed on their word."
		return &Bar{Reason: snapshot.ReasonLowPort, Evidence: evidence}
	}
	return nil
}

func notPublic(evidence string) *Bar {
	return &Bar{Reason: snapshot.ReasonNotPublic, Evidence: evidence}
}

// vouchedForBefore reports whether a private address stays on the roll because it answered an earlier crawl.
// With OnlySeeds that takes a source that fails, since a failed source does not say where it is.
func (r *Roll) vouchedForBefore(c *Candidate) bool {
	fails := func(source uint16) bool { return r.Sources[source].Error != "" }
	return c.Before.Answered() && (!r.OnlySeeds || slices.ContainsFunc(c.Sources, fails))
}

// limitPorts bars the ports of one IP address that only strangers name, beyond a limit.
func (r *Roll) limitPorts(host []Candidate) {
	if len(host) <= usualPortsPerHost {
		return
	}
	var ports []*Candidate
	for i := range host {
		if c := &host[i]; c.Bar == nil && c.Origin != observation.OriginOperator && !c.Waits {
			ports = append(ports, c)
		}
	}
	limit := usualPortsPerHost
	// The limit must not hide a farm.
	if r.Fakes != nil && len(ports) >= r.Fakes.FarmPorts {
		limit = max(limit, 2*r.Fakes.FarmPorts)
	}
	slices.SortStableFunc(ports, func(a, b *Candidate) int {
		return cmp.Or(cmp.Compare(priority(a), priority(b)), cmp.Compare(fromGamePort(a), fromGamePort(b)))
	})
	tooMany := &Bar{
		Reason: snapshot.ReasonTooManyPorts,
		Evidence: fmt.Sprintf("Outside sources named %d ports of its IP address, and only %d are probed.",
			len(ports), limit),
	}
	for _, c := range ports[min(limit, len(ports)):] {
		c.Bar = tooMany
	}
}

// priority is lowest for the ports to keep first.
func priority(c *Candidate) int {
	switch named := len(c.Sources) > 0; {
	case c.Before.Listed && named:
		return 0
	case c.Before.Listed:
		return 1
	case named && c.Before.Answered():
		return 2
	case named:
		return 3
	}
	return 4
}

func fromGamePort(c *Candidate) int {
	distance := int(c.Address.Port()) - address.GamePort
	return max(distance, -distance)
}
