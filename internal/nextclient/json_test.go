package nextclient_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/rollcall-list/rollcall/internal/nextclient"
)

// What the client refuses is tested with its recorded answers, in serverlist and rules.
func TestValuesOutliveTheWalk(t *testing.T) {
	document, err := nextclient.ParseDocument([]byte("\ufeff { \"\\u0061\" : [ -0 , \"x\" , 1e0 ] , \"\" : null } "), 2)
	if err != nil {
		t.Fatal(err)
	}
	members := maps.Collect(document.Members())
	if !members[""].Present() || members["b"].Present() {
		t.Errorf("null must be present and a missing member absent: %v", members)
	}
	elements := slices.Collect(members["a"].Elements())
	if len(elements) != 3 {
		t.Fatalf("got %d elements", len(elements))
	}
	if n, ok := elements[0].Int32(); n != 0 || !ok {
		t.Errorf("-0: got %d, %v", n, ok)
	}
	if text, ok := elements[1].Text(); text != "x" || !ok {
		t.Errorf("got %q, %v", text, ok)
	}
	if _, ok := elements[2].Int32(); ok {
		t.Error("1e0 passed for an integer")
	}
}
