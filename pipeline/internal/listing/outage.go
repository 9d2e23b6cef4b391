package listing

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/snapshot"
)

// Servers that fall silent together have more likely lost their route to the crawler than closed. The client asks each
// server itself, so keeping them costs players little.
const (
	outageGrace       = 48 * time.Hour
	outageLeastHosts  = 10
	outageNetworkBits = 16
)

// A region is the hosts of one country or network that were listed last time.
type region struct {
	answering int
	silent    []silentHost
}

type silentHost struct {
	ports []*entry
	// since is the first crawl that missed them all.
	since time.Time
}

// silentFrom returns the hosts that were first missed at start or later.
func (r *region) silentFrom(start time.Time) []silentHost {
	return order.Filter(r.silent, func(h silentHost) bool { return !h.since.Before(start) })
}

// outageStart returns the first crawl that missed a fifth of the region at once. A host that was missed earlier died alone.
func (r *region) outageStart() (start time.Time, ok bool) {
	for _, together := range order.GroupBy(r.silent, func(h silentHost) int64 { return h.since.UnixNano() }) {
		if since := together[0].since; 5*len(together) >= r.answering+len(r.silent) && (!ok || since.Before(start)) {
			start, ok = since, true
		}
	}
	return start, ok
}

// regionsOf returns the phrases for a known server's country, if it has one, and its network.
func regionsOf(e *entry) []string {
	network, _ := e.address.Addr().Prefix(outageNetworkBits)
	if e.before.Country == "" {
		return []string{"the network " + network.String()}
	}
	return []string{"the country " + e.before.Country, "the network " + network.String()}
}

// wasReached reports whether a server was listed last time because it answered the crawler itself, then or lately.
func wasReached(e *entry) bool {
	return e.known() && e.bar == nil && e.seen != nil &&
		(e.before.Reason == snapshot.ReasonOK || e.before.Reason == snapshot.ReasonGrace && e.before.Was != snapshot.ReasonWitnessed)
}

// findOutages returns the region for each server that an outage keeps listed, and a warning for each such region.
func findOutages(entries []entry, now time.Time) (kept map[netip.AddrPort]string, warnings []error) {
	var reached []*entry
	for i := range entries {
		if wasReached(&entries[i]) {
			reached = append(reached, &entries[i])
		}
	}
	if !slices.ContainsFunc(reached, func(e *entry) bool { return !e.seen.Answered() }) {
		return nil, nil
	}

	world, regions := &region{}, map[string]*region{}
	for _, ports := range order.Runs(reached, func(e *entry) netip.Addr { return e.address.Addr() }) {
		latest := slices.MaxFunc(ports, func(a, b *entry) int { return a.missingSince(now).Compare(b.missingSince(now)) })
		within := []*region{world}
		for _, name := range regionsOf(ports[0]) {
			regions[name] = cmp.Or(regions[name], &region{})
			within = append(within, regions[name])
		}
		for _, r := range within {
			if slices.ContainsFunc(ports, func(e *entry) bool { return e.seen.Answered() }) {
				r.answering++
			} else if since := latest.missingSince(now); now.Sub(since) < outageGrace {
				r.silent = append(r.silent, silentHost{ports, since})
			}
		}
	}

	kept = map[netip.AddrPort]string{}
	// Countries sort before networks, so a network inside a silent country gives no second warning.
	for _, name := range slices.Sorted(maps.Keys(regions)) {
		r := regions[name]
		start, ok := r.outageStart()
		lost := r.silentFrom(start)
		if !ok || len(lost)+r.answering < outageLeastHosts || len(lost) <= r.answering ||
			world.answering-r.answering <= len(world.silentFrom(start))-len(lost) {
			continue
		}
		earlier := len(kept)
		for _, host := range lost {
			for _, e := range host.ports {
				if since := e.missingSince(now); kept[e.address] == "" && !since.Before(start) && now.Sub(since) < outageGrace {
					kept[e.address] = name
				}
			}
		}
		if len(kept) > earlier {
			warnings = append(warnings, fmt.Errorf("%d of %d hosts in %s have fallen silent together since %s, while the rest of the world answers. "+
				"The route to them has probably failed, so they stay at the end of the list for up to %.0f hours",
				len(lost), len(lost)+r.answering, name, phrase.Time(start), outageGrace.Hours()))
		}
	}
	return kept, warnings
}
