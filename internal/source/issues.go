package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/web"
	"github.com/rollcall-list/rollcall/pipeline"
)

const (
	githubAPI     = "https://api.github.com"
	issuesTimeout = 2 * time.Minute
	// A page has 100 issues, each with a body of up to 65,536 characters.
	maxIssuePages, maxIssuePageBytes = 100, 32 << 20
	maxAddressesPerAccount           = 20
)

// Issues says where owners sign up: in the open issues of a GitHub repository.
type Issues struct {
	// Repository is OWNER/NAME. API, Token and Label may be empty.
	API, Token, Repository, Label string
}

// Issues is the addresses in the issues' titles.
func (e Env) Issues(where Issues) pipeline.Source { return issueSource{e, where} }

type issueSource struct {
	env Env
	Issues
}

type issue struct {
	Number int    `json:"number"`
	Title  string `json:"title"`
	User   struct {
		Login string `json:"login"`
	} `json:"user"`
	PullRequest *struct{} `json:"pull_request"`
}

func (issueSource) Name() string { return "issues" }

func (s issueSource) Fetch(ctx context.Context) (pipeline.Harvest, error) {
	if s.Repository == "" {
		return pipeline.Harvest{}, errors.New("outside GitHub's workflows it needs repository: OWNER/NAME")
	}
	var (
		issues []issue
		public bool
	)
	err := s.env.within(ctx, issuesTimeout, func(ctx context.Context) (err error) {
		issues, public, err = s.read(ctx)
		return err
	})
	found, tooMany := s.addresses(ctx, issues)
	return outside(found, public), cmp.Or(err, tooMany)
}

var nextPage = regexp.MustCompile(`<([^>]*)>\s*;\s*rel="next"`)

// read returns the open issues, the oldest first, so that a flood of new ones crowds out none that was there.
func (s issueSource) read(ctx context.Context) (all []issue, public bool, _ error) {
	api := strings.TrimRight(cmp.Or(s.API, githubAPI), "/") + "/"
	query := url.Values{"state": {"open"}, "sort": {"created"}, "direction": {"asc"}, "per_page": {"100"}}
	if s.Label != "" {
		query.Set("labels", s.Label)
	}
	request := web.Request{
		URL: api + "repos/" + s.Repository + "/issues?" + query.Encode(), MaxBytes: maxIssuePageBytes,
		Header:       http.Header{"Accept": {"application/vnd.github+json"}},
		MaxRedirects: web.UsualRedirects, Retries: retries, ReturnThrottled: true,
	}
	if token := strings.TrimSpace(s.Token); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for range maxIssuePages {
		response, err := web.Fetch(ctx, request)
		if err != nil {
			return all, public, err
		}
		if public = public || response.Public; response.Status != http.StatusOK {
			return all, public, githubError(response)
		}
		var page []issue
		if json.Unmarshal(response.Body, &page, jsontext.AllowInvalidUTF8(true)) != nil || page == nil {
			return all, public, errors.New("its reply is no list of issues")
		}
		all = append(all, page...)
		next := nextPage.FindStringSubmatch(strings.Join(response.Header.Values("Link"), ","))
		if next == nil {
			return all, public, nil
		}
		if request.URL = next[1]; !strings.HasPrefix(request.URL, api) {
			return all, public, errors.New("its next page is on another host, which must not get the token")
		}
	}
	return all, public, fmt.Errorf("%w of %d pages of issues", errTooMany, maxIssuePages)
}

// githubError does not wait out a rate limit. GitHub asks for a minute or more, and the next crawl is soon enough.
func githubError(response *web.Response) error {
	remedy := "check issues: repository, that it has issues switched on, and that GITHUB_TOKEN may read them"
	switch limited := response.Header.Get("X-Ratelimit-Remaining") == "0" || response.Header.Get("Retry-After") != ""; {
	case limited || response.Status == http.StatusTooManyRequests:
		remedy = "GitHub's rate limit is reached; without GITHUB_TOKEN it is 60 requests an hour"
	case response.Status >= http.StatusInternalServerError:
		remedy = "GitHub is in trouble"
	}
	return fmt.Errorf("%w; %s", web.StatusError(response.Status), remedy)
}

// addresses returns those in the titles. An account's limit counts what it writes, and again what that resolves to.
func (s issueSource) addresses(ctx context.Context, issues []issue) (found []netip.AddrPort, tooMany error) {
	var (
		written []address.Address
		from    []issue
		hosts   int
		faults  Faults
		taken   = map[string]int{}
	)
	for _, issue := range issues {
		for _, a := range addressesInTitle(issue.Title) {
			if issue.PullRequest != nil || taken[issue.User.Login] == maxAddressesPerAccount {
				break
			}
			if hosts += min(len(a.Host), 1); a.Host != "" && hosts > maxHostNames {
				tooMany = fmt.Errorf("%w of %d host names", errTooMany, maxHostNames)
				continue
			}
			taken[issue.User.Login]++
			written, from = append(written, a), append(from, issue)
		}
	}
	clear(taken)
	ips, errs := s.env.Hosts.LookUp(ctx, written, false)
	for i, a := range written {
		// A name without a port may be just a word with a dot in it, such as a file's name.
		if a.Port != 0 {
			faults.AddHost(fmt.Sprint("in issue ", from[i].Number), errs[i])
		}
		kept := ips[i][:min(len(ips[i]), maxAddressesPerAccount-taken[from[i].User.Login])]
		found = append(found, withPort(kept, cmp.Or(a.Port, address.GamePort))...)
		taken[from[i].User.Login] += len(kept)
	}
	if err := faults.Err(); err != nil {
		s.env.Warn(fmt.Errorf("source issues: %w", err))
	}
	return found, tooMany
}

var (
	sentenceEnd = regexp.MustCompile(`[.!?:/]+(\s|$)`)
	portInWords = form(`[\s,;]+(?:on )?(?:port|порт)[\s:=]*(\d)`)
	bareDomain  = form(`(?:^|[`, separators, `])(`, domainForm, `|`, unicodeDomainForm, `)(?:$|[`, separators, `])`)
)

// addressesInTitle reads a sentence. Servers are named after sites, so a host name without a port counts only where
// there is no other address.
func addressesInTitle(title string) (found []address.Address) {
	const maxTitleBytes = 1 << 10
	title = portInWords.ReplaceAllString(phrase.Cut(title, maxTitleBytes), ":$1")
	title = sentenceEnd.ReplaceAllString(title, " ")
	starts := anyEntry.FindAllStringIndex(title, -1)
	for i, at := range starts {
		end := len(title)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		for _, e := range parseLine(title[at[0]:end], seedKind).entries {
			found = append(found, e.Address)
		}
	}
	if bare := bareDomain.FindStringSubmatchIndex(title); starts == nil && bare != nil {
		for _, e := range parseLine(title[bare[2]:], seedKind).entries {
			found = append(found, e.Address)
		}
	}
	return found
}
