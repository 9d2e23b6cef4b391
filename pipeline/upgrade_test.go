package pipeline

import (
	"bytes"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/snapshot"
)

// continueFrom makes a stored snapshot the last one, with a running server for each that once answered.
func (s *sim) continueFrom(stored *snapshot.Snapshot) {
	s.last, s.options.AllowPrivate = stored, true
	time.Sleep(time.Until(stored.GeneratedAt))
	for _, entry := range stored.Servers {
		if entry.Answered() {
			s.add(1, 0, func(_ int, v *fleet.Server) { v.Address, v.Name = entry.Address, entry.Name })
		}
	}
}

func TestSnapshotsOfEveryReleaseContinue(t *testing.T) {
	first, err := snapshot.Read(bytes.NewReader(testkit.ReadFile(t, "../snapshot/testdata/version1.json")))
	if err != nil {
		t.Fatal(err)
	}
	for _, stored := range []*snapshot.Snapshot{
		first, storedRecording(t, "version1.rec").Previous(), storedRecording(t, "version1-signs.rec").Previous(),
	} {
		simulate(t, func(s *sim) {
			s.continueFrom(stored)
			s.crawl(time.Hour)
			equal(s.t, "lineage, sequence and points",
				[]any{s.last.Lineage, s.last.Sequence, len(s.last.History)},
				[]any{stored.Lineage, stored.Sequence + 1, len(stored.History) + 1})
			for _, before := range stored.Servers {
				after := s.entry(before.Address)
				if before.Answered() && (!after.Listed && before.CopyOf == nil || !after.FirstSeen.Equal(before.FirstSeen) ||
					after.Uptime.WatchedSeconds < before.Uptime.WatchedSeconds*99/100) {
					t.Errorf("%+v became %+v", before, after)
				}
			}
		})
	}
}

func storedRecording(t *testing.T, name string) *Recording {
	recording, err := ReadRecording(bytes.NewReader(testkit.ReadFile(t, "testdata/"+name)))
	if err != nil {
		t.Fatal(err)
	}
	return recording
}

// Never change testdata/version1-signs.rec: it is a fourth crawl of the last release that had no second look.
func TestAnOlderSnapshotKeepsItsServersStanding(t *testing.T) {
	recording := storedRecording(t, "version1-signs.rec")
	replayed, err := Replay(recording, DefaultOptions())
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, s := range replayed.Servers {
		got[s.Address.Addr().String()] = fmt.Sprintf("%s, %d people, had people: %t, copy: %t", s.Reason, s.Humans, s.HadPeople, s.CopyOf != nil)
	}
	equal(t, "the replay", got, map[string]string{
		"11.0.0.1": "ok, 10 people, had people: true, copy: false",
		"11.0.0.2": "ok, 0 people, had people: true, copy: false",
		"11.0.0.3": "ok, 0 people, had people: false, copy: false",
		"11.0.0.4": "ok, 0 people, had people: false, copy: false",
		"11.0.0.5": "mirror, 0 people, had people: false, copy: true",
		"11.0.0.6": "ok, 8 people, had people: true, copy: false",
	})
}

func TestAnOlderSnapshotsServersFollowTheirHostName(t *testing.T) {
	simulate(t, func(s *sim) {
		stored := storedRecording(t, "version1-signs.rec").Previous()
		s.continueFrom(stored)
		s.options.OnlySeeds = true
		v, others := s.servers[0], addressesOf(s.servers[1:])
		// In the first crawl the name cannot be looked up, and nothing says yet which address it had.
		s.options.Sources = []Source{fixed{"seeds.txt", Harvest{Addresses: others, Origin: OriginOperator, Fault: errors.New("no")}, nil}}
		s.crawl(time.Hour)
		s.expect(snapshot.ReasonOK, v)
		for range 2 {
			seeds := Harvest{Addresses: append(others, v.Address), Origin: OriginOperator, Hosts: []HostAddress{{Key: "home", Address: v.Address}}}
			s.options.Sources = []Source{fixed{"seeds.txt", seeds, nil}}
			s.crawl(time.Hour)
			equal(s.t, "first seen", s.entry(v.Address).FirstSeen, stored.Lineage)
			v.Address = netip.MustParseAddrPort("12.0.0.1:27015")
			s.Servers[v.Address] = v
		}
	})
}

