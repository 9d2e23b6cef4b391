package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/a2s"
	"github.com/rollcall-list/rollcall/geo"
	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/geotest"
	"github.com/rollcall-list/rollcall/snapshot"
)

// answering is a prober for which every address gives one answer to A2S_INFO, and no other.
type answering struct{ info *a2s.Info }

func (a answering) Info(context.Context, netip.AddrPort) (*a2s.Info, time.Duration, error) {
	return a.info, 0, nil
}

func (answering) Details(context.Context, netip.AddrPort, a2s.Ask) a2s.Details { return a2s.Details{} }

func (answering) Handshake(context.Context, netip.AddrPort) (*a2s.Handshake, error) {
	return nil, a2s.ErrNoReply
}

func TestFitness(t *testing.T) {
	for name, c := range map[string]struct {
		info a2s.Info
		want snapshot.Reason
	}{
		"CS 1.6":              {a2s.Info{Protocol: 48, Folder: "cstrike", AppID: 10}, ""},
		"ReUnion's m":         {a2s.Info{Legacy: true, Protocol: 47, Folder: "cstrike"}, ""},
		"flooded":             {a2s.Info{Protocol: 48, AppID: 10}, ""},
		"a flooded other mod": {a2s.Info{Protocol: 48, AppID: 70}, snapshot.ReasonWrongGame},
		"CS 1.5":              {a2s.Info{Legacy: true, Protocol: 46, Folder: "cstrike"}, snapshot.ReasonWrongGame},
		"a 2007 build":        {a2s.Info{Protocol: 47, Folder: "cstrike", AppID: 10}, snapshot.ReasonWrongGame},
		"Condition Zero":      {a2s.Info{Protocol: 48, Folder: "czero", AppID: 80}, snapshot.ReasonWrongGame},
		"Source":              {a2s.Info{Protocol: 17, Folder: "cstrike", AppID: 240}, snapshot.ReasonWrongGame},
		"Xash3D":              {a2s.Info{Protocol: 49, Folder: "cstrike", Version: "0.21"}, snapshot.ReasonWrongGame},
		"a mod on app 10":     {a2s.Info{Protocol: 48, Folder: "csbeta", AppID: 10}, snapshot.ReasonWrongGame},
		"HLTV":                {a2s.Info{Legacy: true, Protocol: 48, Folder: "cstrike", Proxy: true}, snapshot.ReasonProxy},
		"HLTV through Steam":  {a2s.Info{Protocol: 48, Folder: "cstrike", AppID: 10, Description: "hltv"}, snapshot.ReasonProxy},
	} {
		simulate(t, func(s *sim) {
			s.options.Prober = answering{&c.info}
			got, err := Inspect(t.Context(), s.options, netip.MustParseAddrPort("11.0.0.1:27015"))
			if err != nil || got.Verdict.Reason != cmp.Or(c.want, snapshot.ReasonOK) {
				t.Errorf("%s: %+v, %v", name, got, err)
			}
		})
	}
}

func TestInspectingBesideAServerThatIsForgotten(t *testing.T) {
	simulate(t, func(s *sim) {
		servers := s.add(3, 0)
		s.crawl(0)
		setDown(true, servers[0])
		s.crawl(time.Hour)
		s.crawl(13 * day)
		time.Sleep(day)
		s.options.Previous = s.last
		for _, server := range servers {
			got, err := Inspect(t.Context(), s.options, server.Address)
			if err != nil || got.Verdict.Address != server.Address {
				t.Errorf("%s: %+v, %v", server.Address, got, err)
			}
		}
	})
}

