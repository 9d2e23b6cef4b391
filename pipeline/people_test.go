package pipeline

import (
	"flag"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/snapshot"
)

var untidyCrawls = flag.Int("untidy-crawls", 12, "how many crawls TestUntidyPeople makes at each interval")

// addKinds starts those kinds of several worlds that want accepts, with 3% loss.
func (s *sim) addKinds(want func(fleet.Kind) bool) map[string][]*fleet.Server {
	byName := map[string][]*fleet.Server{}
	for seed := range uint64(4) {
		for _, kind := range slices.DeleteFunc(lossyWorld(seed), func(k fleet.Kind) bool { return !want(k) }) {
			byName[kind.Name] = append(byName[kind.Name], kind.Servers...)
			for _, v := range kind.Servers {
				v.Address = s.add(1, 0)[0].Address
				s.Servers[v.Address] = v
			}
		}
	}
	return byName
}

func TestUntidyPeople(t *testing.T) {
	t.Parallel()
	const fakes = "the same, with times under five minutes"
	names := []string{
		fakes, "a crowded /24", "people who rename themselves often", "two advert bots that rejoin on each map",
		"YaPB's query hook", "a clock that runs 10% fast", "a cache that cuts the list at 256 bytes",
	}
	for _, interval := range intervals {
		simulate(t, func(s *sim) {
			kinds := s.addKinds(func(k fleet.Kind) bool { return slices.Contains(names, k.Name) })
			lossy := func(_ int, v *fleet.Server) { v.Loss, v.Turnover, v.MaxPlayers = worldLoss, true, 32 }
			idler, popular := s.add(1, 1, lossy)[0], s.add(20, 32, lossy)
			var (
				signed                            = phrase.Tally{}
				inTop, belowIdler, newcomersBelow int
			)
			for crawl := range *untidyCrawls {
				for i, v := range popular {
					v.MaxPlayers = 32 + (i+crawl)%2
				}
				newcomer := s.add(1, 26, lossy)[0]
				s.crawl(time.Duration(min(crawl, 1)) * interval)
				places := map[netip.AddrPort]int{}
				for place, address := range s.order() {
					places[address] = place + 1
				}
				for name, servers := range kinds {
					for _, v := range servers {
						if place := places[v.Address]; name == fakes && place > 0 && place <= 50 {
							inTop++
						} else if name != fakes && place > 0 && s.last.Servers[place-1].Doubted {
							signed[name]++
						}
					}
				}
				// A server that has lost all its tries at a query shows nothing of the order.
				below := func(v *fleet.Server) bool {
					return s.entry(v.Address).Humans > 0 && places[v.Address] > places[idler.Address]
				}
				for _, v := range popular {
					if below(v) {
						belowIdler++
					}
				}
				if below(newcomer) {
					newcomersBelow++
				}
				s.servers = s.servers[:len(s.servers)-1]
				setDown(true, newcomer)
			}
			t.Logf("every %v: of %d crawls of each kind, with a sign: %s; fakes in the top 50: %d; below the idler: %d popular, %d new",
				interval, len(kinds[names[2]])**untidyCrawls, signed, inTop, belowIdler, newcomersBelow)
			for name, count := range signed {
				if 200*count >= len(kinds[name])**untidyCrawls {
					t.Errorf("%s have a sign in 0.5%% of the crawls or more", name)
				}
			}
			if inTop+belowIdler+newcomersBelow > 0 {
				t.Error("the order is wrong")
			}
		})
	}
}

func TestNoSingleCrawlDecidesAPlace(t *testing.T) {
	for _, interval := range intervals {
		simulate(t, func(s *sim) {
			turnover := func(_ int, v *fleet.Server) { v.Turnover = true }
			popular, idler := s.add(1, 20, turnover)[0], s.add(1, 1, turnover)[0]
			for range 6 {
				s.crawl(interval)
			}
			popular.Players = nil
			s.crawl(interval)
			s.expectOrder(popular, idler)
			for start := time.Now(); time.Since(start) < 12*time.Hour; {
				s.crawl(interval)
			}
			s.expectOrder(idler, popular)
		})
	}
}

