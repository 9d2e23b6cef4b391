// Package judge tells fakes from honest servers: it turns what was seen, and what the last crawl remembered, into rulings.
// It changes nothing that it is given, and uses no network, disk or clock. docs/fakes.md explains its rules.
package judge

import (
	"slices"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/snapshot"
)

// Thresholds are pipeline.Thresholds, which documents them.
type Thresholds struct {
	FarmPorts, CrowdedPorts, Namesakes, MaxSlots int
	MirrorLag, RecheckAfter                      time.Duration
}

// verdictLife is how long a verdict stands with no new evidence for it.
const verdictLife = 24 * time.Hour

// Judge returns a ruling for each subject, which must be in order of address. Dropping an honest server is the worse error, so it takes a proof or two signals.
func Judge(subjects []Subject, t *Thresholds, now time.Time) []Ruling {
	records := open(subjects)
	candidates := examineAll(records, t)
	hosts := groupByHost(candidates)
	for _, r := range candidates {
		if f := r.findings.get(snapshot.SignalImpossibleCount); f.present {
			r.convict(snapshot.ReasonImpossible, now, f)
		}
	}
	judgeLargeFarms(hosts, records, t, now)
	judgeMirrors(candidates, hosts, t, now)
	refuteMirrors(records, t, now)
	judgeSmallFarms(hosts, t, now)
	judgeNamesakes(candidates, hosts, t, now)
	for _, r := range candidates {
		judgeTwoMarks(r, now)
	}
	rulings := make([]Ruling, len(records))
	for i, r := range records {
		upholdVerdict(r, now)
		rulings[i] = r.ruling()
	}
	return rulings
}

// examineAll returns the records that can be judged, with the findings from their own answers.
func examineAll(records []*dossier, t *Thresholds) (candidates []*dossier) {
	for _, r := range records {
		if r.answered() {
			examine(r, t)
			candidates = append(candidates, r)
		}
	}
	return candidates
}

// convict gives r a verdict on the signals in grounds, unless it has one or is exempt.
func (r *dossier) convict(reason snapshot.Reason, now time.Time, grounds ...finding) (convicted bool) {
	if r.Fake != nil || r.Exempt {
		return false
	}
	r.Fake = &snapshot.Verdict{Reason: reason, Evidence: sentence(grounds), ConfirmedAt: now}
	for _, f := range grounds {
		// A circumstance explains a verdict, but only the server's own conduct can lift it.
		if f.weight > weightCircumstance {
			r.Fake.Grounds = append(r.Fake.Grounds, f.Code)
		}
	}
	return true
}

func sentence(grounds findings) string {
	clauses := make([]string, len(grounds))
	for i, f := range grounds {
		clauses[i] = f.evidence
	}
	return "It " + strings.Join(clauses, "; it ") + "."
}

func (r *dossier) signs() findings { return r.findings.atLeast(weightSign) }

// judgeTwoMarks drops a server whose own answers show two unrelated signs, of which one says that they are invented.
func judgeTwoMarks(r *dossier, now time.Time) {
	has := func(code snapshot.SignalCode) bool { return r.findings.get(code).present }
	// Hidden bots can show both, so they count as one.
	inventedRoster := has(snapshot.SignalSameTimes) || has(snapshot.SignalFrozenTimes)
	// A single change is a new map, which also empties the roster for a moment.
	restless := r.findings.get(snapshot.SignalChanging).Count > 1
	inflated := has(snapshot.SignalUnlistedPlayers) || has(snapshot.SignalManySlots)
	if inventedRoster && restless || inflated && (inventedRoster || restless) {
		r.convict(snapshot.ReasonFake, now, r.signs()...)
	}
}

// lastVerdict returns the last snapshot's verdict on r, if it is recent enough to stand.
func (r *dossier) lastVerdict(now time.Time) *snapshot.Verdict {
	if r.Before == nil || r.Before.Fake == nil || r.Exempt || now.Sub(r.Before.Fake.ConfirmedAt) >= verdictLife {
		return nil
	}
	return r.Before.Fake
}

// standingVerdict is the last verdict, unless the findings so far speak to all its grounds and refute one.
func (r *dossier) standingVerdict(now time.Time) *snapshot.Verdict {
	last := r.lastVerdict(now)
	if last == nil {
		return nil
	}
	someUnknown := slices.ContainsFunc(last.Grounds, func(code snapshot.SignalCode) bool { return r.findings.get(code) == unknown })
	someRefuted := slices.ContainsFunc(last.Grounds, func(code snapshot.SignalCode) bool { return !r.findings.get(code).present })
	if someRefuted && !someUnknown {
		return nil
	}
	return last
}

func upholdVerdict(r *dossier, now time.Time) {
	if last := r.standingVerdict(now); r.Fake == nil && last != nil {
		upheld := *last
		upheld.ConfirmedAt = slices.MinFunc([]time.Time{last.ConfirmedAt, now}, time.Time.Compare)
		r.Fake = &upheld
	}
}

func (r *dossier) ruling() Ruling {
	ruling := Ruling{Fake: r.Fake, LosesSeniority: r.demoted}
	for _, f := range r.findings.atLeast(weightCircumstance) {
		ruling.Signals = append(ruling.Signals, f.Signal)
	}
	if hints := r.findings.atLeast(weightHint); len(hints) > 0 {
		ruling.Remarks = sentence(hints)
		if !r.Exempt {
			ruling.Faults = len(hints)
			ruling.DoubtfulRoster = r.findings.get(snapshot.SignalSameTimes).present || r.findings.get(snapshot.SignalFrozenTimes).present
		}
	}
	return ruling
}
