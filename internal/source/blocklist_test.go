package source

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/pipeline"
)

const (
	blockFile = "# spammers\r\n203.0.113.1\tredirects, added 2026\r\n203.0.113.2:27016 # hidden\r\n" +
		"198.51.100.7/24\r\nname: *boost*\tadverts\r\ncs.example.org\r\nhidden\r\n"
	blocksInFile = "203.0.113.1 (redirects, added 2026), 203.0.113.2:27016 (listed), 198.51.100.0/24 (listed), " +
		"*boost* (adverts)"
)

// readBlocks reads a file, and returns its blocks as "where (reason)", joined by commas.
func readBlocks(t *testing.T, content string) (blocks string, warnings []string, err error) {
	path := filepath.Join(t.TempDir(), "blocks.txt")
	testkit.WriteFile(t, path, []byte(expand(content)))
	env, warned := newEnv()
	found, _, err := env.ReadBlocks(path, "")
	return describeBlocks(found), *warned, err
}

func describeBlocks(blocks []pipeline.Block) string {
	var all []string
	for _, b := range blocks {
		where := b.Name
		if b.Prefix.IsValid() {
			where = strings.TrimSuffix(strings.Replace(fmt.Sprint(b.Prefix, ":", b.Port), "/32", "", 1), ":0")
		}
		all = append(all, strings.TrimSuffix(where+" ("+b.Reason+")", " ()"))
	}
	return strings.Join(all, ", ")
}

func TestBlockFileLimits(t *testing.T) {
	t.Parallel()
	for want, content := range map[string]string{
		"limit of 16 MiB":        "$A\n" + strings.Repeat("#", maxListBytes),
		"1000 host names":        "$A\n" + strings.Repeat("cs.example.org\n", maxHostNames+1),
		"10000 unreadable lines": "$A\n" + strings.Repeat("?\n", maxBadLines+1),
		"1000 name patterns":     strings.Repeat("name: x\n", maxPatterns+1),
		"250000 blocks":          strings.Repeat("$A:1\n", maxBlocks+1),
	} {
		got, _, err := readBlocks(t, content)
		failsWith(t, err, want)
		equal(t, "blocks past "+want, got, "")
	}
}

func TestABlockFile(t *testing.T) {
	env, warnings := newEnv()
	path := filepath.Join(t.TempDir(), "blocks.txt")
	testkit.WriteFile(t, path, []byte(blockFile))
	blocks, hosts, err := env.ReadBlocks(path, "listed")
	equal(t, "it has bad lines", errors.Is(err, ErrBadLines), true)
	resolved, faults := env.ResolveBlocks(t.Context(), [][]HostBlock{nil, hosts})
	failsWith(t, faults[1], "")
	equal(t, "blocks", describeBlocks(append(blocks, resolved[1]...)), blocksInFile+", 203.0.113.9 (listed)")
	equal(t, "warnings", *warnings, []string{"blocks.txt:7: " + errNoAddress.Error()})

	for _, unusable := range []string{path + ".gone", filepath.Dir(path)} {
		if _, _, err := env.ReadBlocks(unusable, ""); err == nil || strings.Contains(err.Error(), filepath.Dir(path)) {
			t.Errorf("%s gave %v", unusable, err)
		}
	}
}

