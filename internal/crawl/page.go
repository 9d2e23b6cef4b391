package crawl

import (
	"maps"
	"slices"

	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/serverlist"
	"github.com/rollcall-list/rollcall/internal/site"
	"github.com/rollcall-list/rollcall/snapshot"
)

// renderPage returns the page's files. filtered holds the servers of each of cfg.Lists, by its name.
func renderPage(s *snapshot.Snapshot, cfg *config.Config, filtered map[string][]serverlist.Entry) ([]outdir.File, error) {
	return site.Render(s, site.Options{
		Title: cfg.Site.Title, Contact: cfg.Site.Contact, PublicURL: cfg.PublicURL(), StaleAfter: cfg.Site.StaleAfter.Duration,
		Lists: slices.Sorted(maps.Keys(filtered)),
	})
}
