package render

import (
	"slices"
	"strings"

	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/nextclient"
	"github.com/rollcall-list/rollcall/snapshot"
)

// Lists holds the servers of each filtered list, by its name.
type Lists map[string][]nextclient.Entry

// FilteredLists applies each of the configuration's filters.
func FilteredLists(s *snapshot.Snapshot, filters map[string]config.List) Lists {
	lists := Lists{}
	for name, filter := range filters {
		lists[name] = Filter(s, filter)
	}
	return lists
}

// Sizes counts the servers of each list.
func (lists Lists) Sizes() map[string]int {
	sizes := map[string]int{}
	for name, entries := range lists {
		sizes[name] = len(entries)
	}
	return sizes
}

// Filter returns the listed servers that a filter takes, in list order.
func Filter(s *snapshot.Snapshot, filter config.List) (entries []nextclient.Entry) {
	for i := range s.Servers {
		if server := &s.Servers[i]; takes(filter, server) && (filter.Limit == 0 || len(entries) < filter.Limit) {
			entry := nextclient.Entry{Address: server.Address, Country: server.Country, GameMode: server.GameMode}
			entries = append(entries, entry)
		}
	}
	return entries
}

func takes(filter config.List, s *snapshot.Server) bool {
	return s.Listed && allows(filter.Countries, s.Country) && allows(filter.Modes, s.GameMode) &&
		s.Humans >= filter.MinPlayers &&
		(filter.Password == nil || *filter.Password == s.Password) &&
		(filter.Signs == nil || *filter.Signs || !s.Doubted)
}

func allows(wanted []string, value string) bool {
	return len(wanted) == 0 || slices.ContainsFunc(wanted, func(w string) bool { return strings.EqualFold(w, value) })
}
