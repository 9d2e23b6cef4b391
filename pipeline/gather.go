package pipeline

import (
	"context"
	"fmt"
	"net/netip"
	"strings"
	"sync"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
)

// A Source names addresses. It keeps to its own deadline and caps, and returns soon after ctx ends.
type Source interface {
	// Name is published, so it holds no secret and no local path. It stays the same from crawl to crawl.
	Name() string
	// Fetch returns what it got even with an error. The error is published too.
	Fetch(ctx context.Context) (Harvest, error)
}

// A Harvest is what a source gave.
type Harvest struct {
	Addresses []netip.AddrPort
	Origin    Origin
}

// An Origin says how far a source is trusted.
type Origin int

const (
	// OriginPublic is a stranger on the Internet. It can name only public addresses, high ports, and few ports of one IP.
	OriginPublic Origin = iota
	// OriginPrivate is a service on the operator's own network. With AllowPrivate it can name private addresses too.
	OriginPrivate
	// OriginOperator is the operator's own file or command line. It can name any port.
	OriginOperator
)

const maxErrorBytes = 400

// gather runs all sources at once. Beside them it reads the witnesses, one at a time, because a snapshot is large.
func gather(ctx context.Context, o *Options) ([]observation.Source, error) {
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

	taken := map[string]int{observation.MemorySource: 1}
	for i := range sources {
		var name, warning string
		if i < len(o.Sources) {
			name, warning = o.Sources[i].Name(), "source %s: %w"
		} else {
			name, warning = o.Witnesses[i-len(o.Sources)].Name(), "witness %s counts for nothing: %w"
		}
		if taken[name]++; taken[name] > 1 {
			name = fmt.Sprintf("%s (%d)", name, taken[name])
		}
		if sources[i].Name = name; errs[i] != nil {
			sources[i].Error = phrase.Cut(strings.ToValidUTF8(errs[i].Error(), "\uFFFD"), maxErrorBytes)
			o.Warn(fmt.Errorf(warning, name, errs[i]))
		}
	}
	return sources, nil
}

func fetch(ctx context.Context, from Source) (observation.Source, error) {
	harvest, err := from.Fetch(ctx)
	source := observation.Source{Origin: observation.Origin(harvest.Origin), Addresses: make([]address.Packed, 0, len(harvest.Addresses))}
	for _, named := range harvest.Addresses {
		if a, ok := address.Pack(named); ok {
			source.Addresses = append(source.Addresses, a)
		}
	}
	return source, err
}
