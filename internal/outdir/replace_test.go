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
	for _, name := range []string{"a", "last", "lists/b", "lists/old", "theirs", stagedPrefix + "killed"} {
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

func TestReplaceIsAllOrNothing(t *testing.T) {
	dir := oldDirectory(t)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, c := range map[string]struct {
		ctx         context.Context
		last, stale string
	}{
		"cancelled":                     {cancelled, "last", "lists/old"},
		"a file in a directory's place": {t.Context(), "theirs/c", "lists/old"},
		"a directory in a file's place": {t.Context(), "lists", "lists/old"},
		"a directory with a stale name": {t.Context(), "last", "lists"},
	} {
		err := Replace(c.ctx, dir, newFiles(c.last), []string{c.stale})
		if got := listing(t, dir); err == nil || got != before {
			t.Errorf("%s: %v, and there is %s", name, err, got)
		}
	}
	err := Replace(t.Context(), dir, newFiles("last"), []string{"lists/old", "never there"})
	if got := listing(t, dir); err != nil || got != after {
		t.Errorf("%v, and there is %s", err, got)
	}
}

// replaceFailing returns each rename and sync that was tried. Those for whose number fails is true are refused.
func replaceFailing(t *testing.T, dir string, fails func(step int) bool) (steps []string, err error) {
	try := func(verb, path string, do func() error) error {
		name, _ := filepath.Rel(dir, path)
		if steps = append(steps, verb+" "+filepath.ToSlash(name)); fails(len(steps) - 1) {
			return errors.New("injected")
		}
		return do()
	}
	r := &replacement{
		dir:    dir,
		rename: func(from, to string) error { return try("rename", to, func() error { return os.Rename(from, to) }) },
		sync:   func(dir string) error { return try("sync", dir, func() error { return syncDir(dir) }) },
	}
	err = r.run(t.Context(), newFiles("last"), []string{"lists/old"})
	return steps, err
}

func TestEveryDirectoryIsSyncedBeforeTheLastFile(t *testing.T) {
	steps, err := replaceFailing(t, oldDirectory(t), func(int) bool { return false })
	if err != nil {
		t.Fatal(err)
	}
	others, last := slices.Index(steps, "rename lists/b"), slices.Index(steps, "rename last")
	for _, dir := range []string{".", "lists", "v1", "v1/servers"} {
		if !slices.Contains(steps[others:last], "sync "+dir) {
			t.Errorf("%s is not synced before the last file: %q", dir, steps)
		}
	}
	if !slices.Contains(steps[last:], "sync .") {
		t.Errorf("the last file's directory is not synced: %q", steps)
	}
}

func TestFailureAtAnyStepIsUndone(t *testing.T) {
	steps, _ := replaceFailing(t, oldDirectory(t), func(int) bool { return false })
	for doomed, name := range steps {
		dir := oldDirectory(t)
		_, err := replaceFailing(t, dir, func(step int) bool { return step == doomed })
		if got := listing(t, dir); got != before || !strings.Contains(fmt.Sprint(err), "injected; nothing was changed") {
			t.Errorf("at %s: %v, and there is %s", name, err, got)
		}
	}
}

func TestFailedUndoIsOwnedUpTo(t *testing.T) {
	_, err := replaceFailing(t, oldDirectory(t), func(step int) bool { return step >= 1 })
	if said := fmt.Sprint(err); !strings.Contains(said, "holds old and new") || strings.Contains(said, "nothing was changed") {
		t.Errorf("got %v", err)
	}
}
