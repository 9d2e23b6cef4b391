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

const (
	resolveTimeout   = 10 * time.Second
	maxHostAddresses = 100
)

var (
	errNoIPv4 = errors.New("has no IPv4 address")
	errLookUp = errors.New("could not be looked up")
)

// A Resolver finds a host name's addresses. *net.Resolver is one.
type Resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// Resolve returns the IPv4 addresses that a stands for, in order, with defaultPort if it has none.
// Its error holds the name, so use a [HostBook] for a server's name in a crawl.
func Resolve(ctx context.Context, resolver Resolver, a address.Address, defaultPort uint16) ([]netip.AddrPort, error) {
	ips := []netip.Addr{a.IP}
	if a.Host != "" {
		var err error
		if ips, err = lookUpIPs(ctx, resolver, a.Host); err != nil {
			return nil, fmt.Errorf("the host name %s %w", a.Host, err)
		}
	}
	return withPort(ips, cmp.Or(a.Port, defaultPort)), nil
}

func withPort(ips []netip.Addr, port uint16) (addresses []netip.AddrPort) {
	for _, ip := range ips {
		addresses = append(addresses, netip.AddrPortFrom(ip, port))
	}
	return addresses
}

func lookUpIPs(ctx context.Context, resolver Resolver, host string) (ips []netip.Addr, _ error) {
	ctx, cancel := context.WithTimeout(ctx, resolveTimeout)
	defer cancel()
	found, err := resolver.LookupNetIP(ctx, "ip4", host)
	switch dnsErr, ok := errors.AsType[*net.DNSError](err); {
	case ok && dnsErr.IsNotFound, err == nil && len(found) == 0:
		return nil, errNoIPv4
	case err != nil:
		// The resolver's own error names the local name server, and this one may be published.
		return nil, errLookUp
	case len(found) > maxHostAddresses:
		return nil, fmt.Errorf("has more than %d addresses", maxHostAddresses)
	}
	for _, ip := range found {
		ips = append(ips, ip.Unmap())
	}
	slices.SortFunc(ips, netip.Addr.Compare)
	return slices.Compact(ips), nil
}
