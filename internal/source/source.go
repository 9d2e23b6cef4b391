// Package source finds addresses: in seed files, HTTP lists, UDP masters and Steam's Web API. It also reads block lists.
//
// Each source has a deadline and caps on bytes and addresses. One that fails or is cut off returns what it had.
// Lists are parsed as they arrive, and no source waits for another's download, so a slow one holds up nobody.
package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall-list/rollcall/pipeline"
)

const (
	// maxOutsideAddresses is twice the largest list reported anywhere, fakes included.
	maxOutsideAddresses = 250_000
	retries             = 3
	parallelLookups     = 32
)

var errTooMany = errors.New("it has more than the limit")

// Env is what all sources share.
type Env struct {
	Resolver Resolver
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

// outside returns the harvest of a source that is not the operator's own. It is the last use of found.
func outside(found *addressSet, public bool) pipeline.Harvest {
	found.slots = nil
	if public {
		return pipeline.Harvest{Addresses: found.unpack(), Origin: pipeline.OriginPublic}
	}
	return pipeline.Harvest{Addresses: found.unpack(), Origin: pipeline.OriginPrivate}
}
