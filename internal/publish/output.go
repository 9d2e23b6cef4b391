package publish

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rollcall-list/rollcall/internal/input"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/snapshot"
)

var errNotOfSnapshot = errors.New(
	"it does not match " + outdir.SnapshotName + ", as after an edit, an interrupted crawl or a publish pull")

// An output is what one crawl wrote, validated and in memory, so that what is sent is what was checked.
type output struct {
	snapshot *snapshot.Snapshot
	// files are in upload order. servers.txt is first and snapshot.json last.
	files []outdir.File
}

// file returns the content for a name, or nil.
func (out *output) file(name string) []byte {
	if i := slices.IndexFunc(out.files, func(f outdir.File) bool { return f.Name == name }); i >= 0 {
		return out.files[i].Data
	}
	return nil
}

// lockOutput reads what crawl wrote to dir, and keeps other commands out of dir until unlock is called.
func lockOutput(dir string) (out *output, unlock func(), err error) {
	// This comes first, because the lock would create a directory that was only mistyped.
	path := filepath.Join(dir, outdir.SnapshotName)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil, fmt.Errorf("there is no %s; run crawl first, or give --out the directory that it wrote", path)
	}
	if unlock, err = outdir.Lock(dir); err != nil {
		return nil, nil, err
	}
	if out, err = readOutput(dir); err != nil {
		unlock()
		return nil, nil, err
	}
	return out, unlock, nil
}

func readOutput(dir string) (*output, error) {
	out, path := &output{}, filepath.Join(dir, outdir.SnapshotName)
	raw, err := input.ReadFile(path, snapshot.MaxBytes)
	if err == nil {
		out.snapshot, err = snapshot.Parse(raw)
	}
	switch {
	case errors.Is(err, snapshot.ErrNewerVersion):
		return nil, fmt.Errorf("cannot read %s: %w; use the publish of the same release as crawl", path, err)
	case err != nil:
		return nil, fmt.Errorf("cannot read %s: %w; nothing was sent: run publish pull and crawl", path, err)
	}

	unfit := func(path string, cause error) error {
		return fmt.Errorf("%s cannot be published: %w; nothing was sent: run crawl, which writes %s anew",
			path, cause, dir)
	}
	seen := map[string]bool{outdir.SnapshotName: true}
	for _, record := range out.snapshot.Files {
		if seen[record.Name] {
			return nil, unfit(path, fmt.Errorf("it records %s twice", record.Name))
		}
		seen[record.Name] = true
		filePath := filepath.Join(dir, filepath.FromSlash(record.Name))
		data, err := readRecorded(filePath, record)
		if err != nil {
			return nil, unfit(filePath, err)
		}
		if file := (outdir.File{Name: record.Name, Data: data}); file.Name == outdir.TextName {
			out.files = slices.Insert(out.files, 0, file)
		} else {
			out.files = append(out.files, file)
		}
	}
	if !seen[outdir.TextName] || !seen[outdir.JSONName] {
		return nil, unfit(path, fmt.Errorf("it does not record both %s and %s", outdir.TextName, outdir.JSONName))
	}
	out.files = append(out.files, outdir.File{Name: outdir.SnapshotName, Data: raw})
	return out, nil
}

// readRecorded reads a file that the snapshot records, and checks it against the snapshot.
func readRecorded(path string, record snapshot.File) ([]byte, error) {
	data, err := input.ReadFile(path, snapshot.MaxBytes)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("it is missing (publish pull fetches only the snapshot)")
	case err != nil:
		return nil, err
	case record.SHA256 != outdir.Digest(data):
		return nil, errNotOfSnapshot
	}
	return data, nil
}
