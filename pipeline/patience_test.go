package pipeline

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/snapshot"
)

func scenarios(t *testing.T, tests map[string]func(s *sim)) {
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { simulate(t, test) })
	}
}

func frozen(_ int, v *fleet.Server) { v.Frozen = true }

func listsNobody(_ int, v *fleet.Server) { v.Claim, v.Players = 18, nil }

func TestWhatMayPassWaitsForALaterCrawl(t *testing.T) {
	scenarios(t, map[string]func(s *sim){
		"a doubted server is listed behind even the empty ones, and a crawl a minute later confirms nothing": func(s *sim) {
			farm, empty := s.add(6, 15, onHost("12.0.0.1"), frozen), s.add(1, 0)[0]
			for _, wait := range []time.Duration{0, time.Minute, 8 * time.Minute} {
				s.crawl(wait)
				s.expect(snapshot.ReasonOK, farm...)
				equal(s.t, "the first, and doubted", []any{s.order()[0].String(), s.entry(farm[0].Address).Doubted}, []any{empty.Address.String(), true})
			}
			s.crawl(time.Minute)
			s.expect(snapshot.ReasonFarm, farm...)
		},
		"a lone frozen roster is invented, and is forgiven when it moves": func(s *sim) {
			s.add(1, 0)
			lone := s.add(20, 8, frozen)
			s.crawl(0)
			s.expect(snapshot.ReasonOK, lone...)
			s.reread()
			s.crawl(10 * time.Minute)
			s.expect(snapshot.ReasonFake, lone...)
			lone[0].Frozen, lone[1].InfoOnly = false, true
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonOK, lone[0])
			s.expect(snapshot.ReasonFake, lone[1:]...)
		},
		"a frozen roster of people who have all just joined is invented too": func(s *sim) {
			s.add(1, 0)
			lone := s.add(1, 20, frozen)[0]
			for i := range lone.Players {
				lone.Players[i].Joined = time.Now().Add(-time.Duration(5300+i*5137) * time.Millisecond)
			}
			s.crawl(0)
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonFake, lone)
		},
		"a crawl a day confirms too": func(s *sim) {
			s.add(1, 0)
			farm := s.add(6, 0, onHost("12.0.0.1"), listsNobody)
			s.crawl(0)
			s.crawl(25 * time.Hour)
			s.expect(snapshot.ReasonFarm, farm...)
		},
		"a lost roster confirms nothing": func(s *sim) {
			farm := s.add(6, 0, onHost("12.0.0.1"), listsNobody)
			s.crawl(0)
			for _, v := range farm {
				v.InfoOnly = true
			}
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonOK, farm...)
		},
		"a roster that has moved on shows that it was a cache": func(s *sim) {
			host := s.add(8, 10, onHost("12.0.0.1"), func(_ int, v *fleet.Server) { v.Cache = time.Minute })
			s.crawl(0)
			equal(s.t, "doubted at first", s.entry(host[0].Address).Doubted, true)
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonOK, host...)
			equal(s.t, "signals", s.entry(host[0].Address).Signals, []snapshot.Signal{{Code: snapshot.SignalCrowdedHost, Count: 8}})
		},
		"times of zero are not frozen, and nor are those of declared bots or idle spectators": func(s *sim) {
			zeros := s.add(1, 5, func(_ int, v *fleet.Server) {
				v.Act = func(now time.Time) {
					for i := range v.Players {
						v.Players[i].Joined = now
					}
				}
			})
			bots := s.add(1, 8, frozen, func(_ int, v *fleet.Server) { v.Bots = 8 })
			spectators := s.add(1, 2, frozen, func(_ int, v *fleet.Server) {
				v.Players[0].Joined, v.Players[1].Joined = time.Now().Add(-13*time.Hour), time.Now().Add(-14*time.Hour)
			})
			s.crawl(0)
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonOK, zeros[0], bots[0], spectators[0])
		},
		"other people with the same times have moved on": func(s *sim) {
			v := s.add(1, 8, frozen)[0]
			s.crawl(0)
			v.Players[3].Name = "someone else"
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonOK, v)
		},
		"a host that changes maps at every crawl is given six hours": func(s *sim) {
			s.add(1, 0)
			// The people of one host have not loaded yet, and those of the other came back in one instant.
			hosts := slices.Concat(s.add(6, 0, onHost("12.0.0.1"), listsNobody), s.add(6, 9, onHost("12.0.0.2")))
			for hour := range 7 {
				time.Sleep(time.Hour)
				for _, v := range hosts {
					v.Map = fmt.Sprint("map", hour)
					for i := range v.Players {
						v.Players[i].Joined = time.Now().Add(-time.Duration(600+hour) * time.Second)
					}
				}
				s.crawl(0)
				s.expect(map[bool]snapshot.Reason{true: snapshot.ReasonOK, false: snapshot.ReasonFarm}[hour < 6], hosts...)
			}
		},
		"clocks of any form in a community's names": func(s *sim) {
			for host, format := range []func(left int) string{
				func(left int) string { return fmt.Sprintf("[%02d:%02d:%02d]", left/3600, left/60%60, left%60) },
				func(left int) string { return fmt.Sprintf("%dm %ds", left/60, left%60) },
				func(left int) string { return fmt.Sprintf("%02d.%02d", left/60, left%60) },
				func(left int) string { return fmt.Sprintf("%d мин %d сек", left/60, left%60) },
				func(left int) string { return fmt.Sprintf("%02d-%02d", left/60, left%60) },
				func(left int) string { return fmt.Sprintf("left: %d", left) },
				func(left int) string { return fmt.Sprintf("%02d-%02d", (1700-left)/60, (1700-left)%60) },
				func(left int) string { return fmt.Sprintf("[%02d]:[%02d]", (1700-left)/60, (1700-left)%60) },
				func(left int) string { return fmt.Sprintf("%dm%ds", (1700-left)/60, (1700-left)%60) },
			} {
				s.add(6, 10, onHost(fmt.Sprint("12.0.0.", host+1)), func(i int, v *fleet.Server) {
					v.Map, v.Rules = "cs_office", [][2]string{{"zp_version", "4.3"}}
					v.Act = func(now time.Time) {
						v.Name = fmt.Sprintf("Den %c %s", 'a'+i, format(1700-int(now.Unix()+int64(i))%1700))
					}
				})
			}
			s.crawl(0)
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonOK, s.servers...)
			for _, v := range s.servers {
				v.InfoOnly = true
			}
			s.crawl(25 * time.Hour)
			for _, v := range s.servers {
				equal(s.t, v.Name+" when its rules are lost", s.entry(v.Address).GameMode, "Zombie")
			}
		},
		"as many free slots, with true rosters or with none asked for": func(s *sim) {
			s.add(6, 0, onHost("12.0.0.1"), func(i int, v *fleet.Server) {
				v.Players = s.Roster([]int{0, 0, 0, 0, 8, 20}[i])
				v.MaxPlayers = len(v.Players) + 12
			})
			for _, s.options.InfoOnly = range []bool{false, true, true} {
				s.crawl(time.Hour)
				s.expect(snapshot.ReasonOK, s.servers...)
			}
		},
		"as many free slots by chance, when the rosters are lost": func(s *sim) {
			s.add(6, 0, onHost("12.0.0.1"), func(i int, v *fleet.Server) {
				v.Players, v.MaxPlayers, v.InfoOnly = s.Roster(4+3*i), 16+3*i, true
			})
			s.crawl(0)
			s.expect(snapshot.ReasonOK, s.servers...)
		},
		"hidden bots of a shared restart, at any interval and with any people": func(s *sim) {
			for n, c := range []struct {
				interval time.Duration
				people   [2]int
			}{
				{time.Second, [2]int{3, 2}}, {2 * time.Second, [2]int{0, 0}}, {4 * time.Second, [2]int{2, 0}}, {time.Minute, [2]int{1, 4}},
				{10 * time.Second, [2]int{0, 0}}, {30 * time.Second, [2]int{0, 3}},
			} {
				s.add(2, 0, func(i int, v *fleet.Server) {
					v.Players = s.Roster(c.people[i])
					for bot := range 6 {
						v.Players = append(v.Players, fleet.Player{Name: fmt.Sprint("Private ", n, bot), Score: bot + 7*i, Joined: time.Now().Add(time.Duration(bot)*c.interval - 3*time.Hour)})
					}
				})
			}
			s.crawl(0)
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonOK, s.servers...)
		},
		"a copy of people who all came with a new map is still a copy": func(s *sim) {
			original := s.add(1, 10)[0]
			for i := range original.Players {
				original.Players[i].Joined = time.Now().Add(time.Duration(i)*2*time.Second - 10*time.Minute)
			}
			s.crawl(0)
			copies := s.add(1, 0, copyOf(original, 0))
			s.crawl(time.Minute)
			s.expect(snapshot.ReasonMirror, copies...)
		},
	})
}

