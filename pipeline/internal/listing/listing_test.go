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
		for _, r := range trim(build(), room*6200) {
			got += fmt.Sprint(r.Address.Port())
		}
		if got != want {
			t.Errorf("with room for %d, kept %q, want %q", room, got, want)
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
