package judge

import (
	"net/netip"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/snapshot"
)

// SecondLooks returns the servers for which another answer can change a verdict.
func SecondLooks(subjects []Subject, t *Thresholds, now time.Time, firstRound, infoOnly bool) (suspects []netip.AddrPort) {
	candidates := examineAll(open(subjects), t)
	hosts := groupByHost(candidates)

	// In a crowd one mark is enough, so the crowd is looked at again; and once most of it is marked, so is the rest.
	inCrowd := map[*dossier]bool{}
	crowds := groupByName(candidates, t)
	for _, ports := range hosts {
		if len(ports) >= t.CrowdedPorts {
			crowds = append(crowds, ports)
		}
	}
	for _, crowd := range crowds {
		if firstRound && !infoOnly || mostlyMarked(crowd) {
			for _, r := range crowd {
				inCrowd[r] = true
			}
		}
	}

	for _, r := range candidates {
		if r.Exempt || r.findings.get(snapshot.SignalImpossibleCount).present || hosts.portsBeside(r) >= t.FarmPorts {
			continue
		}
		marked, last := len(r.signs()) > 0, r.lastVerdict(now)
		var suspect bool
		if firstRound {
			suspect = inCrowd[r] || marked || changedSinceLastCrawl(r) || last != nil && !last.Original.IsValid()
		} else {
			wasChanging := last != nil && slices.Contains(last.Grounds, snapshot.SignalChanging)
			suspect = !marked && (inCrowd[r] || wasChanging) || r.findings.get(snapshot.SignalFrozenTimes).present || r.findings.get(snapshot.SignalChanging).Count == 1
		}
		if suspect {
			suspects = append(suspects, r.Address)
		}
	}
	return suspects
}

// changedSinceLastCrawl is true of many honest servers, but it is all that a lone fake with a shifting name or map shows.
func changedSinceLastCrawl(r *dossier) bool {
	return r.known() && (!r.unchangedName() || r.claimedHumans() > 1 && r.Before.Answer.Map != r.info().Map)
}
