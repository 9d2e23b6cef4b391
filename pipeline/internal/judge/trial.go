package judge

import (
	"net/netip"
	"slices"

	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A conviction is a verdict with the findings that it rests on.
type conviction struct {
	verdict *snapshot.Verdict
	grounds findings
	// copied is set if the server took another's players or name, which costs its seniority.
	copied bool
}

func (d *dossier) convictionOn(reason snapshot.Reason, grounds findings) *conviction {
	v := &snapshot.Verdict{Reason: reason, Evidence: grounds.sentence(), ConfirmedAt: d.now}
	for _, f := range grounds {
		v.Grounds = append(v.Grounds, f.Code)
		if f.Seen.Before(v.ConfirmedAt) {
			v.ConfirmedAt = f.Seen
		}
		if reason == snapshot.ReasonMirror {
			v.Original, _ = netip.ParseAddrPort(f.Other)
		}
	}
	// A snapshot of the first release has the words of a verdict, but not always its numbers.
	if last := d.lastVerdict; last != nil && last.Reason == reason && last.ConfirmedAt.Equal(v.ConfirmedAt) {
		v.Evidence = last.Evidence
	}
	return &conviction{verdict: v, grounds: grounds}
}

// convictable reports whether a server can still get a verdict in this crawl. The first that applies is kept.
func (d *dossier) convictable() bool { return d.answered() && !d.Exempt && d.conviction == nil }

func (d *dossier) convictOnProof(reason snapshot.Reason, code snapshot.SignalCode) {
	if f, ok := d.findings.get(code); ok && f.confirmed && d.convictable() {
		d.conviction = d.convictionOn(reason, findings{f})
	}
}

// A trial applies the rules that combine signals. It is held twice: on the confirmed signals, for the verdicts, and on
// all of them, to learn whom a later crawl may convict.
type trial struct {
	*inquiry
	onlyConfirmed bool
	convictions   map[*dossier]*conviction
}

func (in *inquiry) try(onlyConfirmed bool) *trial {
	t := &trial{in, onlyConfirmed, map[*dossier]*conviction{}}
	for _, ports := range in.hosts {
		t.convictSmallFarm(ports)
	}
	for _, group := range in.namesakes {
		t.convictNamesakes(group)
	}
	for _, d := range in.all {
		t.convictAlone(d)
	}
	for _, ports := range in.hosts {
		t.convictRestOfHost(ports)
	}
	return t
}

func (t *trial) convicted(d *dossier) bool { return d.conviction != nil || t.convictions[d] != nil }

// convict returns nil if the server has a verdict already, or cannot get one.
func (t *trial) convict(d *dossier, reason snapshot.Reason, grounds ...finding) *conviction {
	if !d.convictable() || t.convictions[d] != nil {
		return nil
	}
	t.convictions[d] = d.convictionOn(reason, grounds)
	return t.convictions[d]
}

func (t *trial) admits(f finding) bool { return f.confirmed || !t.onlyConfirmed }

// finding returns a server's signal, if it counts in this trial.
func (t *trial) finding(d *dossier, code snapshot.SignalCode) (finding, bool) {
	f, ok := d.findings.get(code)
	return f, ok && t.admits(f)
}

// signs returns a server's signs and proofs that count in this trial.
func (t *trial) signs(d *dossier) findings {
	return slices.DeleteFunc(d.findings.atLeast(weightSign), func(f finding) bool { return !t.admits(f) })
}

// convictAlone drops a server whose own answers prove that they are invented, or show signs of two unrelated kinds.
func (t *trial) convictAlone(d *dossier) {
	signs := t.signs(d)
	if len(signs) == 0 {
		return
	}
	kinds := 0
	for _, kind := range [...][2]snapshot.SignalCode{
		{snapshot.SignalSameTimes, snapshot.SignalFrozenTimes}, // hidden bots can show both
		{snapshot.SignalUnlistedPlayers, snapshot.SignalManySlots},
		{snapshot.SignalChanging},
	} {
		if signs.has(kind[:]...) {
			kinds++
		}
	}
	if kinds >= 2 || signs.has(snapshot.SignalFrozenRoster, snapshot.SignalCannedChallenge) {
		t.convict(d, snapshot.ReasonFake, signs...)
	}
}

// ruling sums a dossier up. inTrial is its conviction on confirmed signals, or nil; suspected is set if all its signals
// together would convict it.
func (d *dossier) ruling(inTrial *conviction, suspected bool) Ruling {
	r := Ruling{Memory: d.memory, LosesSeniority: d.copying && !d.guessed}
	all := d.findings
	if inTrial != nil {
		r.Fake, r.LosesSeniority = inTrial.verdict, inTrial.copied
		all = slices.Concat(all, order.Filter(inTrial.grounds, func(f finding) bool { return !all.has(f.Code) }))
	} else if d.conviction != nil {
		r.Fake = d.conviction.verdict
	}
	for _, f := range all {
		r.Signals = append(r.Signals, f.Signal)
		if f.remembered {
			r.Memory.Sightings = append(r.Memory.Sightings, f.Sighting)
		}
	}
	if r.Fake != nil || !d.answered() {
		return r
	}
	against := all.atLeast(weightHint)
	if len(against) > 0 {
		r.Remarks = against.sentence()
	}
	if !d.Exempt {
		r.Faults = len(against)
		r.OddRoster = all.has(snapshot.SignalSameTimes, snapshot.SignalFrozenTimes)
		r.Doubted = suspected || slices.ContainsFunc(all.atLeast(weightSign), func(f finding) bool { return !f.confirmed })
		r.Unjoinable = all.has(snapshot.SignalNoHandshake)
	}
	return r
}
