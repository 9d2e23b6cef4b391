package rules_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/rules"
)

// TestLabelledServers scores the embedded rules on what real servers announced. The modes are model-labelled.
func TestLabelledServers(t *testing.T) {
	data, err := os.ReadFile(testkit.Shared(t, "data/servers-labelled.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	set, right, all := rules.Default(), 0, 0
	for line := range bytes.Lines(data) {
		var labelled struct {
			rules.Server
			Mode string
		}
		if err := json.Unmarshal(line, &labelled, json.MatchCaseInsensitiveNames(true)); err != nil {
			t.Fatal(err)
		}
		all++
		if got := set.Match(labelled.Server); got.Mode == labelled.Mode {
			right++
		} else {
			t.Logf("%q is labelled %s, and got %s by %s", labelled.Server, labelled.Mode, got.Mode, got.Why)
		}
	}
	t.Logf("%d of %d are right", right, all)
	if right < 562 {
		t.Error("want at least 562")
	}
}
