package target

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rollcall-list/rollcall/internal/outdir"
)

// A directory is a target on this machine. Publishers take turns by its lock.
type directory struct {
	path string
	seen []byte // the snapshot that was read
}

func (d *directory) Snapshot(ctx context.Context, _ []byte) ([]byte, error) {
	var err error
	d.seen, err = d.Read(ctx, outdir.SnapshotName)
	return d.seen, err
}

func (d *directory) Read(_ context.Context, name string) ([]byte, error) {
	f, err := os.Open(filepath.Join(d.path, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrAbsent
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	return readSnapshot(f, info.Size())
}

func (d *directory) Compare(_ context.Context, files []outdir.File) (map[string]State, error) {
	states := map[string]State{}
	for _, file := range files {
		state, err := d.compare(file)
		if err != nil {
			return nil, err
		}
		states[file.Name] = state
	}
	return states, nil
}

func (d *directory) compare(file outdir.File) (State, error) {
	path := filepath.Join(d.path, filepath.FromSlash(file.Name))
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Missing, nil
	case err != nil:
		return 0, err
	case info.IsDir():
		return 0, errors.New(path + " is a directory; move it away")
	case info.Size() != int64(len(file.Data)):
		return Different, nil
	}
	stored, err := os.ReadFile(path)
	if err != nil || !bytes.Equal(stored, file.Data) {
		return Different, err
	}
	return Same, nil
}

func (d *directory) Apply(ctx context.Context, files []outdir.File, stale []string) error {
	unlock, err := outdir.Lock(d.path)
	if err != nil {
		return err
	}
	defer unlock()
	now, err := d.Read(ctx, outdir.SnapshotName)
	if err != nil && !errors.Is(err, ErrAbsent) {
		return err
	}
	if !bytes.Equal(now, d.seen) {
		return ErrConflict
	}
	return outdir.Replace(ctx, d.path, files, stale)
}

func (d *directory) Close() {}
