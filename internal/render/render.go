// Package render turns a snapshot into the files of out/.
package render

import (
	"maps"
	"slices"

	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/nextclient"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/snapshot"
)

// Files returns every file of a crawl. The last is the snapshot, which vouches for the others.
func Files(s *snapshot.Snapshot, lists Lists, cfg *config.Config) ([]outdir.File, error) {
	files := layouts(outdir.TextName, outdir.JSONName, Filter(s, config.List{}))
	files = append(files, outdir.File{Name: outdir.XashName, Data: xashList(s)})
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		base := outdir.ListsDir + "/" + name
		files = append(files, layouts(base+".txt", base+".json", lists[name])...)
	}
	forBots, err := details(s)
	if err != nil {
		return nil, err
	}
	files = append(files, outdir.File{Name: outdir.DetailsName, Data: forBots})
	page, err := renderPage(s, cfg, lists)
	if err != nil {
		return nil, err
	}
	return outdir.Seal(s, append(files, page...))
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
	return []outdir.File{
		{Name: textName, Data: nextclient.Text(entries)},
		{Name: jsonName, Data: nextclient.JSON(entries)},
	}
}
