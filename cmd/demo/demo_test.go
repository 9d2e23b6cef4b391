package main

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

func TestDemo(t *testing.T) {
	demo := exec.Command(filepath.Join(testkit.Programs(t), "demo"), "--exit")
	printed, err := demo.Output()
	if err != nil {
		t.Fatal(err)
	}
	output := string(printed)
	wanted := []string{
		"servers here are simulated", `verified http://127\.0\.0\.1:\d+/servers\.txt`, `"address" +"http://127\.0\.0\.1:\d+/servers\.txt"`,
		`40 ports +ok 40\n`, `  new copies with two seconds added +ok \(copied-players\) 10\n`, `The top of the list:\n +127\.`,
		`by sv_tags +ok 1\n`, `say unlisted +opted-out 1\n`, `source +pinned: gave 1, 1 listed`,
	}
	if fleet.HasWideLoopback() {
		wanted = append(wanted, `72 ports +farm 72\n`, `frozen rosters +fake \(frozen-roster\) 10\n`, `  redirects +redirect 9\n`,
			`query cache of minutes +ok 8\n`, `under five minutes +ok \(invented-players\) 50\n`,
			`farm that sorts first +farm \(sort-trick-host\) \d+\n`, `their second addresses +mirror \(same-engine\) 2\n`,
			`dropped \(redirect\): 2\n.*\(listed for 3d\)`)
	}
	for _, want := range wanted {
		if !regexp.MustCompile(want).MatchString(output) {
			t.Errorf("no %s in:\n%s", want, output)
		}
	}
}
