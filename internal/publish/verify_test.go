package publish

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/dev/targettest"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/internal/nextclient"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/web"
	"github.com/rollcall-list/rollcall/snapshot"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func filesOf(dir *targettest.Directory) http.HandlerFunc {
	return http.FileServer(http.Dir(dir.Path)).ServeHTTP
}

func verifying(url string, wait time.Duration) command {
	return func(ctx context.Context, cfg *config.Config, console cli.Console) error {
		return Verify(ctx, cfg, console, url, Checks{MaxAge: cfg.MaxAge, Wait: wait})
	}
}

// likeCloudFront refuses a GET with a body.
func likeCloudFront(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength > 0 {
			http.Error(w, "<html>\n403 ERROR\n</html>", http.StatusForbidden)
			return
		}
		next(w, r)
	}
}

func TestVerifyBodies(t *testing.T) {
	const a, b = "192.0.2.1:27015", "192.0.2.2:27015"
	for name, c := range map[string]struct {
		body   string
		status int
		says   []string
	}{
		"text": {a + "\r\n" + b, 0, []string{"2.5.3:  2 servers", "clients:         2 servers", "  unknown"}},
		"JSON": {
			`[{"address":"` + a + `","country":"de"}]`, 0,
			[]string{"2.5.3:  an empty tab", "1 server, 1 with a country, 0 with a mode", "2.5.3 show nothing"},
		},
		"comment": {
			"# \x1b[2J\n" + a, 1, []string{"2.5.3:  1 server", "the request fails", `line 1: "# \x1b[2J"`},
		},
		"final newline":   {a + "\n", 0, []string{"take 1 line for a dead server"}},
		"byte order mark": {"\uFEFF" + a + "\n" + b, 0, []string{"2.5.3:  1 server", "lose 1 server"}},
		"empty":           {"", 0, []string{"has no server"}},
		"repeated member": {`[{"address":"` + a + `","address":"` + b + `"}]`, 1, []string{"malformed JSON"}},
		"web page":        {"<html><body>Servers</body></html>", 1, []string{"this is a web page"}},
		"too large":       {strings.Repeat(" ", nextclient.MaxBytes+1), 1, []string{"8 MiB"}},
	} {
		t.Run(name, func(t *testing.T) {
			url := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, c.body) })
			said := expect(t, verifying(url+"/list?key=secret", 0), config.Default(), c.status, c.says...)
			if strings.Contains(said, "secret") || strings.Contains(said, "refuses a GET") ||
				name == "text" && strings.Contains(said, "warning") {
				t.Errorf("says too much:\n%s", said)
			}
		})
	}
}

func TestVerifyWarnsWithTheURLAsItIs(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "192.0.2.1:27015\n") })
	url += "/my%20list/servers.txt"
	expect(t, verifying(url, 0), config.Default(), 0, "warning: "+url+": releases up to 2.5.3 take 1 line")
}

func TestVerifyHosts(t *testing.T) {
	files, cfg := filesOf(holding(t, first.files())), config.Default()
	expect(t, verifying(serve(t, likeCloudFront(files))+"/servers.txt", 0), cfg, 1,
		"403", "refuses a GET with a body", "CloudFront")
	expect(t, verifying(serve(t, files)+"/missing.txt", 0), cfg, 1, "404", "check the URL")
	expect(t, verifying("example.org/servers.txt", 0), cfg, 2, "whole URL")
	expect(t, verifying(serve(t, files)+"/"+outdir.XashName, 0), cfg, 2, "is for Xash3D")

	challenge := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cf-Mitigated", "challenge")
		w.WriteHeader(http.StatusForbidden)
	})
	expect(t, verifying(challenge, 0), cfg, 1, "as a bot")

	cutShort := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength > 0 {
			w.Header().Set("Content-Length", "99")
		}
	})
	if said := expect(t, verifying(cutShort, 0), cfg, 1, "ended early"); strings.Contains(said, "refuses") {
		t.Errorf("a broken answer was taken for a refusal:\n%s", said)
	}

	var requests atomic.Int64
	recovering := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		files(w, r)
	})
	if said := expect(t, verifying(recovering+"/servers.txt", 0), cfg, 1, "503"); strings.Contains(said, "refuses") {
		t.Errorf("one failure was taken for a refusal:\n%s", said)
	}
}

