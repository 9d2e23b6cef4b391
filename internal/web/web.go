// Package web is the one HTTP client. It owns retries, size caps and redirects.
//
// It connects directly, never through a proxy, because it must see the address that it talks to.
package web

import (
	"compress/gzip"
	"compress/zlib"
	"context"
	"crypto/x509"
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
	// Body, like Header, is sent again after every redirect, as the game client does. Only the header
	// Authorization stays with its host, so send other secrets with MaxRedirects 0.
	Body []byte

	MaxBytes        int // of the body after content decoding
	MaxRedirects    int
	Retries         int           // further tries after a connection error, 429 or 5xx, with backoff
	ReturnThrottled bool          // leaves a 429 to the caller, and does not retry it
	ConnectTimeout  time.Duration // 10 s if zero
	// AllowPrivate lets a host that is not public redirect to another such address. A public host never can.
	AllowPrivate bool
}

// A Response is the answer at the end of the redirects, whatever its status.
type Response struct {
	Status    int
	Header    http.Header
	Body      []byte
	URL       *url.URL // may hold a key, so show only phrase.Source of it
	Redirects int
	// Public reports whether any host on the way was at a public address.
	Public bool
	// Unframed is set if the body ends when the connection does. A broken connection then gives no error.
	Unframed bool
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
// with what did arrive, and an error. No error holds any part of the URL, so callers add its phrase.Source.
func Fetch(ctx context.Context, r Request) (*Response, error) {
	response, body, err := Open(ctx, r)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	response.Body, err = io.ReadAll(io.LimitReader(body, int64(r.MaxBytes)+1))
	if len(response.Body) > r.MaxBytes {
		response.Body = response.Body[:r.MaxBytes]
		err = fmt.Errorf("%w: the limit is %g MiB", ErrTooLarge, float64(r.MaxBytes)/(1<<20))
	}
	return response, err
}

// Open is [Fetch] for a caller that reads the body as it arrives. MaxBytes is not applied: the caller limits the body,
// and closes it.
func Open(ctx context.Context, r Request) (*Response, io.ReadCloser, error) {
	return open(ctx, r, newRoute(r))
}

func open(ctx context.Context, r Request, route *route) (*Response, io.ReadCloser, error) {
	location, err := url.Parse(r.URL)
	if err != nil {
		return nil, nil, ErrInvalidURL
	}
	client := newClient(r, route)
	for redirects := 0; ; redirects++ {
		request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, location.String(), r.Body)
		if err != nil {
			return nil, nil, publishable(err)
		}
		request.Header.Set("User-Agent", "Rollcall")
		request.Header.Set("Accept-Encoding", "deflate, gzip")
		for name, values := range r.Header {
			request.Header[name] = values
		}
		answer, err := client.Do(request)
		if err != nil {
			return nil, nil, publishable(err)
		}
		next, _ := answer.Location()
		if answer.StatusCode/100 != 3 || next == nil {
			return &Response{
				Status: answer.StatusCode, Header: answer.Header, URL: location, Redirects: redirects,
				Public: route.wasPublic(), Unframed: isUnframed(answer),
			}, newBody(answer), nil
		}
		answer.Body.Close()
		if redirects == r.MaxRedirects {
			return nil, nil, fmt.Errorf("it redirects more than %d times", r.MaxRedirects)
		}
		if next.Scheme != location.Scheme || next.Host != location.Host {
			r.Header = r.Header.Clone()
			r.Header.Del("Authorization")
		}
		location = next
	}
}

// isUnframed reports whether nothing marks the end of a body: no length, no chunks and no compression.
func isUnframed(answer *http.Response) bool {
	encoding := strings.ToLower(answer.Header.Get("Content-Encoding"))
	return answer.ProtoMajor == 1 && answer.ContentLength < 0 && len(answer.TransferEncoding) == 0 &&
		(encoding == "" || encoding == "identity")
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
			throttled := err == nil && answer.StatusCode == http.StatusTooManyRequests
			if errors.Is(err, errInward) || throttled && r.ReturnThrottled {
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

// A body is a response's content, with its content encoding undone.
type body struct {
	io.Closer
	content io.Reader
	// undecodable is why there is no content.
	undecodable error
}

func newBody(answer *http.Response) *body {
	b := &body{Closer: answer.Body, content: answer.Body}
	switch strings.ToLower(answer.Header.Get("Content-Encoding")) {
	case "", "identity":
	case "gzip", "x-gzip":
		b.content, b.undecodable = gzip.NewReader(answer.Body)
	case "deflate":
		b.content, b.undecodable = zlib.NewReader(answer.Body)
	default:
		b.undecodable = errors.New("its content encoding is neither gzip nor deflate")
	}
	return b
}

func (b *body) Read(p []byte) (int, error) {
	if b.undecodable != nil {
		return 0, fmt.Errorf("cannot decode the body: %w", publishable(b.undecodable))
	}
	n, err := b.content.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("the body ended early: %w", publishable(err))
	}
	return n, err
}

// publishable returns an error's cause without our own address, our name server's, or any part of the URL.
// Even the host and the port are left out: in a malformed URL they are the user and the start of the password.
func publishable(err error) error {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("its host name could not be looked up")
	}
	if _, ok := errors.AsType[*net.AddrError](err); ok {
		return ErrInvalidURL
	}
	if _, ok := errors.AsType[x509.HostnameError](err); ok {
		return errors.New("its certificate is for another host name")
	}
	if opErr, ok := errors.AsType[*net.OpError](err); ok {
		return opErr.Err
	}
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err
	}
	// net/http quotes what it cannot parse, and a service that is no web server may have sent the request back.
	if before, _, quotes := strings.Cut(err.Error(), `"`); quotes {
		return errors.New(strings.TrimRight(before, ": "))
	}
	return err
}

// RetryAfter returns how long to wait after a 429: what the response asks for, and at least the given pause.
func (r *Response) RetryAfter(least time.Duration) time.Duration {
	return max(least, retryablehttp.DefaultBackoff(0, 0, 0, &http.Response{StatusCode: r.Status, Header: r.Header}))
}

// IsURL reports whether a setting that takes a file or a URL names a URL.
func IsURL(location string) bool {
	lower := strings.ToLower(location)
	return strings.HasPrefix(lower, "http://") || strings.HasPrefix(lower, "https://")
}
