package pipeline

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/snapshot"
)

func pack(parts ...[]byte) []byte {
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	for _, part := range parts {
		_, _ = packer.Write(part)
	}
	packer.Close()
	return packed.Bytes()
}

func unpack(t testing.TB, packed []byte) []byte {
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(unpacker)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func record(t testing.TB, seen *Recording) []byte {
	var file bytes.Buffer
	if err := seen.Write(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestAReplayGivesTheSameBytes(t *testing.T) {
	t.Parallel()
	simulate(t, func(s *sim) {
		s.addWorld(lossyWorld(1))
		s.servers[0].Name, s.servers[0].Rules = "Зомби \xff\xd0", [][2]string{{"gg_version", "2"}}
		s.useCountries(map[string]string{"127.1.0.0/16": "PL"})
		s.witnessOf("west")
		for crawl := range 2 {
			setDown(true, s.servers[1+crawl])
			s.options.AskAll = crawl == 0
			s.crawl(time.Hour)
			read, err := ReadRecording(bytes.NewReader(record(s.t, s.seen)))
			if err != nil {
				s.t.Fatal(err)
			}
			// No source, prober, clock or database is at hand.
			o := DefaultOptions()
			o.AllowPrivate, o.CountriesUnread = true, true
			next, err := Replay(read, o)
			if err != nil {
				s.t.Fatal(err)
			}
			replayed, _ := next.Encode()
			equal(s.t, "the snapshot", string(replayed), string(s.reread()))
		}
	})
}

func TestDecidingChangesNothingThatItIsGiven(t *testing.T) {
	simulate(t, func(s *sim) {
		s.addWorld(fleet.World(1, 20, time.Now()))
		s.crawl(0)
		stored, previous := s.reread(), s.last
		var before []byte
		time.Sleep(time.Hour)
		o := s.options
		o.Previous, o.Sources = previous, []Source{fixed{Harvest: Harvest{Addresses: addressesOf(s.servers), Origin: OriginOperator}}}
		o.Record = func(seen *Recording) { s.seen, before = seen, record(s.t, seen) }
		_, err := Run(s.t.Context(), o)
		after, _ := previous.Encode()
		if err != nil || !bytes.Equal(record(s.t, s.seen), before) || !bytes.Equal(after, stored) {
			s.t.Errorf("the recording or the last snapshot has changed, or %v", err)
		}
	})
}

func TestAReplayWithOtherCvarSettings(t *testing.T) {
	for _, askAll := range []bool{false, true} {
		simulate(t, func(s *sim) {
			s.add(1, 0)
			s.add(1, 0, zombieByCvar)
			s.options.AskAll = askAll
			s.crawl(0)
			s.block(Block{Cvar: "boost"})
			next, _ := Replay(s.seen, s.options)
			if equal(s.t, "blocked", len(next.Listed()) == 1, askAll); !askAll {
				s.expectWarning("holds only the cvars")
			}
		})
	}
}

const (
	formatLine = `{"format":"rollcall-recording","version":1}` + "\n"
	times      = `{"started":"2026-01-01T00:00:00Z","ended":"2026-01-01T00:00:00Z",`
	serverLine = `{"address":"11.0.0.1:1"}` + "\n"
)

func TestRecordingsThatCannotBeRead(t *testing.T) {
	whole := pack([]byte(formatLine + times + `"server_lines":1}` + "\n" + serverLine))
	flipped := bytes.Clone(whole)
	flipped[len(flipped)-6]++
	for want, files := range map[string][][]byte{
		"<nil>":                    {whole},
		"no Rollcall recording":    {nil, []byte(`{"version":1}`), pack([]byte("a tarball")), pack([]byte(`{"version":1}` + "\n"))},
		"cut short":                {whole[:15], whole[:len(whole)/2], whole[:len(whole)-1], pack([]byte(formatLine + times + `"server_lines":1}` + "\n"))},
		"damaged":                  {flipped, pack([]byte(formatLine + "{}\n")), pack([]byte(formatLine + "null\n"))},
		"out of order":             {pack([]byte(formatLine + times + `"server_lines":2}` + "\n" + serverLine + serverLine))},
		"after its last server":    {pack([]byte(formatLine + times + `"server_lines":0}` + "\n" + serverLine))},
		"its snapshot cannot":      {pack([]byte(formatLine + times + `"snapshot_bytes":2}` + "\n{}"))},
		"larger than the limit of": {pack([]byte(formatLine + times + `"server_lines":2000001}` + "\n"))},
		"longer than the limit":    {pack([]byte(formatLine+times+`"server_lines":1}`+"\n"), bytes.Repeat([]byte(" "), 2<<20))},
	} {
		for i, file := range files {
			if _, err := ReadRecording(bytes.NewReader(file)); !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("file %d: got %v, want %q", i, err, want)
			}
		}
	}
	if _, err := ReadRecording(bytes.NewReader(pack([]byte(`{"format":"rollcall-recording","version":3}` + "\n")))); !errors.Is(err, snapshot.ErrNewerVersion) {
		t.Errorf("a newer format: %v", err)
	}
}

// Never change testdata/version1.rec: it is what the first release with recordings stored.
func TestARecordingOfVersion1OpensWhole(t *testing.T) {
	stored, err := os.ReadFile("testdata/version1.rec")
	if err != nil {
		t.Fatal(err)
	}
	seen, err := ReadRecording(bytes.NewReader(stored))
	if err != nil {
		t.Fatal(err)
	}
	values := func(packed []byte) (all []map[string]any) {
		for decoder := json.NewDecoder(bytes.NewReader(unpack(t, packed))); decoder.More(); {
			var value map[string]any
			if err := decoder.Decode(&value); err != nil {
				t.Fatal(err)
			}
			if value["format"] == nil && value["version"] != nil {
				// The snapshot has a test of its own.
				continue
			}
			// Version 2 has one answer to A2S_INFO and one first roster, which is all that was ever used of the looks.
			looks, _ := value["looks"].([]any)
			for _, look := range slices.Backward(looks) {
				maps.Copy(value, look.(map[string]any))
			}
			for _, member := range []string{"snapshot_bytes", "version", "looks", "at"} {
				delete(value, member)
			}
			all = append(all, value)
		}
		return all
	}
	// A source is now named by its host.
	want := bytes.ReplaceAll(unpack(t, stored), []byte("http://127.0.0.1:41687/files/gone.txt"), []byte("127.0.0.1:41687"))
	// What kind of nickname a player has is no longer used.
	want = regexp.MustCompile(`,"(common|stock_bot)":true`).ReplaceAll(want, nil)
	equal(t, "the recording, written again", values(record(t, seen)), values(pack(want)))
	equal(t, "the servers of its snapshot", len(seen.Previous().Servers), 14)
}

// What the reader lets through, deciding must take without a panic.
func FuzzReadRecording(f *testing.F) {
	stored, err := os.ReadFile("testdata/version1.rec")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(unpack(f, stored))
	look := `"looks":[{"at":"2026-01-01T00:00:00Z","info":{"name":"a","folder":"cstrike","protocol":48,"players":3},` +
		`"roster":{"size":3,"seats":[{"t":9000000000000,"n":1},{"t":5000000000000,"n":2},{"t":1,"n":3}]}}],"handshakes":[{"challenge_serial":1}]}` + "\n"
	f.Add([]byte(formatLine + times + `"source_lines":1,"server_lines":2}` + "\n" +
		`{"name":"a","origin":2,"addresses":["11.0.0.1:1","11.0.0.1:2"],"witness":{"generated_at":"2026-01-01T00:00:00Z","servers":[{"address":"11.0.0.1:1"}]}}` + "\n" +
		`{"address":"11.0.0.1:1",` + look + `{"address":"11.0.0.1:2",` + look))
	o := DefaultOptions()
	o.AllowPrivate = true
	f.Fuzz(func(t *testing.T, content []byte) {
		if seen, err := ReadRecording(bytes.NewReader(pack(content))); err == nil {
			if next, err := Replay(seen, o); next == nil && !isRefusal(err) {
				t.Errorf("there is no decision: %v", err)
			}
		}
	})
}

func (s *sim) recorded() string {
	var file bytes.Buffer
	if err := s.seen.Write(&file); err != nil {
		s.t.Fatal(err)
	}
	unpacked, _ := gzip.NewReader(&file)
	data, _ := io.ReadAll(unpacked)
	return string(data)
}

func TestARecordingHasNoNameOfAServerThatAskedToGo(t *testing.T) {
	start := func(s *sim) *fleet.Server {
		v := s.add(4, 0)[0]
		v.Name = "Private Den"
		s.crawl(0)
		return v
	}
	check := func(s *sim) {
		if strings.Contains(s.recorded(), "Private Den") {
			s.t.Error("its name is in the recording")
		}
	}
	scenarios(t, map[string]func(*sim){
		"the crawl that blocks it": func(s *sim) {
			s.block(blockOf(start(s)))
			s.crawl(time.Hour)
			check(s)
		},
		"the crawl in which it opts out": func(s *sim) {
			start(s).Tags = "unlisted"
			s.crawl(time.Hour)
			check(s)
		},
		"every crawl, if a witness lists it": func(s *sim) {
			s.block(blockOf(start(s)))
			s.options.Witnesses = []Witness{fixedWitness{name: "witness", said: s.last}}
			for range 1 {
				s.crawl(time.Hour)
			}
			check(s)
		},
		"an answer in the old form": func(s *sim) {
			v := start(s)
			v.Tags = "unlisted"
			s.crawl(time.Hour)
			v.Form = fleet.FormLegacy
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonOptedOut, v)
			check(s)
		},
	})
}
