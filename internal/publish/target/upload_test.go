package target_test

import (
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/targettest"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/publish/target"
)

// MinIO takes an ETag in either form, so behind this filter it checks conditions as Ceph does.
func TestStoreThatTakesOnlyBareETags(t *testing.T) {
	targettest.Isolate(t)
	site := targettest.NewBucket(t, testkit.MinIO(t))
	var quoted atomic.Int64
	site.Intercept(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if r.Method == http.MethodPut && r.Header.Get("If-Match")+r.Header.Get("If-None-Match") == "" {
			t.Errorf("%s is written without a condition", r.URL.Path)
		}
		if strings.Contains(r.Header.Get("If-Match"), `"`) {
			quoted.Add(1)
			targettest.Refuse(w, http.StatusPreconditionFailed, "PreconditionFailed")
			return
		}
		store.ServeHTTP(w, r)
	})
	to := site.Target()
	apply(t, to, version("one"))
	if warnings := apply(t, to, version("two")).warnings; len(warnings) > 0 || quoted.Load() != 1 {
		t.Errorf("got warnings %v and %d refused writes, want none and 1", warnings, quoted.Load())
	}
	wantFiles(t, site, contents(version("two")))

	to.CacheControl = "max-age=5"
	apply(t, to, version("two"))
	if mustVisit(t, to, version("two")).states["servers.txt"] != target.Same {
		t.Error("a write that changes only a header was taken for done")
	}

	// Another publisher is still noticed: before the form is known, and after.
	for _, name := range []string{"servers.txt", "lists/eu.json"} {
		slower := mustVisit(t, to, version("late"))
		site.Put(name, "theirs")
		err := slower.Apply(t.Context(), version("late"), nil)
		if !errors.Is(err, target.ErrConflict) || site.Files()[name] != "theirs" {
			t.Errorf("%s: got %v, want ErrConflict and their file", name, err)
		}
	}
}

// Each request for one of the page's files is held back until three more have come, which a publisher that sends one
// at a time never does.
func TestManyFilesShareTheirRoundTrips(t *testing.T) {
	const together = 4
	files := []outdir.File{{Name: outdir.TextName}}
	var stale []string
	for i := range 18 * together {
		files = append(files, outdir.File{Name: fmt.Sprintf("page/%d.json", i)})
		stale = append(stale, fmt.Sprintf("page/old-%d.json", i))
	}
	for _, name := range []string{outdir.PageName, outdir.StatusName, outdir.SnapshotName} {
		files = append(files, outdir.File{Name: name})
	}

	var (
		mu      sync.Mutex
		changes []string // each write and delete as it begins, and again as it ends
		waiting int
		gate    = make(chan struct{})
		lonely  atomic.Bool
	)
	note := func(r *http.Request, name string) {
		mu.Lock()
		defer mu.Unlock()
		if r.Method == http.MethodPut || r.Method == http.MethodDelete {
			changes = append(changes, r.Method+" "+name)
		}
	}
	awaitOthers := func() {
		mu.Lock()
		opened := gate
		if waiting++; waiting%together == 0 {
			close(gate)
			gate = make(chan struct{})
		}
		mu.Unlock()
		select {
		case <-opened:
		case <-time.After(time.Minute):
			lonely.Store(true)
		}
	}
	site := standIn(t)
	site.Intercept(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		name := path.Base(r.URL.Path)
		ofPage := strings.Contains(r.URL.Path, "/page/")
		if ofPage {
			name = "page/*"
		}
		note(r, name)
		if ofPage && !lonely.Load() {
			awaitOthers()
		}
		note(r, name)
		store.ServeHTTP(w, r)
	})
	apply(t, site.Target(), files, stale...)
	wantFiles(t, site, contents(files))

	if lonely.Load() {
		t.Error("a request was sent alone")
	}
	mu.Lock()
	defer mu.Unlock()
	const want = "PUT servers.txt, PUT page/*, PUT index.html, PUT status.json, DELETE page/*, PUT snapshot.json"
	if got := strings.Join(slices.Compact(changes), ", "); got != want {
		t.Errorf("got the order %q, want %q", got, want)
	}
}
