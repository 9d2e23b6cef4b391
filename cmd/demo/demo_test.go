package main

import (
	"regexp"
	"testing"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

func TestDemo(t *testing.T) {
	output := testkit.Go(t, "run", "./cmd/demo", "--exit")
	wanted := []string{
		"servers here are simulated", `verified http://127\.0\.0\.1:\d+/servers\.txt`, `"address" +"http://127\.0\.0\.1:\d+/servers\.txt"`,
		`40 ports +ok 40\n`, `  new copies with two seconds added +mirror \(copied-players\) 10\n`, `The top of the list:\n +127\.`,
	}
	if fleet.HasWideLoopback() {
		wanted = append(wanted, `72 ports +farm 72\n`, `frozen rosters +fake \(frozen-roster\) 10\n`, `  redirects +redirect 9\n`,
			`query cache of minutes +ok 8\n`, `invented for each query +ok \(invented-players\) 60\n`,
			`farm that sorts first +farm \(sort-trick-host\) \d+\n`, `their second addresses +mirror \(same-engine\) 2\n`,
			`dropped \(redirect\): 2\n.*\(listed for 3d\)`)
	}
	for _, want := range wanted {
		if !regexp.MustCompile(want).MatchString(output) {
			t.Errorf("no %s in:\n%s", want, output)
		}
	}
}
