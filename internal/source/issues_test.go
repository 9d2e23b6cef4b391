package source

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/rollcall-list/rollcall/pipeline"
)

func TestAddressesInTitles(t *testing.T) {
	for title, want := range map[string]string{
		"203.0.113.1:27016":                              "203.0.113.1:27016",
		"Please add 203.0.113.1, thanks!":                "203.0.113.1:0",
		"Add 203.0.113.1:27016 and 203.0.113.1:27017.":   "203.0.113.1:27016 203.0.113.1:27017",
		"[Best.ro] #1 zombie 203.0.113.1 27016":          "203.0.113.1:27016",
		"IP 203.0.113.1, Port: 27016":                    "203.0.113.1:27016",
		"203.0.113.1:27016/ public":                      "203.0.113.1:27016",
		"IP: 203.0.113.1 : 27016":                        "203.0.113.1:27016",
		"connect cs.example.org:27016; password x":       "cs.example.org:27016",
		"Добавьте клан.рф:27015":                         "xn--80atdj.xn--p1ai:27015",
		"Add my server (cs.example.org)":                 "cs.example.org:0",
		"The page is broken in CS 1.6 build 1.1.2.7":     "",
		"Why is 203.0.113.300 or 203.0.113.0/24 missing": "",
		"See https://example.org/list for more":          "",
	} {
		var got []string
		for _, a := range addressesInTitle(title) {
			got = append(got, fmt.Sprintf("%s:%d", cmp.Or(a.Host, a.IP.String()), a.Port))
		}
		equal(t, title, strings.Join(got, " "), want)
	}
}

func FuzzAddressesInTitle(f *testing.F) {
	f.Add("Add 203.0.113.1 27016, and cs.example.org:27017.")
	f.Fuzz(func(t *testing.T, title string) {
		for _, a := range addressesInTitle(title) {
			if a.IP.Is4() == (a.Host != "") {
				t.Errorf("%q gives %+v", title, a)
			}
		}
	})
}

func issuesPage(account string, titles ...string) string {
	var page []string
	for i, title := range titles {
		page = append(page, fmt.Sprintf(`{"number":%d,"title":%q,"user":{"login":%q},"body":"203.0.113.66"}`, i+1, title, account))
	}
	return "[" + strings.Join(page, ",") + "]"
}

func TestIssues(t *testing.T) {
	const one = "203.0.113.1:27015"
	var flood []string
	for i := range 30 {
		flood = append(flood, fmt.Sprint("203.0.113.2:", 27015+i))
	}
	first := issuesPage("ann", one)
	// second has a first page, and then lets answer give the second.
	second := func(answer http.HandlerFunc) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("page") == "2" {
				answer(w, r)
				return
			}
			w.Header().Set("Link", fmt.Sprintf(`<http://%s/repositories/7/issues?page=2>; rel="next", <x>; rel="last"`, r.Host))
			fmt.Fprint(w, first)
		}
	}
	body := func(text string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
	}
	status := func(code int, header, value string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.Header().Set(header, value); w.WriteHeader(code) }
	}
	elsewhere := serve(t, func(w http.ResponseWriter, r *http.Request) {
		equal(t, "the token at another host", r.Header.Get("Authorization"), "")
		fmt.Fprint(w, first)
	})
	for name, c := range map[string]struct {
		answer               http.HandlerFunc
		want, wantErr, warns string
	}{
		"none":               {answer: body("[]")},
		"no address":         {answer: body(issuesPage("ann", "Typo in README.md", "Thanks"))},
		"a pull request":     {answer: body(`[{"title":"` + one + `","user":null,"pull_request":{"url":"x"}}]`)},
		"two pages":          {answer: second(body(issuesPage("bob", "cs.example.org"))), want: one + " 203.0.113.9:27015"},
		"one account's many": {answer: second(body(issuesPage("bob", flood...))), want: one + " " + strings.Join(flood[:20], " ")},
		"a name that fails":  {answer: body(issuesPage("ann", one, "hidden.example.org:27015")), want: one, warns: "in issue 2 has no IPv4"},
		"a cut page":         {answer: second(body(first[:20])), want: one, wantErr: "no list of issues"},
		"an object":          {answer: body(`{"message":"hidden"}`), wantErr: "no list of issues"},
		"the rate limit":     {answer: second(status(403, "X-Ratelimit-Remaining", "0")), want: one, wantErr: "rate limit"},
		"a secondary limit":  {answer: status(429, "Retry-After", "60"), wantErr: "rate limit"},
		"no such repository": {answer: status(404, "X-Ratelimit-Remaining", "59"), wantErr: "404 Not Found; check issues: repository"},
		"a redirect":         {answer: status(301, "Location", elsewhere), want: one},
		"a link elsewhere": {answer: func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Link", "<"+elsewhere+`>; rel="next"`)
			fmt.Fprint(w, "[]")
		}, wantErr: "another host"},
		"endless pages": {answer: func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Link", "<http://"+r.Host+`/x>; rel="next"`)
			fmt.Fprint(w, "[]")
		}, wantErr: "limit of 100 pages"},
	} {
		t.Run(name, func(t *testing.T) {
			env, warnings := newEnv()
			api := serve(t, func(w http.ResponseWriter, r *http.Request) {
				equal(t, "the request", r.Method+" "+r.Header.Get("Authorization"), "GET Bearer hidden")
				c.answer(w, r)
			})
			harvest, err := env.Issues(Issues{API: api, Token: "hidden", Repository: "club/list"}).Fetch(t.Context())
			failsWith(t, err, c.wantErr)
			equal(t, "addresses", joined(harvest), c.want)
			said := strings.Join(*warnings, "")
			if !strings.Contains(said, c.warns) || (said == "") != (c.warns == "") || strings.Contains(fmt.Sprint(said, err), "hidden") ||
				harvest.Origin == pipeline.OriginOperator {
				t.Errorf("origin %d, and it said %q", harvest.Origin, said)
			}
		})
	}
}
