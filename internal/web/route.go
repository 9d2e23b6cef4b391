package web

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"sync"
	"syscall"
	"time"

	"github.com/rollcall-list/rollcall/internal/address"
)

var errInward = errors.New("refused to follow it to an address that is not public")

// A route watches the connections of one fetch, so that a stranger cannot steer it into the operator's own network.
// It checks the IP address that is about to be dialled, so a host name that points inward is refused too.
type route struct {
	allowPrivate bool
	connect      func(ctx context.Context, network, hostPort string) (net.Conn, error)

	mu     sync.Mutex
	first  netip.Addr // the host that the operator named
	public bool
}

func newRoute(r Request) *route {
	route := &route{allowPrivate: r.AllowPrivate}
	dialer := &net.Dialer{
		Timeout: cmp.Or(r.ConnectTimeout, 10*time.Second),
		Control: func(_, hostPort string, _ syscall.RawConn) error { return route.admit(hostPort) },
	}
	route.connect = dialer.DialContext
	return route
}

func (r *route) dial(ctx context.Context, network, hostPort string) (net.Conn, error) {
	conn, err := r.connect(ctx, network, hostPort)
	if err != nil {
		return nil, err
	}
	ip := ipOf(conn.RemoteAddr().String())
	r.mu.Lock()
	defer r.mu.Unlock()
	r.first = cmp.Or(r.first, ip)
	r.public = r.public || address.IsPublic(ip)
	return conn, nil
}

func (r *route) admit(hostPort string) error {
	ip := ipOf(hostPort)
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.first.IsValid() || address.IsPublic(ip) {
		return nil
	}
	// Clouds keep their credentials at a link-local address, and no list lives there.
	if !r.public && (ip == r.first || r.allowPrivate && !ip.IsLinkLocalUnicast()) {
		return nil
	}
	return errInward
}

func (r *route) wasPublic() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.public
}

func ipOf(hostPort string) netip.Addr {
	parsed, _ := netip.ParseAddrPort(hostPort)
	return parsed.Addr().Unmap()
}
