package outdir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// A TempDir is a temporary directory that does not stay for good when its process is killed. The process holds its
// lock, which the system frees however the process ends. The next run removes those that are not locked.
type TempDir struct {
	Path string
	lock *flock.Flock
}

// NewTempDir makes a directory in parent, after it has removed those with the same prefix that killed runs left there.
func NewTempDir(parent, prefix string) (*TempDir, error) {
	sweep(parent, prefix)
	for {
		path, err := os.MkdirTemp(parent, prefix)
		if err != nil {
			return nil, err
		}
		if dir := (&TempDir{path, lockFor(path)}); dir.claim() {
			return dir, nil
		}
	}
}

// claim locks a new directory. It fails if another run was quicker, and has taken the directory for a leftover.
func (d *TempDir) claim() bool {
	locked, err := d.lock.TryLock()
	// Where the file system has no locks, no sweep can take the directory either.
	safe := locked || err != nil
	if _, err := os.Stat(d.Path); safe && !errors.Is(err, fs.ErrNotExist) {
		return true
	}
	_ = d.lock.Unlock()
	return false
}

// Remove deletes the directory with all that is in it.
func (d *TempDir) Remove() {
	err := os.RemoveAll(d.Path)
	_ = d.lock.Unlock()
	if err != nil {
		// Windows cannot delete the lock's file while it is open.
		_ = os.RemoveAll(d.Path)
	}
}

// sweep removes what NewTempDir has made in parent for processes that have ended.
func sweep(parent, prefix string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		number, hasPrefix := strings.CutPrefix(entry.Name(), prefix)
		if !hasPrefix || strings.Trim(number, "0123456789") != "" || !entry.IsDir() && !entry.Type().IsRegular() {
			continue
		}
		path := filepath.Join(parent, entry.Name())
		left := &TempDir{path, lockFor(path)}
		if locked, _ := left.lock.TryLock(); locked {
			left.Remove()
		}
	}
}
