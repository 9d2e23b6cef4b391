package nextclient_test

import (
	"bytes"
	"encoding/hex"
	"flag"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"github.com/rollcall-list/rollcall/internal/nextclient"
)

// A clientAnswer is a body with what the client's own parser made of it.
type clientAnswer struct {
	Title   string `json:"title"`
	Body    string `json:"body"`
	BodyHex string `json:"body_hex"`
	OK      bool   `json:"ok"`
	Servers []struct {
		Address  netip.AddrPort `json:"address"`
		Country  string         `json:"country"`
		GameMode string         `json:"game_mode"`
	} `json:"servers"`
}

func clientAnswers(t testing.TB) []clientAnswer {
	t.Helper()
	data, err := os.ReadFile("testdata/lists.json")
	if err != nil {
		t.Fatal(err)
	}
	var answers []clientAnswer
	if err := json.Unmarshal(data, &answers); err != nil || len(answers) == 0 {
		t.Fatalf("%d answers: %v", len(answers), err)
	}
	for i, answer := range answers {
		raw, err := hex.DecodeString(answer.BodyHex)
		if err != nil {
			t.Fatal(err)
		}
		answers[i].Body += string(raw)
	}
	return answers
}

func TestParseAgreesWithClient(t *testing.T) {
	for _, answer := range clientAnswers(t) {
		t.Run(answer.Title, func(t *testing.T) {
			var want []nextclient.Entry
			for _, server := range answer.Servers {
				want = append(want, nextclient.Entry(server))
			}
			got, err := nextclient.Parse([]byte(answer.Body))
			if (err == nil) != answer.OK || !slices.Equal(got, want) {
				t.Errorf("got %v, %v; want %v, ok %v", got, err, want, answer.OK)
			}
		})
	}
}

func TestLayouts(t *testing.T) {
	entries := []nextclient.Entry{
		{Address: netip.MustParseAddrPort("192.0.2.1:27015"), Country: "PL", GameMode: "Surf"},
		{Address: netip.MustParseAddrPort("[::ffff:192.0.2.2]:1"), Country: `"x`, GameMode: `a"b`},
	}
	for _, layout := range [][2]string{
		{string(nextclient.Text(entries)), "192.0.2.1:27015\n192.0.2.2:1"},
		{string(nextclient.JSON(entries)), `[{"address":"192.0.2.1:27015","country":"PL","game_mode":"Surf"},` +
			`{"address":"192.0.2.2:1"}]`},
		{string(nextclient.Text(nil)), ""},
		{string(nextclient.JSON(nil)), "[]"},
	} {
		if layout[0] != layout[1] {
			t.Errorf("got %q, want %q", layout[0], layout[1])
		}
	}
}

// readsBack reports whether each client reads from our layouts just what was written.
func readsBack(entries []nextclient.Entry) bool {
	extended, jsonErr := nextclient.Parse(nextclient.JSON(entries))
	legacy, textErr := nextclient.Parse(nextclient.Text(entries))
	released, dead := nextclient.ParseReleased(nextclient.Text(entries))
	return jsonErr == nil && textErr == nil && dead == 0 && slices.Equal(extended, entries) &&
		slices.EqualFunc(legacy, entries, func(a, b nextclient.Entry) bool {
			return a == nextclient.Entry{Address: b.Address}
		}) &&
		slices.EqualFunc(released, entries, func(a netip.AddrPort, b nextclient.Entry) bool { return a == b.Address })
}

