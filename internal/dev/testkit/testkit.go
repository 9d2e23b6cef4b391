// Package testkit holds what the tests of several packages share. No program imports it.
package testkit

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"testing"
	"time"
)

// Root returns the directory that holds go.mod.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			t.Fatal("no go.mod above the test's directory")
		}
		dir = filepath.Dir(dir)
	}
}

// Shared returns the path of reference material that is other people's, and so lies in ../shared beside the repository.
func Shared(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(t), "..", "shared", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		skipUnlessRequired(t, "ROLLCALL_REQUIRE_SHARED", "../shared/"+name)
	}
	return path
}

// Tool returns the path of the first of the named programs that is installed.
func Tool(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	skipUnlessRequired(t, "ROLLCALL_REQUIRE_TOOLS", names[0])
	return ""
}

// skipUnlessRequired fails instead of skipping where .ci/run has promised the thing, so that CI omits no test.
func skipUnlessRequired(t testing.TB, promise, thing string) {
	t.Helper()
	if os.Getenv(promise) != "" {
		t.Fatalf("%s is missing, and %s is set", thing, promise)
	}
	t.Skipf("%s is missing", thing)
}

// ReadFile returns a file's content, or ends the test.
func ReadFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// WriteFile writes a file and makes its directory, or ends the test.
func WriteFile(t testing.TB, path string, data []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

// Thorough reports whether tests should try more kills, page looks and large inputs, as they do in .ci/run.
func Thorough() bool { return os.Getenv("ROLLCALL_THOROUGH") != "" }

// Amount returns how much of something a test tries.
func Amount(quick, thorough int) int {
	if Thorough() {
		return thorough
	}
	return quick
}

// RunSideBySide is the TestMain of a package whose tests mostly wait, so that more should run than there are cores.
func RunSideBySide(m *testing.M) {
	// The command line still wins, because it is parsed later.
	_ = flag.Set("test.parallel", strconv.Itoa(6*runtime.GOMAXPROCS(0)))
	m.Run()
}

var storedTime = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+Z`)

// Aged moves every time in a snapshot or a status back, as if that long had passed.
func Aged(stored string, span time.Duration) string {
	return storedTime.ReplaceAllStringFunc(stored, func(written string) string {
		at, _ := time.Parse(time.RFC3339Nano, written)
		return at.Add(-span).Format(time.RFC3339Nano)
	})
}
