package fleet

import (
	"fmt"
	"time"
)

func (w *world) stockBots(n int) (bots []Player) {
	for _, name := range []string{"Adam", "Bert", "Cliff", "Dean", "Eddie", "Frank", "Gary", "Harvey", "Ian", "Jerry"}[:n] {
		bots = append(bots, Player{Name: name, Joined: w.now.Add(-3 * time.Hour)})
	}
	return bots
}

// addLookAlikes adds honest servers that show one of the signals of a fake.
func (w *world) addLookAlikes() {
	w.addOnOneHost("a hosting company's 40 ports", Honest, 40, func(i int, s *Server) {
		// Some of its customers have each oddity, and its firewall caches answers.
		s.Cache = 2 * time.Second
		switch i % 10 {
		case 0:
			s.Players = w.stockBots(8)
		case 1:
			s.Claim, s.Players = 12, nil
		case 2:
			s.Name, s.MaxPlayers = "Новый сервер", 50
		case 3, 4, 5:
			s.Players = nil
		}
	})
	w.add("a crowded /24", Honest, 30, func(i int, s *Server) { s.Address = IP(3, 200, 1+i) })
	w.add("default names", Honest, 12, func(_ int, s *Server) { s.Name, s.Map, s.MaxPlayers = "Counter-Strike 1.6 Server", "de_dust2", 32 })
	w.addOnOneHost("a community's identical servers", Honest, 8, func(_ int, s *Server) {
		s.Name, s.Map, s.MaxPlayers = "Twin Peaks | Dust2 Only", "de_dust2", 32
		s.Players, s.Bots = append(w.stockBots(6), w.Roster(w.IntN(4))...), 6
	})
	w.add("hidden bots with stock names and equal times", Honest, 6, func(_ int, s *Server) { s.Players = w.stockBots(10) })
	w.add("common nicknames", Honest, 10, func(_ int, s *Server) {
		s.Players = s.Players[:4]
		for i, name := range []string{"Player", "(1)Player", "(2)Player", "unnamed"} {
			s.Players[i].Name = name
		}
	})
	w.add("counts that differ a little", Honest, 4, func(i int, s *Server) { s.Claim = len(s.Players) + []int{-1, 1, 2, 3}[i] })
	w.add("50 visible slots", Honest, 3, func(_ int, s *Server) { s.MaxPlayers = 50 })
	w.add("servers that answer only A2S_INFO", Honest, 6, func(_ int, s *Server) { s.InfoOnly = true })
	w.add("rotating names", Honest, 2, func(_ int, s *Server) {
		s.Shift = func(n int) (string, string) { return fmt.Sprintf("%s ~ news %d", s.Name, n), s.Map }
	})
}

// addPassingFaults adds honest servers that look invented for some seconds.
func (w *world) addPassingFaults() {
	w.add("people loading a new map", Honest, 6, func(i int, s *Server) { w.changeMaps(s, w.Roster(w.Between(12, 20)), i%2 == 0, false) })
	w.add("declared bots joining a new map", Honest, 4, func(i int, s *Server) { w.changeMaps(s, w.stockBots(w.Between(6, 10)), i%2 == 0, true) })

	for _, clock := range []struct{ name, layout string }{{"HH:MM:SS", "[15:04:05]"}, {"12m 30s", "4m 5s"}, {"MM.SS", "04.05"}} {
		w.addOnOneHost("a clock in the names: "+clock.name, Honest, w.Between(6, 9), func(_ int, s *Server) {
			name, offset := s.Name, w.duration(0, time.Hour)
			s.Act = func(now time.Time) { s.Name = name + " " + now.Add(offset).Format(clock.layout) }
		})
	}

	cache := w.duration(10*time.Second, time.Minute)
	behindCache := func(s *Server) { s.Cache, s.CacheAge = cache, w.duration(0, cache) }
	w.addOnOneHost("a host behind a query cache", Honest, w.Between(6, 20), func(_ int, s *Server) { behindCache(s) })
	w.add("a provider's default name behind a cache", Honest, 20, func(_ int, s *Server) {
		s.Name, s.Players = "QuickHost.example | Public", w.Roster(min(w.Population(), s.MaxPlayers))
		behindCache(s)
	})
}

// changeMaps has a server start a new map 5 to 10 s before every crawl, which is the worst that a schedule can meet.
// Its players come back one by one. They are counted all along, unless they are bots, which share one time.
func (w *world) changeMaps(s *Server, players []Player, cached, bots bool) {
	var (
		started time.Time
		maps    int
		phase   = w.duration(5*time.Second, 10*time.Second)
		loading = make([]time.Duration, len(players))
	)
	for i := range loading {
		loading[i] = w.duration(2*time.Second, 25*time.Second)
	}
	if s.MaxPlayers = 32; cached {
		s.Cache = 2 * time.Second
	}
	s.Act = func(now time.Time) {
		if now.Sub(started).Abs() > time.Minute {
			started, maps = now.Add(-phase), maps+1
			s.Map = []string{"de_dust2", "de_nuke", "de_train"}[maps%3]
		}
		s.Players, s.Claim = nil, len(players)
		for i, player := range players {
			if player.Joined = started.Add(loading[i]); !player.Joined.After(now.Add(-s.Cache)) {
				if bots {
					player.Joined = started
				}
				s.Players = append(s.Players, player)
			}
		}
		if bots {
			s.Claim, s.Bots = 0, len(s.Players)
		}
	}
}

// addNeighbours adds honest servers that have something in common with others.
func (w *world) addNeighbours() {
	free := w.Between(8, 12)
	w.addOnOneHost("a host where as many slots are free", Honest, 6, func(i int, s *Server) {
		s.Players = w.Roster([]int{0, 0, 0, 0, 8, 20}[i])
		s.MaxPlayers = len(s.Players) + free
	})

	var bots []Player
	for i, interval := 0, w.duration(100*time.Millisecond, 4*time.Second); i < 6; i++ {
		bots = append(bots, Player{Name: fmt.Sprint("Sergeant ", i), Joined: w.now.Add(-3*time.Hour + time.Duration(i)*interval)})
	}
	w.add("restarted together with the same hidden bots", Honest, 2, func(_ int, s *Server) { s.Players = append(w.Roster(w.IntN(5)), bots...) })

	gateway := w.Uint32() >> 1
	w.add("a gateway's customers, with one challenge", Honest, 8, func(i int, s *Server) {
		if s.Engine = gateway; i < 3 {
			s.Name, s.Map, s.MaxPlayers, s.Players = "Counter-Strike 1.6 Server", "de_dust2", 32, nil
		}
	})
	w.addOnOneHost("a host whose firewall drops the handshake", Honest, w.Between(6, 12), func(_ int, s *Server) {
		s.Join, s.Players = JoinSilent, w.Roster(min(w.Population(), s.MaxPlayers))
	})
	w.add("servers that have banned the crawler", Honest, 2, func(_ int, s *Server) { s.Join = JoinBanned })
	w.addOnOneHost("a community's empty servers that sort first", Honest, w.Between(12, 16), func(_ int, s *Server) {
		s.Name, s.Players = "\x01 Night Owls | Match", nil
	})
	w.add("spectators that advertise", Honest, 3, func(_ int, s *Server) {
		s.Players = append(w.Roster(w.IntN(6)), Player{Name: "www.example.org", Joined: w.now.Add(-50 * time.Hour)}, Player{Name: "Buy VIP", Joined: w.now.Add(-50 * time.Hour)})
	})
}