func TestAMirrorOutlivesItsOriginal(t *testing.T) {
	simulate(t, func(s *sim) {
		s.add(3, 0)
		originals := s.add(2, 10)
		s.crawl(0)
		alive, stale := s.add(2, 0, copyOf(originals[0], 0)), s.add(1, 0, copyOf(originals[1], 0), frozen)[0]
		s.crawl(time.Hour)
		setDown(true, originals...)
		s.crawl(time.Hour)
		s.expect(snapshot.ReasonGrace, originals...)
		s.expect(snapshot.ReasonMirror, alive[0], alive[1], stale)
		s.crawl(time.Hour)
		s.expect(snapshot.ReasonOK, alive[0])
		s.expect(snapshot.ReasonMirror, alive[1], stale)
		setDown(false, originals[0])
		s.crawl(time.Hour)
		s.expect(snapshot.ReasonOK, originals[0])
		s.expect(snapshot.ReasonMirror, alive...)
	})
}

func TestAnEmptySecondAddressTakesOver(t *testing.T) {
	for _, join := range []fleet.Join{fleet.JoinChallenge, fleet.JoinSilent} {
		simulate(t, func(s *sim) {
			first := s.add(3, 10)[0]
			s.crawl(0)
			second := s.add(1, 0, copyOf(first, 0), joins(join))[0]
			s.crawl(time.Hour)
			setDown(true, first)
			second.Players = nil
			s.crawl(time.Hour)
			s.crawl(time.Hour)
			// Without a challenge, only people show that it is alive.
			if join == fleet.JoinSilent {
				s.expect(snapshot.ReasonMirror, second)
				second.Players = s.Roster(3)
				s.crawl(time.Hour)
			}
			s.expect(snapshot.ReasonOK, second)
		})
	}
}

