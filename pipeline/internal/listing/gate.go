package listing

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/defaults"
	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

const usualPortsPerHost = 128

// gate is the one place that decides what may be probed. Sources are strangers, and a crawl must not be their weapon.
func (r *Roll) gate() {
	var fromOutside []*candidate
	for i := range r.candidates {
		c := &r.candidates[i]
		if c.bar = r.barAddress(c); c.bar == nil && c.origin != observation.OriginOperator {
			fromOutside = append(fromOutside, c)
		}
	}
	for _, ports := range order.GroupBy(fromOutside, func(c *candidate) netip.Addr { return c.address.Addr() }) {
		limit := r.portLimit(len(ports))
		if len(ports) <= limit {
			continue
		}
		slices.SortStableFunc(ports, func(a, b *candidate) int {
			return cmp.Or(
				order.TrueFirst(a.known() && a.before.Listed, b.known() && b.before.Listed),
				order.TrueFirst(a.named, b.named),
				order.TrueFirst(a.known(), b.known()),
				cmp.Compare(distanceFromUsualPort(a), distanceFromUsualPort(b)),
			)
		})
		tooMany := &bar{
			reason:   snapshot.ReasonTooManyPorts,
			evidence: fmt.Sprintf("Outside sources named %d ports of its IP address, and only %d are probed.", len(ports), limit),
		}
		for _, c := range ports[limit:] {
			c.bar = tooMany
		}
	}
}

// portLimit returns how many ports of one IP address are probed on strangers' word. Where there may be a farm, that is
// at least twice what makes one, so that the limit cannot hide it.
func (r *Roll) portLimit(named int) int {
	if r.Fakes != nil && named >= r.Fakes.FarmPorts {
		return max(usualPortsPerHost, 2*r.Fakes.FarmPorts)
	}
	return usualPortsPerHost
}

func (r *Roll) barAddress(c *candidate) *bar {
	ip, port := c.address.Addr(), c.address.Port()
	if !address.IsOneHost(ip) || port == 0 {
		return &bar{reason: snapshot.ReasonNotPublic, evidence: "No server can be at a multicast, broadcast or zero address, or on port 0."}
	}
	// A remembered server has answered from its address before, whoever names it today.
	remembered := c.known() && !r.OnlySeeds
	switch blocked := r.blocks.barAddress(c); {
	case blocked != nil:
		return blocked
	case !c.named && r.OnlySeeds:
		return &bar{reason: snapshot.ReasonNotAsked, evidence: "No source names it any more. If one does again, it keeps its history."}
	case !address.IsPublic(ip) && !r.AllowPrivate:
		return &bar{reason: snapshot.ReasonNotPublic, evidence: "Its address is not on the public Internet."}
	case !address.IsPublic(ip) && c.origin == observation.OriginPublic && !remembered:
		return &bar{reason: snapshot.ReasonNotPublic, evidence: "Its address is not on the public Internet, and only a public source named it."}
	case port < defaults.LowestPort && c.origin != observation.OriginOperator:
		return &bar{reason: snapshot.ReasonLowPort, evidence: "Only outside sources named it, and ports below 1024 are not probed on their word."}
	}
	return nil
}

func distanceFromUsualPort(c *candidate) int {
	distance := int(c.address.Port()) - defaults.GamePort
	return max(distance, -distance)
}
