package pipeline

import (
	"bytes"
	"context"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/simnet"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/snapshot"
)

func TestMain(m *testing.M) { testkit.RunSideBySide(m) }

const day = 24 * time.Hour

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateComparable(netip.AddrPort{}, netip.Addr{})); diff != "" {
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

// A sim is crawl after crawl on a simulated clock and a simulated network, whose log is of the last crawl.
type sim struct {
	*fleet.Inventor
	*simnet.Network
	t       *testing.T
	options Options
	// servers are the operator's seeds, unless options has sources.
	servers []*fleet.Server
	hosts   int

	last     *snapshot.Snapshot
	seen     *Recording
	warnings []string
}

func simulate(t *testing.T, test func(*sim)) {
	synctest.Test(t, func(t *testing.T) { test(newSim(t, 1)) })
}

func scenarios(t *testing.T, tests map[string]func(s *sim)) {
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { simulate(t, test) })
	}
}

// newSim must be called on a simulated clock.
func newSim(t *testing.T, seed uint64) *sim {
	s := &sim{Inventor: fleet.NewInventor(seed, time.Now()), Network: simnet.New(seed), t: t, options: DefaultOptions()}
	s.options.Prober = s.Network
	s.options.Warn = func(err error) { s.warnings = append(s.warnings, err.Error()) }
	return s
}

// addWorld starts a world's servers, on ports of their own.
func (s *sim) addWorld(kinds []fleet.Kind) {
	s.options.AllowPrivate = true
	for i, server := range fleet.Servers(kinds) {
		server.Address = netip.AddrPortFrom(server.Address.Addr(), uint16(20000+i))
		s.servers, s.Servers[server.Address] = append(s.servers, server), server
	}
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
		s.Servers[servers[i].Address] = servers[i]
	}
	s.servers = append(s.servers, servers...)
	return servers
}

func onHost(ip string) func(int, *fleet.Server) {
	return func(i int, server *fleet.Server) {
		server.Address = netip.AddrPortFrom(netip.MustParseAddr(ip), uint16(27015+i))
	}
}

func live(_ int, v *fleet.Server) { v.Turnover, v.MaxPlayers = true, 32 }

func frozen(_ int, v *fleet.Server) { v.Frozen = true }

func hollow(name string) func(int, *fleet.Server) {
	return func(_ int, server *fleet.Server) { server.Name, server.Claim, server.Players = name, 18, nil }
}

func copyOf(original *fleet.Server, lag time.Duration) func(int, *fleet.Server) {
	return func(_ int, server *fleet.Server) { server.Players = fleet.CopyOf(original.Players, lag) }
}

// block makes the blocks the operator's only ones.
func (s *sim) block(blocks ...Block) {
	s.options.BlockLists = []BlockList{{Name: "entry 1", Blocks: blocks}}
}

func blockOf(server *fleet.Server) Block {
	return Block{Prefix: netip.PrefixFrom(server.Address.Addr(), 32)}
}

// override adds the operator's word on one server.
func (s *sim) override(server *fleet.Server, o Override) {
	o.Prefix, o.Port = blockOf(server).Prefix, server.Address.Port()
	s.options.Overrides = append(s.options.Overrides, o)
}

// expectSigns checks that the servers are listed with just these signs. A server without one must have its people.
func (s *sim) expectSigns(want []snapshot.SignalCode, servers ...*fleet.Server) {
	s.t.Helper()
	s.expect(snapshot.ReasonOK, servers...)
	for _, server := range servers {
		entry, got := s.entry(server.Address), []snapshot.SignalCode(nil)
		for _, sign := range entry.Signs() {
			got = append(got, sign.Code)
		}
		if !slices.Equal(got, want) || len(want) > 0 && entry.Humans > 0 {
			s.t.Fatalf("%s has the signs %q and %d people, want %q: %s", server.Address, got, entry.Humans, want, entry.Evidence)
		}
	}
}

func setDown(down bool, servers ...*fleet.Server) {
	for _, server := range servers {
		server.Down.Store(down)
	}
}

// try crawls after a wait. A refusal leaves the last snapshot as it was.
func (s *sim) try(after time.Duration) error {
	time.Sleep(after)
	o := s.options
	o.Previous = s.last
	s.ClearLog()
	s.warnings = nil
	if o.Sources == nil {
		o.Sources = []Source{fixed{name: "seeds.txt", Harvest: Harvest{Addresses: addressesOf(s.servers), Origin: OriginOperator}}}
	}
	o.Record = func(recording *Recording) { s.seen = recording }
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
		listed := want.IsListed()
		if got.Reason != want || got.Listed != listed || want != "" && got.Evidence == "" {
			s.t.Fatalf("%s is %q (listed: %t), want %q: %s", server.Address, got.Reason, got.Listed, want, got.Evidence)
		}
	}
}

func (s *sim) order() (addresses []netip.AddrPort) {
	if s.last == nil {
		return nil
	}
	for _, server := range s.last.Listed() {
		addresses = append(addresses, server.Address)
	}
	return addresses
}

// expectWarning checks that exactly one warning of the last crawl has all the words.
func (s *sim) expectWarning(words ...string) {
	s.t.Helper()
	matching := slices.DeleteFunc(slices.Clone(s.warnings), func(warning string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(warning, word) })
	})
	if len(matching) != 1 {
		s.t.Errorf("want one warning with %q, got %q", words, s.warnings)
	}
}

// expectOrder checks that the servers are listed, and in this order.
func (s *sim) expectOrder(servers ...*fleet.Server) {
	s.t.Helper()
	want := addressesOf(servers)
	equal(s.t, "the order", slices.DeleteFunc(s.order(), func(a netip.AddrPort) bool { return !slices.Contains(want, a) }), want)
}

// reread takes the last snapshot through its file, as real crawls do, and returns the file.
func (s *sim) reread() []byte {
	s.t.Helper()
	data, err := s.last.Encode()
	if err == nil {
		s.last, err = snapshot.Read(bytes.NewReader(data))
	}
	if err != nil {
		s.t.Fatal(err)
	}
	return data
}

func (s *sim) fromMaster(servers ...*fleet.Server) {
	s.options.Sources = []Source{fixed{"master", Harvest{Addresses: addressesOf(servers)}, nil}}
}
