// Package web is the one HTTP client. It owns retries, size caps and redirects.
//
// It connects directly, never through a proxy, because it must see the address that it talks to.
package web

import (
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// UsualRedirects is enough for a short link to a release on a CDN.
const UsualRedirects = 5

// A Request is one GET. It has no deadline of its own: give it one through the context.
type Request struct {
	URL    string
	Header http.Header
	// Body, like Header, is sent again after every redirect, as the game client does. Send secrets with MaxRedirects 0.
	Body []byte

	MaxBytes       int // of the body after content decoding
	MaxRedirects   int
	Retries        int           // further tries after a connection error, 429 or 5xx, with backoff
	ConnectTimeout time.Duration // 10 s if zero
	// AllowPrivate lets a host that is not public redirect to another such address. A public host never can.
	AllowPrivate bool
}

// A Response is the answer at the end of the redirects, whatever its status.
type Response struct {
	Status    int
	Header    http.Header
	Body      []byte
	URL       *url.URL // pass it through redact.URL before showing it
	Redirects int
	// Public reports whether any host on the way was at a public address.
	Public bool
}

// ErrInvalidURL does not quote the URL, as the parser's own error would.
var ErrInvalidURL = errors.New("it is no valid URL")

// ErrTooLarge is wrapped when a body passes MaxBytes.
var ErrTooLarge = errors.New("the body is too large")

// StatusError words a status that the caller cannot use.
func StatusError(status int) error {
	return fmt.Errorf("it answered %d %s", status, http.StatusText(status))
}

// Fetch carries out a request. If the body ends early, is late or is too large, it returns both the response,
// with what did arrive, and an error. No error holds the URL, so callers add redact.URL of it.
func Fetch(ctx context.Context, r Request) (*Response, error) {
	return fetch(ctx, r, newRoute(r))
}

func fetch(ctx context.Context, r Request, route *route) (*Response, error) {
	location, err := url.Parse(r.URL)
	if err != nil {
		return nil, ErrInvalidURL
	}
	client := newClient(r, route)
	for redirects := 0; ; redirects++ {
		request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, location.String(), r.Body)
		if err != nil {
			return nil, withoutAddresses(err)
		}
		request.Header.Set("User-Agent", "Rollcall")
		request.Header.Set("Accept-Encoding", "deflate, gzip")
		for name, values := range r.Header {
			request.Header[name] = values
		}
		answer, err := client.Do(request)
		if err != nil {
			return nil, withoutQuery(withoutAddresses(err), location)
		}
		next, err := answer.Location()
		if answer.StatusCode/100 != 3 || err != nil {
			body, err := readBody(answer, r.MaxBytes)
			answer.Body.Close()
			return &Response{answer.StatusCode, answer.Header, body, location, redirects, route.wasPublic()}, err
		}
		answer.Body.Close()
		if redirects == r.MaxRedirects {
			return nil, fmt.Errorf("it redirects more than %d times", r.MaxRedirects)
		}
		location = next
	}
}

func newClient(r Request, route *route) *retryablehttp.Client {
	return &retryablehttp.Client{
		HTTPClient: &http.Client{
			Transport: withoutLocationErrors{&http.Transport{
				DialContext:            route.dial,
				DisableKeepAlives:      true,
				DisableCompression:     true,
				MaxResponseHeaderBytes: 256 << 10,
			}},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		RetryMax:     r.Retries,
		RetryWaitMin: 500 * time.Millisecond,
		RetryWaitMax: 8 * time.Second,
		Backoff:      retryablehttp.DefaultBackoff,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
		CheckRetry: func(ctx context.Context, answer *http.Response, err error) (bool, error) {
			if errors.Is(err, errInward) {
				return false, nil
			}
			return retryablehttp.DefaultRetryPolicy(ctx, answer, err)
		},
	}
}

// withoutLocationErrors drops a Location that is no URL, because net/http would quote it, query and all, in its error.
type withoutLocationErrors struct{ http.RoundTripper }

func (t withoutLocationErrors) RoundTrip(request *http.Request) (*http.Response, error) {
	answer, err := t.RoundTripper.RoundTrip(request)
	if err == nil {
		if _, bad := answer.Location(); bad != nil {
			answer.Header.Del("Location")
		}
	}
	return answer, err
}

func readBody(answer *http.Response, limit int) ([]byte, error) {
	var (
		body io.Reader = answer.Body
		err  error
	)
	switch encoding := strings.ToLower(answer.Header.Get("Content-Encoding")); encoding {
	case "", "identity":
	case "gzip", "x-gzip":
		body, err = gzip.NewReader(body)
	case "deflate":
		body, err = zlib.NewReader(body)
	default:
		err = fmt.Errorf("its content encoding %.40q was not asked for", encoding)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot decode the body: %w", withoutAddresses(err))
	}
	data, err := io.ReadAll(io.LimitReader(body, int64(limit)+1))
	if len(data) > limit {
		return data[:limit], fmt.Errorf("%w: the limit is %g MiB", ErrTooLarge, float64(limit)/(1<<20))
	}
	if err != nil {
		return data, fmt.Errorf("the body ended early: %w", withoutAddresses(err))
	}
	return data, nil
}

// withoutAddresses also drops our own address and our name server's, because a source's error is published.
func withoutAddresses(err error) error {
	if dnsErr, ok := errors.AsType[*net.DNSError](err); ok {
		return fmt.Errorf("the host name %s could not be looked up", dnsErr.Name)
	}
	if opErr, ok := errors.AsType[*net.OpError](err); ok {
		return opErr.Err
	}
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return urlErr.Err
	}
	return err
}

// withoutQuery is for a service that is no web server and sends the request back, which net/http then quotes.
func withoutQuery(err error, location *url.URL) error {
	if before, _, quoted := strings.Cut(err.Error(), "?"); quoted && location.RawQuery != "" {
		return errors.New(before)
	}
	return err
}

// IsURL reports whether a setting that takes a file or a URL names a URL.
func IsURL(location string) bool {
	lower := strings.ToLower(location)
	return strings.HasPrefix(lower, "http://") || strings.HasPrefix(lower, "https://")
}
