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
	servers := make([]snapshot.Server, len(c.Answered))
	for i := range servers {
		servers[i] = c.entry(&c.Answered[i], c.Verdicts[i])
	}
	next = c.head()
	next.Sources, next.BlockLists = c.accountForSources(servers), c.accountForBlockLists()
	refusal = c.refusal(servers)
	c.rank(servers)
	var full error
	next.Servers, full = fit(servers)
	next.History = c.history(pointOf(next))
	next.Problems = c.problems(next)
	if refusal != nil {
		return next, nil, refusal
	}
	warnings = []error{c.silence.warning(), c.cvarWarning(), full}
	return next, slices.DeleteFunc(warnings, func(err error) bool { return err == nil }), nil
}

// Explain returns what Next makes of an address that a source names, and a phrase for what gave its mode.
func Explain(in Crawl, address netip.AddrPort) (server snapshot.Server, modeWhy string) {
	c := in.open()
	i := slices.IndexFunc(c.Answered, func(c gate.Candidate) bool { return c.Address == address })
	return c.entry(&c.Answered[i], c.Verdicts[i]), c.mode(&c.Answered[i]).why
}

// head returns the next snapshot without its servers and accounts.
func (c *crawl) head() *snapshot.Snapshot {
	previous := c.Previous
	next := &snapshot.Snapshot{
		Version: snapshot.Version, Revision: snapshot.Revision, GeneratedAt: c.now, Sequence: previous.Sequence + 1,
		Lineage:   cmp.Or(previous.Lineage, c.now),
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
func (c *crawl) entry(candidate *gate.Candidate, verdict *judge.Verdict) snapshot.Server {
	s := c.remember(candidate, verdict)
	s.Reason = c.reason(candidate, verdict)
	s.Listed, s.Signals, s.Fake, s.Humans = s.Reason.IsListed(), verdict.Signals, verdict.Fake, verdict.Humans
	s.Exempt, s.Banned = candidate.Override.Exempt && s.Answered(), candidate.Seen != nil && candidate.Seen.Banned
	word := candidate.Witnessed
	s.Doubted = s.Listed && !candidate.Override.Exempt && (len(s.Signals) > 0 || word != nil && word.Doubted)
	if s.Reason == snapshot.ReasonWitnessed && !s.Doubted {
		s.Humans = word.Humans
	}
	if s.Reason == snapshot.ReasonGrace && !c.silence.holds {
		s.GraceUntil = c.graceEnds(candidate)
	}
	s.Evidence = c.evidence(candidate, &s)
	s.Tags, s.GameMode, s.Country = c.Tags(candidate), c.mode(candidate).name, c.country(candidate, s.Listed)
	if s.Sources = c.sourceNames(candidate, s.Answered()); s.Answered() {
		s.HostKey, s.UnnamedSince = candidate.HostKey, candidate.UnnamedSince
	}
	if bar := candidate.Bar; bar != nil {
		if s.BlockedBy, s.BlockReason = bar.BlockedBy, bar.BlockReason; bar.Anonymous {
			s = anonymous(s)
		}
	}
	return c.withChanges(s, candidate.Before)
}

// anonymous returns an entry without all that the server has said. The crawler's own record of it stays, so that a
// block by mistake costs it no history.
func anonymous(s snapshot.Server) snapshot.Server {
	s.Info, s.GameMode, s.Country, s.Busy, s.Handshake, s.ChallengesInfo = snapshot.Info{}, "", "", nil, "", false
	if s.Answered() {
		s.Answer = &snapshot.Answer{}
	}
	if s.Tags != nil && !s.Tags.Unlisted {
		s.Tags = nil
	}
	return s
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
