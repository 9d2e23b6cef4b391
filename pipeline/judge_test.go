package pipeline

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/snapshot"
)

func copyOf(original *fleet.Server, lag time.Duration) func(int, *fleet.Server) {
	return func(_ int, server *fleet.Server) {
		server.Players, server.Bots = slices.Clone(original.Players), original.Bots
		for i := range server.Players {
			server.Players[i].Joined = server.Players[i].Joined.Add(lag)
		}
	}
}

func hollow(name string) func(int, *fleet.Server) {
	return func(_ int, server *fleet.Server) { server.Name, server.Claim, server.Players = name, 18, nil }
}

func TestJudge(t *testing.T) {
	const (
		ok     = snapshot.ReasonOK
		mirror = snapshot.ReasonMirror
		fake   = snapshot.ReasonFake
		farm   = snapshot.ReasonFarm
	)
	for name, test := range map[string]func(s *sim){
		"32 players are possible, 33 are not": func(s *sim) {
			full, claimed := s.add(1, 32), s.add(1, 0, func(_ int, v *fleet.Server) { v.Claim = 33 })
			listed := s.add(1, 33, func(_ int, v *fleet.Server) { v.Claim = 20 })
			s.crawl(0)
			s.expect(ok, full...)
			s.expect(snapshot.ReasonImpossible, claimed[0], listed[0])
			equal(s.t, "signals", s.entry(claimed[0].Address).Signals[0], snapshot.Signal{Code: "impossible-count", Count: 33, Of: 32})
		},
		"judging can be off": func(s *sim) {
			servers := s.add(70, 40, onHost("12.0.0.1"))
			s.add(1, 0)
			s.crawl(0)
			s.options.Fakes = nil
			s.crawl(time.Minute)
			s.expect(ok, servers...)
		},
		"64 ports are a farm, and 63 with their HLTVs are not": func(s *sim) {
			large := s.add(64, 0, onHost("12.0.0.1"))
			host := s.add(100, 0, onHost("12.0.0.2"), func(i int, v *fleet.Server) { v.Proxy = i >= 63 })
			s.crawl(0)
			s.expect(farm, large...)
			s.expect(ok, host[:63]...)
			setDown(true, large[:10]...)
			s.crawl(time.Hour)
			s.expect(farm, large...)
			s.options.Fakes.FarmPorts = 65
			s.crawl(time.Hour)
			s.expect(ok, large[10:]...)
		},
		"counts that are worked out from the slots": func(s *sim) {
			s.add(1, 0)
			servers := s.add(10, 0, onHost("12.0.0.1"), func(i int, v *fleet.Server) { v.MaxPlayers, v.Claim, v.InfoOnly = 20+i, 16+i, true })
			s.crawl(0)
			s.expect(ok, servers...)
			s.crawl(time.Hour)
			s.expect(farm, servers...)
		},
		"a host whose firewall caches for five seconds": func(s *sim) {
			servers := s.add(40, 10, onHost("12.0.0.1"), func(_ int, v *fleet.Server) { v.Cache = 5 * time.Second })
			s.crawl(0)
			s.crawl(time.Hour)
			s.expect(ok, servers...)
		},
		"a clock in the names of a community's servers": func(s *sim) {
			servers := s.add(10, 10, onHost("12.0.0.1"), func(i int, v *fleet.Server) {
				v.Shift = func(n int) (string, string) { return fmt.Sprintf("Den %d [12:%02d]", i, 59-n), "de_nuke" }
			})
			s.crawl(0)
			s.crawl(time.Hour)
			s.expect(ok, servers...)
		},
		"a map change with an empty roster is not two signals": func(s *sim) {
			servers := s.add(1, 0, hollow("Den"), func(_ int, v *fleet.Server) {
				v.Shift = func(n int) (string, string) { return "Den", fmt.Sprint("map", min(n, 2)) }
			})
			restless := s.add(1, 0, hollow(""), func(_ int, v *fleet.Server) {
				v.Shift = func(n int) (string, string) { return "Lair", fmt.Sprint("map", n) }
			})
			s.crawl(0)
			s.crawl(time.Hour)
			s.expect(ok, servers...)
			s.expect(fake, restless...)
		},
		"an unremarkable server is asked once": func(s *sim) {
			s.add(5, 10, onHost("12.0.0.1"))
			s.crawl(0)
			s.crawl(time.Hour)
			equal(s.t, "requests", s.Log.Info[s.servers[0].Address], 1)
		},
		"the senior stays, however much likelier its copies look": func(s *sim) {
			original := s.add(3, 10, onHost("12.0.0.1"), func(_ int, v *fleet.Server) { v.GamePort = 1 })[0]
			s.crawl(0)
			copies := s.add(3, 0, copyOf(original, -10*time.Second))
			s.crawl(time.Minute)
			s.expect(ok, original)
			s.expect(mirror, copies...)
		},
		"among equals the freshest roster stays": func(s *sim) {
			original := s.Server(10)
			stale, fresh := s.add(3, 0, copyOf(original, 20*time.Second)), s.add(1, 0, copyOf(original, 0))
			fresh[0].Rules = nil
			s.crawl(0)
			s.expect(ok, fresh...)
			s.expect(mirror, stale...)
		},
		"rounded, jittered and padded copies": func(s *sim) {
			original := s.add(1, 10)[0]
			s.crawl(0)
			copies := s.add(20, 0, copyOf(original, 0), func(_ int, v *fleet.Server) {
				for i := range v.Players {
					v.Players[i].Joined = v.Players[i].Joined.Add(time.Duration(s.Between(-2000, 2000)) * time.Millisecond)
				}
				v.Players = append(v.Players[2:], s.Roster(15)...)
			})
			s.crawl(time.Minute)
			s.expect(mirror, copies...)
		},
		"the same nicknames at other times": func(s *sim) {
			s.add(1, 0, copyOf(s.add(1, 10)[0], -5*time.Minute))
			s.crawl(0)
			s.expect(ok, s.servers...)
		},
		"declared bots that joined one by one": func(s *sim) {
			s.add(3, 0, copyOf(s.add(1, 10, func(_ int, v *fleet.Server) { v.Bots = 10 })[0], 0))
			s.crawl(0)
			s.expect(ok, s.servers...)
		},
		"a blend of two rosters links nobody": func(s *sim) {
			blend, honest := s.add(1, 0)[0], s.add(2, 10)
			blend.Players = slices.Concat(honest[0].Players, honest[1].Players)
			s.crawl(0)
			s.expect(ok, honest...)
		},
		"taking two of an equal's players does not make it the copy": func(s *sim) {
			taker, honest := s.add(1, 0)[0], s.add(1, 20)[0]
			s.crawl(0)
			taker.Players = []fleet.Player{{Name: "one", Joined: time.Now().Add(-time.Hour)}, {Name: "two", Joined: time.Now()}}
			honest.Players = append(honest.Players, taker.Players...)
			s.crawl(time.Hour)
			s.expect(ok, honest)
		},
		"among equals, the one that has kept its name stays": func(s *sim) {
			copier, honest := s.add(1, 0)[0], s.add(1, 20)[0]
			s.crawl(0)
			copier.Name, copier.Players = honest.Name, honest.Players
			s.crawl(time.Hour)
			s.expect(mirror, copier)
		},
		"a passing fault does not cost a senior its place": func(s *sim) {
			senior := s.add(2, 10)[0]
			senior.Claim = 10
			s.crawl(0)
			senior.Claim = 33
			s.crawl(time.Hour)
			senior.Claim = 10
			copies := s.add(1, 0, copyOf(senior, 0))
			s.crawl(time.Hour)
			s.expect(ok, senior)
			s.expect(mirror, copies...)
		},
		"blocking a senior copier brings its victim back": func(s *sim) {
			copier := s.add(2, 0)[0]
			s.crawl(0)
			victim := s.add(1, 10)[0]
			copyOf(victim, 0)(0, copier)
			for _, block := range []Block{{Name: copier.Name}, blockOf(copier)} {
				s.options.Blocks = nil
				s.crawl(time.Hour)
				s.expect(mirror, victim)
				s.options.Blocks = []Block{block}
				s.crawl(time.Hour)
				s.expect(ok, victim)
			}
		},
		"a mirror that leaves out the bots": func(s *sim) {
			original := s.add(1, 20, func(_ int, v *fleet.Server) { v.Bots = 10 })[0]
			s.crawl(0)
			copies := s.add(1, 0, func(_ int, v *fleet.Server) { v.Players = original.Players[:10] })
			s.crawl(time.Hour)
			s.expect(mirror, copies...)
		},
		"a community that hides its stock bots": func(s *sim) {
			s.add(8, 0, onHost("12.0.0.1"), func(_ int, v *fleet.Server) {
				v.Name, v.Frozen = "Den", true
				for _, name := range []string{"Cliff", "Minh", "[POD]Fox", "Bert"} {
					v.Players = append(v.Players, fleet.Player{Name: name, Joined: time.Now()})
				}
			})
			s.crawl(0)
			s.crawl(time.Hour)
			s.expect(ok, s.servers...)
			equal(s.t, "people", s.last.Servers[0].Humans, 0)
		},
		"a new map among copies of the name": func(s *sim) {
			honest := s.add(1, 15, func(_ int, v *fleet.Server) {
				v.Shift = func(n int) (string, string) { return "Den", fmt.Sprint("map", min(n, 2)) }
			})
			s.add(6, 0, hollow("Den"), func(_ int, v *fleet.Server) { v.Map = "map1" })
			s.crawl(0)
			s.crawl(time.Hour)
			s.expect(ok, honest...)
		},
		"a lone fake with a frozen roster and ever new maps is caught by the second crawl": func(s *sim) {
			s.add(1, 0)
			lone := s.add(1, 10, func(_ int, v *fleet.Server) {
				v.Frozen, v.Shift = true, func(n int) (string, string) { return "Den", fmt.Sprint("map", n) }
			})
			s.crawl(0)
			s.crawl(time.Hour)
			s.expect(fake, lone...)
		},
		"copying a senior costs seniority": func(s *sim) {
			elder := s.add(1, 10)[0]
			s.crawl(0)
			copier := s.add(1, 10)[0]
			s.crawl(time.Hour)
			junior := s.add(1, 10)[0]
			s.crawl(time.Hour)
			copyOf(elder, 0)(0, copier)
			s.crawl(time.Hour)
			copier.Players = s.Roster(10)
			s.crawl(time.Hour)
			s.expect(ok, copier)
			copyOf(junior, 0)(0, copier)
			s.crawl(time.Hour)
			s.expect(mirror, copier)
			s.expect(ok, elder, junior)
		},
		"seniority starts at the first valid answer": func(s *sim) {
			s.add(1, 0)
			sleepers := s.add(2, 0, func(i int, v *fleet.Server) { v.Folder = "dod"; v.Down.Store(i == 0) })
			s.crawl(0)
			original := s.add(1, 10)[0]
			s.crawl(time.Hour)
			for _, sleeper := range sleepers {
				copyOf(original, 0)(0, sleeper)
				sleeper.Folder = ""
				sleeper.Down.Store(false)
			}
			s.crawl(time.Hour)
			s.expect(mirror, sleepers...)
		},
		"a verdict outlasts lost packets, a silent original and an empty night, but not a day": func(s *sim) {
			original := s.add(2, 10)[0]
			s.crawl(0)
			relay := s.add(1, 0, copyOf(original, 0))[0]
			for _, change := range []func(){
				func() {},
				func() { relay.InfoOnly = true },
				func() { relay.InfoOnly = false; setDown(true, relay) },
				func() { setDown(false, relay); setDown(true, original) },
				func() { setDown(false, original); copyOf(original, 10*time.Minute)(0, relay) },
				func() { original.Players, relay.Players = relay.Players, nil },
				func() { original.Players, relay.Players = nil, original.Players },
				func() { relay.Players = nil },
			} {
				change()
				s.crawl(3 * time.Hour)
				s.expect(mirror, relay)
			}
			s.crawl(5 * time.Hour)
			s.expect(ok, relay)
		},
		"namesakes that list nobody go, and evidence brings one back": func(s *sim) {
			community := s.add(12, 5, func(_ int, v *fleet.Server) { v.Name = "Den" })
			copies := s.add(6, 0, hollow("DEN"))
			s.crawl(0)
			s.crawl(time.Hour)
			s.expect(ok, community...)
			s.expect(fake, copies...)
			copies[0].Players, copies[1].InfoOnly = s.Roster(18), true
			s.crawl(time.Hour)
			s.expect(ok, copies[0])
			s.expect(fake, copies[1:]...)
		},
		"taking the name of servers that hide their players does not cost them their place": func(s *sim) {
			victims := s.add(1, 0, hollow("Den"))
			s.crawl(0)
			victims = append(victims, s.add(1, 0, hollow("Den"))...)
			s.crawl(time.Hour)
			copies := s.add(20, 0, hollow("Den"))
			s.crawl(time.Hour)
			for range 4 {
				s.crawl(10 * time.Hour)
				s.expect(ok, victims...)
				s.expect(fake, copies...)
			}
		},
		"a few of many default names list nobody": func(s *sim) {
			s.add(30, 5, func(_ int, v *fleet.Server) { v.Name = "Half-Life" })
			s.add(6, 0, hollow("Half-Life"))
			s.crawl(0)
			s.crawl(time.Hour)
			s.expect(ok, s.servers...)
		},
		"unanswered rosters are no evidence": func(s *sim) {
			s.add(40, 20, onHost("12.0.0.1"), func(_ int, v *fleet.Server) { v.Name, v.InfoOnly = "Den", true })
			s.crawl(0)
			s.crawl(time.Hour)
			s.expect(ok, s.servers...)
		},
		"no player's name is stored": func(s *sim) {
			original := s.add(1, 10)[0]
			s.add(1, 0, copyOf(original, 0))
			s.crawl(0)
			data, _ := s.last.Encode()
			for _, player := range original.Players {
				if bytes.Contains(data, []byte(player.Name)) {
					s.t.Errorf("the snapshot has %q", player.Name)
				}
			}
		},
		"an inspection takes a farm's size from the snapshot": func(s *sim) {
			s.add(1, 0)
			member := s.add(64, 3, onHost("12.0.0.1"))[0]
			s.crawl(0)
			s.options.Previous = s.last
			s.ClearLog()
			got, err := Inspect(s.t.Context(), s.options, member.Address)
			if err != nil || got.Verdict.Reason != farm || len(got.Details.Players) != 3 || len(s.Log.Info) != 1 {
				s.t.Errorf("asked %d servers: %+v, %v", len(s.Log.Info), got, err)
			}
		},
	} {
		t.Run(name, func(t *testing.T) { simulate(t, test) })
	}
}
