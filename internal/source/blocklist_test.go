package source

import (
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rollcall-list/rollcall/pipeline"
)

const blockFile = "# spammers\r\n203.0.113.1\tredirects, added 2026\r\n203.0.113.2:27016 # cheats\r\n198.51.100.7/24\r\n" +
	"name: *boost* # adverts\r\ncs.example.org\r\nnonsense\r\n"

func TestBlockFileLimits(t *testing.T) {
	t.Parallel()
	env, _ := newEnv()
	path := filepath.Join(t.TempDir(), "blocks.txt")
	for want, content := range map[string]string{
		"limit of 16 MiB":        strings.Repeat("#", maxListBytes+1),
		"1000 host names":        strings.Repeat("cs.example.org\n", maxHostNames+1),
		"10000 unreadable lines": strings.Repeat("?\n", maxBadLines+1),
	} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		_, _, err := env.ReadBlocks(path, "")
		failsWith(t, err, want)
	}
}

func TestBlockLists(t *testing.T) {
	t.Parallel()
	env, warnings := newEnv()
	path := filepath.Join(t.TempDir(), "blocks.txt")
	if err := os.WriteFile(path, []byte(blockFile), 0o600); err != nil {
		t.Fatal(err)
	}
	blocks, hosts, err := env.ReadBlocks(path, "listed")
	failsWith(t, err, "")
	resolved, err := env.ResolveBlock(t.Context(), hosts[0])
	failsWith(t, err, "")
	prefix := netip.MustParsePrefix
	equal(t, "blocks", fmt.Sprint(append(blocks, resolved...)), fmt.Sprint([]pipeline.Block{
		{Prefix: prefix("203.0.113.1/32"), Reason: "redirects, added 2026"},
		{Prefix: prefix("203.0.113.2/32"), Port: 27016, Reason: "cheats"},
		{Prefix: prefix("198.51.100.0/24"), Reason: "listed"},
		{Name: "*boost*", Reason: "adverts"},
		{Prefix: prefix("203.0.113.9/32"), Reason: "listed", List: "cs.example.org"},
	}))
	equal(t, "warnings", *warnings, []string{path + ":7: " + errNoAddress.Error()})

	for content, want := range map[string]string{
		blockFile: "", "<html>Moved</html>": "none of its lines",
		strings.Repeat("name: x\n", maxPatterns+1): "limit",
		`{"error":"try later"}`:                    "none of its lines",
		strings.Repeat("10.0.0.1\n", maxBlocks+1):  "limit",
	} {
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, content) })
		blocks, err := env.FetchBlocks(t.Context(), url+"/?key=hidden", "")
		failsWith(t, err, want)
		if want == "" && (len(blocks) != 4 || !blocks[0].Remote || blocks[0].List != url+"/") {
			t.Errorf("got %+v", blocks)
		}
	}
}

// readBlocks returns the blocks as "where (reason)", joined by commas.
func readBlocks(content string) (blocks string, warnings []string, err error) {
	list := blockList{bad: complaints{input: "blocks.txt"}}
	err = list.read(strings.NewReader(content))
	list.bad.warnOfAll(func(err error) { warnings = append(warnings, err.Error()) })
	var all []string
	for _, b := range list.blocks {
		where := b.Name
		if b.Prefix.IsValid() {
			where = strings.TrimSuffix(strings.Replace(fmt.Sprint(b.Prefix, ":", b.Port), "/32", "", 1), ":0")
		}
		all = append(all, strings.TrimSuffix(where+" ("+b.Reason+")", " ()"))
	}
	return strings.Join(all, ", "), warnings, err
}

