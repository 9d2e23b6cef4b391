package publish

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/input"
	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/publish/target"
	"github.com/rollcall-list/rollcall/snapshot"
)

// Pull fetches the newest published snapshot into cfg.Out, unless the one there is newer and
// cfg.Force is not set.
func Pull(ctx context.Context, cfg *config.Config, console cli.Console) error {
	visits, err := visitsFor(cfg)
	if err != nil {
		return err
	}
	visitAll(ctx, visits, console, func(_ context.Context, v *visit, _ target.Store) error {
		switch {
		case v.published == nil, v.published.unreadable == nil:
			return nil
		case errors.Is(v.published.unreadable, snapshot.ErrNewerVersion):
			return fmt.Errorf("cannot read the published snapshot: %w; upgrade Rollcall here", v.published.unreadable)
		}
		return fmt.Errorf("cannot read the published snapshot: %w; %s", v.published.unreadable, cli.HowToStartOver("the target's "+outdir.SnapshotName))
	})

	source := newest(visits)
	if source == nil {
		if err := failure(visits); err != nil {
			return fmt.Errorf("%w\nNothing was pulled, and this is not known to be a first run", err)
		}
		console.Printf("nothing is published yet: this is a first run")
		return nil
	}
	for _, v := range visits {
		switch {
		case v.err != nil:
			console.Warn(fmt.Errorf("%s: %w", v, v.err))
		case v.published == nil:
			console.Notef("%s has nothing yet", v)
		case !bytes.Equal(v.published.raw, source.published.raw):
			console.Warn(fmt.Errorf("%s is behind, with %s", v, describe(v.published.snapshot)))
		}
	}
	return keep(ctx, cfg, console, source)
}

// newest returns the visit that found the latest snapshot, or nil. A snapshot that another continues is left out
// first, or else a clock that jumped would make the answer depend on the order of the targets.
func newest(visits []*visit) (best *visit) {
	answered := order.Filter(visits, func(v *visit) bool { return v.err == nil && v.published != nil })
	for _, v := range answered {
		s := v.published.snapshot
		overtaken := slices.ContainsFunc(answered, func(other *visit) bool { return continues(other.published.snapshot, s) })
		if !overtaken && (best == nil || s.GeneratedAt.After(best.published.snapshot.GeneratedAt)) {
			best = v
		}
	}
	return best
}

// worthKeeping reports whether a local snapshot is newer than the published one, and a crawl from it could be published.
func worthKeeping(local, published *snapshot.Snapshot) bool {
	if sameLineage(local, published) && local.Sequence < published.Sequence {
		return false
	}
	return continues(local, published) || local.GeneratedAt.After(published.GeneratedAt)
}

func keep(ctx context.Context, cfg *config.Config, console cli.Console, source *visit) error {
	if !cfg.DryRun {
		unlock, err := outdir.Lock(cfg.Out)
		if err != nil {
			return err
		}
		defer unlock()
	}
	path, pulled := filepath.Join(cfg.Out, outdir.SnapshotName), source.published
	raw, err := input.ReadFile(path, snapshot.MaxBytes)
	absent := errors.Is(err, fs.ErrNotExist)
	if err != nil && !absent {
		return fmt.Errorf("cannot read %s: %w; move it away and pull again", path, err)
	}
	local := parseStored(raw)
	damaged := !absent && local.unreadable != nil && !errors.Is(local.unreadable, snapshot.ErrNewerVersion)
	switch {
	case bytes.Equal(raw, pulled.raw):
		console.Printf("%s is up to date with %s", path, describe(pulled.snapshot))
		return nil
	case errors.Is(local.unreadable, snapshot.ErrNewerVersion) && !cfg.Force:
		return fmt.Errorf("%s is left as it is, because %w; upgrade Rollcall here", path, local.unreadable)
	case local.snapshot != nil && worthKeeping(local.snapshot, pulled.snapshot) && !cfg.Force:
		console.Printf("kept %s: its %s is newer than the published %s", path, describe(local.snapshot), describe(pulled.snapshot))
		if descentOf(local.snapshot, pulled.snapshot) != proven {
			console.Warn(fmt.Errorf("it %s; to replace it, run publish pull --force", howItStands(local.snapshot, pulled.snapshot)))
		}
		return nil
	case cfg.DryRun:
		console.Printf("would pull %s from %s into %s", describe(pulled.snapshot), source, path)
		return nil
	case damaged:
		if err := os.Rename(path, path+".damaged"); err != nil {
			return err
		}
		console.Warn(fmt.Errorf("moved %s to %[1]s.damaged, because %w", path, local.unreadable))
	case local.snapshot != nil && descentOf(pulled.snapshot, local.snapshot) == unrelated:
		console.Warn(fmt.Errorf("giving up the local %s, which the published snapshot does not continue", describe(local.snapshot)))
	}
	if err := outdir.Replace(ctx, cfg.Out, []outdir.File{{Name: outdir.SnapshotName, Data: pulled.raw}}, nil); err != nil {
		return err
	}
	console.Printf("pulled %s from %s into %s", describe(pulled.snapshot), source, path)
	return nil
}
