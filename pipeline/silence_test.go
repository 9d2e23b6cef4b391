package pipeline

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/snapshot"
)

func isRefusal(err error) bool {
	_, ok := errors.AsType[*Refusal](err)
	return ok
}

func (s *sim) expectProblems(want ...snapshot.ProblemCode) {
	s.t.Helper()
	var got []snapshot.ProblemCode
	for _, problem := range s.last.Problems {
		if got = append(got, problem.Code); problem.Since.IsZero() || len(problem.Message) > 400 {
			s.t.Errorf("the problem is %+v", problem)
		}
	}
	equal(s.t, "the problems", got, want)
}

// expectHistory checks that the servers are listed, and were first seen at least so long ago.
func (s *sim) expectHistory(age time.Duration, servers ...*fleet.Server) {
	s.t.Helper()
	s.expect(snapshot.ReasonOK, servers...)
	for _, server := range servers {
		if got := time.Since(s.entry(server.Address).FirstSeen); got < age {
			s.t.Fatalf("%s was first seen %s ago, want %s", server.Address, got, age)
		}
	}
}

// oldLists runs each test on forty servers that have been listed for three days.
func oldLists(t *testing.T, tests map[string]func(s *sim, servers []*fleet.Server)) {
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(s *sim) {
				servers := s.add(40, 0)
				for _, wait := range []time.Duration{0, day, day, day} {
					s.crawl(wait)
				}
				test(s, servers)
			})
		})
	}
}

func TestASilentServerStaysForAsLongAsItHadBeenListed(t *testing.T) {
	for listedFor, stays := range map[time.Duration]time.Duration{
		time.Minute: time.Hour, 5 * time.Hour: 5 * time.Hour, 9 * day: 2 * day,
	} {
		simulate(t, func(s *sim) {
			v := s.add(3, 0)[0]
			s.crawl(0)
			setDown(true, v)
			s.crawl(listedFor)
			s.crawl(stays - time.Second)
			s.expect(snapshot.ReasonGrace, v)
			equal(s.t, "the last of the list", s.order()[2], v.Address)
			s.crawl(time.Second)
			s.expect(snapshot.ReasonSilent, v)
		})
	}
}

func TestTimeOffTheListEarnsNoGrace(t *testing.T) {
	simulate(t, func(s *sim) {
		v := s.add(3, 0)[0]
		for _, v.Claim = range []int{99, 99, 99, 0} {
			s.crawl(day)
		}
		setDown(true, v)
		s.crawl(time.Hour)
		s.crawl(time.Hour)
		s.expect(snapshot.ReasonSilent, v)
	})
}

