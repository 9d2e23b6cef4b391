package pipeline

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/snapshot"
)

func TestGate(t *testing.T) {
	const probed = snapshot.ReasonSilent
	check := func(written string, origin Origin, allowPrivate bool, want snapshot.Reason) {
		simulate(t, func(s *sim) {
			address := netip.MustParseAddrPort(written)
			s.options.AllowPrivate = allowPrivate
			s.options.Sources = []Source{fixed{Harvest: Harvest{Addresses: append(addressesOf(s.add(1, 0)), address), Origin: origin}}}
			s.crawl(0)
			address = netip.AddrPortFrom(address.Addr().Unmap(), address.Port())
			if got := s.entry(address).Reason; got != want || (s.Log.Info[address] > 0) != (want == probed) {
				s.t.Errorf("%s from origin %d, private %t: %q and asked %d times, want %q", written, origin, allowPrivate, got, s.Log.Info[address], want)
			}
		})
	}
	for _, ip := range []string{
		"127.0.0.1", "10.1.2.3", "172.31.0.1", "192.168.0.1", "169.254.3.4", "100.64.0.1", "0.1.2.3", "192.0.0.8",
		"192.0.2.1", "198.19.0.1", "203.0.113.1", "240.0.0.1", "[::ffff:10.0.0.1]",
	} {
		check(ip+":27015", OriginOperator, false, snapshot.ReasonNotPublic)
		check(ip+":27015", OriginPublic, true, snapshot.ReasonNotPublic)
		check(ip+":27015", OriginPrivate, true, probed)
	}
	for _, never := range []string{"224.0.0.1:27015", "239.255.255.250:1900", "255.255.255.255:27015", "0.0.0.0:27015", "12.0.0.1:0"} {
		check(never, OriginOperator, true, snapshot.ReasonNotPublic)
	}
	check("12.0.0.1:1023", OriginPublic, false, snapshot.ReasonLowPort)
	check("127.0.0.1:53", OriginPrivate, true, snapshot.ReasonLowPort)
	check("12.0.0.1:1024", OriginPublic, false, probed)
	check("12.0.0.1:53", OriginOperator, false, probed)
	check("172.32.0.1:27015", OriginPublic, false, probed)
	check("[2001:db8::1]:27015", OriginOperator, true, "")
}

func TestGateThatLeavesNothingSaysWhyAndNamesNoFlag(t *testing.T) {
	simulate(t, func(s *sim) {
		s.add(2, 0, onHost("10.0.0.1"))
		if err := s.try(0); !isRefusal(err) || !strings.Contains(err.Error(), "not-public 2") || strings.Contains(err.Error(), "--") {
			s.t.Errorf("got %v", err)
		}
	})
}

func TestPortsOfOneHostAreCappedAcrossSourcesAndMemory(t *testing.T) {
	simulate(t, func(s *sim) {
		veteran := s.add(1, 0, func(_ int, server *fleet.Server) { server.Address = netip.MustParseAddrPort("12.0.0.1:60000") })[0]
		s.crawl(0)
		s.options.Sources = nil
		for source := range 2 {
			var ports []netip.AddrPort
			for port := range uint16(100) {
				ports = append(ports, netip.AddrPortFrom(veteran.Address.Addr(), 27000+100*uint16(source)+port))
			}
			s.options.Sources = append(s.options.Sources, fixed{Harvest: Harvest{Addresses: ports}})
		}
		s.crawl(time.Hour)
		s.expect(snapshot.ReasonOK, veteran)
		equal(s.t, "ports asked", len(s.Log.Info), 128)
		equal(s.t, "the farthest port", s.entry(netip.MustParseAddrPort("12.0.0.1:27199")).Reason, snapshot.ReasonTooManyPorts)
	})
}

func TestBlocks(t *testing.T) {
	simulate(t, func(s *sim) {
		ports, network, pinned, silent := s.add(2, 0, onHost("12.0.0.1")), s.add(1, 0, onHost("13.0.7.7")), s.add(1, 0)[0], s.add(1, 0)[0]
		named := s.add(3, 0, func(i int, server *fleet.Server) {
			server.Name = []string{"\x01 БУСТ here.example", "Буст there", "No буст here"}[i]
		})
		s.crawl(0)
		setDown(true, silent, named[0])
		s.override(pinned, Override{Pin: true})
		s.block(
			Block{Prefix: netip.MustParsePrefix("12.0.0.1/32"), Port: 27015, Reason: "100% cheats"},
			Block{Prefix: netip.MustParsePrefix("13.0.0.0/16"), Reason: strings.Repeat("я", 200)},
			blockOf(pinned), blockOf(silent), Block{Name: "буст*here*"},
		)
		s.crawl(time.Minute)
		s.expect(snapshot.ReasonBlocked, ports[0], network[0], pinned, silent, named[0], named[1])
		s.expect(snapshot.ReasonOK, ports[1], named[2])
		equal(s.t, "evidence", s.entry(ports[0].Address).Evidence, "It is blocked by the operator: 100% cheats.")
		equal(s.t, "letters of a long reason", strings.Count(s.entry(network[0].Address).Evidence, "я"), 100)
		equal(s.t, "probes of a blocked address", s.Log.Info[network[0].Address], 0)
	})
}

func TestPortsThatAreNamedTodayComeBeforeSilentOnes(t *testing.T) {
	simulate(t, func(s *sim) {
		steady := s.add(50, 0)
		for today := range 12 {
			setDown(true, s.servers[len(steady):]...)
			ports := s.add(20, 0, func(i int, v *fleet.Server) {
				v.Address = netip.AddrPortFrom(netip.MustParseAddr("12.0.0.1"), uint16(27015+20*today+i))
			})
			s.options.Sources = []Source{fixed{Harvest: Harvest{Addresses: addressesOf(slices.Concat(ports, steady))}}}
			s.crawl(day)
			s.expect(snapshot.ReasonOK, ports...)
		}
	})
}

func TestTheLimitOnPortsCannotHideAFarm(t *testing.T) {
	for farmPorts, probed := range map[int]int{64: 128, 200: 400, 500: 500, 501: 128} {
		simulate(t, func(s *sim) {
			s.add(1, 0)
			s.add(500, 0, onHost("12.0.0.1"))
			s.options.Sources, s.options.Fakes.FarmPorts = []Source{fixed{Harvest: Harvest{Addresses: addressesOf(s.servers)}}}, farmPorts
			s.crawl(0)
			equal(s.t, fmt.Sprint("asked, and all dropped, with ", farmPorts), []any{len(s.Log.Info) - 1, len(s.order()) == 1}, []any{probed, farmPorts <= 500})
		})
	}
}

func TestOverridesOfANetwork(t *testing.T) {
	simulate(t, func(s *sim) {
		company, farm := s.add(70, 0, onHost("12.0.0.1")), s.add(70, 0, onHost("12.0.1.1"))
		s.options.Overrides = []Override{
			{Prefix: netip.MustParsePrefix("12.0.0.0/8"), Country: "DE"},
			{Prefix: netip.MustParsePrefix("12.0.0.0/24"), Exempt: true, Country: "RO"},
		}
		s.override(company[0], Override{Country: "PL"})
		s.crawl(0)
		s.expect(snapshot.ReasonOK, company...)
		s.expect(snapshot.ReasonFarm, farm...)
		equal(s.t, "countries", s.entry(company[0].Address).Country+s.entry(company[1].Address).Country+s.entry(farm[0].Address).Country, "PLRODE")
	})
}
