package publish

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/publish/target"
	"github.com/rollcall-list/rollcall/snapshot"
)

const defaultTimeout = 10 * time.Minute

// A run is one command's work on all targets, which it does at the same time.
type run struct {
	cfg     *config.Config
	console cli.Console
	visits  []*visit

	mu sync.Mutex // guards the console
}

// A visit is the work on one target, and its outcome.
type visit struct {
	config.Target
	published storedSnapshot
	plan      *plan
	err       error
}

// A targetFunc is what a command does at a target, once its snapshot is read.
type targetFunc func(context.Context, *visit, target.Store) error

func newRun(cfg *config.Config, console cli.Console) (*run, error) {
	targets, err := distinctTargets(cfg)
	if err != nil {
		return nil, err
	}
	r := &run{cfg: cfg, console: console}
	for _, to := range targets {
		r.visits = append(r.visits, &visit{Target: to})
	}
	return r, nil
}

// visitAll does the work at every target, and leaves each outcome in its visit. likely is a snapshot that need not be
// downloaded if a target has it.
func (r *run) visitAll(ctx context.Context, likely []byte, do targetFunc) {
	var group sync.WaitGroup
	for _, v := range r.visits {
		group.Go(func() {
			timeout := cmp.Or(v.Timeout, defaultTimeout)
			ctx, cancel := context.WithTimeout(ctx, timeout)
			defer cancel()
			v.err = r.visit(ctx, v, likely, do)
			if v.err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
				v.err = fmt.Errorf("gave up after %v; check the network, or raise the target's timeout", timeout)
			}
		})
	}
	group.Wait()
}

func (r *run) visit(ctx context.Context, v *visit, likely []byte, do targetFunc) error {
	store, err := target.Open(ctx, v.Target, func(err error) { r.warn(v, err) })
	if err != nil {
		return err
	}
	defer store.Close()
	if v.published, err = readPublished(ctx, store, likely); err != nil {
		return err
	}
	return do(ctx, v, store)
}

// readPublished returns an absent snapshot and no error only if the store says that nothing is published.
func readPublished(ctx context.Context, store target.Store, likely []byte) (storedSnapshot, error) {
	raw, err := store.Snapshot(ctx, likely)
	switch {
	case errors.Is(err, target.ErrAbsent):
		return storedSnapshot{}, nil
	case err != nil:
		return storedSnapshot{}, err
	}
	published := parseStored(raw)
	if published.unreadable == nil {
		return published, nil
	}
	if raw, err = store.Read(ctx, outdir.StatusName); err != nil && !errors.Is(err, target.ErrAbsent) {
		return storedSnapshot{}, err
	}
	// A status that cannot be read says nothing about the history.
	published.status, _ = snapshot.ReadStatus(bytes.NewReader(raw))
	return published, nil
}

func (r *run) warn(v *visit, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.console.Warn(fmt.Errorf("%s: %w", v, err))
}

// A targetsError holds the visits of a command that has failed at one target or more.
type targetsError []*visit

func (e targetsError) Error() string {
	var lines []string
	for _, v := range e {
		if v.err != nil {
			lines = append(lines, fmt.Sprintf("%s: %v", v, v.err))
		}
	}
	if len(e) > 1 {
		lines = slices.Insert(lines, 0, fmt.Sprintf("%d of %d targets failed:", len(lines), len(e)))
	}
	return strings.Join(lines, "\n  ")
}

// failure returns every target's error as one, or nil. It is a refusal only if all of them are, because a script that
// tolerates exit status 3 must not miss a target that is broken.
func failure(visits []*visit) error {
	failed := slices.DeleteFunc(slices.Clone(visits), func(v *visit) bool { return v.err == nil })
	switch {
	case len(failed) == 0:
		return nil
	case slices.ContainsFunc(failed, func(v *visit) bool { return cli.Status(v.err) != cli.StatusRefused }):
		return targetsError(visits)
	}
	return cli.Refusef("%w", targetsError(visits))
}

// FailedAt reports whether the error of [Run] concerns a target. It does unless it is only about other targets.
func FailedAt(err error, t config.Target) bool {
	if visits, ok := errors.AsType[targetsError](err); ok {
		return slices.ContainsFunc(visits, func(v *visit) bool { return v.err != nil && samePlace(v.Target, t) })
	}
	return err != nil
}