func TestBlocksThatAreUnderstood(t *testing.T) {
	for content, want := range map[string]string{
		"203.0.113.5  2025  # redirects":       "203.0.113.5 (2025  # redirects)",
		"203.0.113.5\t2025\tredirects":         "203.0.113.5 (2025\tredirects)",
		"203.0.113.5 27016":                    "203.0.113.5 (27016)",
		"203.0.113.5,27016,cheats":             "203.0.113.5:27016 (cheats)",
		"203.0.113.5;27016 # cheats":           "203.0.113.5:27016 (cheats)",
		"203.0.113.5 : 27016 cheats":           "203.0.113.5:27016 (cheats)",
		"203.0.113.5:0":                        "203.0.113.5",
		"203.0.113.5#spam":                     "203.0.113.5 (spam)",
		"203.0.113.5 - spam":                   "203.0.113.5 (- spam)",
		"203.0.113.5 redirects to 203.0.113.9": "203.0.113.5 (redirects to 203.0.113.9)",
		"203.0.113.5 # 203.0.113.9":            "203.0.113.5 (203.0.113.9)",
		"203.0.113.5 spam.example.org":         "203.0.113.5 (spam.example.org)",
		"203.0.113.0/24 ; SBL1":                "203.0.113.0/24 (SBL1)",
		"203.0.113.5, 203.0.113.9:27016 spam":  "203.0.113.5 (spam), 203.0.113.9:27016 (spam)",
		"203.0.113.5 198.51.100.0/24":          "203.0.113.5, 198.51.100.0/24",
		"203.0.113.8 - 203.0.113.16 farm":      "203.0.113.8/29 (farm), 203.0.113.16 (farm)",
		"203.0.113.8–203.0.113.15":             "203.0.113.8/29",
		"203.0.113.8 /29 farm":                 "203.0.113.8/29 (farm)",
		"203.0.113.8 / 29":                     "203.0.113.8/29",
		"203.0.113.8 255.255.255.248":          "203.0.113.8/29",
		"203.0.113.8,255.255.255.248,farm":     "203.0.113.8/29 (farm)",

		`name: "*boost*"`:             "*boost*",
		`name: '*a # b*' # adverts`:   "*a # b* (adverts)",
		`Name: “*boost*” adverts`:     "*boost* (adverts)",
		"name: *boost*\t# adverts":    "*boost* (adverts)",
		"name: *boost*\tadverts":      "*boost* (adverts)",
		"name: *boost* #adverts":      "*boost* (adverts)",
		"name: *boost* // adverts":    "*boost* (adverts)",
		"name: *boost*    adverts":    "*boost* (adverts)",
		"name: * Server #1":           "* Server #1",
		`name: "Best" server*`:        `"Best" server*`,
		"name: CS // Zombie, *, fun*": "CS // Zombie, *, fun*",

		"; 203.0.113.9; lifted\n203.0.113.5":                                     "203.0.113.5",
		"reason,port,ip\n\"a, b\",27016,203.0.113.5\nc,,198.51.100.0/24":         "203.0.113.5:27016 (a, b), 198.51.100.0/24 (c)",
		"ip;mask;note\n203.0.113.8;29;farm":                                      "203.0.113.8/29 (farm)",
		`{"list":[{"name":"x.example","ip":["203.0.113.5","198.51.100.0/24"]}]}`: "203.0.113.5, 198.51.100.0/24",
		`[{"reason":"spam","addr":"203.0.113.5:0"},"name: *boost*"]`:             "203.0.113.5 (spam), *boost*",
		"[]":                          "",
		steamBlockList:                "203.0.113.1, 203.0.113.2:27016",
		"\"serverblacklist\"\n{\n}\n": "",
	} {
		if got, warnings, err := readBlocks(content); got != want || warnings != nil || err != nil {
			t.Errorf("%q gave %q, %q, %v; want %q", content, got, warnings, err, want)
		}
	}
}

func TestBlocksThatAreNotUnderstoodAreNamed(t *testing.T) {
	for line, want := range map[string]string{
		"203.0.113.5 to 203.0.113.9":        "203.0.113.5",
		"203.0.113.5 -> 203.0.113.9":        "203.0.113.5",
		"203.0.113.5 (203.0.113.9)":         "203.0.113.5",
		"203.0.113.5,spam,203.0.113.9":      "203.0.113.5",
		"203.0.113.5 netmask 255.255.255.0": "203.0.113.5",
		"203.0.113.5 cs.example.org:27015":  "203.0.113.5",
		"203.0.113.5;27 016":                "203.0.113.5",
		"203.0.113.5 0.0.0.7":               "203.0.113.5",
		"203.0.113.5 / 5 reports":           "203.0.113.5",
		"203.0.113.5:27015, 27016":          "203.0.113.5:27015",
		"203.0.113.5, 203.0.113.300":        "203.0.113.5",
		"203.0.113.5 - 203.0.113.1":         "203.0.113.5",
		"198.51.100.5 - 203.0.113.1":        "198.51.100.5",
		"203.0.113.5 255.0.255.0":           "",
		"203.0.113.5 /33":                   "",
		"203.0.113.*":                       "",
		`name: "*boost*`:                    "",
		"name: # adverts":                   "",
		"http://u:hidden,x@example.org":     "",
	} {
		got, warnings, err := readBlocks("192.0.2.1\n" + line)
		got, _, _ = strings.Cut(strings.TrimLeft(strings.TrimPrefix(got, "192.0.2.1"), ", "), " (")
		if got != want || err != nil || len(warnings) != 1 || !strings.HasPrefix(warnings[0], "blocks.txt:2: ") || strings.Contains(warnings[0], "hidden") {
			t.Errorf("%q gave %q, %q, %v; want %q", line, got, warnings, err, want)
		}
	}
}

func FuzzBlockLines(f *testing.F) {
	fuzzLists(f, blockFile, "203.0.113.8 - 203.0.113.16, 192.0.2.0 /29 x\n192.0.2.0 255.255.0.0\nname: \"a\"\t# b")
}
