package pipeline

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/geo"
	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/geotest"
	"github.com/rollcall-list/rollcall/snapshot"
)

type fixedWitness struct {
	name string
	said *snapshot.Snapshot
	err  error
}

func (w fixedWitness) Name() string { return w.name }

func (w fixedWitness) Fetch(context.Context) (*snapshot.Snapshot, Origin, error) {
	return w.said, OriginPublic, w.err
}

// witnessOf crawls the sim's servers as another list would, and makes that a witness.
func (s *sim) witnessOf(name string) *snapshot.Snapshot {
	ours, options := s.last, s.options
	s.last, s.options.Witnesses, s.options.BlockLists, s.options.Fakes = nil, nil, nil, nil
	s.crawl(0)
	said := s.last
	s.last, s.options = ours, options
	s.options.Witnesses = append(s.options.Witnesses, fixedWitness{name: name, said: said})
	return said
}

func TestWitnesses(t *testing.T) {
	scenarios(t, map[string]func(s *sim){
		"what it saw is listed, and with people it ranks above the empty": func(s *sim) {
			quiet, empty := s.add(1, 0)[0], s.add(1, 0)[0]
			far := s.add(1, 9, func(_ int, v *fleet.Server) { v.Name, v.Map = "Zombie Plague", "zm_ice" })[0]
			busy := s.add(1, 3)[0]
			s.witnessOf("west")
			setDown(true, far, quiet)
			s.servers = []*fleet.Server{empty}
			s.crawl(2 * time.Hour)
			s.expect(snapshot.ReasonWitnessed, far, quiet)
			s.expectOrder(busy, far, empty, quiet)
			entry := s.entry(far.Address)
			equal(s.t, "the entry", fmt.Sprint(entry.Name, entry.Map, entry.GameMode, " ", entry.Humans), "Zombie Plaguezm_iceZombie 9")
			equal(s.t, "the evidence", entry.Evidence, "It did not answer, but it answered the witness west at 2000-01-01 00:00 UTC.")
			equal(s.t, "the source", s.last.Sources[1], snapshot.Source{Name: "west", Gave: 4, Listed: 4, Unique: 3, Witness: true, Witnessed: 2})

			// Past the witness's age they stay for as long as they were listed.
			s.crawl(61 * time.Minute)
			s.expectWarning("witness west counts for nothing", "more than 3h old")
			s.expect(snapshot.ReasonGrace, far)
			s.crawl(3 * time.Hour)
			s.expect(snapshot.ReasonGrace, far)
			s.crawl(time.Minute)
			s.expect(snapshot.ReasonSilent, far)
		},
		"our answer, blocks and verdicts win": func(s *sim) {
			servers := s.add(5, 5)
			servers[3].Claim = 99
			s.crawl(0)
			servers[3].Claim = 0
			s.witnessOf("west")
			servers[0].Folder = "dod"
			setDown(true, servers[1:4]...)
			s.block(blockOf(servers[1]), Block{Name: servers[2].Name})
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonWrongGame, servers[0])
			s.expect(snapshot.ReasonBlocked, servers[1:3]...)
			s.expect(snapshot.ReasonImpossible, servers[3])
		},
		"second-hand word does not count, and its addresses pass the gate": func(s *sim) {
			servers := s.add(6, 5)
			said := s.witnessOf("west")
			for i, reason := range []snapshot.Reason{snapshot.ReasonGrace, snapshot.ReasonPinned, snapshot.ReasonWitnessed} {
				said.Servers[i].Reason = reason
			}
			inside, low := netip.MustParseAddrPort("10.0.0.1:27015"), netip.MustParseAddrPort("12.0.0.1:53")
			said.Servers[3].Address, said.Servers[4].Address = inside, low
			s.options.AllowPrivate = true
			setDown(true, servers[:5]...)
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonSilent, servers[:5]...)
			equal(s.t, "reasons", []snapshot.Reason{s.entry(inside).Reason, s.entry(low).Reason}, []snapshot.Reason{snapshot.ReasonNotPublic, snapshot.ReasonLowPort})
			equal(s.t, "addresses asked", len(s.Log.Info), 6)
		},
		"its word counts as an answer, even if nothing answers here": func(s *sim) {
			servers := s.add(20, 0)
			s.crawl(0)
			s.witnessOf("west")
			setDown(true, servers...)
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonWitnessed, servers...)
			equal(s.t, "warnings", s.warnings, nil)
		},
		"people that it does not believe are not counted": func(s *sim) {
			far := s.add(2, 5)[0]
			s.witnessOf("west").Servers[0].Doubted = true
			setDown(true, far)
			s.crawl(time.Hour)
			equal(s.t, "the entry", []any{s.entry(far.Address).Humans, s.order()[1].String()}, []any{0, far.Address.String()})
		},
		"its text is held to a server's limits": func(s *sim) {
			far := s.add(2, 5)[0]
			said := &s.witnessOf("west").Servers[0]
			said.Name, said.GameMode, said.Humans, said.Country = strings.Repeat("я", 1e5), `"><script>`, 1e9, "<b>"
			setDown(true, far)
			s.crawl(time.Hour)
			entry := s.entry(far.Address)
			equal(s.t, "the entry", fmt.Sprint(len(entry.Name), entry.GameMode, entry.Country, " ", entry.Humans), "254 32")
		},
		"one that fails, lists too many or is from the future counts for nothing": func(s *sim) {
			far := s.add(2, 5)[0]
			early := s.witnessOf("early")
			huge := *early
			early.GeneratedAt, huge.Servers = time.Now().Add(2*time.Hour), slices.Repeat(early.Servers[:1], maxWitnessedServers+1)
			s.options.Witnesses = append(s.options.Witnesses, fixedWitness{"huge", &huge, nil}, fixedWitness{"down", nil, errors.New("no route")})
			setDown(true, far)
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonSilent, far)
			s.expectWarning("witness early", "future")
			s.expectWarning("witness huge", "limit")
			s.expectWarning("witness down", "no route")
		},
		"two that reach a server were not the only ones": func(s *sim) {
			servers := s.add(3, 5)
			s.witnessOf("west")
			setDown(true, servers[0])
			s.witnessOf("north")
			setDown(true, servers[1])
			s.crawl(time.Hour)
			equal(s.t, "reached alone", []int{s.last.Sources[1].Witnessed, s.last.Sources[2].Witnessed}, []int{1, 0})
		},
	})
}

func (s *sim) useCountries(countries map[string]string) {
	networks := map[netip.Prefix]string{}
	for network, country := range countries {
		networks[netip.MustParsePrefix(network)] = country
	}
	data, err := geotest.Database(networks)
	if err == nil {
		s.options.Countries, err = geo.Open(data)
	}
	if err != nil {
		s.t.Fatal(err)
	}
}

func TestCountriesOutlastAFailedDownload(t *testing.T) {
	simulate(t, func(s *sim) {
		s.useCountries(map[string]string{"11.0.0.0/8": "PL"})
		server := s.add(1, 0)[0]
		s.crawl(0)
		credit := s.last.GeoCredit
		s.options.Countries, s.options.CountriesUnread = nil, true
		s.crawl(time.Hour)
		equal(s.t, "the country and the credit", []any{s.entry(server.Address).Country, s.last.GeoCredit}, []any{"PL", credit})
		s.options.CountriesUnread = false
		s.crawl(time.Hour)
		equal(s.t, "the country once no database is configured", s.entry(server.Address).Country, "")
	})
}
