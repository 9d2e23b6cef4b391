package pipeline

import (
	"errors"
	"flag"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/snapshot"
)

func (s *sim) expectRefusal(after time.Duration, words ...string) {
	s.t.Helper()
	err := s.try(after)
	if !errors.Is(err, ErrCollapsed) {
		s.t.Fatalf("got %v, want a refusal", err)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			s.t.Errorf("%q does not say %q", err, word)
		}
	}
}

func TestGuard(t *testing.T) {
	for name, test := range map[string]func(s *sim, servers []*fleet.Server){
		"half passes, and less does not, although grace would fill the list": func(s *sim, servers []*fleet.Server) {
			setDown(true, servers[:20]...)
			s.crawl(time.Minute)
			setDown(true, servers[20])
			s.expectRefusal(time.Minute, "19 IP addresses", "against 40", "firewall")
		},
		"the best crawl is forgotten after 48 hours": func(s *sim, servers []*fleet.Server) {
			setDown(true, servers[:18]...)
			s.crawl(24 * time.Hour)
			setDown(true, servers[:28]...)
			s.expectRefusal(23 * time.Hour)
			s.crawl(2 * time.Hour)
		},
		"force starts a new baseline": func(s *sim, servers []*fleet.Server) {
			setDown(true, servers[:35]...)
			s.options.Force = true
			s.crawl(time.Hour)
			s.options.Force = false
			s.crawl(time.Hour)
		},
		"force writes no empty list": func(s *sim, servers []*fleet.Server) {
			setDown(true, servers...)
			s.options.Force, s.options.Grace = true, 0
			equal(s.t, "refused", errors.Is(s.try(time.Hour), ErrEmpty), true)
		},
		"an old snapshot lets more than a tenth pass": func(s *sim, servers []*fleet.Server) {
			setDown(true, servers[:36]...)
			s.expectRefusal(49 * time.Hour)
			setDown(false, servers[0])
			s.crawl(time.Hour)
			equal(s.t, "warnings", len(s.warnings), 1)
			s.crawl(time.Hour)
			equal(s.t, "warnings once that is the baseline", len(s.warnings), 0)
		},
		"a farm weighs one": func(s *sim, _ []*fleet.Server) {
			farm := s.add(60, 0, onHost("12.0.0.1"))
			s.crawl(time.Hour)
			setDown(true, farm...)
			s.crawl(time.Hour)
		},
		"a bad threshold counts": func(s *sim, servers []*fleet.Server) {
			s.options.Fakes.FarmPorts = 1
			s.options.Overrides = map[netip.AddrPort]Override{servers[0].Address: {Exempt: true}}
			s.expectRefusal(time.Hour, "threshold")
		},
		"a remote block list counts": func(s *sim, _ []*fleet.Server) {
			s.options.Blocks = []Block{{Prefix: netip.MustParsePrefix("11.0.0.0/27"), Remote: true, List: "list"}}
			s.expectRefusal(time.Hour, "block list")
		},
		"the operator's block is excused, once": func(s *sim, servers []*fleet.Server) {
			s.options.Blocks = []Block{{Prefix: netip.MustParsePrefix("11.0.0.0/27")}}
			s.crawl(time.Hour)
			s.crawl(time.Hour)
			setDown(true, servers[:36]...)
			s.expectRefusal(time.Hour, "against 9")
		},
		"removed seeds are excused": func(s *sim, servers []*fleet.Server) {
			s.servers, s.options.OnlySeeds = servers[:8], true
			s.crawl(time.Hour)
			s.crawl(time.Hour)
		},
		"removing seeds excuses no silence": func(s *sim, servers []*fleet.Server) {
			s.servers, s.options.OnlySeeds = servers[:20], true
			setDown(true, servers[:15]...)
			s.expectRefusal(time.Hour, "against 20")
		},
		"seeds whose names do not resolve are not removed": func(s *sim, servers []*fleet.Server) {
			s.options.OnlySeeds = true
			s.options.Sources = []Source{fixed{"seeds.txt", Harvest{addressesOf(servers[:8]), OriginOperator}, errors.New("no DNS")}}
			s.expectRefusal(time.Hour, "source")
		},
		"a name that has long been dead does not stop the excuse": func(s *sim, servers []*fleet.Server) {
			s.options.OnlySeeds = true
			for _, n := range []int{40, 8} {
				s.options.Sources = []Source{fixed{"seeds.txt", Harvest{addressesOf(servers[:n]), OriginOperator}, errors.New("no such host")}}
				s.crawl(time.Hour)
			}
		},
		"newcomers that turn out fake are no collapse": func(s *sim, _ []*fleet.Server) {
			fakes := s.add(400, 5, frozen)
			s.crawl(time.Hour)
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonFake, fakes...)
			s.crawl(time.Hour)
		},
		"nor are newcomers that vanish, unless the established go too": func(s *sim, servers []*fleet.Server) {
			newcomers := s.add(400, 0)
			s.crawl(time.Hour)
			s.crawl(time.Hour)
			setDown(true, slices.Concat(newcomers, servers[:21])...)
			s.expectRefusal(time.Hour)
			setDown(false, servers...)
			s.crawl(32 * day)
			s.expectWarning("established servers still answer")
			s.crawl(time.Hour)
			setDown(true, servers[:21]...)
			s.expectRefusal(time.Hour, "against 40")
		},
		"newcomers that unreadable lines take are a loss": func(s *sim, servers []*fleet.Server) {
			s.options.OnlySeeds = true
			s.add(200, 0)
			s.crawl(time.Hour)
			s.options.Sources = []Source{fixed{"seeds.txt", Harvest{addressesOf(servers), OriginOperator}, errors.New("200 lines are unreadable")}}
			s.expectRefusal(time.Hour, "against 240", "unreadable")
		},
		"and so are those that a remote block list takes": func(s *sim, _ []*fleet.Server) {
			s.add(200, 0, at("21.%d.0.1"))
			s.crawl(time.Hour)
			s.options.Blocks = []Block{{Prefix: netip.MustParsePrefix("21.0.0.0/8"), Remote: true, List: "list"}}
			s.expectRefusal(time.Hour, "against 240", "block list")
		},
		"after a day newcomers are established": func(s *sim, _ []*fleet.Server) {
			newcomers := s.add(100, 0)
			s.crawl(time.Hour)
			s.crawl(day)
			setDown(true, newcomers...)
			s.expectRefusal(time.Hour, "against 140")
		},
		"unreadable lines are a loss": func(s *sim, servers []*fleet.Server) {
			s.options.OnlySeeds = true
			s.options.Sources = []Source{fixed{"seeds.txt", Harvest{addressesOf(servers[:39]), OriginOperator}, errors.New("1 line is unreadable")}}
			s.crawl(time.Hour)
			s.options.Sources = []Source{fixed{"seeds.txt", Harvest{addressesOf(servers[:3]), OriginOperator}, errors.New("37 lines are unreadable")}}
			s.expectRefusal(time.Hour, "against 40", "unreadable")
		},
		"a clock that jumped back wedges neither the guard nor grace": func(s *sim, servers []*fleet.Server) {
			setDown(true, servers[0])
			s.crawl(time.Minute)
			s.options.Now = func() time.Time { return time.Now().AddDate(-1, 0, 0) }
			setDown(true, servers[:30]...)
			s.crawl(time.Minute)
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonSilent, servers[:30]...)
		},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(s *sim) {
				servers := s.add(40, 0)
				s.crawl(0)
				test(s, servers)
			})
		})
	}
}

