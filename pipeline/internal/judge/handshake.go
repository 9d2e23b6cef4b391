package judge

import (
	"net/netip"
	"slices"

	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A HandshakeTally counts the servers that were sent the handshake, and those of them that did not answer it.
// Known fakes are left out.
type HandshakeTally struct {
	Asked, Silent int
	// mostHostsSilent is Ignored by IP addresses, so that one large farm cannot bring it about.
	mostHostsSilent bool
}

// Ignored reports whether most were silent. The crawler's own network is then the likelier cause.
func (t HandshakeTally) Ignored() bool { return 2*t.Silent > t.Asked }

func tallyHandshakes(dossiers []*dossier) (tally HandshakeTally) {
	asked := order.Filter(dossiers, func(d *dossier) bool { return d.answered() && len(d.Seen.Handshakes) > 0 && d.lastVerdict == nil })
	hosts, silentHosts := order.Runs(asked, func(d *dossier) netip.Addr { return d.Address.Addr() }), 0
	for _, ports := range hosts {
		silent := count(ports, (*dossier).silentToHandshake)
		if tally.Silent += silent; silent == len(ports) {
			silentHosts++
		}
	}
	tally.Asked, tally.mostHostsSilent = len(asked), 2*silentHosts > len(hosts)
	return tally
}

// handshakes counts those of a server's handshakes that match.
func (d *dossier) handshakes(match func(observation.Handshake) bool) (count int) {
	if d.answered() {
		for _, h := range d.Seen.Handshakes {
			if match(h) {
				count++
			}
		}
	}
	return count
}

func (d *dossier) silentToHandshake() bool {
	return len(d.Seen.Handshakes) > 0 && d.handshakes(func(h observation.Handshake) bool { return !h.Silent }) == 0
}

// challenge returns the serial number of a server's challenge, or 0 if it gave none.
func (d *dossier) challenge() uint32 {
	if d.answered() {
		for _, h := range d.Seen.Handshakes {
			if h.Challenge != 0 {
				return h.Challenge
			}
		}
	}
	return 0
}

// steamID returns 0 unless the server gave the id of a Steam logon.
func (d *dossier) steamID() uint64 {
	for _, h := range d.Seen.Handshakes {
		if IsSteamLogon(h.SteamID) {
			return h.SteamID
		}
	}
	if IsSteamLogon(d.info().SteamID) {
		return d.info().SteamID
	}
	return 0
}

// IsSteamLogon reports whether an id is that of one game server's logon to Steam. Honest servers share the other values.
func IsSteamLogon(id uint64) bool {
	const publicUniverse, gameServer, anonymousGameServer = 1, 3, 4
	kind := id >> 52 & 0xF
	return id>>56 == publicUniverse && (kind == gameServer || kind == anonymousGameServer) && uint32(id) != 0
}

func (d *dossier) examineHandshakes(tally HandshakeTally) {
	d.findRedirect()
	if !d.answered() {
		d.carry(snapshot.SignalCannedChallenge)
		return
	}
	switch {
	case d.Seen.CannedChallenge:
		d.noteSighting(sighting(snapshot.SignalCannedChallenge, 1, 0))
	case d.challenge() == 0:
		d.carry(snapshot.SignalCannedChallenge)
	}
	if d.silentToHandshake() && !tally.Ignored() {
		d.noteFact(snapshot.SignalNoHandshake, len(d.Seen.Handshakes), 0)
	}
}

// findRedirect needs two answers to confirm a redirect, since one datagram may be a stray, and two to refute it, since
// the redirect may be the one of two datagrams that was lost.
func (d *dossier) findRedirect() {
	redirects := func(h observation.Handshake) bool { return h.Redirects }
	switch count := d.handshakes(redirects); {
	case count > 0:
		s := sighting(snapshot.SignalRedirect, count, len(d.Seen.Handshakes))
		s.Other = d.Seen.Handshakes[slices.IndexFunc(d.Seen.Handshakes, redirects)].RedirectTo
		if _, seenBefore := d.lastSighting(snapshot.SignalRedirect); seenBefore {
			s.Count, s.Of = s.Count+1, s.Of+1
		}
		d.noteSighting(s)
	case d.handshakes(func(h observation.Handshake) bool { return h.Challenge != 0 }) < 2:
		d.carry(snapshot.SignalRedirect)
	}
}
