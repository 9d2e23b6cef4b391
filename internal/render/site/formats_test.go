package site

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"go4.org/netipx"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/snapshot"
)

// The tests of this file hold the script's source against the Go that it has to agree with. They need no browser.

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

func decode[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// sameValues compares by text, so that 1 equals the 1.0 that JSON gives.
func sameValues(t *testing.T, want, got map[string]any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.FilterValues(func(a, b any) bool { _, isMap := a.(map[string]any); return !isMap },
		cmp.Comparer(func(a, b any) bool { return fmt.Sprint(a) == fmt.Sprint(b) }))); diff != "" {
		t.Error(diff)
	}
}

func TestScriptHasTheSameConstants(t *testing.T) {
	for _, c := range []struct {
		file, name string
		want       any
	}{
		{"data.js", "DATA_FORMAT", dataFormat},
		{"records.js", "HOST_CLASSES", hostClasses},
		{"topics.js", "CHANGES", changesTopic},
		{"topics.js", "FIRST_GROUPS", firstGroups},
		{"topics.js", "FIRST_OF_GROUP", firstOfGroup},
	} {
		if got := inScript(t, c.file, `const `+c.name+` = (.*);`); got != fmt.Sprintf("%#v", c.want) {
			t.Errorf("%s is %s, want %#v", c.name, got, c.want)
		}
	}
}

func TestScriptNamesTheRowsPositions(t *testing.T) {
	s := smallSnapshot()
	s.Servers = s.Servers[3:4]
	s.Servers[0].Humans = 7
	row := decode[struct {
		Servers [][]any `json:"servers"`
	}](t, renderByName(t, s, Options{})[listName]).Servers[0]
	positions := strings.Split(inScript(t, "data.js", `function toRow\(\[(.*?)\]`), ", ")
	if len(positions) != len(row) {
		t.Fatalf("the script takes %v from %v", positions, row)
	}
	got := map[string]any{}
	for i, name := range positions {
		got[name] = row[i]
	}
	sameValues(t, map[string]any{
		"address": "192.0.2.3:27015", "name": "Brains", "map": "zm_dust", "mode": "zombie", "country": "PL", "reason": "ok",
		"humans": 7, "bots": 2, "slots": 32, "uptime": 900, "password": 1,
	}, got)
}

// unpack reads a series of records, under the names that the script gives their fields.
func unpack(t *testing.T, series [][]any) (records []map[string]any) {
	numbers, texts := scriptList(t, "records.js", "RECORD_NUMBERS"), scriptList(t, "records.js", "RECORD_TEXTS")
	// JavaScript shifts 32 bits with a sign.
	if len(numbers) != numberFields || len(texts) != textFields || numberFields+textFields > 31 {
		t.Fatalf("the script has %d numbers and %d texts, and Go %d and %d", len(numbers), len(texts), numberFields, textFields)
	}
	var seen []any
	last := map[string]any{}
	for _, packed := range series {
		mask, values := int(packed[0].(float64)), packed[1:]
		last = maps.Clone(last)
		for i, name := range slices.Concat(numbers, texts) {
			if mask>>i&1 == 0 {
				continue
			}
			last[name], values = values[0], values[1:]
			if position, isNumber := last[name].(float64); !isNumber {
				seen = append(seen, last[name])
			} else if i >= len(numbers) {
				last[name] = seen[int(position)]
			}
		}
		records = append(records, last)
	}
	return records
}

type hostsFile struct {
	Count   int     `json:"count"`
	Servers [][]any `json:"servers"`
}

