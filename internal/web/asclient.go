package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/rollcall-list/rollcall/internal/nextclient"
)

// A Query is the body that the client sends with its GET.
type Query string

// The queries.
const (
	ReleasedQuery Query = `{"method": "server_list", "data": "null"}` // up to release 2.5.3
	NewerQuery    Query = `{"method": "server_list", "data": {"extended": true}}`
	// NoQuery makes the plain GET that no client sends. It tells a host that refuses a body from one that is down.
	NoQuery Query = ""
)

const (
	connectTimeout = 5 * time.Second
	fetchTimeout   = 15 * time.Second
	maxRedirects   = 50
)

// ClientRequest returns the client's request, with its limits.
func ClientRequest(url string, query Query) Request {
	request := Request{
		URL: url,
		// The keys are spelt as on the wire, which Header.Set would not keep.
		Header:         http.Header{"User-Agent": {"curl/8.5.0-DEV"}, "Accept": {"*/*"}, "BuildVersion": {"2.5.3"}},
		MaxBytes:       nextclient.MaxBytes,
		MaxRedirects:   maxRedirects,
		ConnectTimeout: connectTimeout,
		AllowPrivate:   true,
	}
	if query != NoQuery {
		request.Header["Content-type"] = []string{"application/json"}
		request.Body = []byte(query)
	}
	return request
}

// FetchAsClient sends the client's request once, within the client's limits. An error means that the request fails,
// by the client's contract. Any response comes with it, because releases up to 2.5.3 read that regardless.
func FetchAsClient(ctx context.Context, url string, query Query) (*Response, error) {
	return fetchWithin(ctx, url, query, fetchTimeout)
}

func fetchWithin(ctx context.Context, url string, query Query, timeout time.Duration) (*Response, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	response, err := Fetch(ctx, ClientRequest(url, query))
	switch {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		err = fmt.Errorf("there is no whole answer within the client's %v", timeout)
	case response != nil && response.Status != http.StatusOK:
		err = fmt.Errorf("the status is %d, not 200", response.Status)
	}
	return response, err
}
