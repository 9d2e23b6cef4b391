package crawl

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/language"

	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/render"
	"github.com/rollcall-list/rollcall/rules"
	"github.com/rollcall-list/rollcall/snapshot"
)

// unknownLabels warns of the unknown modes and countries in overrides, and of those in filtered lists that no
// server can have.
func (w *wiring) unknownLabels(s *snapshot.Snapshot) (warnings []error) {
	warn := func(subject, fault string) {
		if fault != "" {
			warnings = append(warnings, fmt.Errorf("%s %s", subject, fault))
		}
	}
	modes := slices.Concat(w.options.Modes.Modes(), w.options.ExtraModes.Modes(), w.options.Cvars.Modes())
	// An override may also give any mode that the client knows. The embedded rules have them all.
	embedded, overridden := rules.Default(), map[string]bool{}
	for i, server := range w.cfg.Servers {
		subject := fmt.Sprintf("entry %d under servers: has", i+1)
		warn(subject, unknownMode(server.GameMode, slices.Concat(modes, embedded.Modes()), embedded))
		warn(subject, unknownCountry(server.Country))
		overridden[strings.ToUpper(server.GameMode)], overridden[strings.ToUpper(server.Country)] = true, true
	}
	for _, name := range slices.Sorted(maps.Keys(w.cfg.Lists)) {
		subject := "the list " + name + " cannot match"
		for _, mode := range w.cfg.Lists[name].Modes {
			if !overridden[strings.ToUpper(mode)] && len(render.Filter(s, config.List{Modes: []string{mode}})) == 0 {
				warn(subject, unknownMode(mode, modes, w.options.Modes))
			}
		}
		for _, code := range w.cfg.Lists[name].Countries {
			if overridden[strings.ToUpper(code)] || len(render.Filter(s, config.List{Countries: []string{code}})) > 0 {
				continue
			}
			if warn(subject, unknownCountry(code)); w.cfg.Geo == "" {
				warn(subject, "the country "+code+" without a country database; name one with geo: or --geo")
			}
		}
	}
	return warnings
}

// unknownMode names a mode with the likely one, or returns "" if it is known or empty.
func unknownMode(mode string, known []string, set *rules.Set) string {
	distance := func(to string) int { return levenshtein.ComputeDistance(strings.ToLower(mode), strings.ToLower(to)) }
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	hint := "the modes are " + strings.Join(slices.Compact(slices.Sorted(slices.Values(known))), ", ")
	// People also write what servers and maps are called, such as CSDM or KZ, and the rules know those words.
	switch match := set.Match(rules.Server{Name: mode, Map: mode}); {
	case mode == "" || distance(nearest) == 0:
		return ""
	case match.Decided:
		hint = "did you mean " + match.Mode + "?"
	case distance(nearest) <= len(mode)/3:
		hint = "did you mean " + nearest + "?"
	}
	return fmt.Sprintf("the mode %s, which no rule gives; %s", mode, hint)
}

// unknownCountry is unknownMode for a country's code.
func unknownCountry(code string) string {
	switch region, err := language.ParseRegion(code); {
	case code == "":
	case err != nil || !region.Canonicalize().IsCountry():
		return fmt.Sprintf("the country %s, which is no code of ISO 3166", code)
	case !strings.EqualFold(region.Canonicalize().String(), code):
		return fmt.Sprintf("the country %s, which no database uses; did you mean %s?", code, region.Canonicalize())
	}
	return ""
}
