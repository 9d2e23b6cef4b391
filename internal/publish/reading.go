package publish

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/internal/nextclient"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/web"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A reading is what one list URL gave both clients, and the status beside it.
type reading struct {
	url             *url.URL
	released, newer answer
	// refusesBody is set if both requests fail although a plain GET works.
	refusesBody bool
	status      *snapshot.Status // nil if none is served
}

// An answer is the outcome of one request. It has an error if the client could not use it.
type answer struct {
	web.Response // zero if nothing came
	entries      []nextclient.Entry
	err          error
}

func ask(ctx context.Context, location *url.URL, query web.Query) (a answer) {
	response, err := web.FetchAsClient(ctx, location.String(), query)
	if response != nil {
		a.Response = *response
	}
	if a.err = err; err == nil {
		a.entries, a.err = nextclient.Parse(a.Body)
	}
	return a
}

func read(ctx context.Context, location *url.URL) *reading {
	r := &reading{url: location, released: ask(ctx, location, web.ReleasedQuery)}
	// The plain GET goes between the two, so that a host which has just recovered is not blamed for refusing bodies.
	// Only the status counts here: a 200 with a broken body is no refusal.
	onlyPlainWorks := r.released.Status != http.StatusOK && ask(ctx, location, web.NoQuery).Status == http.StatusOK
	r.newer = ask(ctx, location, web.NewerQuery)
	r.refusesBody = onlyPlainWorks && r.newer.Status != http.StatusOK
	if r.newer.err == nil {
		r.status = outdir.LocateStatus(ctx, r.newer.URL)
		if r.status == nil && r.newer.Redirects > 0 {
			r.status = outdir.LocateStatus(ctx, location)
		}
	}
	return r
}

// listAt returns the published name of the list at a URL, without its extension. known is false if the URL does not
// end in a list's name. A host that serves one URL to all clients may call that anything.
func listAt(location *url.URL) (stem string, known bool) {
	dir, base := path.Split(location.Path)
	extension := path.Ext(base)
	switch {
	case base == outdir.TextName, base == outdir.JSONName:
		return strings.TrimSuffix(base, extension), true
	case path.Base(dir) == outdir.ListsDir && (extension == ".txt" || extension == ".json"):
		return outdir.ListsDir + "/" + strings.TrimSuffix(base, extension), true
	}
	return "", false
}

// fileName returns the name of a list in the layout that the answer has. A host may choose that by the request.
func (a answer) fileName(stem string) string {
	if nextclient.IsJSON(a.Body) {
		return stem + ".json"
	}
	return stem + ".txt"
}

// differsFrom reports whether a status records other content for the list that was answered.
func (a answer) differsFrom(status *snapshot.Status) bool {
	if a.err != nil || status == nil {
		return false
	}
	stem, known := listAt(a.URL)
	return known && !strings.HasPrefix(outdir.Digest(a.Body), status.Digests[a.fileName(stem)])
}

// differs reports whether either client got another list than the one that the status records.
func (r *reading) differs() bool {
	return r.released.differsFrom(r.status) || r.newer.differsFrom(r.status)
}

// clientError returns why one of the clients cannot read the list, or nil.
func (r *reading) clientError() error {
	failed := r.newer
	if failed.err == nil {
		failed = r.released
	}
	switch {
	case failed.err == nil:
		return nil
	case r.refusesBody:
		// These are confirmed in docs/hosts.md. One of them can still refuse, as when it runs a firewall module.
		others := slices.DeleteFunc([]string{"Amazon S3", "nginx", "Apache", "Caddy"}, func(host string) bool {
			return strings.HasPrefix(failed.Header.Get("Server"), strings.ReplaceAll(host, " ", ""))
		})
		return fmt.Errorf("%w, yet a plain GET works: this host refuses a GET with a body, as CloudFront does, "+
			"and the client always sends one. With nothing in front of them, these accept it: %s; see docs/hosts.md",
			failed.err, strings.Join(others, ", "))
	case failed.Header.Get("Cf-Mitigated") != "":
		return fmt.Errorf("%w: Cloudflare challenges the client as a bot; switch that off as docs/hosts.md shows",
			failed.err)
	case failed.Status == http.StatusOK && strings.HasPrefix(failed.Header.Get("Content-Type"), "text/html"):
		return fmt.Errorf("%w; this is a web page, and a list's URL ends in %s or %s",
			failed.err, outdir.TextName, outdir.JSONName)
	case failed.Status == http.StatusForbidden, failed.Status == http.StatusNotFound:
		return fmt.Errorf("%w; check the URL, and that anyone may read the file", failed.err)
	}
	return failed.err
}

// made returns when the list was made, or zero if that is unknown.
func (r *reading) made() (at time.Time) {
	if r.status == nil {
		return time.Time{}
	}
	at = r.status.GeneratedAt
	// A list that is stuck in a cache is older than the status beside it says.
	for _, a := range []answer{r.released, r.newer} {
		modified, err := http.ParseTime(a.Header.Get("Last-Modified"))
		if err == nil && modified.Before(at) && a.differsFrom(r.status) {
			at = modified
		}
	}
	return at
}

// servers counts the entries of the shorter answer.
func (r *reading) servers() int { return min(len(r.released.entries), len(r.newer.entries)) }

func (r *reading) problems() []snapshot.Problem {
	if r.status == nil {
		return nil
	}
	return r.status.Problems
}