func TestFakesOfTheFirstCrawlAreNoCollapse(t *testing.T) {
	simulate(t, func(s *sim) {
		honest, fakes := s.add(100, 5), s.add(950, 5, frozen)
		s.crawl(0)
		s.crawl(time.Hour)
		s.expect(snapshot.ReasonFake, fakes...)
		s.crawl(time.Hour)
		setDown(true, honest[:60]...)
		s.expectRefusal(time.Hour, "against 100")
	})
}

func TestABadThresholdCountsOnTheFirstDayToo(t *testing.T) {
	simulate(t, func(s *sim) {
		s.add(2, 5)
		for host := range 40 {
			s.add(2, 5, onHost(fmt.Sprint("12.0.1.", host)), func(_ int, v *fleet.Server) { v.MaxPlayers = 40 })
		}
		s.crawl(0)
		s.options.Fakes.CrowdedPorts, s.options.Fakes.MaxSlots = 2, 32
		s.expectRefusal(time.Hour, "against 42", "threshold")
	})
}

func TestASmallListMayLoseTwo(t *testing.T) {
	simulate(t, func(s *sim) {
		servers := s.add(3, 0)
		s.crawl(0)
		setDown(true, servers[:2]...)
		s.crawl(time.Hour)
		setDown(true, servers...)
		s.expectRefusal(time.Minute)
	})
}

var junk = flag.Int("junk", 500, "how many new dead addresses a source names in each crawl of TestAMonth")

