package listing

import (
	"cmp"
	"time"

	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/pipeline/internal/judge"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// An entry is a candidate with today's answers.
type entry struct {
	candidate
	// seen is nil if it was not asked.
	seen *observation.Server
	// fit is set if it answered as a server that the client can join.
	fit bool
	// witnessed is nil unless it gave no answer here and a witness lists it.
	witnessed *witnessed
	// answer is today's, or else the witness's, or else the remembered one, or nil.
	answer *snapshot.Answer
	// cvars are today's, or else the remembered ones that still apply.
	cvars []snapshot.Cvar
}

// join sets the servers that were asked beside their candidates. Answers from an address that is barred today are ignored.
func (r *Roll) join(servers []*observation.Server) []entry {
	entries, testimonies := make([]entry, len(r.candidates)), r.testimonies()
	for i, c := range r.candidates {
		for len(servers) > 0 && servers[0].Address.Compare(c.address) < 0 {
			servers = servers[1:]
		}
		var seen *observation.Server
		if len(servers) > 0 && servers[0].Address == c.address && c.bar == nil {
			seen = servers[0]
		}
		entries[i] = r.newEntry(c, seen, testimonies[c.address])
	}
	return entries
}

func (r *Roll) newEntry(c candidate, seen *observation.Server, word *witnessed) entry {
	e := entry{candidate: c, seen: seen}
	if c.known() {
		e.answer = c.before.Answer
	}
	switch {
	case seen.Answered():
		reason, _ := unfit(seen.Info())
		e.fit = reason == ""
		last := e.answer
		e.answer = &seen.Info().Answer
		// A flood must not get a server round a block of its description.
		if flooded(seen.Info()) && last != nil {
			whole := *e.answer
			whole.Description, e.answer = cmp.Or(whole.Description, last.Description), &whole
		}
	case word != nil && c.bar == nil:
		e.witnessed, e.answer = word, &word.Answer
	}
	e.cvars = r.currentCvars(&e)
	// The last answer known decides, so that neither silence nor grace gets round a block.
	if e.bar == nil && e.answer != nil {
		e.bar = r.blocks.barAnswer(e.answer, e.cvars)
	}
	return e
}

func (r *Roll) currentCvars(e *entry) []snapshot.Cvar {
	switch {
	case e.seen != nil && e.seen.Rules != nil:
		return r.wantedAmong(e.seen.Rules.Cvars)
	case !e.known():
		return nil
	case e.seen.Answered() && !e.sameNameAsBefore():
		// A new name may be a new owner's, with other mods. But it is no way round a block.
		return order.Filter(e.before.Memory.Cvars, func(cvar snapshot.Cvar) bool { return r.blocks.findCvar(cvar) != nil })
	}
	return e.before.Memory.Cvars
}

// sameNameAsBefore reports whether a server that answered has the name that it had in the last snapshot, numbers aside.
func (e *entry) sameNameAsBefore() bool {
	return e.known() && e.before.Answer != nil && judge.SameName(e.before.Name, e.answer.Name)
}

func (e *entry) blockedByOperator() bool { return e.bar != nil && e.bar.byOperator }

// missingSince returns the time of the first crawl that missed a known server, if it is missing now.
func (c *candidate) missingSince(now time.Time) time.Time {
	return order.NotAfter(cmp.Or(c.before.MissingSince, now), now)
}

// onGrace reports whether a server that does not answer is still within its grace.
func (r *Roll) onGrace(e *entry, now time.Time) bool {
	return e.known() && e.before.Listed && now.Sub(e.missingSince(now)) < r.Grace
}

// subjects returns what the judge needs of the servers that have ever answered, and each one's place among the entries.
func (r *Roll) subjects(entries []entry, now time.Time) (subjects []judge.Subject, places []int) {
	for i := range entries {
		if e := &entries[i]; e.known() || e.seen.Answered() {
			places = append(places, i)
		}
	}
	subjects = make([]judge.Subject, len(places))
	for n, i := range places {
		e, s := &entries[i], &subjects[n]
		override := r.override(e.address)
		*s = judge.Subject{
			Address: e.address, SeniorSince: r.seniorSince(e, now), Excluded: e.bar != nil || e.seen.Answered() && !e.fit,
			Exempt: override.exempt(), Blocked: e.blockedByOperator(), Seeded: e.origin == observation.OriginOperator,
		}
		if e.known() {
			s.Before = e.before
		}
		if e.fit && !s.Excluded {
			s.Seen = e.seen
		}
		s.Gone = s.Excluded || s.Seen == nil && e.witnessed == nil && !override.Pin && !r.onGrace(e, now)
	}
	return subjects, places
}
