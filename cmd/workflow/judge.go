package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/publish"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	day = 24 * time.Hour
	// longestProblem is how long a problem may last before a person is needed.
	longestProblem = day
	// GitHub stops the schedule of a public repository after 60 days without activity. Our own pushes do not count.
	longestInactivity = 50 * day
)

var misnamedConfig = regexp.MustCompile(`(?i)^config\.ya?ml`)

// judge returns why a person is needed, or nil. It warns of what may pass by itself. failure is update's error.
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

	reported := map[snapshot.ProblemCode]bool{}
	for _, p := range j.places {
		status, err := j.statusAt(ctx, p)
		if err == nil {
			err = checkAge(status, p.pagesOff, j.cfg.Site.StaleAfter)
		}
		if err != nil {
			if p.pagesURL != "" && outdir.DirectoryURL(p.pagesURL) != outdir.DirectoryURL(p.PublicURL) {
				err = fmt.Errorf("%w. Pages itself is at %s; if the repository was renamed, undo that, "+
					"or change public_url and tell your players", err, p.pagesURL)
			}
			needs = append(needs, fmt.Errorf("%s: %w", p, err))
			continue
		}
		for _, problem := range status.Problems {
			switch {
			case reported[problem.Code]:
			case status.GeneratedAt.Sub(problem.Since) >= longestProblem:
				needs = append(needs, errors.New(publish.DescribeProblem(problem)))
			default:
				j.annotate("warning", publish.DescribeProblem(problem))
			}
			reported[problem.Code] = true
		}
	}
	return errors.Join(needs...)
}

// judgeWithoutConfig accepts a missing config.yaml only in Rollcall's own repository or a fork that has no list.
func (j *publishJob) judgeWithoutConfig(ctx context.Context) error {
	const missing = "there is no " + config.DefaultPath + " at the top of the repository, so nothing was published; "
	files, _ := filepath.Glob("*")
	if i := slices.IndexFunc(files, misnamedConfig.MatchString); i >= 0 {
		return fmt.Errorf(missing+"rename %s", files[i])
	}
	if status, _ := j.statusAt(ctx, j.places[0]); status != nil || !isSet("IS_ROLLCALL") {
		return errors.New(missing + "commit one or, to end the list, disable this workflow under Actions")
	}
	j.say("Nothing to do until a `config.yaml` is committed: see `docs/setup.md`.")
	return nil
}

// checkActivity returns an error if GitHub will soon stop the schedule. A push is activity, however old its commits.
func checkActivity(ctx context.Context) error {
	if variable("VISIBILITY") != "public" || variable("GITHUB_EVENT_NAME") == "push" {
		return nil
	}
	date, err := exec.CommandContext(ctx, "git", "log", "-1", "--format=format:%cI").Output()
	if last, _ := time.Parse(time.RFC3339, string(date)); err == nil && time.Since(last) >= longestInactivity {
		return fmt.Errorf("the last commit is %d days old, and at 60 GitHub stops the schedule, and so the list; "+
			"commit any change to the default branch", time.Since(last)/day)
	}
	return err
}

func checkAge(status *snapshot.Status, pagesOff bool, staleAfter time.Duration) error {
	switch age := time.Since(status.GeneratedAt); {
	case pagesOff && time.Since(status.Lineage) > staleAfter:
		return errors.New("players get no list, because Pages does not serve the branch; see Settings, Pages")
	case age > staleAfter:
		return fmt.Errorf("the published list is %s old, which is more than stale_after (%s)",
			phrase.Roughly(age), phrase.Duration(staleAfter))
	}
	return nil
}

// statusAt returns the status of the list that players get from a place. Without a public URL that is the stored one.
func (j *publishJob) statusAt(ctx context.Context, p *place) (*snapshot.Status, error) {
	if p.PublicURL != "" && !p.pagesOff && !p.verified {
		return publish.ServedStatus(ctx, p.PublicURL, j.checks)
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
