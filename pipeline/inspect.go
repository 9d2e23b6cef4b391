package pipeline

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/a2s"
	"github.com/rollcall-list/rollcall/internal/address"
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

// Inspect asks one server of any game, and no other. What it alone cannot show, such as being a mirror or one of a farm,
// comes from o.Previous. The gate applies as if the operator had named the address; o.Sources and o.Witnesses are not used.
func Inspect(ctx context.Context, o Options, server netip.AddrPort) (*Inspection, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	given, ok := address.Pack(server)
	if !ok {
		return nil, errors.New("pipeline: only an IPv4 address can be inspected")
	}
	// The last snapshot's servers take part unasked, so that a farm is not taken to have shrunk to one port.
	o.OnlySeeds, o.AskAll, server = false, true, given.AddrPort()
	seen := &observation.Observation{
		Started: o.Now().UTC(), Previous: o.Previous,
		Sources: []observation.Source{{Origin: observation.OriginOperator, Addresses: []address.Packed{given}}},
	}
	var (
		result   Inspection
		visits   []*visit
		settings = o.settings()
		p        = newProbe(&o, seen, settings)
	)
	if slices.ContainsFunc(p.roll.Targets(), func(t listing.Target) bool { return t.Address == server }) {
		v := &visit{Server: observation.Server{Address: server}}
		if result.Info = p.askInfo(ctx, v); result.Info != nil && !o.InfoOnly {
			// Any game's server has players and rules, but the handshake is for those that the client can join.
			result.Details, result.Handshake = p.ask(ctx, v, listing.Questions{
				Players: result.Info.Players > 0, Rules: true, Handshake: p.roll.FollowUp(&v.Server).Handshake,
			})
		}
		result.RoundTrip, visits = v.RoundTrip, []*visit{v}
	}
	if err := errors.Join(p.secondLooks(ctx, visits), ctx.Err()); err != nil {
		return nil, err
	}
	result.Verdict, result.ModeWhy = listing.Explain(p.finish(seen, visits), settings, server)
	return &result, nil
}
