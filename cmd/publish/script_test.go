package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/targettest"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/snapshot"
)

func TestScripts(t *testing.T) {
	testkit.Scripts(t, "testdata/script", testkit.Commands{
		"serve": serve, "expand": expand, "crontab": crontab, "twins": twins,
	})
}

// TestHistory runs one script on every kind of target. Its command "target" makes one and sets $TARGET.
func TestHistory(t *testing.T) {
	programs := testkit.Programs(t)
	targettest.Each(t, func(t *testing.T, newSite func() targettest.Site) {
		site := newSite()
		testkit.ScriptsWith(t, programs, "testdata/history", testkit.Commands{
			"target":    func(ts *testscript.TestScript, _ bool, _ []string) { export(ts, site) },
			"firstseen": firstSeen,
		})
	})
}

func TestWorkflows(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the workflows run on Linux")
	}
	for _, tool := range []string{"bash", "curl", "git", "jq"} {
		testkit.Tool(t, tool)
	}
	hubs := &hubs{t: t}
	testkit.Scripts(t, "testdata/workflow", testkit.Commands{
		"github":    hubs.start,
		"commit":    hubs.commit,
		"workflow":  hubs.run,
		"expand":    expand,
		"firstseen": firstSeen,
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

// twins starts three servers on one port of three IP addresses. $S1 and $S2 have the same name.
func twins(ts *testscript.TestScript, _ bool, _ []string) {
	first := &fleet.Server{Name: "Ours", Address: fleet.IP(7, 7, 1)}
	testkit.Serve(ts, first)
	for i, name := range []string{"Ours", "Theirs"} {
		address := netip.AddrPortFrom(fleet.IP(7, 7, 2+i).Addr(), first.Address.Port())
		testkit.Serve(ts, &fleet.Server{Name: name, Address: address})
		ts.Setenv(fmt.Sprint("S", 2+i), address.String())
	}
	ts.Setenv("S1", first.Address.String())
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

// firstseen DIR prints each listed server of the snapshot in DIR with its first_seen, in the order of their addresses.
func firstSeen(ts *testscript.TestScript, _ bool, args []string) {
	s, err := outdir.ReadSnapshot(ts.MkAbs(args[0]))
	ts.Check(err)
	if s == nil {
		ts.Fatalf("%s has no snapshot", args[0])
	}
	listed := s.Listed()
	slices.SortFunc(listed, func(a, b snapshot.Server) int { return a.Address.Compare(b.Address) })
	for _, server := range listed {
		if server.FirstSeen.IsZero() {
			ts.Fatalf("%s has no first_seen", server.Address)
		}
		fmt.Fprintln(ts.Stdout(), server.Address, server.FirstSeen.Format(time.RFC3339Nano))
	}
}

// expand FROM TO copies a file, with the script's variables filled in.
func expand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o644))
}
