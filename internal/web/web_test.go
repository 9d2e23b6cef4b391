package web

import (
	"compress/zlib"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
)

type posingConn struct {
	net.Conn
	remote net.Addr
}

func (c posingConn) RemoteAddr() net.Addr { return c.remote }

// The dialler is a recording fake: whatever address it is asked for, it connects to the one server on loopback.
func TestRedirectsCannotLeadInward(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if next, rest, _ := strings.Cut(r.URL.Path[1:], "/"); next != "" {
			http.Redirect(w, r, "http://"+next+"/"+rest, http.StatusFound)
		}
	}))
	defer server.Close()
	for _, c := range []struct {
		path                  string
		allowPrivate, allowed bool
		public                bool
	}{
		{"12.0.0.1/13.0.0.1", false, true, true},
		{"12.0.0.1/10.0.0.1", true, false, false},
		{"12.0.0.1/127.0.0.1", true, false, false},
		{"12.0.0.1/[::ffff:10.0.0.1]", true, false, false},
		{"12.0.0.1/[fd00::1]", true, false, false},
		{"12.0.0.1/[64:ff9b::a00:1]", true, false, false},
		{"10.0.0.1/12.0.0.1/10.0.0.1", true, false, false},
		{"10.0.0.1/12.0.0.1", true, true, true},
		{"10.0.0.1/10.0.0.1", false, true, false},
		{"10.0.0.1/10.0.0.2", false, false, false},
		{"10.0.0.1/10.0.0.2", true, true, false},
		{"10.0.0.1/169.254.7.7", true, false, false},
	} {
		request := Request{
			URL: "http://" + c.path, MaxRedirects: 5, MaxBytes: 100, Retries: 2, AllowPrivate: c.allowPrivate,
		}
		route, dialled := newRoute(request), 0
		route.connect = func(_ context.Context, _, address string) (net.Conn, error) {
			if err := route.admit(address); err != nil {
				return nil, err
			}
			dialled++
			conn, err := net.Dial("tcp", server.Listener.Addr().String())
			return posingConn{conn, net.TCPAddrFromAddrPort(netip.MustParseAddrPort(address))}, err
		}
		response, body, err := open(t.Context(), request, route)
		if err == nil {
			body.Close()
		}
		hops := strings.Count(c.path, "/")
		if c.allowed && (err != nil || response.Public != c.public || dialled != hops+1) ||
			!c.allowed && (!errors.Is(err, errInward) || dialled != hops) {
			t.Errorf("%+v: %d connections, %+v, %v", c, dialled, response, err)
		}
	}
}

func TestFetch(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/moved", http.RedirectHandler("/echo", http.StatusSeeOther))
	mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "deflate")
		body, _ := io.ReadAll(r.Body)
		packer := zlib.NewWriter(w)
		fmt.Fprint(packer, string(body), r.Referer())
		_ = packer.Close()
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		fmt.Fprintf(conn, "%s\r\n\r\n", r.RequestURI)
		conn.Close()
	})
	mux.HandleFunc("/reset", func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		_ = conn.(*net.TCPConn).SetLinger(0)
		conn.Close()
	})
	mux.HandleFunc("/nowhere", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", "http://[/?"+r.URL.RawQuery)
		w.WriteHeader(http.StatusFound)
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	get := func(path string, limit int) (*Response, error) {
		return Fetch(t.Context(), Request{
			URL: server.URL + path + "?key=hidden", Body: []byte("12345"), MaxBytes: limit, MaxRedirects: 1,
		})
	}

	if response, err := get("/moved", 5); err != nil || string(response.Body) != "12345" {
		t.Errorf("the body must be sent again, and no Referer: %+v, %v", response, err)
	}
	if response, err := get("/echo", 4); !errors.Is(err, ErrTooLarge) || string(response.Body) != "1234" {
		t.Errorf("past the limit: %+v, %v", response, err)
	}
	if response, err := get("/nowhere", 5); err != nil || response.Status != http.StatusFound {
		t.Errorf("a redirect to no URL: %+v, %v", response, err)
	}
	for _, path := range []string{"/parrot", "/parrot/hidden@example.org", "/%zz", "/reset"} {
		_, err := get(path, 5)
		if err == nil || strings.Contains(err.Error(), "hidden") || strings.Contains(err.Error(), "127.0.0.1") {
			t.Errorf("%s: %v", path, err)
		}
	}
}

// A password with a slash in it makes the user a host name, and its own start a port.
func TestErrorsHoldNoHostOrPort(t *testing.T) {
	for _, cause := range []error{
		&net.OpError{Op: "dial", Err: &net.DNSError{Name: "hidden", IsNotFound: true}},
		&net.OpError{Op: "dial", Err: &net.AddrError{Err: "invalid port", Addr: "hidden"}},
		x509.HostnameError{Certificate: &x509.Certificate{}, Host: "hidden"},
	} {
		request := Request{URL: "http://hidden:12/hidden@example.org"}
		route := newRoute(request)
		route.connect = func(context.Context, string, string) (net.Conn, error) { return nil, cause }
		if _, _, err := open(t.Context(), request, route); err == nil || strings.Contains(err.Error(), "hidden") {
			t.Errorf("%v gave %v", cause, err)
		}
	}
}

func TestThrottlingIsRetriedUnlessTheCallerWaits(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	defer server.Close()
	for callerWaits, want := range map[bool]int32{false: 3, true: 1} {
		response, err := Fetch(t.Context(), Request{URL: server.URL, Retries: 2, ReturnThrottled: callerWaits})
		if got := calls.Swap(0); err != nil || response.Status != http.StatusTooManyRequests || got != want {
			t.Errorf("ReturnThrottled %t: %d calls, %+v, %v", callerWaits, got, response, err)
		}
	}
}