func TestVerifyRecommendsOnlyConfirmedHosts(t *testing.T) {
	files, manual := filesOf(holding(t, first.files())), testkit.ReadFile(t, "../../docs/hosts.md")
	for server, refuser := range map[string]string{
		"GitHub.com": "GitHub", "cloudflare": "Cloudflare", "nginx/1.22.1": "nginx", "AmazonS3": "S3", "Apache/2.4": "Apache",
	} {
		url := serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Server", server)
			likeCloudFront(files)(w, r)
		})
		said := expect(t, verifying(url+"/servers.txt", 0), config.Default(), 1, "refuses a GET with a body")
		advice := regexp.MustCompile(`these accept it: (.+);`).FindStringSubmatch(said)
		if advice == nil || strings.Contains(said, refuser) {
			t.Fatalf("%s refused, and verify says:\n%s", server, said)
		}
		for host := range strings.SplitSeq(advice[1], ", ") {
			if !regexp.MustCompile(`(?m)^\|[^|]*` + host + `[^|]*\| Accepted \|`).Match(manual) {
				t.Errorf("docs/hosts.md does not confirm %s", host)
			}
		}
	}
}

func TestVerifyAge(t *testing.T) {
	recent := first
	recent.hour = int(time.Since(noon).Hours()) - 2
	site, cfg := holding(t, recent.files()), config.Default()
	url := serve(t, filesOf(site))
	moved := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, url+"/servers.txt", http.StatusFound)
	})
	for _, list := range []string{url + "/servers.txt", url + "/lists/old.txt", moved} {
		cfg.MaxAge = 4 * time.Hour
		expect(t, verifying(list, 0), cfg, 0, "age:                   2h")
		cfg.MaxAge = time.Hour
		expect(t, verifying(list, 0), cfg, 1, "more than 1h")
	}

	cfg.MaxAge = 4 * time.Hour
	stuck := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/servers.txt" {
			http.ServeContent(w, r, "servers.txt", time.Now().Add(-48*time.Hour), strings.NewReader("192.0.2.9:27015"))
			return
		}
		filesOf(site)(w, r)
	})
	expect(t, verifying(stuck+"/servers.txt", 0), cfg, 1, "not the list that the status beside it records", "48h")

	if err := os.Remove(filepath.Join(site.Path, outdir.StatusName)); err != nil {
		t.Fatal(err)
	}
	expect(t, verifying(url+"/servers.txt", 0), cfg, 1, "its age is unknown")
}

func TestPublishWaitsOutTheCache(t *testing.T) {
	site, cached := holding(t, nil), holding(t, first.files())
	var requests atomic.Int64
	cfg := setUp(holding(t, second.files()), site)
	cfg.Targets[0].PublicURL = serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery != "" || r.Header.Get("Cache-Control") != "" {
			t.Error("the request tries to get past the cache")
		}
		if r.URL.Path == "/"+outdir.SnapshotName {
			t.Error("the snapshot is downloaded although there is a status")
		}
		w.Header().Set("Cache-Control", "public, max-age=600")
		if requests.Add(1) <= 3 {
			filesOf(cached)(w, r)
		} else {
			filesOf(site)(w, r)
		}
	})
	expect(t, Run, cfg, 0, "waiting up to 10m10s",
		"servers.txt: the client reads 11 servers", "servers.json: the client reads 11 servers")

	cfg.Targets[0].PublicURL += "/servers.txt"
	expect(t, Run, cfg, 0, "servers.json: the client reads")

	stuck := *cfg
	stuck.Targets = []config.Target{cfg.Targets[0]}
	stuck.Targets[0].PublicURL, stuck.Targets[0].VerifyWait = serve(t, filesOf(cached)), time.Millisecond
	expect(t, Run, &stuck, 1, "published, but", "after waiting 1ms")

	// This would take ten seconds if it were waited out.
	cfg.Targets[0].PublicURL = serve(t, likeCloudFront(filesOf(site)))
	said := expect(t, Run, cfg, 1, "published, but", "refuses a GET with a body")
	if strings.Contains(said, "waiting") {
		t.Errorf("waited for a refusal to pass:\n%s", said)
	}
}

func TestWaitInsistsOnOurList(t *testing.T) {
	sameList := second
	sameList.sequence, sameList.hour = 1, 0
	withoutSnapshot := func(c crawl) map[string]string {
		return map[string]string{outdir.TextName: c.files()[outdir.TextName]}
	}
	cfg := setUp(holding(t, second.files()))
	for name, c := range map[string]struct {
		served map[string]string
		status int
		says   string
	}{
		"ours":                      {second.files(), 0, "11 servers"},
		"ours, with no snapshot":    {withoutSnapshot(second), 0, "11 servers"},
		"a later one":               {third.files(), 0, "12 servers"},
		"a fork that ours replaced": {crawl{sequence: 5, forkedAfter: 1, listed: 1}.files(), 1, "still serves crawl 5"},
		"another history":           {crawl{lineage: 3, sequence: 5, hour: 9, listed: 1}.files(), 1, "serves crawl 5"},
		"an earlier, equal list":    {sameList.files(), 1, "still serves crawl 1"},
		"another list":              {withoutSnapshot(first), 1, "still serves another list"},
		"nothing":                   {nil, 1, "404"},
	} {
		t.Run(name, func(t *testing.T) {
			url := serve(t, filesOf(holding(t, c.served))) + "/servers.txt"
			expect(t, verifying(url, time.Millisecond), cfg, c.status, c.says)
		})
	}
}