func TestLostPacketsDoNotDecideWhoIsTheMirrorForGood(t *testing.T) {
	simulate(t, func(s *sim) {
		s.add(3, 0)
		original := s.add(1, 10, joins(fleet.JoinSilent))[0]
		relay := s.add(1, 0, copyOf(original, 0), func(_ int, v *fleet.Server) { v.RoundTrip = 30 * time.Millisecond })[0]
		s.crawl(0)
		equal(s.t, "handshakes", s.Log.Handshakes[original.Address], 2)
		original.Join = fleet.JoinChallenge
		s.crawl(time.Hour)
		s.expect(snapshot.ReasonOK, original)
		original.Join = fleet.JoinSilent
		s.crawl(time.Hour)
		s.expect(snapshot.ReasonMirror, relay)
	})
}

func TestAProvenFakeCostsItsSupposedMirrorNothing(t *testing.T) {
	for name, unmask := range map[string]func(*fleet.Server){
		"redirect":      func(v *fleet.Server) { v.Join = fleet.JoinRedirect },
		"frozen roster": func(v *fleet.Server) { v.Frozen = true },
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(s *sim) {
				s.add(3, 0)
				honest := s.add(1, 12, func(_ int, v *fleet.Server) { v.RoundTrip = 50 * time.Millisecond })[0]
				relay := s.add(1, 0, copyOf(honest, 0), func(_ int, v *fleet.Server) { v.RoundTrip = 10 * time.Millisecond })[0]
				s.crawl(0)
				s.expect(snapshot.ReasonMirror, honest)
				unmask(relay)
				s.crawl(time.Hour)
				s.crawl(time.Hour)
				s.expect(snapshot.ReasonOK, honest)
			})
		})
	}
}

func TestExemptingAFarmNeverDelistsAServerThatItCopies(t *testing.T) {
	for _, emptyAtFirst := range []bool{false, true} {
		simulate(t, func(s *sim) {
			s.add(3, 0)
			farm := s.add(70, 0, onHost("12.0.0.1"))
			s.crawl(0)
			original := s.add(1, 12)[0]
			s.crawl(time.Hour)
			s.options.NetworkOverrides = map[netip.Prefix]Override{netip.MustParsePrefix("12.0.0.1/32"): {Exempt: true}}
			if emptyAtFirst {
				s.crawl(time.Hour)
			}
			copyOf(original, 0)(0, farm[3])
			s.crawl(time.Hour)
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonOK, original, farm[3])
		})
	}
}

// The crawler writes no such verdict, but a snapshot can be edited.
func TestARememberedVerdictThatIsNoneIsIgnored(t *testing.T) {
	simulate(t, func(s *sim) {
		s.add(5, 5)
		s.crawl(0)
		odd := &s.last.Servers[0]
		odd.Fake = &snapshot.Verdict{Reason: snapshot.ReasonWitnessed, ConfirmedAt: time.Now()}
		server := s.Servers[odd.Address]
		setDown(true, server)
		s.crawl(time.Hour)
		s.expect(snapshot.ReasonGrace, server)
	})
}

