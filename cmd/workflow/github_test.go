package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rollcall-list/rollcall/internal/dev/geotest"
	"github.com/rollcall-list/rollcall/internal/dev/targettest"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/internal/outdir"
)

const (
	token      = "ghs_0123456789secret"
	repository = "Owner/list"
	upstream   = "rollcall-list/rollcall"
)

// A hub stands in for GitHub in one script: a remote that wants the token, the API, and Pages at $PAGES.
//
// Pages is off until the script writes its settings to pages.json. It serves only what was there at the last build.
// A request to the API starts one, unless the file no-builds exists. If the file push-builds exists, a push starts one
// too, which the API reports when it is asked for the second time; that build fails if the file says "errored".
type hub struct {
	*hubs
	work   string // the script's directory
	clone  string // where the operator commits
	remote *targettest.Remote
	gitURL string
	apiURL string
	// cache holds the directory that was saved under each key. If it is nil, every key finds the programs.
	cache map[string]string

	mu       sync.Mutex
	built    map[string]string
	latest   build
	requests string // since the last run, apart from those for Pages and the country database
}

type build struct {
	Commit string `json:"commit"`
	Status string `json:"status"`
}

// hubs holds what all scripts share.
type hubs struct {
	t *testing.T
	// upstream is a repository with Rollcall's source as it is now, and programs has been built from that.
	upstream, programs string
	byScript           sync.Map
}

func newHubs(t *testing.T) *hubs {
	hs := &hubs{t: t, upstream: t.TempDir(), programs: testkit.Programs(t)}
	targettest.Git(t, hs.upstream, "init", "--quiet", "--template=", "--initial-branch=main")
	targettest.Git(t, hs.upstream, "--work-tree", testkit.Root(t), "add", "--all")
	targettest.Git(t, hs.upstream, "commit", "--quiet", "--message", "Rollcall")
	targettest.Git(t, hs.upstream, "checkout", "--", ".github")
	return hs
}

func (hs *hubs) of(ts *testscript.TestScript) *hub {
	h, ok := hs.byScript.Load(ts)
	if !ok {
		ts.Fatalf("run github first")
	}
	return h.(*hub)
}

// start is the command "github [fork] [cold]". The repository is empty, or a fork of Rollcall.
// With cold, the cache is empty, so that the first run builds the programs. $ROLLCALL is the value for --from.
func (hs *hubs) start(ts *testscript.TestScript, _ bool, args []string) {
	h := &hub{hubs: hs, work: ts.Getenv("WORK"), clone: hs.t.TempDir(), remote: targettest.NewRemote(hs.t)}
	server := httptest.NewServer(h.handler())
	ts.Defer(server.Close)
	h.gitURL, h.apiURL = h.remote.Serve(token), server.URL
	hs.byScript.Store(ts, h)
	ts.Setenv("HUB", server.URL)
	ts.Setenv("PAGES", server.URL+"/site")
	ts.Setenv("ROLLCALL", upstream+"@"+targettest.Git(hs.t, hs.upstream, "rev-parse", "HEAD"))

	targettest.Git(hs.t, h.clone, "init", "--quiet", "--initial-branch=main")
	if slices.Contains(args, "fork") {
		targettest.Git(hs.t, h.clone, "pull", "--quiet", hs.upstream, "main")
		targettest.Git(hs.t, h.clone, "push", "--quiet", h.remote.Path, "main")
	}
	if slices.Contains(args, "cold") {
		h.cache = map[string]string{}
	}
}

func (h *hub) cached(key string) (dir string) {
	if h.cache == nil {
		return h.programs
	}
	return h.cache[key]
}

// commit FILE... pushes a commit with these files of the script. It deletes those that the script has not.
func (hs *hubs) commit(ts *testscript.TestScript, _ bool, names []string) {
	h := hs.of(ts)
	for _, name := range names {
		content, err := os.ReadFile(ts.MkAbs(name))
		switch {
		case err != nil:
			ts.Check(os.Remove(filepath.Join(h.clone, name)))
		case strings.Contains(string(content), "db-ip.com"):
			ts.Fatalf("%s names a real host, which a run would contact", name)
		default:
			targettest.DirectoryAt(hs.t, h.clone).Put(name, string(content))
		}
	}
	targettest.Git(hs.t, h.clone, "add", "--all")
	targettest.Git(hs.t, h.clone, "commit", "--quiet", "--message", "Change "+strings.Join(names, ", "))
	targettest.Git(hs.t, h.clone, "push", "--quiet", h.remote.Path, "main")
}

