// Package outdir is the directory that crawl writes and publish reads: its file names, its lock and its atomic writes.
package outdir

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/rollcall-list/rollcall/internal/input"
	"github.com/rollcall-list/rollcall/snapshot"
)

// The published file names, which users rely on.
const (
	SnapshotName = "snapshot.json"
	StatusName   = "status.json"
	TextName     = "servers.txt"
	JSONName     = "servers.json"
	DetailsName  = "details.json"
	VDFName      = "MasterServer.vdf"
	PageName     = "index.html"
	ListsDir     = "lists"
	XashName     = "v1/servers/cstrike"
)

// DirectoryURL returns the published directory's URL, with a final slash. It also accepts a main file's URL.
func DirectoryURL(url string) string {
	for _, name := range []string{TextName, JSONName, SnapshotName, StatusName, DetailsName, VDFName, PageName} {
		url = strings.TrimSuffix(url, "/"+name)
	}
	return strings.TrimRight(url, "/") + "/"
}

// A File is the content for a name that is relative to the directory and uses forward slashes.
type File struct {
	Name string
	Data []byte
}

// Digest returns the hash that a snapshot records for a file's content.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Seal completes the files of a crawl. It appends status.json, and a snapshot.json that records them all.
// Those two come last, so that the hashes in them never describe a file that is not yet written.
func Seal(s *snapshot.Snapshot, files []File) ([]File, error) {
	sealed := *s
	sealed.Files = nil
	for _, file := range files {
		sealed.Files = append(sealed.Files, snapshot.File{Name: file.Name, SHA256: Digest(file.Data)})
	}
	status, err := sealed.Status().Encode()
	if err != nil {
		return nil, err
	}
	sealed.Files = append(sealed.Files, snapshot.File{Name: StatusName, SHA256: Digest(status)})
	encoded, err := sealed.Encode()
	if err != nil {
		return nil, err
	}
	return append(slices.Clip(files), File{StatusName, status}, File{SnapshotName, encoded}), nil
}

// Lock creates dir if need be and keeps every other command out of it until unlock is called or the process ends.
// It fails at once if dir is taken: a scheduled job that waited would only pile up behind a stuck one.
// It removes the staged files that a killed run left there.
func Lock(dir string) (unlock func(), err error) {
	if err := makeDir(dir); err != nil {
		return nil, fmt.Errorf("cannot create %s: %w", dir, err)
	}
	// Locking the directory itself leaves no file behind, but Windows locks only files.
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if runtime.GOOS == "windows" {
		lock = flock.New(filepath.Join(dir, ".lock"))
	}
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", dir, err)
	}
	if !locked {
		return nil, fmt.Errorf("%s is in use by another crawl or publish; try again when that has ended", dir)
	}
	_ = os.RemoveAll(filepath.Join(dir, stagingName))
	return func() { _ = lock.Unlock() }, nil
}

// ReadSnapshot reads the snapshot in dir. It returns nil, nil only when there is no such file.
func ReadSnapshot(dir string) (*snapshot.Snapshot, error) {
	path := filepath.Join(dir, SnapshotName)
	s, err := readFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return s, nil
}

// readFile's errors do not name the file.
func readFile(path string) (*snapshot.Snapshot, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, input.WithoutPath(err)
	}
	defer f.Close()
	s, err := snapshot.Read(f)
	return s, input.WithoutPath(err)
}
