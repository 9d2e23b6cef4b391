// Package pipeline is one crawl: from sources and the last snapshot to the next snapshot.
//
//	gather -> gate -> probe -> remember -> classify, locate -> judge -> rank -> guard
//
// Start from [DefaultOptions], give it a [Prober] and some [Source] values, and call [Run]. [Inspect] takes one address
// through the same stages. Only gathering and probing touch the network, and nothing touches the disk; the later stages
// are functions of the answers and the time. A silent server or a failed source is a result, not an error.
//
// The exported names keep working in every later release. Options gains fields, so set them by name.
package pipeline

import (
	"context"
	"net/netip"
	"time"

	"github.com/rollcall-list/rollcall/a2s"
	"github.com/rollcall-list/rollcall/pipeline/internal/listing"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A Prober asks servers. [*a2s.Client] is one. It must be safe for concurrent use, and return soon after ctx ends.
type Prober interface {
	Info(ctx context.Context, server netip.AddrPort) (*a2s.Info, time.Duration, error)
	Details(ctx context.Context, server netip.AddrPort, ask a2s.Ask) a2s.Details
}

// [Run] wraps these when a crawl must not replace the last one.
var (
	ErrEmpty     = listing.ErrEmpty
	ErrCollapsed = listing.ErrCollapsed
)

// Run carries out one crawl. It returns a snapshot that is fit to publish, or an error.
func Run(ctx context.Context, o Options) (*snapshot.Snapshot, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	sources, err := gather(ctx, &o)
	if err != nil {
		return nil, err
	}
	seen := &observation.Observation{Started: o.Now().UTC(), Previous: o.Previous, Sources: sources}
	if seen.Servers, err = newProbe(&o, seen).all(ctx); err != nil {
		return nil, err
	}
	seen.Ended = o.Now().UTC()

	decision := listing.Decide(seen, o.settings())
	for _, warning := range decision.Warnings {
		o.Warn(warning)
	}
	if decision.Refusal != nil {
		return nil, decision.Refusal
	}
	return decision.Snapshot, nil
}
