package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/rollcall-list/rollcall/pipeline"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func failsWith(t *testing.T, err error, words string) {
	t.Helper()
	if (err == nil) != (words == "") || err != nil && !strings.Contains(err.Error(), words) {
		t.Errorf("the error is %v, want one with %q", err, words)
	}
}

type fakeDNS struct{}

func (fakeDNS) LookupNetIP(ctx context.Context, _, host string) ([]netip.Addr, error) {
	if strings.HasSuffix(host, "slow.example.org") {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	if host == "cs.example.org" {
		return []netip.Addr{netip.MustParseAddr("::ffff:203.0.113.9")}, nil
	}
	return nil, &net.DNSError{IsNotFound: true}
}

func newEnv() (Env, *[]string) {
	var (
		mu       sync.Mutex
		warnings []string
	)
	return Env{Resolver: fakeDNS{}, Hosts: &HostBook{Resolver: fakeDNS{}, AllowPrivate: true}, Warn: func(err error) {
		mu.Lock()
		defer mu.Unlock()
		warnings = append(warnings, err.Error())
	}}, &warnings
}

func joined(h pipeline.Harvest) string { return strings.Trim(fmt.Sprint(h.Addresses), "[]") }

// expand writes out $A and $B, the two addresses that most files list, and $X, which none does.
func expand(text string) string {
	return strings.NewReplacer("$A", "203.0.113.1", "$B", "203.0.113.2", "$X", "203.0.113.66").Replace(text)
}

func readSeeds(t *testing.T, content string) (addresses string, warnings []string, err error) {
	return readSeedsAt(t, "/home/hidden/seeds.txt", expand(content))
}

func readSeedsAt(t *testing.T, path, content string) (addresses string, warnings []string, err error) {
	env, warned := newEnv()
	seeds, err := env.ReadSeeds(path, path, strings.NewReader(content))
	if err != nil {
		return "", *warned, err
	}
	if seeds.Empty() {
		return "", *warned, ErrNoSeeds
	}
	harvest, err := seeds.Fetch(t.Context())
	return joined(harvest), *warned, errors.Join(err, harvest.Fault)
}

func TestSeedLines(t *testing.T) {
	const other, usual, named = "203.0.113.5:27016", "203.0.113.5:27015", "203.0.113.9:27016"
	for line, want := range map[string]string{
		"203.0.113.5:27016":                                other,
		"203.0.113.5":                                      usual,
		"203.000.113.005:027016":                           other,
		"\u00a0 203.0.113.5:27016\u200b\t":                 other,
		"203.0.113.5 : 27016":                              other,
		"CS.Example.org:27016":                             named,
		"cs.example.org # ours":                            "203.0.113.9:27015",
		"connect 203.0.113.5:27016":                        other,
		`connect "203.0.113.5:27016"; password x`:          other,
		"Connect cs.example.org:27016;password x":          named,
		"steam://connect/203.0.113.5:27016/secret":         other,
		"steam://connect/cs.example.org:27016 label":       named,
		"203.0.113.5:27016#label":                          other,
		"203.0.113.5:27016//label":                         other,
		"203.0.113.5:27016 // was 203.0.113.6:1":           other,
		"203.0.113.5:27016 moved from 203.0.113.6:27":      other,
		"203.0.113.5:27016 www.example.org":                other,
		"203.0.113.5 1000 FPS":                             usual,
		"203.0.113.5,32,slots":                             usual,
		"Server #1: 203.0.113.5:27016":                     other,
		"1. 203.0.113.5:27016":                             other,
		"- cs.example.org:27016":                           named,
		`"203.0.113.5:27016","Dust, only"`:                 other,
		"Dust only;203.0.113.5;27016;DE":                   other,
		"203.0.113.5\t27016.0":                             other,
		"203.0.113.5 27016":                                other,
		"Site.example Furien #2,203.0.113.5:27016":         other,
		"Dust only;cs.example.org;27016":                   named,
		"203.0.113.5:27016,27016,Dust":                     other,
		"Dust (203.0.113.5:27016)":                         other,
		"203.0.113.5:27016, 2019":                          other,
		"203.0.113.5 since 2019":                           usual,
		"203.0.113.5, 2019-05-01":                          usual,
		"203.0.113.5,Dust,27015":                           usual,
		"203.0.113.5,7777":                                 "203.0.113.5:7777",
		"203.0.113.5:2019":                                 "203.0.113.5:2019",
		"cs.example.org was 203.0.113.5:27016":             "203.0.113.9:27015",
		"cs.example.org,27016":                             named,
		"203.0.113.5:27016 / 32 slots":                     other,
		"203.0.113.5 27016 Dust only":                      other,
		"203.0.113.5:27016,Dust,1.1.2.7":                   other,
		"1.1.2.7,Dust,203.0.113.5:27016":                   other,
		`"Was 203.0.113.6:27015 once",203.0.113.5:27016`:   other,
		`"#1 Public",203.0.113.5:27016`:                    other,
		"[{CS}] Dust 203.0.113.5:27016":                    other,
		"connect 203.0.113.5; connect 203.0.113.5:27016":   usual + " " + other,
		"203.0.113.5,27015,203.0.113.5,27016":              usual + " " + other,
		strings.Repeat("203.0.113.5:27015, ", 100) + other: usual + " " + other,
		"203.0.113.5:27015, cs.example.org:27016":          usual + " " + named,
		"203.0.113.5:27015, 203.0.113.5:27016":             usual + " " + other,
	} {
		got, warnings, err := readSeeds(t, line)
		if got != want || warnings != nil || err != nil {
			t.Errorf("%q gave %q, %q, %v; want %q", line, got, warnings, err, want)
		}
	}
}

// Each file gives 203.0.113.1:27015 and nothing else, names its second line, and counts as not read whole.
func TestLinesThatAreNotUnderstood(t *testing.T) {
	for cause, lines := range map[string][]string{
		"has no address": {
			"hidden words", "203.0.113", "[2001:db8::1]:27015", "https://example.org/hidden", "203,0,113,2",
			"http://u:hidden,x@example.org", "hidden $B", "Build 1.1.2.7",
		},
		"is no address": {
			"203.0.113.256 hidden", "203.0.113.0/24", "$B /29", "$A, 203.0.113.300", "203.0.113.300, $A",
		},
		"has no port":    {"$B:65536", "$B:0", "$B:", "$B:hidden", "$B:27015-27020"},
		"port is no":     {"$B,99999"},
		"port or a year": {"$B, 2019", "$B 2024", "hidden;$B;1999;x", `"$B","2019.0"`, "$A, $B, 2019"},
		"could be its port": {
			"27016,hidden,$B", "$B (port 27016)", `hidden,$B,"27,016"`, "x;$B;2,7016E+04", "$B,hidden,27016",
		},
		"another address or port": {
			"$A - $B", "$A and $B:27016", "$A hidden, $B zombie", "$A a $B b $X", "$A - 20", "$A:27015,16,17",
			"$A:27015 / 16", "$A:27015, 27016", "$A : 7777", "$A, hidden.example.org", "hidden.example.org, $A",
			"$A:27015,x,b.example.org:27016", `{a:"$A:27015"}, {a:"$B:27015"}`,
		},
		"longer than 16 KiB": {strings.Repeat("$B:27015, ", 2000)},
	} {
		for _, line := range lines {
			got, warnings, err := readSeeds(t, "$A\n"+line+"\n")
			said := strings.Join(warnings, "\n")
			if got != "203.0.113.1:27015" || fmt.Sprint(err) != "it has 1 unreadable line" ||
				!strings.HasPrefix(said, "seeds.txt:2: ") || !strings.Contains(said, cause) ||
				strings.Contains(said, "hidden") {
				t.Errorf("%.60q gave %q, %q, %v; want %q", line, got, said, err, cause)
			}
		}
	}
}

func TestANameThatLooksLikeACommentIsAWarning(t *testing.T) {
	got, warnings, err := readSeeds(t, "name,ip\nDust,$A\n#1 Public,$B\n# 2 Old,$X")
	failsWith(t, err, "")
	equal(t, "addresses", got, "203.0.113.1:27015")
	equal(t, "warnings", warnings, []string{"seeds.txt:3: " + rankRemark.Error()})
}

func TestAFileOfAmbiguousLinesIsASourceThatFails(t *testing.T) {
	got, warnings, err := readSeeds(t, "$A, 2019\n$B, 2024")
	equal(t, "addresses", got, "")
	equal(t, "warnings", len(warnings), 2)
	failsWith(t, err, "it has 2 unreadable lines")
}

func TestSeedFilesAsTheyAreSaved(t *testing.T) {
	const clean = "203.0.113.1:27015\n; 203.0.113.7\n203.0.113.2:27016 Паблик\n203.0.113.1\n0.0.0.0:0\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for name, content := range map[string]string{
		"clean": clean, "CRLF": crlf, "CR": strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16LE": little, "UTF-16BE": big,
		"two marked files joined": "\uFEFF203.0.113.1\n\uFEFF" + clean,
		"Windows-1251":            strings.ReplaceAll(clean, "Паблик", "\xcf\xe0\xe1"),
		"empty cells":             ",,\n" + clean + ";;\n\x1a",
		"a final zero byte":       clean + "\x00",
		"rules":                   "-----\n" + clean + "=====",
		"the extended layout":     "\uFEFF" + `[{"address":"$A:27015","country":"DE"},{"address":"$B:27016"}]`,
		"a port column anywhere":  "Port;Year;IP;Since\n;2004;$A\n\"27 016,0\";2005;$B;2006\n",
		"JSON after a comment":    "// ours\n" + `[{"address":"$A:27015"},{"address":"$B:27016"}]`,
		"JSON strings":            `["203.0.113.1", "203.0.113.2:27016"]`,
	} {
		got, warnings, err := readSeeds(t, content)
		if got != "203.0.113.1:27015 203.0.113.2:27016" || warnings != nil || err != nil {
			t.Errorf("%s gave %q, %q, %v", name, got, warnings, err)
		}
	}
}

