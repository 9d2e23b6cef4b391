package outdir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/natefinch/atomic"
	"golang.org/x/sync/errgroup"

	"github.com/rollcall-list/rollcall/internal/input"
)

// stagedAtOnce files wait for the disk together, which a file system can serve with one flush.
const stagedAtOnce = 8

// Replace puts files into dir in their order, and deletes the stale names just before the last file. The caller holds the lock.
//
// Any error leaves dir as it was: all content is on disk before the first file is replaced, and a later failure puts
// the old files back. A kill leaves every file whole, old or new; the next call sweeps up what was staged.
func Replace(ctx context.Context, dir string, files []File, stale []string) error {
	r := &replacement{dir: filepath.Clean(dir), rename: atomic.ReplaceFile, sync: syncDir}
	return r.run(ctx, files, stale)
}

// A replacement is one call of Replace. Tests make its rename and sync fail.
type replacement struct {
	dir    string
	rename func(from, to string) error
	sync   func(dir string) error

	undo    []func() error // one for each change so far, oldest first
	changed []string       // the directories whose entries have changed
}

func (r *replacement) run(ctx context.Context, files []File, stale []string) error {
	sweep(r.dir)
	defer sweep(r.dir)
	err := r.apply(ctx, files, stale)
	if err == nil {
		return nil
	}
	if undoErr := r.rollBack(); undoErr != nil {
		return fmt.Errorf("%w; putting the old files back failed too (%w), so %s holds old and new ones: mend that and run again", err, undoErr, r.dir)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("%w; nothing was changed: free some space or make the directory writable", err)
}

func (r *replacement) apply(ctx context.Context, files []File, stale []string) error {
	staged, err := r.stageAll(files)
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	for i, file := range files {
		if i == len(files)-1 {
			if err := r.beforeLast(stale); err != nil {
				return err
			}
		}
		path := r.path(file.Name)
		if err := r.change(path, func() error { return r.rename(staged[i], path) }); err != nil {
			return cannot("write", path, err)
		}
	}
	return r.syncAll()
}

// beforeLast removes the stale names and syncs. The last file vouches for the others, so it must not reach the disk first.
func (r *replacement) beforeLast(stale []string) error {
	for _, name := range stale {
		if err := r.remove(r.path(name)); err != nil {
			return cannot("remove", r.path(name), err)
		}
	}
	return r.syncAll()
}

func (r *replacement) path(name string) string { return filepath.Join(r.dir, filepath.FromSlash(name)) }

func cannot(verb, path string, err error) error {
	if link, ok := errors.AsType[*os.LinkError](err); ok {
		err = link.Err
	}
	return fmt.Errorf("cannot %s %s: %w", verb, path, input.WithoutPath(err))
}

// stageAll writes each file's content under a temporary name, and makes the directory that it will go into.
func (r *replacement) stageAll(files []File) ([]string, error) {
	for _, file := range files {
		if err := r.makeParents(r.path(file.Name)); err != nil {
			return nil, cannot("write", r.path(file.Name), err)
		}
	}
	staged := make([]string, len(files))
	var group errgroup.Group
	group.SetLimit(stagedAtOnce)
	for i, file := range files {
		group.Go(func() (err error) {
			if staged[i], err = stage(r.dir, file.Data); err != nil {
				return cannot("write", r.path(file.Name), err)
			}
			return nil
		})
	}
	return staged, group.Wait()
}

func (r *replacement) makeParents(path string) error {
	parent := filepath.Dir(path)
	if _, err := os.Lstat(parent); parent == r.dir || !errors.Is(err, fs.ErrNotExist) {
		return makeDir(parent)
	}
	if err := r.makeParents(parent); err != nil {
		return err
	}
	return r.change(parent, func() error { return makeDir(parent) })
}

// remove deletes a file, if there is one of exactly that name. Where names have no case, "eu.txt" would otherwise take
// with it the "EU.txt" that has just replaced it.
func (r *replacement) remove(path string) error {
	entries, err := os.ReadDir(filepath.Dir(path))
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == filepath.Base(path) }) {
		err = r.change(path, func() error { return os.Remove(path) })
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// change calls do, which creates, replaces or removes path, and notes how to undo that.
func (r *replacement) change(path string, do func() error) error {
	undo := func() error { return os.Remove(path) }
	switch old, err := r.keep(path); {
	case err == nil:
		undo = func() error { return r.rename(old, path) }
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	if err := do(); err != nil {
		return err
	}
	r.undo = append(r.undo, undo)
	if parent := filepath.Dir(path); !slices.Contains(r.changed, parent) {
		r.changed = append(r.changed, parent)
	}
	return nil
}

// keep gives the file at path a second, temporary name. Moving it aside would leave its URL empty for a moment.
func (r *replacement) keep(path string) (string, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return "", err
	}
	if info.IsDir() {
		return "", errors.New("it is a directory")
	}
	link := filepath.Join(r.dir, stagedPrefix+"old-"+strconv.Itoa(len(r.undo)))
	if os.Link(path, link) == nil {
		return link, nil
	}
	// Some file systems have no hard links, and Linux allows none to another user's file.
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	copied, err := stage(r.dir, data)
	if err != nil {
		return "", err
	}
	return copied, errors.Join(os.Chmod(copied, info.Mode()), os.Chtimes(copied, time.Time{}, info.ModTime()))
}

func (r *replacement) syncAll() error {
	for _, dir := range r.changed {
		if err := r.sync(dir); err != nil {
			return cannot("sync", dir, err)
		}
	}
	return nil
}

// rollBack undoes as many changes as it can, and returns the first failure.
func (r *replacement) rollBack() (first error) {
	for _, undo := range slices.Backward(r.undo) {
		if err := undo(); first == nil {
			first = err
		}
	}
	// Some of these directories are gone again, and the failure to report is the one that led here.
	for _, dir := range r.changed {
		_ = r.sync(dir)
	}
	return first
}