func TestGraceCountsFromTheFirstMiss(t *testing.T) {
	simulate(t, func(s *sim) {
		data, _ := geotest.Database(map[netip.Prefix]string{netip.MustParsePrefix("11.0.0.0/8"): "PL"})
		s.options.Countries, _ = geo.Open(data)
		fading := s.add(1, 20, func(_ int, server *fleet.Server) { server.Name, server.Map = "Zombie Plague", "zm_ice" })[0]
		turncoat, steady := s.add(1, 20)[0], s.add(1, 0)[0]
		s.crawl(0)
		firstSeen := s.last.GeneratedAt
		s.servers, s.options.Countries, turncoat.Folder = nil, nil, "czero"
		setDown(true, fading)

		// However late the schedule is, the first miss only starts the clock.
		for _, wait := range []time.Duration{9 * time.Hour, 9*time.Hour - time.Minute} {
			s.crawl(wait)
			s.expect(snapshot.ReasonGrace, fading)
			s.expect(snapshot.ReasonWrongGame, turncoat)
			equal(s.t, "order", s.order(), addressesOf([]*fleet.Server{steady, fading}))
			entry := s.entry(fading.Address)
			equal(s.t, "mode, country, players", fmt.Sprint(entry.GameMode, " ", entry.Country, " ", entry.Humans), "Zombie PL 0")
		}
		s.crawl(time.Minute)
		s.expect(snapshot.ReasonSilent, fading)

		setDown(false, fading)
		s.crawl(13 * day)
		s.expect(snapshot.ReasonOK, fading)
		equal(s.t, "first seen", s.entry(fading.Address).FirstSeen, firstSeen)
		equal(s.t, "lineage", s.last.Lineage, firstSeen)
		equal(s.t, "sequence", s.last.Sequence, 5)

		setDown(true, fading)
		s.options.Grace = 0
		s.crawl(time.Minute)
		s.expect(snapshot.ReasonSilent, fading)
	})
}

func TestWhatIsCarriedForward(t *testing.T) {
	simulate(t, func(s *sim) {
		servers := s.add(4, 0)
		never, gone, unnamed, named := servers[0], servers[1], servers[2], servers[3]
		setDown(true, never)
		s.crawl(0)
		s.servers = servers[3:]
		setDown(true, gone)
		s.crawl(time.Hour)
		s.expect("", never)
		s.crawl(14*day - time.Minute)
		s.expect(snapshot.ReasonSilent, gone)
		s.crawl(time.Minute)
		s.expect("", gone)
		s.expect(snapshot.ReasonOK, unnamed)

		s.options.OnlySeeds = true
		s.crawl(time.Hour)
		s.expect(snapshot.ReasonOK, unnamed)
		s.crawl(2 * day)
		s.expect(snapshot.ReasonNotAsked, unnamed)
		equal(s.t, "first seen", s.entry(named.Address).FirstSeen, s.last.Lineage)
	})
}

func TestOverrides(t *testing.T) {
	simulate(t, func(s *sim) {
		servers := s.add(4, 0)
		unreachable, odd, other := servers[0], servers[1], servers[2]
		setDown(true, unreachable)
		odd.Claim, other.Folder = 60, "dod"
		s.override(unreachable, Override{Pin: true, Country: "RO", GameMode: "Surf"})
		s.override(odd, Override{Exempt: true})
		s.override(other, Override{Pin: true})
		s.crawl(0)
		s.expect(snapshot.ReasonPinned, unreachable)
		s.expect(snapshot.ReasonOK, odd)
		equal(s.t, "exempt", []bool{s.entry(odd.Address).Exempt, s.entry(servers[3].Address).Exempt}, []bool{true, false})
		s.expect(snapshot.ReasonWrongGame, other)
		last := s.last.Listed()[2]
		equal(s.t, "the last entry", fmt.Sprint(last.Address, " ", last.Country, " ", last.GameMode), unreachable.Address.String()+" RO Surf")
	})
}

func TestCvarsDecideOnlyWhereTextDoesNot(t *testing.T) {
	simulate(t, func(s *sim) {
		servers := s.add(2, 0, func(i int, server *fleet.Server) {
			server.Name, server.Map, server.Rules = []string{"Fox Den", "GunGame"}[i], "cs_office", [][2]string{{"zp_version", "4.3"}}
		})
		modes := func() string {
			return s.entry(servers[0].Address).GameMode + " " + s.entry(servers[1].Address).GameMode
		}
		s.crawl(0)
		equal(s.t, "modes", modes(), "Zombie GunGame")
		servers[0].InfoOnly = true
		s.crawl(time.Hour)
		equal(s.t, "modes when the rules are lost", modes(), "Zombie GunGame")
		s.options.Cvars = nil
		s.crawl(time.Hour)
		equal(s.t, "modes without cvars", modes(), "Public GunGame")
	})
}

