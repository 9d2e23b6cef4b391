// Package listing decides who stays and in what order: from the answers and the verdicts to the next snapshot.
// It uses no network, disk or clock, and changes nothing that it is given. docs/memory.md explains the rules.
package listing

import (
	"cmp"
	"errors"
	"net/netip"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/pipeline/internal/gate"
	"github.com/rollcall-list/rollcall/pipeline/internal/judge"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	day          = 24 * time.Hour
	maxAncestors = 100
)

// A Crawl is all that the next snapshot is made from.
type Crawl struct {
	*gate.Roll
	Seen *observation.Observation
	// Answered are the roll's candidates with their answers. Verdicts are in the same order.
	Answered  []gate.Candidate
	Verdicts  []*judge.Verdict
	Countries Countries
}

// A crawl is a Crawl with the findings that concern the whole list.
type crawl struct {
	Crawl
	now time.Time
	// The true time is from earliest to latest. Both are now, unless the clock has jumped.
	earliest, latest time.Time
	silence          silence
}

func (in Crawl) open() *crawl {
	c := &crawl{Crawl: in, now: in.Seen.Ended}
	c.earliest, c.latest = c.ClockRange(c.now)
	c.silence = c.countSilence()
	return c
}

// Next returns the next snapshot. The refusal is not nil if that must not replace the last one.
func Next(in Crawl) (next *snapshot.Snapshot, warnings []error, refusal error) {
	c := in.open()
	order := c.rank()
	servers := make([]snapshot.Server, len(order))
	for place, i := range order {
		servers[place] = c.entry(i)
	}

	next = c.head()
	next.Sources, next.BlockLists = c.accountForSources(), c.accountForBlockLists()
	var full error
	next.Servers, full = fit(servers)
	next.History = c.history(pointOf(next))
	next.Problems = c.problems(next)
	if refusal = c.refusal(next); refusal != nil {
		return next, nil, refusal
	}
	warnings = []error{c.silence.warning(), c.cvarWarning(), full}
	return next, slices.DeleteFunc(warnings, func(err error) bool { return err == nil }), nil
}

// Explain returns what Next makes of an address that a source names, and a phrase for what gave its mode.
func Explain(in Crawl, address netip.AddrPort) (server snapshot.Server, modeWhy string) {
	c := in.open()
	i := slices.IndexFunc(c.Answered, func(c gate.Candidate) bool { return c.Address == address })
	return c.entry(i), c.mode(&c.Answered[i]).why
}

// head returns the next snapshot without its servers and accounts.
func (c *crawl) head() *snapshot.Snapshot {
	previous := c.Previous
	next := &snapshot.Snapshot{
		Version: snapshot.Version, GeneratedAt: c.now, Sequence: previous.Sequence + 1,
		Lineage:   cmp.Or(previous.Lineage, previous.GeneratedAt, c.now),
		GeoCredit: c.geoCredit(), CvarsWanted: c.Seen.CvarsWanted, ForcedAt: notAfter(previous.ForcedAt, c.now),
	}
	if !previous.GeneratedAt.IsZero() {
		kept := previous.Ancestors[max(len(previous.Ancestors)+1-maxAncestors, 0):]
		next.Ancestors = append(slices.Clone(kept), previous.GeneratedAt)
	}
	if c.Force {
		next.ForcedAt = c.now
	}
	return next
}

// entry returns a candidate as the snapshot holds it.
func (c *crawl) entry(i int) snapshot.Server {
	candidate, verdict := &c.Answered[i], c.Verdicts[i]
	s := c.remember(candidate, verdict)
	s.Reason = c.reason(i)
	s.Listed, s.Evidence = s.Reason.IsListed(), c.evidence(i, s.Reason)
	s.Signals, s.Fake, s.Doubted, s.Humans = verdict.Signals, verdict.Fake, s.Listed && c.doubted(i), c.humans(i)
	s.Exempt = candidate.Override.Exempt && s.Answered()
	s.GameMode, s.Country = c.mode(candidate).name, cmp.Or(candidate.Override.Country, c.country(candidate, s.Listed))
	s.Sources = c.sourceNames(candidate, s.Answered())
	if bar := candidate.Bar; bar != nil {
		s.BlockedBy, s.BlockReason = bar.BlockedBy, bar.BlockReason
	}
	return c.withChanges(s, candidate.Before)
}

// doubted reports whether a server has a sign, here or at the witness that reaches it.
func (c *crawl) doubted(i int) bool {
	candidate := &c.Answered[i]
	return !candidate.Override.Exempt &&
		(len(c.Verdicts[i].Signals) > 0 || candidate.Witnessed != nil && candidate.Witnessed.Doubted)
}

func (c *crawl) humans(i int) int {
	if candidate := &c.Answered[i]; candidate.Witnessed != nil && candidate.Bar == nil && !c.doubted(i) {
		return candidate.Witnessed.Humans
	}
	return c.Verdicts[i].Humans
}

func (c *crawl) cvarWarning() error {
	switch {
	case c.BlocksByCvar() && c.InfoOnly:
		return errors.New("a block by cvar needs the servers' rules, which are not asked for with A2S_INFO alone")
	case c.Seen.CvarsWanted != c.CvarsWanted && !c.Seen.AllCvars && (c.Modes.Cvars != nil || c.BlocksByCvar()):
		return errors.New("the recording holds only the cvars that its own settings needed, " +
			"so today's cvar rules and blocks may miss servers")
	}
	return nil
}
