package listing

import (
	"net/netip"
	"time"

	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/pipeline/internal/judge"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
)

// A Target is an address that the gate lets through.
type Target struct {
	Address netip.AddrPort
	Turn    Turn
	// MayBeFarm is set if its host has so many ports on the roll that their answers to A2S_INFO may convict them all.
	MayBeFarm bool
}

// A Turn says how early an address is asked. A router whose table fills up loses the last ones.
type Turn uint8

// The turns, in order.
const (
	TurnAnswered Turn = iota // it answered the last crawl, and was no fake
	TurnOther
	TurnFake // it was a fake, and its verdict stands if it is not reached
)

// Targets returns the addresses to ask, in order of address.
func (r *Roll) Targets() []Target {
	targets := make([]Target, 0, len(r.candidates))
	for i := range r.candidates {
		c := &r.candidates[i]
		switch {
		case c.bar != nil:
		case c.known() && c.before.Fake != nil:
			targets = append(targets, Target{Address: c.address, Turn: TurnFake})
		case c.known() && c.before.MissingSince.IsZero() && !c.before.Reason.IsSilent():
			targets = append(targets, Target{Address: c.address, Turn: TurnAnswered})
		default:
			targets = append(targets, Target{Address: c.address, Turn: TurnOther})
		}
	}
	if r.Fakes != nil && !r.AskAll && !r.InfoOnly {
		for _, ports := range order.Runs(targets, func(t Target) netip.Addr { return t.Address.Addr() }) {
			for i := range ports {
				ports[i].MayBeFarm = len(ports) >= r.Fakes.FarmPorts
			}
		}
	}
	return targets
}

// Questions are what to ask a server after A2S_INFO.
type Questions struct{ Players, Rules, Handshake bool }

// FollowUp returns the questions for a server that has just answered A2S_INFO: those whose answers can change a
// verdict, a mode or a place.
func (r *Roll) FollowUp(seen *observation.Server) Questions {
	e := r.newEntry(*r.find(seen.Address), seen, nil)
	all := Questions{Players: seen.Info().Players > 0, Rules: true, Handshake: true}
	switch {
	case !e.fit || r.InfoOnly:
		return Questions{}
	case r.AskAll:
		return all
	case r.Fakes != nil && judge.ClaimsTooMany(seen.Info()) && !r.override(e.address).exempt():
		return Questions{}
	}
	// Of the blocked, only a server that is blocked for a cvar can show that it should not be.
	if all.Rules = r.needsRules(&e); e.bar != nil && (!all.Rules || e.bar.block.Cvar == "") {
		return Questions{}
	}
	return all
}

// ConvictedByInfo returns the servers that need no question beyond A2S_INFO, once all have been asked that.
func (r *Roll) ConvictedByInfo(servers []*observation.Server, now time.Time) map[netip.AddrPort]bool {
	subjects, _ := r.subjects(r.join(servers), now)
	return judge.ConvictedByInfo(subjects, r.Fakes, now)
}

// SecondLooks returns the servers to ask again, given all answers so far. A blocked server is never among them.
func (r *Roll) SecondLooks(servers []*observation.Server, now time.Time) []judge.SecondLook {
	if r.Fakes == nil {
		return nil
	}
	subjects, _ := r.subjects(r.join(servers), now)
	return judge.SecondLooks(subjects, r.Fakes, now, r.InfoOnly)
}
