package main

import (
	"debug/buildinfo"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

func TestNoticesNameEveryModuleInThePrograms(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("releases are built on Linux")
	}
	path, script := filepath.Join(t.TempDir(), "notices"), filepath.Join(testkit.Root(t), ".github/scripts/notices.sh")
	// Reading the script ties the test's cached result to it.
	testkit.ReadFile(t, script)
	if output, err := exec.Command(testkit.Tool(t, "bash"), script, path).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	wanted := []string{"Mozilla Public License", "AWS SDK for Go\nCopyright", "The Go standard library", "flag-icons"}
	programs := testkit.Programs(t)
	for _, program := range []string{"crawl", "publish"} {
		info, err := buildinfo.ReadFile(filepath.Join(programs, program))
		if err != nil {
			t.Fatal(err)
		}
		for _, module := range info.Deps {
			wanted = append(wanted, "\n"+module.Path+" "+module.Version+": ")
		}
	}
	notices := string(testkit.ReadFile(t, path))
	for _, want := range wanted {
		if !strings.Contains(notices, want) {
			t.Errorf("%q is missing", want)
		}
	}
}
