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

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/target"
)

// Run publishes cfg.Out to every target, and verifies those that have a public URL.
func Run(ctx context.Context, cfg *config.Config, console cli.Console) error {
	mirrors, err := mirrorsOf(cfg)
	if err != nil {
		return err
	}
	e, unlock, err := lockEdition(cfg.Out)
	if err != nil {
		return err
	}
	visit(ctx, mirrors, console, func(ctx context.Context, m *mirror, store target.Store) error {
		return send(ctx, cfg, e, m, store)
	})
	// Waiting out a cache must not keep the next crawl away.
	unlock()

	for _, m := range mirrors {
		if m.err == nil {
			report(console, e, m, cfg.DryRun)
		}
	}
	for _, m := range mirrors {
		if m.err == nil && m.PublicURL != "" && !cfg.DryRun {
			m.err = verifyMirror(ctx, console, e, m.Target)
		}
	}
	return failure(mirrors)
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

func send(ctx context.Context, cfg *config.Config, e *edition, m *mirror, store target.Store) (err error) {
	if m.plan, err = makePlan(ctx, store, slices.Concat(target.HostFiles(m.Target), e.files), m.published); err != nil {
		return err
	}
	for _, objection := range []*objection{stepBack(cfg, e, m.published), m.plan.trespass()} {
		switch {
		case objection == nil:
		case cfg.Force:
			m.warn(fmt.Errorf("forced, although %s", objection.reason))
		default:
			return objection.refusal()
		}
	}
	if m.published != nil && m.published.snapshot != nil && !sameLineage(e.snapshot, m.published.snapshot) && len(m.plan.write) > 0 && !cfg.Force {
		m.warn(errors.New("this list starts another history than the published one; on a machine that keeps nothing, run publish pull before crawl"))
	}
	if cfg.DryRun || len(m.plan.write) == 0 {
		return nil
	}
	return store.Apply(ctx, m.plan.write, m.plan.remove)
}

func report(console cli.Console, e *edition, m *mirror, dryRun bool) {
	p := m.plan
	what := fmt.Sprintf("%s (%s)", phrase.Count(len(e.snapshot.Listed()), "server"), describe(e.snapshot))
	switch {
	case len(p.write) == 0:
		console.Printf("%s: up to date with %s", m, what)
	case dryRun:
		console.Printf("%s: would publish %s", m, what)
		for _, step := range p.steps() {
			console.Printf("  %s", step)
		}
		for _, name := range p.unchanged {
			console.Printf("  skip    %s (unchanged)", name)
		}
	default:
		console.Printf("%s: published %s: %s written, %d unchanged, %d removed", m, what, phrase.Count(len(p.write), "file"), len(p.unchanged), len(p.remove))
	}
}
