package listing

import (
	"net/netip"
	"time"

	"github.com/rollcall-list/rollcall/pipeline/internal/judge"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
)

// Admitted returns the addresses that the gate lets through, in order.
func (r *Roll) Admitted() (addresses []netip.AddrPort) {
	for _, c := range r.candidates {
		if c.bar == nil {
			addresses = append(addresses, c.address)
		}
	}
	return addresses
}

// WantsDetails reports whether a server that has just answered A2S_INFO is to be asked for its players and rules.
func (r *Roll) WantsDetails(seen *observation.Server) bool {
	reason, _ := unfit(seen.Info())
	return reason == "" && !r.InfoOnly
}

// SecondLooks returns the servers to ask again, given all answers so far.
func (r *Roll) SecondLooks(servers []*observation.Server, now time.Time, firstRound bool) []netip.AddrPort {
	if r.Fakes == nil {
		return nil
	}
	subjects, _ := r.subjects(r.join(servers), now)
	return judge.SecondLooks(subjects, r.Fakes, now, firstRound, r.InfoOnly)
}
