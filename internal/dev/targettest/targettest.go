// Package targettest makes targets of every kind for tests, looks into them without package target, and breaks them.
package targettest

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

// A Site is a new, empty target.
type Site interface {
	Target() config.Target
	// Files returns all that it holds.
	Files() map[string]string
	// Put writes a file, as somebody else would.
	Put(name, content string)
	// Break makes the site fail from a step on, counted from 0, of applying a change that touches these names in this
	// order. With landed, that step takes effect although it reports failure. Mend says whether the step was reached.
	Break(names []string, step int, landed bool) (mend func() (reached bool))
}

// Each runs a test on every kind of target. It may ask for as many sites as it needs.
func Each(t *testing.T, test func(t *testing.T, newSite func() Site)) {
	t.Run("directory", func(t *testing.T) { test(t, func() Site { return NewDirectory(t) }) })
	t.Run("git", func(t *testing.T) { test(t, func() Site { return NewRemote(t) }) })
	t.Run("s3", func(t *testing.T) { test(t, func() Site { return NewBucket(t, StandIn(t)) }) })
	t.Run("minio", func(t *testing.T) {
		server := testkit.MinIO(t)
		test(t, func() Site { return NewBucket(t, server) })
	})
}

// Isolate keeps the developer's own AWS and git settings out of a test, and turns the SDK's retries off.
func Isolate(t *testing.T) {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "GIT_") || name == "GITHUB_ACTIONS" {
			t.Setenv(name, "")
			must(t, os.Unsetenv(name))
		}
	}
	for name, value := range testkit.AWSEnv() {
		t.Setenv(name, value)
	}
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Chdir(t.TempDir())
}

// A Directory is a directory target.
type Directory struct {
	t    testing.TB
	Path string
}

// NewDirectory returns a site that does not exist yet.
func NewDirectory(t testing.TB) *Directory { return DirectoryAt(t, filepath.Join(t.TempDir(), "www")) }

// DirectoryAt returns any directory as a site.
func DirectoryAt(t testing.TB, path string) *Directory { return &Directory{t, path} }

func (d *Directory) Target() config.Target { return config.Target{URL: d.Path} }

func (d *Directory) Files() map[string]string {
	files := map[string]string{}
	if _, err := os.Stat(d.Path); err != nil {
		return files
	}
	must(d.t, fs.WalkDir(os.DirFS(d.Path), ".", func(name string, entry fs.DirEntry, err error) error {
		// On Windows the lock is a file.
		if err != nil || entry.IsDir() || name == ".lock" {
			return err
		}
		data, err := os.ReadFile(filepath.Join(d.Path, name))
		files[name] = string(data)
		return err
	}))
	return files
}

func (d *Directory) Put(name, content string) {
	path := filepath.Join(d.Path, name)
	must(d.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(d.t, os.WriteFile(path, []byte(content), 0o644))
}

// Break stands a full directory in the step's place, which not even root can rename over or remove.
// A rename that fails has not landed.
func (d *Directory) Break(names []string, step int, _ bool) func() bool {
	if step >= len(names) {
		return func() bool { return false }
	}
	name := names[step]
	old, existed := d.Files()[name]
	must(d.t, os.RemoveAll(filepath.Join(d.Path, name)))
	d.Put(name+"/obstacle", "")
	return func() bool {
		must(d.t, os.RemoveAll(filepath.Join(d.Path, name)))
		if existed {
			d.Put(name, old)
		}
		return true
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
