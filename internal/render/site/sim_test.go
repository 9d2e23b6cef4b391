package site

import (
	"context"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/maxmind/mmdbwriter/mmdbtype"

	"github.com/rollcall-list/rollcall/a2s"
	"github.com/rollcall-list/rollcall/geo"
	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/geotest"
	"github.com/rollcall-list/rollcall/internal/dev/simnet"
	"github.com/rollcall-list/rollcall/pipeline"
	"github.com/rollcall-list/rollcall/snapshot"
)

// recently is the time of most lists' last crawl.
var recently = time.Now().Add(-5 * time.Minute).Truncate(time.Second)

// A sim runs the real pipeline over simulated servers, on a simulated clock. Nothing is sent.
// Its times are whole hours before end, which must be in the past.
type sim struct {
	*fleet.Inventor
	*simnet.Network
	options pipeline.Options
	seeds   *source
	// banning holds the servers that reply only with a ban message.
	banning map[netip.AddrPort]bool
	end     time.Time
	events  map[int][]func()
}

// A source gives what its fields hold at the time of the crawl.
type source struct {
	name      string
	origin    pipeline.Origin
	addresses []netip.AddrPort
	err       error
}

func (s *source) Name() string { return s.name }

func (s *source) Fetch(context.Context) (pipeline.Harvest, error) {
	return pipeline.Harvest{Addresses: slices.Clone(s.addresses), Origin: s.origin}, s.err
}

// must is for the lists that tests share, which belong to no one test.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var countries = sync.OnceValue(func() *geo.DB {
	records := map[netip.Prefix]mmdbtype.Map{}
	for network, code := range map[string]string{
		"192.0.2.1/32": "DE", "192.0.2.2/32": "RU", "192.0.2.3/32": "PL", "192.0.2.5/32": "DE",
		"203.0.113.2/32": "GB", "203.0.113.50/32": "DO",
	} {
		records[netip.MustParsePrefix(network)] = mmdbtype.Map{"country": mmdbtype.Map{"iso_code": mmdbtype.String(code)}}
	}
	// The census is in these networks.
	for i, code := range []string{"RU", "RO", "UA", "PL", "DE", "TR", "BR", "KZ", "BG", "US", "AR", "FR", "RS", "LT", "GE", "XK"} {
		network := netip.PrefixFrom(netip.AddrFrom4([4]byte{byte(censusNetwork + i)}), 8)
		records[network] = mmdbtype.Map{"country": mmdbtype.Map{"iso_code": mmdbtype.String(code)}}
	}
	return must(geo.Open(must(geotest.Build("DBIP-Country-Lite", records))))
})

var usualOptions = sync.OnceValue(pipeline.DefaultOptions)

func newSim(end time.Time) *sim {
	w := &sim{
		Inventor: fleet.NewInventor(1, end.Add(-30*24*time.Hour)), Network: simnet.New(1), options: usualOptions(),
		seeds:   &source{name: "seeds.txt", origin: pipeline.OriginOperator},
		banning: map[netip.AddrPort]bool{}, end: end, events: map[int][]func(){},
	}
	w.options.Sources, w.options.Prober, w.options.Countries = []pipeline.Source{w.seeds}, w, countries()
	w.options.AllowPrivate, w.options.Concurrency = true, 1
	return w
}

func (w *sim) Info(ctx context.Context, address netip.AddrPort) (*a2s.Info, time.Duration, error) {
	if w.banning[address] {
		return nil, 0, a2s.ErrBanned
	}
	return w.Network.Info(ctx, address)
}

func addresses(texts ...string) (parsed []netip.AddrPort) {
	for _, text := range texts {
		parsed = append(parsed, netip.MustParseAddrPort(text))
	}
	return parsed
}

// add seeds an honest server with some people. Each reconnects every three hours, so that the count is exact.
func (w *sim) add(address, name string, people int) *fleet.Server {
	s := &fleet.Server{
		Address: netip.MustParseAddrPort(address), Name: name, Players: w.Roster(people),
		RoundTrip: 20 * time.Millisecond,
	}
	s.Act = func(now time.Time) {
		const session = 187 * time.Minute
		for i, player := range s.Players {
			s.Players[i].Joined = player.Joined.Add(max(now.Sub(player.Joined), 0).Truncate(session))
		}
	}
	w.Servers[s.Address], w.seeds.addresses = s, append(w.seeds.addresses, s.Address)
	return s
}

