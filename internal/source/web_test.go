package source

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/clientfetch"
	"github.com/rollcall-list/rollcall/internal/fleet"
	"github.com/rollcall-list/rollcall/pipeline"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestLists(t *testing.T) {
	const one = "203.0.113.1:27015"
	for name, c := range map[string]struct {
		answer        func(w http.ResponseWriter, body string, call int32)
		want, wantErr string
	}{
		"a master that needs the client's body": {want: one, answer: func(w http.ResponseWriter, body string, _ int32) {
			if body == string(clientfetch.NewerQuery) {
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
		"half a line is not used": {want: one, wantErr: "ended early", answer: func(w http.ResponseWriter, _ string, _ int32) {
			w.Header().Set("Content-Length", "1000")
			fmt.Fprint(w, one+"\n203.0.113.2:270")
		}},
		"cut JSON": {want: one, wantErr: "ended early", answer: func(w http.ResponseWriter, _ string, _ int32) {
			w.Header().Set("Content-Length", "1000")
			fmt.Fprintf(w, `[{"address":%q},{"address":"203.0.113.2`, one)
		}},
		"a page that echoes the key": {want: one, answer: func(w http.ResponseWriter, _ string, _ int32) { fmt.Fprint(w, "key=hidden\n"+one) }},
		"not found":                  {wantErr: "404", answer: func(w http.ResponseWriter, _ string, _ int32) { w.WriteHeader(http.StatusNotFound) }},
		"empty":                      {wantErr: "no address", answer: func(http.ResponseWriter, string, int32) {}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var calls atomic.Int32
			url := serve(t, func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				c.answer(w, string(body), calls.Add(1))
			})
			env, warnings := newEnv()
			list := env.List(strings.Replace(url, "//", "//user:hidden@", 1) + "/list?key=hidden")
			harvest, err := list.Fetch(t.Context())
			failsWith(t, err, c.wantErr)
			equal(t, "addresses", joined(harvest), c.want)
			equal(t, "name", list.Name(), url+"/list")
			if said := fmt.Sprint(err, *warnings); strings.Contains(said, "hidden") || c.want != "" && harvest.Origin != pipeline.OriginPrivate {
				t.Errorf("origin %d, and it said %s", harvest.Origin, said)
			}
		})
	}
}

func TestHostileLists(t *testing.T) {
	url := serve(t, fleet.HostileWeb().ServeHTTP)
	for path, want := range map[string]string{
		"/hang": "did not finish", "/drip": "did not finish", "/endless": "limit of 250000 addresses", "/endless-line": "limit is 16 MiB",
		"/bomb": "limit is 16 MiB", "/loop": "more than 5 times", "/inward": "not public",
	} {
		env, _ := newEnv()
		if env.Timeout = 5 * time.Minute; want == "did not finish" {
			env.Timeout = 200 * time.Millisecond
		}
		_, err := env.List(url + path).Fetch(t.Context())
		failsWith(t, err, want)
	}
}

const blockFile = "# spammers\r\n203.0.113.1\tredirects, added 2026\r\n203.0.113.2:27016 # cheats\r\n198.51.100.7/24\r\n" +
	"name: *boost* # adverts\r\ncs.example.org\r\nnonsense\r\n"

func TestBlockFileLimits(t *testing.T) {
	env, _ := newEnv()
	path := filepath.Join(t.TempDir(), "blocks.txt")
	for want, content := range map[string]string{
		"limit of 16 MiB": strings.Repeat("#", maxListBytes+1),
		"1000 host names": strings.Repeat("cs.example.org\n", maxHostNames+1),
		"10000 lines":     strings.Repeat("?\n", maxBadLines+1),
	} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		_, _, err := env.ReadBlocks(path, "")
		failsWith(t, err, want)
	}
}

func TestBlockLists(t *testing.T) {
	env, warnings := newEnv()
	path := filepath.Join(t.TempDir(), "blocks.txt")
	if err := os.WriteFile(path, []byte(blockFile), 0o600); err != nil {
		t.Fatal(err)
	}
	blocks, hosts, err := env.ReadBlocks(path, "listed")
	failsWith(t, err, "")
	resolved, err := env.ResolveBlock(t.Context(), hosts[0])
	failsWith(t, err, "")
	prefix := netip.MustParsePrefix
	equal(t, "blocks", fmt.Sprint(append(blocks, resolved...)), fmt.Sprint([]pipeline.Block{
		{Prefix: prefix("203.0.113.1/32"), Reason: "redirects, added 2026"},
		{Prefix: prefix("203.0.113.2/32"), Port: 27016, Reason: "cheats"},
		{Prefix: prefix("198.51.100.0/24"), Reason: "listed"},
		{Name: "*boost*", Reason: "adverts"},
		{Prefix: prefix("203.0.113.9/32"), Reason: "listed", List: "cs.example.org"},
	}))
	equal(t, "warnings", *warnings, []string{path + ":7: " + errNoAddress.Error()})

	for content, want := range map[string]string{
		blockFile: "", "<html>Moved</html>": "none of its lines",
		strings.Repeat("name: x\n", maxPatterns+1): "limit",
		strings.Repeat("10.0.0.1\n", maxBlocks+1):  "limit",
	} {
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, content) })
		blocks, err := env.FetchBlocks(t.Context(), url+"/?key=hidden", "")
		failsWith(t, err, want)
		if want == "" && (len(blocks) != 4 || !blocks[0].Remote || blocks[0].List != url+"/") {
			t.Errorf("got %+v", blocks)
		}
	}
}

func FuzzBlockList(f *testing.F) {
	f.Add(blockFile)
	f.Fuzz(func(t *testing.T, content string) {
		var list blockList
		_ = list.read(content)
		for _, block := range list.blocks {
			if block.Prefix.IsValid() == (block.Name != "") {
				t.Errorf("%+v blocks neither or both of an address and a name", block)
			}
		}
	})
}
