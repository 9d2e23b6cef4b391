package snapshot_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rollcall-list/rollcall/snapshot"
)

// cmd/crawl has the test of how much memory these take at full size.
func TestCostlyFilesAreRefused(t *testing.T) {
	many := func(element string, n int) string { return strings.Repeat(element+",", n-1) + element }
	server := func(members string) string { return `{"address":"203.0.113.1:1","reason":"ok",` + members + `}` }
	for content, want := range map[string]string{
		`"servers":[],"sources":[` + many("{}", 1e6) + `]}`:                        "beside its servers is over 2 MiB",
		`"servers":[` + server(`"sources":[`+many(`""`, 1e5)+`]`) + `]}`:           "server 1 is over 256 KiB",
		`"servers":[` + many(server(`"signals":[`+many("{}", 8e4)+`]`), 40) + `]}`: "over 280 MiB of memory",
	} {
		if _, err := snapshot.Read(strings.NewReader(head + content)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Older releases stored every dead address of the operator's own seeds, of which there can be a million.
func TestOnlyDeadAddressesAreLeftOutOfAVeryLongFile(t *testing.T) {
	var file strings.Builder
	file.WriteString(head + `"servers":[`)
	for i := range 300_010 {
		fmt.Fprintf(&file, `{"address":"11.%d.%d.%d:1","reason":"silent"},`, i>>16, i>>8&255, i&255)
	}
	file.WriteString(`{"address":"203.0.113.1:1","reason":"silent","last_seen":"2026-12-01T00:00:00Z"}]}`)
	s, err := snapshot.Read(strings.NewReader(file.String()))
	if err != nil || len(s.Servers) != 300_001 || !s.Servers[300_000].Answered() {
		t.Errorf("got an error or other servers: %v", err)
	}
}
