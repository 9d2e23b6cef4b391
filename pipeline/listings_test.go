package pipeline

import (
	"bufio"
	"cmp"
	"encoding/json"
	"net/netip"
	"os"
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
	for name, leastDropped := range map[string]float64{
		"monitoring-2014": 0.98,
		"blacklist-2023":  0.98,
		// Its hosts of 37 and 60 ports have no names to go by.
		"steam-2026": 0.69,
	} {
		path := testkit.Shared(t, "data/listings/"+name+".jsonl")
		simulate(t, func(s *sim) {
			var farms, dropped, others int
			for _, row := range crawlListing(s, path) {
				switch entry := s.entry(row.Address); {
				case row.Farm:
					if farms++; !entry.Listed {
						dropped++
					}
				case row.Players > 32:
				case entry.Fake != nil:
					t.Errorf("%s: dropped %s: %s", name, row.Address, entry.Evidence)
				default:
					others++
				}
			}
			t.Logf("%s: %d of %d farm rows dropped; %d other rows with up to 32 players kept", name, dropped, farms, others)
			if float64(dropped) < leastDropped*float64(farms) || farms == 0 {
				t.Errorf("%s: too few farm rows were dropped", name)
			}
		})
	}
}

func TestTheFirstScreenOfARealListingCanBeJoined(t *testing.T) {
	path := testkit.Shared(t, "data/listings/monitoring-2014.jsonl")
	simulate(t, func(s *sim) {
		crawlListing(s, path)
		for place, server := range s.last.Servers[:50] {
			if server.Players < 12 || server.Players >= server.MaxPlayers || server.Password || len(server.Signals) > 0 && server.Signals[0].Code == snapshot.SignalSignpost {
				t.Errorf("place %d is %+v: %s", place+1, *server.Answer, server.Evidence)
			}
		}
	})
}
