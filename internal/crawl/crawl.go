// Package crawl is the wiring of the crawl program: it turns the configuration into a pipeline, and its result into
// out/.
package crawl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/render"
	"github.com/rollcall-list/rollcall/internal/report"
	"github.com/rollcall-list/rollcall/internal/source"
	"github.com/rollcall-list/rollcall/pipeline"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A Job is what one run of crawl is asked to do, beyond its configuration.
type Job struct {
	// Addresses are probed besides those that the sources name.
	Addresses []string
	// DryRun writes nothing to cfg.Out.
	DryRun bool
	// Record is a file to save the recording in. Replay is one to take it from, in place of a crawl.
	Record, Replay string
}

// Run crawls once and replaces the files in cfg.Out. A crawl that fails or is refused writes none.
func Run(ctx context.Context, cfg *config.Config, job Job, console cli.Console) error {
	started := time.Now()
	if err := job.checkRecording(); err != nil {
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
	r, err := interruptible(ctx, func() (*result, error) { return w.run(ctx, job, writes) })
	if err != nil {
		return err
	}
	if !hasSnapshot(cfg.Out) {
		if name := outdir.Foreign(cfg.Out, r.files); name != "" && !cfg.Force {
			return cli.Refusef("%s already holds %s, which Rollcall did not write; choose a directory for the list "+
				"alone, or pass --force. Nothing was written", filepath.Base(cfg.Out), name)
		}
		r.files = outdir.MarkFirst(r.files)
	}
	wrote := "nothing"
	if r.files != nil {
		if err := outdir.Replace(ctx, cfg.Out, r.files, r.stale); err != nil {
			return err
		}
		wrote = filepath.Base(cfg.Out)
	}
	// The list goes first, because on a full disk it matters more than its recording.
	if job.Record != "" {
		if err := w.save(r.recording, job); err != nil {
			w.env.Warn(fmt.Errorf("the recording is not saved: %w", err))
		}
	}
	r.Print(console)
	console.Printf("wrote      %s in %.1f s", wrote, time.Since(started).Seconds())
	return r.refusal
}

// interruptible returns as soon as ctx ends, even if work is reading a terminal or sorting a million addresses.
// So work must write no file.
func interruptible(ctx context.Context, work func() (*result, error)) (*result, error) {
	var (
		r    *result
		err  error
		done = make(chan struct{})
	)
	go func() {
		defer close(done)
		r, err = work()
	}()
	select {
	case <-done:
		return r, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// A result is a crawl that is ready to be written and summed up.
type result struct {
	report.Summary
	refusal error
	// recording is nil unless the job needs it.
	recording *pipeline.Recording
	// files is nil if nothing is to be written. stale names what the last crawl wrote and this one does not.
	files []outdir.File
	stale []string
}

// run crawls or replays, and renders the outcome.
func (w *wiring) run(ctx context.Context, job Job, writes bool) (*result, error) {
	stored, err := readStored(w.cfg.Out)
	if err != nil {
		return nil, err
	}
	r := &result{Summary: report.Summary{Before: stored}}
	if job.Replay != "" {
		writes = writes && stored == nil
		err = w.replay(ctx, job, r)
	} else {
		err = w.crawl(ctx, job, r)
	}
	if refusal, ok := errors.AsType[*pipeline.Refusal](err); ok {
		r.Next, r.refusal = refusal.Snapshot, cli.Refusef("%w%s. Nothing was written", err, hintFor(refusal.Snapshot))
	} else if err != nil {
		return nil, err
	}
	lists := render.FilteredLists(r.Next, w.cfg.Lists)
	r.Next.Lists, r.Next.Hosts, r.Blocks = lists.Sizes(), w.env.Hosts.Next(r.Next), w.blockEntries
	if r.Ended = w.endedEntries(); r.refusal != nil {
		return r, nil //nolint:nilerr // A refused crawl is still recorded and summed up.
	}
	for _, warning := range append(r.Losses(), w.unknownLabels(r.Next)...) {
		w.env.Warn(warning)
	}
	if writes {
		r.files, err = render.Files(r.Next, lists, w.cfg)
		r.stale = render.StaleNames(stored, r.files)
	}
	return r, err
}

func (w *wiring) crawl(ctx context.Context, job Job, r *result) error {
	sources, err := w.sources(job.Addresses)
	if err != nil {
		return err
	}
	if err := w.needSomethingToCrawl(sources, r.Before); err != nil {
		return err
	}
	if err := w.setUp(ctx, r.Before); err != nil {
		return err
	}
	client, err := w.newClient()
	if err != nil {
		return err
	}
	defer client.Close()
	o := w.options
	o.Sources, o.Witnesses = append(sources, o.Sources...), w.witnesses()
	o.Prober, o.Progress = client, newProgress(w.console).update
	o.Record = func(recording *pipeline.Recording) {
		if r.Datagrams = client.Sent(); job.Record != "" {
			r.recording, recording.Datagrams = recording, r.Datagrams
		}
	}
	r.Next, err = pipeline.Run(ctx, o)
	return err
}

// needSomethingToCrawl lets a seed file be without an address only beside something else that names servers.
func (w *wiring) needSomethingToCrawl(sources []pipeline.Source, previous *snapshot.Snapshot) error {
	mayName := func(s pipeline.Source) bool {
		file, isFile := s.(source.Seeds)
		return !isFile || !file.Empty()
	}
	switch {
	case slices.ContainsFunc(sources, mayName), len(w.cfg.Witnesses) > 0, w.hasPins():
		return nil
	case len(sources) > 0:
		return cli.Usagef("cannot use the seeds in %s: %w", sources[0].Name(), source.ErrNoSeeds)
	case previous == nil || w.cfg.OnlySeeds:
		return cli.Usagef(nothingToCrawl)
	}
	return nil
}

func (w *wiring) replay(ctx context.Context, job Job, r *result) error {
	recording, err := w.load(job.Replay)
	if err != nil {
		return err
	}
	if err := w.setUp(ctx, recording.Previous()); err != nil {
		return err
	}
	r.Before, r.Datagrams = cmp.Or(r.Before, recording.Previous()), recording.Datagrams
	r.Next, err = pipeline.Replay(recording, w.options)
	return err
}

// hintFor names the flag or command that helps with the commonest reason in a refused crawl.
func hintFor(refused *snapshot.Snapshot) string {
	switch reason := snapshot.Reason(report.Reasons(refused).Commonest()); {
	case reason == "":
		return "; put your servers into the seeds, or see the warnings above"
	case reason == snapshot.ReasonNotPublic:
		return "; for servers on this machine or your own network, pass --allow-private"
	case reason.IsFake(), reason == snapshot.ReasonWrongGame, reason == snapshot.ReasonProxy:
		return "; crawl inspect ADDRESS shows what a server answers"
	}
	return ""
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

// readStored never turns a file that it cannot read into a first run: that would erase the list's history.
func readStored(out string) (*snapshot.Snapshot, error) {
	stored, err := outdir.ReadSnapshot(out)
	startOver := cli.HowToStartOver(filepath.Join(out, outdir.SnapshotName))
	switch {
	case errors.Is(err, snapshot.ErrNewerVersion):
		return nil, fmt.Errorf("%w. Upgrade Rollcall, or %s", err, startOver)
	case err != nil:
		return nil, fmt.Errorf("%w. Put a good copy back (publish pull fetches the published one), or %s",
			err, startOver)
	}
	return stored, nil
}