func TestAMonth(t *testing.T) {
	simulate(t, func(s *sim) {
		var (
			start = time.Now()
			alive = s.add(150, 5)
			// The route to this country fails for a day.
			far       = s.add(12, 5, at("21.%d.0.1"))
			farCrawls int
			firstMiss = map[*fleet.Server]time.Time{}
			sizes     []int
			refusals  int
			junkIP    = netip.MustParseAddr("20.0.0.0")
		)
		s.useCountries(map[string]string{"21.0.0.0/8": "KZ"})
		for wait := time.Duration(0); time.Since(start) < 31*day; wait = time.Duration(s.Between(10, 20*60)) * time.Minute {
			time.Sleep(wait)
			today := time.Since(start) / day
			// Three die for every two that start.
			for range wait / (4 * time.Hour) {
				i := s.IntN(len(alive))
				firstMiss[alive[i]] = time.Time{}
				if alive = slices.Delete(alive, i, i+1); s.IntN(3) > 0 {
					alive = append(alive, s.add(1, 5)...)
				}
			}
			// The crawler's network is out for a day, and later it loses most packets for another.
			outage := today == 6 || today == 19
			setDown(true, s.servers...)
			if !outage {
				setDown(false, alive...)
				setDown(today == 12, far...)
			} else if today == 19 {
				setDown(false, alive[:len(alive)/4]...)
			}
			noise := make([]netip.AddrPort, *junk)
			for i := range noise {
				junkIP = junkIP.Next()
				noise[i] = netip.AddrPortFrom(junkIP, 27015)
			}
			s.options.Sources = []Source{fixed{"master", Harvest{Addresses: addressesOf(slices.Concat(alive, far))}, nil}, fixed{"junk", Harvest{Addresses: noise}, nil}}

			if err := s.try(0); (err != nil) != outage {
				s.t.Fatalf("day %d, outage %t: %v", today, outage, err)
			} else if outage {
				refusals++
				continue
			}
			s.expect(snapshot.ReasonOK, alive...)
			inCountry := slices.DeleteFunc(s.last.Listed(), func(server snapshot.Server) bool { return server.Country != "KZ" })
			equal(s.t, "the country's list", len(inCountry), len(far))
			if today == 12 {
				farCrawls++
				s.expectWarning("the country KZ")
			}
			for dead, since := range firstMiss {
				switch {
				case since.IsZero():
					firstMiss[dead] = s.last.GeneratedAt
				case s.last.GeneratedAt.Sub(since) >= s.options.Grace && slices.Contains(s.order(), dead.Address):
					s.t.Fatalf("day %d: %s is listed past its grace", today, dead.Address)
				case time.Since(since) > day:
					delete(firstMiss, dead)
				}
			}
			sizes = append(sizes, len(s.reread()))
		}
		// Two weeks of dead servers have gathered by the middle of the month.
		middle, end := slices.Max(sizes[:len(sizes)*2/3]), sizes[len(sizes)-1]
		s.t.Logf("%d crawls, %d refused, %d servers left; bytes: first %d, most by two thirds %d, last %d", len(sizes), refusals, len(alive), sizes[0], middle, end)
		if refusals < 2 || farCrawls < 2 || len(alive) >= 140 || end > middle+middle/100 {
			s.t.Error("the month had no outages or no decline, or the snapshot kept growing")
		}
	})
}

func TestHistoryAndBaselineAreBounded(t *testing.T) {
	simulate(t, func(s *sim) {
		s.add(1, 7)[0].Session = 3*time.Hour + time.Second
		for range 32 * 24 * 2 {
			s.crawl(30 * time.Minute)
		}
		equal(s.t, "points and marks", []int{len(s.last.History), len(s.last.Baseline)}, []int{30*24 + 1, 1})
		equal(s.t, "ancestors", len(s.last.Ancestors), 100)
		equal(s.t, "the last point", s.last.History[30*24], snapshot.Point{At: s.last.GeneratedAt, Listed: 1, Players: 7})
	})
}

func TestOneCrawlWithAWrongClockKeepsTheHistory(t *testing.T) {
	for _, years := range []int{1, -1} {
		simulate(t, func(s *sim) {
			elder, napping := s.add(1, 10)[0], s.add(1, 0)[0]
			s.crawl(0)
			mirror := s.add(1, 0, copyOf(elder, 0))[0]
			for range 47 {
				s.crawl(time.Hour)
			}
			before := s.entry(elder.Address)
			s.options.Now = func() time.Time { return time.Now().AddDate(years, 0, 0) }
			setDown(true, napping)
			s.crawl(time.Hour)
			equal(s.t, "points with the wrong clock", len(s.last.History), 49)
			s.options.Now = time.Now
			setDown(false, napping)
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonMirror, mirror)
			equal(s.t, "a silent server's first answer", s.entry(napping.Address).FirstSeen, before.FirstSeen)
			points := s.last.History
			equal(s.t, "points, and their span", []any{len(points), points[len(points)-1].At.Sub(points[0].At)}, []any{49, 49 * time.Hour})
			if after := s.entry(elder.Address); !after.FirstSeen.Equal(before.FirstSeen) || !after.SeniorSince.Equal(before.SeniorSince) || after.Uptime.UpSeconds < before.Uptime.UpSeconds {
				s.t.Errorf("%d years: %+v became %+v", years, before, after)
			}
			equal(s.t, "ancestors", len(s.last.Ancestors), 49)
		})
	}
}
