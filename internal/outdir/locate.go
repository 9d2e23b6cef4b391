package outdir

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/internal/web"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	timeout        = 2 * time.Minute
	maxStatusBytes = 64 << 10
)

// Locate reads the snapshot that belongs to a location, and reports whether it came from a public address.
// Its errors do not name the location, which may hold a key.
func Locate(ctx context.Context, location string, allowPrivate bool) (s *snapshot.Snapshot, public bool, err error) {
	if !web.IsURL(location) {
		if info, err := os.Stat(location); err == nil && info.IsDir() {
			location = filepath.Join(location, SnapshotName)
		} else if root, ok := rootOf(filepath.ToSlash(location)); err == nil && ok {
			location = filepath.Join(root, SnapshotName)
		}
		s, err := readFile(location)
		return s, false, err
	}
	u, err := url.Parse(location)
	if err != nil {
		return nil, true, web.ErrInvalidURL
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var first error
	for _, place := range places(u.Path) {
		response, err := fetch(ctx, *u, place, snapshot.MaxBytes, allowPrivate)
		if err == nil {
			s, err = snapshot.Parse(response.Body)
		}
		if err == nil {
			return s, response.Public, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, true, first
}

// LocateStatus returns the status that belongs to a list's URL, or nil.
func LocateStatus(ctx context.Context, list *url.URL) *snapshot.Status {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for _, place := range places(list.Path) {
		response, err := fetch(ctx, *list, path.Join(path.Dir(place), StatusName), maxStatusBytes, true)
		if err != nil {
			continue
		}
		if status, err := snapshot.ReadStatus(bytes.NewReader(response.Body)); err == nil {
			return status
		}
	}
	return nil
}

// rootOf returns the published directory, if a path ends in the name of a list or of the page.
func rootOf(name string) (root string, ok bool) {
	dir, base := path.Split(name)
	switch {
	case base == SnapshotName:
		return "", false
	case path.Base(dir) == ListsDir && path.Ext(base) != "":
		return strings.TrimSuffix(dir, ListsDir+"/"), true
	case base == TextName, base == JSONName, base == StatusName, base == DetailsName, base == PageName:
		return dir, true
	}
	return strings.CutSuffix(name, XashName)
}

// places returns the paths at which the snapshot may be, the likeliest first.
func places(given string) (paths []string) {
	dir, base := path.Split(given)
	root, known := rootOf(given)
	switch {
	case base == SnapshotName:
		return []string{given}
	case known:
		paths = append(paths, root+SnapshotName)
	case path.Ext(base) == ".json":
		paths = append(paths, given)
	case base != "":
		// The page's address is often typed without its final slash.
		paths = append(paths, given+"/"+SnapshotName)
	}
	return slices.Compact(append(paths, cmp.Or(dir, "/")+SnapshotName))
}

// fetch gets another path from the host of a URL, with the same query.
func fetch(ctx context.Context, u url.URL, place string, maxBytes int, allowPrivate bool) (*web.Response, error) {
	u.Path, u.RawPath = place, ""
	response, err := web.Fetch(ctx, web.Request{
		URL: u.String(), MaxBytes: maxBytes, MaxRedirects: web.UsualRedirects, Retries: 1, AllowPrivate: allowPrivate,
	})
	if err == nil && response.Status != http.StatusOK {
		err = web.StatusError(response.Status)
	}
	return response, err
}
