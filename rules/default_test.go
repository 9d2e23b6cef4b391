package rules_test

import (
	"strings"
	"testing"

	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/rules"
)

type example struct {
	server rules.Server
	mode   string
}

func madeUpServers(t testing.TB) (examples []example) {
	t.Helper()
	for line := range strings.Lines(string(testkit.ReadFile(t, "testdata/names.txt"))) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			fields := append(strings.Split(line, " ; "), "Counter-Strike")
			server := rules.Server{Map: fields[1], Name: fields[2], Description: fields[3]}
			examples = append(examples, example{server, fields[0]})
		}
	}
	return examples
}

func TestDefaultOnMadeUpServers(t *testing.T) {
	set, modes := rules.Default(), map[string]bool{}
	for _, example := range madeUpServers(t) {
		modes[example.mode] = true
		if got := set.Match(example.server); got.Mode != example.mode {
			t.Errorf("%q: got %s by %s; want %s", example.server, got.Mode, got.Why, example.mode)
		}
	}
	if len(modes) != 16 {
		t.Errorf("the examples cover %d modes, want the client's 16", len(modes))
	}
}

func TestDefaultLoadsWithoutWarnings(t *testing.T) {
	if _, warnings, err := rules.Parse(testkit.ReadFile(t, "game_mode_rules.json")); err != nil || len(warnings) > 0 {
		t.Errorf("warnings %q, error %v", warnings, err)
	}
}

// Decided is what keeps a left-over cvar from changing a server's mode.
func TestDefaultLeavesOnlyUnclearServersToCvars(t *testing.T) {
	set := rules.Default()
	for name, want := range map[string]bool{
		"Classic Public": true, "Public + Bhop": true, "no zombies": true, "Surf + Deathrun": true,
		"Night Owls": false, "Night Owls + Bhop": false, "Night Owls, no AWP": false, "Only Dust2": false,
		"Night Owls + Double Jump": false, "Night Owls + Multijump": false, "GG.WP": false,
	} {
		if got := set.Match(rules.Server{Name: name, Map: "de_dust2"}); got.Decided != want {
			t.Errorf("%q: got %+v", name, got)
		}
	}
}

func BenchmarkMatch(b *testing.B) {
	set, examples := rules.Default(), madeUpServers(b)
	for i := range examples {
		examples[i].server.Name += " | Free VIP | 1000 FPS | example.org" // near the engine's 63 bytes
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		set.Match(examples[i%len(examples)].server)
	}
}
