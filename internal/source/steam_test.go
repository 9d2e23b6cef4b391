package source

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/web"
)

func TestSteam(t *testing.T) {
	spread := func(i int) string { return fmt.Sprintf("203.%d.%d.1:27015", i>>8, i&255) }
	for name, c := range map[string]struct {
		row     func(i int) fleet.SteamRow
		wantErr string
	}{
		"only the regions differ, and in order": {row: func(i int) fleet.SteamRow {
			return fleet.SteamRow{Address: spread(i), Region: i/6000 - 1}
		}},
		"only the maps differ": {row: func(i int) fleet.SteamRow {
			return fleet.SteamRow{Address: spread(i), Map: []string{`a\b`, "b", "c", "d", "e"}[i%5]}
		}},
		"farms that look alike": {row: func(i int) fleet.SteamRow {
			return fleet.SteamRow{Address: fmt.Sprintf("203.0.0.%d:%d", i/2500, 2000+i)}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rows := make([]fleet.SteamRow, 12_500)
			for i := range rows {
				rows[i] = c.row(i)
			}
			env, _ := newEnv()
			steam, _ := env.Steam(serve(t, fleet.Steam("secret", rows)), "secret\n")
			harvest, err := steam.Fetch(t.Context())
			failsWith(t, err, c.wantErr)
			equal(t, "addresses", len(harvest.Addresses), len(rows))
		})
	}
}

func TestSteamFailures(t *testing.T) {
	env, _ := newEnv()
	_, err := env.Steam("", " ")
	failsWith(t, err, "STEAM_API_KEY")

	full := func(call int32) string {
		return `{"response":{"servers":[` + strings.Repeat(`{},`, steamCappedRows-1) +
			fmt.Sprintf(`{"addr":"203.0.113.1:%d","name":"`+"\xd0"+`"}]}}`, call)
	}
	for want, c := range map[string]struct {
		answer func(w http.ResponseWriter, r *http.Request, call int32)
		kept   int
	}{
		"STEAM_API_KEY was refused": {answer: func(w http.ResponseWriter, r *http.Request, _ int32) {
			fleet.Steam("other", nil)(w, r)
		}},
		"not a server list": {answer: func(w http.ResponseWriter, _ *http.Request, _ int32) {
			fmt.Fprint(w, "<html>")
		}},
		"redirects": {answer: func(w http.ResponseWriter, r *http.Request, _ int32) {
			http.Redirect(w, r, "/", http.StatusFound)
		}},
		"limit is 16 MiB": {answer: func(w http.ResponseWriter, _ *http.Request, _ int32) {
			fmt.Fprint(w, full(1)+strings.Repeat(" ", maxSteamBytes))
		}},
		"the same rows": {kept: 1, answer: func(w http.ResponseWriter, _ *http.Request, _ int32) {
			fmt.Fprint(w, full(1))
		}},
		"budget of 20 calls": {kept: 20, answer: func(w http.ResponseWriter, _ *http.Request, call int32) {
			fmt.Fprint(w, full(call))
		}},
		"throttled": {kept: 1, answer: func(w http.ResponseWriter, _ *http.Request, call int32) {
			if call > 1 {
				w.WriteHeader(http.StatusForbidden)
			}
			fmt.Fprint(w, full(call))
		}},
	} {
		var calls atomic.Int32
		url := serve(t, func(w http.ResponseWriter, r *http.Request) { c.answer(w, r, calls.Add(1)) })
		harvest, err := steam{env, url, "secret", 20, web.Fetch}.Fetch(t.Context())
		failsWith(t, err, want)
		equal(t, want, len(harvest.Addresses), c.kept)
	}
	_, err = parseSteamRows([]byte(`{"response":{"servers":[` + strings.Repeat(`{},`, 10*steamRows) + `{}]}}`))
	failsWith(t, err, "not a server list")
}

func FuzzSteamRows(f *testing.F) {
	f.Add([]byte(`{"response":{"servers":[{"addr":"203.0.113.1:1","map":"a","region":3},{"map":"\\"}]}}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		rows, _ := parseSteamRows(body)
		for _, part := range (steamFilter{settled: []string{"secure", "noplayers", "linux", "dedicated"}}).split(rows) {
			if strings.Count(part.text, `\`)%2 != 0 || strings.Contains(part.text, `\\`) {
				t.Errorf("the filter %q is not made of pairs", part.text)
			}
		}
	})
}

func TestSteamReplyOf9000RowsIsCutOff(t *testing.T) {
	for rows, want := range map[int]int32{8999: 1, 9000: 3} {
		var calls atomic.Int32
		url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			servers := `{"addr":"203.0.113.1:27015"}`
			if calls.Add(1) == 1 {
				servers += strings.Repeat(",{}", rows-1)
			}
			fmt.Fprintf(w, `{"response":{"servers":[%s]}}`, servers)
		})
		env, _ := newEnv()
		steam, _ := env.Steam(url, "secret")
		_, err := steam.Fetch(t.Context())
		failsWith(t, err, "")
		equal(t, fmt.Sprint("calls for ", rows), calls.Load(), want)
	}
}

// The clock is simulated, so the times are exact.
func TestSteamWaitsOutThrottling(t *testing.T) {
	for name, c := range map[string]struct {
		throttled          int
		retryAfter         string
		wantCalls          int
		wantWait           time.Duration
		wantFound, wantErr string
	}{
		"for a while":         {7, "", 8, 123 * time.Second, "203.0.113.1:27015", ""},
		"as long as it says":  {1, "90", 2, 90 * time.Second, "203.0.113.1:27015", ""},
		"it says not to wait": {2, "0", 3, 3 * time.Second, "203.0.113.1:27015", ""},
		"for ever":            {1000, "", 15, 543 * time.Second, "", "throttled"},
		"beyond the deadline": {1, "3600", 1, 0, "", "throttled"},
	} {
		synctest.Test(t, func(t *testing.T) {
			calls, start := 0, time.Now()
			fetch := func(_ context.Context, request web.Request) (*web.Response, error) {
				if calls++; calls <= c.throttled && request.ReturnThrottled {
					header := http.Header{"Retry-After": {c.retryAfter}}
					return &web.Response{Status: http.StatusTooManyRequests, Header: header}, nil
				}
				body := `{"response":{"servers":[{"addr":"203.0.113.1:27015"}]}}`
				return &web.Response{Status: http.StatusOK, Body: []byte(body)}, nil
			}
			harvest, err := steam{key: "secret", budget: maxSteamCalls, fetch: fetch}.Fetch(t.Context())
			failsWith(t, err, c.wantErr)
			equal(t, name, []any{calls, time.Since(start), joined(harvest)},
				[]any{c.wantCalls, c.wantWait, c.wantFound})
		})
	}
}
