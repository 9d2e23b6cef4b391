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

var errNotFound = errors.New("HTTP status 404")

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
		db, err := openFile(location)
		if err != nil {
			return nil, fmt.Errorf("country database %s: %w", phrase.Source(location), err)
		}
		return db, nil
	}

	kept := newCache(cacheDir, location)
	late := fmt.Errorf("the download did not finish within %v", timeout)
	limited, cancel := context.WithTimeoutCause(ctx, timeout, late)
	defer cancel()
	var failure error
	// found ends the search. A new month's file appears a day or more late, which is no cause for a warning.
	found := func(db *geo.DB, stamp string) *geo.DB {
		if failure != nil && !errors.Is(failure, errNotFound) {
			warn(fmt.Errorf("%w; using the one of %s", failure, stamp))
		}
		return db
	}
	for _, edition := range editions(location, now) {
		if db, err := kept.open(edition.stamp); err == nil {
			return found(db, edition.stamp), nil
		}
		db, data, err := download(limited, edition.url)
		if err == nil {
			if err := kept.replace(edition.stamp, data); err != nil {
				warn(fmt.Errorf("cannot keep a copy of the country database, so every crawl downloads it: %w; "+
					"set cache_dir to a writable directory", rootCause(err)))
			}
			return found(db, edition.stamp), nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if failure == nil || errors.Is(failure, errNotFound) {
			failure = fmt.Errorf("country database %s: %w", phrase.Source(edition.url), err)
		}
	}
	if db, stamp := kept.newest(); db != nil {
		warn(fmt.Errorf("%w; using the kept copy of %s", failure, stamp))
		return db, nil
	}
	warn(fmt.Errorf("%w; there is no kept copy, so servers keep the countries that they had, "+
		"and new ones get none; check the geo setting", failure))
	return nil, nil
}

// rootCause returns the innermost error. The outer ones name local paths, and a warning goes to a public log.
func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

// An edition is one issue of a database. Its stamp is the month or day for which it is current.
type edition struct{ url, stamp string }

// editions returns what to try, best first. A URL without a date is taken to change daily.
func editions(location string, now time.Time) []edition {
	now = now.UTC()
	of := func(month time.Time) edition {
		stamp := month.Format("2006-01")
		dated := strings.NewReplacer("{year}", month.Format("2006"), "{month}", month.Format("01"), "YYYY-MM", stamp)
		return edition{dated.Replace(location), stamp}
	}
	// From the 31st, a month back can land in the same month.
	first := time.Date(now.Year(), now.Month(), 1, 0, 0, 0, 0, time.UTC)
	this, last := of(first), of(first.AddDate(0, -1, 0))
	if this.url == last.url {
		return []edition{{this.url, now.Format(time.DateOnly)}}
	}
	return []edition{this, last}
}

func download(ctx context.Context, url string) (*geo.DB, []byte, error) {
	response, err := web.Fetch(ctx, web.Request{
		URL: url, MaxBytes: geo.MaxBytes, MaxRedirects: web.UsualRedirects, Retries: 1, AllowPrivate: true,
	})
	switch {
	case err != nil:
		return nil, nil, cmp.Or(context.Cause(ctx), err)
	case response.Status == http.StatusNotFound:
		return nil, nil, errNotFound
	case response.Status != http.StatusOK:
		return nil, nil, fmt.Errorf("HTTP status %d", response.Status)
	}
	db, err := geo.Open(response.Body)
	return db, response.Body, err
}

func openFile(path string) (*geo.DB, error) {
	data, err := input.ReadFile(path, geo.MaxBytes)
	if err != nil {
		return nil, fmt.Errorf("%w; name a country database in MaxMind DB format, as a file or an https:// URL",
			input.WithoutPath(err))
	}
	return geo.Open(data)
}
