package report_test

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/internal/report"
	"github.com/rollcall-list/rollcall/snapshot"
)

func metrics(t *testing.T) string {
	var text strings.Builder
	err := report.WritePrometheus(&text, &snapshot.Status{
		GeneratedAt: time.Unix(2000, 0), Listed: 6, Answering: 4, Players: 31,
		Reasons:  map[snapshot.Reason]int{snapshot.ReasonOK: 4, snapshot.ReasonGrace: 2},
		Problems: []snapshot.Problem{{Code: snapshot.ProblemSourceFails, Since: time.Unix(1000, 0)}},
		Sources: []snapshot.SourceState{
			{Name: "example.org", Kind: "source", Entries: 1},
			{Name: "example.org", Kind: "source", Entries: 2, OK: true},
			{Name: "a\"} 1\nforged\\\xff", Kind: "witness", OK: true},
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestPrometheusSamples(t *testing.T) {
	const want = `rollcall_crawl_timestamp_seconds 2000
rollcall_listed_servers 6
rollcall_answering_servers 4
rollcall_players 31
rollcall_addresses{reason="grace"} 2
rollcall_addresses{reason="ok"} 4
rollcall_source_failing{kind="source",name="example.org"} 1
rollcall_source_failing{kind="witness",name="a\"} 1�forged\\�"} 0
rollcall_source_entries{kind="source",name="example.org"} 3
rollcall_source_entries{kind="witness",name="a\"} 1�forged\\�"} 0
rollcall_problems 1
rollcall_problem_start_timestamp_seconds{code="source-fails"} 1000
`
	got := ""
	for line := range strings.Lines(metrics(t)) {
		if line[0] != '#' {
			got += line
		}
	}
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestPromtoolAcceptsTheMetrics(t *testing.T) {
	cmd := exec.Command(testkit.Tool(t, "promtool"), "check", "metrics")
	cmd.Stdin = strings.NewReader(metrics(t))
	if output, err := cmd.CombinedOutput(); err != nil || len(output) > 0 {
		t.Errorf("promtool gave %v:\n%s", err, output)
	}
}
