package main

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

// The samples are files of their own, because one is binary.
func TestListsAsOtherProjectsKeepThem(t *testing.T) {
	t.Parallel()
	testkit.Scripts(t, "testdata/lists", testkit.Commands{
		"reason": reasonCommand, "servers": serversCommand, "web": webCommand,
		"samples": func(ts *testscript.TestScript, _ bool, _ []string) {
			ts.Check(os.CopyFS(ts.MkAbs("."), os.DirFS("testdata/lists/samples")))
		},
	})
}