func TestMostOfTheListSilent(t *testing.T) {
	oldLists(t, map[string]func(s *sim, servers []*fleet.Server){
		"half may be silent, and their time runs out": func(s *sim, servers []*fleet.Server) {
			setDown(true, servers[:20]...)
			s.crawl(time.Hour)
			s.expectProblems()
			s.crawl(2 * day)
			s.expect(snapshot.ReasonSilent, servers[:20]...)
		},
		"more are all kept, with their uptime, until they answer again": func(s *sim, servers []*fleet.Server) {
			uptime := s.entry(servers[0].Address).Uptime
			setDown(true, servers[:21]...)
			s.crawl(time.Hour)
			began := s.last.GeneratedAt
			s.crawl(4 * day)
			s.expect(snapshot.ReasonGrace, servers[:21]...)
			s.expectWarning("only 19 of the 40")
			equal(s.t, "the problem's start", s.last.Problems[0].Since, began)
			setDown(false, servers[1:]...)
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonSilent, servers[0])
			equal(s.t, "uptime", s.entry(servers[1].Address).Uptime, uptime)
			s.expectProblems()
		},
		"newcomers, proofs and blocks take effect meanwhile": func(s *sim, servers []*fleet.Server) {
			setDown(true, servers[:30]...)
			newcomer := s.add(1, 0)
			servers[30].Join = fleet.JoinRedirect
			s.block(blockOf(servers[0]))
			s.crawl(time.Hour)
			s.expectProblems(snapshot.ProblemMostlySilent)
			s.expect(snapshot.ReasonOK, newcomer...)
			s.expect(snapshot.ReasonRedirect, servers[30])
			s.expect(snapshot.ReasonBlocked, servers[0])
		},
		"it ends after forget_after": func(s *sim, servers []*fleet.Server) {
			setDown(true, servers[:30]...)
			s.crawl(time.Hour)
			s.crawl(14*day - time.Minute)
			s.expect(snapshot.ReasonGrace, servers[:30]...)
			s.crawl(time.Minute)
			s.expect(snapshot.ReasonSilent, servers[:30]...)
			equal(s.t, "warnings", s.warnings, nil)
		},
		"a pause of the job forgets no server that runs": func(s *sim, servers []*fleet.Server) {
			setDown(true, servers[1:]...)
			s.crawl(time.Hour)
			setDown(false, servers...)
			s.servers = servers[:1]
			s.crawl(15 * day)
			s.expectHistory(18*day, servers...)
		},
		"nor does a clock that was far behind": func(s *sim, servers []*fleet.Server) {
			setDown(true, servers[1:]...)
			s.options.Now = func() time.Time { return time.Now().Add(-30 * day) }
			s.crawl(time.Hour)
			s.options.Now = nil
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonGrace, servers[1:]...)
			setDown(false, servers...)
			s.crawl(time.Hour)
			s.expectHistory(3*day, servers...)
		},
		"force ends it for good, and their time runs": func(s *sim, servers []*fleet.Server) {
			setDown(true, servers[:30]...)
			s.crawl(time.Hour)
			s.options.Force = true
			s.crawl(time.Hour)
			s.options.Force = false
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonGrace, servers[:30]...)
			s.expectProblems()
			s.crawl(2 * day)
			s.expect(snapshot.ReasonSilent, servers[:30]...)
			setDown(true, servers[:39]...)
			s.crawl(time.Hour)
			s.expectWarning("only 1 of the 10")
		},
		"pins do not hide it": func(s *sim, servers []*fleet.Server) {
			for _, v := range servers[:30] {
				s.override(v, Override{Pin: true})
			}
			setDown(true, servers[30:]...)
			s.crawl(time.Hour)
			s.expectWarning("only 0 of the 10")
		},
		"proofs, own blocks and removed seeds are no collapse": func(s *sim, servers []*fleet.Server) {
			strangers := s.add(220, 0)
			s.crawl(time.Hour)
			s.crawl(day)
			for _, v := range strangers {
				v.Join = fleet.JoinRedirect
			}
			s.block(Block{Prefix: netip.MustParsePrefix("11.0.0.0/28")})
			s.servers, s.options.OnlySeeds = slices.Concat(servers[:25], strangers), true
			s.crawl(time.Hour)
			equal(s.t, "listed, and warnings", []int{len(s.order()), len(s.warnings)}, []int{10, 0})
		},
	})
}

func TestNothingIsWrittenIfNothingAnswersOrWouldBeListed(t *testing.T) {
	oldLists(t, map[string]func(s *sim, servers []*fleet.Server){
		"nothing answers": func(s *sim, servers []*fleet.Server) {
			setDown(true, servers...)
			s.override(servers[0], Override{Pin: true})
			s.options.Force = true
			if err := s.try(time.Hour); !isRefusal(err) || !strings.Contains(err.Error(), "nothing answers, of 40") {
				s.t.Errorf("got %v", err)
			}
		},
		"all are blocked": func(s *sim, _ []*fleet.Server) {
			s.block(Block{Name: "*"})
			s.options.Force = true
			if err := s.try(time.Hour); !isRefusal(err) || !strings.Contains(err.Error(), "empty (blocked 40)") {
				s.t.Errorf("got %v", err)
			}
		},
	})
}

func TestAFailingSourceRemovesNothing(t *testing.T) {
	for _, origin := range []Origin{OriginPublic, OriginOperator} {
		simulate(t, func(s *sim) {
			servers := s.add(20, 0)
			s.options.OnlySeeds = true
			give := func(n int, err error) {
				s.options.Sources = []Source{fixed{"list", Harvest{Addresses: addressesOf(servers[:n]), Origin: origin}, err}}
			}
			setDown(true, servers[19])
			give(20, nil)
			s.crawl(0)
			setDown(false, servers[19])
			for i := range 20 {
				give(i%2, fmt.Errorf("cause %d", i))
				s.crawl(day)
				s.reread()
				s.expect(snapshot.ReasonOK, servers...)
				s.expectProblems(snapshot.ProblemSourceFails)
			}
			give(15, nil)
			if s.crawl(time.Hour); origin == OriginPublic {
				s.crawl(2*day - time.Second)
				s.expect(snapshot.ReasonOK, servers...)
				s.crawl(time.Second)
			}
			s.expect(snapshot.ReasonNotAsked, servers[15:]...)
		})
	}
}

