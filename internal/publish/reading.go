package publish

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/nextclient"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/web"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A reading is what one list URL gave both clients, and the snapshot beside it.
type reading struct {
	url             *url.URL
	released, newer answer
	// refusesBody is set if both requests fail although a plain GET works.
	refusesBody bool
	snapshot    *snapshot.Snapshot // nil if none is served
}

// An answer is the outcome of one request. Its error is a breach of the client's contract.
type answer struct {
	web.Response // zero if nothing came
	entries      []nextclient.Entry
	err          error
}

func ask(ctx context.Context, location *url.URL, query web.Query) (a answer, fetched bool) {
	response, err := web.FetchAsClient(ctx, location.String(), query)
	if response != nil {
		a.Response = *response
	}
	if a.err = err; err == nil {
		a.entries, a.err = nextclient.Parse(a.Body)
	}
	return a, err == nil
}

func read(ctx context.Context, location *url.URL) *reading {
	r := &reading{url: location}
	var releasedFetched, plainFetched, newerFetched bool
	// The plain GET goes between the two, so that a host which has just recovered is not blamed for refusing bodies.
	if r.released, releasedFetched = ask(ctx, location, web.ReleasedQuery); !releasedFetched {
		_, plainFetched = ask(ctx, location, web.NoQuery)
	}
	r.newer, newerFetched = ask(ctx, location, web.NewerQuery)
	r.refusesBody = plainFetched && !newerFetched
	if r.newer.err == nil {
		r.snapshot = snapshotBeside(ctx, r.newer.URL, location)
	}
	return r
}

// snapshotBeside returns the snapshot of a list, looking first where its redirects ended, or nil.
func snapshotBeside(ctx context.Context, final, asked *url.URL) *snapshot.Snapshot {
	for _, list := range slices.Compact([]string{final.String(), asked.String()}) {
		if s, _, err := outdir.Locate(ctx, list, true); err == nil {
			return s
		}
	}
	return nil
}

// nameAt returns the published name of the list at a URL, out of those that a snapshot records, or "".
func nameAt(location *url.URL, s *snapshot.Snapshot) (name string) {
	for _, record := range recorded(s) {
		if strings.HasSuffix(location.Path, "/"+record.Name) && len(record.Name) > len(name) {
			name = record.Name
		}
	}
	return name
}

// breach returns how the URL breaks the client's contract, or nil.
func (r *reading) breach() error {
	failed := r.newer
	if failed.err == nil {
		failed = r.released
	}
	switch {
	case failed.err == nil:
		return nil
	case r.refusesBody:
		return fmt.Errorf("%w, yet a plain GET works: this host refuses a GET with a body, as CloudFront does, and the client always sends one. "+
			"Use the S3 bucket's own address, Cloudflare, GitHub Pages or a web server of your own; see docs/hosts.md", failed.err)
	case failed.Header.Get("Cf-Mitigated") != "":
		return fmt.Errorf("%w: Cloudflare challenges the client as a bot; switch that off as docs/hosts.md shows", failed.err)
	case failed.Status == http.StatusOK && strings.HasPrefix(failed.Header.Get("Content-Type"), "text/html"):
		return fmt.Errorf("%w; this is a web page, and a list's URL ends in %s or %s", failed.err, outdir.TextName, outdir.JSONName)
	case failed.Status == http.StatusForbidden, failed.Status == http.StatusNotFound:
		return fmt.Errorf("%w; check the URL, and that anyone may read the file", failed.err)
	}
	return failed.err
}

// made returns when the list was made, if that is known, and whether it differs from the snapshot's record of it.
func (r *reading) made() (at time.Time, differs bool) {
	if r.snapshot == nil {
		return time.Time{}, false
	}
	name := nameAt(r.newer.URL, r.snapshot)
	differs = slices.ContainsFunc(r.snapshot.Files, func(f snapshot.File) bool { return f.Name == name && f.SHA256 != outdir.Digest(r.newer.Body) })
	// A fresh snapshot must not vouch for a list that is stuck in a cache.
	if modified, err := http.ParseTime(r.newer.Header.Get("Last-Modified")); differs && err == nil && modified.Before(r.snapshot.GeneratedAt) {
		return modified, true
	}
	return r.snapshot.GeneratedAt, differs
}

