package outdir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/rollcall-list/rollcall/internal/input"
)

const stagedPrefix = ".rollcall-staged-"

// Replace puts files into dir in their order, and deletes the stale names just before the last file. The caller holds the lock.
//
// All content is on disk before the first file is replaced, so a full disk, a read-only directory or a cancelled
// context leaves dir as it was. A kill leaves every file whole, old or new; the next call sweeps up what was staged.
func Replace(ctx context.Context, dir string, files []File, stale []string) error {
	sweep(dir)
	defer sweep(dir)

	staged := make([]string, len(files))
	for i, file := range files {
		path := filepath.Join(dir, filepath.FromSlash(file.Name))
		err := makeDir(filepath.Dir(path))
		if existing, statErr := os.Stat(path); statErr == nil && existing.IsDir() {
			err = errors.New("it is a directory")
		}
		if err == nil {
			staged[i], err = stage(dir, file.Data)
		}
		if err != nil {
			return fmt.Errorf("cannot write %s: %w; nothing was changed: free some space or make the directory writable", path, input.WithoutPath(err))
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}

	for i, file := range files {
		if i == len(files)-1 {
			for _, name := range stale {
				if err := remove(dir, name); err != nil {
					return err
				}
			}
		}
		if err := atomic.ReplaceFile(staged[i], filepath.Join(dir, filepath.FromSlash(file.Name))); err != nil {
			return err
		}
	}
	return nil
}

// remove deletes a file, if there is one of exactly that name. Where names have no case, "eu.txt" would otherwise take
// with it the "EU.txt" that has just replaced it.
func remove(dir, name string) error {
	path := filepath.Join(dir, filepath.FromSlash(name))
	entries, err := os.ReadDir(filepath.Dir(path))
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == filepath.Base(path) }) {
		err = os.Remove(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// WriteFile replaces one file atomically, creating its directory if need be. A web server's user can read both.
func WriteFile(path string, data []byte) error {
	if err := makeDir(filepath.Dir(path)); err != nil {
		return err
	}
	staged, err := stage(filepath.Dir(path), data)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, input.WithoutPath(err))
	}
	defer os.Remove(staged)
	return atomic.ReplaceFile(staged, path)
}

// sweep deletes what a killed write left directly in dir. The caller makes sure that no write is under way there.
func sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), stagedPrefix) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

func stage(dir string, data []byte) (string, error) {
	f, err := os.CreateTemp(dir, stagedPrefix)
	if err != nil {
		return "", err
	}
	_, err = f.Write(data)
	if err == nil {
		err = errors.Join(f.Chmod(0o644), f.Sync())
	}
	if err := errors.Join(err, f.Close()); err != nil {
		_ = os.Remove(f.Name())
		return "", err
	}
	return f.Name(), nil
}

// makeDir is os.MkdirAll, except that the directories it creates are open to all whatever the umask.
func makeDir(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		// This refuses a file in the directory's place.
		return os.MkdirAll(dir, 0o755)
	}
	if err := makeDir(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return os.Chmod(dir, 0o755)
}
