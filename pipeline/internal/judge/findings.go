package judge

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A weight says what a signal can do.
type weight uint8

const (
	// A circumstance is true of many honest servers. By itself it only breaks ties in the order.
	weightCircumstance weight = iota
	// A hint lowers the rank.
	weightHint
	// A sign lowers the rank, and drops a server when a second signal agrees.
	weightSign
	// A proof drops a server.
	weightProof
)

// A finding is a signal that stands against a server: found today, or remembered and not refuted.
type finding struct {
	snapshot.Sighting
	// confirmed is unset while a cache, a map change or a lost packet may be its cause.
	confirmed bool
	// remembered is set if the next crawl is to know of it.
	remembered bool
}

func (f finding) weight() weight {
	switch f.Code {
	case snapshot.SignalImpossibleCount, snapshot.SignalFarm, snapshot.SignalMirror, snapshot.SignalSameEngine,
		snapshot.SignalRedirect, snapshot.SignalCannedChallenge, snapshot.SignalFrozenRoster:
		return weightProof
	case snapshot.SignalUnlistedPlayers, snapshot.SignalSameTimes, snapshot.SignalFrozenTimes, snapshot.SignalManySlots, snapshot.SignalSameFreeSlots:
		return weightSign
	case snapshot.SignalChanging:
		// One change is a new map, which every server has now and then.
		if f.Count > 1 {
			return weightSign
		}
		return weightHint
	case snapshot.SignalRoundTimes, snapshot.SignalSortTrick, snapshot.SignalSignpost, snapshot.SignalNoHandshake:
		return weightHint
	}
	return weightCircumstance
}

// confirms reports whether a sighting is beyond what a cache, a map change or a lost packet can produce.
func confirms(s snapshot.Sighting) bool {
	switch s.Code {
	case snapshot.SignalUnlistedPlayers, snapshot.SignalSameTimes, snapshot.SignalChanging, snapshot.SignalSameFreeSlots, snapshot.SignalNoLife:
		return s.Seen.Sub(s.Since) >= confirmAfter
	case snapshot.SignalRedirect:
		return s.Count > 1
	}
	return true
}

// fact returns a signal that needs no confirming and no memory, because every answer to A2S_INFO shows or refutes it.
func (d *dossier) fact(code snapshot.SignalCode, count, of int) finding {
	return finding{Sighting: snapshot.Sighting{Signal: snapshot.Signal{Code: code, Count: count, Of: of}, Since: d.now, Seen: d.now}, confirmed: true}
}

func (d *dossier) noteFact(code snapshot.SignalCode, count, of int) {
	d.findings = append(d.findings, d.fact(code, count, of))
}

// noteDoubt notes a signal that has an innocent cause at hand, and so can never be confirmed.
func (d *dossier) noteDoubt(code snapshot.SignalCode, count, of int) {
	f := d.fact(code, count, of)
	f.confirmed = false
	d.findings = append(d.findings, f)
}

// noteSighting notes a signal that the next crawl is to know of. It carries on the last crawl's sighting of the same.
func (d *dossier) noteSighting(s snapshot.Sighting) {
	s.Since, s.Seen = d.now, d.now
	if last, ok := d.lastSighting(s.Code); ok {
		s.Since = last.Since
	}
	d.findings = append(d.findings, finding{Sighting: s, confirmed: confirms(s), remembered: true})
}

// noteUnlessNewMap is noteSighting for a signal that a map change can produce. If the server may have just changed its map,
// today does not confirm the last crawl: a schedule can meet the change of a 30-minute map again and again, though not for long.
func (d *dossier) noteUnlessNewMap(s snapshot.Sighting, newMap bool) {
	const longestCoincidence = 6 * time.Hour
	last, seenBefore := d.lastSighting(s.Code)
	if d.noteSighting(s); newMap && seenBefore && !confirms(last) && d.now.Sub(last.Since) < longestCoincidence {
		f := &d.findings[len(d.findings)-1]
		f.Seen, f.confirmed = last.Seen, false
	}
}

func sighting(code snapshot.SignalCode, count, of int) snapshot.Sighting {
	return snapshot.Sighting{Signal: snapshot.Signal{Code: code, Count: count, Of: of}}
}

// carry keeps the last crawl's sightings of signals that today's answers neither show nor refute.
func (d *dossier) carry(codes ...snapshot.SignalCode) {
	for _, code := range codes {
		if last, ok := d.lastSighting(code); ok && d.now.Sub(last.Seen) < evidenceLife {
			d.findings = append(d.findings, finding{Sighting: last, confirmed: confirms(last), remembered: true})
		}
	}
}