func TestScriptNamesTheRecordsFields(t *testing.T) {
	s := &snapshot.Snapshot{GeneratedAt: time.Now()}
	ago := func(minutes time.Duration) time.Time { return s.GeneratedAt.Add(-minutes * time.Minute) }
	add(s, "192.0.2.9:1", snapshot.ReasonPinned, "")
	add(s, "192.0.2.9:2", snapshot.ReasonPinned, "")
	original := add(s, "192.0.2.1:27015", snapshot.ReasonOK, "Name", snapshot.Signal{Code: "a", Count: 1, Of: 2}, snapshot.Signal{Code: "b", Count: 3})
	original.Humans, original.Doubted, original.Was, original.Uptime = 9, true, snapshot.ReasonGrace, snapshot.Uptime{UpSeconds: 3, WatchedSeconds: 4}
	original.Since, original.FirstSeen, original.LastSeen, original.LastOK = ago(50), ago(700), ago(5), ago(100)
	original.GameMode, original.Country, original.Handshake, original.Sources = "Surf", "PL", snapshot.HandshakeSteam, []string{"x", "y"}
	original.Busy, original.Exempt = &snapshot.Hours{-1, 125}, true
	for _, address := range []string{"192.0.2.2:27015", "192.0.2.2:27016"} {
		convict(add(s, address, snapshot.ReasonMirror, "Name", snapshot.Signal{Code: "mirror"}), netip.MustParseAddrPort("192.0.2.1:27015")).Fake.ConfirmedAt = ago(77)
	}
	other := add(s, "192.0.2.3:27015", snapshot.ReasonWrongGame, "")
	other.Folder, other.AppID, other.Protocol, other.Password = "czero", 80, 47, true

	records := unpack(t, decode[hostsFile](t, renderByName(t, s, Options{})[hostFileName(0)]).Servers)
	want := map[string]any{
		"ip": float64(0xC0000201), "port": 27015, "reason": "ok", "was": "grace", "evidence": "Evidence for 192.0.2.1:27015.", "signals": "a 1 2,b 3 0",
		"name": "Name", "map": "de_dust2", "players": 12, "slots": 32, "humans": 9, "place": 3, "uptime": 750, "doubted": 1, "exempt": 1,
		"since": 50, "firstSeen": 700, "lastSeen": 5, "listedFor": 600, "confirmed": -1,
		"mode": "Surf", "country": "PL", "handshake": "steam", "sources": "x, y", "busy": "-1,125" + strings.Repeat(",0", 22),
		"mirrorCount": 2, "mirrors": "192.0.2.2:27015,192.0.2.2:27016",
	}
	sameValues(t, want, records[2])
	sameValues(t, map[string]any{"name": "Name", "grounds": "mirror", "other": "192.0.2.1:27015", "confirmed": 77, "game": "80,47,czero", "password": 1}, map[string]any{
		"name": records[4]["name"], "grounds": records[4]["grounds"], "other": records[4]["other"], "confirmed": records[4]["confirmed"],
		"game": records[5]["game"], "password": records[5]["password"],
	})
}

func TestEachAddressIsInTheFileOfItsRemainder(t *testing.T) {
	s := largeSnapshot(500, 700)
	files, found := renderByName(t, s, Options{}), 0
	for index := range 4 {
		file := decode[hostsFile](t, files[hostFileName(index)])
		for _, record := range unpack(t, file.Servers) {
			found++
			if ip := int64(record["ip"].(float64)); file.Count != 4 || int(ip%hostClasses%4) != index {
				t.Fatalf("%d is in file %d of %d", ip, index, file.Count)
			}
		}
	}
	if found != len(s.Servers) {
		t.Errorf("found %d of %d servers", found, len(s.Servers))
	}
}

func TestScriptNamesWhatTopicsHold(t *testing.T) {
	file := decode[struct {
		Topics map[string][]map[string]any `json:"topics"`
	}](t, renderByName(t, smallSnapshot(), Options{})[topicsName])
	section := file.Topics["mirror"][0]
	members := strings.Split(inScript(t, "records.js", `toSection = \(\{ (.*?) \}\)`), ", ")
	if got := slices.Sorted(maps.Keys(section)); !slices.Equal(got, slices.Sorted(slices.Values(members))) {
		t.Fatalf("a section has %v, and the script takes %v", got, members)
	}
	group, got := section["groups"].([]any)[0].([]any), map[string]any{}
	for i, name := range strings.Split(inScript(t, "records.js", `groups\.map\(\(\[(.*?)\]`), ", ") {
		got[name] = group[i]
	}
	got["...records"] = unpack(t, [][]any{got["...records"].([]any)})[0]["name"]
	sameValues(t, map[string]any{"size": 1, "original": "192.0.2.1:27015", "...records": "Dust Forever 2"}, got)
}