func TestWrittenListsReadBack(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	entry := rapid.Custom(func(t *rapid.T) nextclient.Entry {
		ip := rapid.Uint32Min(1).Draw(t, "ip")
		return nextclient.Entry{
			Address: netip.AddrPortFrom(
				netip.AddrFrom4([4]byte{byte(ip >> 24), byte(ip >> 16), byte(ip >> 8), byte(ip)}),
				rapid.Uint16Min(1).Draw(t, "port")),
			Country:  rapid.StringMatching(`([A-Z]{2})?`).Draw(t, "country"),
			GameMode: rapid.StringMatching(`\w{0,31}`).Draw(t, "mode"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		if entries := rapid.SliceOf(entry).Draw(t, "entries"); !readsBack(entries) {
			t.Fatalf("%s does not read back", nextclient.JSON(entries))
		}
	})
}

func sameEntries(count int) []nextclient.Entry {
	address := netip.MustParseAddrPort("192.0.2.10:27015")
	return slices.Repeat([]nextclient.Entry{{Address: address, Country: "RO", GameMode: "Public"}}, count)
}

func TestFitStopsAtTheLastByte(t *testing.T) {
	entries := sameEntries(130_000)
	fit := nextclient.Fit(entries)
	if fit == len(entries) || nextclient.Fit(entries[:fit]) != fit {
		t.Fatalf("%d of %d fit", fit, len(entries))
	}
	spare := nextclient.MaxBytes - len(nextclient.JSON(entries[:fit]))
	for i := range spare {
		entries[i].GameMode += "x"
	}
	size, got := len(nextclient.JSON(entries[:fit])), nextclient.Fit(entries)
	if size != nextclient.MaxBytes || got != fit {
		t.Errorf("at %d bytes %d fit, want %d", size, got, fit)
	}
	entries[0].GameMode += "x"
	if got := nextclient.Fit(entries); got != fit-1 {
		t.Errorf("one byte past the limit %d fit, want %d", got, fit-1)
	}
}

func TestParseSizeLimit(t *testing.T) {
	body := bytes.Repeat([]byte(" "), nextclient.MaxBytes+1)
	if _, err := nextclient.Parse(body[1:]); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := nextclient.Parse(body); err == nil || !strings.Contains(err.Error(), "8 MiB") {
		t.Errorf("past the limit: %v", err)
	}
}

func TestParseErrorNamesTheLineAndQuotesIt(t *testing.T) {
	_, err := nextclient.Parse([]byte("192.0.2.1:1\n\n\x1b[2J" + strings.Repeat("x", 1000)))
	if err == nil || !strings.HasPrefix(err.Error(), `line 3: "\x1b[2J`) || len(err.Error()) > 120 {
		t.Errorf("got %q", err)
	}
}

func TestParseReleased(t *testing.T) {
	for _, test := range []struct {
		body          string
		servers, dead int
	}{
		{"192.0.2.1:1\r\n192.0.2.1:1", 2, 0},
		{"192.0.2.1:1 label", 1, 0},
		{"192.0.2.1:1\n", 1, 1},
		{"\ufeff192.0.2.2:2\n 192.0.2.3:3\n192.0.2.1:1", 1, 2},
		{"# title\n192.0.2.2\n192.0.2.3:0\n192.0.2.1:1", 1, 3},
		{"[\n{\"address\":\"192.0.2.1:1\"}\n]", 0, 3},
		{`[{"address":"192.0.2.1:1"}]`, 0, 0},
		{"0.0.0.0:0", 0, 0},
		{"", 0, 0},
	} {
		want := slices.Repeat([]netip.AddrPort{netip.MustParseAddrPort("192.0.2.1:1")}, test.servers)
		if got, dead := nextclient.ParseReleased([]byte(test.body)); !slices.Equal(got, want) || dead != test.dead {
			t.Errorf("%q: got %v and %d dead, want %v and %d", test.body, got, dead, want, test.dead)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, answer := range clientAnswers(f) {
		f.Add([]byte(answer.Body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		if entries, err := nextclient.Parse(body); err == nil && !readsBack(entries) {
			t.Errorf("%v does not read back", entries)
		}
		servers, dead := nextclient.ParseReleased(body)
		if len(servers) > 0 && len(servers)+dead != 1+bytes.Count(body, []byte("\n")) {
			t.Errorf("%d servers and %d dead entries are not one for each line", len(servers), dead)
		}
	})
}

func BenchmarkJSON(b *testing.B) {
	entries := sameEntries(130_000)
	for b.Loop() {
		nextclient.JSON(entries)
	}
}

func BenchmarkParseJSON(b *testing.B) {
	body := nextclient.JSON(sameEntries(120_000))
	for b.Loop() {
		if _, err := nextclient.Parse(body); err != nil {
			b.Fatal(err)
		}
	}
}
