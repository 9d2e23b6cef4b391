package outdir

import (
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
)

func TestEveryWriterRemovesWhatKilledRunsLeft(t *testing.T) {
	for name, run := range map[string]func(dir string) error{
		"Lock": func(dir string) error {
			unlock, err := Lock(dir)
			if err == nil {
				unlock()
			}
			return err
		},
		"WriteFile": func(dir string) error { return WriteFile(filepath.Join(dir, "file"), nil) },
	} {
		dir := t.TempDir()
		alive, err := NewTempDir(dir, stagingPrefix)
		if err != nil {
			t.Fatal(err)
		}
		defer alive.Remove()
		stays := map[string]bool{
			filepath.Join(alive.Path, "0"):               true,
			filepath.Join(dir, stagingPrefix+"notes"):    true,
			filepath.Join(dir, stagingPrefix+"123"):      false,
			filepath.Join(dir, stagingPrefix+"456", "0"): false,
		}
		for path := range stays {
			if err := makeDir(filepath.Dir(path)); err != nil || os.WriteFile(path, nil, 0o600) != nil {
				t.Fatal("cannot write", path)
			}
		}
		if err := run(dir); err != nil {
			t.Fatal(err)
		}
		for path, want := range stays {
			if _, err := os.Stat(path); (err == nil) != want {
				t.Errorf("after %s, %s: %v", name, path, err)
			}
		}
	}
}

func TestWritersInOneDirectoryDoNotSweepEachOtherAway(t *testing.T) {
	dir := t.TempDir()
	var group sync.WaitGroup
	for writer := range 8 {
		group.Go(func() {
			for range 50 {
				if err := WriteFile(filepath.Join(dir, strconv.Itoa(writer)), nil); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	if entries, _ := os.ReadDir(dir); len(entries) != 8 {
		t.Errorf("there is %v", entries)
	}
}
