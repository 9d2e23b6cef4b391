package outdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/natefinch/atomic"

	"github.com/rollcall-list/rollcall/internal/input"
)

const stagedPrefix = ".rollcall-staged-"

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
	if err := atomic.ReplaceFile(staged, path); err != nil {
		return err
	}
	return syncDir(filepath.Dir(path))
}

// syncDir makes the renames in a directory outlast a power cut. Windows and some file systems have no way to do that.
func syncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := f.Sync(); !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) {
		return err
	}
	return nil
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
