// Package crawl is the wiring of the crawl program: it turns the configuration into a pipeline, and its result into out/.
package crawl

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/render"
	"github.com/rollcall-list/rollcall/internal/report"
	"github.com/rollcall-list/rollcall/pipeline"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A Job is what one run of crawl is asked to do, beyond its configuration.
type Job struct {
	// Addresses are probed besides those that the sources name.
	Addresses []string
	// DryRun writes nothing to cfg.Out.
	DryRun bool
	// Record is a file to save the observation in. Replay is one to take it from, in place of a crawl.
	Record, Replay string
}

// Run crawls once and replaces the files in cfg.Out. On any error they are as they were.
func Run(ctx context.Context, cfg *config.Config, job Job, console cli.Console) error {
	started := time.Now()
	if err := checkRecordingPath(job); err != nil {
		return err
	}
	// A replay never changes a history, but it may start one.
	writes := !job.DryRun && (job.Replay == "" || !hasSnapshot(cfg.Out))
	if writes {
		unlock, err := outdir.Lock(cfg.Out)
		if err != nil {
			return err
		}
		defer unlock()
	}

	w := newWiring(cfg, console)
	in, err := interruptible(ctx, func() (*inputs, error) { return w.load(ctx, job) })
	if err != nil {
		return err
	}
	writes = writes && (job.Replay == "" || in.stored == nil)
	if job.Record != "" {
		// The list matters more than its recording.
		if err := w.record(in.seen, job.Record); err != nil {
			w.env.Warn(fmt.Errorf("the recording is not saved: %w", err))
		}
	}
	result, err := interruptible(ctx, func() (*result, error) { return w.decide(in, writes) })
	if err != nil {
		return err
	}

	wrote := "nothing"
	if writes && result.refusal == nil {
		if err := outdir.Replace(ctx, cfg.Out, result.files, result.stale); err != nil {
			return err
		}
		wrote = cfg.Out
	}
	result.summarize(console)
	console.Printf("wrote      %s in %.1f s", wrote, time.Since(started).Seconds())
	return result.refusal
}

// interruptible returns as soon as ctx ends, even if work is reading a terminal or sorting a million addresses.
// So work must write no file.
func interruptible[T any](ctx context.Context, work func() (*T, error)) (*T, error) {
	var (
		value *T
		err   error
		done  = make(chan struct{})
	)
	go func() {
		defer close(done)
		value, err = work()
	}()
	select {
	case <-done:
		return value, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// inputs are all that deciding takes.
type inputs struct {
	// stored is the snapshot in cfg.Out, or nil.
	stored *snapshot.Snapshot
	seen   *pipeline.Observation
	*setup
}

// load crawls, or reads the recording of a crawl.
func (w *wiring) load(ctx context.Context, job Job) (in *inputs, err error) {
	in = &inputs{}
	if in.stored, err = readStored(w.cfg.Out); err != nil {
		return nil, err
	}
	if job.Replay != "" {
		if in.seen, err = w.replay(job.Replay); err == nil {
			in.setup, err = w.setUp(ctx)
		}
		return in, err
	}

	sources, err := w.sources(job.Addresses)
	if err != nil {
		return nil, err
	}
	witnesses := w.witnesses()
	if len(sources)+len(witnesses) == 0 && !w.hasPins() && (in.stored == nil || w.cfg.OnlySeeds) {
		return nil, cli.Usagef(nothingToCrawl)
	}
	if in.setup, err = w.setUp(ctx); err != nil {
		return nil, err
	}
	client, err := w.newClient()
	if err != nil {
		return nil, err
	}
	defer client.Close()
	o := in.options
	o.Sources, o.Witnesses, o.Previous = append(sources, o.Sources...), witnesses, in.stored
	o.Prober, o.Progress = client, newProgress(w.console).update
	in.seen, err = pipeline.Observe(ctx, o)
	return in, err
}

// A result is a crawl that is ready to be written and summed up.
type result struct {
	// before is the snapshot to compare with, or nil.
	before, next *snapshot.Snapshot
	datagrams    int
	blocks       []blockCount
	refusal      error
	// files end with the snapshot, which vouches for the others. stale names what the last crawl wrote and this one does not.
	files []outdir.File
	stale []string
}

func (w *wiring) decide(in *inputs, writes bool) (*result, error) {
	decision, err := pipeline.Decide(in.seen, in.options)
	if decision == nil {
		return nil, err
	}
	r := &result{before: in.stored, next: decision.Snapshot, datagrams: in.seen.Datagrams(), refusal: refusal(err, decision.Snapshot)}
	if r.before == nil {
		r.before = in.seen.Previous()
	}
	filtered := render.FilterLists(r.next, w.cfg.Lists)
	r.next.Lists = render.SizesOf(filtered)
	r.blocks = countBlocks(in.blockEntries, in.options.Blocks, decision, r.before)
	if r.refusal == nil {
		for _, warning := range advise(w.cfg, &in.options, r) {
			w.env.Warn(warning)
		}
	}
	if writes && r.refusal == nil {
		if r.files, err = render.Files(r.next, filtered, w.cfg); err != nil {
			return nil, err
		}
		r.stale = render.StaleNames(in.stored, r.files)
	}
	return r, nil
}

// refusal adds the flags and commands that help to the guard's error, if there is one.
func refusal(err error, refused *snapshot.Snapshot) error {
	if err == nil {
		return nil
	}
	var hint string
	switch reason := report.MainLoss(refused); {
	case len(refused.Servers) == 0:
		hint = "; see the warnings above"
	case reason == snapshot.ReasonNotPublic:
		hint = "; for servers on this machine or your own network, pass --allow-private"
	case reason.IsFake(), reason == snapshot.ReasonWrongGame, reason == snapshot.ReasonProxy:
		hint = "; crawl inspect ADDRESS shows what a server answers"
	case reason.IsSilent():
		hint = "; a lower --rate may help"
	}
	if errors.Is(err, pipeline.ErrEmpty) {
		return cli.Refusef("%w%s. Nothing was written", err, hint)
	}
	return cli.Refusef("%w%s. Nothing was written, so the last list stands. If the change is real, %s", err, hint, cli.HowToForce())
}

const nothingToCrawl = `there is nothing to crawl. Name servers or a source, for example

    crawl 203.0.113.5:27015
    crawl --seeds seeds.txt

or put this in config.yaml (crawl init writes a starting one):

    seeds:
      - seeds.txt`

func hasSnapshot(out string) bool {
	_, err := os.Stat(filepath.Join(out, outdir.SnapshotName))
	return !errors.Is(err, fs.ErrNotExist)
}

// readStored never turns a file that it cannot read into a first run: that would erase grace, seniority and the guard.
func readStored(out string) (*snapshot.Snapshot, error) {
	stored, err := outdir.ReadSnapshot(out)
	startOver := cli.HowToStartOver(filepath.Join(out, outdir.SnapshotName))
	switch {
	case errors.Is(err, snapshot.ErrNewerVersion):
		return nil, fmt.Errorf("%w. Upgrade Rollcall, or %s", err, startOver)
	case err != nil:
		return nil, fmt.Errorf("%w. Put a good copy back (publish pull fetches the published one), or %s", err, startOver)
	}
	return stored, nil
}