func TestAFailingSourceOpensNoWayThroughTheGate(t *testing.T) {
	simulate(t, func(s *sim) {
		inside := netip.MustParseAddrPort("10.0.0.1:27015")
		s.options.AllowPrivate = true
		s.options.Sources = []Source{fixed{"list", Harvest{Addresses: append(addressesOf(s.add(1, 0)), inside)}, nil}}
		s.crawl(0)
		s.options.Sources = []Source{fixed{name: "list", err: errors.New("down")}}
		s.crawl(time.Hour)
		equal(s.t, "reason and probes", []any{s.entry(inside).Reason, s.Log.Info[inside]}, []any{snapshot.ReasonNotPublic, 0})
	})
}

func TestRemoteBlockLists(t *testing.T) {
	remote := func(s *sim, err error, blocked ...*fleet.Server) {
		list := BlockList{Name: "example.org", Kind: RemoteList, Err: err}
		for _, v := range blocked {
			list.Blocks = append(list.Blocks, Block{Prefix: blockOf(v).Prefix, Reason: "cheats"})
		}
		s.options.BlockLists = []BlockList{list}
	}
	oldLists(t, map[string]func(s *sim, servers []*fleet.Server){
		"one that fails or turns empty keeps its blocks, however long": func(s *sim, servers []*fleet.Server) {
			remote(s, nil, servers[:8]...)
			s.crawl(time.Hour)
			s.expectProblems()
			for _, err := range []error{errors.New("no route"), nil, nil} {
				remote(s, err)
				s.crawl(10 * day)
				s.reread()
				s.expect(snapshot.ReasonBlocked, servers[:8]...)
				s.expectProblems(snapshot.ProblemBlockListFails)
			}
			equal(s.t, "evidence", s.entry(servers[0].Address).Evidence, "It is blocked by the list example.org: cheats.")
			s.expectWarning("it has no entry, where it had some", "--force")
			for _, s.options.Force = range []bool{true, false} {
				s.crawl(time.Hour)
				s.expect(snapshot.ReasonOK, servers...)
				s.expectProblems()
			}
		},
		"and also over a crawl in which no source names the address": func(s *sim, servers []*fleet.Server) {
			blocked := s.add(1, 0)[0]
			remote(s, nil, blocked)
			s.crawl(time.Hour)
			remote(s, errors.New("no route"))
			s.servers = servers
			s.crawl(time.Hour)
			s.servers = append(s.servers, blocked)
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonBlocked, blocked)
		},
		"one that turns too wide is accepted only with force": func(s *sim, servers []*fleet.Server) {
			remote(s, nil, servers[0])
			s.crawl(time.Hour)
			newcomer := s.add(1, 0)[0]
			remote(s, nil, append(servers[1:9:9], newcomer)...)
			s.crawl(time.Hour)
			s.expectWarning("it would remove 8 of the 39 listed")
			s.expect(snapshot.ReasonOK, append(servers[1:9:9], newcomer)...)
			remote(s, nil, servers[1:12]...)
			s.crawl(20 * day)
			s.expect(snapshot.ReasonBlocked, servers[0])
			s.expect(snapshot.ReasonOK, servers[1:]...)
			for _, s.options.Force = range []bool{true, false} {
				s.crawl(time.Hour)
				s.expect(snapshot.ReasonBlocked, servers[1:12]...)
				s.expect(snapshot.ReasonOK, servers[0])
			}
		},
		"a name pattern can be too wide too": func(s *sim, servers []*fleet.Server) {
			s.options.BlockLists = []BlockList{{Name: "example.org", Kind: RemoteList, Blocks: []Block{{Name: "*"}}}}
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonOK, servers...)
		},
		"half of a small list is not too many, but more is": func(s *sim, servers []*fleet.Server) {
			s.servers, s.options.OnlySeeds = servers[:8], true
			s.crawl(time.Hour)
			remote(s, nil, servers[:5]...)
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonOK, servers[:5]...)
			s.expectProblems(snapshot.ProblemBlockListFails)
			remote(s, nil, servers[:4]...)
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonBlocked, servers[:4]...)
		},
	})
}

