package publish

import (
	"errors"
	"fmt"
	"time"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/nextclient"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/snapshot"
)

// print says what a player would get.
func (r *reading) print(console cli.Console) {
	shown := phrase.URL(r.url.String())
	console.Printf("%s", shown)
	if r.newer.Redirects > 0 {
		console.Printf("  redirected to:         %s", phrase.URL(r.newer.URL.String()))
	}
	servers, _ := nextclient.ParseReleased(r.released.Body)
	console.Printf("  releases up to 2.5.3:  %s", inBrowser(len(servers)))
	if r.newer.err != nil {
		console.Printf("  newer clients:         the request fails, so their cached list or an empty tab")
		return
	}
	console.Printf("  newer clients:         %s%s", inBrowser(len(r.newer.entries)), r.newer.details())
	if made := r.made(); made.IsZero() {
		console.Printf("  age:                   unknown, with no readable %s beside it", outdir.StatusName)
	} else {
		age := max(time.Since(made), 0).Round(time.Second)
		console.Printf("  age:                   %v (made %s)", age, made.UTC().Format(time.RFC3339))
	}
	r.printProblems(console)
	for _, warning := range r.warnings() {
		console.Warn(fmt.Errorf("%s: %s", shown, warning))
	}
}

// printProblems prints the problems as results, or as warnings where results are not shown.
func (r *reading) printProblems(console cli.Console) {
	for _, problem := range r.problems() {
		if console.IsQuiet() {
			console.Warn(errors.New(DescribeProblem(problem)))
		} else {
			console.Printf("  problem:               %s", DescribeProblem(problem))
		}
	}
}

// DescribeProblem returns one line. The problem may come from a stranger's list.
func DescribeProblem(p snapshot.Problem) string {
	return phrase.Printable(fmt.Sprintf("%s since %s: %s", p.Code, phrase.Time(p.Since), p.Message))
}

// warnings returns what is wrong with a list that the newer client can read.
func (r *reading) warnings() (all []string) {
	add := func(format string, args ...any) { all = append(all, fmt.Sprintf(format, args...)) }
	if r.differs() {
		add("it is not the list that the status beside it records; a cache or an interrupted publish may be the cause")
	}
	if time.Until(r.made()) > 5*time.Minute {
		add("it is dated in the future; check the clocks")
	}
	servers, dead := nextclient.ParseReleased(r.released.Body)
	switch lost := len(r.released.entries) - len(servers); {
	case r.released.err != nil:
	case nextclient.IsJSON(r.released.Body):
		add("releases up to 2.5.3 show nothing for JSON; give their players the .txt list")
	case lost > 0:
		add("releases up to 2.5.3 lose %s to a byte order mark or leading blanks", phrase.Count(lost, "server"))
	case dead > 0:
		add("releases up to 2.5.3 take %s for a dead server, such as the one after a final newline",
			phrase.Count(dead, "line"))
	}
	if len(r.newer.entries) == 0 {
		add("the list is valid, but has no server")
	}
	return all
}

func inBrowser(servers int) string {
	if servers == 0 {
		return "an empty tab"
	}
	return phrase.Count(servers, "server")
}

func (a answer) details() string {
	if !nextclient.IsJSON(a.Body) || len(a.entries) == 0 {
		return ""
	}
	var countries, modes int
	for _, entry := range a.entries {
		if entry.Country != "" {
			countries++
		}
		if entry.GameMode != "" {
			modes++
		}
	}
	return fmt.Sprintf(", %d with a country, %d with a mode", countries, modes)
}