func TestStrictFailsForProblems(t *testing.T) {
	troubled := first
	troubled.problem = snapshot.ProblemSourceFails
	const line = "source-fails since 2026-06-01 12:00 UTC: Mend it.\uFFFD::error::forged\n"
	for _, c := range []struct {
		served crawl
		strict bool
		status int
		says   string
	}{{troubled, false, 0, line}, {troubled, true, 1, line}, {first, true, 0, "10 servers"}} {
		site := holding(t, c.served.files())
		cfg, url, checks := setUp(holding(t, c.served.files()), site), serve(t, filesOf(site)), Checks{Strict: c.strict}
		cfg.Targets[0].PublicURL = url
		expect(t, func(ctx context.Context, cfg *config.Config, console cli.Console) error {
			return Verify(ctx, cfg, console, url+"/servers.txt", checks)
		}, cfg, c.status, c.says)
		expect(t, func(ctx context.Context, cfg *config.Config, console cli.Console) error {
			return VerifyTargets(ctx, cfg, console, checks)
		}, cfg, c.status, c.says)
	}
}

// choosingLayout serves, at every URL that is no other file's, text or JSON by the length of the request's body.
func choosingLayout(text, json *targettest.Directory, jsonLength int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != "/servers.txt" && r.URL.Path != "/servers.json" && r.URL.Path != "/list":
			filesOf(text)(w, r)
		case r.ContentLength == int64(jsonLength):
			http.ServeFile(w, r, filepath.Join(json.Path, outdir.JSONName))
		default:
			http.ServeFile(w, r, filepath.Join(text.Path, outdir.TextName))
		}
	}
}

func TestHostThatChoosesTheLayout(t *testing.T) {
	site := holding(t, nil)
	cfg, url := setUp(holding(t, second.files()), site), serve(t, choosingLayout(site, site, len(web.NewerQuery)))
	cfg.Targets[0].PublicURL, cfg.Targets[0].VerifyWait = url, time.Millisecond
	said := expect(t, Run, cfg, 0, "verified")
	for _, path := range []string{"/servers.txt", "/list"} {
		for _, wait := range []time.Duration{0, time.Millisecond} {
			said += expect(t, verifying(url+path, wait), cfg, 0, "2.5.3:  11 servers", "11 with a mode", "(made 2026")
		}
	}
	if strings.Contains(said, "warning") {
		t.Errorf("there is nothing to warn of:\n%s", said)
	}

	cfg.Targets[0].PublicURL = serve(t, choosingLayout(site, holding(t, first.files()), len(web.NewerQuery)))
	expect(t, Run, cfg, 1, "still serves another list")
	cfg.Targets[0].PublicURL = serve(t, choosingLayout(site, site, len(web.ReleasedQuery)))
	expect(t, Run, cfg, 1, "gives JSON to releases up to 2.5.3")
}

func TestClientReadsMinIOAnonymously(t *testing.T) {
	targettest.Isolate(t)
	bucket := targettest.NewBucket(t, testkit.MinIO(t))
	cfg := setUp(holding(t, first.files()), bucket)
	cfg.Targets[0].PublicURL, cfg.Targets[0].VerifyWait = bucket.DirectURL(), time.Millisecond
	expect(t, Run, cfg, 1, "403", "anyone may read")

	bucket.MakePublic()
	expect(t, Run, cfg, 0, "the client reads 10 servers")
	xash, err := web.FetchAsClient(t.Context(), bucket.DirectURL()+outdir.XashName, web.NoQuery)
	if err != nil || string(xash.Body) != first.files()[outdir.XashName] ||
		xash.Header.Get("Content-Type") != "text/plain; charset=utf-8" {
		t.Errorf("Xash3D gets %+v, %v", xash, err)
	}
	response, err := web.FetchAsClient(t.Context(), bucket.DirectURL()+outdir.TextName, web.ReleasedQuery)
	if err != nil {
		t.Fatal(err)
	}
	if string(response.Body) != first.files()[outdir.TextName] ||
		response.Header.Get("Cache-Control") != "public, max-age=60" {
		t.Errorf("got %q with %v", response.Body, response.Header)
	}
}
