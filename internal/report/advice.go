package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rollcall-list/rollcall/snapshot"
)

// remedy names the setting that would change a verdict.
func remedy(s *snapshot.Server) string {
	entry := func(address fmt.Stringer, key string) string {
		return fmt.Sprintf("add {address: %q, %s: true} under servers: in the configuration.", address, key)
	}
	if s.Reason.IsFake() && s.Reason != snapshot.ReasonFarm {
		return "If the server is real, the operator can " + entry(s.Address, "exempt")
	}
	if s.Banned {
		return "It has banned the crawler's IP address. Only its owner can lift that, in listip.cfg or a plugin."
	}
	switch s.Reason {
	case snapshot.ReasonOptedOut:
		return `Take "unlisted" out of sv_tags in server.cfg, and it is back with the next crawl.`
	case snapshot.ReasonFarm:
		return "If the host's servers are real, the operator can " + entry(s.Address.Addr(), "exempt")
	case snapshot.ReasonSilent, snapshot.ReasonGrace:
		return "Check the port, and that the firewall lets UDP queries in. To list it unreached, " +
			"the operator can " + entry(s.Address, "pin")
	case snapshot.ReasonBlocked:
		return "Only the operator can lift a block, by changing block: in the configuration. A pin does not beat it."
	case snapshot.ReasonNotPublic:
		return "Give the server's public address, or pass --allow-private."
	case snapshot.ReasonWrongGame, snapshot.ReasonProxy:
		return "No setting lists it: the list is only for servers that the Counter-Strike 1.6 client can join."
	case snapshot.ReasonLowPort, snapshot.ReasonTooManyPorts, snapshot.ReasonNotAsked:
		return "Ask the operator to add it to the seeds."
	}
	return ""
}

func (r *Inspection) difference() string {
	then := r.InSnapshot
	switch {
	case then == nil:
		return "The crawler does not know this address: no source names it. Ask the operator to add it to the seeds."
	case then.Reason == r.Verdict.Reason:
		return ""
	case then.Reason == snapshot.ReasonNotAsked:
		return "The crawler does not ask it: no source names it any more. " + remedy(then)
	case r.Info != nil && then.Banned:
		return "It answers you. " + remedy(then)
	case r.Info != nil && then.Reason.IsSilent():
		return "It answers you, but did not answer the crawler. It was down then, " +
			"or a firewall drops the crawler's queries; if that lasts, ask the operator to pin it."
	case r.Verdict.Reason.IsSilent() && then.LastSeen.Equal(r.SnapshotAt):
		return "It answered the crawler, but does not answer you. It has gone down since, " +
			"or something between you and it drops UDP."
	}
	return strings.TrimSpace("The crawler's verdict differs, because the answers have changed since " +
		"or it has other settings. " + remedy(then))
}

func placeWhy(s *snapshot.Server) string {
	switch {
	case s.Placement == snapshot.PlacementTop:
		return "The operator has put it at the top."
	case s.Placement == snapshot.PlacementSeeds:
		return "The list has the order of the operator's seeds."
	case s.Placement == snapshot.PlacementHostLimit:
		return "One IP address gets at most 3 of the first 50 places, and other ports of this one have them."
	case s.Placement == snapshot.PlacementPassword:
		return "It has a password, so it follows the open servers that have people."
	case s.Reason.IsSilent():
		return "It did not answer the crawler, so it follows servers that did."
	case s.Doubted:
		return "It has a sign, so it follows the others that answer."
	}
	return fmt.Sprintf("Its average of people is %.1f. Uptime decides ties.", float64(s.Popularity)/10)
}

// describeTags says what a server's sv_tags have decided, and gives the line that sets its mode and country.
func describeTags(s *snapshot.Server) string {
	tags := cmp.Or(s.Tags, &snapshot.Tags{})
	if tags.Unlisted {
		return ""
	}
	var sentences string
	for _, tag := range []struct{ what, given, used, unknown string }{
		{"mode", tags.Mode, s.GameMode, tags.UnknownMode}, {"country", tags.Country, s.Country, tags.UnknownCountry},
	} {
		switch {
		case tag.unknown != "":
			sentences += fmt.Sprintf("Its tag names the unknown %s %q, and changes nothing. ", tag.what, tag.unknown)
		case tag.given != "" && tag.given == tag.used:
			sentences += fmt.Sprintf("Its tag decides the %s. ", tag.what)
		case tag.given != "":
			sentences += fmt.Sprintf("The operator's setting wins over its tag for the %s. ", tag.what)
		}
	}
	line := strings.ToLower("mode:" + cmp.Or(s.GameMode, "Public") + ",country:" + cmp.Or(s.Country, "XX"))
	return sentences + fmt.Sprintf(`Its owner sets both in server.cfg, as in: sv_tags "%s". `, line) +
		"ReHLDS has that cvar since January 2024. Clients up to 2.5.3 read no modes or countries."
}
