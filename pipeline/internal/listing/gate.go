package listing

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/rollcall-list/rollcall/internal/defaults"
	"github.com/rollcall-list/rollcall/internal/netscope"
	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	lowestPort = 1024
	// maxPortsPerHost is twice what makes a farm, so that one is still seen for what it is.
	maxPortsPerHost = 128
)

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
		if len(ports) <= maxPortsPerHost {
			continue
		}
		slices.SortStableFunc(ports, func(a, b *candidate) int {
			return cmp.Or(
				order.TrueFirst(a.known() && a.before.Listed, b.known() && b.before.Listed),
				order.TrueFirst(a.known(), b.known()),
				cmp.Compare(distanceFromUsualPort(a), distanceFromUsualPort(b)),
			)
		})
		tooMany := &bar{
			reason:   snapshot.ReasonTooManyPorts,
			evidence: fmt.Sprintf("Outside sources named %d ports of its IP address, and only %d are probed.", len(ports), maxPortsPerHost),
		}
		for _, c := range ports[maxPortsPerHost:] {
			c.bar = tooMany
		}
	}
}

func (r *Roll) barAddress(c *candidate) *bar {
	ip, port := c.address.Addr(), c.address.Port()
	if !netscope.OneHost(ip) || port == 0 {
		return &bar{reason: snapshot.ReasonNotPublic, evidence: "No server can be at a multicast, broadcast or zero address, or on port 0."}
	}
	switch blocked := r.blocks.barAddress(c); {
	case blocked != nil:
		return blocked
	case !netscope.Public(ip) && !r.AllowPrivate:
		return &bar{reason: snapshot.ReasonNotPublic, evidence: "Its address is not on the public Internet."}
	case !netscope.Public(ip) && c.origin == observation.OriginPublic:
		return &bar{reason: snapshot.ReasonNotPublic, evidence: "Its address is not on the public Internet, and only a public source named it."}
	case port < lowestPort && c.origin != observation.OriginOperator:
		return &bar{reason: snapshot.ReasonLowPort, evidence: "Only outside sources named it, and ports below 1024 are not probed on their word."}
	}
	return nil
}

func distanceFromUsualPort(c *candidate) int {
	distance := int(c.address.Port()) - defaults.GamePort
	return max(distance, -distance)
}