func TestFilteredListHasABitForEachRow(t *testing.T) {
	s := largeSnapshot(10, 12)
	list := FilteredList{Name: "some", Servers: []netip.AddrPort{s.Servers[0].Address, s.Servers[2].Address, s.Servers[9].Address}}
	got := decode[struct {
		Lists []map[string]any `json:"lists"`
	}](t, renderByName(t, s, Options{Lists: []FilteredList{list}})[listName]).Lists[0]
	if want := base64.StdEncoding.EncodeToString([]byte{0b101, 0b10}); got["members"] != want {
		t.Errorf("got %v, want %s", got["members"], want)
	}
	for member := range strings.SplitSeq(inScript(t, "setup.js", `function listHolds\(\{ (.*?) \}`), ", ") {
		if _, ok := got[member]; !ok {
			t.Errorf("the script takes %s from %v", member, got)
		}
	}
}

func TestEveryCodeHasWords(t *testing.T) {
	for _, file := range []string{"words-en.js", "words-ru.js"} {
		for typeName, c := range map[string]struct{ table, entry string }{
			"Reason":     {"reasons", `\{\n +label: ".+",\n +why: ".+",\n +next: ".+",`},
			"SignalCode": {"signals", `\(.*\) => ..+.,`},
			"Handshake":  {"handshakes", `".+",`},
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

func TestScriptSortsReasonsAsTheSnapshotDoes(t *testing.T) {
	for constant, is := range map[string]func(snapshot.Reason) bool{
		"LISTED_REASONS": snapshot.Reason.IsListed, "SILENT_REASONS": snapshot.Reason.IsSilent, "FAKE_REASONS": snapshot.Reason.IsFake,
	} {
		list := scriptList(t, "evidence.js", constant)
		for _, code := range codesOf(t, "Reason") {
			if want := is(snapshot.Reason(code)); slices.Contains(list, code) != want {
				t.Errorf("%s in %s should be %v", code, constant, want)
			}
		}
	}
}

func TestScriptNamesOnlyCodesThatExist(t *testing.T) {
	for constant, typeName := range map[string]string{"NOT_ASKED_REASONS": "Reason", "QUOTED_REASONS": "Reason", "CIRCUMSTANCES": "SignalCode"} {
		codes := codesOf(t, typeName)
		for _, code := range scriptList(t, "evidence.js", constant) {
			if !slices.Contains(codes, code) {
				t.Errorf("%s has %s, which is no %s", constant, code, typeName)
			}
		}
	}
}

// A signal that is neither a proof nor a circumstance lowers a server's rank, and its owner is told what to do.
func TestEverySignHasARemedy(t *testing.T) {
	proofs := []string{"impossible-count", "farm", "mirror", "same-engine", "redirect", "canned-challenge", "frozen-roster"}
	others := slices.Concat(proofs, scriptList(t, "evidence.js", "CIRCUMSTANCES"))
	for _, file := range []string{"words-en.js", "words-ru.js"} {
		remedies := inScript(t, file, `(?s)\n  remedies: \{(.*?)\n  \},`)
		for _, code := range codesOf(t, "SignalCode") {
			if !slices.Contains(others, code) && !regexp.MustCompile(`\n    "?`+code+`"?: "`).MatchString(remedies) {
				t.Errorf("%s has no remedy for %s", file, code)
			}
		}
	}
}

func TestScriptKnowsWhichAddressesArePublic(t *testing.T) {
	var networks []netip.Prefix
	var probes []netip.Addr
	for _, text := range scriptList(t, "address.js", "NOT_PUBLIC") {
		network := netip.MustParsePrefix(text)
		last := netipx.PrefixLastIP(network)
		networks, probes = append(networks, network), append(probes, network.Addr().Prev(), network.Addr(), last, last.Next())
	}
	for i := range 1 << 16 {
		probes = append(probes, netip.AddrFrom4([4]byte{byte(i >> 8), byte(i), 0, 1}))
	}
	for _, ip := range probes {
		if special := slices.ContainsFunc(networks, func(n netip.Prefix) bool { return n.Contains(ip) }); ip.IsValid() && special == address.IsPublic(ip) {
			t.Fatalf("the script and package netscope differ on %s", ip)
		}
	}
}
