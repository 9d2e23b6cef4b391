package listing

import (
	"cmp"
	"fmt"
	"net/netip"
	"time"

	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/pipeline/internal/judge"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A Decision is the outcome of a crawl.
type Decision struct {
	Snapshot *snapshot.Snapshot
	// Refusal wraps ErrEmpty or ErrCollapsed if the snapshot must not replace the last one.
	Refusal  error
	Warnings []error
}

// Decide turns an observation into the next snapshot.
func Decide(seen *observation.Observation, settings *Settings) *Decision {
	r, now := NewRoll(seen, settings), seen.Ended
	entries := r.join(seen.Servers)
	rulings := r.judge(entries, now)
	servers := make([]snapshot.Server, len(entries))
	for i := range entries {
		servers[i], _ = r.describe(&entries[i], rulings[i], now)
	}
	listed := rank(servers, entries, rulings, now)
	listed = cutOverflow(servers, listed)
	sources := r.account(servers, now)
	next := r.assemble(trim(arrange(servers, listed), maxServerBytes), sources, now)

	d := &Decision{Snapshot: next, Refusal: r.refuseEmpty(next, entries)}
	if d.Refusal == nil {
		next.Baseline, d.Warnings, d.Refusal = r.guard(next, entries)
	}
	return d
}

// Explain returns what Decide makes of one address on the roll, and a phrase for what gave its mode.
func Explain(seen *observation.Observation, settings *Settings, address netip.AddrPort) (server snapshot.Server, modeWhy string) {
	r := NewRoll(seen, settings)
	entries, i := r.join(seen.Servers), r.index(address)
	return r.describe(&entries[i], r.judge(entries, seen.Ended)[i], seen.Ended)
}

// judge returns a ruling for each entry. Those that were not judged share an empty one.
func (r *Roll) judge(entries []entry, now time.Time) []*judge.Ruling {
	rulings, none := make([]*judge.Ruling, len(entries)), &judge.Ruling{}
	for i := range rulings {
		rulings[i] = none
	}
	if r.Fakes != nil {
		subjects, places := r.subjects(entries, now)
		judged := judge.Judge(subjects, r.Fakes, now)
		for i, place := range places {
			rulings[place] = &judged[i]
		}
	}
	return rulings
}

// subjects returns the servers that have ever answered, and each one's place among the entries.
func (r *Roll) subjects(entries []entry, now time.Time) (subjects []judge.Subject, places []int) {
	for i := range entries {
		e := &entries[i]
		if !e.known() && !e.seen.Answered() {
			continue
		}
		subject := judge.Subject{
			Address: e.address, Before: e.before, SeniorSince: e.seniorSince(now),
			Exempt: r.Overrides[e.address].exempt(), Blocked: e.blockedByOperator(), Seeded: e.origin == observation.OriginOperator,
		}
		if e.fit && e.bar == nil {
			subject.Seen = e.seen
		}
		subjects, places = append(subjects, subject), append(places, i)
	}
	return subjects, places
}

// describe returns an entry as the snapshot holds it, and a phrase for what gave its mode.
func (r *Roll) describe(e *entry, ruling *judge.Ruling, now time.Time) (s snapshot.Server, modeWhy string) {
	override := r.Overrides[e.address]
	s = r.remember(e, now)
	s.Reason, s.Evidence = r.status(e, &s, ruling, now)
	s.Listed, s.Signals, s.Fake = s.Reason.IsListed(), ruling.Signals, ruling.Fake
	if ruling.LosesSeniority {
		s.SeniorSince = now
	}
	switch {
	case s.Reason == snapshot.ReasonOK:
		s.LastOK = now
	case e.blockedByOperator():
		// The guard takes it off the baseline now, and must not do so again.
		s.LastOK = time.Time{}
	}
	if e.bar != nil {
		s.BlockedBy = e.bar.list
	}

	mode := r.classify(e)
	s.GameMode, s.CvarMode, modeWhy = mode.name, mode.fromCvars, mode.why
	if override.GameMode != "" {
		s.GameMode, modeWhy = override.GameMode, "the operator's configuration"
	}
	s.Country = cmp.Or(override.Country, r.locate(e, s.Listed))
	return s, modeWhy
}

// status returns why an entry is or is not listed. history is what remember made of it.
func (r *Roll) status(e *entry, history *snapshot.Server, ruling *judge.Ruling, now time.Time) (snapshot.Reason, string) {
	const answered = "It answered as a Counter-Strike 1.6 server."
	switch fake := ruling.Fake; {
	case e.bar != nil:
		return e.bar.reason, e.bar.evidence
	case e.seen.Answered() && !e.fit:
		return unfit(e.seen.Info())
	case fake != nil && e.before != nil && e.before.Fake != nil && fake.ConfirmedAt.Equal(e.before.Fake.ConfirmedAt):
		return fake.Reason, fmt.Sprintf("%s That was found at %s, and nothing has shown otherwise since.", fake.Evidence, phrase.Time(fake.ConfirmedAt))
	case fake != nil:
		return fake.Reason, fake.Evidence
	case !e.seen.Answered():
		return r.silence(e, history, now)
	case ruling.Remarks == "":
		return snapshot.ReasonOK, answered
	case r.Overrides[e.address].exempt():
		return snapshot.ReasonOK, answered + " " + ruling.Remarks + " The operator has exempted it from fake detection."
	}
	return snapshot.ReasonOK, answered + " " + ruling.Remarks + " That lowers its rank."
}

// silence is status for a server that did not answer.
func (r *Roll) silence(e *entry, history *snapshot.Server, now time.Time) (snapshot.Reason, string) {
	what := "It did not answer"
	switch {
	case e.seen == nil:
	case e.seen.Banned:
		what = "It replied only that the crawler's address is banned"
	case e.seen.Fault != "":
		what = fmt.Sprintf("It did not answer (%s)", e.seen.Fault)
	}
	switch {
	case r.Overrides[e.address].Pin:
		return snapshot.ReasonPinned, what + ", but the operator has pinned it."
	case e.known() && e.before.Listed && now.Sub(history.MissingSince) < r.Grace:
		return snapshot.ReasonGrace, fmt.Sprintf("%s, and stays listed until %s.", what, phrase.Time(history.MissingSince.Add(r.Grace)))
	case e.known():
		return snapshot.ReasonSilent, fmt.Sprintf("%s; it last did at %s.", what, phrase.Time(history.LastSeen))
	}
	return snapshot.ReasonSilent, what + "."
}
