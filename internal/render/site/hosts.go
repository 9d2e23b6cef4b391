package site

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/snapshot"
)

// hostFiles is how many files the cards are spread over, and HOST_FILES in assets/js/data.js. More would make a look-up
// cheaper, but each costs every publish a write.
const hostFiles = 8

func hostFileName(index int) string { return fmt.Sprintf("page/hosts-%d.json.gz", index) }

var ipPattern = regexp.MustCompile(`(\d{1,3})\.(\d{1,3})\.(\d{1,3})\.(\d{1,3})`)

// A cardIndex holds the servers' cards, sorted into files by IP address.
type cardIndex struct {
	*snapshot.Snapshot
	files   [hostFiles][]placedServer
	mirrors map[netip.AddrPort][]netip.AddrPort
}

type placedServer struct {
	*snapshot.Server
	place int
}

func newCardIndex(s *snapshot.Snapshot) *cardIndex {
	c := &cardIndex{Snapshot: s, mirrors: map[netip.AddrPort][]netip.AddrPort{}}
	listed := 0
	for i := range s.Servers {
		server := placedServer{Server: &s.Servers[i]}
		if server.Listed {
			listed++
			server.place = listed
		}
		if server.Reason == snapshot.ReasonMirror && server.Fake != nil {
			c.mirrors[server.Fake.Original] = append(c.mirrors[server.Fake.Original], server.Address)
		}
		for index, wanted := range filesOf(server.Server) {
			if wanted {
				c.files[index] = append(c.files[index], server)
			}
		}
	}
	return c
}

// filesOf marks the file of a server's IP address, and that of each IP address in its name, so that a look-up of
// either needs one file. An IP address's file is the sum of its four numbers, modulo hostFiles.
func filesOf(s *snapshot.Server) (files [hostFiles]bool) {
	sum := 0
	for _, octet := range s.Address.Addr().AsSlice() {
		sum += int(octet)
	}
	files[sum%hostFiles] = true

	// Few names have three dots, and counting them is much quicker than the pattern.
	if strings.Count(s.Name, ".") < 3 {
		return files
	}
	for _, match := range ipPattern.FindAllStringSubmatch(s.Name, -1) {
		sum := 0
		for _, digits := range match[1:] {
			octet, _ := strconv.Atoi(digits)
			sum += octet
		}
		files[sum%hostFiles] = true
	}
	return files
}

func (c *cardIndex) file(index int) (outdir.File, error) {
	// The cards of one IP address are alike, so sorting by address makes the file compress better.
	servers := c.files[index]
	slices.SortFunc(servers, func(a, b placedServer) int { return a.Address.Compare(b.Address) })
	return dataFile(hostFileName(index), stampOf(c.Snapshot), func(yield func(record) bool) {
		for _, server := range servers {
			s := server.Server
			card := newRecord(s).withRow(s).withVerdict(s).withCard(s, c.mirrors[s.Address])
			card.Place, card.Change = server.place, changeOf(s, c.GeneratedAt)
			if !yield(card) {
				return
			}
		}
	})
}
