package snapshot_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/snapshot"
)

var statusTime = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)

func smallCrawl() *snapshot.Snapshot {
	earlier := statusTime.Add(-time.Hour)
	return &snapshot.Snapshot{
		GeneratedAt: statusTime, Lineage: earlier, Sequence: 2,
		Sources: []snapshot.Source{
			{Name: "seeds.txt", Gave: 5},
			{Name: "w.example.org", Witness: true, Error: "404", FailingSince: earlier},
		},
		BlockLists: []snapshot.BlockList{{Name: "b.example.org", Entries: 9}},
		Problems:   []snapshot.Problem{{Code: snapshot.ProblemWitnessFails, Since: earlier, Message: "Mend it."}},
		Files: []snapshot.File{
			{Name: "servers.txt", SHA256: strings.Repeat("a", 64)},
			{Name: "index.html", SHA256: strings.Repeat("b", 64)},
			{Name: "lists/eu.txt", SHA256: strings.Repeat("c", 64)},
		},
		Servers: []snapshot.Server{
			{Listed: true, Reason: snapshot.ReasonOK, Humans: 7},
			{Listed: true, Reason: snapshot.ReasonWitnessed, Humans: 1},
			{Listed: true, Reason: snapshot.ReasonGrace},
			{Listed: true, Reason: snapshot.ReasonPinned},
			{Reason: snapshot.ReasonFarm, Humans: 30},
		},
	}
}

func TestStatusOfASmallCrawl(t *testing.T) {
	const want = `{"generated_at":"2026-06-01T12:00:00Z","lineage":"2026-06-01T11:00:00Z","sequence":2,` +
		`"listed":4,"answering":2,"players":8,"reasons":{"farm":1,"grace":1,"ok":1,"pinned":1,"witnessed":1},` +
		`"problems":[{"code":"witness-fails","since":"2026-06-01T11:00:00Z","message":"Mend it."}],"sources":[` +
		`{"name":"w.example.org","kind":"witness","ok":false,"entries":0,"failing_since":"2026-06-01T11:00:00Z"},` +
		`{"name":"seeds.txt","kind":"source","ok":true,"entries":5},` +
		`{"name":"b.example.org","kind":"block-list","ok":true,"entries":9}],` +
		`"digests":{"lists/eu.txt":"cccccccccccc","servers.txt":"aaaaaaaaaaaa"}}` + "\n"
	if got, err := smallCrawl().Status().Encode(); err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestStatusHasEmptyListsAndZeros(t *testing.T) {
	got, err := (&snapshot.Snapshot{GeneratedAt: statusTime}).Status().Encode()
	if !bytes.Contains(got, []byte(`"listed":0,"answering":0,"players":0,"reasons":{},"problems":[],"sources":[]}`)) {
		t.Errorf("got %s, %v", got, err)
	}
}

// crowdedCrawl has as many sources and lists as a configuration allows, and all texts are made of one character.
func crowdedCrawl(character string) *snapshot.Snapshot {
	s := smallCrawl()
	text := func(size int) string { return strings.Repeat(character, size/len(character)) }
	s.Sources, s.BlockLists, s.Problems = nil, nil, nil
	for i := range 210 {
		s.Sources = append(s.Sources, snapshot.Source{Name: text(255), Gave: 250_000})
		s.BlockLists = append(s.BlockLists, snapshot.BlockList{Name: text(255), Entries: 250_000})
		s.Files = append(s.Files, snapshot.File{Name: fmt.Sprintf("lists/%064d.txt", i), SHA256: text(64)})
	}
	s.Sources[200] = snapshot.Source{Name: "dead", Error: "404", FailingSince: statusTime}
	for range 5 {
		problem := snapshot.Problem{Code: snapshot.ProblemBlockListFails, Since: statusTime, Message: text(400)}
		s.Problems = append(s.Problems, problem)
	}
	for i := range 20 {
		s.Servers = append(s.Servers, snapshot.Server{Reason: snapshot.Reason(fmt.Sprint("too-many-ports-", i))})
	}
	return s
}

func TestStatusStaysUnder4kB(t *testing.T) {
	for character, isPlain := range map[string]bool{"a": true, "ж": true, `"`: false, "\x01": false, "\xff": false} {
		whole := crowdedCrawl(character).Status()
		data, err := whole.Encode()
		if err != nil || len(data) >= 4000 {
			t.Fatalf("%q: %d bytes, %v", character, len(data), err)
		}
		got, err := snapshot.ReadStatus(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		if len(got.Sources)+got.SourcesOmitted != 420 || len(got.Problems) != 5 || got.Digests["servers.txt"] == "" {
			t.Errorf("%q: too much is gone from %s", character, data)
		}
		if isPlain && (got.Sources[0].Name != "dead" || !slices.Equal(got.Problems, whole.Problems)) {
			t.Errorf("%q: the failing source or a remedy is gone from %s", character, data)
		}
		if len(whole.Sources) != 420 || len(whole.Problems[0].Message) != 400 || len(whole.Digests) != 212 {
			t.Errorf("%q: Encode changed the status", character)
		}
	}
}

func TestReadStatusRefusesOtherFiles(t *testing.T) {
	const start = `{"generated_at":"2026-06-01T12:00:00Z"`
	for _, file := range []string{"", "{}", "[]", "<html>", start, start + strings.Repeat(" ", 64<<10) + "}"} {
		if status, err := snapshot.ReadStatus(strings.NewReader(file)); err == nil {
			t.Errorf("%.50q gave %+v", file, status)
		}
	}
	if _, err := snapshot.ReadStatus(strings.NewReader(start + `,"added_later":1}`)); err != nil {
		t.Error(err)
	}
}

func FuzzReadStatus(f *testing.F) {
	seed, _ := smallCrawl().Status().Encode()
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		status, err := snapshot.ReadStatus(bytes.NewReader(data))
		if err != nil {
			return
		}
		if again, _ := status.Encode(); len(again) >= 4000 {
			t.Errorf("it is written again as %d bytes", len(again))
		}
	})
}
