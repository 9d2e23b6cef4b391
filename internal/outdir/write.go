package outdir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

const tempPrefix = ".rollcall-temp-"

// WriteFile replaces one file atomically, creating its directory if need be. It needs no lock.
func WriteFile(path string, data []byte) error {
	staging, err := NewTempDir(filepath.Dir(path), tempPrefix)
	if err != nil {
		return cannot("write", path, err)
	}
	defer staging.Remove()
	r := replacement{dir: filepath.Dir(path), staging: staging.Path, sync: syncDir}
	files := []File{{filepath.Base(path), data}}
	if err := r.stage(files); err != nil {
		return err
	}
	return r.commit(files, nil)
}

// CheckWritable returns the error that WriteFile would have for a path, as far as that shows without writing it.
func CheckWritable(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is no regular file")
	}
	staging, err := NewTempDir(filepath.Dir(path), tempPrefix)
	if err == nil {
		staging.Remove()
	}
	return err
}

// writeSynced writes a new file that anyone can read, whatever the umask, and waits until it is on the disk.
func writeSynced(path string, data []byte) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	if _, err = f.Write(data); err == nil {
		err = errors.Join(f.Chmod(0o644), f.Sync())
	}
	return errors.Join(err, f.Close())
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
