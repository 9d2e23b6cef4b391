package judge

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A weight says what a signal can do.
type weight uint8

const (
	// A circumstance is true of many honest servers. It only breaks ties in the order.
	weightCircumstance weight = iota
	// A hint lowers the rank.
	weightHint
	// A mark lowers the rank, and drops a server when a second signal agrees.
	weightSign
	// A proof drops a server.
	weightProof
)

// A finding is a signal that was looked for in real answers. Where there were none, there is no finding.
type finding struct {
	snapshot.Signal
	present  bool
	weight   weight
	evidence string // completes "It ..."
}

func found(w weight, code snapshot.SignalCode, count, of int, format string, args ...any) finding {
	return finding{snapshot.Signal{Code: code, Count: count, Of: of}, true, w, fmt.Sprintf(format, args...)}
}

func refuted(code snapshot.SignalCode) finding { return finding{Signal: snapshot.Signal{Code: code}} }

var unknown finding

type findings []finding

func (all findings) get(code snapshot.SignalCode) finding {
	if i := slices.IndexFunc(all, func(f finding) bool { return f.Code == code }); i >= 0 {
		return all[i]
	}
	return unknown
}

// atLeast returns the signals that are present and weigh w or more.
func (all findings) atLeast(w weight) (some findings) {
	for _, f := range all {
		if f.present && f.weight >= w {
			some = append(some, f)
		}
	}
	return some
}

// note keeps a finding. A refutation is kept only while there is a verdict that it could lift.
func (r *dossier) note(f finding) {
	if f.present || f != unknown && r.Before != nil && r.Before.Fake != nil {
		r.findings = append(r.findings, f)
	}
}

// examine looks for the signals that a server's own answers can show.
func examine(r *dossier, t *Thresholds) {
	r.findings = nil
	for _, signal := range [...]func(*dossier, *Thresholds) finding{
		impossibleCount, unlistedPlayers, sameTimes, frozenTimes, changing, manySlots, roundTimes, overfull, sortTrick,
	} {
		r.note(signal(r, t))
	}
}

func impossibleCount(r *dossier, _ *Thresholds) finding {
	most := 0
	for _, l := range r.Seen.Looks {
		most = max(most, l.Info.Players)
	}
	if roster := r.roster(); roster != nil {
		most = max(most, roster.Size)
	}
	if most > engineSlots {
		return found(weightProof, snapshot.SignalImpossibleCount, most, engineSlots, "reports %d players, and the engine holds %d", most, engineSlots)
	}
	return refuted(snapshot.SignalImpossibleCount)
}

// withoutRoster is the finding of a signal about the roster when there is none: an empty server has nothing to invent.
func withoutRoster(r *dossier, code snapshot.SignalCode) finding {
	if r.info().Players == 0 {
		return refuted(code)
	}
	return unknown
}

func unlistedPlayers(r *dossier, _ *Thresholds) finding {
	const leastClaim, leastGap = 3, 8
	roster := r.roster()
	if roster == nil {
		return withoutRoster(r, snapshot.SignalUnlistedPlayers)
	}
	if claim := r.claimedHumans(); roster.Size == 0 && claim >= leastClaim || claim-roster.Size >= leastGap {
		return found(weightSign, snapshot.SignalUnlistedPlayers, roster.Size, claim, "claims %d players and lists %d", claim, roster.Size)
	}
	return refuted(snapshot.SignalUnlistedPlayers)
}

// nearlyAllPeople reports whether count seats are, after the bots, at least the given number and four in five.
func nearlyAllPeople(r *dossier, roster *observation.Roster, count, least int) bool {
	count -= r.bots()
	return count >= least && 5*count >= 4*(len(roster.Seats)-r.bots())
}

func sameTimes(r *dossier, _ *Thresholds) finding {
	roster := r.roster()
	if roster == nil {
		return withoutRoster(r, snapshot.SignalSameTimes)
	}
	most := mostAtOneTime(roster.Seats)
	if nearlyAllPeople(r, roster, most, 3) {
		return found(weightSign, snapshot.SignalSameTimes, most, roster.Size, "gives %d of %d players the same connection time", most, roster.Size)
	}
	return refuted(snapshot.SignalSameTimes)
}

func frozenTimes(r *dossier, _ *Thresholds) finding {
	var first, last *observation.Roster
	for _, l := range r.Seen.Looks {
		if first == nil {
			first = l.Roster
		} else if l.Roster != nil {
			last = l.Roster
		}
	}
	if last == nil {
		return withoutRoster(r, snapshot.SignalFrozenTimes)
	}
	frozen := 0
	for _, s := range last.Seats {
		if slices.Contains(first.Seats, s) {
			frozen++
		}
	}
	if nearlyAllPeople(r, last, frozen, 2) {
		return found(weightSign, snapshot.SignalFrozenTimes, frozen, last.Size, "gives %d of %d players connection times that stand still", frozen, last.Size)
	}
	return refuted(snapshot.SignalFrozenTimes)
}

// Plugins put the score or the time left into honest names.
var scoreOrClock = regexp.MustCompile(`\d+ ?: ?\d+`)

func changing(r *dossier, _ *Thresholds) finding {
	if len(r.Seen.Looks) < 2 {
		return unknown
	}
	// One new map is what every server has now and then.
	changes, w := 0, weightHint
	for i, l := range r.Seen.Looks[1:] {
		was, is := r.Seen.Looks[i].Info, l.Info
		renamed := was.Name != is.Name && scoreOrClock.ReplaceAllString(was.Name, "") != scoreOrClock.ReplaceAllString(is.Name, "")
		if renamed || was.Map != is.Map {
			changes++
		}
		if renamed || changes > 1 {
			w = weightSign
		}
	}
	if changes > 0 {
		return found(w, snapshot.SignalChanging, changes, len(r.Seen.Looks)-1, "changed its name or map in %d of %d queries seconds apart", changes, len(r.Seen.Looks)-1)
	}
	return refuted(snapshot.SignalChanging)
}

func manySlots(r *dossier, t *Thresholds) finding {
	if slots := r.info().MaxPlayers; slots > t.MaxSlots {
		return found(weightSign, snapshot.SignalManySlots, slots, engineSlots, "shows %d slots, and the engine has %d", slots, engineSlots)
	}
	return refuted(snapshot.SignalManySlots)
}

func roundTimes(r *dossier, _ *Thresholds) finding {
	roster := r.roster()
	if roster == nil {
		return withoutRoster(r, snapshot.SignalRoundTimes)
	}
	round := 0
	for _, s := range roster.Seats {
		if s.Connected%time.Second == 0 {
			round++
		}
	}
	if nearlyAllPeople(r, roster, round, 3) {
		return found(weightHint, snapshot.SignalRoundTimes, round, roster.Size, "gives %d of %d players a connection time in whole seconds", round, roster.Size)
	}
	return refuted(snapshot.SignalRoundTimes)
}

// overfull is only a circumstance, because reserved slots are hidden the same way.
func overfull(r *dossier, _ *Thresholds) finding {
	if info := r.info(); info.Players > info.MaxPlayers {
		return found(weightCircumstance, snapshot.SignalOverfull, info.Players, info.MaxPlayers, "reports %d players in %d slots", info.Players, info.MaxPlayers)
	}
	return refuted(snapshot.SignalOverfull)
}

func sortTrick(r *dossier, _ *Thresholds) finding {
	if name := r.info().Name; name != "" && name[0] < ' ' {
		return found(weightHint, snapshot.SignalSortTrick, int(name[0]), 0, "starts its name with a control character, which sorts first")
	}
	return refuted(snapshot.SignalSortTrick)
}
