package pipeline

import (
	"context"
	"fmt"
	"net/netip"
	"strings"
	"sync"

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

// gather runs all sources at once.
func gather(ctx context.Context, o *Options) ([]observation.Source, error) {
	var (
		sources = make([]observation.Source, len(o.Sources))
		errs    = make([]error, len(o.Sources))
		taken   = map[string]int{observation.MemorySource: 1}
		fetches sync.WaitGroup
	)
	for i, source := range o.Sources {
		name := source.Name()
		if taken[name]++; taken[name] > 1 {
			name = fmt.Sprintf("%s (%d)", name, taken[name])
		}
		fetches.Go(func() {
			var harvest Harvest
			harvest, errs[i] = source.Fetch(ctx)
			sources[i] = newSource(name, harvest, errs[i])
		})
	}
	fetches.Wait()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for i, err := range errs {
		if err != nil {
			o.Warn(fmt.Errorf("source %s: %w", sources[i].Name, err))
		}
	}
	return sources, nil
}

func newSource(name string, harvest Harvest, err error) observation.Source {
	source := observation.Source{Name: name, Origin: observation.Origin(harvest.Origin), Addresses: make([]observation.Address, 0, len(harvest.Addresses))}
	for _, address := range harvest.Addresses {
		if packed, ok := observation.Pack(address); ok {
			source.Addresses = append(source.Addresses, packed)
		}
	}
	if err != nil {
		source.Error = phrase.Cut(strings.ToValidUTF8(err.Error(), "\uFFFD"), maxErrorBytes)
	}
	return source
}
