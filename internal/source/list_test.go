package source

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/internal/web"
	"github.com/rollcall-list/rollcall/pipeline"
)

func TestMain(m *testing.M) { testkit.RunSideBySide(m) }

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestLists(t *testing.T) {
	const one = "203.0.113.1:27015"
	always := func(body string) func(http.ResponseWriter, string, int32) {
		return func(w http.ResponseWriter, _ string, _ int32) { fmt.Fprint(w, body) }
	}
	for name, c := range map[string]struct {
		answer               func(w http.ResponseWriter, body string, call int32)
		want, wantErr, warns string
	}{
		"the client's body is needed": {want: one, answer: func(w http.ResponseWriter, body string, _ int32) {
			if body == string(web.NewerQuery) {
				fmt.Fprintf(w, `[{"address":%q,"game_mode":"Zombie"}]`, one)
			}
		}},
		"a host that refuses a body": {want: one, answer: func(w http.ResponseWriter, body string, _ int32) {
			if body != "" {
				http.Error(w, "203.0.113.66:1 is refused", http.StatusForbidden)
				return
			}
			fmt.Fprint(w, one)
		}},
		"429 and 503 are retried": {want: one, answer: func(w http.ResponseWriter, body string, call int32) {
			if call <= 2 {
				w.WriteHeader([]int{http.StatusTooManyRequests, http.StatusServiceUnavailable}[call-1])
			} else if body != "" {
				fmt.Fprint(w, one)
			}
		}},
		"half a line": {want: one, wantErr: "ended early", answer: func(w http.ResponseWriter, _ string, _ int32) {
			w.Header().Set("Content-Length", "1000")
			fmt.Fprint(w, one+"\n203.0.113.2:270")
		}},
		"cut JSON": {want: one, wantErr: "ended early", answer: func(w http.ResponseWriter, _ string, _ int32) {
			w.Header().Set("Content-Length", "1000")
			fmt.Fprintf(w, `[{"address":%q},{"address":"203.0.113.2`, one)
		}},
		"a title":         {want: one, answer: always("hidden\n" + one)},
		"a bad line":      {want: one, warns: "line 2: it has no address", answer: always(one + "\nhidden")},
		"a failing name":  {want: one, warns: "name on line 2", answer: always(one + "\nhidden.example.org")},
		"a page":          {wantErr: "no list", answer: always("<p>hidden</p>\n" + one)},
		"a row of markup": {want: one, warns: "line 2: it has no address", answer: always(one + "\n<p>hidden</p>")},
		"not found": {wantErr: "404", answer: func(w http.ResponseWriter, _ string, _ int32) {
			w.WriteHeader(http.StatusNotFound)
		}},
		"empty": {wantErr: "no address", answer: always("")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var calls atomic.Int32
			url := serve(t, func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				c.answer(w, string(body), calls.Add(1))
			})
			env, warnings := newEnv()
			list := env.List(strings.Replace(url, "//", "//user:hidden@", 1) + "/hidden?key=hidden")
			harvest, err := list.Fetch(t.Context())
			failsWith(t, err, c.wantErr)
			equal(t, "addresses", joined(harvest), c.want)
			equal(t, "name", list.Name(), strings.TrimPrefix(url, "http://"))
			said := fmt.Sprint(err, *warnings)
			if strings.Contains(said, "hidden") || !strings.Contains(said, c.warns) || c.want != "" && harvest.Origin != pipeline.OriginPrivate {
				t.Errorf("origin %d, and it said %s", harvest.Origin, said)
			}
		})
	}
}

func TestHostileLists(t *testing.T) {
	url := serve(t, fleet.HostileWeb().ServeHTTP)
	for path, want := range map[string]string{
		"/hang": "did not finish", "/drip": "did not finish", "/endless": "limit of 250000 addresses",
		"/endless-line": "limit of 16 MiB",
		"/bomb":         "limit of 16 MiB",
		"/loop":         "more than 5 times", "/inward": "not public",
	} {
		t.Run(path[1:], func(t *testing.T) {
			t.Parallel()
			env, _ := newEnv()
			if env.Timeout = 5 * time.Minute; want == "did not finish" {
				env.Timeout = 200 * time.Millisecond
			}
			_, err := env.List(url + path).Fetch(t.Context())
			failsWith(t, err, want)
		})
	}
}

// A list of any length costs the same while it is read, apart from its addresses.
func TestListsAreNotHeldInMemory(t *testing.T) {
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	env, _ := newEnv()
	var before, during int
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		before = heap()
		// More than the sockets hold, so the addresses have been read when the last write returns.
		body, blankLines := bufio.NewWriter(w), strings.Repeat("\n", 1000)
		for i := range 30_000 {
			fmt.Fprintf(body, "203.0.113.1:%d\n", 1+i)
		}
		for range 15_000 {
			_, _ = body.WriteString(blankLines)
		}
		_ = body.Flush()
		during = heap()
	})
	harvest, err := env.List(url).Fetch(t.Context())
	failsWith(t, err, "")
	equal(t, "addresses", len(harvest.Addresses), 30_000)
	if during-before > 2<<20 {
		t.Errorf("%d KiB were held", (during-before)>>10)
	}
}
