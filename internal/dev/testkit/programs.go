package testkit

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// ResolverVariable names the environment variable with the address of the name server that [Programs] ask.
const ResolverVariable = "ROLLCALL_TEST_RESOLVER"

var built struct {
	sync.Mutex
	dir string
}

// Programs returns the directory that holds the built crawl, publish, workflow and demo. Do not write to it.
//
// All packages share it, and the go command links only what has changed. The one addition to the programs is
// testdata/resolver.go, so that crawl asks no name server but the test's.
func Programs(t testing.TB) string {
	t.Helper()
	built.Lock()
	defer built.Unlock()
	if built.dir != "" {
		return built.dir
	}
	root := Root(t)
	dir := filepath.Join(root, ".cache", "programs")
	overlay := fmt.Sprintf(`{"Replace": {%q: %q}}`, filepath.Join(root, "cmd", "crawl", "resolver.go"),
		filepath.Join(root, "internal", "dev", "testkit", "testdata", "resolver.go"))
	overlayFile := filepath.Join(t.TempDir(), "overlay.json")
	WriteFile(t, overlayFile, []byte(overlay))
	lock := flock.New(dir + ".lock")
	if err := cmp.Or(os.MkdirAll(dir, 0o755), lock.Lock()); err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	Go(t, "build", "-ldflags=-s -w", "-overlay", overlayFile, "-o", dir+string(filepath.Separator), "./cmd/...")
	built.dir = dir
	return dir
}
