// Workflow does the work of the two jobs in .github/workflows/list.yml. It is built there, and is in no release.
//
//	workflow publish                   pull, crawl, publish and verify; fail only if a person is needed
//	workflow seeds PRESENT PROPOSED    probe the addresses that a pull request adds to seeds.txt
//
// Its inputs are the environment variables that list.yml sets. It runs the crawl program from the PATH.
// All that it prints is public.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/phrase"
)

func main() { os.Exit(cli.Main("workflow", run)) }

func run(ctx context.Context, console cli.Console) error {
	file, err := os.OpenFile(os.Getenv("GITHUB_STEP_SUMMARY"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return cli.Usagef("this program is for GitHub Actions, which sets GITHUB_STEP_SUMMARY: %w", err)
	}
	defer file.Close()
	// The job's summary is held back, so that an error can go above it.
	var summary strings.Builder
	switch args, page := os.Args[1:], (runPage{&summary, console.Stdout}); {
	case len(args) == 1 && args[0] == "publish":
		err = publishList(ctx, page)
	case len(args) == 3 && args[0] == "seeds":
		err = checkSeeds(ctx, page, args[1], args[2])
	default:
		return cli.Usagef("give it publish, or seeds and two files: the present one and the proposed one")
	}
	page := runPage{file, console.Stdout}
	if err != nil {
		page.annotate("error", err.Error())
		page.say("## A person is needed")
		page.quote(strings.Split(err.Error(), "\n")...)
		err = errors.New("a person is needed; see the error above")
	}
	page.say(summary.String())
	return err
}

// variable returns an environment variable. A value that was pasted into GitHub's settings often ends in a blank.
func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func isSet(name string) bool { return strings.EqualFold(variable(name), "true") }

// maxQuotedBytes is the most of one line that the summary shows.
const maxQuotedBytes = 1000

// A runPage is what GitHub shows of a run: its summary, in Markdown, and its log.
type runPage struct{ summary, log io.Writer }

// say adds a paragraph of our own words to the summary.
func (p runPage) say(paragraph string) { fmt.Fprintf(p.summary, "%s\n\n", paragraph) }

// quote adds a stranger's text to the summary. No text can end an indented block from within, as it could a fenced one.
func (p runPage) quote(lines ...string) {
	for _, line := range lines {
		fmt.Fprintf(p.summary, "    %s\n", phrase.Cut(phrase.Printable(line), maxQuotedBytes))
	}
	fmt.Fprintln(p.summary)
}

// annotate puts a message at the head of the run's page. The level is "warning" or "error".
func (p runPage) annotate(level, message string) {
	lines := strings.Split(strings.ReplaceAll(message, "%", "%25"), "\n")
	for i := range lines {
		lines[i] = phrase.Printable(lines[i])
	}
	fmt.Fprintf(p.log, "::%s::%s\n", level, strings.Join(lines, "%0A"))
}
