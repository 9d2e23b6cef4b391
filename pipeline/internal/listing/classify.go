package listing

import (
	"cmp"

	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/rules"
)

// A mode is a server's game mode, and a phrase for what gave it.
type mode struct {
	name, why string
	// fromCvars is the name again, if cvars gave it.
	fromCvars string
}

// classify gives a game mode. A silent server keeps the one that it had.
func (r *Roll) classify(e *entry) mode {
	var last mode
	if e.known() {
		last = mode{name: e.before.GameMode, fromCvars: e.before.CvarMode, why: "its last answer"}
	}
	switch {
	case e.witnessed != nil:
		return mode{name: e.witnessed.GameMode, why: "the witness"}
	case !e.seen.Answered():
		return last
	case !e.fit || r.Modes == nil:
		return mode{}
	case flooded(e.seen.Info()) && e.sameNameAsBefore() && last.name != "":
		last.why = "its last full answer, because a flooded server leaves out its description"
		return last
	}

	match := r.matchText(e.seen.Info())
	switch {
	case match.Decided || r.Cvars == nil || r.InfoOnly:
	case len(e.cvars) > 0:
		values := make(map[string]string, len(e.cvars))
		for _, cvar := range e.cvars {
			values[cvar.Name] = cvar.Value
		}
		if match := r.Cvars.Match(modeText(e.seen.Info()), values); match.Decided {
			return mode{match.Mode, match.Why, match.Mode}
		}
	case e.seen.Rules == nil && last.fromCvars != "" && e.sameNameAsBefore():
		// The first release remembered the mode, and not the cvars that named it.
		return mode{last.fromCvars, "its cvars, when it last gave them", last.fromCvars}
	}
	return mode{name: match.Mode, why: match.Why}
}

// matchText applies the mode rules to a server's name, map and description. The operator's extra rules win where they match.
func (r *Roll) matchText(info *observation.Info) rules.Match {
	text := modeText(info)
	if r.ExtraModes != nil {
		if match := r.ExtraModes.Match(text); match.Decided {
			match.Why = "extra " + match.Why
			return match
		}
	}
	return r.Modes.Match(text)
}

func modeText(info *observation.Info) rules.Server {
	if raw := info.Raw; raw != nil {
		return rules.Server{Name: string(raw.Name), Map: string(raw.Map), Description: string(raw.Description)}
	}
	return rules.Server{Name: info.Name, Map: info.Map, Description: info.Description}
}

// locate gives a country. A silent server keeps the one that it had, and so does every server while the database
// cannot be read.
func (c *crawl) locate(e *entry, listed bool) string {
	var remembered, found string
	if e.known() {
		remembered = e.before.Country
	}
	switch {
	case !e.seen.Answered() && !listed:
		return remembered
	case c.Country != nil:
		found = c.Country(e.address.Addr())
	case c.CountriesUnread && c.seen.HasCountries && e.seen != nil:
		found = e.seen.Country
	case c.CountriesUnread:
		return remembered
	}
	if e.seen.Answered() {
		return found
	}
	return cmp.Or(remembered, found)
}
