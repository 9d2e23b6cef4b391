package listing

import (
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
	case !e.seen.Answered():
		return last
	case !e.fit || r.Modes == nil:
		return mode{}
	case flooded(e.seen.Info()) && e.keptName() && last.name != "":
		last.why = "its last full answer, because a flooded server leaves out its description"
		return last
	}

	text := modeText(e.seen.Info())
	match := r.Modes.Match(text)
	switch {
	case match.Decided || r.Cvars == nil || r.InfoOnly:
	case e.seen.Rules != nil:
		values := map[string]string{}
		for _, cvar := range e.seen.Rules.Cvars {
			values[cvar.Name] = cvar.Value
		}
		if match := r.Cvars.Match(text, values); match.Decided {
			return mode{match.Mode, match.Why, match.Mode}
		}
	case last.fromCvars != "" && e.keptName():
		return mode{last.fromCvars, "its cvars, when it last gave them", last.fromCvars}
	}
	return mode{name: match.Mode, why: match.Why}
}

func modeText(info *observation.Info) rules.Server {
	if raw := info.Raw; raw != nil {
		return rules.Server{Name: string(raw.Name), Map: string(raw.Map), Description: string(raw.Description)}
	}
	return rules.Server{Name: info.Name, Map: info.Map, Description: info.Description}
}

// keptName reports whether a server that answered has the name that it had in the last snapshot.
func (e *entry) keptName() bool {
	return e.known() && e.before.Answer != nil && e.before.Name == e.seen.Info().Name
}

// locate gives a country. A silent server keeps the one that it had.
func (r *Roll) locate(e *entry, listed bool) (country string) {
	if e.known() && !e.seen.Answered() {
		country = e.before.Country
	}
	if r.Country != nil && country == "" && (e.seen.Answered() || listed) {
		country = r.Country(e.address.Addr())
	}
	return country
}
