package site

import (
	"net/netip"
	"slices"

	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/report"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	overviewName = "page/overview.json.gz"
	// The first screen of a section shows this many groups, and this many servers of each.
	// They are FIRST_GROUPS and FIRST_OF_GROUP in assets/js/topics.js.
	firstGroups, firstOfGroup = 20, 3
)

// An overview is what the Status view shows.
type overview struct {
	stamp
	totals
	Problems   []snapshot.Problem   `json:"problems"`
	Sources    []snapshot.Source    `json:"sources"`
	BlockLists []snapshot.BlockList `json:"blockLists"`
	History    []snapshot.Point     `json:"history"`
	// Modes and Countries count the listed servers.
	Modes     map[string]int `json:"modes"`
	Countries map[string]int `json:"countries"`
	// Signs has the servers with a sign, and Changes those of each kind of change.
	Signs   section                `json:"signs"`
	Changes map[changeKind]section `json:"changes"`
}

// A section is the first screen of some servers. Size counts all of them.
type section struct {
	Reason snapshot.Reason `json:"reason,omitzero"`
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
		Problems: s.Problems, Sources: s.Sources, BlockLists: s.BlockLists, History: s.History,
		Modes: map[string]int{}, Countries: map[string]int{}, Changes: map[changeKind]section{},
	}
	servers, changed := report.All(s), map[changeKind][]*snapshot.Server{}
	for _, server := range servers {
		if server.Listed {
			head.Modes[server.GameMode]++
			head.Countries[server.Country]++
		}
		if kind := changeOf(server, s.GeneratedAt); kind != "" {
			changed[kind] = append(changed[kind], server)
		}
	}
	for kind, servers := range changed {
		head.Changes[kind] = firstScreen("", report.Groups(servers))
	}
	var reasons []section
	for _, whole := range report.ByReason(servers) {
		reasons = append(reasons, firstScreen(whole.Reason, whole.Groups))
	}
	doubted := slices.DeleteFunc(servers, func(server *snapshot.Server) bool { return !server.Doubted })
	head.Signs = firstScreen("", report.Groups(doubted))
	return dataFile(overviewName, head, slices.Values(reasons))
}

func firstScreen(reason snapshot.Reason, groups []report.Group) section {
	first := section{Reason: reason}
	for i, whole := range groups {
		if first.Size += len(whole.Servers); i < firstGroups {
			shown := group{Size: len(whole.Servers), Original: whole.Original}
			for _, server := range whole.Servers[:min(shown.Size, firstOfGroup)] {
				shown.Servers = append(shown.Servers, newRecord(server).withVerdict(server))
			}
			first.Groups = append(first.Groups, shown)
		}
	}
	return first
}
