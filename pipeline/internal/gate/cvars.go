package gate

import (
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A server's rules are the largest answer, and seldom change. So the few cvars that matter are remembered, and the
// rules are asked for about once a day.

// Of one server's cvars, only this much is remembered.
const (
	maxRememberedCvars = 32
	maxModeValueBytes  = 64
)

// WantsCvar reports whether a cvar can name a mode, or is blocked.
func (r *Roll) WantsCvar(cvar snapshot.Cvar) bool {
	return r.Modes.Cvars != nil && r.Modes.Cvars.Wants(cvar.Name) || r.blocks.findCvar(cvar) != nil
}

// WithoutSecret returns a cvar as it may be stored. If its name suggests a secret, all that stays of its value is
// whether a block matched it.
func (r *Roll) WithoutSecret(cvar snapshot.Cvar) snapshot.Cvar {
	switch {
	case !observation.SuggestsSecret(cvar.Name):
	case r.blocks.findCvar(cvar) != nil:
		cvar.Value = observation.Withheld
	default:
		cvar.Value = ""
	}
	return cvar
}

// BlocksByCvar reports whether any block needs the servers' rules.
func (r *Roll) BlocksByCvar() bool { return len(r.blocks.byCvar) > 0 }

func (r *Roll) digestWantedCvars() string {
	var wanted []string
	if r.Modes.Cvars != nil {
		wanted = r.Modes.Cvars.Names()
	}
	for _, blocks := range r.blocks.byCvar {
		for _, block := range blocks {
			wanted = append(wanted, "block "+block.Cvar)
		}
	}
	slices.Sort(wanted)
	hash := fnv.New32a()
	hash.Write([]byte(strings.Join(wanted, "\x00")))
	return fmt.Sprintf("%08x", hash.Sum32())
}

// Cvars returns those of a server's cvars that matter: today's, or else the remembered ones that still apply.
func (r *Roll) Cvars(c *Candidate) (wanted []snapshot.Cvar) {
	var all []snapshot.Cvar
	// A new name may be a new owner's, with other mods. But it is no way round a block.
	onlyBlocked := false
	if c.Seen != nil && c.Seen.Rules != nil {
		all = c.Seen.Rules.Cvars
	} else if c.Before.Answered() && len(c.Before.Answer.Cvars) > 0 {
		all, onlyBlocked = c.Before.Answer.Cvars, c.Seen.Answered() && !c.KeptName()
	}
	// One blocked cvar is enough, and it cannot be crowded out.
	blocked := slices.IndexFunc(all, func(cvar snapshot.Cvar) bool { return r.blocks.findCvar(cvar) != nil })
	for i, cvar := range all {
		namesMode := !onlyBlocked && r.Modes.Cvars != nil && r.Modes.Cvars.Wants(cvar.Name)
		if i == blocked {
			wanted = append(wanted, r.WithoutSecret(cvar))
		} else if namesMode && len(wanted) < maxRememberedCvars {
			cvar.Value = phrase.Cut(cvar.Value, maxModeValueBytes)
			wanted = append(wanted, r.WithoutSecret(cvar))
		}
	}
	return wanted
}

// CvarsAt returns when the remembered cvars were given, or zero if the server or the settings have changed since.
func (r *Roll) CvarsAt(c *Candidate) time.Time {
	if !c.Before.Answered() || c.Before.Answer.CvarsAt.IsZero() || !c.Seen.Answered() {
		return time.Time{}
	}
	was, is := c.Before.Info, c.Info()
	if r.Previous.CvarsWanted != r.CvarsWanted || !c.KeptName() ||
		!sameButForNumbers(was.Description, is.Description) ||
		was.MaxPlayers != is.MaxPlayers || mapKind(was.Map) != mapKind(is.Map) {
		return time.Time{}
	}
	return c.Before.Answer.CvarsAt
}

// needsRules reports whether a server's rules can change its mode or block it, and those remembered will not do.
func (r *Roll) needsRules(c *Candidate) bool {
	if at := r.CvarsAt(c); !at.IsZero() && sameRulesDay(c, at, r.started) {
		return false
	}
	return r.BlocksByCvar() || r.Modes.Cvars != nil && r.Modes.Rules != nil && c.Override.GameMode == "" &&
		!r.Modes.MatchText(c.Seen.Info).Decided
}

// sameRulesDay gives each server a day that starts at an hour of its own, which spreads the queries over the crawls.
func sameRulesDay(c *Candidate, a, b time.Time) bool {
	hash := fnv.New32a()
	hash.Write([]byte(c.Address.String()))
	offset := time.Duration(float64(day) * float64(hash.Sum32()*2654435761) / math.MaxUint32)
	return a.Add(offset).Truncate(day).Equal(b.Add(offset).Truncate(day))
}

// mapKind returns the prefix by which servers load plugins for some maps only. The game's own prefixes are one kind.
func mapKind(name string) string {
	switch prefix, _, _ := strings.Cut(strings.ToLower(name), "_"); prefix {
	case "de", "cs", "as":
		return ""
	default:
		return prefix
	}
}

// KeptName reports whether a server that answered has the name that it had in the last snapshot, numbers aside.
// It compares the bytes that were sent, because all letters of Windows-1251 look alike once they are replaced.
func (c *Candidate) KeptName() bool {
	if !c.Before.Answered() {
		return false
	}
	if was := c.Before.Answer.RawName; len(was) > 0 {
		return sameButForNumbers(string(was), c.Seen.Info.Text().Name)
	}
	return sameButForNumbers(c.Before.Name, c.Seen.Info.Name)
}

// sameButForNumbers ignores the clocks and scores that plugins put into names.
func sameButForNumbers(a, b string) bool {
	pieces := func(text string) []string { return strings.FieldsFunc(text, unicode.IsDigit) }
	return a == b || slices.Equal(pieces(a), pieces(b))
}
