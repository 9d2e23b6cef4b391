package pipeline

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/snapshot"
)

// Thresholds tune fake detection. docs/fakes.md explains the rules that use them.
type Thresholds struct {
	// FarmPorts answering on one IP address make a farm. From CrowdedPorts on, it takes a second signal.
	FarmPorts, CrowdedPorts int
	// Namesakes is how many addresses with one name are many.
	Namesakes int
	// MaxSlots is the most visible slots that raise no suspicion.
	MaxSlots int
	// MirrorLag is how old a copy of a roster can be and still be recognised.
	MirrorLag time.Duration
	// RecheckAfter is the wait before a suspect is asked again. Servers cache their answers, so give at least a second.
	RecheckAfter time.Duration
}

// verdictLife is how long a verdict stands with no new evidence for it.
const verdictLife = day

// judge drops the fakes. Dropping an honest server is the worse error, so it takes a proof or two signals.
func judge(records []*record, t *Thresholds, now time.Time) {
	candidates := examineAll(records, t)
	hosts := groupByHost(candidates)
	for _, r := range candidates {
		if f := r.findings.get(codeImpossible); f.present {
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
	for _, r := range records {
		upholdVerdict(r, now)
		publishFindings(r)
	}
}

// examineAll returns the records that can be judged, with the findings from their own answers.
func examineAll(records []*record, t *Thresholds) (candidates []*record) {
	for _, r := range records {
		if r.fit && !r.barred {
			examine(r, t)
			candidates = append(candidates, r)
		}
	}
	return candidates
}

// convict gives r a verdict on the signals in grounds, unless it has one or is exempt.
func (r *record) convict(reason snapshot.Reason, now time.Time, grounds ...finding) (convicted bool) {
	if r.Fake != nil || r.exempt() {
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

func (r *record) marks() findings { return r.findings.atLeast(weightMark) }

// judgeTwoMarks drops a server whose own answers show two unrelated marks, of which one says that they are invented.
func judgeTwoMarks(r *record, now time.Time) {
	has := func(code snapshot.SignalCode) bool { return r.findings.get(code).present }
	// Hidden bots can show both, so they count as one.
	inventedRoster := has(codeSameTimes) || has(codeFrozenTimes)
	// A single change is a new map, which also empties the roster for a moment.
	restless := r.findings.get(codeChanging).Count > 1
	inflated := has(codeUnlistedPlayers) || has(codeManySlots)
	if inventedRoster && restless || inflated && (inventedRoster || restless) {
		r.convict(snapshot.ReasonFake, now, r.marks()...)
	}
}

// lastVerdict returns the last snapshot's verdict on r, if it is recent enough to stand.
func (r *record) lastVerdict(now time.Time) *snapshot.Verdict {
	if r.before == nil || r.before.Fake == nil || r.exempt() || now.Sub(r.before.Fake.ConfirmedAt) >= verdictLife {
		return nil
	}
	return r.before.Fake
}

// standingVerdict is the last verdict, unless the findings so far speak to all its grounds and refute one.
func (r *record) standingVerdict(now time.Time) *snapshot.Verdict {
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

func upholdVerdict(r *record, now time.Time) {
	if last := r.standingVerdict(now); r.Fake == nil && last != nil {
		upheld := *last
		upheld.ConfirmedAt = notAfter(last.ConfirmedAt, now)
		r.Fake = &upheld
	}
}

func publishFindings(r *record) {
	for _, f := range r.findings.atLeast(weightCircumstance) {
		r.Signals = append(r.Signals, f.Signal)
	}
	switch hints := r.findings.atLeast(weightHint); {
	case r.barred || r.answered() && !r.fit:
	case r.Fake == nil && len(hints) > 0 && r.exempt():
		r.Evidence += " " + sentence(hints) + " The operator has exempted it from fake detection."
	case r.Fake == nil && len(hints) > 0:
		r.Evidence += " " + sentence(hints) + " That lowers its rank."
	case r.Fake == nil:
	case r.before != nil && r.before.Fake != nil && r.Fake.ConfirmedAt.Equal(r.before.Fake.ConfirmedAt):
		r.leaveOut(r.Fake.Reason, fmt.Sprintf("%s That was found at %s, and nothing has shown otherwise since.", r.Fake.Evidence, phrase.Time(r.Fake.ConfirmedAt)))
	default:
		r.leaveOut(r.Fake.Reason, r.Fake.Evidence)
	}
}
