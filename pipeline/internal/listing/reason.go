package listing

import (
	"fmt"

	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/pipeline/internal/gate"
	"github.com/rollcall-list/rollcall/pipeline/internal/judge"
	"github.com/rollcall-list/rollcall/snapshot"
)

// reason says why a candidate is or is not listed.
func (c *crawl) reason(candidate *gate.Candidate, verdict *judge.Verdict) snapshot.Reason {
	switch fake := verdict.Fake; {
	case candidate.Bar != nil:
		return candidate.Bar.Reason
	case fake != nil:
		return fake.Reason
	case candidate.Seen.Answered():
		return snapshot.ReasonOK
	case candidate.Witnessed != nil:
		return snapshot.ReasonWitnessed
	case candidate.Override.Pin:
		return snapshot.ReasonPinned
	case c.onGrace(candidate):
		return snapshot.ReasonGrace
	case candidate.Seen == nil:
		return snapshot.ReasonNotAsked
	}
	return snapshot.ReasonSilent
}

// evidence puts an entry's reason into words.
func (c *crawl) evidence(candidate *gate.Candidate, s *snapshot.Server) string {
	switch fake := s.Fake; {
	case candidate.Bar != nil:
		return candidate.Bar.Evidence
	case fake != nil && fake.ConfirmedAt.Before(c.now):
		return fmt.Sprintf("%s That was found at %s, and nothing has shown otherwise since.",
			fake.Evidence, phrase.Time(fake.ConfirmedAt))
	case fake != nil:
		return fake.Evidence
	case s.Reason == snapshot.ReasonOK:
		return answeredWith(s.Signals, candidate.Override.Exempt)
	default:
		return c.silentBecause(candidate, s.Reason)
	}
}

func answeredWith(signals []snapshot.Signal, exempt bool) string {
	evidence, remedies := "It answered as a Counter-Strike 1.6 server.", ""
	for _, signal := range signals {
		finding, remedy := signal.Words()
		evidence, remedies = evidence+" "+finding, remedies+" "+remedy
	}
	switch {
	case len(signals) == 0:
		return evidence
	case exempt:
		return evidence + " The operator has exempted it from fake detection."
	}
	return evidence + " So its people are not counted, and it ranks behind the others." + remedies
}

func (c *crawl) silentBecause(candidate *gate.Candidate, reason snapshot.Reason) string {
	what := "It did not answer"
	switch seen := candidate.Seen; {
	case seen == nil:
		what = "The recorded crawl did not ask it"
	case seen.Banned:
		what = "It replied only that the crawler's address is banned"
	case seen.Fault != "":
		what = fmt.Sprintf("It did not answer (%s)", seen.Fault)
	}
	switch word := candidate.Witnessed; {
	case word != nil:
		return fmt.Sprintf("%s, but it answered the witness %s at %s.",
			what, c.Sources[word.Source].Name, phrase.Time(word.At))
	case reason == snapshot.ReasonPinned:
		return what + ", but the operator has pinned it."
	case reason == snapshot.ReasonGrace && c.silence.holds:
		return what + ", like most of the list. The fault may be the crawler's, so it stays listed."
	case reason == snapshot.ReasonGrace:
		return fmt.Sprintf("%s, and stays listed until %s.", what, phrase.Time(c.graceEnds(candidate)))
	case candidate.Before.Answered():
		return fmt.Sprintf("%s; it last answered at %s.", what, phrase.Time(notAfter(candidate.Before.LastSeen, c.now)))
	case what == "It did not answer":
		// Most addresses are dead, and share this one string.
		return "It did not answer."
	}
	return what + "."
}
