package pipeline

import (
	"context"
	"fmt"
	"net/netip"
	"sync"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
)

// A Source names addresses. It keeps to its own deadline and caps, and returns soon after ctx ends.
type Source interface {
	// Name is published, so it holds no secret and no local path. It stays the same from crawl to crawl.
	Name() string
	// Fetch returns what it got even with an error, which is published too. After an error, what the source gave last
	// time is still probed.
	Fetch(ctx context.Context) (Harvest, error)
}

// A Harvest is what a source gave.
type Harvest struct {
	Addresses []netip.AddrPort
	Origin    Origin
}

// An Origin says how far a source is trusted.
type Origin = observation.Origin

const (
	// OriginPublic is a stranger on the Internet. It can name only public addresses, high ports and few of one IP.
	OriginPublic = observation.OriginPublic
	// OriginPrivate is a service on the operator's own network. With AllowPrivate it can name private addresses too.
	OriginPrivate = observation.OriginPrivate
	// OriginOperator is the operator's own file or command line. It can name any port.
	OriginOperator = observation.OriginOperator
)

// gather runs all sources at once. Beside them it reads the witnesses, one at a time, because a snapshot is large.
// It returns an observation that has no answers yet.
func gather(ctx context.Context, o *Options) (*observation.Observation, error) {
	var (
		sources = make([]observation.Source, len(o.Sources)+len(o.Witnesses))
		errs    = make([]error, len(sources))
		fetches sync.WaitGroup
	)
	for i, source := range o.Sources {
		fetches.Go(func() { sources[i], errs[i] = fetch(ctx, source) })
	}
	for n, witness := range o.Witnesses {
		i := len(o.Sources) + n
		sources[i], errs[i] = hear(ctx, witness)
	}
	fetches.Wait()
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	previous, names := observation.WithPublicNames(o.Previous), phrase.Names{observation.MemorySource: 1}
	sources = shareBudget(sources, previous)
	for i := range sources {
		source := &sources[i]
		source.Name = names.Next(source.Name)
		switch err := errs[i]; {
		case err != nil && source.Witness != nil:
			source.Error = observation.ErrorText(err)
			o.warn(fmt.Errorf("witness %s counts for nothing: %w", source.Name, err))
		case err != nil:
			source.Error = observation.ErrorText(err)
			o.warn(fmt.Errorf("source %s: %w", source.Name, err))
		}
		if source.Skipped > 0 {
			o.warn(fmt.Errorf("source %s: %d of its addresses wait for a later crawl, "+
				"because all outside sources share a budget of %d", source.Name, source.Skipped, addressBudget))
		}
	}
	return &observation.Observation{Started: o.Now().UTC(), Previous: previous, Sources: sources}, nil
}

// fetch keeps each IPv4 address of a source once.
func fetch(ctx context.Context, from Source) (observation.Source, error) {
	harvest, err := from.Fetch(ctx)
	source := observation.Source{Name: from.Name(), Origin: harvest.Origin}
	source.Addresses = make([]address.Packed, 0, len(harvest.Addresses))
	given := make(map[address.Packed]struct{}, len(harvest.Addresses))
	for _, named := range harvest.Addresses {
		a, ok := address.Pack(named)
		if _, twice := given[a]; ok && !twice {
			source.Addresses, given[a] = append(source.Addresses, a), struct{}{}
		}
	}
	return source, err
}
