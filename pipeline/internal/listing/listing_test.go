package listing

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/snapshot"
)

func TestUptimeIsTimeNotRuns(t *testing.T) {
	for _, interval := range []time.Duration{15 * time.Minute, 2 * time.Hour} {
		var u snapshot.Uptime
		isUp := func(at time.Duration) bool { return at%day < 18*time.Hour }
		for at := interval; at <= 60*day; at += interval {
			u = watch(u, interval, isUp(at-interval), isUp(at))
		}
		if ratio, _ := u.Ratio(); ratio < 0.72 || ratio > 0.78 || u.WatchedSeconds > 11*24*3600 {
			t.Errorf("every %v: %+v is %.2f", interval, u, ratio)
		}
	}
}

func TestTrimForgetsTheLeastNeededFirst(t *testing.T) {
	now := time.Now()
	build := func() (servers []snapshot.Server) {
		for i, s := range []snapshot.Server{
			{Listed: true, FirstSeen: now}, {Listed: true, FirstSeen: now.Add(-day)}, {FirstSeen: now}, {}, {FirstSeen: now.Add(-day)},
		} {
			s.Address, s.Evidence = netip.AddrPortFrom(netip.IPv4Unspecified(), uint16(i)), strings.Repeat("\x00", 1000)
			s.Reason = snapshot.ReasonSilent
			servers = append(servers, s)
		}
		return servers
	}
	for room, want := range []string{"", "0", "01", "014", "0124", "01234"} {
		got := ""
		kept, warning := trim(build(), room*6200)
		for _, r := range kept {
			got += fmt.Sprint(r.Address.Port())
		}
		if got != want || (warning == nil) != (want == "01234") {
			t.Errorf("with room for %d, kept %q, want %q; warning: %v", room, got, want, warning)
		}
	}
}

func TestTrimGivesUpBusyHoursBeforeAListedServer(t *testing.T) {
	build := func() []snapshot.Server {
		return slices.Repeat([]snapshot.Server{{Listed: true, Reason: snapshot.ReasonOK, Busy: &snapshot.Hours{}}}, 10)
	}
	withHours, bare := encodedBytes(&build()[0]), encodedBytes(&snapshot.Server{Listed: true, Reason: snapshot.ReasonOK})
	for _, test := range []struct{ servers, withHours int }{{10, 9}, {10, 1}, {10, 0}, {9, 0}} {
		kept, warning := trim(build(), test.withHours*withHours+(test.servers-test.withHours)*bare)
		if len(kept) != test.servers {
			t.Errorf("%+v: kept %d servers", test, len(kept))
		}
		for place, s := range kept {
			if (s.Busy != nil) != (place < test.withHours) {
				t.Errorf("%+v: place %d has the busy hours %v", test, place, s.Busy)
			}
		}
		want := fmt.Sprintf("busy hours: %d; servers at the end of the list: %d", 10-test.withHours, 10-test.servers)
		if !strings.HasSuffix(fmt.Sprint(warning), want) {
			t.Errorf("%+v: the warning is %q", test, warning)
		}
	}
}

func TestOverflowCutsTheTail(t *testing.T) {
	servers := make([]snapshot.Server, 100_000)
	for i := range servers {
		address := netip.AddrPortFrom(netip.AddrFrom4([4]byte{111, 100 + byte(i>>16), byte(i >> 8), byte(i)}), 27015)
		servers[i] = snapshot.Server{Address: address, Listed: true, Country: "DE", GameMode: strings.Repeat("m", 31)}
	}
	cutOverflow(servers)
	first := slices.IndexFunc(servers, func(r snapshot.Server) bool { return !r.Listed })
	if first < 80_000 || slices.ContainsFunc(servers[first:], func(r snapshot.Server) bool { return r.Listed || r.Reason != snapshot.ReasonOverflow }) {
		t.Errorf("the overflow starts at %d, or is not the whole tail", first)
	}
}

func TestAddressesThatNeverAnsweredCannotFillTheSnapshot(t *testing.T) {
	// Each of these letters takes six bytes in the file.
	dead := snapshot.Server{Reason: snapshot.ReasonSilent, Evidence: strings.Repeat("\x01", 200)}
	servers := append(slices.Repeat([]snapshot.Server{dead}, 30_000),
		snapshot.Server{Reason: snapshot.ReasonBlocked, BlockedBy: "list"},
		snapshot.Server{Reason: snapshot.ReasonSilent, Answer: &snapshot.Answer{}},
	)
	kept, warning := fit(servers)
	data, err := (&snapshot.Snapshot{Servers: kept}).Encode()
	last := kept[len(kept)-2:]
	if err != nil || warning != nil || len(data) > 21<<20 || len(data) < 19<<20 || last[0].BlockedBy == "" || !last[1].Answered() {
		t.Errorf("%d bytes, ending with %+v: %v, %v", len(data), last, err, warning)
	}
}

// Trimming is skipped on the strength of this bound, so it must hold for a server with every member at its longest.
func TestMostBytesIsAnUpperBound(t *testing.T) {
	const reason = snapshot.ReasonTooManyPorts
	at := time.Date(2026, 12, 25, 10, 0, 0, 123456789, time.UTC)
	address := netip.MustParseAddrPort("255.255.255.255:65535")
	signal := snapshot.Signal{Code: snapshot.SignalImpossibleCount, Count: 1e6, Of: 1e6, Original: address}
	busy := snapshot.Hours(slices.Repeat([]int16{320}, 24))
	for _, s := range []snapshot.Server{
		{Address: address, Reason: reason, BlockedBy: "a", BlockReason: "a", GameMode: "a", Country: "a", Sources: []string{"a"}},
		{
			Address: address, Reason: reason, Was: reason, Doubted: true, Exempt: true, Humans: 32, Busy: &busy,
			Earlier: slices.Repeat([]snapshot.Change{{At: at, From: reason, To: reason}}, 11),
			Signals: slices.Repeat([]snapshot.Signal{signal}, 9), Handshake: snapshot.HandshakeEmulated, ChallengesInfo: true,
			Info:  snapshot.Info{Players: 255, MaxPlayers: 255, Bots: 255, Password: true, Folder: "a", Protocol: 255, AppID: 1e7},
			Since: at, FirstSeen: at, LastSeen: at, MissingSince: at, LastOK: at, UnlistedSeconds: 1e9,
			Uptime:   snapshot.Uptime{UpSeconds: 1e7, WatchedSeconds: 1e7},
			GameMode: "a", Country: "a", Sources: []string{"a"}, BlockedBy: "a", BlockReason: "a",
			Fake: &snapshot.Verdict{Reason: reason, Grounds: []snapshot.SignalCode{signal.Code}, Original: address, ConfirmedAt: at},
			Answer: &snapshot.Answer{
				RawName: []byte{1}, Roster: "0123456789ab", RosterSince: at, Seats: make([]byte, 128), ShortRoster: true,
				Cvars: make([]snapshot.Cvar, 33), CvarsAt: at,
			},
		},
	} {
		if most, is := mostBytes(&s), encodedBytes(&s); most < is {
			t.Errorf("the bound is %d, and the server takes %d", most, is)
		}
	}
}
