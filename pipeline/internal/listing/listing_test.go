package listing

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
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
	servers, listed := make([]snapshot.Server, 100_000), make([]int, 100_000)
	for i := range servers {
		address := netip.AddrPortFrom(netip.AddrFrom4([4]byte{111, 100 + byte(i>>16), byte(i >> 8), byte(i)}), 27015)
		listed[i], servers[i] = i, snapshot.Server{Address: address, Listed: true, Country: "DE", GameMode: strings.Repeat("m", 31)}
	}
	cutOverflow(servers, listed)
	first := slices.IndexFunc(servers, func(r snapshot.Server) bool { return !r.Listed })
	if first < 80_000 || slices.ContainsFunc(servers[first:], func(r snapshot.Server) bool { return r.Listed || r.Reason != snapshot.ReasonOverflow }) {
		t.Errorf("the overflow starts at %d, or is not the whole tail", first)
	}
}

func deadAddresses(network byte, n int) []address.Packed {
	addresses := make([]address.Packed, n)
	for i := range addresses {
		addresses[i] = address.Packed{network, byte(i >> 16), byte(i >> 8), byte(i), 0x69, 0x87}
	}
	return addresses
}

func TestOutsideSourcesShareOneBudget(t *testing.T) {
	now := time.Now()
	seen := &observation.Observation{Started: now, Sources: []observation.Source{
		{Addresses: deadAddresses(20, AddressBudget)}, {Addresses: deadAddresses(21, AddressBudget)}, {Addresses: deadAddresses(22, 999)},
		{Addresses: deadAddresses(23, 5000), Origin: observation.OriginOperator},
	}}
	veteran := seen.Sources[0].Addresses[AddressBudget-1]
	seen.Previous = &snapshot.Snapshot{Servers: []snapshot.Server{{Address: veteran.AddrPort(), LastSeen: now}}}
	tried := map[address.Packed]bool{}
	for seen.Previous.Sequence = range 3 {
		shared := ShareBudget(seen, &Settings{})
		got := []int{len(shared[0].Addresses), len(shared[1].Addresses), len(shared[2].Addresses), len(shared[3].Addresses), shared[1].Skipped}
		if want := []int{124_501, 124_500, 999, 5000, 125_500}; !slices.Equal(got, want) || !slices.Contains(shared[0].Addresses, veteran) {
			t.Errorf("got %v, want %v, with the server that once answered", got, want)
		}
		for _, address := range shared[1].Addresses {
			tried[address] = true
		}
	}
	if len(tried) != AddressBudget {
		t.Errorf("three crawls tried %d addresses of a source", len(tried))
	}
}

func TestAddressesThatNeverAnsweredCannotFillTheSnapshot(t *testing.T) {
	now := time.Now()
	seen := &observation.Observation{Started: now, Ended: now, Sources: []observation.Source{
		{Addresses: deadAddresses(20, 30_000)}, {Addresses: deadAddresses(21, 1), Origin: observation.OriginOperator},
	}}
	// Each of these letters takes six bytes in the file.
	wordy := Block{Prefix: netip.MustParsePrefix("20.0.0.0/7"), Reason: strings.Repeat("\x01", maxReasonBytes)}
	s := Decide(seen, &Settings{Blocks: []Block{wordy}}).Snapshot
	data, err := s.Encode()
	if last := s.Servers[len(s.Servers)-1].Address; err != nil || len(data) > 21<<20 || len(data) < 19<<20 || last.Addr().As4()[0] != 21 {
		t.Errorf("%d bytes, ending with %s: %v", len(data), last, err)
	}
}

// Trimming is skipped on the strength of this bound, so it must hold for a server with every member at its longest.
func TestMostBytesIsAnUpperBound(t *testing.T) {
	at, address := time.Date(2026, 12, 25, 10, 0, 0, 123456789, time.UTC), netip.MustParseAddrPort("255.255.255.255:65535")
	signal := snapshot.Signal{Code: snapshot.SignalImpossibleCount, Count: 1e6, Of: 1e6}
	busy := snapshot.Hours(slices.Repeat([]int16{320}, 24))
	for _, s := range []snapshot.Server{
		{Address: address, Reason: snapshot.ReasonTooManyPorts, BlockedBy: "a", GameMode: "a", Country: "a"},
		{
			Address: address, Reason: snapshot.ReasonTooManyPorts, Was: snapshot.ReasonTooManyPorts, Doubted: true, Exempt: true, UnlistedSeconds: 1e9, Humans: 32, Busy: &busy,
			Signals: []snapshot.Signal{signal}, Handshake: snapshot.HandshakeEmulated, ChallengesInfo: true,
			Answer: &snapshot.Answer{Players: 255, MaxPlayers: 255, Bots: 255, Password: true, Folder: "a", Protocol: 255, AppID: 1e7},
			Since:  at, FirstSeen: at, LastSeen: at, MissingSince: at, LastOK: at, SeniorSince: at, Uptime: snapshot.Uptime{UpSeconds: 1e7, WatchedSeconds: 1e7},
			GameMode: "a", CvarMode: "a", Country: "a", Sources: []string{"a"}, BlockedBy: "a",
			Fake: &snapshot.Verdict{Reason: snapshot.ReasonImpossible, Grounds: []snapshot.SignalCode{signal.Code}, Original: address, ConfirmedAt: at},
			Memory: snapshot.Memory{
				Sightings: []snapshot.Sighting{{Signal: signal, Since: at, Seen: at, Other: "a", LagSeconds: 600, Guessed: true}},
				Roster:    "0123456789ab", RosterSince: at, Cvars: []snapshot.Cvar{{}}, CvarsAt: at, Excused: true,
			},
		},
	} {
		if most, size := mostBytes(&s), encodedBytes(&s); most < size {
			t.Errorf("%d bytes, and the bound is %d", size, most)
		}
	}
}
