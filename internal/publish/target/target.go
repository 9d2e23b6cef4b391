// Package target is the places that a list is published to: a directory, an S3 bucket or a git branch.
package target

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A Store is one visit to a target: read the snapshot, compare files, apply at most one change, and close.
// It is for one goroutine. It does its own retries, and ends when the context does. Only Apply changes the target.
type Store interface {
	// Snapshot returns the stored snapshot.json, cut off just past snapshot.MaxBytes.
	// The error is ErrAbsent only if the store itself says that there is no such file.
	// A store that finds that it holds exactly likely, which may be nil, can return that without a download.
	Snapshot(ctx context.Context, likely []byte) ([]byte, error)

	// Read returns a stored file, with the limit and the errors of Snapshot.
	Read(ctx context.Context, name string) ([]byte, error)

	// Compare returns the state of each file, by its name. It judges the stored file itself, never a record of it.
	Compare(ctx context.Context, files []outdir.File) (map[string]State, error)

	// Apply writes files that were compared, and removes the stale names just before the last. The first and the last
	// file, servers.txt, the page and the status keep their places; those between may be written at the same time.
	// Stopped at any point, it leaves every file whole, old or new. It touches no other name, and a stale name that
	// is gone already is no error. It returns ErrConflict if the snapshot is no longer the one that was read.
	// With no files, it only clears away what a killed run left.
	Apply(ctx context.Context, files []outdir.File, stale []string) error

	Close()
}

// A State is how a stored file stands to the one that should be there.
type State int

// The states.
const (
	Missing State = iota
	Different
	Same
)

var (
	// ErrAbsent means that nothing has been published.
	ErrAbsent = errors.New("there is no " + outdir.SnapshotName)
	// ErrConflict means that another publisher was quicker.
	ErrConflict = errors.New(
		"another publisher changed it meanwhile; run publish pull, crawl and publish again, and keep to one schedule")
)

// Open starts a visit. The store tells warn, from any goroutine, of trouble that it outlives.
func Open(ctx context.Context, t config.Target, warn func(error)) (Store, error) {
	place, err := t.Place()
	switch {
	case err != nil:
		return nil, err
	case place.Bucket != "":
		return openBucket(ctx, t, place, warn)
	case place.Remote != "":
		return openBranch(ctx, place)
	}
	return &directory{path: place.Dir}, nil
}

// ErasesHistory reports whether a first publish would replace somebody's commits. It would not on a branch that has
// only GitHub's settings, and that is gh-pages or has one commit.
func ErasesHistory(store Store) bool {
	b, isBranch := store.(*branch)
	if !isBranch {
		return false
	}
	for name := range b.blobs {
		if name != "CNAME" && name != noJekyll {
			return true
		}
	}
	return b.hasHistory && b.ref != "refs/heads/"+config.PagesBranch
}

// HostFiles returns what a target's host needs besides the published files.
func HostFiles(t config.Target) []outdir.File {
	if place, _ := t.Place(); place.Remote != "" {
		return []outdir.File{{Name: noJekyll}}
	}
	return nil
}

// readSnapshot reserves the size that the store has announced, so that a large snapshot is not copied as it grows.
func readSnapshot(r io.Reader, announced int64) ([]byte, error) {
	const limit = snapshot.MaxBytes + 1
	data := bytes.NewBuffer(make([]byte, 0, min(max(announced, 0), limit)+bytes.MinRead))
	_, err := data.ReadFrom(io.LimitReader(r, limit))
	return data.Bytes(), err
}
