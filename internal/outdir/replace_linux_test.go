package outdir

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestDeniedRenameInASubdirectory(t *testing.T) {
	t.Chdir(oldDirectory(t))
	written := time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)
	if err := errors.Join(os.Chmod(".", 0o777), os.Chmod("lists", 0o555), os.Chtimes("a", written, written)); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = os.Chmod("lists", 0o755) }()

	// Nothing is denied to root, so this thread uses files as nobody. The old files are then another user's, and are kept by copying.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	_ = unix.Setfsuid(65534)
	err := Replace(t.Context(), ".", newFiles("last"), nil)
	_ = unix.Setfsuid(os.Geteuid())

	if !errors.Is(err, fs.ErrPermission) || !strings.Contains(err.Error(), "cannot write lists/b: permission denied; nothing was changed") {
		t.Errorf("got %v", err)
	}
	if got := listing(t, "."); got != before {
		t.Errorf("there is %s", got)
	}
	if info, err := os.Stat("a"); err != nil || !info.ModTime().Equal(written) {
		t.Errorf("the file that was put back has lost its time: %v, %v", info, err)
	}
}
