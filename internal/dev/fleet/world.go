package fleet

import (
	"net/netip"
	"time"
)

// A Fate is what a crawl should do with a kind of server.
type Fate int

// The fates.
const (
	Honest Fate = iota // list it, with its people and no sign
	Odd                // list it: it is honest, but may get a sign
	Twin               // list it: it is an original or its copy, which nothing tells apart, and their people count once
	Hollow             // count no people for it, and keep it from the top: it is a fake that no proof drops
	Fake               // drop it on a proof
	Absent             // leave it out: it is dead, or no game server for the client
)

// A Kind is servers that share a trait.
type Kind struct {
	Name    string
	Fate    Fate
	Servers []*Server
}

// Regions is how many /16 networks a world spreads over, from 127.1.0.0 on.
const Regions = 12

type world struct {
	*Inventor
	kinds []Kind
	hosts int
}

// World returns a small Internet: ordinary servers, every kind of fake, and the honest servers that look like each.
// Its players joined before now. Some servers open or change half an hour later.
func World(seed uint64, ordinary int, now time.Time) []Kind {
	w := &world{Inventor: NewInventor(seed, now)}
	w.addOrdinary(ordinary)
	w.addLookAlikes()
	w.addUntidyPeople()
	w.addHiddenPlayers()
	w.addFirewalls()
	w.addPassingFaults()
	w.addProvenFakes()
	w.addHollowFakes()
	w.addCopies()
	w.addFurtherAttacks()
	return w.kinds
}

// Servers returns those of all kinds.
func Servers(kinds []Kind) (all []*Server) {
	for _, kind := range kinds {
		all = append(all, kind.Servers...)
	}
	return all
}

func (w *world) newHost() netip.AddrPort {
	w.hosts++
	return IP(1+min(w.IntN(Regions), w.IntN(Regions)), w.hosts/200, 1+w.hosts%200)
}

// add makes n servers of a kind, each on an IP address of its own unless shape gives it one.
func (w *world) add(name string, fate Fate, n int, shape func(i int, s *Server)) []*Server {
	servers := make([]*Server, n)
	for i := range servers {
		s := w.Server(w.Between(6, 20))
		s.Address, s.ChallengeInfo, s.Turnover, s.Renames = w.newHost(), w.IntN(2) == 0, true, 20*time.Hour
		s.RoundTrip = time.Duration(w.Between(10, 90)) * time.Millisecond
		shape(i, s)
		servers[i] = s
	}
	w.kinds = append(w.kinds, Kind{name, fate, servers})
	return servers
}

// addOnOneHost is add for the ports of one IP address.
func (w *world) addOnOneHost(name string, fate Fate, n int, shape func(i int, s *Server)) {
	host := w.newHost()
	w.add(name, fate, n, func(i int, s *Server) {
		s.Address = host
		shape(i, s)
	})
}

// later is between a world's first hourly crawl and its second.
func (w *world) later() time.Time { return w.now.Add(30 * time.Minute) }

// changeLater has a server change once, at that time.
func (w *world) changeLater(s *Server, change func()) {
	changed := false
	s.Act = func(now time.Time) {
		if !changed && now.After(w.later()) {
			change()
			changed = true
		}
	}
}

func asItIs(int, *Server) {}

func (w *world) addOrdinary(n int) {
	w.add("ordinary servers", Honest, n, func(i int, s *Server) {
		s.Players = w.Roster(min(w.Population(), s.MaxPlayers))
		s.Form, s.Password = InfoForm(i%3), i%25 == 24
	})
	w.add("dead addresses", Absent, n/5, func(_ int, s *Server) { s.Down.Store(true) })
	w.add("other games", Absent, 4, func(i int, s *Server) {
		s.Folder, s.AppID = []string{"czero", "dod"}[i%2], []int{80, 30}[i%2]
	})
	w.add("HLTV relays", Absent, 2, func(i int, s *Server) { s.Description, s.Proxy = "hltv", i == 0 })
}

// forOneServer returns an inventor for a server's own use while it runs, beside the others.
func (w *world) forOneServer() *Inventor { return NewInventor(w.Uint64(), w.now) }
