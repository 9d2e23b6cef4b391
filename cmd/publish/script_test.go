package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rollcall-list/rollcall/internal/dev/targettest"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

func TestMain(m *testing.M) { testkit.RunSideBySide(m) }

func TestScripts(t *testing.T) {
	testkit.Scripts(t, "testdata/script", testkit.Commands{
		"serve": serve, "crontab": crontab,
	})
}

// TestHistory runs one script on every kind of target. Its command "target" makes one and sets $TARGET.
func TestHistory(t *testing.T) {
	targettest.Each(t, func(t *testing.T, newSite func() targettest.Site) {
		site := newSite()
		testkit.Scripts(t, "testdata/history", testkit.Commands{
			"target": func(ts *testscript.TestScript, _ bool, _ []string) { export(ts, site) },
		})
	})
}

// crontab FILE writes the job of the shipped crontab as a script for the test's directory.
func crontab(ts *testscript.TestScript, _ bool, args []string) {
	shipped, err := os.ReadFile(filepath.Join("..", "..", "deploy", "rollcall.cron"))
	ts.Check(err)
	table := string(shipped)
	if !strings.Contains(table, "\nSHELL=/bin/bash\n") || strings.Contains(table, "%") {
		ts.Fatalf("the job needs bash, and cron takes a %% for a line's end")
	}
	script := regexp.MustCompile(`(?m)^PATH=.*|^\d(\S* ){6}`).ReplaceAllString(table, "")
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(script, "/etc/rollcall", ".")), 0o644))
}

func export(ts *testscript.TestScript, site targettest.Site) {
	ts.Setenv("TARGET", site.Target().URL)
	ts.Setenv("AWS_ENDPOINT_URL", site.Target().Endpoint)
	for name, value := range testkit.AWSEnv() {
		ts.Setenv(name, value)
	}
}

// serve DIR serves a directory at $URL.
func serve(ts *testscript.TestScript, _ bool, args []string) {
	server := httptest.NewServer(http.FileServer(http.Dir(ts.MkAbs(args[0]))))
	ts.Defer(server.Close)
	ts.Setenv("URL", server.URL)
}
