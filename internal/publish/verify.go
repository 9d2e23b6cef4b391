package publish

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/nextclient"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/web"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	// A host needs this long to serve a new file, besides the time that its cache keeps the old one.
	settleTime     = 10 * time.Second
	pagesBuildTime = 10 * time.Minute
	maxCacheTime   = 10 * time.Minute

	firstPause = 250 * time.Millisecond
	maxPause   = 30 * time.Second
)

// Checks are what the operator asks of a served list, beyond that the client can read it. The zero value asks nothing.
type Checks struct {
	MaxAge     time.Duration
	MinServers int
	// Strict fails a list whose status has a problem.
	Strict bool
	// Wait is how long the list in out/ may take to be served. With a URL, zero accepts any list.
	Wait time.Duration
}

func (c Checks) apply(r *reading) error {
	switch made := r.made(); {
	case r.servers() == 0 && r.differs():
		// The client takes an empty list as valid, and shows nothing.
		return errors.New("it is empty, and the status beside it records another list; publish again")
	case c.MaxAge > 0 && made.IsZero():
		return errors.New("its age is unknown, because no readable " + outdir.StatusName + " is served beside it; " +
			"serve that too, or do without --max-age")
	case c.MaxAge > 0 && time.Since(made) > c.MaxAge:
		return fmt.Errorf("the list is %v old, which is more than %v; see whether crawl and publish still run",
			time.Since(made).Round(time.Second), c.MaxAge)
	case r.servers() < c.MinServers:
		return fmt.Errorf("the list has %s, which is fewer than %d; "+
			"see in the crawl's summary which sources failed and why servers were dropped",
			phrase.Count(r.servers(), "server"), c.MinServers)
	case c.Strict && len(r.problems()) > 0:
		return fmt.Errorf("its status has %s", phrase.Count(len(r.problems()), "problem"))
	}
	return nil
}

const needsURL = "verify needs a list's whole URL, as in https://example.org/" + outdir.TextName

