package listing

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/pipeline/internal/judge"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A Decision is the outcome of a crawl.
type Decision struct {
	Snapshot *snapshot.Snapshot
	// Blocked gives, for each server that a block keeps out, that block's index in the settings.
	Blocked map[netip.AddrPort]int
	// Refusal wraps ErrEmpty or ErrCollapsed if the snapshot must not replace the last one.
	Refusal  error
	Warnings []error
}

// A crawl is a roll with its answers, and the findings that depend on many servers at once. It never changes once made.
type crawl struct {
	*Roll
	seen *observation.Observation
	now  time.Time
	// entries and rulings are in the order of the candidates.
	entries []entry
	rulings []*judge.Ruling
	// outages holds the region of each server that an outage keeps listed.
	outages  map[netip.AddrPort]string
	warnings []error
}

func newCrawl(seen *observation.Observation, settings *Settings) *crawl {
	c := &crawl{Roll: NewRoll(seen, settings), seen: seen, now: seen.Ended}
	c.entries = c.join(seen.Servers)
	var handshakes judge.HandshakeTally
	c.rulings, handshakes = c.judge()
	c.outages, c.warnings = findOutages(c.entries, c.now)
	c.warnings = append(c.warnings, c.witnessWarnings()...)
	if len(c.blocks.byCvar) > 0 && c.InfoOnly {
		c.warnings = append(c.warnings, errors.New("a block by cvar needs the servers' rules, which are not asked for with A2S_INFO alone"))
	} else if seen.CvarsWanted != c.cvarsWanted && !seen.AllCvars && (c.Cvars != nil || len(c.blocks.byCvar) > 0) {
		c.warnings = append(c.warnings, errors.New("the recording holds only the cvars that its own settings needed, so today's cvar rules and blocks may miss servers"))
	}
	if handshakes.Ignored() {
		c.warnings = append(c.warnings, fmt.Errorf("%d of %d servers did not answer the handshake (getchallenge), so that lowers no rank; "+
			"a firewall near the crawler may drop it", handshakes.Silent, handshakes.Asked))
	}
	return c
}

// Decide turns an observation into the next snapshot.
func Decide(seen *observation.Observation, settings *Settings) *Decision {
	c := newCrawl(seen, settings)
	d := &Decision{Blocked: map[netip.AddrPort]int{}, Warnings: c.warnings}
	servers := make([]snapshot.Server, len(c.entries))
	for i := range servers {
		servers[i], _ = c.describe(i)
		if bar := c.entries[i].bar; bar != nil && bar.block != nil {
			d.Blocked[servers[i].Address] = bar.block.index
		}
	}
	listed := cutOverflow(servers, c.rank(servers))
	for i := range servers {
		c.stamp(&servers[i], &c.entries[i])
	}
	sources, marks := c.account(servers), c.recentMarks(servers)
	c.forgetStrangers(servers)
	servers, warning := trim(arrange(servers, listed), maxServerBytes)
	if warning != nil {
		d.Warnings = append(d.Warnings, warning)
	}
	d.Snapshot = c.assemble(servers, sources)

	if d.Refusal = c.refuseEmpty(d.Snapshot); d.Refusal == nil {
		if d.Snapshot.Baseline, warning, d.Refusal = c.guard(d.Snapshot, marks); warning != nil {
			d.Warnings = append(d.Warnings, warning)
		}
	}
	return d
}

// Explain returns what Decide makes of one address on the roll, and a phrase for what gave its mode.
func Explain(seen *observation.Observation, settings *Settings, address netip.AddrPort) (server snapshot.Server, modeWhy string) {
	c := newCrawl(seen, settings)
	i := c.index(address)
	server, modeWhy = c.describe(i)
	c.stamp(&server, &c.entries[i])
	return server, modeWhy
}

// judge returns a ruling for each entry. Those that were not judged share an empty one.
func (c *crawl) judge() ([]*judge.Ruling, judge.HandshakeTally) {
	rulings, none := make([]*judge.Ruling, len(c.entries)), &judge.Ruling{}
	for i := range rulings {
		rulings[i] = none
	}
	if c.Fakes == nil {
		return rulings, judge.HandshakeTally{}
	}
	subjects, places := c.subjects(c.entries, c.now)
	result := judge.Judge(subjects, c.Fakes, c.now)
	for i, place := range places {
		rulings[place] = &result.Rulings[i]
	}
	return rulings, result.Handshakes
}

