package render

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"

	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/render/site"
	"github.com/rollcall-list/rollcall/snapshot"
)

// renderPage returns the page's files.
func renderPage(s *snapshot.Snapshot, cfg *config.Config, filtered Lists) ([]outdir.File, error) {
	var lists []site.FilteredList
	for _, name := range slices.Sorted(maps.Keys(filtered)) {
		filter := cfg.Lists[name]
		list := site.FilteredList{
			Name: name, Countries: filter.Countries, Modes: filter.Modes,
			MinPlayers: filter.MinPlayers, Password: filter.Password, Limit: filter.Limit,
			Servers: make([]netip.AddrPort, len(filtered[name])),
		}
		for i, entry := range filtered[name] {
			list.Servers[i] = entry.Address
		}
		lists = append(lists, list)
	}
	options := site.Options{
		Title: cfg.Site.Title, Contact: cfg.Site.Contact, Repository: cfg.Site.Repository,
		AsksMasters: len(cfg.Masters) > 0 || cfg.Steam, FarmPorts: cfg.Fakes.WithDefaults().FarmPorts,
		PublicURL: cfg.PublicURL(), StaleAfter: cfg.Site.StaleAfter, Lists: lists, Xash3D: xashServersOf(s),
		Message: cfg.Site.Message, SignUp: cfg.Site.SignUp,
	}
	for _, target := range cfg.Targets {
		options.TargetURL = cmp.Or(options.TargetURL, target.PublicURL)
	}
	if issues := cfg.Issues; issues != nil && issues.Name() != "" {
		options.Issues, options.IssuesNeedApproval = issues.URL(), issues.Label != ""
	}
	return site.Render(s, options)
}