// backdate DURATION makes the last commit that old.
func (hs *hubs) backdate(ts *testscript.TestScript, _ bool, args []string) {
	h := hs.of(ts)
	by, err := time.ParseDuration(args[0])
	ts.Check(err)
	targettest.Git(hs.t, h.clone, "commit", "--amend", "--no-edit", "--date", time.Now().Add(-by).Format(time.RFC3339))
	targettest.Git(hs.t, h.clone, "rebase", "--quiet", "--committer-date-is-author-date", "HEAD^")
	targettest.Git(hs.t, h.clone, "push", "--quiet", "--force", h.remote.Path, "main")
}

// age DURATION lets that much time pass, by moving back every time in the published snapshot and status.
func (hs *hubs) age(ts *testscript.TestScript, _ bool, args []string) {
	h := hs.of(ts)
	by, err := time.ParseDuration(args[0])
	ts.Check(err)
	files := h.remote.Files()
	for _, name := range []string{outdir.SnapshotName, outdir.StatusName} {
		h.remote.Put(name, testkit.Aged(files[name], by))
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.build("built")
}

func (h *hub) build(status string) {
	h.latest = build{targettest.Git(h.t, h.remote.Path, "rev-parse", "gh-pages"), status}
	if status == "built" {
		h.built = h.remote.Files()
	}
}

func (h *hub) handler() http.Handler {
	const api = "/repos/" + repository
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+api+"/pages", func(w http.ResponseWriter, r *http.Request) {
		settings, err := os.ReadFile(filepath.Join(h.work, "pages.json"))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		_, _ = io.WriteString(w, strings.ReplaceAll(string(settings), "$PAGES", h.apiURL+"/site"))
	})
	mux.HandleFunc("POST "+api+"/pages/builds", func(w http.ResponseWriter, _ *http.Request) {
		if _, err := os.Stat(filepath.Join(h.work, "no-builds")); err == nil {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		h.build("built")
		w.WriteHeader(http.StatusCreated)
	})
	mux.HandleFunc("GET "+api+"/pages/builds/latest", func(w http.ResponseWriter, r *http.Request) {
		if h.latest.Commit == "" {
			http.NotFound(w, r)
		} else {
			_ = json.NewEncoder(w).Encode(h.latest)
		}
		if status, err := os.ReadFile(filepath.Join(h.work, "push-builds")); err == nil {
			h.build(strings.TrimSpace(string(status)))
		}
	})
	// The script's issues.json holds the issues that are open and have the label.
	mux.HandleFunc("GET "+api+"/issues", func(w http.ResponseWriter, r *http.Request) {
		issues, err := os.ReadFile(filepath.Join(h.work, "issues.json"))
		if err != nil || r.FormValue("state") != "open" || r.FormValue("labels") != "listed" {
			issues = []byte("[]")
		}
		_, _ = w.Write(issues)
	})
	mux.HandleFunc("GET /free/", func(w http.ResponseWriter, _ *http.Request) {
		database, _ := geotest.Database(map[netip.Prefix]string{netip.MustParsePrefix("127.0.0.0/8"): "RO"})
		_, _ = w.Write(database)
	})
	mux.HandleFunc("GET /heartbeat", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("GET /site/{name...}", func(w http.ResponseWriter, r *http.Request) {
		content, ok := h.built[r.PathValue("name")]
		if !ok {
			http.NotFound(w, r)
			return
		}
		_, _ = io.WriteString(w, content)
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		defer h.mu.Unlock()
		if strings.HasPrefix(r.URL.Path, api) && r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusNotFound)
			return
		}
		if !strings.HasPrefix(r.URL.Path, "/site") && !strings.HasPrefix(r.URL.Path, "/free") {
			h.requests += r.Method + " " + strings.TrimPrefix(r.URL.Path, api) + "\n"
		}
		mux.ServeHTTP(w, r)
	})
}
