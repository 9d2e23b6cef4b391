package listing

import (
	"cmp"
	"net/netip"

	"github.com/rollcall-list/rollcall/pipeline/internal/gate"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A mode is a server's game mode, and a phrase for what gave it.
type mode struct{ name, why string }

// mode gives a game mode. A silent server keeps the one that it had.
func (c *crawl) mode(candidate *gate.Candidate) mode {
	last := mode{why: "its last answer"}
	if candidate.Before.Answered() {
		last.name = candidate.Before.GameMode
	}
	switch bar, tags := candidate.Bar, c.Tags(candidate); {
	case candidate.Override.GameMode != "":
		return mode{candidate.Override.GameMode, "the operator's configuration"}
	case tags != nil && tags.Mode != "":
		return mode{tags.Mode, "its own sv_tags"}
	case candidate.Witnessed != nil:
		return mode{candidate.Witnessed.GameMode, "the witness"}
	case !candidate.Seen.Answered():
		return last
	case c.Modes.Rules == nil || bar != nil && bar.Reason != snapshot.ReasonBlocked:
		return mode{}
	case gate.Flooded(candidate.Seen.Info) && last.name != "" && candidate.KeptName():
		return mode{last.name, "its last full answer, because a flooded server leaves out its description"}
	}

	info := candidate.Seen.Info
	match := c.Modes.MatchText(info)
	if match.Decided || c.Modes.Cvars == nil || c.InfoOnly {
		return mode{match.Mode, match.Why}
	}
	if cvars := c.Cvars(candidate); len(cvars) > 0 {
		values := make(map[string]string, len(cvars))
		for _, cvar := range cvars {
			values[cvar.Name] = cvar.Value
		}
		if byCvars := c.Modes.Cvars.Match(info.Text(), values); byCvars.Decided {
			match = byCvars
		}
	}
	return mode{match.Mode, match.Why}
}

// Countries is the country database.
type Countries struct {
	// Lookup is nil if there is none.
	Lookup func(netip.Addr) string
	Credit snapshot.Credit
	// Unread is set if there is none only because it could not be had.
	Unread bool
}

// country gives a country. A silent server keeps the one that it had. So does every server while the database cannot
// be read, unless a recording has the countries.
func (c *crawl) country(candidate *gate.Candidate, listed bool) string {
	var remembered, found string
	if candidate.Before.Answered() {
		remembered = candidate.Before.Country
	}
	switch tags := c.Tags(candidate); {
	case candidate.Override.Country != "":
		return candidate.Override.Country
	case tags != nil && tags.Country != "":
		return tags.Country
	case !candidate.Seen.Answered() && !listed:
		return remembered
	case c.Countries.Lookup != nil:
		found = c.Countries.Lookup(candidate.Address.Addr())
	case c.Countries.Unread && c.Seen.HasCountries && candidate.Seen != nil:
		found = candidate.Seen.Country
	case c.Countries.Unread:
		return remembered
	}
	if candidate.Seen.Answered() {
		return found
	}
	return cmp.Or(remembered, found)
}

// geoCredit names the database that the countries came from.
func (c *crawl) geoCredit() snapshot.Credit {
	switch {
	case c.Countries.Lookup != nil || !c.Countries.Unread:
		return c.Countries.Credit
	case c.Seen.HasCountries:
		return c.Seen.GeoCredit
	}
	return c.Previous.GeoCredit
}
