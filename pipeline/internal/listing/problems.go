package listing

import (
	"fmt"
	"time"

	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/snapshot"
)

// problems returns what a person should look at if it lasts.
func (c *crawl) problems(next *snapshot.Snapshot) (problems []snapshot.Problem) {
	var sources, witnesses, blockLists failures
	for _, source := range next.Sources {
		if source.Witness {
			witnesses.add(source.Name, source.Error, source.FailingSince)
		} else {
			sources.add(source.Name, source.Error, source.FailingSince)
		}
	}
	for _, list := range next.BlockLists {
		blockLists.add(list.Name, list.Error, list.FailingSince)
	}
	for _, problem := range []snapshot.Problem{
		sources.problem(snapshot.ProblemSourceFails, "source"),
		witnesses.problem(snapshot.ProblemWitnessFails, "witness"),
		blockLists.problem(snapshot.ProblemBlockListFails, "block list"),
		c.lasting(snapshot.ProblemMostlySilent, c.mostlySilent()),
		c.lasting(snapshot.ProblemFewerServers, c.fewerServers(next)),
	} {
		if problem.Message != "" {
			problems = append(problems, problem)
		}
	}
	return problems
}

// failures are the sources of one kind that fail, and the one that has failed longest.
type failures struct {
	count       int
	name, cause string
	since       time.Time
}

func (f *failures) add(name, cause string, since time.Time) {
	if cause == "" {
		return
	}
	if f.count++; f.count == 1 || since.Before(f.since) {
		f.name, f.cause, f.since = name, cause, since
	}
}

func (f failures) problem(code snapshot.ProblemCode, kind string) snapshot.Problem {
	if f.count == 0 {
		return snapshot.Problem{}
	}
	message := fmt.Sprintf("The %s %s fails: %s.", kind, phrase.Cut(f.name, 80), phrase.Cut(f.cause, 200))
	if f.count > 1 {
		message += fmt.Sprintf(" In all, %d fail.", f.count)
	}
	message += " Mend it, or take it out of the configuration."
	return snapshot.Problem{Code: code, Since: f.since, Message: message}
}

// lasting returns a problem with the time at which it began.
func (c *crawl) lasting(code snapshot.ProblemCode, message string) snapshot.Problem {
	problem := snapshot.Problem{Code: code, Since: c.now, Message: message}
	for _, last := range c.Previous.Problems {
		if last.Code == code {
			problem.Since = notAfter(last.Since, c.now)
		}
	}
	return problem
}

func (c *crawl) mostlySilent() string {
	if !c.silence.holds {
		return ""
	}
	return fmt.Sprintf("Only %d of the %d listed servers answer, so all of them are kept. Check that the crawler's "+
		"network lets UDP through. If the servers have really closed, crawl once with --force.",
		c.silence.answering, c.silence.answered)
}

// fewerServers compares with the crawl nearest to a week ago, so that the hour of the day is about the same.
func (c *crawl) fewerServers(next *snapshot.Snapshot) string {
	var then snapshot.Point
	offBy := func(p snapshot.Point) time.Duration { return c.now.Add(-7 * day).Sub(p.At).Abs() }
	for _, p := range next.History {
		if offBy(p) < min(offBy(then), day/2) && !p.At.Before(next.ForcedAt.Truncate(time.Second)) {
			then = p
		}
	}
	was, is := then.Answering, pointOf(next).Answering
	for i := range next.Servers {
		if s := &next.Servers[i]; removedOnPurpose(s) &&
			!s.FirstSeen.Truncate(time.Second).After(then.At) && !s.LastOK.Before(then.At) {
			was--
		}
	}
	if was <= 0 || 3*is > 2*was {
		return ""
	}
	return fmt.Sprintf("%d servers answer, where %d did a week ago. See what crawl report --changed 7d shows. "+
		"If the loss is real, crawl once with --force.", is, was)
}

// removedOnPurpose reports whether a server has left on the operator's word, or its owner's.
func removedOnPurpose(s *snapshot.Server) bool {
	return s.Reason == snapshot.ReasonBlocked || s.Reason == snapshot.ReasonOptedOut ||
		s.Reason == snapshot.ReasonNotAsked && s.UnnamedSince.IsZero()
}
