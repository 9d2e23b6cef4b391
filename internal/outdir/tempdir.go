package outdir

import (
	"os"
	"path/filepath"
	"strings"
	"time"
)

// abandonedAfter is longer than any run keeps a TempDir: a target's timeout is 6 hours at most.
const abandonedAfter = 24 * time.Hour

// A TempDir is for work that no lock covers, such as a write to a cache that several lists share.
type TempDir struct{ Path string }

// NewTempDir makes a directory in parent. It also removes those of the same prefix that killed runs have abandoned.
func NewTempDir(parent, prefix string) (*TempDir, error) {
	if err := makeDir(parent); err != nil {
		return nil, err
	}
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if number, ok := strings.CutPrefix(entry.Name(), prefix); !ok || strings.Trim(number, "0123456789") != "" {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name()))
		}
	}
	path, err := os.MkdirTemp(parent, prefix)
	return &TempDir{path}, err
}

// Remove deletes the directory with all that is in it.
func (d *TempDir) Remove() { _ = os.RemoveAll(d.Path) }
