package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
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
	if host == "slow.example.org" {
		<-ctx.Done()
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
	return Env{Resolver: fakeDNS{}, Warn: func(err error) {
		mu.Lock()
		defer mu.Unlock()
		warnings = append(warnings, err.Error())
	}}, &warnings
}

func joined(h pipeline.Harvest) string { return strings.Trim(fmt.Sprint(h.Addresses), "[]") }

func readSeeds(t *testing.T, content string) (addresses string, warnings []string, err error) {
	env, warned := newEnv()
	seeds, err := env.ReadSeeds("seeds.txt", "seeds.txt", strings.NewReader(content))
	if err != nil {
		return "", *warned, err
	}
	harvest, err := seeds.Fetch(t.Context())
	return joined(harvest), *warned, err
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
		"Site.example | Furien #2,203.0.113.5:27016":       other,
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
		"203.0.113.5:27015, 203.0.113.5:27016":             usual + " " + other,
	} {
		got, warnings, err := readSeeds(t, line)
		if got != want || warnings != nil || err != nil {
			t.Errorf("%q gave %q, %q, %v; want %q", line, got, warnings, err, want)
		}
	}
}

func TestBadLinesAreNamedAndTheRestIsUsed(t *testing.T) {
	for _, line := range []string{
		"Servers", "[My servers]", "Build 1.1.2.7 servers", "203.0.113.256", "203.0.113.5:65536", "203.0.113.5:0",
		"203.0.113.5:", "203.0.113", "[2001:db8::1]:27015", "https://example.org/list?key=hidden", "203.0.113.0/24",
		"http://u:hidden,x@example.org", "203.0.113.5,99999",
	} {
		got, warnings, err := readSeeds(t, "# ours\n\n"+line+"\n203.0.113.1\n")
		isTitle := !strings.Contains(line, "203") && !strings.Contains(line, ":")
		if got != "203.0.113.1:27015" || (err == nil) != isTitle || len(warnings) != 1 || !strings.HasPrefix(warnings[0], "seeds.txt:3: ") || strings.Contains(warnings[0], "hidden") {
			t.Errorf("%q gave %q, %q, %v", line, got, warnings, err)
		}
	}
}

func TestNoLineIsUsedInPartSilently(t *testing.T) {
	for line, unused := range map[string]string{
		"203.0.113.1 - 203.0.113.9":                                "203.0.113.9",
		"203.0.113.1 and 203.0.113.9:27016":                        "203.0.113.9:27016",
		"203.0.113.1 dust, 203.0.113.9 zombie":                     "203.0.113.9",
		"203.0.113.1 a 203.0.113.8 b 203.0.113.9":                  "203.0.113.9",
		"203.0.113.1, 203.0.113.300":                               "203.0.113.300",
		"203.0.113.300, 203.0.113.1":                               "203.0.113.300",
		"203.0.113.1 - 20":                                         "20 is not used",
		"203.0.113.1:27015,16,17":                                  "16 is not used",
		"203.0.113.1:27015 / 16":                                   "16 is not used",
		"203.0.113.1\n\x00\x00\x00\x00":                            "zero bytes",
		"203.0.113.1\n203.0.113.2\x00\x00\x00:27016":               "zero bytes",
		"203.0.113.1:27015, 27016":                                 "27016",
		"27016,Dust,203.0.113.1":                                   "27016",
		"203.0.113.1 (port 27016)":                                 "27016",
		`Dust,203.0.113.1,"27,016"`:                                "plain digits",
		"Dust;203.0.113.1;2,7016E+04":                              "plain digits",
		"203.0.113.1 /29":                                          "length",
		`var s = {a:"203.0.113.1:27015"}, {a:"203.0.113.9:27015"}`: "203.0.113.9",
		"cs.example.org:27015,x,b.example.org:27016":               "b.example.org",
		"cs.example.org, b.example.org":                            "b.example.org",
	} {
		got, warnings, err := readSeeds(t, line)
		if strings.Count(got, ":27015") != 1 || len(warnings) != 1 || !strings.Contains(warnings[0], unused) || err == nil {
			t.Errorf("%q gave %q, %q, %v", line, got, warnings, err)
		}
	}
}