func (d *dossier) lastSighting(code snapshot.SignalCode) (snapshot.Sighting, bool) {
	i := slices.IndexFunc(d.lastSightings, func(s snapshot.Sighting) bool { return s.Code == code })
	if i < 0 {
		return snapshot.Sighting{}, false
	}
	last := d.lastSightings[i]
	last.Since, last.Seen = order.NotAfter(last.Since, d.now), order.NotAfter(last.Seen, d.now)
	return last, true
}

type findings []finding

func (all findings) get(code snapshot.SignalCode) (finding, bool) {
	for i := range all {
		if all[i].Code == code {
			return all[i], true
		}
	}
	return finding{}, false
}

// has reports whether any of the codes is among the findings.
func (all findings) has(codes ...snapshot.SignalCode) bool {
	return slices.ContainsFunc(all, func(f finding) bool { return slices.Contains(codes, f.Code) })
}

func (all findings) hasConfirmed(codes ...snapshot.SignalCode) bool {
	return slices.ContainsFunc(all, func(f finding) bool { return f.confirmed && slices.Contains(codes, f.Code) })
}

// atLeast returns a new slice of the findings that weigh w or more.
func (all findings) atLeast(w weight) (some findings) {
	for _, f := range all {
		if f.weight() >= w {
			some = append(some, f)
		}
	}
	return some
}

func (all findings) sentence() string {
	clauses := make([]string, len(all))
	for i, f := range all {
		clauses[i] = f.clause()
	}
	return "It " + strings.Join(clauses, "; it ") + "."
}

// clause completes "It ...".
func (f finding) clause() string {
	switch f.Code {
	case snapshot.SignalImpossibleCount:
		return fmt.Sprintf("reports %d players, and the engine holds %d", f.Count, f.Of)
	case snapshot.SignalRedirect:
		return fmt.Sprintf("answers a join by sending the player to %q", f.Other)
	case snapshot.SignalCannedChallenge:
		return "gives the fixed challenge of a known fake server program"
	case snapshot.SignalFrozenRoster:
		return fmt.Sprintf("has given its %d players the same connection times for %d minutes", f.Count, f.Of)
	case snapshot.SignalUnlistedPlayers:
		return fmt.Sprintf("claims %d players and lists %d", f.Of, f.Count)
	case snapshot.SignalSameTimes:
		return fmt.Sprintf("gives %d of %d players the same connection time", f.Count, f.Of)
	case snapshot.SignalFrozenTimes:
		return fmt.Sprintf("gives %d of %d players connection times that stand still", f.Count, f.Of)
	case snapshot.SignalChanging:
		return fmt.Sprintf("changed its name or map in %d of %d queries seconds apart", f.Count, f.Of)
	case snapshot.SignalManySlots:
		return fmt.Sprintf("shows %d slots, and the engine has %d", f.Count, f.Of)
	case snapshot.SignalNoHandshake:
		return "answers queries, but not the first step of joining"
	case snapshot.SignalRoundTimes:
		return fmt.Sprintf("gives %d of %d players a connection time in whole seconds", f.Count, f.Of)
	case snapshot.SignalSortTrick:
		return "starts its name with a control character, which sorts first"
	case snapshot.SignalSignpost:
		return "has a name that points to another IP address"
	case snapshot.SignalMirror:
		return fmt.Sprintf("shows %d of the %d players of %s, with the same connection times", f.Count, f.Of, f.Other)
	case snapshot.SignalSameEngine:
		return fmt.Sprintf("is the same server as %s: both have one challenge or Steam id, and the same name, map and counts", f.Other)
	case snapshot.SignalFarm:
		return fmt.Sprintf("is one of %d servers on one IP address, more than any honest host runs", f.Count)
	case snapshot.SignalCrowdedHost:
		return fmt.Sprintf("is one of %d servers on one IP address, most of which look fake", f.Count)
	case snapshot.SignalSharedName:
		return fmt.Sprintf("is one of %d servers with this name, many of which look fake", f.Count)
	case snapshot.SignalSameFreeSlots:
		return fmt.Sprintf("has the same number of free slots as %d of the %d servers on its IP address, whatever their size", f.Count, f.Of)
	case snapshot.SignalRepeatedNames:
		return fmt.Sprintf("is one of %d servers on one IP address that repeat a few names (%d in all)", f.Count, f.Of)
	case snapshot.SignalSortTrickHost:
		return fmt.Sprintf("is one of %d among %d servers on one IP address that start their names with a control character", f.Count, f.Of)
	case snapshot.SignalConvictedHost:
		return fmt.Sprintf("is on an IP address where %d of %d servers are fakes", f.Count, f.Of)
	case snapshot.SignalNoLife:
		return "has shown no people and no challenge of its own"
	}
	return "shows the signal " + string(f.Code)
}