func TestRemoteBlockLists(t *testing.T) {
	const whole, unframed, cut = "", "Connection: close", "Content-Length: 1000"
	for _, c := range []struct{ framing, body, want, wantErr string }{
		{whole, blockFile, blocksInFile, "unreadable lines (2)"},
		{whole, "$A", "203.0.113.1 (listed)", ""},
		{whole, "", "", ""},
		{whole, "# nobody\n", "", ""},
		{whole, `{"blocked":[]}`, "", ""},
		{whole, "hidden.example.org", "", "not looked up"},
		{whole, "Too many hidden requests", "", "no list"},
		{whole, "<!DOCTYPE html>\n<p>Your address:\n$A\n", "", "no list"},
		{whole, `["$A", "hidden`, "", "cut short"},
		{cut, "$A\n203.0.113.0/2", "", "ended early"},
		{unframed, "$A\n203.0.113.0/2", "203.0.113.1 (listed)", "unreadable lines (1)"},
		{unframed, "$A\n$B:27016", "203.0.113.1 (listed), 203.0.113.2:27016 (listed)", ""},
	} {
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			framing := cmp.Or(c.framing, fmt.Sprint("Content-Length: ", len(expand(c.body))))
			fmt.Fprintf(conn, "HTTP/1.1 200 OK\r\n%s\r\n\r\n%s", framing, expand(c.body))
		})
		env, warnings := newEnv()
		blocks, err := env.FetchBlocks(t.Context(), url+"/hidden?key=hidden", "listed")
		failsWith(t, err, c.wantErr)
		equal(t, c.body, describeBlocks(blocks), c.want)
		said := fmt.Sprint(err, *warnings)
		if strings.Contains(said, "hidden") || errors.Is(err, ErrBadLines) != (err != nil && c.want != "") {
			t.Errorf("%q said %s", c.body, said)
		}
	}
}

func TestOnlyAReasonIsPublished(t *testing.T) {
	for content, want := range map[string]string{
		"$A spam # hidden":                           "spam",
		"$A spam #1 hidden":                          "spam",
		"$A,spam// hidden":                           "spam",
		"$A see https://example.org/a":               "see https://example.org/a",
		"$A#hidden":                                  "",
		"ip,reporter\n$A,hidden":                     "",
		"ip,reporter\n$A hidden":                     "",
		"host;note\n$A;hidden":                       "",
		"# ip,reporter,reason\n$A,hidden,spam":       "spam",
		"ip,reason,contact\n$A,spam # hidden,hidden": "spam",
		"ip,port,reason\n$A, # hidden, hidden":       "",
		"ip,reporter,reason\n$A,Doe, hidden,spam":    "",
		"Adresse,Melder\n$A,hidden":                  "",
		"ip reporter\n$A hidden":                     "",
		`[{"ip":"$A","note":"hidden"}]`:              "",
		`{"$A":"hidden"}`:                            "",
		`{"$A":{"by":"hidden","reason":"spam"}}`:     "spam",
	} {
		got, warnings, err := readBlocks(t, content)
		if got != strings.TrimSuffix("203.0.113.1 ("+want+")", " ()") || err != nil ||
			strings.Contains(fmt.Sprint(warnings), "hidden") {
			t.Errorf("%q gave %q, %q, %v; want the reason %q", content, got, warnings, err, want)
		}
	}
}

func TestANumberThatMayBeAPortBlocksEveryPortWithAWarning(t *testing.T) {
	for content, want := range map[string]string{
		"$A,2025":             "203.0.113.1 (2025)",
		"$A\t2025\tredirects": "203.0.113.1 (2025 redirects)",
		"$A;27 016":           "203.0.113.1 (27 016)",
		"ip,puerto\n$A,27016": "203.0.113.1",
	} {
		got, warnings, err := readBlocks(t, content)
		if got != want || err != nil || len(warnings) != 1 || !strings.Contains(warnings[0], "every port is blocked") {
			t.Errorf("%q gave %q, %q, %v; want %q", content, got, warnings, err, want)
		}
	}
}