func TestAThirdFewerServersThanAWeekAgo(t *testing.T) {
	oldLists(t, map[string]func(s *sim, servers []*fleet.Server){
		"is a problem until it is accepted": func(s *sim, servers []*fleet.Server) {
			setDown(true, servers[:13]...)
			s.crawl(4 * day)
			s.expectProblems()
			setDown(true, servers[13])
			s.crawl(day)
			s.expectProblems(snapshot.ProblemFewerServers)
			for _, s.options.Force = range []bool{true, false} {
				s.crawl(time.Hour)
				s.expectProblems()
			}
		},
	})
}

func TestHistoryIsBounded(t *testing.T) {
	simulate(t, func(s *sim) {
		servers := s.add(2, 7, func(_ int, v *fleet.Server) { v.Turnover = true })
		for crawl := range 32 * 24 * 2 {
			setDown(crawl%2 == 1, servers[1])
			s.crawl(30 * time.Minute)
		}
		equal(s.t, "points, ancestors and changes",
			[]int{len(s.last.History), len(s.last.Ancestors), len(s.last.Servers[1].Changes())}, []int{30*24 + 1, 100, 12})
		equal(s.t, "the last point", s.last.History[30*24], snapshot.Point{At: s.last.GeneratedAt, Listed: 2, Players: 7, Answering: 1})
	})
}

func TestOneCrawlWithAWrongClockKeepsTheHistory(t *testing.T) {
	for _, years := range []int{1, -1} {
		simulate(t, func(s *sim) {
			stays := func(_ int, v *fleet.Server) { v.Turnover = true }
			elder, napping := s.add(1, 10, stays)[0], s.add(1, 0)[0]
			s.crawl(0)
			mirror := s.add(1, 0, copyOf(elder, 0), stays)[0]
			for range 47 {
				s.crawl(time.Hour)
			}
			before := s.entry(elder.Address)
			s.options.Now = func() time.Time { return time.Now().AddDate(years, 0, 0) }
			s.Now = s.options.Now
			setDown(true, napping)
			s.crawl(time.Hour)
			equal(s.t, "points with the wrong clock", len(s.last.History), 49)
			s.options.Now, s.Now = time.Now, time.Now
			setDown(false, napping)
			s.crawl(time.Hour)
			s.expectSigns(nil, elder)
			equal(s.t, "the mirror's people", s.entry(mirror.Address).Humans, 0)
			equal(s.t, "a silent server's first answer", s.entry(napping.Address).FirstSeen, before.FirstSeen)
			points := s.last.History
			equal(s.t, "points, and their span", []any{len(points), points[len(points)-1].At.Sub(points[0].At).Truncate(time.Minute)}, []any{49, 49 * time.Hour})
			if after := s.entry(elder.Address); !after.FirstSeen.Equal(before.FirstSeen) || after.Uptime.UpSeconds < before.Uptime.UpSeconds {
				s.t.Errorf("%d years: %+v became %+v", years, before, after)
			}
		})
	}
}

func TestAClockThatIsAheadOnceForgetsNoSilentServer(t *testing.T) {
	oldLists(t, map[string]func(s *sim, servers []*fleet.Server){
		"by a month": func(s *sim, servers []*fleet.Server) {
			setDown(true, servers[0])
			s.crawl(time.Hour)
			s.options.Now = func() time.Time { return time.Now().Add(30 * day) }
			s.crawl(time.Hour)
			s.options.Now = nil
			s.crawl(time.Hour)
			setDown(false, servers[0])
			s.crawl(time.Hour)
			s.expectHistory(3*day, servers[0])
		},
	})
}

func TestAClockThatJumpedBackDoesNotKeepASilentServerForEver(t *testing.T) {
	oldLists(t, map[string]func(s *sim, servers []*fleet.Server){
		"by a year": func(s *sim, servers []*fleet.Server) {
			setDown(true, servers[0])
			s.crawl(time.Minute)
			s.options.Now = func() time.Time { return time.Now().AddDate(-1, 0, 0) }
			// For two days it is not known which of the two clocks is wrong.
			s.crawl(time.Minute)
			s.crawl(2 * day)
			s.crawl(2 * day)
			s.expect(snapshot.ReasonSilent, servers[0])
		},
	})
}

func TestAWrongClockDoesNotEndARemovalsWait(t *testing.T) {
	simulate(t, func(s *sim) {
		s.options.OnlySeeds = true
		all := s.add(6, 0)
		s.fromMaster(all...)
		s.crawl(0)
		s.fromMaster(all[:3]...)
		s.crawl(time.Hour)
		s.crawl(365 * day)
		s.expect(snapshot.ReasonOK, all...)
	})
}
