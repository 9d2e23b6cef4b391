package outdir

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"
)

// leave makes a directory with a file in it, as a killed run leaves one.
func leave(t *testing.T, dir string, age time.Duration) {
	then := time.Now().Add(-age)
	if err := errors.Join(WriteFile(filepath.Join(dir, "0"), nil), os.Chtimes(dir, then, then)); err != nil {
		t.Fatal(err)
	}
}

func TestLockRemovesWhatAKilledRunStaged(t *testing.T) {
	dir := t.TempDir()
	leave(t, filepath.Join(dir, stagingName), 0)
	unlock, err := Lock(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer unlock()
	if _, err := os.Stat(filepath.Join(dir, stagingName)); err == nil {
		t.Error("the staged files are still there")
	}
}

func TestWriteFileRemovesOnlyAbandonedDirectories(t *testing.T) {
	dir := t.TempDir()
	leave(t, filepath.Join(dir, ".rollcall-temp-1"), 7*time.Hour)
	leave(t, filepath.Join(dir, ".rollcall-temp-2"), 25*time.Hour)
	leave(t, filepath.Join(dir, ".rollcall-temp-notes"), 25*time.Hour)
	leave(t, filepath.Join(dir, "3"), 25*time.Hour)
	const want = ".rollcall-temp-1/ .rollcall-temp-1/0= .rollcall-temp-notes/ .rollcall-temp-notes/0= 3/ 3/0= file="
	err := WriteFile(filepath.Join(dir, "file"), nil)
	if got := listing(t, dir); err != nil || got != want {
		t.Errorf("%v, and there is %s", err, got)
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
