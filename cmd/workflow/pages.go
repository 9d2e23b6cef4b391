package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"time"
)

const (
	apiTimeout  = 30 * time.Second
	maxAPIBytes = 1 << 20
)

// findPages learns each branch's address from GitHub, and makes sure that a pushed branch is built.
// It comes after the push, because the first push of a branch can switch Pages on.
func (j *publishJob) findPages(ctx context.Context) {
	for _, p := range j.places {
		if p.branch == "" {
			continue
		}
		var site struct {
			URL       string `json:"html_url"`
			BuildType string `json:"build_type"`
			Source    struct{ Branch, Path string }
		}
		switch status := callAPI(ctx, http.MethodGet, "pages", &site); status {
		case http.StatusOK:
			p.pagesOff = site.BuildType == "workflow" || site.Source.Branch != p.branch || site.Source.Path != "/"
		case http.StatusNotFound:
			p.pagesOff = true
		default:
			j.annotate("warning", fmt.Sprintf("GitHub did not say whether Pages is on (status %d).", status))
		}
		// A configured URL wins, because players have that one. GitHub does not redirect it after a rename.
		p.pagesURL, p.PublicURL = site.URL, cmp.Or(p.PublicURL, site.URL, usualPagesURL())
		if p.published && !p.pagesOff {
			j.buildPages(ctx, p)
		}
	}
}

func usualPagesURL() string {
	owner, name, _ := strings.Cut(variable("GITHUB_REPOSITORY"), "/")
	host := strings.ToLower(owner) + ".github.io"
	if strings.EqualFold(name, host) {
		return "https://" + host
	}
	return "https://" + host + "/" + name
}

// buildPages asks for a build unless one appears within half a minute. GitHub does not promise one for a push with the
// built-in token. But a push usually starts one, and asking for a second may cancel the first.
func (j *publishJob) buildPages(ctx context.Context, p *place) {
	tip, _ := exec.CommandContext(ctx, "git", "ls-remote", ownRemote, "refs/heads/"+p.branch).Output()
	commit, _, _ := strings.Cut(string(tip), "\t")
	for _, pause := range []time.Duration{0, 2 * time.Second, 4 * time.Second, 8 * time.Second, 16 * time.Second} {
		time.Sleep(min(pause, cmp.Or(p.VerifyWait, pause)))
		var build struct{ Commit, Status string }
		found := callAPI(ctx, http.MethodGet, "pages/builds/latest", &build) == http.StatusOK
		if found && build.Commit == commit && build.Status != "errored" {
			return
		}
	}
	if status := callAPI(ctx, http.MethodPost, "pages/builds", &struct{}{}); status != http.StatusCreated {
		j.annotate("warning", fmt.Sprintf("Could not ask for a Pages build (status %d).", status))
	}
}

// callAPI makes a request about this repository, and returns the status, or 0 if there is no usable answer.
// The client of package web is not used, because it can only GET.
func callAPI[Answer any](ctx context.Context, method, path string, answer *Answer) (status int) {
	url := variable("GITHUB_API_URL") + "/repos/" + variable("GITHUB_REPOSITORY") + "/" + path
	request, err := http.NewRequestWithContext(ctx, method, url, nil)
	if err != nil {
		return 0
	}
	request.Header.Set("Accept", "application/vnd.github+json")
	request.Header.Set("Authorization", "Bearer "+variable("GITHUB_TOKEN"))
	response, err := (&http.Client{Timeout: apiTimeout}).Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	body := json.NewDecoder(io.LimitReader(response.Body, maxAPIBytes))
	if response.StatusCode == http.StatusOK && body.Decode(answer) != nil {
		return 0
	}
	return response.StatusCode
}
