package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/address"
)

const resolveTimeout = 10 * time.Second

var (
	errNoIPv4 = errors.New("has no IPv4 address")
	errLookUp = errors.New("could not be looked up")
)

// A Resolver finds a host name's addresses. *net.Resolver is one.
type Resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// Resolve returns the IPv4 addresses that a stands for, in order, with defaultPort if it has none.
func Resolve(ctx context.Context, resolver Resolver, a address.Address, defaultPort uint16) ([]netip.AddrPort, error) {
	port := cmp.Or(a.Port, defaultPort)
	if a.Host == "" {
		return []netip.AddrPort{netip.AddrPortFrom(a.IP, port)}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, resolveTimeout)
	defer cancel()
	ips, err := resolver.LookupNetIP(ctx, "ip4", a.Host)
	if dnsErr, ok := errors.AsType[*net.DNSError](err); ok && dnsErr.IsNotFound || err == nil && len(ips) == 0 {
		return nil, fmt.Errorf("the host name %s %w", a.Host, errNoIPv4)
	}
	if err != nil {
		// The resolver's own error names the local name server, and this one may be published.
		return nil, fmt.Errorf("the host name %s %w", a.Host, errLookUp)
	}
	var resolved []netip.AddrPort
	for _, ip := range ips {
		resolved = append(resolved, netip.AddrPortFrom(ip.Unmap(), port))
	}
	slices.SortFunc(resolved, netip.AddrPort.Compare)
	return slices.Compact(resolved), nil
}
