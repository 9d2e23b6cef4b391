package pipeline

import (
	"net/netip"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/rules"
	"github.com/rollcall-list/rollcall/snapshot"
)

func zombieByCvar(_ int, v *fleet.Server) {
	v.Name, v.Map, v.Rules = "Den "+v.Address.String(), "cs_office", [][2]string{{"zp_version", "4.3"}, {"boost", "1"}}
}

func TestWhatIsNotAsked(t *testing.T) {
	scenarios(t, map[string]func(s *sim){
		"A2S_INFO alone convicts a farm and an impossible count": func(s *sim) {
			honest := s.add(1, 0, func(_ int, v *fleet.Server) { v.Name = "GunGame" })[0]
			farm := s.add(70, 10, onHost("12.0.0.1"))
			s.add(1, 0, func(_ int, v *fleet.Server) { v.Claim = 99 })
			s.override(farm[0], Override{Exempt: true, GameMode: "Surf"})
			s.crawl(0)
			s.expect(snapshot.ReasonOK, honest, farm[0])
			equal(s.t, "people on the exempt port", s.entry(farm[0].Address).Humans, 10)
			// One each for the info, two handshakes, a challenge and a reply for one roster, and its second look.
			equal(s.t, "datagrams", s.Log.Datagrams, 72+2+3)
			s.options.AskAll = true
			s.crawl(time.Hour)
			equal(s.t, "rules and handshakes when nothing is skipped", []int{len(s.Log.Rules), len(s.Log.Handshakes)}, []int{72, 72})
		},
		"a large host that is no farm is asked everything": func(s *sim) {
			host := s.add(70, 5, onHost("12.0.0.1"))
			setDown(true, host[:10]...)
			s.crawl(0)
			equal(s.t, "handshakes", len(s.Log.Handshakes), 60)
		},
		"rules are asked once a day, spread over the crawls": func(s *sim) {
			s.add(120, 0, zombieByCvar)
			s.crawl(0)
			asked, busiest := map[netip.AddrPort]int{}, 0
			for range 24 {
				s.crawl(time.Hour)
				s.reread()
				for address := range s.Log.Rules {
					asked[address]++
				}
				busiest = max(busiest, len(s.Log.Rules))
			}
			for _, v := range s.servers {
				equal(s.t, "queries and mode", []any{asked[v.Address], s.entry(v.Address).GameMode}, []any{1, "Zombie"})
			}
			if busiest > 15 {
				s.t.Errorf("one crawl asked %d of 120 servers", busiest)
			}
		},
		"and at once when the server or a setting changes, until they are answered": func(s *sim) {
			v := s.add(1, 0, zombieByCvar)[0]
			s.crawl(0)
			for _, c := range []struct {
				what   string
				change func()
				asked  int
			}{
				{"another of the game's own maps", func() { v.Map = "de_nuke" }, 0},
				{"a score in the name", func() { v.Name = "Den 1.2.3.4:5" }, 0},
				{"a new name", func() { v.Name = "Lair" }, 1},
				{"a name in Windows-1251", func() { v.Name = "\xc7\xee\xec\xe1\xe8" }, 1},
				{"another of the same length", func() { v.Name = "\xc0\xf0\xe5\xed\xe0" }, 1},
				{"a new description", func() { v.Description = "Mod" }, 1},
				{"another kind of map", func() { v.Map = "xx_pool" }, 1},
				{"other cvar rules, and a lost reply", func() {
					s.options.Cvars, _ = rules.ParseCvars([]byte(`{"rules": [{"game_mode": "Boosted", "cvars": ["boost"]}]}`))
					v.InfoOnly = true
				}, 1},
				{"that reply", func() { v.InfoOnly = false }, 1},
				{"nothing", func() {}, 0},
			} {
				c.change()
				s.crawl(time.Second)
				equal(s.t, "queries after "+c.what, s.Log.Rules[v.Address], c.asked)
			}
			equal(s.t, "the mode", s.entry(v.Address).GameMode, "Boosted")
		},
		"a block by cvar or description acts at once, and outlasts a lost reply, a new name and a flood": func(s *sim) {
			s.add(1, 0)
			byCvar, byDescription := s.add(1, 5, zombieByCvar)[0], s.add(1, 5, func(_ int, v *fleet.Server) { v.Description = "Boost" })[0]
			s.crawl(0)
			s.block(Block{Cvar: "Boost=1"}, Block{Description: "boo*"})
			s.crawl(time.Minute)
			s.expect(snapshot.ReasonBlocked, byCvar, byDescription)

			byCvar.InfoOnly, byCvar.Name, byDescription.Flooded = true, "Another", true
			for range 3 {
				s.crawl(20 * time.Hour)
				s.expect(snapshot.ReasonBlocked, byCvar, byDescription)
			}
			byCvar.InfoOnly, byCvar.Rules = false, [][2]string{{"boost", "0"}}
			s.crawl(time.Minute)
			s.expect(snapshot.ReasonOK, byCvar)
		},
	})
}

func TestTheOrderOfAsking(t *testing.T) {
	scenarios(t, map[string]func(s *sim){
		"those that answered come first, and a full table does not lose the same others every time": func(s *sim) {
			s.options.Concurrency = 1
			setDown(true, s.add(150, 0)...)
			live := s.add(50, 0)
			s.Blackout = func(n int) bool { return n > 140 }
			for range 12 {
				before := len(s.order())
				s.crawl(time.Hour)
				for _, address := range s.Log.Order[:before] {
					s.expect(snapshot.ReasonOK, s.Servers[address])
				}
			}
			s.expect(snapshot.ReasonOK, live...)
		},
		"the order holds when all are asked at once": func(s *sim) {
			setDown(true, s.add(1000, 0)...)
			s.add(500, 0)
			s.options.InfoOnly = true
			s.crawl(0)
			// With one thread, nothing but the scheduler can change the order.
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
			s.crawl(time.Hour)
			early := slices.DeleteFunc(s.Log.Order[:500], func(a netip.AddrPort) bool { return s.Servers[a].Down.Load() })
			if len(early) < 490 {
				s.t.Errorf("%d of the first 500 had answered last time", len(early))
			}
		},
		"those that fall silent in one stretch of time are asked again, and one that dies alone is not": func(s *sim) {
			s.options.Concurrency = 1
			servers := s.add(100, 0)
			s.crawl(0)
			s.Blackout = func(n int) bool { return n > 30 && n <= 50 }
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonOK, servers...)
			s.Blackout = nil
			setDown(true, servers[7])
			s.crawl(time.Hour)
			equal(s.t, "requests", len(s.Log.Order), 100)
		},
	})
}