func TestSeedFilesAsTheyAreSaved(t *testing.T) {
	const clean = "203.0.113.1:27015\n; 203.0.113.7\n203.0.113.2:27016 Паблик\n203.0.113.1\n0.0.0.0:0\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for name, content := range map[string]string{
		"clean": clean, "CRLF": crlf, "CR": strings.ReplaceAll(clean, "\n", "\r"), "UTF-16LE": little, "UTF-16BE": big,
		"byte order marks, of two files joined": "\uFEFF203.0.113.1\n\uFEFF" + clean,
		"Windows-1251":                          strings.ReplaceAll(clean, "Паблик", "\xcf\xe0\xe1"),
		"empty cells":                           ",,\n" + clean + ";;\n\x1a",
		"the extended layout":                   "\uFEFF" + `[{"address":"203.0.113.1:27015","country":"DE"},` + "\n" + `{"address":"203.0.113.2:27016"}]`,
		"a port column anywhere":                "Port;Year;IP;Since\n;2004;203.0.113.1\n\"27 016,0\";2005;203.0.113.2;2006\n",
		"JSON after a comment":                  "// ours\n" + `[{"address":"203.0.113.1:27015"},{"address":"203.0.113.2:27016"}]`,
		"JSON strings":                          `["203.0.113.1", "203.0.113.2:27016"]`,
	} {
		got, warnings, err := readSeeds(t, content)
		if got != "203.0.113.1:27015 203.0.113.2:27016" || warnings != nil || err != nil {
			t.Errorf("%s gave %q, %q, %v", name, got, warnings, err)
		}
	}
}

func TestSeedErrors(t *testing.T) {
	for content, want := range map[string]string{
		"":                                   "no address",
		"# nothing yet\n":                    "no address",
		"[]":                                 "no address",
		"[\n" + `{"address":"203.0.113.1"},`: "cut short on line 2",
		"203.0.113.1\ngone.example.org":      "gone.example.org has no IPv4 address",
		"PK\x03\x04xl/workbook.xml":          "save it as CSV",
	} {
		_, _, err := readSeeds(t, content)
		failsWith(t, err, want)
	}
}

// The clock is simulated, so the times are exact.
func TestLookUpsThatHangAreGivenUp(t *testing.T) {
	for names, want := range map[int]time.Duration{1: 10 * time.Second, maxHostNames: time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			env, _ := newEnv()
			slow, _ := env.ReadSeeds("", "", strings.NewReader(strings.Repeat("slow.example.org\n", names)+"203.0.113.1"))
			start := time.Now()
			harvest, err := slow.Fetch(t.Context())
			equal(t, "it failed", err != nil, true)
			equal(t, "the wait", time.Since(start), want)
			equal(t, "addresses", joined(harvest), "203.0.113.1:27015")
		})
	}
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

	_, _, err = readSeeds(t, strings.Repeat("x\n", maxBadLines+1))
	failsWith(t, err, "limit of 10000 unreadable lines")

	env.Timeout = time.Millisecond
	slow, _ := env.ReadSeeds("", "", strings.NewReader("slow.example.org\n203.0.113.1"))
	harvest, err := slow.Fetch(t.Context())
	failsWith(t, err, "did not finish")
	equal(t, "addresses beside a slow name", joined(harvest), "203.0.113.1:27015")

	list := newSeedList(2, complaints{})
	failsWith(t, list.read(strings.NewReader("203.0.113.1\n203.0.113.2\n203.0.113.1"), maxSeedBytes), "")
	failsWith(t, list.read(strings.NewReader("203.0.113.3"), maxSeedBytes), "limit of 2 addresses")

	got, warnings, err := readSeeds(t, "203.0.113.1 "+strings.Repeat("x", 2048)+strings.Repeat("\nbad line", 100))
	equal(t, "addresses", got, "203.0.113.1:27015")
	equal(t, "warnings", len(warnings), maxComplaints)
	failsWith(t, err, "it has 100 unreadable lines")

	got, warnings, _ = readSeeds(t, strings.Repeat("203.0.113.1:27015, ", 2000)+"\n203.0.113.2")
	equal(t, "addresses beside a long line", got, "203.0.113.2:27015")
	equal(t, "its warning", warnings, []string{"seeds.txt:1: " + errLongLine.Error()})
}

