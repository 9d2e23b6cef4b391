package snapshot_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/rollcall-list/rollcall/snapshot"
)

// Never change testdata/version1.json: it is what the first release stored. A new format adds a file of its own.
func TestVersion1OpensWhole(t *testing.T) {
	stored, err := os.ReadFile("testdata/version1.json")
	if err != nil {
		t.Fatal(err)
	}
	s, err := snapshot.Read(bytes.NewReader(stored))
	if err != nil {
		t.Fatal(err)
	}
	written, err := s.Encode()
	var want, got any
	if err := errors.Join(err, json.Unmarshal(stored, &want), json.Unmarshal(written, &got)); err != nil {
		t.Fatal(err)
	}
	// The first three served mechanisms that are gone. The migration works the others out, and takes a URL's path off.
	unused := cmpopts.IgnoreMapEntries(func(member string, _ any) bool {
		return slices.Contains([]string{"baseline", "senior_since", "cvar_mode", "memory",
			"revision", "block_lists", "answering", "host_key", "popularity", "since", "had_people", "blocked_by"}, member)
	})
	if diff := cmp.Diff(want, got, unused); diff != "" {
		t.Errorf("something was lost (-stored +written again):\n%s", diff)
	}
	if first := s.Servers[0]; first.Popularity != 120 || !first.Since.Equal(first.FirstSeen) || s.History[0].Answering != 4 ||
		s.Servers[5].BlockedBy != "example.org" || s.BlockLists[0] != (snapshot.BlockList{Name: "example.org", Entries: 1}) {
		t.Errorf("it was migrated to %s", written)
	}
	if listed := s.Listed(); len(listed) != 4 || listed[0].Answer == nil || listed[2].Answer != nil || listed[2].Name != "" {
		t.Errorf("these are listed: %+v", listed)
	}
}

func TestTheStandardLibraryReadsAndWritesTheSame(t *testing.T) {
	stored, err := os.ReadFile("testdata/version1.json")
	if err != nil {
		t.Fatal(err)
	}
	want, err := snapshot.Read(bytes.NewReader(stored))
	var got snapshot.Snapshot
	if err := errors.Join(err, json.Unmarshal(stored, &got)); err != nil {
		t.Fatal(err)
	}
	written, err := json.Marshal(got)
	if err != nil {
		t.Fatal(err)
	}
	again, err := snapshot.Read(bytes.NewReader(written))
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range []*snapshot.Snapshot{&got, again} {
		if diff := cmp.Diff(want, s, cmpopts.EquateComparable(netip.AddrPort{})); diff != "" || s.Servers[0].Name == "" {
			t.Errorf("-Read +encoding/json:\n%s", diff)
		}
	}
}

// A hostile source's addresses make the largest files, and a memory cap counts what is reserved as well as what is used.
func TestEncodingReservesLittleMoreThanItWrites(t *testing.T) {
	silent := snapshot.Server{
		Address: netip.MustParseAddrPort("203.0.113.200:27015"), Reason: snapshot.ReasonTooManyPorts,
		Evidence: "Outside sources named 500 ports of its IP address, and only 128 are probed.",
	}
	s := snapshot.Snapshot{Version: snapshot.Version, Servers: slices.Repeat([]snapshot.Server{silent}, 5000)}
	written, err := s.Encode()
	if err != nil || cap(written) > len(written)*5/4 {
		t.Errorf("%d bytes were reserved for %d: %v", cap(written), len(written), err)
	}
}

const head = `{"version":1,"generated_at":"2026-12-25T10:00:00.5Z",`

func TestUnknownMembersAndReasonsAreAccepted(t *testing.T) {
	s, err := snapshot.Read(strings.NewReader(head + `"new":[{}],"servers":[{"address":"203.0.113.1:1","reason":"newer","new":1}]}`))
	if err != nil || s.Servers[0].Reason != "newer" || s.Servers[0].Answer != nil {
		t.Errorf("%+v, %v", s, err)
	}
}

type blanks struct{}

func (blanks) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte(" "), len(p))), nil }

func TestRefusals(t *testing.T) {
	const server = `{"address":"203.0.113.1:1","reason":"ok"}`
	for content, want := range map[string]string{
		"":                            "damaged",
		"null":                        "no version",
		`{"version":1,"servers":[]}`:  "no generated_at",
		head + `"sequence":1}`:        "no servers",
		head + `"servers":[` + server: "damaged",
		head + `"servers":[{}]}`:      "needs an IPv4 address",
		head + `"servers":[],"history":"PRIVATE"}`:     "byte 76 is of the wrong kind",
		head + `"servers":[{"address":"PRIVATE"}]}`:    "wrong kind",
		head + `"servers":[],"PRIVATE":1,"PRIVATE":1}`: "not JSON",
		"<html>PRIVATE":                                       "not JSON at byte 0",
		head + `"servers":[{"signals":[{},`:                   "damaged",
		`{"version":2,"servers":"new"}`:                       "newer release",
		head + `"servers":[` + server + "," + server + `]}`:   "twice",
		head + `"servers":[],"files":[{"name":"../x"}]}`:      "no name for a published file",
		head + `"servers":[],"files":[{"name":"a/.git/b"}]}`:  "no name for a published file",
		head + `"servers":[],"files":[{"name":"..\\\\up"}]}`:  "no name for a published file",
		head + `"servers":[],"files":[{"name":"/etc/motd"}]}`: "no name for a published file",
	} {
		if _, err := snapshot.Read(strings.NewReader(content)); !strings.Contains(fmt.Sprint(err), want) || strings.Contains(err.Error(), "PRIVATE") {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
	}
	if _, err := snapshot.Read(io.Reader(blanks{})); err == nil || !strings.Contains(err.Error(), "larger than 90 MiB") {
		t.Errorf("an endless file: %v", err)
	}
}

func FuzzRead(f *testing.F) {
	stored, _ := os.ReadFile("testdata/version1.json")
	f.Add(stored)
	f.Add([]byte(head + `"servers":[{"address":"203.0.113.1:1","reason":"ok","name":"a"}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := snapshot.Read(bytes.NewReader(data))
		if err != nil {
			return
		}
		written, err := s.Encode()
		if err != nil {
			t.Fatal(err)
		}
		if again, err := snapshot.Read(bytes.NewReader(written)); err != nil || len(again.Servers) != len(s.Servers) {
			t.Errorf("what was written does not read back: %v", err)
		}
	})
}

func Example() {
	file, err := os.Open("testdata/version1.json")
	if err != nil {
		log.Panic(err)
	}
	defer file.Close()
	s, err := snapshot.Read(file)
	if err != nil {
		log.Panic(err)
	}
	for _, server := range s.Listed() {
		fmt.Println(server.Address, server.Reason, server.GameMode)
	}
	// Output:
	// 203.0.113.1:27015 ok Zombie
	// 203.0.113.1:27016 ok Public
	// 203.0.113.2:27015 pinned Surf
	// 203.0.113.3:27015 grace Public
}
