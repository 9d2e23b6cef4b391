package outdir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/rogpeppe/go-internal/robustio"
	"golang.org/x/sync/errgroup"

	"github.com/rollcall-list/rollcall/internal/input"
)

const (
	// stagingName is the directory in which files wait to be renamed into place. Only the lock's holder uses it.
	stagingName = ".rollcall-staged"
	// stagedAtOnce files are synced in parallel, so that the file system can serve them with one flush.
	stagedAtOnce = 8
)

// Replace puts files into dir in their order, and deletes the stale names just before the last file.
// The caller holds the lock.
//
// All content is on disk before the first file is replaced, so a full disk changes nothing. A later failure or a kill
// leaves every file whole, old or new, and the last file old.
func Replace(ctx context.Context, dir string, files []File, stale []string) error {
	if len(files) == 0 {
		return nil
	}
	const notStarted = "%w; nothing was changed: free some space or make the directory writable"
	r := replacement{dir: dir, staging: filepath.Join(dir, stagingName), sync: syncDir}
	if err := os.MkdirAll(r.staging, 0o700); err != nil {
		return fmt.Errorf(notStarted, cannot("write", dir, err))
	}
	defer os.RemoveAll(r.staging)
	if err := r.stage(files); err != nil {
		return fmt.Errorf(notStarted, err)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := r.commit(files, stale); err != nil {
		return fmt.Errorf("%w; every file is whole, but some may be old and some new: mend that and run again", err)
	}
	return nil
}

// A replacement is one call of Replace. A test watches its sync.
type replacement struct {
	dir, staging string
	sync         func(dir string) error
}

func (r replacement) path(name string) string { return filepath.Join(r.dir, filepath.FromSlash(name)) }

func (r replacement) staged(i int) string { return filepath.Join(r.staging, strconv.Itoa(i)) }

// stage writes each file's content under a temporary name.
func (r replacement) stage(files []File) error {
	var group errgroup.Group
	group.SetLimit(stagedAtOnce)
	for i, file := range files {
		group.Go(func() error { return cannot("write", r.path(file.Name), writeSynced(r.staged(i), file.Data)) })
	}
	return group.Wait()
}

func (r replacement) commit(files []File, stale []string) error {
	last, changed := len(files)-1, slices.Clone(stale)
	for i, file := range files[:last] {
		if err := r.install(i, file.Name); err != nil {
			return err
		}
		changed = append(changed, file.Name)
	}
	for _, name := range stale {
		if err := removeExactly(r.path(name)); err != nil {
			return cannot("remove", r.path(name), err)
		}
	}
	// The last file records the others' hashes, so it must not reach the disk before them.
	if err := r.syncParents(changed...); err != nil {
		return err
	}
	if err := r.install(last, files[last].Name); err != nil {
		return err
	}
	return r.syncParents(files[last].Name)
}

func (r replacement) install(i int, name string) error {
	err := makeDir(filepath.Dir(r.path(name)))
	if err == nil {
		// Windows refuses while a web server or a virus scanner has the old file open. robustio retries for 2 seconds.
		err = robustio.Rename(r.staged(i), r.path(name))
	}
	return cannot("write", r.path(name), err)
}

// syncParents syncs each directory on the way to these names, once.
func (r replacement) syncParents(names ...string) error {
	synced := map[string]bool{}
	for _, name := range names {
		for parent := path.Dir(name); !synced[parent]; parent = path.Dir(parent) {
			synced[parent] = true
			if err := r.sync(r.path(parent)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return cannot("sync", r.path(parent), err)
			}
		}
	}
	return nil
}

// removeExactly deletes a file, if there is one of exactly that name. Where names have no case, "eu.txt" would
// otherwise take with it the "EU.txt" that has just replaced it.
func removeExactly(file string) error {
	entries, err := os.ReadDir(filepath.Dir(file))
	switch i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() == filepath.Base(file) }); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case i < 0:
		return err
	case entries[i].IsDir():
		return os.Remove(file) // Only if it is empty.
	}
	return robustio.RemoveAll(file)
}

// cannot returns an error that names the file, not its staged copy. It passes nil through.
func cannot(verb, file string, err error) error {
	if err == nil {
		return nil
	}
	if link, ok := errors.AsType[*os.LinkError](err); ok {
		err = link.Err
	}
	return fmt.Errorf("cannot %s %s: %w", verb, file, input.WithoutPath(err))
}