func TestSourcesAreAccountedFor(t *testing.T) {
	simulate(t, func(s *sim) {
		a := addressesOf(s.add(4, 0))
		setDown(true, s.servers[2])
		s.crawl(0)
		s.options.Sources = []Source{
			fixed{"list", Harvest{Addresses: []netip.AddrPort{a[0], a[0], a[1]}}, nil},
			fixed{"list", Harvest{Addresses: a[1:3]}, errors.New("cut off")},
		}
		s.crawl(time.Hour)
		since := s.last.GeneratedAt
		s.crawl(time.Hour)
		equal(s.t, "sources", s.last.Sources, []snapshot.Source{
			{Name: "list", Gave: 2, Listed: 2, Unique: 1},
			{Name: "list (2)", Gave: 2, Listed: 1, Unique: 1, Error: "cut off", FailingSince: since},
			{Name: "last snapshot", Gave: 3, Listed: 3, Unique: 1},
		})
		equal(s.t, "warnings", s.warnings, []string{"source list (2): cut off"})
	})
}

func TestASourcesErrorIsCut(t *testing.T) {
	simulate(t, func(s *sim) {
		s.options.Sources = []Source{fixed{"list", Harvest{Addresses: addressesOf(s.add(1, 0))}, errors.New(strings.Repeat("я", 1000))}}
		s.crawl(0)
		equal(s.t, "the error", s.last.Sources[0].Error, strings.Repeat("я", 200))
	})
}

func TestASeedThatComesBackKeepsItsHistory(t *testing.T) {
	simulate(t, func(s *sim) {
		servers := s.add(3, 0)
		s.options.OnlySeeds = true
		s.crawl(0)
		s.servers = servers[:1]
		s.crawl(time.Hour)
		s.expect(snapshot.ReasonNotAsked, servers[1:]...)
		equal(s.t, "addresses asked", len(s.Log.Info), 1)
		s.servers = servers[:2]
		s.crawl(13 * day)
		equal(s.t, "first seen", s.entry(servers[1].Address).FirstSeen, s.last.Lineage)
		s.crawl(day)
		s.expect("", servers[2])
	})
}

func TestSinceAndWas(t *testing.T) {
	simulate(t, func(s *sim) {
		servers := s.add(3, 0)
		setDown(true, servers[2])
		s.crawl(0)
		first := s.last.GeneratedAt
		setDown(true, servers[1])
		s.crawl(time.Minute)
		missed := s.last.GeneratedAt
		s.crawl(time.Minute)
		for i, want := range [][]any{{first, snapshot.Reason("")}, {missed, snapshot.ReasonOK}, {time.Time{}, snapshot.Reason("")}} {
			entry := s.entry(servers[i].Address)
			equal(s.t, fmt.Sprint("server ", i), []any{entry.Since, entry.Was}, want)
		}

		setDown(false, servers[1])
		s.crawl(time.Hour)
		back := s.last.GeneratedAt
		changes := []snapshot.Change{
			{At: first, To: snapshot.ReasonOK},
			{At: missed, From: snapshot.ReasonOK, To: snapshot.ReasonGrace},
			{At: back, From: snapshot.ReasonGrace, To: snapshot.ReasonOK},
		}
		entry := s.entry(servers[1].Address)
		equal(s.t, "the changes of the day", entry.Changes(), changes)
		s.crawl(day)
		entry = s.entry(servers[1].Address)
		equal(s.t, "the changes a day later", entry.Changes(), changes[2:])
	})
}

func TestAFakeThatSlipsThroughOnceWasNotLongListed(t *testing.T) {
	simulate(t, func(s *sim) {
		v := s.add(2, 0)[0]
		for _, v.Claim = range []int{99, 99, 99, 0, 0, 99} {
			s.crawl(day)
		}
		entry := s.entry(v.Address)
		equal(s.t, "listed for", entry.LastOK.Sub(entry.FirstSeen)-time.Duration(entry.UnlistedSeconds)*time.Second, day)
	})
}

func TestBusyHoursFollowTheLastDaysHoweverOftenItIsCrawled(t *testing.T) {
	for _, interval := range []time.Duration{time.Hour, 15 * time.Minute} {
		simulate(t, func(s *sim) {
			v := s.add(1, 0)[0]
			s.options.InfoOnly = true
			s.crawl(0)
			equal(s.t, "after one crawl", s.entry(v.Address).Busy[:2], []int16{0, -1})
			for start := time.Now(); time.Since(start) < 7*day; s.crawl(0) {
				time.Sleep(interval)
				if v.Claim = 0; time.Now().UTC().Hour() == 20 {
					v.Claim = map[bool]int{true: 20, false: 10}[time.Since(start) < 3*day]
				}
			}
			if busy := s.entry(v.Address).Busy; busy[19] != 0 || busy[21] != 0 || busy[20] < 125 || busy[20] > 140 {
				s.t.Errorf("every %v: %v", interval, busy)
			}
		})
	}
}
