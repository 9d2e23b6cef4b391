package listing

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/pipeline/internal/gate"
	"github.com/rollcall-list/rollcall/snapshot"
)

// The client asks each server itself, so a silent entry at the end of the list costs a player little.

// leastGrace lets even a newcomer restart in peace.
const leastGrace = time.Hour

// missingSince returns the time of the first crawl that missed a server, if it is missing now.
// A clock that has jumped back must not make that long ago.
func (c *crawl) missingSince(candidate *gate.Candidate) time.Time {
	return notAfter(cmp.Or(candidate.Before.MissingSince, c.latest), c.latest)
}

// graceEnds gives a silent server as long as it had been listed, from leastGrace up to Grace.
func (c *crawl) graceEnds(candidate *gate.Candidate) time.Time {
	before, missed := candidate.Before, c.missingSince(candidate)
	listedFor := missed.Sub(before.FirstSeen) - time.Duration(before.UnlistedSeconds)*time.Second
	return missed.Add(min(max(listedFor, leastGrace), c.Grace))
}

// onGrace reports whether a silent server stays listed. While the list is held, it stays until the gate forgets it.
func (c *crawl) onGrace(candidate *gate.Candidate) bool {
	return candidate.Before.Listed && candidate.Before.Answered() &&
		(c.silence.holds || c.now.Before(c.graceEnds(candidate)))
}

// A silence sets the servers that answer, here or at a witness, against those that did before the trouble began.
type silence struct {
	answered, answering int
	// holds is set if so few answer that the crawler is the likelier fault. Then nobody's time runs out.
	holds, heldLastTime bool
}

// countSilence leaves out pins, and the servers that leave on a proof, a block or a removal.
func (c *crawl) countSilence() (s silence) {
	began := c.lasting(snapshot.ProblemMostlySilent, "").Since
	s.heldLastTime = slices.ContainsFunc(c.Previous.Problems, func(p snapshot.Problem) bool {
		return p.Code == snapshot.ProblemMostlySilent
	})
	for i := range c.Answered {
		candidate, before := &c.Answered[i], c.Answered[i].Before
		if candidate.Override.Pin || candidate.Seen == nil || candidate.Bar != nil || c.Verdicts[i].Fake != nil {
			continue
		}
		if candidate.Seen.Answered() || candidate.Witnessed != nil {
			s.answering++
		}
		wasUp := before.MissingSince.IsZero()
		if s.heldLastTime {
			wasUp = (wasUp || !before.MissingSince.Before(began)) && !before.FirstSeen.After(began)
		}
		if before.Listed && before.Answered() && wasUp {
			s.answered++
		}
	}
	s.holds = !c.Force && float64(s.answering) < c.GuardRatio*float64(s.answered)
	return s
}

const silenceCauses = "this machine's network or a firewall may drop UDP, or the rate may be too high for it"

func (s silence) warning() error {
	if !s.holds {
		return nil
	}
	return fmt.Errorf("only %d of the %d listed servers answer, so all of them are kept; %s. "+
		"If the servers have really closed, crawl once with --force", s.answering, s.answered, silenceCauses)
}

// refusal holds even against Force: an empty list wipes the players' own cached one.
func (c *crawl) refusal(servers []snapshot.Server) error {
	reasons, asked, answered, listed := phrase.Tally{}, 0, false, false
	for i := range c.Answered {
		candidate := &c.Answered[i]
		reasons[string(servers[i].Reason)]++
		listed = listed || servers[i].Listed
		if answered = answered || candidate.Seen.Answered() || candidate.Witnessed != nil; candidate.Seen != nil {
			asked++
		}
	}
	switch {
	case len(c.Answered) == 0:
		return errors.New("the list would be empty: no source gave an address")
	case asked > 0 && !answered:
		return fmt.Errorf("nothing answers, of %s that were asked: the servers may be off, or %s",
			phrase.Count(asked, "address"), silenceCauses)
	case !listed:
		return fmt.Errorf("the list would be empty (%s)", reasons)
	}
	return nil
}
