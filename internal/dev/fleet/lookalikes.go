package fleet

import (
	"fmt"
	"slices"
	"time"
)

// These are honest servers that show something of a fake.

func (w *world) addLookAlikes() {
	w.addOnOneHost("a hosting company's 40 ports", Honest, 40, func(i int, s *Server) {
		switch s.Cache = 2 * time.Second; i % 10 {
		case 0:
			s.Players = w.bots(8, 0)
		case 1:
			s.Name, s.MaxPlayers = "Новый сервер", 50
		case 2, 3, 4:
			s.Players = nil
		}
	})
	w.add("a crowded /24", Honest, 30, func(i int, s *Server) { s.Address = IP(3, 200, 1+i) })
	w.add("default names", Honest, 12, func(_ int, s *Server) {
		s.Name, s.Map, s.MaxPlayers = "Counter-Strike 1.6 Server", "de_dust2", 32
	})
	w.addOnOneHost("a community's identical servers", Honest, 8, func(_ int, s *Server) {
		s.Name, s.Map, s.MaxPlayers = "Twin Peaks | Dust2 Only", "de_dust2", 32
		s.Players, s.Bots = append(w.bots(6, 0), w.Roster(w.IntN(4))...), 6
	})
	w.add("common nicknames", Honest, 10, func(_ int, s *Server) {
		s.Players, s.Turnover = s.Players[:4], false
		for i, name := range []string{"Player", "(1)Player", "(2)Player", "unnamed"} {
			s.Players[i].Name = name
		}
	})
	w.add("counts that differ a little", Honest, 4, func(i int, s *Server) {
		s.Claim = len(s.Players) + []int{-1, 1, 2, 3}[i]
	})
	w.addOnOneHost("six ports that show 100 slots", Honest, 6, func(_ int, s *Server) { s.MaxPlayers = 100 })
	w.addOnOneHost("eight ports whose names scroll", Honest, 8, func(_ int, s *Server) {
		name := []rune(s.Name)
		s.Act = func(time.Time) { name = append(name[1:], name[0]); s.Name = string(name) }
	})
	w.addOnOneHost("a community's empty servers that sort first", Honest, 14, func(_ int, s *Server) {
		s.Name, s.Players = "\x01 Night Owls | Match", nil
	})
	w.add("servers that have banned the crawler", Honest, 2, func(_ int, s *Server) { s.Join = JoinBanned })

	w.add("people who all put on a clan tag", Honest, 3, func(_ int, s *Server) {
		s.Turnover = false
		w.changeLater(s, func() {
			for i := range s.Players {
				s.Players[i].Name = "[owl] " + s.Players[i].Name
			}
		})
	})
	teams := w.Roster(10)
	w.add("two teams that are on another server later", Honest, 2, func(i int, s *Server) {
		s.Players = [][]Player{teams, nil}[i]
		after := [][]Player{nil, w.rejoined(teams)}[i]
		w.changeLater(s, func() { s.Players = after })
	})
}

// rejoined returns the players as they are after all have connected anew.
func (w *world) rejoined(players []Player) []Player {
	players = slices.Clone(players)
	for i := range players {
		players[i].Joined = w.later().Add(w.duration(0, 40*time.Second))
	}
	return players
}

// bots returns players that a server added at an interval when it started, three hours ago.
func (w *world) bots(n int, interval time.Duration) (bots []Player) {
	for i, name := range []string{"Adam", "Bert", "Cliff", "Dean", "Eddie", "Frank", "Gary", "Hank", "Ian", "Joe"}[:n] {
		joined := w.now.Add(time.Duration(i)*interval - 3*time.Hour)
		bots = append(bots, Player{Name: name, Score: w.IntN(50), Joined: joined, Stays: true})
	}
	return bots
}

