package crawl

import (
	"maps"
	"slices"
	"strings"

	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/serverlist"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A result is a crawl that is ready to be written.
type result struct {
	snapshot *snapshot.Snapshot
	// files end with the snapshot, which vouches for the others. stale names what the last crawl wrote and this one does not.
	files []outdir.File
	stale []string
}

func render(next, previous *snapshot.Snapshot, cfg *config.Config) (*result, error) {
	files := layouts(outdir.TextName, outdir.JSONName, filter(next, config.List{}))
	filtered := map[string][]serverlist.Entry{}
	for _, name := range slices.Sorted(maps.Keys(cfg.Lists)) {
		base := outdir.ListsDir + "/" + name
		filtered[name] = filter(next, cfg.Lists[name])
		files = append(files, layouts(base+".txt", base+".json", filtered[name])...)
	}
	page, err := renderPage(next, cfg, filtered)
	if err != nil {
		return nil, err
	}
	files = append(files, page...)

	for _, file := range files {
		next.Files = append(next.Files, snapshot.File{Name: file.Name, SHA256: outdir.Digest(file.Data)})
	}
	encoded, err := next.Encode()
	if err != nil {
		return nil, err
	}
	r := &result{snapshot: next, files: append(files, outdir.File{Name: outdir.SnapshotName, Data: encoded})}
	if previous != nil {
		for _, old := range previous.Files {
			if !slices.ContainsFunc(r.files, func(f outdir.File) bool { return f.Name == old.Name }) {
				r.stale = append(r.stale, old.Name)
			}
		}
	}
	return r, nil
}

func layouts(textName, jsonName string, entries []serverlist.Entry) []outdir.File {
	return []outdir.File{{Name: textName, Data: serverlist.Text(entries)}, {Name: jsonName, Data: serverlist.JSON(entries)}}
}

// filter returns the listed servers that a list takes, in list order.
func filter(s *snapshot.Snapshot, list config.List) (entries []serverlist.Entry) {
	among := func(wanted []string, value string) bool {
		return len(wanted) == 0 || slices.ContainsFunc(wanted, func(w string) bool { return strings.EqualFold(w, value) })
	}
	for i := range s.Servers {
		server := &s.Servers[i]
		locked := server.Answer != nil && server.Answer.Password
		if server.Listed && among(list.Countries, server.Country) && among(list.Modes, server.GameMode) &&
			server.Humans >= list.MinPlayers && (list.Password == nil || *list.Password == locked) &&
			(list.Limit == 0 || len(entries) < list.Limit) {
			entries = append(entries, serverlist.Entry{Address: server.Address, Country: server.Country, GameMode: server.GameMode})
		}
	}
	return entries
}