func TestOlderVerdictsFallUnlessAProofBacksThem(t *testing.T) {
	simulate(t, func(s *sim) {
		original := s.add(3, 10)[0]
		s.crawl(0)
		older := map[*fleet.Server]snapshot.Verdict{
			s.add(1, 0, copyOf(original, 0))[0]: {Reason: "mirror", Grounds: []snapshot.SignalCode{"mirror"}, Original: original.Address},
			s.add(1, 0, joins(fleet.JoinSilent))[0]: {
				Reason: "mirror", Grounds: []snapshot.SignalCode{"same-engine"}, Original: original.Address,
			},
			s.add(1, 0, hollow("Den"))[0]:           {Reason: "farm", Grounds: []snapshot.SignalCode{"crowded-host", "unlisted-players"}},
			s.add(1, 0, joins(fleet.JoinSilent))[0]: {Reason: "redirect", Grounds: []snapshot.SignalCode{"redirect"}},
		}
		for i := range s.last.Servers {
			s.last.Servers[i].Answer = &snapshot.Answer{}
		}
		for v, verdict := range older {
			verdict.ConfirmedAt, verdict.Evidence = time.Now(), "It was so."
			s.last.Servers = append(s.last.Servers, snapshot.Server{
				Address: v.Address, Reason: verdict.Reason, Fake: &verdict, Signals: []snapshot.Signal{{Code: verdict.Grounds[0]}},
				Info: snapshot.Info{Players: len(v.Players)}, Answer: &snapshot.Answer{}, FirstSeen: time.Now(), LastSeen: time.Now(),
			})
		}
		s.crawl(time.Hour)
		for v, verdict := range older {
			equal(s.t, string(verdict.Grounds[0])+" is listed", s.entry(v.Address).Listed, verdict.Reason != snapshot.ReasonRedirect)
		}
	})
}

func TestPrivateTextOfAnOlderSnapshotGoesAndItsHistoryStays(t *testing.T) {
	const a, b = "https://example.org/PRIVATE/a", "https://example.org/PRIVATE/b"
	simulate(t, func(s *sim) {
		servers := s.add(3, 0, func(_ int, v *fleet.Server) { v.InfoOnly = true })
		s.crawl(0)
		since := time.Now().Add(-day)
		s.last.Sources = []snapshot.Source{{Name: a}, {Name: b, Error: "PRIVATE", FailingSince: since}}
		s.last.Servers[0].Sources, s.last.Servers[1].Sources = []string{a}, []string{b}
		s.last.Servers[0].Answer.Cvars = []snapshot.Cvar{{Name: "sv_password", Value: "PRIVATE"}}
		blocked := &s.last.Servers[2]
		blocked.Listed, blocked.Reason, blocked.BlockedBy, blocked.Evidence = false, snapshot.ReasonBlocked, b, "PRIVATE"

		s.last.Revision = 0
		s.reread()
		failure := errors.New("no route")
		s.options.OnlySeeds = true
		s.options.Sources = []Source{
			fixed{"example.org", Harvest{Addresses: []netip.AddrPort{servers[0].Address}}, nil},
			fixed{name: "example.org", err: failure},
		}
		s.options.BlockLists = []BlockList{
			{Name: "entry 1", Blocks: []Block{{Cvar: "sv_password"}}}, {Name: "example.org (2)", Kind: RemoteList, Err: failure},
		}
		s.crawl(time.Hour)
		s.expect(snapshot.ReasonOK, servers[1])
		s.expect(snapshot.ReasonBlocked, servers[0], servers[2])
		equal(s.t, "the second source", s.last.Sources[1].FailingSince, since)
		if public := string(s.reread()) + string(unpack(t, record(t, s.seen))); strings.Contains(public, "PRIVATE") {
			t.Errorf("private text is left:\n%s", public)
		}
	})
}

func TestZeroThresholdsAreTheDefaults(t *testing.T) {
	simulate(t, func(s *sim) {
		s.options = Options{Prober: s.Network, Fakes: &Thresholds{}}
		honest, farm := s.add(63, 5, onHost("12.0.0.1")), s.add(64, 0, onHost("12.0.0.2"))
		s.crawl(0)
		s.expectSigns(nil, honest...)
		s.expect(snapshot.ReasonFarm, farm...)
	})
}

func TestAnUpgradeBringsBackAFarmsNeighbour(t *testing.T) {
	simulate(t, func(s *sim) {
		s.add(3, 0)
		victim := s.add(1, 20, live, onHost("12.0.0.1"))[0]
		for range 5 {
			s.crawl(time.Hour)
		}
		s.add(63, 0, func(i int, v *fleet.Server) { onHost("12.0.0.1")(i+1, v) })
		// Revision 0 has no had_people, so it is dropped with the farm.
		for i := range s.last.Servers {
			s.last.Servers[i].HadPeople = false
		}
		s.crawl(time.Hour)
		s.expect(snapshot.ReasonFarm, victim)
		s.last.Revision = 0
		s.reread()
		s.crawl(time.Hour)
		s.crawl(day)
		s.expect(snapshot.ReasonOK, victim)
	})
}
