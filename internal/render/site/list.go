package site

import (
	"net/netip"

	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/snapshot"
)

const listName = "page/list.json.gz"

// A FilteredList is lists/NAME.txt and lists/NAME.json: the filter, and the servers that it took.
type FilteredList struct {
	Name       string           `json:"name"`
	Countries  []string         `json:"countries"`
	Modes      []string         `json:"modes"`
	MinPlayers int              `json:"min_players"`
	Password   *bool            `json:"password"`
	Limit      int              `json:"limit"`
	Servers    []netip.AddrPort `json:"-"`
}

// A listHead is what the page needs along with its first rows.
type listHead struct {
	stamp
	totals
	Lists []sizedList `json:"lists"`
	// Xash3D counts the servers in that engine's list.
	Xash3D int `json:"xash3d"`
}

type totals struct {
	Listed  int `json:"listed"`
	Players int `json:"players"`
	Known   int `json:"known"`
}

type sizedList struct {
	FilteredList
	Size int `json:"size"`
}

func totalsOf(s *snapshot.Snapshot) totals {
	t := totals{Known: len(s.Servers)}
	for i := range s.Servers {
		server := &s.Servers[i]
		if server.Listed {
			t.Listed++
		}
		if countsPeople(server) {
			t.Players += server.Humans
		}
	}
	return t
}

// listFile returns the players' table: a row for each listed server, in list order.
func listFile(s *snapshot.Snapshot, o Options) (outdir.File, error) {
	head := listHead{stamp: stampOf(s), totals: totalsOf(s), Xash3D: len(o.Xash3D)}
	listsOf := map[netip.AddrPort][]string{}
	for _, list := range o.Lists {
		head.Lists = append(head.Lists, sizedList{list, len(list.Servers)})
		for _, address := range list.Servers {
			listsOf[address] = append(listsOf[address], list.Name)
		}
	}
	forXash3D := map[netip.AddrPort]bool{}
	for _, address := range o.Xash3D {
		forXash3D[address] = true
	}

	return dataFile(listName, head, func(yield func(record) bool) {
		for i := range s.Servers {
			server := &s.Servers[i]
			if !server.Listed {
				continue
			}
			row := newRecord(server).withRow(server)
			row.Lists, row.Xash3D = listsOf[server.Address], forXash3D[server.Address]
			if !yield(row) {
				return
			}
		}
	})
}