func TestFilesThatAreRefusedInOneLine(t *testing.T) {
	const formats = "the formats are"
	for content, want := range map[string]string{
		"":                              "no address",
		"# nothing yet\n":               "no address",
		"[]":                            "no address",
		"[\n" + `{"address":"$A"},`:     "cut short on line 2",
		"203.0.113":                     "(line 1: it has no address",
		"hidden words":                  formats,
		"PK\x03\x04\x00\x00hidden":      formats,
		"$A\n$B\x00\x00\x00:27016":      formats,
		"1\x00.\x002\x00":               formats,
		"[a]\nip = $A\nport = 27016":    formats,
		"s1 = $A:27015\nhidden = $B":    formats,
		"- $A\n- ip: $B\n  port: 27016": formats,
		"<html><pre>\n$A:27015\n":       formats,
		"<server>\n<ip>$A</ip>\n<port>27016</port>":               formats,
		"INSERT INTO hidden VALUES\n(1,'$A',27016),\n(2,'$B',1);": formats,
	} {
		got, warnings, err := readSeeds(t, content)
		failsWith(t, err, want)
		if said := fmt.Sprint(err); got != "" || warnings != nil || strings.ContainsAny(said, "\n\x00") ||
			strings.Contains(said, "hidden") {
			t.Errorf("%q gave %q, %q, %v", content, got, warnings, err)
		}
	}
}