func TestAVerdictFallsWhenItsSettingIsLoosened(t *testing.T) {
	for name, c := range map[string]struct {
		add    func(s *sim) []*fleet.Server
		loosen func(*Thresholds)
	}{
		"crowded ports": {func(s *sim) []*fleet.Server { return s.add(6, 0, onHost("12.0.0.1"), listsNobody) }, func(t *Thresholds) { t.CrowdedPorts = 7 }},
		"farm ports":    {func(s *sim) []*fleet.Server { return s.add(64, 0, onHost("12.0.0.1")) }, func(t *Thresholds) { t.FarmPorts = 65 }},
		"namesakes":     {func(s *sim) []*fleet.Server { return s.add(6, 0, hollow("Den")) }, func(t *Thresholds) { t.Namesakes = 7 }},
		"slots": {func(s *sim) []*fleet.Server {
			return s.add(1, 0, func(_ int, v *fleet.Server) {
				v.MaxPlayers, v.Players = 100, slices.Repeat([]fleet.Player{{Name: "Twin", Joined: time.Now().Add(-time.Hour)}}, 5)
			})
		}, func(t *Thresholds) { t.MaxSlots = 100 }},
		"mirror lag": {
			func(s *sim) []*fleet.Server { return s.add(1, 0, copyOf(s.servers[0], 30*time.Second)) },
			func(t *Thresholds) { t.MirrorLag = 10 * time.Second },
		},
	} {
		for _, rostersLost := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", rosters lost: ", rostersLost), func(t *testing.T) {
				simulate(t, func(s *sim) {
					s.add(1, 10)
					s.crawl(0)
					servers := c.add(s)
					s.crawl(time.Hour)
					s.crawl(time.Hour)
					for _, v := range servers {
						v.InfoOnly = rostersLost
					}
					s.crawl(time.Minute)
					equal(s.t, "dropped", s.entry(servers[0].Address).Reason.IsFake(), true)
					c.loosen(s.options.Fakes)
					s.crawl(time.Minute)
					s.expect(snapshot.ReasonOK, servers...)
				})
			})
		}
	}
}

func TestExemptingAMirrorNeverDelistsItsOriginal(t *testing.T) {
	for _, exemptFrom := range []int{0, 1} {
		simulate(t, func(s *sim) {
			original := s.add(1, 10, func(_ int, v *fleet.Server) { v.RoundTrip = 10 * time.Millisecond })[0]
			mirror := s.add(1, 0, copyOf(original, 0), func(_ int, v *fleet.Server) { v.RoundTrip = 20 * time.Millisecond })[0]
			for crawl := range 4 {
				if crawl == exemptFrom {
					s.options.Overrides = map[netip.AddrPort]Override{mirror.Address: {Exempt: true}}
					// From now on the mirror looks the likelier.
					mirror.RoundTrip = time.Millisecond
				}
				if crawl == 2 {
					original.GamePort = 1
				}
				s.crawl(time.Hour)
				s.expect(snapshot.ReasonOK, original)
			}
			s.expect(snapshot.ReasonOK, mirror)
		})
	}
}

// The first release convicted on seconds of evidence, and kept no sightings.
func TestVerdictsOfTheFirstReleaseAreFirstSightings(t *testing.T) {
	simulate(t, func(s *sim) {
		original := s.add(1, 10)[0]
		mirror := s.add(1, 0, copyOf(original, 0), func(_ int, v *fleet.Server) { v.GamePort = 1 })[0]
		farm := s.add(6, 0, onHost("12.0.0.1"), listsNobody)
		cached := s.add(6, 9, onHost("12.0.0.2"), func(_ int, v *fleet.Server) { v.Cache = time.Minute })
		twins := s.add(2, 3, func(_ int, v *fleet.Server) {
			for bot := range 6 {
				v.Players = append(v.Players, fleet.Player{Name: fmt.Sprint("Private ", bot), Joined: time.Now().Add(time.Duration(bot)*time.Second - 3*time.Hour)})
			}
		})
		s.crawl(0)
		for i := range s.last.Servers {
			entry := &s.last.Servers[i]
			entry.Memory, entry.Since, entry.Signals = snapshot.Memory{}, time.Time{}, nil
			if entry.Address == twins[1].Address {
				entry.Listed, entry.Reason = false, snapshot.ReasonMirror
				entry.Fake = &snapshot.Verdict{
					Reason: entry.Reason, Grounds: []snapshot.SignalCode{snapshot.SignalMirror}, Original: twins[0].Address, ConfirmedAt: s.last.GeneratedAt,
				}
			} else if entry.Doubted {
				ground := map[bool]snapshot.SignalCode{true: snapshot.SignalUnlistedPlayers, false: snapshot.SignalFrozenTimes}[entry.Humans == 0]
				entry.Listed, entry.Reason = false, snapshot.ReasonFarm
				entry.Fake = &snapshot.Verdict{Reason: entry.Reason, Evidence: "It was so.", Grounds: []snapshot.SignalCode{ground}, ConfirmedAt: s.last.GeneratedAt}
			}
		}
		firstSeen := s.last.GeneratedAt
		mirror.InfoOnly = true
		s.crawl(time.Hour)
		s.expect(snapshot.ReasonMirror, mirror)
		s.expect(snapshot.ReasonFarm, farm...)
		s.expect(snapshot.ReasonOK, append(cached, twins...)...)
		equal(s.t, "since", s.entry(original.Address).Since, firstSeen)
	})
}