func TestSeedsKeepTheOrderOfTheFile(t *testing.T) {
	env, _ := newEnv()
	seeds, _ := env.ReadSeeds("", "", strings.NewReader("cs.example.org:3000\n203.0.113.7\ncs.example.org\n203.0.113.1\n203.0.113.9\ncs.example.org:2000"))
	for range 2 {
		harvest, err := seeds.Fetch(t.Context())
		failsWith(t, err, "")
		equal(t, "addresses", joined(harvest), "203.0.113.9:3000 203.0.113.7:27015 203.0.113.9:27015 203.0.113.1:27015 203.0.113.9:2000")
	}
}

func TestUnreadableLinesAreTheSourcesError(t *testing.T) {
	const good, gone = "203.0.113.1\n", "the host name a.example.org has no IPv4 address"
	const bothGone = "it has 1 unreadable line; 2 host names failed: " + gone + "; the host name b.example.org has no IPv4 address"
	for content, want := range map[string]string{
		"Our servers\nExported 2026-01-31 12:00\n\nname,address\nx," + good: "<nil>",
		"# ours\n[Public]\n" + good + "Zombie:\n-----\n; 203.0.113\n":       "<nil>",
		good + "203.0.113\n":                                      "it has 1 unreadable line",
		"\n\n203,0,113,2\n" + good:                                "it has 1 unreadable line",
		good + "words\n203.0.113.1 - 203.0.113.9\n":               "it has 2 unreadable lines",
		strings.Repeat("damaged\n", 197) + good:                   "it has 197 unreadable lines",
		`[{"addr":"203.0.113.1"},{"adr":"203.0.113.2"}]`:          "it has 1 unreadable line",
		good + "a.example.org":                                    gone,
		good + "a.example.org\n?\nb.example.org":                  bothGone,
		good + "b.example.org\na.example.org:1\na.example.org\n!": bothGone,
	} {
		got, _, err := readSeeds(t, content)
		equal(t, content, []string{got, fmt.Sprint(err)}, []string{"203.0.113.1:27015", want})
	}
}

func TestAddressSet(t *testing.T) {
	set := newAddressSet(maxOutsideAddresses)
	var want []netip.AddrPort
	for i := range 5000 {
		want = append(want, netip.AddrPortFrom(netip.AddrFrom4([4]byte{203, 0, 113, byte(i * 7)}), uint16(60000-i/256)))
		failsWith(t, errors.Join(set.add(want[i]), set.add(want[i/2])), "")
	}
	equal(t, "in order, and once each", slices.Equal(set.unpack(), want), true)
}

// fuzzLists checks that only usable seeds and blocks come out, and the same seeds however the text is cut into pieces.
func fuzzLists(f *testing.F, samples ...string) {
	for _, sample := range samples {
		f.Add(sample)
	}
	f.Fuzz(func(t *testing.T, content string) {
		whole, dripped := newSeedList(100, complaints{}), newSeedList(100, complaints{})
		_ = whole.read(strings.NewReader(content), maxSeedBytes)
		_ = dripped.read(iotest.OneByteReader(strings.NewReader(content)), maxSeedBytes)
		equal(t, "addresses", dripped.addresses.list, whole.addresses.list)
		for _, a := range whole.addresses.unpack() {
			if a.Port() == 0 {
				t.Errorf("gave %s", a)
			}
		}
		var blocks blockList
		_ = blocks.read(strings.NewReader(content))
		for _, block := range blocks.blocks {
			if block.Prefix.IsValid() == (block.Name != "") {
				t.Errorf("%+v blocks neither or both of an address and a name", block)
			}
		}
	})
}

func FuzzSeedLines(f *testing.F) {
	fuzzLists(f, "connect 203.0.113.5:27016; x\r\nname,cs.example.org:1,27015\n# c", "- a.b 203.0.113.5 27016 u:p@h #1")
}
