package publish

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/web"
)

const (
	// A host needs this long to serve a new file, besides the time that its cache keeps the old one.
	settleTime     = 10 * time.Second
	pagesBuildTime = 10 * time.Minute
	maxCacheTime   = 10 * time.Minute

	firstPause = 250 * time.Millisecond
	maxPause   = 30 * time.Second
)

// wants are the operator's limits for a served list. The zero value has none.
type wants struct {
	maxAge     time.Duration
	minServers int
}

func wantsOf(cfg *config.Config) wants { return wants{cfg.MaxAge, cfg.MinServers} }

func (w wants) check(r *reading) error { return cmp.Or(r.tooOld(w.maxAge), r.tooShort(w.minServers)) }

// Verify fetches a list as the client does, and says what a player would get. Given time to wait, it also insists
// on the list that is in cfg.Out.
func Verify(ctx context.Context, cfg *config.Config, console cli.Console, listURL string, wait time.Duration) error {
	location, err := url.Parse(listURL)
	if err != nil || !web.IsURL(listURL) || location.Host == "" {
		return cli.Usagef("verify needs a list's whole URL, as in https://example.org/%s", outdir.TextName)
	}
	if strings.HasSuffix(location.Path, "/"+outdir.XashName) {
		return cli.Usagef("%s is for Xash3D, and verify reads a list as NextClient does; give it the URL of %s", outdir.XashName, outdir.TextName)
	}
	var r *reading
	if wait > 0 {
		r, err = awaitOut(ctx, console, cfg.Out, location, wait)
	} else {
		r = read(ctx, location)
		err = r.breach()
	}
	if r == nil || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), err)
	}
	r.reportAll(console)
	if err := cmp.Or(err, r.emptied(), wantsOf(cfg).check(r)); err != nil {
		return fmt.Errorf("%s: %w", phrase.URL(listURL), err)
	}
	return nil
}

func awaitOut(ctx context.Context, console cli.Console, out string, location *url.URL, wait time.Duration) (*reading, error) {
	e, unlock, err := lockEdition(out)
	if err != nil {
		return nil, err
	}
	unlock()
	if nameAt(location, e.snapshot) == "" {
		return nil, cli.Usagef("--wait needs a URL that ends in the name of a list in %s, such as %s", out, outdir.TextName)
	}
	return await(ctx, console, e, location, func(*reading) time.Duration { return wait })
}

// VerifyTargets is the last step of [Run] by itself, for a host that must be told to serve what was published.
// A wait above zero replaces each target's own.
func VerifyTargets(ctx context.Context, cfg *config.Config, console cli.Console, wait time.Duration) error {
	var visits []*visit
	for _, t := range cfg.Targets {
		if t.VerifyWait = cmp.Or(max(wait, 0), t.VerifyWait); t.PublicURL != "" {
			visits = append(visits, &visit{Target: t})
		}
	}
	if len(visits) == 0 {
		return cli.Usagef("verify needs a list's whole URL, as in https://example.org/%s, or a target with a public_url", outdir.TextName)
	}
	e, unlock, err := lockEdition(cfg.Out)
	if err != nil {
		return err
	}
	unlock()
	for _, v := range visits {
		v.err = verifyTarget(ctx, console, e, v.Target, wantsOf(cfg))
	}
	return failure(visits)
}

// verifyTarget reads both layouts back from a target's public URL.
func verifyTarget(ctx context.Context, console cli.Console, e *edition, t config.Target, w wants) error {
	base, err := url.Parse(outdir.DirectoryURL(t.PublicURL))
	if err != nil {
		return err
	}
	patience := func(r *reading) time.Duration {
		if t.VerifyWait > 0 {
			return t.VerifyWait
		}
		if place, _ := t.Place(); place.Remote != "" {
			return pagesBuildTime + r.cacheTime()
		}
		return settleTime + r.cacheTime()
	}
	for _, name := range []string{outdir.TextName, outdir.JSONName} {
		r, err := await(ctx, console, e, base.JoinPath(name), patience)
		shown := phrase.URL(r.url.String())
		if err := cmp.Or(err, w.check(r)); err != nil {
			return fmt.Errorf("published, but %s fails its check: %w", shown, err)
		}
		console.Printf("%s: verified %s: the client reads %s", t, shown, inBrowser(len(r.newer.entries)))
	}
	return nil
}

// await reads a URL until it serves the edition, and returns the last reading. It adds nothing to the URL to get
// past a cache, because players cannot.
func await(ctx context.Context, console cli.Console, e *edition, location *url.URL, patience func(*reading) time.Duration) (*reading, error) {
	start := time.Now()
	for pause := firstPause; ; pause = min(2*pause, maxPause) {
		r := read(ctx, location)
		err := r.behind(e)
		if err == nil {
			return r, nil
		}
		limit := patience(r)
		left := limit - time.Since(start)
		switch {
		case r.refusesBody:
			return r, err
		case left <= 0:
			return r, fmt.Errorf("after waiting %v, %w", limit, err)
		case pause == firstPause:
			console.Notef("waiting up to %v for %s to serve the new list", limit, phrase.URL(location.String()))
		}
		select {
		case <-ctx.Done():
			return r, ctx.Err()
		case <-time.After(min(pause, left)):
		}
	}
}

// behind returns why the reading is not of the edition, or of a crawl that continues it.
func (r *reading) behind(e *edition) error {
	if err := r.breach(); err != nil {
		return err
	}
	served, want := r.snapshot, e.file(nameAt(r.url, e.snapshot))
	if served != nil && continues(served, e.snapshot) {
		if _, differs := r.made(); !differs {
			return nil
		}
	}
	const remedy = "; check that the URL belongs to the target, and how long its cache keeps a file"
	// Lists often stay the same from crawl to crawl, so only the snapshot shows a host that has stopped following.
	if served != nil && !served.GeneratedAt.Equal(e.snapshot.GeneratedAt) {
		return fmt.Errorf("it still serves %s%s", describe(served), remedy)
	}
	if !bytes.Equal(r.released.Body, want) || !bytes.Equal(r.newer.Body, want) {
		return errors.New("it still serves another list" + remedy)
	}
	return nil
}

var cacheLifetime = regexp.MustCompile(`(?i)(?:max-age|s-maxage)=(\d{1,9})`)

// cacheTime returns how long the host says that a cache may keep its answer.
func (r *reading) cacheTime() (longest time.Duration) {
	for _, match := range cacheLifetime.FindAllStringSubmatch(r.newer.Header.Get("Cache-Control"), -1) {
		seconds, _ := strconv.Atoi(match[1])
		longest = max(longest, time.Duration(seconds)*time.Second)
	}
	return min(longest, maxCacheTime)
}
