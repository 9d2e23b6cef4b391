package pipeline

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/a2s"
	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/pipeline/internal/gate"
	"github.com/rollcall-list/rollcall/pipeline/internal/listing"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// An Inspection is what one server answers now, and what a crawl would make of it.
type Inspection struct {
	Verdict snapshot.Server
	// ModeWhy is a phrase for people: the rule, cvar or setting that gave the mode.
	ModeWhy string
	// Info is nil if the server did not answer, or may not be asked.
	Info      *a2s.Info
	RoundTrip time.Duration
	Details   a2s.Details
	// Handshake is nil if it was not sent or not answered. Verdict.Handshake tells the two apart.
	Handshake *a2s.Handshake
}

// Inspect asks one server of any game, and no other. What it alone cannot show, such as being a mirror or one of a
// farm, comes from Previous. The gate applies as if the operator had named the address. Sources and Witnesses are not
// used.
func Inspect(ctx context.Context, options Options, server netip.AddrPort) (*Inspection, error) {
	o, err := options.forProbing()
	if err != nil {
		return nil, err
	}
	given, ok := address.Pack(server)
	if !ok {
		return nil, errors.New("pipeline: only an IPv4 address can be inspected")
	}
	// The last snapshot's servers take part unasked, so that a farm is not taken to have shrunk to one port.
	o.OnlySeeds, o.AskAll = false, true
	gathered := &observation.Observation{
		Started: o.Now().UTC(), Previous: o.Previous,
		Sources: []observation.Source{{Name: "inspect", Origin: OriginOperator, Addresses: []address.Packed{given}}},
	}
	roll := gate.Admit(gathered, o.settings())
	o.warn(roll.Warnings...)
	place := slices.IndexFunc(roll.Candidates, func(c gate.Candidate) bool { return c.Address == given.AddrPort() })

	var (
		result Inspection
		visits []*visit
		p      = newProber(o, roll)
	)
	if candidate := &roll.Candidates[place]; candidate.Bar == nil {
		// Past the gate it must not count as one of the seeds, which never yield to an original that is not.
		candidate.Origin = OriginPrivate
		v := newVisit(candidate)
		if result.Info = p.askInfo(ctx, v); result.Info != nil && !o.InfoOnly {
			// Any game's server has players and rules, but the handshake is for those that the client can join.
			questions := roll.Questions(*candidate, &v.seen, 0)
			questions.Players, questions.Rules = result.Info.Players > 0, true
			ask := func(v *visit) { result.Details, result.Handshake = p.ask(ctx, v, questions) }
			// Its only error is that of ctx.
			_ = p.round(ctx, []*visit{v}, ask)
		}
		result.RoundTrip, visits = v.seen.RoundTrip, []*visit{v}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// One server's silence says nothing about the crawler's network.
	o.Warn, roll.GuardRatio = nil, 0
	result.Verdict, result.ModeWhy = listing.Explain(judged(o, roll, p.finish(gathered, visits)), given.AddrPort())
	return &result, nil
}
