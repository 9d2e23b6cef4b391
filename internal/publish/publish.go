// Package publish is the wiring of the publish program.
//
//	out/ -> validate -> guard against what is published -> plan -> apply -> read back as the client does
package publish

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/publish/target"
	"github.com/rollcall-list/rollcall/snapshot"
)

// Run publishes cfg.Out to every target, and verifies those that have a public URL.
func Run(ctx context.Context, cfg *config.Config, console cli.Console) error {
	visits, err := visitsFor(cfg)
	if err != nil {
		return err
	}
	e, unlock, err := lockEdition(cfg.Out)
	if err != nil {
		return err
	}
	warnOfDeadSources(console, e.snapshot)
	visitAll(ctx, visits, console, func(ctx context.Context, v *visit, store target.Store) error {
		return send(ctx, cfg, e, v, store)
	})
	// Waiting out a cache must not keep the next crawl away.
	unlock()

	for _, v := range visits {
		if v.err == nil {
			reportAll(console, e, v, cfg.DryRun)
		}
	}
	for _, v := range visits {
		if v.err == nil && v.PublicURL != "" && !cfg.DryRun {
			v.err = verifyTarget(ctx, console, e, v.Target, wants{})
		}
	}
	return failure(visits)
}

func lockEdition(dir string) (e *edition, unlock func(), err error) {
	// The lock would create a directory that was only mistyped.
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, nil, errNoCrawl(dir)
	}
	if unlock, err = outdir.Lock(dir); err != nil {
		return nil, nil, err
	}
	if e, err = readEdition(dir); err != nil {
		unlock()
		return nil, nil, err
	}
	return e, unlock, nil
}

// warnOfDeadSources names the sources that have failed for a week. A crawl warns of every failure, and among those the
// lasting ones go unnoticed.
func warnOfDeadSources(console cli.Console, s *snapshot.Snapshot) {
	const week = 7 * 24 * time.Hour
	for _, source := range s.Sources {
		if !source.FailingSince.IsZero() && s.GeneratedAt.Sub(source.FailingSince) >= week {
			console.Warn(fmt.Errorf("the source %s has failed since %s: %s; mend it, or take it out of the configuration",
				phrase.Printable(source.Name), phrase.Time(source.FailingSince), phrase.Printable(source.Error)))
		}
	}
}

func send(ctx context.Context, cfg *config.Config, e *edition, v *visit, store target.Store) (err error) {
	if v.plan, err = makePlan(ctx, store, slices.Concat(target.HostFiles(v.Target), e.files), v.published); err != nil {
		return err
	}
	for _, objection := range []*objection{stepBack(cfg, e, v.published), v.plan.trespass()} {
		switch {
		case objection == nil:
		case cfg.Force:
			v.warn(fmt.Errorf("forced, although %s", objection.reason))
		default:
			return objection.refusal()
		}
	}
	if theirs := v.published.otherThan(e); theirs != nil && !cfg.Force && descentOf(e.snapshot, theirs) == unrelated {
		v.warn(fmt.Errorf("this list %s, and replaces it; run publish pull before each crawl, and let one machine publish", howItStands(e.snapshot, theirs)))
	}
	if cfg.DryRun || len(v.plan.write) == 0 {
		return nil
	}
	return store.Apply(ctx, v.plan.write, v.plan.remove)
}

func reportAll(console cli.Console, e *edition, v *visit, dryRun bool) {
	p := v.plan
	what := fmt.Sprintf("%s (%s)", phrase.Count(len(e.snapshot.Listed()), "server"), describe(e.snapshot))
	switch {
	case len(p.write) == 0:
		console.Printf("%s: up to date with %s", v, what)
	case dryRun:
		console.Printf("%s: would publish %s", v, what)
		for _, step := range p.steps() {
			console.Printf("  %s", step)
		}
		for _, name := range p.unchanged {
			console.Printf("  skip    %s (unchanged)", name)
		}
	default:
		console.Printf("%s: published %s: %s written, %d unchanged, %d removed", v, what, phrase.Count(len(p.write), "file"), len(p.unchanged), len(p.remove))
	}
}
