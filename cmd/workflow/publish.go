package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/input"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/publish"
	"github.com/rollcall-list/rollcall/internal/web"
)

const (
	maxSummaryLines  = 300
	heartbeatTimeout = time.Minute
)

// A publishJob is one run of pull, crawl, publish and verify.
type publishJob struct {
	runPage
	cfg    *config.Config
	checks publish.Checks
	places []*place
	// console writes to the log and to transcript, which the summary repeats.
	console    cli.Console
	transcript strings.Builder
}

// publishList returns an error only if a person is needed. Any other failure is a warning, because the next run may
// well succeed, and the list that is published stays good for some hours.
func publishList(ctx context.Context, page runPage) error {
	cfg, err := config.Load("")
	if err != nil {
		return err
	}
	j := &publishJob{runPage: page, cfg: cfg, checks: publish.Checks{MaxAge: cfg.MaxAge, MinServers: cfg.MinServers}}
	output := io.MultiWriter(page.log, &j.transcript)
	j.console = cli.Console{Program: "publish", Stdout: output, Stderr: output}
	// Starting over has to replace a snapshot of another lineage, or one that is unreadable.
	cfg.Out, cfg.Force = "out", isSet("FORCE") || isSet("START_OVER")
	j.places = choosePlaces(cfg.Targets, j.console)
	if cfg.Path == "" {
		return j.judgeWithoutConfig(ctx)
	}

	setAWSVariables()
	failure := j.update(ctx)
	j.findPages(ctx)
	j.verify(ctx)
	if failure == nil && !slices.ContainsFunc(j.places, func(p *place) bool { return !p.verified }) {
		j.callHeartbeat(ctx)
	}
	verdict := errors.Join(j.judge(ctx, failure), checkActivity(ctx))
	j.sumUp(failure)
	return verdict
}

// settingsFor returns the settings for work on some targets.
func (j *publishJob) settingsFor(targets ...config.Target) *config.Config {
	cfg := *j.cfg
	cfg.Targets = targets
	return &cfg
}

// update is publish pull && crawl && publish --no-verify.
func (j *publishJob) update(ctx context.Context) error {
	cfg := j.settingsFor()
	for _, p := range j.places {
		unverified := p.Target
		unverified.PublicURL = ""
		cfg.Targets = append(cfg.Targets, unverified)
	}
	if isSet("START_OVER") {
		j.console.Printf("Starting over without the published history.")
	} else if err := publish.Pull(ctx, cfg, j.console); err != nil {
		return err
	}
	if err := j.crawl(ctx); err != nil {
		return err
	}
	err := publish.Run(ctx, cfg, j.console)
	for _, p := range j.places {
		p.published = !publish.FailedAt(err, p.Target)
	}
	return err
}

// forPublishing matches the environment variables with secrets that crawl does not need.
var forPublishing = regexp.MustCompile(`^(AWS_\w+|S3_\w+|GITHUB_TOKEN|HEARTBEAT_URL)=`)

func (j *publishJob) crawl(ctx context.Context) error {
	temp := os.Getenv("RUNNER_TEMP")
	cmd := exec.CommandContext(ctx, "crawl", "--out", j.cfg.Out,
		"--cache-dir", filepath.Join(temp, "cache"), "--record", filepath.Join(temp, "crawl.rec"))
	// Nobody could follow the page's link to a private repository.
	if variable("VISIBILITY") == "public" && !namesRepository(j.cfg.Path) {
		cmd.Args = append(cmd.Args, "--repository", repositoryURL())
	}
	if geo := variable("GEO_URL"); geo != "" {
		cmd.Args = append(cmd.Args, "--geo", geo)
	}
	if isSet("FORCE") {
		cmd.Args = append(cmd.Args, "--force")
	}
	cmd.Env = slices.DeleteFunc(os.Environ(), forPublishing.MatchString)
	if j.cfg.Issues != nil {
		cmd.Env = append(cmd.Env, "GITHUB_TOKEN="+os.Getenv("GITHUB_TOKEN"))
	}
	cmd.Stdout, cmd.Stderr = j.console.Stdout, j.console.Stdout

	err := cmd.Run()
	if err == nil {
		return nil
	}
	_, cause, _ := strings.Cut("\n"+j.transcript.String(), "\ncrawl: error: ")
	err = fmt.Errorf("crawl failed: %s", cmp.Or(strings.TrimSpace(cause), err.Error()))
	// Any other status may pass by itself, as when all servers are off for a night.
	if cmd.ProcessState.ExitCode() == cli.StatusUsage {
		return cli.Usagef("%w", err)
	}
	return err
}

// namesRepository reports whether a configuration has the key site.repository, even an empty one. A flag would win.
func namesRepository(path string) bool {
	var keys struct{ Site struct{ Repository *string } }
	data, _ := os.ReadFile(path)
	return yaml.Unmarshal(input.Decode(data), &keys) == nil && keys.Site.Repository != nil
}

func repositoryURL() string {
	return variable("GITHUB_SERVER_URL") + "/" + variable("GITHUB_REPOSITORY")
}

// verify waits until each place that was published serves the new list.
func (j *publishJob) verify(ctx context.Context) {
	for _, p := range j.places {
		switch {
		case !p.published:
		case p.pagesOff:
			j.annotate("warning", "Pages does not serve the list yet. This run's summary has the one remaining step.")
		case p.PublicURL == "":
			j.annotate("warning", fmt.Sprintf("Nothing checks that players can read %s. Give it a public_url.", p))
		default:
			err := publish.VerifyTargets(ctx, j.settingsFor(p.Target), j.console, j.checks)
			if p.verified = err == nil; err != nil {
				j.annotate("warning", err.Error())
			}
		}
	}
}

func (j *publishJob) callHeartbeat(ctx context.Context) {
	url := variable("HEARTBEAT_URL")
	if url == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, heartbeatTimeout)
	defer cancel()
	request := web.Request{URL: url, Retries: 3, MaxRedirects: web.UsualRedirects, AllowPrivate: true}
	// Only the status matters, so an error about the body does not.
	if response, _ := web.Fetch(ctx, request); response == nil || response.Status >= http.StatusBadRequest {
		j.annotate("warning", "The list is published, but the heartbeat URL did not answer.")
	}
}

// sumUp writes the summary. It offers a place's URLs and its Pages step only if this run has published there.
func (j *publishJob) sumUp(failure error) {
	for _, p := range j.places {
		if !p.published {
			j.say(fmt.Sprintf("## Nothing was published to `%s`", p))
			j.quote(strings.Split(failure.Error(), "\n")...)
			continue
		}
		if p.pagesOff {
			j.say(fmt.Sprintf("## One step remains\nOpen [Settings, Pages](%s/settings/pages), choose "+
				"**Deploy from a branch**, then `%s` and `/ (root)`, and save. A workflow's own token may not do that.",
				repositoryURL(), p.branch))
		}
		if p.PublicURL != "" {
			j.say(fmt.Sprintf("## %s\n- The page: %[1]s%s\n- For every client: %[1]s%[3]s\n"+
				"- For clients after 2.5.3, with countries and modes: %[1]s%[4]s",
				outdir.DirectoryURL(p.PublicURL), outdir.PageName, outdir.TextName, outdir.JSONName))
		}
	}
	lines := strings.Split(strings.TrimSpace(j.transcript.String()), "\n")
	j.say("## This run")
	j.quote(lines[max(len(lines)-maxSummaryLines, 0):]...)
}
