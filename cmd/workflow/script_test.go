package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/targettest"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

func TestMain(m *testing.M) { testkit.RunSideBySide(m) }

func TestWorkflows(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the workflows run on Linux")
	}
	testkit.Tool(t, "bash")
	hubs := newHubs(t)
	testkit.Scripts(t, "testdata", testkit.Commands{
		"github":   hubs.start,
		"commit":   hubs.commit,
		"workflow": hubs.run,
		"age":      hubs.age,
		"backdate": hubs.backdate,
		"gunzip":   gunzip,
		"rude": func(ts *testscript.TestScript, _ bool, _ []string) {
			testkit.Serve(ts, &fleet.Server{Name: "x\n::error::y\r```\n<img src=x> [a](b)"})
		},
		"bucket": func(ts *testscript.TestScript, _ bool, _ []string) {
			bucket := targettest.NewBucket(t, targettest.StandIn(t))
			ts.Setenv("TARGET", bucket.Target().URL)
			ts.Setenv("ENDPOINT", bucket.Target().Endpoint)
			ts.Setenv("BUCKET_URL", bucket.URL())
		},
	})
}

// gunzip FILE prints a file's content.
func gunzip(ts *testscript.TestScript, _ bool, args []string) {
	content, err := gzip.NewReader(strings.NewReader(ts.ReadFile(args[0])))
	ts.Check(err)
	_, err = io.Copy(ts.Stdout(), content)
	ts.Check(err)
}

func TestActionlintAcceptsTheCaller(t *testing.T) {
	actionlint, crawl := testkit.Tool(t, "actionlint"), filepath.Join(testkit.Programs(t), "crawl")
	t.Chdir(t.TempDir())
	const caller = ".github/workflows/list.yml"
	for _, cmd := range []*exec.Cmd{exec.Command(crawl, "init", "--github", "--from", upstream+"@v1.0.0"), exec.Command(actionlint, caller)} {
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", cmd, err, output)
		}
	}
	if lines := bytes.Count(testkit.ReadFile(t, caller), []byte("\n")); lines > 25 {
		t.Errorf("it has %d lines", lines)
	}
}
