package render

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	// xashServers is low because the engine queries every line at once, which a phone's socket must hold.
	xashServers = 300
	xashSlots   = 32
)

// xashList returns the static list of Xash3D, the engine of Counter-Strike on Android.
func xashList(s *snapshot.Snapshot) (list []byte) {
	for _, address := range xashServersOf(s) {
		// "gs" stands for GoldSrc's protocol 48.
		list = fmt.Appendf(list, "gs %s\n", address)
	}
	return list
}

// xashServersOf returns the best servers that Xash3D can probably join.
// It joins without Steam, so servers that look like ReUnion or dproto come first. Those with a Steam
// logon may run an emulator that does not show, and stand in only where there is no other.
func xashServersOf(s *snapshot.Snapshot) (addresses []netip.AddrPort) {
	var emulated, unknown, steam []*snapshot.Server
	for i := range s.Servers {
		switch server := &s.Servers[i]; {
		case !xashShows(server):
		case server.Handshake == snapshot.HandshakeEmulated:
			emulated = append(emulated, server)
		case server.Handshake == snapshot.HandshakeSteam:
			steam = append(steam, server)
		case !slices.ContainsFunc(server.Signals, isNoHandshake):
			unknown = append(unknown, server)
		}
	}
	chosen := slices.Concat(emulated, unknown)
	if len(chosen) == 0 {
		chosen = steam
	}
	for _, server := range chosen[:min(len(chosen), xashServers)] {
		addresses = append(addresses, server.Address)
	}
	return addresses
}

// xashShows reports whether a listed server would appear in the engine's browser, which answers no challenge to
// A2S_INFO and hides odd counts.
func xashShows(s *snapshot.Server) bool {
	return s.Reason.IsAnswering() && !s.ChallengesInfo && s.MaxPlayers <= xashSlots && s.Players <= s.MaxPlayers
}

func isNoHandshake(s snapshot.Signal) bool { return s.Code == snapshot.SignalNoHandshake }
