package crawl

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/render"
	"github.com/rollcall-list/rollcall/rules"
	"github.com/rollcall-list/rollcall/snapshot"
)

// listsThatCannotMatch warns of modes and countries in filtered lists that no server can have.
func (w *wiring) listsThatCannotMatch(s *snapshot.Snapshot) (warnings []error) {
	for _, name := range slices.Sorted(maps.Keys(w.cfg.Lists)) {
		list := w.cfg.Lists[name]
		for _, fault := range slices.Concat(w.unknownModes(list, s), w.unknownCountries(list, s)) {
			warnings = append(warnings, fmt.Errorf("the list %s cannot match %s", name, fault))
		}
	}
	return warnings
}

// unknownModes completes "cannot match ..." for each of a list's modes that no server can get.
func (w *wiring) unknownModes(list config.List, s *snapshot.Snapshot) (faults []string) {
	o := &w.options
	known := o.Modes.Modes()
	if o.ExtraModes != nil {
		known = append(known, o.ExtraModes.Modes()...)
	}
	if o.Cvars != nil {
		known = append(known, o.Cvars.Modes()...)
	}
	for _, entry := range w.cfg.Servers {
		known = append(known, cmp.Or(entry.GameMode, known[0]))
	}
	known = slices.Compact(slices.Sorted(slices.Values(known)))
	for _, mode := range list.Modes {
		isKnown := slices.ContainsFunc(known, func(m string) bool { return strings.EqualFold(m, mode) })
		if isKnown || len(render.Filter(s, config.List{Modes: []string{mode}, Limit: 1})) > 0 {
			continue
		}
		// People write what servers call themselves, which is what the rules know.
		hint := "the modes are " + strings.Join(known, ", ")
		if match := o.Modes.Match(rules.Server{Name: mode}); match.Decided {
			hint = "did you mean " + match.Mode + "?"
		}
		faults = append(faults, fmt.Sprintf("the mode %s, which no rule gives; %s", mode, hint))
	}
	return faults
}

// unknownCountries is unknownModes for a list's countries.
func (w *wiring) unknownCountries(list config.List, s *snapshot.Snapshot) (faults []string) {
	for _, country := range list.Countries {
		setByHand := slices.ContainsFunc(w.cfg.Servers, func(entry config.Server) bool {
			return strings.EqualFold(entry.Country, country)
		})
		if setByHand || len(render.Filter(s, config.List{Countries: []string{country}, Limit: 1})) > 0 {
			continue
		}
		switch region, err := language.ParseRegion(country); {
		case err != nil || !region.Canonicalize().IsCountry():
			faults = append(faults, fmt.Sprintf("the country %s, which is no code of ISO 3166", country))
		case !strings.EqualFold(region.Canonicalize().String(), country):
			faults = append(faults,
				fmt.Sprintf("the country %s, which no database uses; did you mean %s?", country, region.Canonicalize()))
		}
		if w.cfg.Geo == "" {
			faults = append(faults,
				fmt.Sprintf("the country %s without a country database; name one with geo: or --geo", country))
		}
	}
	return faults
}
