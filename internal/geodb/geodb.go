// Package geodb gets the country database from a file or a URL, and keeps a copy of what it downloads.
package geodb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/geo"
	"github.com/rollcall-list/rollcall/internal/input"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/web"
)

// downloadTime bounds all downloads of one Load together.
const downloadTime = 2 * time.Minute

var (
	errNotFound = web.StatusError(http.StatusNotFound)
	errNoAnswer = errors.New("it cannot be fetched")
)

// Load returns the database at location, a file or a URL. A file that cannot be used is an error. A URL fails only
// with ctx: otherwise Load warns and takes the kept copy, or returns nil if there is none. An empty cacheDir means
// the user's cache directory.
func Load(ctx context.Context, location, cacheDir string, now time.Time, warn func(error)) (*geo.DB, error) {
	return loadWithin(ctx, location, cacheDir, now, warn, downloadTime)
}

func loadWithin(
	ctx context.Context, location, cacheDir string, now time.Time, warn func(error), timeout time.Duration,
) (*geo.DB, error) {
	if !web.IsURL(location) {
		return openFile(location)
	}

	kept := openCache(cacheDir, location)
	late := fmt.Errorf("the download did not finish within %v", timeout)
	limited, cancel := context.WithTimeoutCause(ctx, timeout, late)
	defer cancel()
	var failure error
	for _, v := range versions(location, now) {
		// A new month's file appears a day or more late, so a 404 for it is no cause for a warning.
		mustWarn := failure != nil && !errors.Is(failure, errNotFound)
		db, err := v.get(limited, kept, warn)
		if err == nil {
			if mustWarn {
				warn(fmt.Errorf("%w; using the one of %s", failure, v.stamp))
			}
			return db, nil
		}
		if !mustWarn {
			failure = fmt.Errorf("country database %s: %w", phrase.Source(v.url), err)
		}
		// Last month's file is on the same host, and would only double the wait.
		if errors.Is(err, errNoAnswer) {
			break
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case kept.db != nil:
		warn(fmt.Errorf("%w; using the kept copy of %s", failure, kept.stamp))
		return kept.db, nil
	}
	warn(fmt.Errorf("%w; there is no kept copy, so servers keep the countries that they had, "+
		"and new ones get none; check the geo setting", failure))
	return nil, nil
}

// A version is one release of a database. Its stamp is the month or day for which it is current.
type version struct{ url, stamp string }

// versions returns what to try, best first. A URL without a date is taken to change daily.
func versions(location string, now time.Time) []version {
	now = now.UTC()
	of := func(month time.Time) version {
		stamp := month.Format("2006-01")
		dated := strings.NewReplacer("{year}", month.Format("2006"), "{month}", month.Format("01"), "YYYY-MM", stamp)
		return version{dated.Replace(location), stamp}
	}
	// Day 0 is the last day of the month before.
	this, last := of(now), of(now.AddDate(0, 0, -now.Day()))
	if this.url == last.url {
		return []version{{this.url, now.Format(time.DateOnly)}}
	}
	return []version{this, last}
}

// get returns the kept copy if it is of this version, or else downloads and keeps the version. It makes one attempt,
// so that a crawl without a network is not held up.
func (v version) get(ctx context.Context, kept cache, warn func(error)) (*geo.DB, error) {
	if kept.stamp == v.stamp {
		return kept.db, nil
	}
	response, err := web.Fetch(ctx, web.Request{
		URL: v.url, MaxBytes: geo.MaxBytes, MaxRedirects: web.UsualRedirects, AllowPrivate: true,
	})
	switch {
	case response == nil:
		return nil, fmt.Errorf("%w: %w", errNoAnswer, cmp.Or(context.Cause(ctx), err))
	case err != nil:
		return nil, cmp.Or(context.Cause(ctx), err)
	case response.Status == http.StatusNotFound:
		return nil, errNotFound
	case response.Status != http.StatusOK:
		return nil, web.StatusError(response.Status)
	}
	db, err := geo.Open(response.Body)
	if err != nil {
		return nil, err
	}
	if err := kept.replace(v.stamp, response.Body); err != nil {
		// The outer error names a local path, and the log may be public.
		warn(fmt.Errorf("cannot keep a copy of the country database, so every crawl downloads it: %w; "+
			"set cache_dir to a writable directory", cmp.Or(errors.Unwrap(err), err)))
	}
	return db, nil
}

func openFile(path string) (*geo.DB, error) {
	data, err := input.ReadFile(path, geo.MaxBytes)
	if err != nil {
		return nil, fmt.Errorf("country database %s: %w; name one in MaxMind DB format, as a file or an https:// URL",
			phrase.Source(path), input.WithoutPath(err))
	}
	db, err := geo.Open(data)
	if err != nil {
		return nil, fmt.Errorf("country database %s: %w", phrase.Source(path), err)
	}
	return db, nil
}
