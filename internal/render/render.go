// Package render turns a snapshot into the files of out/.
package render

import (
	"maps"
	"slices"
	"strings"

	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/nextclient"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/snapshot"
)

// Files returns every file of a crawl, ending with the snapshot, in which it records the others.
func Files(next *snapshot.Snapshot, filtered map[string][]nextclient.Entry, cfg *config.Config) ([]outdir.File, error) {
	files := layouts(outdir.TextName, outdir.JSONName, Filter(next, config.List{}))
	files = append(files, outdir.File{Name: outdir.XashName, Data: xashList(next)})
	for _, name := range slices.Sorted(maps.Keys(filtered)) {
		base := outdir.ListsDir + "/" + name
		files = append(files, layouts(base+".txt", base+".json", filtered[name])...)
	}
	page, err := renderPage(next, cfg, filtered)
	if err != nil {
		return nil, err
	}
	return outdir.Seal(next, append(files, page...))
}

// StaleNames returns what the stored crawl wrote, if there is one, and this one does not.
func StaleNames(stored *snapshot.Snapshot, files []outdir.File) (stale []string) {
	if stored == nil {
		return nil
	}
	for _, old := range stored.Files {
		if !slices.ContainsFunc(files, func(f outdir.File) bool { return f.Name == old.Name }) {
			stale = append(stale, old.Name)
		}
	}
	return stale
}

func layouts(textName, jsonName string, entries []nextclient.Entry) []outdir.File {
	return []outdir.File{{Name: textName, Data: nextclient.Text(entries)}, {Name: jsonName, Data: nextclient.JSON(entries)}}
}

// FilterLists returns the servers of each filtered list.
func FilterLists(s *snapshot.Snapshot, lists map[string]config.List) map[string][]nextclient.Entry {
	filtered := map[string][]nextclient.Entry{}
	for name, list := range lists {
		filtered[name] = Filter(s, list)
	}
	return filtered
}

// SizesOf counts them.
func SizesOf(filtered map[string][]nextclient.Entry) map[string]int {
	sizes := map[string]int{}
	for name, entries := range filtered {
		sizes[name] = len(entries)
	}
	return sizes
}

// Filter returns the listed servers that a list takes, in list order.
func Filter(s *snapshot.Snapshot, list config.List) (entries []nextclient.Entry) {
	for i := range s.Servers {
		server := &s.Servers[i]
		locked := server.Answer != nil && server.Password
		if server.Listed && allows(list.Countries, server.Country) && allows(list.Modes, server.GameMode) &&
			server.Humans >= list.MinPlayers && (list.Password == nil || *list.Password == locked) &&
			(list.Limit == 0 || len(entries) < list.Limit) {
			entries = append(entries, nextclient.Entry{Address: server.Address, Country: server.Country, GameMode: server.GameMode})
		}
	}
	return entries
}

func allows(wanted []string, value string) bool {
	return len(wanted) == 0 || ContainsFold(wanted, value)
}

// ContainsFold ignores letter case.
func ContainsFold(words []string, word string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(w, word) })
}
