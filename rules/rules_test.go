package rules_test

import (
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/internal/nextclient"
	"github.com/rollcall-list/rollcall/rules"
)

type hexText string

func (h *hexText) UnmarshalText(text []byte) error {
	decoded, err := hex.DecodeString(string(text))
	*h = hexText(decoded)
	return err
}

// A clientAnswer is a rule file with the modes that the client's own engine gave.
type clientAnswer struct {
	Title    string  `json:"title"`
	Rules    string  `json:"rules"`
	RulesHex hexText `json:"rules_hex"`
	Loads    bool    `json:"loads"`
	Servers  []struct {
		Name        string  `json:"name"`
		NameHex     hexText `json:"name_hex"`
		Map         string  `json:"map"`
		Description string  `json:"description"`
		Mode        string  `json:"mode"`
	} `json:"servers"`
}

func (a clientAnswer) file() []byte { return []byte(a.Rules + string(a.RulesHex)) }

func clientAnswers(t testing.TB) (all []clientAnswer) {
	t.Helper()
	for _, path := range []string{"testdata/modes.json", "testdata/modes-bytes.json"} {
		var answers []clientAnswer
		err := json.Unmarshal(testkit.ReadFile(t, path), &answers, json.RejectUnknownMembers(true))
		if err != nil || len(answers) == 0 {
			t.Fatalf("%s: %d answers: %v", path, len(answers), err)
		}
		all = append(all, answers...)
	}
	return all
}

func TestAgreesWithClient(t *testing.T) {
	for _, answer := range clientAnswers(t) {
		t.Run(answer.Title, func(t *testing.T) {
			set, _, err := rules.Parse(answer.file())
			if (err == nil) != answer.Loads {
				t.Fatalf("got error %v; the client loads it: %v", err, answer.Loads)
			}
			if err != nil {
				return
			}
			for _, s := range answer.Servers {
				server := rules.Server{Name: s.Name + string(s.NameHex), Map: s.Map, Description: s.Description}
				if got := set.Match(server); got.Mode != s.Mode {
					t.Errorf("%q: got %+v, want %q", server, got, s.Mode)
				}
			}
		})
	}
}