func TestBlocksThatAreUnderstood(t *testing.T) {
	for content, want := range map[string]string{
		"203.0.113.5  2025  # redirects":       "203.0.113.5 (2025)",
		"203.0.113.5 27016":                    "203.0.113.5 (27016)",
		"203.0.113.5,27016,cheats":             "203.0.113.5:27016 (cheats)",
		"203.0.113.5;27016 # cheats":           "203.0.113.5:27016",
		"203.0.113.5 : 27016 cheats":           "203.0.113.5:27016 (cheats)",
		"203.0.113.5:0":                        "203.0.113.5",
		"203.0.113.5 - spam":                   "203.0.113.5 (- spam)",
		"203.0.113.5 redirects to 203.0.113.9": "203.0.113.5 (redirects to 203.0.113.9)",
		"203.0.113.5 # 203.0.113.9":            "203.0.113.5",
		"203.0.113.5 spam.example.org":         "203.0.113.5 (spam.example.org)",
		"203.0.113.0/24 ; SBL1":                "203.0.113.0/24 (SBL1)",
		"203.0.113.5, 203.0.113.9:27016 spam":  "203.0.113.5 (spam), 203.0.113.9:27016 (spam)",
		"203.0.113.5 198.51.100.0/24":          "203.0.113.5, 198.51.100.0/24",
		"203.0.113.8 - 203.0.113.16 farm":      "203.0.113.8/29 (farm), 203.0.113.16 (farm)",
		"203.0.113.8–203.0.113.15":             "203.0.113.8/29",
		"203.0.113.8 /29 farm":                 "203.0.113.8/29 (farm)",
		"203.0.113.8 255.255.255.248":          "203.0.113.8/29",
		"203.0.113.8,255.255.255.248,farm":     "203.0.113.8/29 (farm)",

		`name: "*boost*"`:                    "*boost*",
		`name: '*a # b*' # hidden`:           "*a # b*",
		`Name: “*boost*” adverts`:            "*boost* (adverts)",
		"name: *boost*\t# hidden":            "*boost*",
		"name: *boost*\tadverts":             "*boost* (adverts)",
		"name: *boost* #hidden":              "*boost*",
		"name: *boost* // hidden":            "*boost*",
		"name: *boost*    adverts":           "*boost* (adverts)",
		"name: *boost* # hidden, *":          "*boost*",
		"name: *boost* #hidden\thidden":      "*boost*",
		`name: "Best # 1*" adverts # hidden`: "Best # 1* (adverts)",
		"name: *bo\u200bost\u00a0me*":        "*bo\u200bost\u00a0me*",
		"name: * Server #1":                  "* Server #1",
		`name: "Best" server*`:               `"Best" server*`,
		"name: CS // Zombie, *, fun*":        "CS // Zombie, *, fun*",

		"; 203.0.113.9; lifted\n203.0.113.5":                   "203.0.113.5",
		"reason,port,ip\n\"a, b\",27016,$A\nc,,$B/31":          "203.0.113.1:27016 (a, b), 203.0.113.2/31 (c)",
		"; nobody\n;$A;unbanned":                               "",
		`";$A;unbanned"`:                                       "",
		"ip,reason":                                            "",
		`{"ips":["$A",{"ip":"$B","reason":"b"}],"reason":"a"}`: "203.0.113.1 (a), 203.0.113.2 (b)",
		`[{"ips":[],"reason":"a"},{"ips":["$B"]}]`:             "203.0.113.2",
		"ip;mask;reason\n203.0.113.8;29;farm":                  "203.0.113.8/29 (farm)",
		`{"list":[{"name":"x.example","ip":["$A","$B/31"]}]}`:  "203.0.113.1, 203.0.113.2/31",
		`[{"reason":"spam","addr":"$A:0"},"name: *boost*"]`:    "203.0.113.1 (spam), *boost*",
		"[]":                          "",
		steamBlockList:                "203.0.113.1, 203.0.113.2:27016",
		"\"serverblacklist\"\n{\n}\n": "",
	} {
		if got, warnings, err := readBlocks(t, content); got != want || warnings != nil || err != nil {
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
		"203.0.113.5 0.0.0.7":               "",
		"203.0.113.5 / 29":                  "203.0.113.5",
		"hidden,203.0.113.5":                "",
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
		got, warnings, err := readBlocks(t, "192.0.2.1\n"+line)
		got, _, _ = strings.Cut(strings.TrimLeft(strings.TrimPrefix(got, "192.0.2.1"), ", "), " (")
		if got != want || !errors.Is(err, ErrBadLines) || len(warnings) != 1 ||
			!strings.HasPrefix(warnings[0], "blocks.txt:2: ") || strings.Contains(warnings[0], "hidden") {
			t.Errorf("%q gave %q, %q, %v; want %q", line, got, warnings, err, want)
		}
	}
}

func FuzzBlockLines(f *testing.F) {
	fuzzLists(f, "", blockFile, "$A - $X, 192.0.2.0 /29 x\n192.0.2.0 255.255.0.0\nname: \"a\"\t# b")
}
