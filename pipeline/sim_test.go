package pipeline

import (
	"context"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/rollcall-list/rollcall/a2s"
	"github.com/rollcall-list/rollcall/internal/fleet"
	"github.com/rollcall-list/rollcall/snapshot"
)

const day = 24 * time.Hour

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateComparable(netip.AddrPort{})); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// fixed is a source that always gives the same.
type fixed struct {
	name string
	Harvest
	err error
}

func (f fixed) Name() string                           { return f.name }
func (f fixed) Fetch(context.Context) (Harvest, error) { return f.Harvest, f.err }

func addressesOf(servers []*fleet.Server) (addresses []netip.AddrPort) {
	for _, s := range servers {
		addresses = append(addresses, s.Address)
	}
	return addresses
}

// A sim is crawl after crawl on a simulated clock. It is its own prober, and only records: nothing is ever sent,
// so its addresses may look public.
type sim struct {
	*fleet.Inventor
	t       *testing.T
	options Options
	last    *snapshot.Snapshot
	// servers are the operator's seeds, unless options has sources.
	servers []*fleet.Server
	hosts   int

	mu       sync.Mutex
	network  map[netip.AddrPort]*fleet.Server
	asked    map[netip.AddrPort]int
	warnings []string
}

func simulate(t *testing.T, test func(*sim)) {
	synctest.Test(t, func(t *testing.T) {
		s := &sim{Inventor: fleet.NewInventor(1, time.Now()), t: t, options: DefaultOptions(), network: map[netip.AddrPort]*fleet.Server{}}
		s.options.Prober = s
		s.options.Warn = func(err error) { s.warnings = append(s.warnings, err.Error()) }
		test(s)
	})
}

// add starts n servers, each on an IP of its own unless shape changes that.
func (s *sim) add(n, players int, shape ...func(i int, server *fleet.Server)) []*fleet.Server {
	servers := make([]*fleet.Server, n)
	for i := range servers {
		s.hosts++
		servers[i] = s.Server(players)
		servers[i].Address = netip.AddrPortFrom(netip.AddrFrom4([4]byte{11, byte(s.hosts >> 16), byte(s.hosts >> 8), byte(s.hosts)}), 27015)
		for _, f := range shape {
			f(i, servers[i])
		}
		s.network[servers[i].Address] = servers[i]
	}
	s.servers = append(s.servers, servers...)
	return servers
}

func onHost(ip string) func(int, *fleet.Server) {
	return func(i int, server *fleet.Server) {
		server.Address = netip.AddrPortFrom(netip.MustParseAddr(ip), uint16(27015+i))
	}
}

func setDown(down bool, servers ...*fleet.Server) {
	for _, server := range servers {
		server.Down.Store(down)
	}
}

func (s *sim) Info(_ context.Context, address netip.AddrPort) (*a2s.Info, time.Duration, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked[address]++
	server := s.network[address]
	if server == nil || server.Down.Load() {
		return nil, 0, a2s.ErrNoReply
	}
	replies := server.Respond([]byte(fleet.Header+"TSource Engine Query\x00"), time.Now())
	info, err := a2s.ParseInfo(replies[len(replies)-1])
	return info, server.RoundTrip, err
}

func (s *sim) Details(_ context.Context, address netip.AddrPort, ask a2s.Ask) (d a2s.Details) {
	s.mu.Lock()
	defer s.mu.Unlock()
	server := s.network[address]
	if server.InfoOnly {
		return a2s.Details{PlayersErr: a2s.ErrNoReply, RulesErr: a2s.ErrNoReply}
	}
	if ask.Players {
		d.PlayersAt = time.Now()
		d.Players, d.PlayersErr = a2s.ParsePlayers(server.PlayersReply(time.Now()))
	}
	if ask.Rules && server.Rules != nil {
		d.Rules, d.RulesErr = a2s.ParseRules(server.RulesReply())
	}
	return d
}

// try crawls after a wait. A refusal leaves the last snapshot as it was.
func (s *sim) try(after time.Duration) error {
	time.Sleep(after)
	o := s.options
	o.Previous, s.asked, s.warnings = s.last, map[netip.AddrPort]int{}, nil
	if o.Sources == nil {
		o.Sources = []Source{fixed{name: "seeds.txt", Harvest: Harvest{addressesOf(s.servers), OriginOperator}}}
	}
	next, err := Run(s.t.Context(), o)
	if err == nil {
		s.last = next
	}
	return err
}

func (s *sim) crawl(after time.Duration) {
	s.t.Helper()
	if err := s.try(after); err != nil {
		s.t.Fatal(err)
	}
}

// entry returns the zero Server for an address that the last snapshot does not have.
func (s *sim) entry(address netip.AddrPort) snapshot.Server {
	if i := slices.IndexFunc(s.last.Servers, func(e snapshot.Server) bool { return e.Address == address }); i >= 0 {
		return s.last.Servers[i]
	}
	return snapshot.Server{}
}

func (s *sim) expect(want snapshot.Reason, servers ...*fleet.Server) {
	s.t.Helper()
	for _, server := range servers {
		got := s.entry(server.Address)
		listed := want == snapshot.ReasonOK || want == snapshot.ReasonGrace || want == snapshot.ReasonPinned
		if got.Reason != want || got.Listed != listed || want != "" && got.Evidence == "" {
			s.t.Fatalf("%s is %q (listed: %t), want %q: %s", server.Address, got.Reason, got.Listed, want, got.Evidence)
		}
	}
}

func (s *sim) order() (addresses []netip.AddrPort) {
	for _, server := range s.last.Listed() {
		addresses = append(addresses, server.Address)
	}
	return addresses
}
