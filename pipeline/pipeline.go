// Package pipeline is one crawl: from sources and the last snapshot to the next snapshot.
//
// Start from [DefaultOptions], give it a [Prober] and some [Source] values, and call [Run].
// A silent server or a failed source is a result, not an error. Nothing here touches the disk.
//
// Only gathering and probing use the network and the clock. So what they saw can be saved as a [Recording], and
// decided again with other options by [Replay]. [Inspect] takes one address through all stages.
//
// The names that docs/library.md shows keep working in later releases. Options gains fields, so set them by name.
package pipeline

import (
	"context"
	"net/netip"

	"github.com/rollcall-list/rollcall/pipeline/internal/gate"
	"github.com/rollcall-list/rollcall/pipeline/internal/judge"
	"github.com/rollcall-list/rollcall/pipeline/internal/listing"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// Run carries out one crawl. It returns a snapshot that is fit to publish, or an error, which may be a [*Refusal].
func Run(ctx context.Context, options Options) (*snapshot.Snapshot, error) {
	o, err := options.forProbing()
	if err != nil {
		return nil, err
	}
	gathered, err := gather(ctx, o)
	if err != nil {
		return nil, err
	}
	roll := gate.Admit(gathered, o.settings())
	o.warn(roll.Warnings...)
	seen, err := probe(ctx, o, roll, gathered)
	if err != nil {
		return nil, err
	}
	crawl, anonymous := judged(o, roll, seen), map[netip.AddrPort]bool{}
	for i := range crawl.Answered {
		if c := &crawl.Answered[i]; c.Bar != nil && c.Bar.Anonymous {
			anonymous[c.Address] = true
		}
	}
	o.Record(&Recording{seen: seen, anonymous: anonymous})
	return list(o, crawl)
}

// judged returns the roll with each server's answers and its verdict.
func judged(o *Options, roll *gate.Roll, seen *observation.Observation) listing.Crawl {
	answered := roll.WithAnswers(seen.Servers)
	verdicts, warning := judge.Judge(answered, roll.Fakes, seen.Ended)
	o.warn(warning)
	return listing.Crawl{Roll: roll, Seen: seen, Answered: answered, Verdicts: verdicts, Countries: o.countries()}
}

func list(o *Options, crawl listing.Crawl) (*snapshot.Snapshot, error) {
	next, warnings, refusal := listing.Next(crawl)
	if refusal != nil {
		return nil, &Refusal{next, refusal}
	}
	o.warn(warnings...)
	return next, nil
}

// A Refusal says that a crawl must not replace the last one, because nothing answered or nothing would be listed.
type Refusal struct {
	// Snapshot shows what was refused.
	Snapshot *snapshot.Snapshot
	cause    error
}

func (r *Refusal) Error() string { return r.cause.Error() }
