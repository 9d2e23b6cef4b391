package publish

import (
	"bytes"
	"cmp"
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
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/publish/target"
	"github.com/rollcall-list/rollcall/snapshot"
)

// pulledCopyName is a second copy in out/ of a snapshot that was pulled from a bucket. The crawl replaces the first
// copy, and without the second the publish after it would download the snapshot again.
const pulledCopyName = ".pulled-snapshot.json"

func readPulledCopy(out string) []byte {
	data, _ := input.ReadFile(filepath.Join(out, pulledCopyName), snapshot.MaxBytes)
	return data
}

func removePulledCopy(out string) { _ = os.Remove(filepath.Join(out, pulledCopyName)) }

// Pull fetches the newest published snapshot into cfg.Out. Unless cfg.Force is set, it leaves a local snapshot that is
// newer or of an older lineage. It keeps one of a younger lineage under another name.
func Pull(ctx context.Context, cfg *config.Config, console cli.Console) error {
	r, err := newRun(cfg, console)
	if err != nil {
		return err
	}
	if !cfg.DryRun {
		unlock, err := outdir.Lock(cfg.Out)
		if err != nil {
			return err
		}
		defer unlock()
	}
	local, err := readLocal(filepath.Join(cfg.Out, outdir.SnapshotName))
	if err != nil {
		return err
	}
	r.visitAll(ctx, local.raw, func(_ context.Context, v *visit, _ target.Store) error {
		return requireReadable(v.published, local.snapshot)
	})

	source := r.newest(local.snapshot)
	if source == nil {
		if err := failure(r.visits); err != nil {
			return fmt.Errorf("%w\nNothing was pulled, and this is not known to be a first run", err)
		}
		if slices.ContainsFunc(r.visits, func(v *visit) bool { return !v.published.absent() }) {
			console.Warn(errors.New("the published snapshot is damaged, so the next publish replaces it"))
		} else {
			console.Printf("nothing is published yet: this is a first run")
		}
		return nil
	}
	for _, v := range r.visits {
		switch {
		case v.err != nil:
			r.warn(v, v.err)
		case v.published.snapshot == nil:
			console.Notef("%s has no snapshot to pull", v)
		case !sameLineage(v.published.snapshot, source.published.snapshot):
			console.Warn(fmt.Errorf("%s has another history, with %s", v, describe(v.published.snapshot)))
		case !bytes.Equal(v.published.raw, source.published.raw):
			console.Warn(fmt.Errorf("%s is behind, with %s", v, describe(v.published.snapshot)))
		}
	}
	return r.replaceLocal(ctx, local, source)
}

func readLocal(path string) (storedSnapshot, error) {
	raw, err := input.ReadFile(path, snapshot.MaxBytes)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return storedSnapshot{}, nil
	case err != nil:
		return storedSnapshot{}, fmt.Errorf("cannot read %s: %w; move it away and pull again", path, err)
	}
	return parseStored(raw), nil
}

func requireReadable(published storedSnapshot, local *snapshot.Snapshot) error {
	if published.unreadable == nil || published.replaceableBy(local) {
		return nil
	}
	remedy := cli.HowToStartOver("the target's " + outdir.SnapshotName)
	if errors.Is(published.unreadable, snapshot.ErrNewerVersion) {
		remedy = "upgrade Rollcall here"
	}
	return fmt.Errorf("cannot read the published snapshot: %w; %s", published.unreadable, remedy)
}

// newest returns the visit whose snapshot is to be continued, or nil. Among several histories it chooses the local
// snapshot's, or else the one that was crawled last.
func (r *run) newest(local *snapshot.Snapshot) *visit {
	var (
		best  *snapshot.Snapshot
		found []*snapshot.Snapshot
	)
	for _, v := range r.visits {
		if v.published.snapshot != nil {
			found = append(found, v.published.snapshot)
		}
	}
	for _, s := range found {
		if last := lastOfLineage(s, found); best == nil || last.GeneratedAt.After(best.GeneratedAt) {
			best = last
		}
	}
	if best == nil {
		return nil
	}
	if local != nil && !r.cfg.Force {
		best = cmp.Or(lastOfLineage(local, found), best)
	}
	return r.visits[slices.IndexFunc(r.visits, func(v *visit) bool { return v.published.snapshot == best })]
}

func (r *run) replaceLocal(ctx context.Context, local storedSnapshot, source *visit) (err error) {
	path, pulled := filepath.Join(r.cfg.Out, outdir.SnapshotName), source.published
	ofNewerRelease := errors.Is(local.unreadable, snapshot.ErrNewerVersion)
	// A target that cannot be read may hold the younger history, which was then started on purpose.
	younger := local.snapshot != nil && local.snapshot.Lineage.After(pulled.snapshot.Lineage) &&
		failure(r.visits) == nil
	switch {
	case bytes.Equal(local.raw, pulled.raw):
		r.console.Printf("%s is up to date with %s", path, describe(pulled.snapshot))
		return nil
	case r.cfg.Force:
	case ofNewerRelease:
		return fmt.Errorf("%s is left as it is, because %w; upgrade Rollcall here", path, local.unreadable)
	case local.snapshot == nil, younger:
	case !sameLineage(local.snapshot, pulled.snapshot):
		return cli.Refusef("refused: %s has another history (lineage) than %s, and it would be lost.%s", path, source,
			choice(pulled.snapshot, local.snapshot, "run publish pull --force", "run crawl and publish --force"))
	case isNewer(local.snapshot, pulled.snapshot):
		r.console.Printf("kept %s: its %s is newer than the published %s",
			path, describe(local.snapshot), describe(pulled.snapshot))
		if !descends(local.snapshot, pulled.snapshot) {
			r.console.Warn(errors.New(
				"it is not known to descend from the published one; to replace it, run publish pull --force"))
		}
		return nil
	}

	switch {
	case r.cfg.DryRun:
		r.console.Printf("would pull %s from %s into %s", describe(pulled.snapshot), source, path)
		return nil
	case local.unreadable != nil && !ofNewerRelease:
		err = r.setAside(path, ".damaged", local.unreadable.Error())
	case younger:
		err = r.setAside(path, local.snapshot.Lineage.UTC().Format(".since-20060102-150405"),
			"its history began after the published one, as when out/ was lost")
	case local.snapshot != nil && !descends(pulled.snapshot, local.snapshot):
		r.console.Warn(fmt.Errorf("giving up the local %s, which the published snapshot is not known to continue",
			describe(local.snapshot)))
	}
	if err != nil {
		return err
	}
	files := []outdir.File{{Name: outdir.SnapshotName, Data: pulled.raw}}
	if place, _ := source.Place(); place.Bucket != "" {
		files = append(files, outdir.File{Name: pulledCopyName, Data: pulled.raw})
	}
	if err := outdir.Replace(ctx, r.cfg.Out, files, nil); err != nil {
		return err
	}
	r.console.Printf("pulled %s from %s into %s", describe(pulled.snapshot), source, path)
	return nil
}

// setAside keeps the local snapshot under its name with a suffix.
func (r *run) setAside(path, suffix, cause string) error {
	err := os.Rename(path, path+suffix)
	if err == nil {
		r.console.Warn(fmt.Errorf("moved %s to %s, because %s", path, path+suffix, cause))
	}
	return err
}
