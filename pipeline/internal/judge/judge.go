// Package judge tells fakes from honest servers, from today's answers and the last snapshot.
// It uses no network, disk or clock, and changes nothing that it is given.
//
// A proof drops a server, and comes from the server itself or from its own host. A sign only means that its people
// are not believed. Signs never add up to a proof. docs/fakes.md explains the rules.
package judge

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/policy"
	"github.com/rollcall-list/rollcall/pipeline/internal/gate"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A Verdict is what the judge makes of one server.
type Verdict struct {
	// Fake is nil unless it is to be dropped.
	Fake *snapshot.Verdict
	// Signals are the proof that drops it, or else its signs. They cost an exempt server nothing.
	Signals []snapshot.Signal
	// Humans is how many people it has that are believed.
	Humans int
	// HadPeople and CopyOf are those of its next entry.
	HadPeople bool
	CopyOf    *snapshot.Signal
	// Answer holds its player list in the form that the next crawl compares with.
	Answer snapshot.Answer
}

// Judge returns a verdict for each candidate, in their order, and perhaps a warning.
// With no thresholds it only counts people.
func Judge(candidates []gate.Candidate, t *policy.Thresholds, now time.Time) (verdicts []*Verdict, warning error) {
	c := newCourt(candidates, t, now)
	if t != nil {
		c.findProofs()
		c.findSigns()
		c.findCrowdedHosts()
		c.keepCopies()
		c.findSameEngines()
		c.findCopies()
	}
	for _, s := range c.suspects {
		c.countHumans(s)
	}
	if t != nil && c.handshakes.nearlyAllSilent() {
		warning = fmt.Errorf("%d of %d hosts did not answer the handshake (getchallenge), so that lowers no rank; "+
			"a firewall near the crawler may drop it", c.handshakes.silent, c.handshakes.asked)
	}
	return c.verdicts, warning
}

// A court holds all that is compared in one crawl.
type court struct {
	*policy.Thresholds
	now      time.Time
	verdicts []*Verdict
	// suspects are in order of address, and hosts holds the same ones by IP address.
	suspects []*suspect
	hosts    [][]*suspect

	handshakes, rosters silence
}

// A suspect is a server that is not barred, and that answers today or has answered before.
type suspect struct {
	*gate.Candidate
	Verdict
	// last is what the last crawl kept of its answers.
	last *snapshot.Answer
	// roster is nil if its players are unknown today. people are those of its seats that hold a person.
	roster *observation.Roster
	people []observation.Seat
	// confirmed marks the people who are in its second answer too. stayed marks those who were in the last crawl's
	// roster, and doubted those who claim so and were not.
	confirmed, stayed, doubted seatSet
	// shared is the most people that it has in common with one server, where neither is taken for a copy.
	shared int
}

func newCourt(candidates []gate.Candidate, t *policy.Thresholds, now time.Time) *court {
	c := &court{Thresholds: t, now: now, verdicts: make([]*Verdict, 0, len(candidates))}
	none, nothing := &Verdict{}, &snapshot.Answer{}
	for ports := range gate.ByHost(candidates) {
		first := len(c.suspects)
		for i := range ports {
			candidate := &ports[i]
			if candidate.Bar != nil || !candidate.Seen.Answered() && !candidate.Before.Answered() {
				c.verdicts = append(c.verdicts, none)
				continue
			}
			s := &suspect{Candidate: candidate, last: cmp.Or(candidate.Before.Answer, nothing)}
			if s.HadPeople, s.CopyOf = s.Before.HadPeople, s.Before.CopyOf; s.Playable() {
				s.roster = s.Seen.Roster
				s.people = people(s.Seen.Info, s.roster)
				s.Answer = s.remember(now)
			}
			c.suspects, c.verdicts = append(c.suspects, s), append(c.verdicts, &s.Verdict)
		}
		if host := c.suspects[first:]; len(host) > 0 {
			c.hosts = append(c.hosts, host)
			c.handshakes.add(host, (*suspect).askedHandshake, (*suspect).silentToHandshake)
			c.rosters.add(host, (*suspect).askedRoster, (*suspect).lostRoster)
		}
	}
	return c
}

// A silence counts the hosts that were asked one question, and those of which no port answered it.
// It counts hosts, not ports, so that one large farm cannot tip it.
type silence struct{ asked, silent int }

func (tally *silence) add(host []*suspect, asked, silent func(*suspect) bool) {
	if n := count(host, asked); n > 0 {
		tally.asked++
		if count(host, silent) == n {
			tally.silent++
		}
	}
}

// nearlyAllSilent reports whether the crawler's own network is the likelier cause of the silence.
// It takes nine hosts in ten, because fakes that ignore the question can be the majority.
func (tally silence) nearlyAllSilent() bool { return 10*tally.silent > 9*tally.asked }

func (s *suspect) askedHandshake() bool { return s.Playable() && len(s.Seen.Handshakes) > 0 }

func (s *suspect) silentToHandshake() bool {
	return s.Playable() && s.Seen.Handshake() == snapshot.HandshakeSilent
}

func (s *suspect) askedRoster() bool { return s.roster != nil || s.lostRoster() }

func (s *suspect) lostRoster() bool { return s.Playable() && s.roster == nil && s.Seen.RosterLost }

// undropped reports whether a server has answered today, and no proof has dropped it so far.
func (s *suspect) undropped() bool { return s.Playable() && s.Fake == nil }

func count(group []*suspect, match func(*suspect) bool) (n int) {
	for _, s := range group {
		if match(s) {
			n++
		}
	}
	return n
}

func filter(group []*suspect, match func(*suspect) bool) (some []*suspect) {
	for _, s := range group {
		if match(s) {
			some = append(some, s)
		}
	}
	return some
}

func groupBy[Key comparable](group []*suspect, key func(*suspect) Key) map[Key][]*suspect {
	groups := map[Key][]*suspect{}
	for _, s := range group {
		groups[key(s)] = append(groups[key(s)], s)
	}
	return groups
}

// signal returns the one with a code, if there is one.
func signal(signals []snapshot.Signal, code snapshot.SignalCode) (snapshot.Signal, bool) {
	for _, s := range signals {
		if s.Code == code {
			return s, true
		}
	}
	return snapshot.Signal{}, false
}

func has(signals []snapshot.Signal, codes ...snapshot.SignalCode) bool {
	return slices.ContainsFunc(signals, func(s snapshot.Signal) bool { return slices.Contains(codes, s.Code) })
}
