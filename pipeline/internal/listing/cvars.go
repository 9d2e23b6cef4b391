package listing

import (
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/pipeline/internal/judge"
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
	return r.Cvars != nil && r.Cvars.Wants(cvar.Name) || r.blocks.findCvar(cvar) != nil
}

// CvarsWanted returns a digest of the settings behind WantsCvar.
func (r *Roll) CvarsWanted() string { return r.cvarsWanted }

func (r *Roll) digestWantedCvars() string {
	var wanted []string
	if r.Cvars != nil {
		wanted = r.Cvars.Names()
	}
	for i := range r.Blocks {
		if cvar := r.Blocks[i].Cvar; cvar != "" {
			wanted = append(wanted, "block "+cvar)
		}
	}
	slices.Sort(wanted)
	hash := fnv.New32a()
	hash.Write([]byte(strings.Join(wanted, "\x00")))
	return fmt.Sprintf("%08x", hash.Sum32())
}

// wantedAmong returns the cvars to remember. One blocked cvar is enough, and it cannot be crowded out.
func (r *Roll) wantedAmong(cvars []snapshot.Cvar) (wanted []snapshot.Cvar) {
	blocked := slices.IndexFunc(cvars, func(cvar snapshot.Cvar) bool { return r.blocks.findCvar(cvar) != nil })
	for i, cvar := range cvars {
		if i == blocked {
			wanted = append(wanted, cvar)
		} else if len(wanted) < maxRememberedCvars && r.Cvars != nil && r.Cvars.Wants(cvar.Name) {
			wanted = append(wanted, snapshot.Cvar{Name: cvar.Name, Value: phrase.Cut(cvar.Value, maxModeValueBytes)})
		}
	}
	return wanted
}

// needsRules reports whether a fit server's rules can change its mode or block it, and those remembered will not do.
func (r *Roll) needsRules(e *entry) bool {
	if at := r.cvarsAt(e, r.cvarsWanted); !at.IsZero() && sameRulesDay(e, at, r.started) {
		return false
	}
	return len(r.blocks.byCvar) > 0 ||
		r.Cvars != nil && r.Modes != nil && r.override(e.address).GameMode == "" && !r.matchText(e.seen.Info()).Decided
}

// sameRulesDay gives each server a day that starts at an hour of its own, which spreads the queries over the crawls.
func sameRulesDay(e *entry, a, b time.Time) bool {
	hash := fnv.New32a()
	hash.Write([]byte(e.address.String()))
	offset := time.Duration(float64(day) * float64(hash.Sum32()*2654435761) / math.MaxUint32)
	return a.Add(offset).Truncate(day).Equal(b.Add(offset).Truncate(day))
}

// cvarsAt returns when the remembered cvars were given, or zero if the server or the settings have changed since.
func (r *Roll) cvarsAt(e *entry, wanted string) time.Time {
	if !e.known() || e.before.Answer == nil || r.previous.CvarsWanted != wanted || !e.seen.Answered() {
		return time.Time{}
	}
	was, is := e.before.Answer, e.answer
	if !e.sameNameAsBefore() || !judge.SameName(was.Description, is.Description) || was.MaxPlayers != is.MaxPlayers || mapKind(was.Map) != mapKind(is.Map) {
		return time.Time{}
	}
	return e.before.Memory.CvarsAt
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
