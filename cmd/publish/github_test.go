package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rollcall-list/rollcall/internal/dev/targettest"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

const (
	token      = "ghs_0123456789secret"
	repository = "Owner/list"
)

// A hub stands in for GitHub in one script: a remote that wants the token, the API, and Pages at $PAGES.
//
// Pages is off until the script writes its settings to pages.json. It serves only what was there at the last build.
// A request to the API starts one, unless the file no-builds exists. If the file push-builds exists, a push starts one
// too, which the API reports when it is asked for the second time; that build fails if the file says "errored".
type hub struct {
	t      *testing.T
	work   string // the script's directory
	clone  string // where the operator commits
	remote *targettest.Remote
	gitURL string
	apiURL string

	mu       sync.Mutex
	built    map[string]string
	latest   build
	requests string // since the last run, apart from those for Pages
}

type build struct {
	Commit string `json:"commit"`
	Status string `json:"status"`
}

type hubs struct {
	t        *testing.T
	byScript sync.Map
}

func (hs *hubs) of(ts *testscript.TestScript) *hub {
	h, ok := hs.byScript.Load(ts)
	if !ok {
		ts.Fatalf("run github first")
	}
	return h.(*hub)
}

// start is the command "github". The repository begins with the project's .github alone.
func (hs *hubs) start(ts *testscript.TestScript, _ bool, _ []string) {
	h := &hub{t: hs.t, work: ts.Getenv("WORK"), clone: hs.t.TempDir(), remote: targettest.NewRemote(hs.t)}
	server := httptest.NewServer(h.handler())
	ts.Defer(server.Close)
	h.gitURL, h.apiURL = h.remote.Serve(token), server.URL
	hs.byScript.Store(ts, h)
	ts.Setenv("HUB", server.URL)
	ts.Setenv("PAGES", server.URL+"/site")

	targettest.Git(hs.t, h.clone, "init", "--quiet", "--initial-branch=main")
	ts.Check(os.CopyFS(filepath.Join(h.clone, ".github"), os.DirFS(filepath.Join(testkit.Root(hs.t), ".github"))))
	hs.commit(ts, false, nil)
}

// commit FILE... pushes a commit with these files of the script.
func (hs *hubs) commit(ts *testscript.TestScript, _ bool, names []string) {
	h := hs.of(ts)
	for _, name := range names {
		targettest.DirectoryAt(hs.t, h.clone).Put(name, ts.ReadFile(name))
	}
	targettest.Git(hs.t, h.clone, "add", "--all")
	targettest.Git(hs.t, h.clone, "commit", "--quiet", "--message", "Change "+strings.Join(names, ", "))
	targettest.Git(hs.t, h.clone, "push", "--quiet", h.remote.Path, "main")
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
		if !strings.HasPrefix(r.URL.Path, "/site") {
			h.requests += r.Method + " " + strings.TrimPrefix(r.URL.Path, api) + "\n"
		}
		mux.ServeHTTP(w, r)
	})
}