// The clock is simulated, so the times are exact.
func TestLookUpsThatHangAreGivenUp(t *testing.T) {
	for names, want := range map[int]time.Duration{1: 10 * time.Second, maxHostNames: time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			env, _ := newEnv()
			file := "203.0.113.1"
			for i := range names {
				file += fmt.Sprintf("\nn%d.slow.example.org", i)
			}
			slow, _ := env.ReadSeeds("", "", strings.NewReader(file))
			start := time.Now()
			harvest, err := slow.Fetch(t.Context())
			equal(t, "it has a fault, but has not failed", harvest.Fault != nil && err == nil, true)
			equal(t, "the wait", time.Since(start), want)
			equal(t, "addresses", joined(harvest), "203.0.113.1:27015")
		})
	}
}

func TestAllBlockedHostNamesShareOneMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		env, _ := newEnv()
		hosts := make([]HostBlock, 400)
		for i := range hosts {
			hosts[i].Address.Host = fmt.Sprint(i, ".slow.example.org")
		}
		start := time.Now()
		_, faults := env.ResolveBlocks(t.Context(), [][]HostBlock{hosts[:200], hosts[200:]})
		equal(t, "the wait", time.Since(start), time.Minute)
		failsWith(t, faults[1], "could not be looked up")
	})
}

type endless struct{}

var endlessLine = bytes.Repeat([]byte{'x'}, 4096)

func (endless) Read(p []byte) (int, error) { return copy(p, endlessLine), nil }

func TestSeedFileSizeLimit(t *testing.T) {
	t.Parallel()
	env, _ := newEnv()
	_, err := env.ReadSeeds("", "", endless{})
	failsWith(t, err, "limit of 64 MiB")
}

func TestSeedLimits(t *testing.T) {
	env, _ := newEnv()
	_, _, err := readSeeds(t, strings.Repeat("cs.example.org\n", maxHostNames+1))
	failsWith(t, err, "limit of 1000 host names")

	_, _, err = readSeeds(t, "$A\n"+strings.Repeat("x\n", maxBadLines+1))
	failsWith(t, err, "limit of 10000 unreadable lines")

	env.Timeout = time.Millisecond
	slow, _ := env.ReadSeeds("", "", strings.NewReader("slow.example.org\n203.0.113.1"))
	harvest, _ := slow.Fetch(t.Context())
	failsWith(t, harvest.Fault, "on line 1 could not be looked up")
	equal(t, "addresses beside a slow name", joined(harvest), "203.0.113.1:27015")

	for file, want := range map[string]string{"$A\n$B\n$A": "", "$A\n$B\n$X": "limit of 2 addresses"} {
		_, err := readSeedList("", content{Reader: strings.NewReader(expand(file))}, maxSeedBytes, 2)
		failsWith(t, err, want)
	}

	got, warnings, err := readSeeds(t, "203.0.113.1 "+strings.Repeat("x", 2048)+strings.Repeat("\nbad line", 100))
	equal(t, "addresses", got, "203.0.113.1:27015")
	equal(t, "warnings", len(warnings), maxWarnings)
	failsWith(t, err, "it has 100 unreadable lines")

	got, warnings, _ = readSeeds(t, strings.Repeat("203.0.113.1:27015, ", 2000)+"\n203.0.113.2")
	equal(t, "addresses beside a long line", got, "203.0.113.2:27015")
	equal(t, "its warning", warnings, []string{"seeds.txt:1: " + errLongLine.Error()})
}

