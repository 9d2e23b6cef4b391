package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollcall-list/rollcall/internal/web"
	"github.com/rollcall-list/rollcall/pipeline"
)

const (
	steamURL     = "https://api.steampowered.com"
	steamKeyPage = "https://steamcommunity.com/dev/apikey"
	steamPath    = "/IGameServersService/GetServerList/v1/"

	incomplete = "so the list is incomplete"

	maxSteamBytes = 16 << 20
	// steamRows is the most that one call returns. A reply that is cut off can fall short of it, and a needless split
	// costs only a few calls, so one of steamCappedRows counts as cut off.
	steamRows       = 10_000
	steamCappedRows = 9000
	// maxSteamCalls allows a crawl every ten minutes within Steam's quota of 100,000 a day.
	maxSteamCalls = 600
	// maxIdleCalls full replies in a row with nothing new mean that the filters are being ignored.
	maxIdleCalls = 16
	// The pause after a 429 doubles with each one in a row.
	firstSteamPause, longestSteamPause = time.Second, time.Minute
)

type steam struct {
	env          Env
	baseURL, key string
	budget       int
	fetch        func(context.Context, web.Request) (*web.Response, error)
}

// Steam is the server list of Steam's Web API, or of a stand-in at baseURL unless that is empty.
func (e Env) Steam(baseURL, key string) (pipeline.Source, error) {
	if key = strings.TrimSpace(key); key == "" {
		return nil, errors.New("--steam needs a key in the environment variable STEAM_API_KEY; get one at " +
			steamKeyPage)
	}
	return steam{e, cmp.Or(baseURL, steamURL), key, maxSteamCalls, web.Fetch}, nil
}

func (steam) Name() string { return "steam" }

func (s steam) Fetch(ctx context.Context) (pipeline.Harvest, error) {
	session := steamSession{steam: s, found: newAddressSet(maxOutsideAddresses)}
	err := s.env.within(ctx, steamTimeout, session.run)
	return outside(session.found.unpack(), session.public), err
}

type steamSession struct {
	steam
	found  *addressSet
	public bool
	calls  int
}

// A steamRow holds what a filter can select on. Any member may be absent.
type steamRow struct {
	Address   string `json:"addr"`
	Region    int    `json:"region"`
	Players   int    `json:"players"`
	Map       string `json:"map"`
	Secure    bool   `json:"secure"`
	Dedicated bool   `json:"dedicated"`
	OS        string `json:"os"`
}

// run gets past the cap on rows, for which there is no paging, by splitting each filter that reaches it.
func (s *steamSession) run(ctx context.Context) error {
	var (
		pending = []steamFilter{{text: `\appid\10`}}
		idle    int
		unsplit bool
	)
	for len(pending) > 0 {
		filter := pending[0]
		pending = pending[1:]
		before := len(s.found.list)
		rows, err := s.rows(ctx, filter.text)
		if err != nil {
			return err
		}
		for _, row := range rows {
			if a, err := netip.ParseAddrPort(row.Address); err == nil && a.Addr().Is4() {
				if err := s.found.add(a); err != nil {
					return err
				}
			}
		}
		if len(s.found.list) > before {
			idle = 0
		}
		if len(rows) < steamCappedRows {
			continue
		}
		if idle++; idle > maxIdleCalls {
			return fmt.Errorf("narrower filters give the same rows, %s", incomplete)
		}
		parts := filter.split(rows)
		unsplit = unsplit || parts == nil
		pending = append(pending, parts...)
	}
	if unsplit {
		return fmt.Errorf("%d or more servers look alike to every filter, %s", steamCappedRows, incomplete)
	}
	return nil
}

// rows returns what one filter selects. It waits out a 429 unless the deadline would come first.
func (s *steamSession) rows(ctx context.Context, filter string) ([]steamRow, error) {
	for pause := firstSteamPause; ; pause = min(2*pause, longestSteamPause) {
		response, err := s.call(ctx, filter)
		if err != nil {
			return nil, err
		}
		switch refused := response.Status == http.StatusUnauthorized || response.Status == http.StatusForbidden; {
		case response.Status == http.StatusOK:
			return parseSteamRows(response.Body)
		case response.Status == http.StatusTooManyRequests && sleep(ctx, response.RetryAfter(pause)):
		case refused && s.calls == 1:
			return nil, fmt.Errorf("%w: the key in STEAM_API_KEY was refused; get one at %s",
				web.StatusError(response.Status), steamKeyPage)
		case refused || response.Status == http.StatusTooManyRequests:
			return nil, fmt.Errorf("%w: the key is being throttled; crawl less often", web.StatusError(response.Status))
		default:
			return nil, web.StatusError(response.Status)
		}
	}
}

func (s *steamSession) call(ctx context.Context, filter string) (*web.Response, error) {
	if s.calls == s.budget {
		return nil, fmt.Errorf("the budget of %d calls is spent, %s", s.budget, incomplete)
	}
	s.calls++
	query := url.Values{"filter": {filter}, "limit": {strconv.Itoa(steamRows)}}
	// In a header, and with no redirects, the key reaches neither an error message nor another host.
	response, err := s.fetch(ctx, web.Request{
		URL:             strings.TrimRight(s.baseURL, "/") + steamPath + "?" + query.Encode(),
		Header:          http.Header{"X-Webapi-Key": {s.key}},
		MaxBytes:        maxSteamBytes,
		Retries:         retries,
		ReturnThrottled: true,
	})
	if err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), s.key, "[key]"))
	}
	s.public = s.public || response.Public
	return response, nil
}

// sleep reports whether the whole pause passed. It does not begin one that would outlast the deadline.
func sleep(ctx context.Context, pause time.Duration) bool {
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) <= pause {
		return false
	}
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}

func parseSteamRows(body []byte) ([]steamRow, error) {
	var reply struct {
		Response *struct {
			Servers []steamRow `json:"servers"`
		} `json:"response"`
	}
	rows := 0
	// Without the count, a body of nothing but "{}," would decode to thirty times its size.
	countRow := json.UnmarshalFromFunc(func(*jsontext.Decoder, *steamRow) error {
		if rows++; rows > 10*steamRows {
			return errors.New("too many rows")
		}
		return errors.ErrUnsupported
	})
	// Servers' names are cut in the middle of characters, and passed on as they are.
	err := json.Unmarshal(body, &reply, jsontext.AllowInvalidUTF8(true), json.WithUnmarshalers(countRow))
	if err != nil || reply.Response == nil {
		return nil, errors.New("its reply is not a server list")
	}
	return reply.Response.Servers, nil
}