// describe returns an entry as the snapshot holds it, and a phrase for what gave its mode.
func (c *crawl) describe(i int) (s snapshot.Server, modeWhy string) {
	e, ruling := &c.entries[i], c.rulings[i]
	s = c.remember(e, ruling)
	s.Reason, s.Evidence = c.status(e, ruling)
	s.Listed, s.Signals, s.Fake = s.Reason.IsListed(), ruling.Signals, ruling.Fake
	s.Doubted = s.Listed && (ruling.Doubted || e.witnessed != nil && e.witnessed.Doubted)
	if e.bar != nil {
		s.BlockedBy = e.bar.list
	}

	mode, override := c.classify(e), c.override(e.address)
	s.GameMode, s.CvarMode, modeWhy = mode.name, mode.fromCvars, mode.why
	if override.GameMode != "" {
		s.GameMode, modeWhy = override.GameMode, "the operator's configuration"
	}
	s.Exempt = override.exempt() && s.Answer != nil
	s.Country = cmp.Or(override.Country, c.locate(e, s.Listed))
	return s, modeWhy
}

// status returns why an entry is or is not listed.
func (c *crawl) status(e *entry, ruling *judge.Ruling) (snapshot.Reason, string) {
	const answered = "It answered as a Counter-Strike 1.6 server."
	switch fake := ruling.Fake; {
	case e.bar != nil:
		return e.bar.reason, e.bar.evidence
	case e.seen.Answered() && !e.fit:
		return unfit(e.seen.Info())
	case fake != nil && fake.ConfirmedAt.Before(c.now):
		return fake.Reason, fmt.Sprintf("%s That was found at %s, and nothing has shown otherwise since.", fake.Evidence, phrase.Time(fake.ConfirmedAt))
	case fake != nil:
		return fake.Reason, fake.Evidence
	case !e.seen.Answered():
		return c.silence(e)
	case ruling.Remarks == "":
		return snapshot.ReasonOK, answered
	case c.override(e.address).exempt():
		return snapshot.ReasonOK, answered + " " + ruling.Remarks + " The operator has exempted it from fake detection."
	case ruling.Doubted:
		return snapshot.ReasonOK, answered + " " + ruling.Remarks + " That may pass, so it is listed behind the others until a later crawl has looked again."
	}
	return snapshot.ReasonOK, answered + " " + ruling.Remarks + " That lowers its rank."
}

// silence is status for a server that did not answer.
func (c *crawl) silence(e *entry) (snapshot.Reason, string) {
	reason, what := snapshot.ReasonSilent, "It did not answer"
	switch {
	case e.seen == nil:
		reason, what = snapshot.ReasonNotAsked, "The recorded crawl did not ask it"
	case e.seen.Banned:
		what = "It replied only that the crawler's address is banned"
	case e.seen.Fault != "":
		what = fmt.Sprintf("It did not answer (%s)", e.seen.Fault)
	}
	switch {
	case e.witnessed != nil:
		return snapshot.ReasonWitnessed, fmt.Sprintf("%s, but it answered the witness %s at %s.", what, c.sources[e.witnessed.source].Name, phrase.Time(e.witnessed.at))
	case c.override(e.address).Pin:
		return snapshot.ReasonPinned, what + ", but the operator has pinned it."
	case c.outages[e.address] != "":
		return snapshot.ReasonGrace, fmt.Sprintf("%s, like most hosts in %s. While that lasts, it stays listed until %s.",
			what, c.outages[e.address], phrase.Time(e.missingSince(c.now).Add(max(outageGrace, c.Grace))))
	case c.onGrace(e, c.now):
		return snapshot.ReasonGrace, fmt.Sprintf("%s, and stays listed until %s.", what, phrase.Time(e.missingSince(c.now).Add(c.Grace)))
	case e.known():
		return reason, fmt.Sprintf("%s; it last answered at %s.", what, phrase.Time(order.NotAfter(e.before.LastSeen, c.now)))
	}
	return reason, what + "."
}
