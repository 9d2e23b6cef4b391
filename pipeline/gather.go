package pipeline

import (
	"cmp"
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

	// The rest is for [OriginOperator]. Hosts says which addresses come from host names, whose servers keep their
	// history when a name moves.
	Hosts []HostAddress
	// Unsure makes the removal of a server that is no longer given wait two days, as with an outside source.
	Unsure bool
	// Fault says what is wrong with single lines. It is published as the source's error, but keeps no server.
	Fault error
}

// A HostAddress is an address that a host name stands for.
type HostAddress = observation.HostAddress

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

	names := phrase.Names{observation.MemorySource: 1}
	sources = shareBudget(sources, o.Previous)
	for i := range sources {
		source := &sources[i]
		source.Name, source.Error = names.Next(source.Name), observation.ErrorText(errs[i])
		if errs[i] != nil && source.Witness != nil {
			o.warn(fmt.Errorf("witness %s counts for nothing: %w", source.Name, errs[i]))
		} else if cause := cmp.Or(source.Error, source.Fault); cause != "" {
			o.warn(fmt.Errorf("source %s: %s", source.Name, cause))
		}
		if source.Skipped > 0 {
			o.warn(fmt.Errorf("source %s: %d of its addresses wait for a later crawl, "+
				"because all outside sources share a budget of %d", source.Name, source.Skipped, addressBudget))
		}
	}
	return &observation.Observation{Started: o.Now().UTC(), Previous: o.Previous, Sources: sources}, nil
}

// fetch keeps each IPv4 address of a source once.
func fetch(ctx context.Context, from Source) (observation.Source, error) {
	harvest, err := from.Fetch(ctx)
	source := observation.Source{Name: from.Name(), Origin: harvest.Origin}
	if harvest.Origin == OriginOperator {
		source.Hosts, source.Unsure, source.Fault = harvest.Hosts, harvest.Unsure, observation.ErrorText(harvest.Fault)
	}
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
