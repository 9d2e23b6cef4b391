package outdir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// listing returns "name=content" for each file and "name/" for each directory, in order.
func listing(t *testing.T, dir string) string {
	var entries []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, name == ".":
		case entry.IsDir():
			entries = append(entries, name+"/")
		default:
			data, _ := os.ReadFile(filepath.Join(dir, name))
			entries = append(entries, name+"="+string(data))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(entries, " ")
}

const (
	before = "a=1 last=1 lists/ lists/b=1 lists/old=1 theirs=1"
	after  = "a=2 last=2 lists/ lists/b=2 theirs=1 v1/ v1/servers/ v1/servers/c=2"
)

func oldDirectory(t *testing.T) string {
	dir := t.TempDir()
	for _, name := range []string{"a", "last", "lists/b", "lists/old", "theirs"} {
		if err := WriteFile(filepath.Join(dir, name), []byte("1")); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func newFiles(last string) (files []File) {
	for _, name := range []string{"a", "v1/servers/c", "lists/b", last} {
		files = append(files, File{name, []byte("2")})
	}
	return files
}

func TestReplace(t *testing.T) {
	dir := oldDirectory(t)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	err := Replace(cancelled, dir, newFiles("last"), []string{"lists/old"})
	if got := listing(t, dir); err == nil || got != before {
		t.Errorf("cancelled: %v, and there is %s", err, got)
	}
	err = Replace(t.Context(), dir, newFiles("last"), []string{"lists/old", "never there", "nor/this"})
	if got := listing(t, dir); err != nil || got != after {
		t.Errorf("%v, and there is %s", err, got)
	}
}

func TestFailureLeavesWholeFilesAndTheOldLastOne(t *testing.T) {
	const want = "a=2 last=1 lists/ lists/b=1 lists/old=1 theirs=1"
	for name, c := range map[string]struct{ second, stale string }{
		"a file in a directory's place": {"theirs/c", "lists/old"},
		"a directory in a file's place": {"lists", "lists/old"},
		"a directory with a stale name": {"a", "lists"},
	} {
		dir, content := oldDirectory(t), []byte("2")
		files := []File{{"a", content}, {c.second, content}, {"last", content}}
		err := Replace(t.Context(), dir, files, []string{c.stale})
		if got := listing(t, dir); got != want || !strings.Contains(fmt.Sprint(err), "some may be old and some new") {
			t.Errorf("%s: %v, and there is %s", name, err, got)
		}
	}
}

func TestEveryDirectoryIsSyncedBeforeTheLastFile(t *testing.T) {
	dir, files := oldDirectory(t), newFiles("last")
	var synced []string
	r := replacement{dir: dir, staging: t.TempDir(), sync: func(path string) error {
		name, _ := filepath.Rel(dir, path)
		last, err := os.ReadFile(filepath.Join(dir, "last"))
		synced = append(synced, fmt.Sprintf("%s at %s", filepath.ToSlash(name), last))
		return err
	}}
	if err := errors.Join(r.stage(files), r.commit(files, nil)); err != nil {
		t.Fatal(err)
	}
	if want := []string{". at 1", "v1/servers at 1", "v1 at 1", "lists at 1", ". at 2"}; !slices.Equal(synced, want) {
		t.Errorf("got %q, want %q", synced, want)
	}
}
