// Package simnet is a prober that asks simulated servers in memory and takes no time. Nothing is ever sent, so the
// servers' addresses may look public. Tests use it for months of crawls, and the demo for its history.
package simnet

import (
	"cmp"
	"context"
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
	"net/netip"
	"sync"
	"time"

	"github.com/rollcall-list/rollcall/a2s"
	"github.com/rollcall-list/rollcall/internal/dev/fleet"
)

// A Network is a set of servers, and a log of what they were asked. Change its fields only between crawls.
type Network struct {
	Servers map[netip.AddrPort]*fleet.Server
	Now     func() time.Time
	// Blackout, if set, says whether the nth A2S_INFO of the log is lost.
	Blackout func(n int) bool
	Log      Log

	mu     sync.Mutex
	seed   uint64
	chance map[*fleet.Server]*rand.Rand
}

// A Log counts the queries of each kind to each address. Order has an entry for each A2S_INFO.
type Log struct {
	Info, Rules, Handshakes map[netip.AddrPort]int
	Order                   []netip.AddrPort
	Datagrams               int
}

// New returns a network of the servers, which must have their ports. The seed decides what is lost.
func New(seed uint64, servers ...*fleet.Server) *Network {
	n := &Network{
		Servers: map[netip.AddrPort]*fleet.Server{}, Now: time.Now,
		seed: seed, chance: map[*fleet.Server]*rand.Rand{},
	}
	for _, s := range servers {
		n.Servers[s.Address] = s
	}
	n.ClearLog()
	return n
}

// ClearLog starts a new log.
func (n *Network) ClearLog() {
	n.Log = Log{Info: map[netip.AddrPort]int{}, Rules: map[netip.AddrPort]int{}, Handshakes: map[netip.AddrPort]int{}}
}

// exchange reports whether a query of so many round trips gets through in three attempts each.
// It counts the datagrams.
func (n *Network) exchange(address netip.AddrPort, roundTrips int, ignores func(*fleet.Server) bool) (
	*fleet.Server, bool,
) {
	server := n.Servers[address]
	for range roundTrips {
		answered := false
		for attempt := 0; attempt < 3 && !answered; attempt++ {
			n.Log.Datagrams++
			answered = server != nil && server.IsUp(n.Now()) && !ignores(server) && !n.lost(server) && !n.lost(server)
		}
		if !answered {
			return nil, false
		}
	}
	return server, true
}

// lost draws from a sequence of the server's own, so that the order in which servers are asked changes nothing.
func (n *Network) lost(server *fleet.Server) bool {
	if server.Loss == 0 {
		return false
	}
	if n.chance[server] == nil {
		n.chance[server] = rand.New(rand.NewPCG(n.seed, uint64(crc32.ChecksumIEEE([]byte(server.Address.String())))))
	}
	return n.chance[server].Float64() < server.Loss
}

// Sent counts datagrams as the real client does.
func (n *Network) Sent() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.Log.Datagrams
}

// Info asks for A2S_INFO.
func (n *Network) Info(_ context.Context, address netip.AddrPort) (*a2s.Info, time.Duration, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.Log.Info[address]++
	n.Log.Order = append(n.Log.Order, address)
	blackedOut := func(*fleet.Server) bool { return n.Blackout != nil && n.Blackout(len(n.Log.Order)) }
	server, ok := n.exchange(address, 1, blackedOut)
	if !ok {
		return nil, 0, a2s.ErrNoReply
	}
	replies := server.InfoReplies(n.Now())
	info, err := a2s.ParseInfo(replies[len(replies)-1])
	if err == nil {
		info.Challenged = server.ChallengeInfo
	}
	return info, server.RoundTrip, err
}

// Details asks for players and rules.
func (n *Network) Details(_ context.Context, address netip.AddrPort, ask a2s.Ask) (d a2s.Details) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if ask.Players {
		d.PlayersErr = a2s.ErrNoReply
		roundTrips := 2 - int(min(ask.PlayersChallenge, 1))
		if server, ok := n.exchange(address, roundTrips, func(v *fleet.Server) bool { return v.InfoOnly }); ok {
			d.PlayersAt = n.Now()
			d.PlayersChallenge = binary.LittleEndian.Uint32([]byte(cmp.Or(server.PlayersChallenge, "some")))
			d.ReadPlayers(server.PlayersReply(n.Now()))
		}
	}
	if ask.Rules {
		n.Log.Rules[address]++
		d.RulesErr = a2s.ErrNoReply
		hidesRules := func(v *fleet.Server) bool { return v.InfoOnly || v.Rules == nil }
		if server, ok := n.exchange(address, 2, hidesRules); ok {
			d.Rules, d.RulesErr = a2s.ParseRules(server.RulesReply())
		}
	}
	return d
}

// Handshake takes the first step of joining.
func (n *Network) Handshake(_ context.Context, address netip.AddrPort) (*a2s.Handshake, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.Log.Handshakes[address]++
	server, ok := n.exchange(address, 1, func(v *fleet.Server) bool { return v.Join == fleet.JoinSilent })
	if !ok {
		return nil, a2s.ErrNoReply
	}
	var whole a2s.Handshake
	replies := server.HandshakeReplies()
	for _, reply := range replies {
		part, err := a2s.ParseHandshake(reply)
		switch {
		case err != nil:
			return nil, err
		case !part.Redirects:
			part.Redirects, part.RedirectTo = whole.Redirects, whole.RedirectTo
			whole = *part
		case len(replies) == 1 || !n.lost(server):
			whole.Redirects, whole.RedirectTo = true, part.RedirectTo
		}
	}
	return &whole, nil
}