// emptied returns an error for an empty list that should not be. The client takes it as valid, and shows nothing.
func (r *reading) emptied() error {
	if _, differs := r.made(); differs && len(r.newer.entries) == 0 {
		return errors.New("it is empty, and the snapshot beside it records another list; publish again")
	}
	return nil
}

// tooOld returns an error unless the list is known to be at most maxAge old. Zero allows any age.
func (r *reading) tooOld(maxAge time.Duration) error {
	switch made, _ := r.made(); {
	case maxAge == 0:
	case made.IsZero():
		return errors.New("its age is unknown, because no readable " + outdir.SnapshotName + " is served beside it; serve that too, or do without --max-age")
	case time.Since(made) > maxAge:
		return fmt.Errorf("the list is %v old, which is more than %v; see whether crawl and publish still run", time.Since(made).Round(time.Second), maxAge)
	}
	return nil
}

// tooShort returns an error if the list has fewer than minServers servers.
func (r *reading) tooShort(minServers int) error {
	if len(r.newer.entries) >= minServers {
		return nil
	}
	return fmt.Errorf("the list has %s, which is fewer than %d; see in the crawl's summary which sources failed and why servers were dropped",
		phrase.Count(len(r.newer.entries), "server"), minServers)
}

// reportAll says what a player would get.
func (r *reading) reportAll(console cli.Console) {
	shown := phrase.URL(r.url.String())
	warn := func(format string, args ...any) {
		console.Warn(fmt.Errorf("%s: %s", shown, fmt.Sprintf(format, args...)))
	}

	console.Printf("%s", shown)
	if r.newer.Redirects > 0 {
		console.Printf("  redirected to:         %s", phrase.URL(r.newer.URL.String()))
	}
	servers, dead := nextclient.ParseReleased(r.released.Body)
	console.Printf("  releases up to 2.5.3:  %s", inBrowser(len(servers)))
	if r.newer.err != nil {
		console.Printf("  newer clients:         the request fails, so their cached list or an empty tab")
		return
	}
	console.Printf("  newer clients:         %s%s", inBrowser(len(r.newer.entries)), r.newer.details())
	if made, differs := r.made(); made.IsZero() {
		console.Printf("  age:                   unknown, with no readable %s beside it", outdir.SnapshotName)
	} else {
		console.Printf("  age:                   %v (made %s)", max(time.Since(made), 0).Round(time.Second), made.UTC().Format(time.RFC3339))
		if differs {
			warn("it is not the list that the snapshot beside it records; a cache or an interrupted publish may be the cause")
		}
		if time.Until(made) > 5*time.Minute {
			warn("it is dated in the future; check the clocks")
		}
	}

	switch lost := len(r.released.entries) - len(servers); {
	case r.released.err != nil:
	case nextclient.IsJSON(r.released.Body):
		warn("releases up to 2.5.3 show nothing for JSON; give their players the .txt list")
	case lost > 0:
		warn("releases up to 2.5.3 lose %s to a byte order mark or leading blanks", phrase.Count(lost, "server"))
	case dead > 0:
		warn("releases up to 2.5.3 take %s for a dead server, such as the one after a final newline", phrase.Count(dead, "line"))
	}
	if len(r.newer.entries) == 0 {
		warn("the list is valid, but has no server")
	}
}

func inBrowser(servers int) string {
	if servers == 0 {
		return "an empty tab"
	}
	return phrase.Count(servers, "server")
}

func (a answer) details() string {
	if !nextclient.IsJSON(a.Body) || len(a.entries) == 0 {
		return ""
	}
	var countries, modes int
	for _, entry := range a.entries {
		if entry.Country != "" {
			countries++
		}
		if entry.GameMode != "" {
			modes++
		}
	}
	return fmt.Sprintf(", %d with a country, %d with a mode", countries, modes)
}