// Verify fetches a list as the client does, and says what a player would get.
func Verify(ctx context.Context, cfg *config.Config, console cli.Console, listURL string, checks Checks) error {
	location, err := url.Parse(listURL)
	if err != nil || !web.IsURL(listURL) || location.Host == "" {
		return cli.Usagef(needsURL)
	}
	if strings.HasSuffix(location.Path, "/"+outdir.XashName) {
		return cli.Usagef("%s is for Xash3D, and verify reads a list as NextClient does; give it the URL of %s",
			outdir.XashName, outdir.TextName)
	}
	var r *reading
	if checks.Wait > 0 {
		var out *output
		if out, err = peekOutput(cfg.Out); err != nil {
			return err
		}
		r, err = await(ctx, console, out, location, config.Target{VerifyWait: checks.Wait})
	} else {
		r = read(ctx, location)
		err = r.clientError()
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	r.print(console)
	if err := cmp.Or(err, checks.apply(r)); err != nil {
		return fmt.Errorf("%s: %w", phrase.URL(listURL), err)
	}
	return nil
}

// VerifyTargets is the last step of [Run] by itself, for a host that must be told to serve what was published.
func VerifyTargets(ctx context.Context, cfg *config.Config, console cli.Console, checks Checks) error {
	var visits []*visit
	for _, t := range cfg.Targets {
		if t.PublicURL != "" {
			visits = append(visits, &visit{Target: t})
		}
	}
	if len(visits) == 0 {
		return cli.Usagef(needsURL + ", or a target with a public_url")
	}
	out, err := peekOutput(cfg.Out)
	if err != nil {
		return err
	}
	for _, v := range visits {
		v.err = verifyTarget(ctx, console, out, v.Target, checks)
	}
	return failure(visits)
}

// ServedStatus returns the status of whatever list a target's public URL serves now. It fails if the client cannot read
// that list, or the list fails the checks.
func ServedStatus(ctx context.Context, publicURL string, checks Checks) (*snapshot.Status, error) {
	location, err := url.Parse(outdir.DirectoryURL(publicURL) + outdir.TextName)
	if err != nil {
		return nil, web.ErrInvalidURL
	}
	r := read(ctx, location)
	if err = cmp.Or(r.clientError(), checks.apply(r)); err == nil && r.status == nil {
		err = errors.New("no readable " + outdir.StatusName + " is served beside it")
	}
	if err != nil {
		return nil, fmt.Errorf("%s fails its check: %w", phrase.URL(location.String()), err)
	}
	return r.status, nil
}

// peekOutput reads an output and frees its directory at once, so that waiting for a cache keeps no crawl away.
func peekOutput(dir string) (*output, error) {
	out, unlock, err := lockOutput(dir)
	if err == nil {
		unlock()
	}
	return out, err
}

// verifyTarget reads both layouts back from a target's public URL.
func verifyTarget(ctx context.Context, console cli.Console, out *output, t config.Target, checks Checks) error {
	base, err := url.Parse(outdir.DirectoryURL(t.PublicURL))
	if err != nil {
		return err
	}
	t.VerifyWait = cmp.Or(max(checks.Wait, 0), t.VerifyWait)
	for _, name := range []string{outdir.TextName, outdir.JSONName} {
		r, err := await(ctx, console, out, base.JoinPath(name), t)
		shown, failed := phrase.URL(r.url.String()), cmp.Or(err, checks.apply(r))
		if failed == nil {
			console.Printf("%s: verified %s: the client reads %s", t, shown, inBrowser(r.servers()))
		}
		if err == nil && (failed != nil || name == outdir.JSONName) {
			r.printProblems(console)
		}
		if failed != nil {
			return fmt.Errorf("published, but %s fails its check: %w", shown, failed)
		}
	}
	return nil
}

// await reads a URL until it serves our crawl or the target's wait is over, and returns the last reading. It adds
// nothing to the URL to get past a cache, because players cannot.
func await(ctx context.Context, console cli.Console, out *output, list *url.URL, t config.Target) (*reading, error) {
	hostTime := settleTime
	if place, _ := t.Place(); place.Remote != "" {
		hostTime = pagesBuildTime
	}
	start := time.Now()
	for pause := firstPause; ; pause = min(2*pause, maxPause) {
		r := read(ctx, list)
		err := r.outdated(out)
		if err == nil {
			return r, nil
		}
		limit := cmp.Or(t.VerifyWait, hostTime+r.cacheTime())
		left := limit - time.Since(start)
		switch {
		case r.refusesBody:
			return r, err
		case left <= 0:
			return r, fmt.Errorf("after waiting %v, %w", limit, err)
		case pause == firstPause:
			console.Notef("waiting up to %v for %s to serve the new list", limit, phrase.URL(list.String()))
		}
		select {
		case <-ctx.Done():
			return r, ctx.Err()
		case <-time.After(min(pause, left)):
		}
	}
}

// outdated returns an error unless the URL serves our crawl, or a later one of the same history.
func (r *reading) outdated(out *output) error {
	const remedy = "; check that the URL belongs to the target, and how long its cache keeps a file"
	if err := r.clientError(); err != nil {
		return err
	}
	if nextclient.IsJSON(r.released.Body) && path.Ext(r.url.Path) == ".txt" {
		return errors.New("it gives JSON to releases up to 2.5.3, which show nothing for that; " +
			"choose the layout as docs/nginx.conf does")
	}
	// Lists often stay the same from crawl to crawl, so only the status shows that a host serves an old crawl.
	if served, ours := r.status, out.snapshot; served != nil && !served.GeneratedAt.Equal(ours.GeneratedAt) {
		isLater := served.Lineage.Equal(ours.Lineage) && served.Sequence > ours.Sequence &&
			served.GeneratedAt.After(ours.GeneratedAt)
		if isLater && !r.differs() {
			return nil
		}
		return fmt.Errorf("it still serves %s%s", crawlName(served.Sequence, served.GeneratedAt), remedy)
	}
	stem, known := listAt(r.url)
	if !known {
		stem = strings.TrimSuffix(outdir.TextName, ".txt")
	}
	for _, a := range []answer{r.released, r.newer} {
		if !bytes.Equal(a.Body, out.file(a.fileName(stem))) {
			return errors.New("it still serves another list" + remedy)
		}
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
