package site

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A hub stands in for GitHub: the page that opens an issue, and the API that lists those with the label.
type hub struct {
	mu             sync.Mutex
	title          string
	labelled, open bool
}

func (h *hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch asked := r.Method + " " + r.URL.Path; {
	case asked == "GET /club/list/issues/new":
		h.title, h.open = r.FormValue("title"), true
	case asked != "GET /api/repos/club/list/issues" || r.Header.Get("Authorization") != "Bearer s3cret":
		http.NotFound(w, r)
	case h.open && r.FormValue("state") == "open" && (h.labelled || r.FormValue("labels") != "listed"):
		fmt.Fprintf(w, `[{"number":1,"title":%q,"user":{"login":"owner"}}]`, h.title)
	default:
		fmt.Fprint(w, "[]")
	}
}

func TestAnOwnerSignsUpAndLeavesWithNoEditOfAFile(t *testing.T) {
	t.Parallel()
	var (
		b, h         = takeTab(t, small), &hub{}
		github       = httptest.NewServer(h)
		dir          = t.TempDir()
		first, owner = &fleet.Server{Name: "First"}, &fleet.Server{Name: "Signed up"}
	)
	defer github.Close()
	testkit.StartFleet(t, 1, first, owner)
	crawl := func(args ...string) {
		cmd := exec.Command(filepath.Join(testkit.Programs(t), "crawl"), args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GITHUB_REPOSITORY=club/list", "GITHUB_TOKEN=s3cret",
			"GITHUB_SERVER_URL="+github.URL, "GITHUB_API_URL="+github.URL+"/api")
		if output, err := cmd.CombinedOutput(); err != nil || bytes.Contains(output, []byte("warning")) {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	crawl("init", "--github", "--from", "rollcall-list/rollcall@"+strings.Repeat("a", 40))
	testkit.WriteFile(t, filepath.Join(dir, "seeds.txt"), []byte(first.Address.String()))
	// expect changes the issue, crawls, and looks at the page's rows.
	expect := func(change func(), rows int) {
		t.Helper()
		h.mu.Lock()
		change()
		h.mu.Unlock()
		crawl("--allow-private", "--geo=")
		s, err := outdir.ReadSnapshot(filepath.Join(dir, "out"))
		b.must(err)
		files := map[string][]byte{}
		for _, file := range s.Files {
			files[file.Name] = testkit.ReadFile(t, filepath.Join(dir, "out", file.Name))
		}
		b.host.serve(files)
		b.open("?q=signed")
		if b.counts("#rows tr", rows-1); len(s.Listed()) != rows {
			t.Fatalf("%d servers are listed, want %d", len(s.Listed()), rows)
		}
	}
	expect(func() {}, 1)

	b.open(lookUpOf(owner.Address.String()))
	b.mentions(".way-in", "The operator has to approve it.")
	response, err := http.Get(b.eval(`document.querySelector(".way-in a[href*='/issues/new']").href`))
	b.must(err)
	response.Body.Close()
	expect(func() {}, 1)
	expect(func() { h.labelled = true }, 2)
	expect(func() { h.open = false }, 2)
	expect(func() {
		path := filepath.Join(dir, "out", outdir.SnapshotName)
		testkit.WriteFile(t, path, []byte(testkit.Aged(string(testkit.ReadFile(t, path)), snapshot.RemovalWait)))
	}, 1)
}
