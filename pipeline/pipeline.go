// Package pipeline is one crawl: from sources and the last snapshot to the next snapshot.
//
//	observe   sources, witnesses, last snapshot -> gate -> probe -> second looks
//	decide    remember -> judge -> classify, locate -> rank -> guard
//
// Start from [DefaultOptions], give it a [Prober] and some [Source] values, and call [Run], which is [Observe] and then
// [Decide]. Only observing touches the network and the clock, and nothing touches the disk. So an [Observation] can be
// saved, and decided again with other options. [Inspect] takes one address through both halves.
// A silent server or a failed source is a result, not an error.
//
// The exported names keep working in every later release. Options gains fields, so set them by name.
package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"

	"github.com/rollcall-list/rollcall/pipeline/internal/listing"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// [Run] and [Decide] wrap these when a crawl must not replace the last one.
var (
	ErrEmpty     = listing.ErrEmpty
	ErrCollapsed = listing.ErrCollapsed
)

// Run carries out one crawl. It returns a snapshot that is fit to publish, or an error.
func Run(ctx context.Context, o Options) (*snapshot.Snapshot, error) {
	seen, err := Observe(ctx, o)
	if err != nil {
		return nil, err
	}
	decision, err := Decide(seen, o)
	if err != nil {
		return nil, err
	}
	return decision.Snapshot, nil
}

// An Observation is what one crawl saw: what the sources and witnesses gave, every answer with its time, and the
// snapshot that it began from. It holds no nickname and no challenge.
type Observation struct {
	// Attachment is the caller's own, and is saved with the rest. It is for inputs of the options that cannot be had again
	// later, such as a block list from the web.
	Attachment []byte

	seen *observation.Observation
}

// Previous returns the snapshot that the crawl began from, or nil.
func (o *Observation) Previous() *snapshot.Snapshot { return o.seen.Previous }

// Datagrams returns how many were sent to servers, or 0 if the [Prober] does not count them.
func (o *Observation) Datagrams() int { return o.seen.Datagrams }

// Write saves an observation as a recording, which [ReadObservation] of every later release reads.
func (o *Observation) Write(w io.Writer) error {
	seen := *o.seen
	seen.Attachment = o.Attachment
	return seen.Write(w)
}

// ReadObservation reads a recording of at most 256 MiB unpacked. One that is damaged in any way is an error.
func ReadObservation(r io.Reader) (*Observation, error) {
	seen, err := observation.Read(r)
	if err != nil {
		return nil, err
	}
	return &Observation{seen.Attachment, seen}, nil
}

// Observe asks the sources, the witnesses and the servers. Unless o.AskAll is set, it asks only what can matter with
// these options.
func Observe(ctx context.Context, o Options) (*Observation, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	sources, err := gather(ctx, &o)
	if err != nil {
		return nil, err
	}
	settings := o.settings()
	seen := &observation.Observation{Started: o.Now().UTC(), Previous: o.Previous, Sources: sources}
	seen.Sources = listing.ShareBudget(seen, settings)
	for _, source := range seen.Sources {
		if source.Skipped > 0 {
			o.Warn(fmt.Errorf("source %s: %d of its addresses wait for a later crawl, because all outside sources share a budget of %d",
				source.Name, source.Skipped, listing.AddressBudget))
		}
	}
	p := newProbe(&o, seen, settings)
	visits, err := p.all(ctx)
	if err != nil {
		return nil, err
	}
	return &Observation{seen: p.finish(seen, visits)}, nil
}

// A Decision is what [Decide] makes of an observation.
type Decision struct {
	Snapshot *snapshot.Snapshot
	// Blocked gives, for each address that a block keeps out, the index of that block in [Options.Blocks].
	Blocked map[netip.AddrPort]int
}

// Decide gives every address its verdict and its place. Equal input gives an equal snapshot. Of the options it ignores
// those that only observing needs, and Previous, which the observation holds. What was not asked is unknown.
//
// If the guard refuses, the error wraps [ErrEmpty] or [ErrCollapsed], and the decision shows what was refused.
func Decide(seen *Observation, o Options) (*Decision, error) {
	if seen == nil || seen.seen == nil || o.Warn == nil {
		return nil, errors.New("pipeline: start from DefaultOptions, and from Observe or ReadObservation")
	}
	d := listing.Decide(seen.seen, o.settings())
	for _, warning := range d.Warnings {
		o.Warn(warning)
	}
	return &Decision{d.Snapshot, d.Blocked}, d.Refusal
}
