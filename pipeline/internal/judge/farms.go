package judge

import (
	"net/netip"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/snapshot"
)

// hostGroups holds the ports of each IP address that answered as Counter-Strike 1.6, in order.
// HLTV and other games do not count.
type hostGroups map[netip.Addr][]*dossier

func groupByHost(candidates []*dossier) hostGroups {
	hosts := make(hostGroups, len(candidates))
	for _, r := range candidates {
		hosts[r.Address.Addr()] = append(hosts[r.Address.Addr()], r)
	}
	return hosts
}

func (h hostGroups) portsBeside(r *dossier) int { return len(h[r.Address.Addr()]) }

// judgeLargeFarms drops every server of an IP address that has more than any honest host runs.
func judgeLargeFarms(hosts hostGroups, records []*dossier, t *Thresholds, now time.Time) {
	// A port that is silent today is no evidence that the farm has shrunk.
	silentPorts := map[netip.Addr]int{}
	for _, r := range records {
		if !r.answered() && r.lastVerdict(now) != nil {
			silentPorts[r.Address.Addr()]++
		}
	}
	for ip, ports := range hosts {
		f := unknown
		if len(ports) >= t.FarmPorts {
			f = found(weightProof, snapshot.SignalFarm, len(ports), 0, "is one of %d servers on one IP address, more than any honest host runs", len(ports))
		} else if len(ports)+silentPorts[ip] < t.FarmPorts {
			f = refuted(snapshot.SignalFarm)
		}
		for _, r := range ports {
			if r.note(f); f.present {
				r.convict(snapshot.ReasonFarm, now, f)
			}
		}
	}
}

// judgeSmallFarms drops the marked servers of a crowded IP address where most are marked.
// On an honest host some customer always has an oddity, but not most of them.
func judgeSmallFarms(hosts hostGroups, t *Thresholds, now time.Time) {
	for _, ports := range hosts {
		if len(ports) < t.CrowdedPorts || len(ports) >= t.FarmPorts {
			continue
		}
		sameFreeSlots(ports)
		crowded := found(weightCircumstance, snapshot.SignalCrowdedHost, len(ports), 0, "is one of %d servers on one IP address, most of which look fake", len(ports))
		isFarm := mostlyMarked(ports)
		for _, r := range ports {
			r.note(crowded)
			if signs := r.signs(); isFarm && len(signs) > 0 {
				r.convict(snapshot.ReasonFarm, now, slices.Insert(signs, 0, crowded)...)
			}
		}
	}
}

func mostlyMarked(group []*dossier) bool {
	marked := 0
	for _, r := range group {
		if len(r.signs()) > 0 {
			marked++
		}
	}
	return 2*marked > len(group)
}

// sameFreeSlots signs the servers of a host whose player counts are worked out from their slots: whatever their size,
// most have the same number free. Full servers and empty ones agree honestly, so they do not count.
func sameFreeSlots(ports []*dossier) {
	const leastFree, leastSizes = 3, 3
	free := func(r *dossier) int { return r.info().MaxPlayers - r.info().Players }
	for _, group := range order.GroupBy(ports, free) {
		sizes := order.GroupBy(group, func(r *dossier) int { return r.info().MaxPlayers })
		f := refuted(snapshot.SignalSameFreeSlots)
		if n := free(group[0]); n >= leastFree && len(sizes) >= leastSizes && 5*len(group) >= 3*len(ports) {
			f = found(weightSign, snapshot.SignalSameFreeSlots, len(group), len(ports), "has exactly %d free slots, like %d of them of different sizes", n, len(group))
		}
		for _, r := range group {
			r.note(f)
		}
	}
}