func TestOthersCannotRemoveAServerInGoodStanding(t *testing.T) {
	copies := []snapshot.SignalCode{snapshot.SignalCopiedPlayers}
	// withCopy lists a server, and then a perfect copy of it.
	withCopy := func(s *sim) (original, copier *fleet.Server) {
		s.add(4, 0)
		original = s.add(1, 20, live)[0]
		s.crawl(0)
		copier = s.add(1, 0, live, copyOf(original, 0))[0]
		s.crawl(time.Hour)
		s.expectSigns(copies, copier)
		return original, copier
	}
	scenarios(t, map[string]func(*sim){
		"a neighbour opens 63 ports while it is empty": func(s *sim) {
			ports := s.add(64, 0, onHost("12.0.0.1"))
			s.servers, ports[0].Players = ports[:1], s.Roster(5)
			s.crawl(0)
			s.servers, ports[0].Players = ports, nil
			s.crawl(day)
			s.expect(snapshot.ReasonFarm, ports[1:]...)
			ports[0].Players, ports[0].Turnover = s.Roster(7), true
			s.crawl(day)
			s.expectSigns(nil, ports[0])
			equal(s.t, "its people", s.entry(ports[0].Address).Humans, 7)
		},
		"a seeded stranger repeats its challenge": func(s *sim) {
			alike := func(_ int, v *fleet.Server) { v.Name, v.Map, v.MaxPlayers, v.Engine = "Den", "de_nuke", 32, 7 }
			relayed := s.add(1, 0, alike, func(_ int, v *fleet.Server) { v.GamePort, v.RoundTrip = 1, time.Second })[0]
			s.options.Sources = []Source{fixed{"master", Harvest{Addresses: addressesOf(s.servers)}, nil}}
			s.crawl(0)
			s.options.Sources = append(s.options.Sources, fixed{"seeds", Harvest{Addresses: addressesOf(s.add(1, 0, alike)), Origin: OriginOperator}, nil})
			s.crawl(time.Hour)
			s.expectSigns(nil, relayed)
		},
		"an original is first heard after its copy": func(s *sim) {
			original := s.add(1, 20, live)[0]
			s.add(1, 0, live, copyOf(original, -2*time.Second))
			setDown(true, original)
			s.crawl(0)
			setDown(false, original)
			s.crawl(15 * time.Minute)
			s.expect(snapshot.ReasonOK, original)
		},
		"a cache of 180 s is kept out": func(s *sim) {
			original, _ := withCopy(s)
			stale := s.add(1, 0, live, copyOf(original, 180*time.Second))[0]
			s.crawl(15 * time.Minute)
			s.expect(snapshot.ReasonMirror, stale)
		},
		"crawls miss the original": func(s *sim) {
			original, copier := withCopy(s)
			setDown(true, original)
			for range 4 {
				s.crawl(time.Hour)
				s.expectSigns(copies, copier)
			}
			s.crawl(50 * time.Hour)
			s.expectSigns(nil, copier)
			setDown(false, original)
			s.crawl(time.Hour)
			s.expectSigns(copies, copier)
			s.expectSigns(nil, original)
		},
		"a crawl does not judge": func(s *sim) {
			_, copier := withCopy(s)
			fakes := s.options.Fakes
			s.options.Fakes = nil
			s.crawl(time.Hour)
			s.options.Fakes = fakes
			s.crawl(time.Hour)
			s.expectSigns(copies, copier)
		},
		"the original follows its host name": func(s *sim) {
			original := s.add(1, 20, live)[0]
			copier := s.add(1, 0, live, copyOf(original, time.Minute))[0]
			for range 3 {
				seeds := Harvest{Addresses: addressesOf(s.servers), Origin: OriginOperator, Hosts: []HostAddress{{Key: "home", Address: original.Address}}}
				s.options.Sources = []Source{fixed{"seeds", seeds, nil}}
				s.crawl(time.Hour)
				equal(s.t, "the original", s.entry(copier.Address).CopyOf.Original, original.Address)
				original.Address = netip.AddrPortFrom(original.Address.Addr().Next().Next(), 27015)
				original.InfoOnly, s.Servers[original.Address] = !original.InfoOnly, original
			}
		},
		"it comes back after 50 hours, and an idle address copies it": func(s *sim) {
			idle, original := s.add(3, 0, live)[0], s.add(1, 20, live)[0]
			s.crawl(0)
			setDown(true, original)
			s.crawl(time.Hour)
			s.crawl(49 * time.Hour)
			setDown(false, original)
			idle.Players = fleet.CopyOf(original.Players, -2*time.Second)
			s.crawl(6 * time.Hour)
			s.expectSigns(nil, original)
			s.expectSigns(copies, idle)
		},
		"a copy arrives after a false sign": func(s *sim) {
			original := s.add(1, 20, live)[0]
			s.add(3, 0)
			s.crawl(0)
			original.Join = fleet.JoinSilent
			s.crawl(time.Hour)
			s.crawl(time.Hour)
			s.expectSigns([]snapshot.SignalCode{snapshot.SignalNoHandshake}, original)
			copier := s.add(1, 0, live, copyOf(original, 0))[0]
			s.crawl(time.Hour)
			s.expectSigns(copies, copier)
		},
	})
}