// addHiddenPlayers adds servers with players that are no people, and that are not declared as bots.
func (w *world) addHiddenPlayers() {
	somePeople := func() []Player { return w.Roster(w.IntN(2) * w.Between(1, 8)) }
	spectators := func(names ...string) (players []Player) {
		for _, name := range names {
			joined := w.now.Add(-w.duration(3*time.Hour, 6*time.Hour))
			players = append(players, Player{Name: name, Joined: joined, Stays: true})
		}
		return players
	}
	three := spectators("www.example.org", "Buy VIP", "Join our forum")
	w.addOnOneHost("eight ports with three advertising spectators", Honest, 8, func(_ int, s *Server) {
		s.Players = append(somePeople(), three...)
	})
	withRelay := spectators("play.example.org", "Free VIP at night", "HLTV Proxy")
	w.add("six servers that share two spectators and HLTV", Honest, 6, func(_ int, s *Server) {
		s.Players = append(somePeople(), withRelay...)
	})
	interval := w.duration(time.Second, 40*time.Second)
	w.addOnOneHost("eight ports that hide their bots", Honest, 8, func(_ int, s *Server) {
		s.Players = append(somePeople(), w.bots(8, interval)...)
	})
	w.add("six servers of one name that hide their bots", Honest, 6, func(_ int, s *Server) {
		s.Name, s.Players = "Bot Camp 24/7", append(somePeople(), w.bots(10, 0)...)
	})
}

// addFirewalls adds servers behind something that answers for them.
func (w *world) addFirewalls() {
	w.addOnOneHost("eight ports whose firewall empties player lists", Odd, 8, func(_ int, s *Server) {
		s.Claim, s.Players = len(s.Players), nil
	})
	w.add("servers that answer only A2S_INFO and the handshake", Odd, 6, func(_ int, s *Server) { s.InfoOnly = true })
	w.addOnOneHost("a host whose firewall drops the handshake", Odd, 8, func(_ int, s *Server) {
		s.Join, s.Players = JoinSilent, w.Roster(min(w.Population(), s.MaxPlayers))
	})
	w.addOnOneHost("the same, with empty servers that sort first", Odd, 8, func(_ int, s *Server) {
		s.Join, s.Name, s.Players = JoinSilent, "\x01"+s.Name, nil
	})
	gateway := w.Uint32() >> 1
	w.addOnOneHost("a gateway that gives one name and one challenge", Odd, 12, func(i int, s *Server) {
		s.Engine, s.Name, s.Map, s.MaxPlayers = gateway, "Protected by Example", "de_dust2", 32
		s.Players = w.Roster(i / 8 * i)
	})
	smallGateway := w.Uint32() >> 1
	w.add("two customers with Windows-1251 names", Honest, 2, func(i int, s *Server) {
		s.Name = []string{"\xc7\xee\xec\xe1\xe8", "\xc0\xf0\xe5\xed\xe0"}[i]
		s.Engine, s.Map, s.MaxPlayers, s.Players = smallGateway, "de_dust2", 32, nil
	})
	w.addOnOneHost("a host behind a query cache of minutes", Honest, 8, func(_ int, s *Server) {
		s.Cache, s.Clock = 4*time.Minute, func(d time.Duration) time.Duration { return d.Truncate(time.Second) }
		own := w.forOneServer()
		s.Act = func(time.Time) { s.CacheAge = own.duration(0, s.Cache) }
		for i := range s.Players {
			s.Players[i].Joined = s.Players[i].Joined.Add(-s.Cache)
		}
	})
}

// addPassingFaults adds servers that look invented for some seconds, or from one crawl to the next.
func (w *world) addPassingFaults() {
	w.add("servers that restart", Honest, 4, func(_ int, s *Server) {
		after := w.rejoined(s.Players)
		w.changeLater(s, func() { s.Players = after })
	})
	w.add("people who were loading a map last time", Honest, 4, func(i int, s *Server) {
		all := s.Players
		s.Claim, s.Players = len(all), all[:i]
		w.changeLater(s, func() { s.Players = all })
	})
	w.add("a new map just before every crawl", Odd, 6, func(_ int, s *Server) { w.changeMaps(s) })
}

// changeMaps has a server start a new map 5 to 10 s before every crawl, which is the worst that a schedule can meet.
// Its players come back one by one, and are counted all along.
func (w *world) changeMaps(s *Server) {
	var (
		started time.Time
		maps    int
		players = s.Players
		phase   = w.duration(5*time.Second, 10*time.Second)
		loading = make([]time.Duration, len(players))
	)
	for i := range loading {
		loading[i] = w.duration(2*time.Second, 25*time.Second)
	}
	s.Act = func(now time.Time) {
		if now.Sub(started).Abs() > time.Minute {
			started, maps = now.Add(-phase), maps+1
			s.Map = fmt.Sprint("de_dust", maps)
		}
		s.Players, s.Claim = nil, len(players)
		for i, player := range players {
			if player.Joined = started.Add(loading[i]); !player.Joined.After(now) {
				s.Players = append(s.Players, player)
			}
		}
	}
}
