// Package publish is the wiring of the publish program.
//
//	out/ -> validate -> guard against what is published -> plan -> apply -> read back as the client does
package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/publish/target"
)

// Run publishes cfg.Out to every target, and verifies those that have a public URL.
func Run(ctx context.Context, cfg *config.Config, console cli.Console) error {
	r, err := newRun(cfg, console)
	if err != nil {
		return err
	}
	out, unlock, err := lockOutput(cfg.Out)
	if err != nil {
		return err
	}
	r.visitAll(ctx, readPulledCopy(cfg.Out), func(ctx context.Context, v *visit, store target.Store) error {
		return r.send(ctx, out, v, store)
	})
	if !cfg.DryRun {
		removePulledCopy(cfg.Out)
	}
	// Waiting out a cache must not keep the next crawl away.
	unlock()

	for _, v := range r.visits {
		if v.err == nil {
			printOutcome(console, out, v, cfg.DryRun)
		}
	}
	for _, v := range r.visits {
		if v.err == nil && v.PublicURL != "" && !cfg.DryRun {
			v.err = verifyTarget(ctx, console, out, v.Target, Checks{})
		}
	}
	return failure(r.visits)
}

func (r *run) send(ctx context.Context, out *output, v *visit, store target.Store) (err error) {
	files := slices.Concat(target.HostFiles(v.Target), out.files)
	if v.published.snapshot == nil {
		files = outdir.MarkFirst(files)
	}
	if v.plan, err = makePlan(ctx, store, files, v.published); err != nil {
		return err
	}
	if err := r.guard(out, v); err != nil || r.cfg.DryRun {
		return err
	}
	return store.Apply(ctx, v.plan.write, v.plan.remove)
}

// guard returns a refusal if publishing would destroy something, unless it is forced.
func (r *run) guard(out *output, v *visit) error {
	ours, theirs := out.snapshot, v.published.snapshot
	found := cmp.Or(losesHistory(out, v.published), v.plan.trespass())
	switch {
	case found != nil && !r.cfg.Force:
		return cli.Refusef("refused: %s%s", found.reason, found.advice)
	case found != nil:
		r.warn(v, fmt.Errorf("forced, although %s", found.reason))
	case v.published.unreadable != nil:
		r.warn(v, fmt.Errorf("replacing the published snapshot, because %w", v.published.unreadable))
	case theirs != nil && theirs.Sequence < ours.Sequence && !descends(ours, theirs):
		r.warn(v, errors.New("this list is not known to descend from the published one, and replaces it; "+
			"run publish pull before each crawl, and let one machine publish"))
	}
	return nil
}

func printOutcome(console cli.Console, out *output, v *visit, dryRun bool) {
	p := v.plan
	what := fmt.Sprintf("%s (%s)", phrase.Count(len(out.snapshot.Listed()), "server"), describe(out.snapshot))
	switch {
	case len(p.write) == 0:
		console.Printf("%s: up to date with %s", v, what)
	case dryRun:
		console.Printf("%s: would publish %s", v, what)
		for _, step := range p.steps() {
			console.Printf("  %s", step)
		}
	default:
		console.Printf("%s: published %s: %s written, %d unchanged, %d removed",
			v, what, phrase.Count(len(p.write), "file"), len(p.unchanged), len(p.remove))
	}
}
