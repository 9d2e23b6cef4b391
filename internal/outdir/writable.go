package outdir

import (
	"errors"
	"os"
	"path/filepath"
)

// CheckWritable returns the error that WriteFile would have for a path, as far as that shows without writing it.
func CheckWritable(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is no regular file")
	}
	if err := makeDir(filepath.Dir(path)); err != nil {
		return err
	}
	staged, err := stage(filepath.Dir(path), nil)
	if err != nil {
		return err
	}
	return os.Remove(staged)
}