func TestSeedsKeepTheOrderOfTheFile(t *testing.T) {
	env, _ := newEnv()
	const file = "cs.example.org:3000\n203.0.113.7\ncs.example.org\n203.0.113.1\n203.0.113.9\ncs.example.org:2000"
	seeds, _ := env.ReadSeeds("", "", strings.NewReader(file))
	for range 2 {
		harvest, err := seeds.Fetch(t.Context())
		failsWith(t, err, "")
		equal(t, "addresses", joined(harvest),
			"203.0.113.9:3000 203.0.113.7:27015 203.0.113.9:27015 203.0.113.1:27015 203.0.113.9:2000")
	}
}

func TestOnlyLinesThatMayHoldAServerAreTheSourcesError(t *testing.T) {
	const gone = "the host name on line 2 has no IPv4 address"
	for content, want := range map[string]string{
		"Our servers\nExported 2026-01-31 12:00\n\nname,address\nx,$A": "<nil>",
		"31.01.2026, our servers\n$A":                                  "<nil>",
		"# ours\n[Public]\n$A\nZombie:\n-----\n; 203.0.113\n":          "<nil>",
		"\n\n203,0,113,2\n$A":                                          "it has 1 unreadable line",
		"$A\nwords\n$A - $B\n":                                         "it has 2 unreadable lines",
		strings.Repeat("damaged\n", 197) + "$A":                        "it has 189 unreadable lines",
		`[{"addr":"$A"},{"adr":"$B"}]`:                                 "it has 1 unreadable line",
		"$A\nhidden.example.org":                                       gone,
		"$A\nhidden.example.org\n?":                                    "it has 1 unreadable line; " + gone,
	} {
		got, _, err := readSeeds(t, content)
		equal(t, content, []string{got, fmt.Sprint(err)}, []string{"203.0.113.1:27015", want})
	}
}

func TestArguments(t *testing.T) {
	env, _ := newEnv()
	arguments, err := env.Arguments([]string{"connect", "203.0.113.1", "cs.example.org:27016", "gone.example.org"})
	failsWith(t, err, "")
	harvest, err := arguments.Fetch(t.Context())
	failsWith(t, err, "")
	failsWith(t, harvest.Fault, "the host name in argument 4 has no IPv4 address")
	equal(t, "addresses", joined(harvest), "203.0.113.1:27015 203.0.113.9:27016")

	_, err = env.Arguments([]string{"https://example.org/hidden"})
	failsWith(t, err, `argument "example.org": it has no address`)
}

// fuzzLists checks that only usable seeds and blocks come out, that no warning quotes the file, and that the result
// is the same however the bytes are cut into pieces.
func fuzzLists(f *testing.F, name string, samples ...string) {
	for _, sample := range samples {
		f.Add(expand(sample))
	}
	f.Fuzz(func(t *testing.T, file string) {
		whole, seedErr := readSeedList(name, content{Reader: strings.NewReader(file)}, maxSeedBytes, 100)
		drips := content{Reader: iotest.OneByteReader(strings.NewReader(file))}
		dripped, _ := readSeedList(name, drips, maxSeedBytes, 100)
		equal(t, "addresses", dripped.addresses.list, whole.addresses.list)
		for _, a := range whole.addresses.unpack() {
			if a.Port() == 0 {
				t.Errorf("gave %s", a)
			}
		}
		list, blockErr := readBlockList(content{Reader: strings.NewReader(file)}, false)
		blocks, _, _ := list.result("")
		for _, block := range blocks {
			if block.Prefix.IsValid() == (block.Name != "") || strings.Contains(block.Reason, "#") {
				t.Errorf("%+v has a comment, or blocks neither or both of an address and a name", block)
			}
		}
		said := fmt.Sprint(seedErr, blockErr, whole.warnings, list.warnings)
		isRaw := func(r rune) bool { return r < ' ' || r > '~' }
		if strings.Contains(said, "hidden") || strings.ContainsFunc(said, isRaw) {
			t.Errorf("it said %q", said)
		}
	})
}

func FuzzSeedLines(f *testing.F) {
	fuzzLists(f, "", "connect $A:27016; hidden\r\nname,cs.example.org:1,27015\n# c", "- a.b $A 27016 u:hidden@h #1")
}
