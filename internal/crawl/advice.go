package crawl

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/render"
	"github.com/rollcall-list/rollcall/internal/report"
	"github.com/rollcall-list/rollcall/pipeline"
	"github.com/rollcall-list/rollcall/rules"
	"github.com/rollcall-list/rollcall/snapshot"
)

// advise returns warnings about settings that are valid, but probably not what the operator meant.
func advise(cfg *config.Config, o *pipeline.Options, r *result) []error {
	warnings := slices.Concat(wideBlocks(r), bareAddresses(cfg, r.next))
	for _, name := range slices.Sorted(maps.Keys(cfg.Lists)) {
		list := cfg.Lists[name]
		for _, fault := range slices.Concat(unknownModes(list, cfg, o, r.next), unknownCountries(list, cfg, r.next)) {
			warnings = append(warnings, fmt.Errorf("the list %s cannot match %s", name, fault))
		}
		if was, is := r.sizeBefore(name, list), r.next.Lists[name]; report.Collapsed(was, is, 0.5) {
			warnings = append(warnings, fmt.Errorf("the list %s has lost most of its servers, from %d to %d%s", name, was, is, r.likelyBlocks()))
		}
	}
	return warnings
}

// sizeBefore returns a filtered list's size in the last crawl. The first release did not store it.
func (r *result) sizeBefore(name string, list config.List) int {
	switch {
	case r.before == nil:
		return 0
	case r.before.Lists == nil:
		return len(render.Filter(r.before, list))
	}
	return r.before.Lists[name]
}

// newBlocks names the operator's own entries that have taken servers off the list in this crawl, the widest first.
func (r *result) newBlocks() (names string, unlisted int) {
	const mostNamed = 5
	var parts []string
	for _, c := range slices.SortedStableFunc(slices.Values(r.blocks), func(a, b blockCount) int { return b.unlisted - a.unlisted }) {
		if !c.own() || c.unlisted == 0 {
			continue
		}
		if unlisted += c.unlisted; len(parts) < mostNamed {
			part := fmt.Sprintf("%s removes %d", c.label(), c.unlisted)
			if c.widest != "" {
				part += " (the most by its entry " + c.widest + ")"
			}
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ", "), unlisted
}

func (r *result) likelyBlocks() string {
	if names, unlisted := r.newBlocks(); unlisted > 0 {
		return "; of the blocks, " + names
	}
	return ""
}

// wideBlocks warns when the operator's own blocks take most of the list. The guard excuses that, so a slip would pass unseen.
func wideBlocks(r *result) []error {
	names, unlisted := r.newBlocks()
	if unlisted == 0 {
		return nil
	}
	if listed := countListed(r.before); 2*unlisted > listed {
		return []error{fmt.Errorf("your own blocks remove %d of the %s that were listed: %s. If that is a slip, mend the entry and crawl again; they keep their history",
			unlisted, phrase.Count(listed, "server"), names)}
	}
	return nil
}

func countListed(s *snapshot.Snapshot) (listed int) {
	for i := range s.Servers {
		if s.Servers[i].Listed {
			listed++
		}
	}
	return listed
}

// bareAddresses warns of entries under servers: that name an IP address without a port, where other ports have answered.
// Under block: the same means every port.
func bareAddresses(cfg *config.Config, s *snapshot.Snapshot) (warnings []error) {
	var bare []netip.Addr
	for _, entry := range cfg.Servers {
		if a, err := address.Parse(entry.Address); err == nil && a.IP.IsValid() && a.Port == 0 {
			bare = append(bare, a.IP)
		}
	}
	if len(bare) == 0 {
		return nil
	}
	otherPorts := map[netip.Addr]int{}
	for i := range s.Servers {
		if server := &s.Servers[i]; server.Answer != nil && server.Address.Port() != address.GamePort {
			otherPorts[server.Address.Addr()]++
		}
	}
	for _, ip := range bare {
		if n := otherPorts[ip]; n > 0 {
			warnings = append(warnings, fmt.Errorf("%[1]s under servers: means only port %[2]d, and the host has %[3]s; write %[1]s/32 for all, or %[1]s:%[2]d for the one",
				ip, address.GamePort, phrase.Count(n, "other port")))
		}
	}
	return warnings
}

// unknownModes completes "cannot match ..." for each of a list's modes that no server can get.
func unknownModes(list config.List, cfg *config.Config, o *pipeline.Options, s *snapshot.Snapshot) (faults []string) {
	known := o.Modes.Modes()
	if o.ExtraModes != nil {
		known = append(known, o.ExtraModes.Modes()...)
	}
	if o.Cvars != nil {
		known = append(known, o.Cvars.Modes()...)
	}
	for _, entry := range cfg.Servers {
		known = append(known, cmp.Or(entry.GameMode, known[0]))
	}
	slices.Sort(known)
	for _, mode := range list.Modes {
		if render.ContainsFold(known, mode) || len(render.Filter(s, config.List{Modes: []string{mode}, Limit: 1})) > 0 {
			continue
		}
		// People write what servers call themselves, which is what the rules know.
		if match := o.Modes.Match(rules.Server{Name: mode}); match.Decided {
			faults = append(faults, fmt.Sprintf("the mode %s, which no rule gives; did you mean %s?", mode, match.Mode))
		} else {
			faults = append(faults, fmt.Sprintf("the mode %s, which no rule gives; the modes are %s", mode, strings.Join(slices.Compact(slices.Clone(known)), ", ")))
		}
	}
	return faults
}

// unknownCountries is unknownModes for a list's countries.
func unknownCountries(list config.List, cfg *config.Config, s *snapshot.Snapshot) (faults []string) {
	for _, country := range list.Countries {
		setByHand := slices.ContainsFunc(cfg.Servers, func(entry config.Server) bool { return strings.EqualFold(entry.Country, country) })
		if setByHand || len(render.Filter(s, config.List{Countries: []string{country}, Limit: 1})) > 0 {
			continue
		}
		switch region, err := language.ParseRegion(country); {
		case err != nil || !region.Canonicalize().IsCountry():
			faults = append(faults, fmt.Sprintf("the country %s, which is no code of ISO 3166", country))
		case !strings.EqualFold(region.Canonicalize().String(), country):
			faults = append(faults, fmt.Sprintf("the country %s, which no database uses; did you mean %s?", country, region.Canonicalize()))
		}
		if cfg.Geo == "" {
			faults = append(faults, fmt.Sprintf("the country %s without a country database; name one with geo: or --geo", country))
		}
	}
	return faults
}