func TestMatchSaysWhy(t *testing.T) {
	set, _, err := rules.Parse([]byte(`{"default_game_mode": "Plain", "rules": ["skipped",
		{"game_mode": "Fox", "keywords": ["Fox*"]},
		{"game_mode": "Owl", "keywords": ["owl"], "maps": ["tree"]},
		{"game_mode": "", "maps": ["cave\u001b"]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	for server, want := range map[rules.Server]rules.Match{
		{Description: "foxes"}: {Mode: "Fox", Decided: true, Why: `rule 2 (Fox): "Fox*" in the description`},
		{Name: "owl", Map: "tree"}: {
			Mode: "Owl", Decided: true, Why: `rule 3 (Owl): "owl" in the name and "tree" in the map`,
		},
		{Map: "cave"}: {Decided: true, Why: `rule 4: "cave\x1b" in the map`},
		{Name: "owl"}: {Mode: "Plain", Why: "the default: no rule matches"},
		{Name: "fox", Map: "cave"}: {
			Mode: "Plain",
			Why:  `the default: a tie between rule 2 (Fox): "Fox*" in the name, and rule 4: "cave\x1b" in the map`,
		},
	} {
		if got := set.Match(server); got != want {
			t.Errorf("%q: got %+v, want %+v", server, got, want)
		}
	}
}

func TestWarnings(t *testing.T) {
	for rule, want := range map[string]string{
		`7`:                                   "rule 1 is skipped: it is not an object",
		`{"maps": ["a"]}`:                     `rule 1 is skipped: it has no string named "game_mode"`,
		`{"game_mode": "A B", "maps": ["a"]}`: `rule 1 is skipped: its "game_mode" "A B" is not 1 to 31`,
		`{"game_mode": "A", "keywords": "a"}`: `rule 1 (A) is skipped: neither "keywords" nor "maps"`,
		`{"game_mode": "A", "maps": ["a"], "priority": "1"}`: `rule 1 (A) is skipped: its "priority"`,
		`{"game_mode": "A", "maps": ["a"], "keywords": "b"}`: `rule 1 (A): "keywords" is not an array, ` +
			`so the rule is wider`,
		`{"game_mode": "A", "maps": ["*"], "keywords": ["b"]}`: `rule 1 (A): "maps" holds no word, ` +
			`so the rule is wider`,
		`{"game_mode": "A", "maps": ["a", 1, "狐"]}`: `rule 1 (A): "maps" loses 2 of 3 entries, ` +
			`first entry 2`,
		`{"game_mode": "A", "map": ["a"], "keywords": ["b"]}`: `rule 1 (A): "map" is ignored; ` +
			`the client knows only "maps"`,
	} {
		_, warnings, err := rules.Parse([]byte(`{"rules": [` + rule + `]}`))
		if err != nil || len(warnings) != 1 || !strings.HasPrefix(warnings[0], want) {
			t.Errorf("%s: got %q, %v; want %q", rule, warnings, err, want)
		}
	}
	if _, warnings, _ := rules.Parse([]byte(`{"default_game_mode": "A B", "rules": []}`)); len(warnings) != 1 {
		t.Errorf("a bad default: got %q", warnings)
	}
}

// bothParsers returns the errors of Parse and ParseCvars, which take the same JSON.
func bothParsers(file string) [2]error {
	_, _, rulesErr := rules.Parse([]byte(file))
	_, cvarsErr := rules.ParseCvars([]byte(file))
	return [2]error{rulesErr, cvarsErr}
}

func TestErrorsNameTheCause(t *testing.T) {
	for file, want := range map[string]string{
		"":                                "empty",
		"\xff\xfe{\x00}\x00":              "UTF-16; it must be saved as UTF-8",
		"{\"rules\":\n[\"\xe7\xee\"]}":    "line 2: invalid UTF-8",
		"{\"rules\": [\r\n{},\r\n]}":      "trailing commas",
		"{\"rules\": [],\n\"rules\": []}": "line 2: duplicate",
		`{"rules": [[[[[[[[]]]]]]]]}`:     "deeper than 8",
		`{}`:                              `array named "rules"`,
	} {
		for _, err := range bothParsers(file) {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %v, want %q", file, err, want)
			}
		}
	}
}

func TestFileSizeLimit(t *testing.T) {
	const file = "\ufeff{\"rules\": []}\r\n"
	full := file + strings.Repeat(" ", 1<<20-len(file))
	if errs := bothParsers(full); errs != [2]error{} {
		t.Errorf("at the limit: %v", errs)
	}
	for _, err := range bothParsers(full + " ") {
		if err == nil || !strings.Contains(err.Error(), "1 MiB") {
			t.Errorf("past the limit: %v", err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, answer := range clientAnswers(f) {
		f.Add(answer.file(), "fox owl", "cave")
	}
	f.Fuzz(func(t *testing.T, file []byte, name, mapName string) {
		set, _, err := rules.Parse(file)
		if err != nil {
			return
		}
		asName := set.Match(rules.Server{Name: name, Map: mapName})
		asDescription := set.Match(rules.Server{Description: "[" + name + "]", Map: mapName})
		if asName.Mode != asDescription.Mode || asName.Mode != "" && !nextclient.ValidMode(asName.Mode) {
			t.Errorf("as a name: %+v; as a description in brackets: %+v", asName, asDescription)
		}
	})
}

func Example() {
	set, cvars := rules.Default(), rules.DefaultCvars()
	published := map[string]string{"zp_version": "4.3"}
	for _, name := range []string{"Deathrun + Bhop", "Classic Public", "Night Owls"} {
		server := rules.Server{Name: name, Map: "de_dust2", Description: "Counter-Strike"}
		match := set.Match(server)
		if !match.Decided {
			if byCvars := cvars.Match(server, published); byCvars.Decided {
				match = byCvars
			}
		}
		fmt.Printf("%s: %s\n", name, match.Mode)
	}
	// Output:
	// Deathrun + Bhop: Deathrun
	// Classic Public: Public
	// Night Owls: Zombie
}
