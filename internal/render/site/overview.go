package site

import (
	"cmp"
	"net/netip"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/report"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	overviewName = "page/overview.json.gz"
	// namedDrops is how many of the last day's dropped servers the Status view names.
	namedDrops = 3
	// The first screen of a section shows this many groups, and this many servers of each.
	// They are FIRST_GROUPS and FIRST_OF_GROUP in assets/js/topics.js.
	firstGroups, firstOfGroup = 20, 3
	changesSpan               = 24 * time.Hour
)

// An overview is what the Status view shows, and the first screen of the last day's changes.
type overview struct {
	stamp
	totals
	Problems   []snapshot.Problem   `json:"problems"`
	Sources    []snapshot.Source    `json:"sources"`
	BlockLists []snapshot.BlockList `json:"blockLists"`
	// History holds Unix time, listed servers and players.
	History [][3]int64 `json:"history"`
	// Modes and Countries count the listed servers.
	Modes     map[string]int `json:"modes"`
	Countries map[string]int `json:"countries"`
	Drops     []record       `json:"drops"`
	Changes   []section      `json:"changes"`
}

// A section is the first screen of the servers that have one reason. Size counts all of them.
type section struct {
	Reason snapshot.Reason `json:"reason"`
	Size   int             `json:"size"`
	Groups []group         `json:"groups"`
}

// A group is the first servers of one host, or the first mirrors of one original. Size counts all of them.
type group struct {
	Size     int            `json:"size"`
	Original netip.AddrPort `json:"original,omitzero"`
	Servers  []record       `json:"servers"`
}

// overviewFile returns the overview, followed by a section for each reason.
func overviewFile(s *snapshot.Snapshot) (outdir.File, error) {
	head := overview{
		stamp: stampOf(s), totals: totalsOf(s),
		Problems: s.Problems, Sources: s.Sources, BlockLists: s.BlockLists,
		Modes: map[string]int{}, Countries: map[string]int{},
		Drops: longestListedDrops(s), Changes: firstScreens(report.ChangedWithin(s, changesSpan)),
	}
	for _, point := range s.History {
		head.History = append(head.History, [3]int64{point.At.Unix(), int64(point.Listed), int64(point.Players)})
	}
	for i := range s.Servers {
		if server := &s.Servers[i]; server.Listed {
			head.Modes[server.GameMode]++
			head.Countries[server.Country]++
		}
	}
	return dataFile(overviewName, head, slices.Values(firstScreens(report.All(s))))
}

func firstScreens(servers []*snapshot.Server) (sections []section) {
	for _, whole := range report.ByReason(servers) {
		first := section{Reason: whole.Reason, Size: whole.Servers}
		for _, g := range whole.Groups[:min(len(whole.Groups), firstGroups)] {
			shown := firstVerdicts(g.Servers, firstOfGroup)
			first.Groups = append(first.Groups, group{len(g.Servers), g.Original, shown})
		}
		sections = append(sections, first)
	}
	return sections
}

func firstVerdicts(servers []*snapshot.Server, most int) (records []record) {
	for _, server := range servers[:min(len(servers), most)] {
		records = append(records, newRecord(server).withVerdict(server))
	}
	return records
}

// longestListedDrops returns the likeliest mistakes among the servers that left the list in the last day. It includes
// those that have come back since.
func longestListedDrops(s *snapshot.Snapshot) []record {
	isDrop := func(c snapshot.Change) bool {
		return c.From.IsListed() && !c.To.IsListed() && s.GeneratedAt.Sub(c.At) <= changesSpan
	}
	dropped := slices.DeleteFunc(report.ChangedWithin(s, changesSpan), func(server *snapshot.Server) bool {
		return !slices.ContainsFunc(server.Changes(), isDrop)
	})
	slices.SortStableFunc(dropped, func(a, b *snapshot.Server) int {
		spanA, _ := report.ListedFor(a)
		spanB, _ := report.ListedFor(b)
		return cmp.Compare(spanB, spanA)
	})
	return firstVerdicts(dropped, namedDrops)
}
