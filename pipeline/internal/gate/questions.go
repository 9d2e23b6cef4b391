package gate

import (
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/rules"
)

// Modes are the rules that give a game mode. Each may be nil.
type Modes struct {
	Rules, Extra *rules.Set
	Cvars        *rules.Cvars
}

// MatchText applies the rules to a server's name, map and description. The extra rules win where they match.
func (m Modes) MatchText(info *observation.Info) rules.Match {
	if m.Extra != nil {
		if match := m.Extra.Match(info.Text()); match.Decided {
			match.Why = "extra " + match.Why
			return match
		}
	}
	return m.Rules.Match(info.Text())
}

// Questions are what to ask a server after A2S_INFO.
type Questions struct{ Players, Rules, Handshake bool }

// MayBeFarm reports whether a host has so many ports on the roll that their questions must wait for all their answers.
func (r *Roll) MayBeFarm(ports int) bool {
	return r.Fakes != nil && !r.AskAll && !r.InfoOnly && ports >= r.Fakes.FarmPorts
}

// Playable reports whether an answer to A2S_INFO is that of a server that may be listed.
func (r *Roll) Playable(c Candidate, seen *observation.Server) bool {
	c.Seen = seen
	return seen.Answered() && r.barAnswer(&c) == nil
}

// Questions returns those whose answers can change a verdict, a mode or a place. The server has answered A2S_INFO.
// hostPorts is how many ports of its host are playable, or 0 if the host is too small to be a farm.
func (r *Roll) Questions(c Candidate, seen *observation.Server, hostPorts int) Questions {
	c.Seen = seen
	all := Questions{Players: seen.Info.Players > 0, Rules: true, Handshake: true}
	tooMany := r.Fakes != nil &&
		(seen.Info.Players > observation.MaxSeats || hostPorts >= r.Fakes.FarmPorts && !c.Before.HadPeople)
	switch {
	case r.InfoOnly || barGame(seen.Info) != nil:
		return Questions{}
	case r.AskAll:
		return all
	case tooMany && !c.Override.Exempt:
		return Questions{}
	}
	all.Rules = r.needsRules(&c)
	// Of the blocked, only a server that is blocked for a cvar can show that it should not be.
	if bar := r.barAnswer(&c); bar != nil && (!all.Rules || !bar.byCvar) {
		return Questions{}
	}
	return all
}
