package source

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	// lookupTimeout is for all host names of one file.
	lookupTimeout = time.Minute
	// maxRememberedAddresses keeps the host names' part of the snapshot under 1 MiB.
	maxRememberedAddresses = 20_000
)

var errRefused = errors.New("points to an address that cannot be probed")

// HostKey stands for a server's host name in all that is published.
func HostKey(host string) string {
	digest := sha256.Sum256([]byte(host))
	return hex.EncodeToString(digest[:6])
}

// A HostBook looks up the host names of servers, each once in a crawl. A name that fails keeps the addresses that it
// had. It is safe for concurrent use.
type HostBook struct {
	Resolver     Resolver
	AllowPrivate bool
	// Last is [snapshot.Snapshot.Hosts] of the last crawl. Set it before the first lookup.
	Last map[string][]netip.Addr

	mu      sync.Mutex
	entries map[string]*hostEntry
}

type hostEntry struct {
	lookUp func() ([]netip.Addr, error)
	// own is set for a name in the operator's own files, and blocked if they block it.
	own, blocked bool
}

// LookUp returns each address's IP addresses, within a minute in all. A name that fails gives those that it had.
// An error completes "the host name ...", and never holds the name.
func (b *HostBook) LookUp(ctx context.Context, all []address.Address, own bool) ([][]netip.Addr, []error) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	return InParallel(all, func(a address.Address) ([]netip.Addr, error) {
		if a.Host == "" {
			return []netip.Addr{a.IP}, nil
		}
		return b.entry(ctx, a.Host, own).lookUp()
	})
}

func (b *HostBook) entry(ctx context.Context, host string, own bool) *hostEntry {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.entries == nil {
		b.entries = map[string]*hostEntry{}
	}
	key := HostKey(host)
	if b.entries[key] == nil {
		b.entries[key] = &hostEntry{lookUp: sync.OnceValues(func() ([]netip.Addr, error) {
			ips, err := lookUpIPs(ctx, b.Resolver, host)
			if ips = slices.DeleteFunc(ips, b.refuses); len(ips) == 0 {
				return b.Last[key], cmp.Or(err, errRefused)
			}
			return ips, nil
		})}
	}
	b.entries[key].own = b.entries[key].own || own
	return b.entries[key]
}

// refuses reports whether the gate would. Resolvers that filter, and dynamic names that are off, give such addresses.
func (b *HostBook) refuses(ip netip.Addr) bool {
	return !address.IsOneHost(ip) || !b.AllowPrivate && !address.IsPublic(ip)
}

// Next returns the Hosts of the next snapshot: today's names, the operator's own first, and the earlier ones of the
// servers that wait. Call it when all lookups have ended.
func (b *HostBook) Next(next *snapshot.Snapshot) map[string][]netip.Addr {
	hosts, room := map[string][]netip.Addr{}, maxRememberedAddresses
	keep := func(key string, ips []netip.Addr) {
		if _, kept := hosts[key]; !kept && room > len(ips) {
			hosts[key], room = ips, room-max(len(ips), 1)
		}
	}
	for _, own := range []bool{true, false} {
		for _, key := range slices.Sorted(maps.Keys(b.entries)) {
			if entry := b.entries[key]; entry.own == own {
				ips, _ := entry.lookUp()
				if keep(key, ips); entry.blocked {
					keep(snapshot.BlockedHostKey(key), nil)
				}
			}
		}
	}
	waiting := map[netip.Addr]bool{}
	for i := range next.Servers {
		if s := &next.Servers[i]; s.Listed && !s.UnnamedSince.IsZero() {
			waiting[s.Address.Addr()] = true
		}
	}
	for _, key := range slices.Sorted(maps.Keys(b.Last)) {
		if slices.ContainsFunc(b.Last[key], func(ip netip.Addr) bool { return waiting[ip] }) {
			keep(key, b.Last[key])
		}
	}
	return hosts
}

// Faults is what is wrong with the single lines or entries of one file. Its text is published.
type Faults []string

// AddHost notes a failed lookup, which may be nil. The place, such as "on line 3", stands for the name.
func (f *Faults) AddHost(place string, failure error) {
	if failure != nil && len(*f) < maxWarnings {
		*f = append(*f, fmt.Sprintf("the host name %s %v", place, failure))
	}
}

// Err returns nil if there is no fault.
func (f Faults) Err() error {
	if len(f) == 0 {
		return nil
	}
	return errors.New(strings.Join(f, "; "))
}
