package site

import (
	"fmt"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go4.org/netipx"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/snapshot"
	"github.com/rollcall-list/rollcall/snapshot/findings"
)

// The tests of this file check that the script's constants and tables agree with the Go's. They need no browser.

// inScript returns the first group of a pattern in one of the script's files.
func inScript(t *testing.T, file, pattern string) string {
	t.Helper()
	source, err := assets.ReadFile("assets/js/" + file)
	match := regexp.MustCompile(pattern).FindSubmatch(source)
	if match == nil {
		t.Fatalf("%s has no %s (%v)", file, pattern, err)
	}
	return string(match[1])
}

func scriptList(t *testing.T, file, constant string) []string {
	t.Helper()
	return regexp.MustCompile(`[\w./-]+`).FindAllString(inScript(t, file, `const `+constant+` = \[([^\]]*)\]`), -1)
}

// codesOf returns the values of package snapshot's constants of one type.
func codesOf(t *testing.T, typeName string) (codes []string) {
	files, _ := filepath.Glob(filepath.Join(testkit.Root(t), "snapshot", "*.go"))
	for _, name := range files {
		source, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(`(?m)^\t\w+ +`+typeName+` = "(.+?)"`).FindAllSubmatch(source, -1) {
			codes = append(codes, string(match[1]))
		}
	}
	if len(codes) == 0 {
		t.Fatalf("package snapshot has no constant of type %s", typeName)
	}
	return codes
}

func TestScriptHasTheSameConstants(t *testing.T) {
	for _, c := range []struct {
		file, name string
		want       any
	}{
		{"data.js", "DATA_FORMAT", dataFormat},
		{"data.js", "HOST_FILES", hostFiles},
		{"topics.js", "FIRST_GROUPS", firstGroups},
		{"topics.js", "FIRST_OF_GROUP", firstOfGroup},
	} {
		if got := inScript(t, c.file, `const `+c.name+` = (.*);`); got != fmt.Sprintf("%#v", c.want) {
			t.Errorf("%s is %s, want %#v", c.name, got, c.want)
		}
	}
}

func TestEachCardIsInTheFileOfItsAddressAndOfThoseInItsName(t *testing.T) {
	w := newSim(recently)
	w.add("192.0.2.1:27015", "Plain", 0)
	w.add("192.0.2.2:27015", "Join 192.0.2.7:27015 or 192.0.2.10, not 1.6", 0)
	got := map[int][]string{}
	files := renderByName(t, w.crawl(0), Options{})
	for index := range hostFiles {
		var values []struct {
			Address string `json:"address"`
		}
		if err := json.Unmarshal(unzipped(t, files[hostFileName(index)]), &values); err != nil {
			t.Fatal(err)
		}
		for _, card := range values[1:] {
			got[index] = append(got[index], card.Address)
		}
	}
	want := map[int][]string{1: {"192.0.2.2:27015"}, 3: {"192.0.2.1:27015"}, 4: {"192.0.2.2:27015"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestEveryCodeHasWords(t *testing.T) {
	for _, file := range []string{"words-en.js", "words-ru.js"} {
		for typeName, c := range map[string]struct{ table, entry string }{
			"Reason":      {"reasons", `\{\n +label: ".+",\n +why: ".+",\n +next: ".+",`},
			"ProblemCode": {"problems", `\{\n +title: ".+",\n +remedy: ".+",`},
			"Handshake":   {"handshakes", `".+",`},
		} {
			table := inScript(t, file, `(?s)\n  `+c.table+`: \{(.*?)\n  \},`)
			for _, code := range codesOf(t, typeName) {
				if !regexp.MustCompile(`\n    "?` + code + `"?: ` + c.entry).MatchString(table) {
					t.Errorf("%s has no words for %s among its %s", file, code, c.table)
				}
			}
		}
	}
}

func TestEveryFindingHasWordsAndARemedyInBothLanguages(t *testing.T) {
	type words struct{ Says, SaysOfZero, Remedy string }
	var table struct {
		Signs, Proofs, Games map[string]struct{ En, Ru words }
	}
	if err := json.Unmarshal([]byte(findings.JSON), &table, json.MatchCaseInsensitiveNames(true)); err != nil {
		t.Fatal(err)
	}
	codes := slices.Concat(slices.Collect(maps.Keys(table.Signs)), slices.Collect(maps.Keys(table.Proofs)))
	if diff := cmp.Diff(codesOf(t, "SignalCode"), codes, cmpopts.SortSlices(strings.Compare)); diff != "" {
		t.Errorf("the table's signals differ from the snapshot's: %s", diff)
	}
	placeholders := func(w words) []string {
		return slices.Sorted(slices.Values(regexp.MustCompile(`\{\w+\}`).FindAllString(fmt.Sprint(w.Says, w.SaysOfZero, w.Remedy), -1)))
	}
	for _, section := range []map[string]struct{ En, Ru words }{table.Signs, table.Proofs, table.Games} {
		for key, e := range section {
			if slices.Contains([]string{e.En.Says, e.En.Remedy, e.Ru.Says, e.Ru.Remedy}, "") ||
				(e.En.SaysOfZero == "") != (e.Ru.SaysOfZero == "") || !slices.Equal(placeholders(e.En), placeholders(e.Ru)) {
				t.Errorf("%s lacks words, or its languages differ in their numbers", key)
			}
		}
	}
}

func TestScriptSortsReasonsAsTheSnapshotDoes(t *testing.T) {
	for constant, is := range map[string]func(snapshot.Reason) bool{
		"LISTED_REASONS": snapshot.Reason.IsListed,
		"SILENT_REASONS": snapshot.Reason.IsSilent,
		"FAKE_REASONS":   snapshot.Reason.IsFake,
	} {
		list := scriptList(t, "evidence.js", constant)
		for _, code := range codesOf(t, "Reason") {
			if want := is(snapshot.Reason(code)); slices.Contains(list, code) != want {
				t.Errorf("%s in %s should be %v", code, constant, want)
			}
		}
	}
}

func TestScriptNamesOnlyReasonsThatExist(t *testing.T) {
	for _, code := range scriptList(t, "evidence.js", "NOT_ASKED_REASONS") {
		if !slices.Contains(codesOf(t, "Reason"), code) {
			t.Errorf("%s is no reason", code)
		}
	}
}

func TestScriptKnowsWhichAddressesArePublic(t *testing.T) {
	var networks []netip.Prefix
	var probes []netip.Addr
	for _, text := range scriptList(t, "address.js", "NOT_PUBLIC") {
		network := netip.MustParsePrefix(text)
		last := netipx.PrefixLastIP(network)
		networks = append(networks, network)
		probes = append(probes, network.Addr().Prev(), network.Addr(), last, last.Next())
	}
	for i := range 1 << 16 {
		probes = append(probes, netip.AddrFrom4([4]byte{byte(i >> 8), byte(i), 0, 1}))
	}
	for _, ip := range probes {
		special := slices.ContainsFunc(networks, func(n netip.Prefix) bool { return n.Contains(ip) })
		if ip.IsValid() && special == address.IsPublic(ip) {
			t.Fatalf("the script and package address differ on %s", ip)
		}
	}
}
