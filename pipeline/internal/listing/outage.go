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

// A cohort is the hosts of one region that were first missed by one crawl.
type cohort struct {
	region string
	since  int64 // Unix nanoseconds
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

	// The region "" is the whole world.
	answering, silent := map[string]int{}, map[cohort][][]*entry{}
	for _, ports := range order.Runs(reached, func(e *entry) netip.Addr { return e.address.Addr() }) {
		latest := slices.MaxFunc(ports, func(a, b *entry) int { return a.missingSince(now).Compare(b.missingSince(now)) }).missingSince(now)
		answers := slices.ContainsFunc(ports, func(e *entry) bool { return e.seen.Answered() })
		for _, region := range append(regionsOf(ports[0]), "") {
			if key := (cohort{region, latest.UnixNano()}); answers {
				answering[region]++
			} else if now.Sub(latest) < outageGrace {
				silent[key] = append(silent[key], ports)
			}
		}
	}

	kept = map[netip.AddrPort]string{}
	// Countries sort before networks, so a network inside a silent country gives no second warning.
	for _, key := range slices.SortedFunc(maps.Keys(silent), func(a, b cohort) int { return cmp.Or(cmp.Compare(a.region, b.region), cmp.Compare(a.since, b.since)) }) {
		lost, left := len(silent[key]), answering[key.region]
		lostElsewhere, leftElsewhere := len(silent[cohort{"", key.since}])-lost, answering[""]-left
		if lost+left < outageLeastHosts || lost <= left || leftElsewhere <= lostElsewhere {
			continue
		}
		since, earlier := time.Unix(0, key.since), len(kept)
		for _, e := range slices.Concat(silent[key]...) {
			if kept[e.address] == "" && e.missingSince(now).Equal(since) {
				kept[e.address] = key.region
			}
		}
		if len(kept) > earlier {
			warnings = append(warnings, fmt.Errorf("%d of %d hosts in %s fell silent together at %s, while the rest of the world answers. "+
				"The route to them has probably failed, so they stay at the end of the list until %s",
				lost, lost+left, key.region, phrase.Time(since), phrase.Time(since.Add(outageGrace))))
		}
	}
	return kept, warnings
}
