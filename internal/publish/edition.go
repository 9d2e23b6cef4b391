package publish

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/rollcall-list/rollcall/internal/input"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/snapshot"
)

// An edition is what one crawl wrote, validated and in memory, so that what is sent is what was checked.
type edition struct {
	snapshot *snapshot.Snapshot
	// files are in upload order: servers.txt first, by which an interrupted first publish is recognised, and snapshot.json last.
	files []outdir.File
}

// file returns the content for a name, or nil.
func (e *edition) file(name string) []byte {
	if i := slices.IndexFunc(e.files, func(f outdir.File) bool { return f.Name == name }); i >= 0 {
		return e.files[i].Data
	}
	return nil
}

// recorded returns the files that a snapshot says were written beside it.
func recorded(s *snapshot.Snapshot) []snapshot.File {
	if len(s.Files) == 0 {
		return []snapshot.File{{Name: outdir.TextName}, {Name: outdir.JSONName}}
	}
	return s.Files
}

func errNoCrawl(dir string) error {
	return fmt.Errorf("there is no %s; run crawl first, or give --out the directory that it wrote", filepath.Join(dir, outdir.SnapshotName))
}

// readEdition reads dir, whose lock the caller holds.
func readEdition(dir string) (*edition, error) {
	read := func(name string) ([]byte, error) {
		return input.ReadFile(filepath.Join(dir, filepath.FromSlash(name)), snapshot.MaxBytes)
	}
	unfit := func(name string, cause error) error {
		return fmt.Errorf("%s cannot be published: %w; nothing was sent: run crawl, which writes %s anew", filepath.Join(dir, filepath.FromSlash(name)), cause, dir)
	}

	raw, err := read(outdir.SnapshotName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errNoCrawl(dir)
	}
	e := &edition{}
	if err == nil {
		e.snapshot, err = snapshot.Read(bytes.NewReader(raw))
	}
	if errors.Is(err, snapshot.ErrNewerVersion) {
		return nil, fmt.Errorf("cannot read %s: %w; use the publish of the same release as crawl", filepath.Join(dir, outdir.SnapshotName), err)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w; nothing was sent: run publish pull and crawl", filepath.Join(dir, outdir.SnapshotName), err)
	}

	lists := newListChecker(e.snapshot)
	seen := map[string]bool{outdir.SnapshotName: true}
	for _, record := range recorded(e.snapshot) {
		if seen[record.Name] {
			return nil, unfit(outdir.SnapshotName, fmt.Errorf("it records %s twice", record.Name))
		}
		seen[record.Name] = true
		data, err := read(record.Name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			err = errors.New("it is missing (publish pull fetches only the snapshot)")
		case err == nil:
			err = lists.check(record.Name, data)
		}
		if err == nil && len(e.snapshot.Files) > 0 && record.SHA256 != outdir.Digest(data) {
			err = errNotOfSnapshot
		}
		if err != nil {
			return nil, unfit(record.Name, err)
		}
		if file := (outdir.File{Name: record.Name, Data: data}); file.Name == outdir.TextName {
			e.files = slices.Insert(e.files, 0, file)
		} else {
			e.files = append(e.files, file)
		}
	}
	if !seen[outdir.TextName] || !seen[outdir.JSONName] {
		return nil, unfit(outdir.SnapshotName, fmt.Errorf("it does not record both %s and %s", outdir.TextName, outdir.JSONName))
	}
	e.files = append(e.files, outdir.File{Name: outdir.SnapshotName, Data: raw})
	return e, nil
}

var errNotOfSnapshot = errors.New("it does not match " + outdir.SnapshotName + ", as after an edit, an interrupted crawl or a publish pull")
