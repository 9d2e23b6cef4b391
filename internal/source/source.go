// Package source finds addresses in seed files, HTTP lists, UDP masters and Steam's Web API, and reads block lists.
//
// Each source has a deadline and caps on bytes and addresses. One that is not read whole returns what is beyond doubt,
// with an error. Names, warnings and errors are published, so they hold no path and none of a list's text.
//
// Seed files and block lists share one grammar for each format. reader.go chooses the format; line.go, table.go,
// json.go, keyvalues.go and cache.go read one each. docs/sources.md states the grammars for users.
package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/pipeline"
)

const (
	// maxOutsideAddresses is twice the largest list reported anywhere, fakes included.
	maxOutsideAddresses = 250_000
	retries             = 3
	parallelLookups     = 32
)

// Each kind of source has a deadline of its own, unless [Env.Timeout] is set.
const (
	listTimeout   = 30 * time.Second
	masterTimeout = 3 * time.Minute
	steamTimeout  = 10 * time.Minute
)

var errTooMany = errors.New("it has more than the limit")

// Env is what all sources share.
type Env struct {
	// Resolver is for masters, and Hosts for servers.
	Resolver Resolver
	Hosts    *HostBook
	// Timeout replaces each kind's own deadline, unless it is zero.
	Timeout      time.Duration
	AllowPrivate bool
	// Warn must be safe for concurrent use.
	Warn func(error)
}

// within runs fetch under its deadline, and says so if that is what ended it.
func (e Env) within(ctx context.Context, usual time.Duration, fetch func(context.Context) error) error {
	timeout := cmp.Or(e.Timeout, usual)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := fetch(ctx)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("it did not finish within %v (source_timeout)", timeout)
	}
	return err
}

// InParallel looks up several items at a time, and returns each one's result and error in their order.
func InParallel[Item, Result any](items []Item, lookUp func(Item) (Result, error)) ([]Result, []error) {
	var (
		group   errgroup.Group
		results = make([]Result, len(items))
		errs    = make([]error, len(items))
	)
	group.SetLimit(parallelLookups)
	for i, item := range items {
		group.Go(func() error {
			results[i], errs[i] = lookUp(item)
			return nil
		})
	}
	_ = group.Wait()
	return results, errs
}

// outside returns the harvest of a source that is not the operator's own.
func outside(found []netip.AddrPort, public bool) pipeline.Harvest {
	if public {
		return pipeline.Harvest{Addresses: found, Origin: pipeline.OriginPublic}
	}
	return pipeline.Harvest{Addresses: found, Origin: pipeline.OriginPrivate}
}

// An addressSet collects one source's distinct IPv4 addresses in order, up to a limit.
type addressSet struct {
	limit int
	list  []address.Packed
	seen  map[address.Packed]struct{}
}

func newAddressSet(limit int) *addressSet {
	return &addressSet{limit: limit, seen: map[address.Packed]struct{}{}}
}

func (s *addressSet) add(addresses ...netip.AddrPort) error {
	for _, a := range addresses {
		packed, isIPv4 := address.Pack(a)
		if _, seen := s.seen[packed]; seen || !isIPv4 {
			continue
		}
		if len(s.list) == s.limit {
			return fmt.Errorf("%w of %d addresses", errTooMany, s.limit)
		}
		s.list, s.seen[packed] = append(s.list, packed), struct{}{}
	}
	return nil
}

func (s *addressSet) has(a netip.AddrPort) bool {
	packed, _ := address.Pack(a)
	_, seen := s.seen[packed]
	return seen
}

func (s *addressSet) unpack() []netip.AddrPort {
	addresses := make([]netip.AddrPort, len(s.list))
	for i, packed := range s.list {
		addresses[i] = packed.AddrPort()
	}
	return addresses
}