// addCopy seeds a server that shows another's people. It is staler and slower, and announces another port.
func (w *sim) addCopy(address, name string, original *fleet.Server) *fleet.Server {
	s := w.add(address, name, 0)
	s.Players, s.Bots = fleet.CopyOf(original.Players, 20*time.Second), original.Bots
	s.RoundTrip, s.GamePort = 200*time.Millisecond, 26000
	return s
}

// addSource adds one that is not the operator's.
func (w *sim) addSource(name string, gives ...string) *source {
	s := &source{name: name, origin: pipeline.OriginPrivate, addresses: addresses(gives...)}
	w.options.Sources = append(w.options.Sources, s)
	return s
}

func (w *sim) override(s *fleet.Server, o pipeline.Override) {
	o.Prefix, o.Port = netip.PrefixFrom(s.Address.Addr(), 32), s.Address.Port()
	w.options.Overrides = append(w.options.Overrides, o)
}

func (w *sim) block(list pipeline.BlockList) {
	w.options.BlockLists = append(w.options.BlockLists, list)
}

func (w *sim) ago(hours int) time.Time { return w.end.Add(-time.Duration(hours) * time.Hour) }

// at has something happen just before the crawl of that hour.
func (w *sim) at(hours int, event func()) { w.events[hours] = append(w.events[hours], event) }

// closes makes a server silent from the crawl of one hour on, and reopens ends that.
func (w *sim) closes(s *fleet.Server, hours int)  { w.at(hours, func() { s.Down.Store(true) }) }
func (w *sim) reopens(s *fleet.Server, hours int) { w.at(hours, func() { s.Down.Store(false) }) }

// freezes has a server repeat its last player list from the crawl of that hour on.
func (w *sim) freezes(s *fleet.Server, hours int) {
	w.at(hours, func() { s.Frozen, s.Act = true, nil })
}

// inventPeople has a server draw new people for every query.
func (w *sim) inventPeople(s *fleet.Server) {
	s.Act = func(now time.Time) {
		s.Players = w.Roster(20)
		for i := range s.Players {
			s.Players[i].Joined = now.Add(-time.Duration(w.Between(70*60, 200*60)) * time.Second)
		}
	}
}

// crawl crawls at each of the hours, and returns the last snapshot.
func (w *sim) crawl(hours ...int) *snapshot.Snapshot {
	for _, hour := range hours {
		for _, event := range w.events[hour] {
			event()
		}
		w.Now = func() time.Time { return w.ago(hour) }
		w.options.Now = w.Now
		w.options.Previous = must(pipeline.Run(context.Background(), w.options))
	}
	return w.options.Previous
}

// A witness is a second crawler, which reaches servers that the first does not.
type witness struct{ far, near *sim }

func (witness) Name() string { return "list.example.net" }

func (w witness) Fetch(context.Context) (*snapshot.Snapshot, pipeline.Origin, error) {
	return w.far.crawl(int(w.near.end.Sub(w.near.Now()).Hours())), pipeline.OriginPrivate, nil
}

// addWitness returns the witness's own sim.
func (w *sim) addWitness() *sim {
	far := newSim(w.end)
	far.Inventor = w.Inventor
	w.options.Witnesses = append(w.options.Witnesses, witness{far, w})
	return far
}

// listOf returns one crawl of servers with these names, at 203.0.113.1:27015 and the IP addresses after it.
func listOf(names ...string) *snapshot.Snapshot {
	w := newSim(recently)
	w.addNamed(names...)
	return w.crawl(0)
}

func (w *sim) addNamed(names ...string) (servers []*fleet.Server) {
	for i, name := range names {
		address := netip.AddrPortFrom(netip.AddrFrom4([4]byte{203, 0, 113, byte(1 + i)}), 27015)
		servers = append(servers, w.add(address.String(), name, 0))
	}
	return servers
}

// editable returns a copy of a crawl, for a test of what no crawl of this release gives.
func editable(s *snapshot.Snapshot) *snapshot.Snapshot { return must(snapshot.Parse(must(s.Encode()))) }

// entryOf returns the server with an address or a name.
func entryOf(s *snapshot.Snapshot, addressOrName string) *snapshot.Server {
	return &s.Servers[slices.IndexFunc(s.Servers, func(server snapshot.Server) bool {
		return server.Name == addressOrName || server.Address.String() == addressOrName
	})]
}
