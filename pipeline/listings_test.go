package pipeline

import (
	"bufio"
	"cmp"
	"encoding/json"
	"net/netip"
	"os"
	"slices"
	"testing"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A listingRow is one server of a real listing, whose address was moved to loopback. Farm is model-labelled.
type listingRow struct {
	Address                netip.AddrPort
	Name, Map, Description string
	Players, Slots         int
	Password, Farm         bool
}

// crawlListing serves every row as an answer to A2S_INFO, and asks for nothing else.
func crawlListing(s *sim, path string) (rows []listingRow) {
	f, err := os.Open(path)
	if err != nil {
		s.t.Fatal(err)
	}
	defer f.Close()
	for lines := bufio.NewScanner(f); lines.Scan(); {
		var row listingRow
		if err := json.Unmarshal(lines.Bytes(), &row); err != nil {
			s.t.Fatal(err)
		}
		rows = append(rows, row)
		s.add(1, 0, func(_ int, v *fleet.Server) {
			v.Address, v.Name, v.Map, v.Description = row.Address, cmp.Or(row.Name, v.Name), row.Map, row.Description
			v.Claim, v.MaxPlayers, v.Password = row.Players, row.Slots, row.Password
		})
	}
	s.options.AllowPrivate, s.options.InfoOnly = true, true
	s.crawl(0)
	return rows
}

func TestRealListings(t *testing.T) {
	for name, leastDropped := range map[string]int{"monitoring-2014": 90, "blacklist-2023": 624, "steam-2026": 220} {
		path := testkit.Shared(t, "data/listings/"+name+".jsonl")
		simulate(t, func(s *sim) {
			var (
				rows                  = crawlListing(s, path)
				dropped, last, others int
				farms                 []*fleet.Server
			)
			for _, row := range rows {
				switch entry := s.entry(row.Address); {
				case row.Farm && !entry.Listed:
					dropped++
				case row.Farm:
					farms = append(farms, s.Servers[row.Address])
				case row.Players > 32:
				case !entry.Listed:
					t.Errorf("%s: dropped %s: %s", name, row.Address, entry.Evidence)
				default:
					others++
				}
			}
			for _, farm := range farms {
				if slices.Index(s.order(), farm.Address) >= others {
					last++
				}
			}
			t.Logf("%s: %d farm rows dropped, and %d stay, of which %d rank last; %d other rows kept",
				name, dropped, len(farms), last, others)
			if dropped < leastDropped {
				t.Errorf("%s: too few farm rows were dropped", name)
			}
			// The listing of 2026 has no names to go by.
			if name == "blacklist-2023" {
				equal(t, "farm rows that rank last", last, len(farms))
				s.expectSigns([]snapshot.SignalCode{snapshot.SignalRepeatedNames}, farms...)
			}
		})
	}
}

func TestTheFirstScreenOfARealListingCanBeJoined(t *testing.T) {
	path := testkit.Shared(t, "data/listings/monitoring-2014.jsonl")
	simulate(t, func(s *sim) {
		crawlListing(s, path)
		for place, server := range s.last.Servers[:50] {
			if server.Players < 12 || server.Players >= server.MaxPlayers || server.Password {
				t.Errorf("place %d is %+v: %s", place+1, server.Info, server.Evidence)
			}
		}
	})
}
