package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/publish"
	"github.com/rollcall-list/rollcall/snapshot"
)

// longestProblem is how long a problem may last before a person is needed.
const longestProblem = 24 * time.Hour

// judge returns why a person is needed, or nil. It warns of all that may pass by itself. failure is this run's.
func (j *publishJob) judge(ctx context.Context, failure error) error {
	var needs []error
	switch {
	case failure == nil:
	case cli.Status(failure) == cli.StatusFailed:
		j.annotate("warning", failure.Error())
	default:
		// No later run can get past a wrong setting or a refusal.
		needs = append(needs, failure)
	}

	var problems []snapshot.Problem
	for _, p := range j.places {
		status, err := j.statusAt(ctx, p)
		if err == nil {
			err = checkAge(status, p.pagesOff, j.cfg.Site.StaleAfter)
		}
		if err != nil {
			needs = append(needs, fmt.Errorf("%s: %w", p, err))
			continue
		}
		for _, problem := range status.Problems {
			if slices.ContainsFunc(problems, func(seen snapshot.Problem) bool { return seen.Code == problem.Code }) {
				continue
			}
			problems = append(problems, problem)
			if status.GeneratedAt.Sub(problem.Since) >= longestProblem {
				needs = append(needs, errors.New(publish.DescribeProblem(problem)))
			} else {
				j.annotate("warning", publish.DescribeProblem(problem))
			}
		}
	}
	return errors.Join(needs...)
}

func checkAge(status *snapshot.Status, pagesOff bool, staleAfter time.Duration) error {
	switch age := time.Since(status.GeneratedAt); {
	case pagesOff && time.Since(status.Lineage) > staleAfter:
		return errors.New("players get no list, because Pages does not serve the branch")
	case age > staleAfter:
		return fmt.Errorf("the published list is %s old, which is more than stale_after (%s)",
			phrase.Roughly(age), phrase.Duration(staleAfter))
	}
	return nil
}

// statusAt returns the status of the list that players get from a place. Without a public URL that is the stored one.
func (j *publishJob) statusAt(ctx context.Context, p *place) (*snapshot.Status, error) {
	if p.PublicURL != "" && !p.pagesOff && !p.verified {
		return publish.ServedStatus(ctx, p.PublicURL, j.checks())
	}
	cfg := j.settingsFor(p.Target)
	if !p.published {
		cfg.Out = filepath.Join(os.Getenv("RUNNER_TEMP"), "stored-"+strconv.Itoa(slices.Index(j.places, p)))
		if err := publish.Pull(ctx, cfg, cli.Console{Stdout: io.Discard, Stderr: io.Discard}); err != nil {
			return nil, errors.New("it cannot be read, so it is not known to hold a fresh list")
		}
	}
	s, err := outdir.ReadSnapshot(cfg.Out)
	if s == nil {
		return nil, cmp.Or(err, errors.New("no list has been published yet; the summary says why this run made none"))
	}
	return s.Status(), nil
}
