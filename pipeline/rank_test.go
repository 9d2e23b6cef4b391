package pipeline

import (
	"slices"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/policy"
	"github.com/rollcall-list/rollcall/snapshot"
)

func TestOrder(t *testing.T) {
	simulate(t, func(s *sim) {
		// They are made in reverse, so that the order of addresses does not pass by accident.
		one := func(players int, shape func(*fleet.Server)) *fleet.Server {
			return s.add(1, players, func(_ int, server *fleet.Server) {
				server.MaxPlayers, server.Turnover = 32, true
				shape(server)
			})[0]
		}
		plain := func(*fleet.Server) {}
		onGrace := one(30, plain)
		liar := one(0, func(v *fleet.Server) { v.Claim = 31 })
		flakyEmpty := one(0, plain)
		onlyBots := one(20, func(v *fleet.Server) { v.Bots = 20 })
		unconfirmed := one(30, plain)
		few := one(2, plain)
		some := one(12, plain)
		flakyBusy := one(31, plain)
		busy := one(24, plain)

		s.crawl(0)
		setDown(true, flakyEmpty, flakyBusy)
		s.crawl(10 * time.Hour)
		setDown(false, flakyEmpty, flakyBusy)
		s.crawl(10 * time.Hour)
		setDown(true, onGrace)
		unconfirmed.InfoOnly = true
		newcomer := one(30, plain)
		s.crawl(10 * time.Hour)
		equal(s.t, "order", s.order(), addressesOf([]*fleet.Server{
			busy, flakyBusy, some, newcomer, unconfirmed, few, onlyBots, flakyEmpty, liar, onGrace,
		}))
	})
}

func TestOneHostCannotFillTheTop(t *testing.T) {
	simulate(t, func(s *sim) {
		host := addressesOf(s.add(10, 19, onHost("12.0.0.1")))
		others := s.add(60, 0)
		s.crawl(0)
		equal(s.t, "the top", s.order()[:3], host[:3])
		equal(s.t, "from place 51", s.order()[50:57], host[3:])

		equal(s.t, "the rule", s.last.Servers[50].Placement, snapshot.PlacementHostLimit)
		setDown(true, others[:20]...)
		s.crawl(time.Minute)
		equal(s.t, "before those on grace", s.order()[43:50], host[3:])
	})
}

func TestEqualInputGivesEqualBytes(t *testing.T) {
	var files []string
	for run := range 2 {
		simulate(t, func(s *sim) {
			s.addWorld(fleet.World(1, 50, time.Now()))
			if run == 1 {
				slices.Reverse(s.servers)
			}
			s.crawl(0)
			s.crawl(time.Hour)
			data, _ := s.last.Encode()
			files = append(files, string(data))
		})
	}
	equal(t, "the second snapshot", files[1], files[0])
}

func TestAFirstScreenThatCanBeJoined(t *testing.T) {
	for _, infoOnly := range []bool{false, true} {
		simulate(t, func(s *sim) {
			s.options.InfoOnly = infoOnly
			one := func(players int, shape func(*fleet.Server)) *fleet.Server {
				return s.add(1, players, func(_ int, v *fleet.Server) { v.MaxPlayers = 32; shape(v) })[0]
			}
			empty := one(0, func(*fleet.Server) {})
			locked, full := one(20, func(v *fleet.Server) { v.Password = true }), one(32, func(*fleet.Server) {})
			busy := one(13, func(*fleet.Server) {})
			s.crawl(0)
			dozen := one(12, func(*fleet.Server) {})
			s.crawl(time.Minute)
			s.expectOrder(full, busy, dozen, locked, empty)
			equal(s.t, "the rule", s.entry(locked.Address).Placement, snapshot.PlacementPassword)
		})
	}
}

func TestAPasswordDoesNotPassABusyHostsFourth(t *testing.T) {
	simulate(t, func(s *sim) {
		locked, host := s.add(1, 20)[0], s.add(6, 16, onHost("12.0.0.1"))
		locked.Password = true
		s.crawl(0)
		s.expectOrder(host[5], locked)
		equal(s.t, "the rule for a server that nobody has passed", s.entry(host[5].Address).Placement, "")
	})
}

func TestSomeoneConnectedForOver12HoursIsNotPlaying(t *testing.T) {
	simulate(t, func(s *sim) {
		v := s.add(1, 5)[0]
		v.Players[0].Joined, v.Players[1].Joined = time.Now().Add(-13*time.Hour), time.Now().Add(-11*time.Hour)
		s.crawl(0)
		equal(s.t, "people", s.entry(v.Address).Humans, 4)
	})
}

func TestTheOrderOfTheSeeds(t *testing.T) {
	simulate(t, func(s *sim) {
		stranger, host := s.add(1, 20)[0], s.add(5, 0, onHost("12.0.0.1"))
		seeds := []*fleet.Server{host[4], host[0], host[2], host[1], host[3]}
		s.options.Order = policy.OrderSeeds
		s.options.Sources = []Source{fixed{"master", Harvest{Addresses: addressesOf(s.servers)}, nil}, fixed{"seeds", Harvest{Addresses: addressesOf(seeds), Origin: OriginOperator}, nil}}
		s.crawl(0)
		setDown(true, host[0])
		s.crawl(time.Minute)
		s.expectOrder(host[4], host[2], host[1], host[3], stranger, host[0])
	})
}