// The second look holds no place in the errgroup while it waits.
func TestSecondLooksWaitSideBySide(t *testing.T) {
	simulate(t, func(s *sim) {
		s.options.Concurrency = 2
		s.add(50, 5)
		start := time.Now()
		s.crawl(0)
		equal(s.t, "the crawl's time", time.Since(start), secondLookAfter)
	})
}

func TestAFormerCopierCannotKeepItsOriginalOut(t *testing.T) {
	simulate(t, func(s *sim) {
		others := s.add(4, 5, live)
		victim := s.add(1, 20, live, func(_ int, v *fleet.Server) { v.RoundTrip = 120 * time.Millisecond })[0]
		copier := s.add(1, 0, live, copyOf(victim, 0), func(_ int, v *fleet.Server) { v.RoundTrip = 10 * time.Millisecond })[0]
		s.fromMaster(append(others, copier)...)
		s.crawl(0)
		s.fromMaster(s.servers...)
		s.crawl(15 * time.Minute)
		s.expect(snapshot.ReasonMirror, victim)
		// The copier stops copying. It claims one bot, and ignores the query for players.
		copier.Players, copier.Claim, copier.Bots, copier.InfoOnly = nil, 1, 1, true
		for range 3 {
			s.crawl(day)
		}
		s.expectSigns(nil, victim)
	})
}

func TestATopPlaceThatCopiesIsStillJudged(t *testing.T) {
	for name, known := range map[string]bool{"a listed server": true, "a newcomer": false} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(s *sim) {
				others := s.add(4, 0)
				victim := s.add(1, 20, live)[0]
				if s.fromMaster(others...); known {
					s.fromMaster(s.servers...)
				}
				s.crawl(0)
				s.fromMaster(s.servers...)
				paid := s.add(1, 0, live, copyOf(victim, time.Minute))[0]
				// This is how internal/crawl wires top: true.
				s.override(paid, Override{Top: 1})
				s.options.Sources = append(s.options.Sources,
					fixed{"pinned", Harvest{Addresses: []netip.AddrPort{paid.Address}, Origin: OriginOperator}, nil})
				s.crawl(time.Hour)
				s.crawl(time.Hour)
				s.expectSigns(nil, victim)
				if got := s.entry(paid.Address); len(got.Signals) == 0 {
					t.Errorf("the stale copy has no signal, %d people, and had_people %t", got.Humans, got.HadPeople)
				}
			})
		})
	}
}
