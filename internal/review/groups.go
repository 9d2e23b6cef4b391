// Package review compares snapshots, and arranges their servers so that likely mistakes come first. The summary,
// crawl report and the page all use it.
package review

import (
	"cmp"
	"net/netip"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/snapshot"
)

// A Section is the servers that have one reason.
type Section struct {
	Reason  snapshot.Reason
	Servers int
	Groups  []Group
}

// A Group is the mirrors of one Original, or else the servers of one Host. The one that does not apply is zero.
type Group struct {
	Host     netip.Addr
	Original netip.AddrPort
	Servers  []*snapshot.Server
}

// All returns a snapshot's servers in the form that ByReason takes.
func All(s *snapshot.Snapshot) []*snapshot.Server {
	servers := make([]*snapshot.Server, len(s.Servers))
	for i := range s.Servers {
		servers[i] = &s.Servers[i]
	}
	return servers
}

// ChangedWithin returns the servers whose present reason began at most span before the snapshot was made.
func ChangedWithin(s *snapshot.Snapshot, span time.Duration) []*snapshot.Server {
	return slices.DeleteFunc(All(s), func(server *snapshot.Server) bool {
		return server.Since.IsZero() || s.GeneratedAt.Sub(server.Since) > span
	})
}

// ListedFor returns how long a server has been or was listed, from its first answer on, and whether it ever was.
func ListedFor(s *snapshot.Server) (span time.Duration, ever bool) {
	if s.LastOK.IsZero() {
		return 0, s.Listed || s.Was.IsListed()
	}
	return max(s.LastOK.Sub(s.FirstSeen), 0), true
}

// tenure orders servers by ListedFor, with those that were never listed last.
func tenure(s *snapshot.Server) time.Duration {
	if span, ever := ListedFor(s); ever {
		return span
	}
	return -1
}

// ByReason arranges servers. Reasons that leave a server out come before those that list it. Within that, sections,
// groups and servers each start with the longest listed, because a drop of one of those is the likeliest mistake.
func ByReason(servers []*snapshot.Server) []Section {
	byReason := map[snapshot.Reason][]*snapshot.Server{}
	for _, s := range servers {
		byReason[s.Reason] = append(byReason[s.Reason], s)
	}
	var sections []Section
	for reason, servers := range byReason {
		sections = append(sections, Section{reason, len(servers), Groups(servers)})
	}
	slices.SortFunc(sections, func(a, b Section) int {
		if a.Reason.IsListed() != b.Reason.IsListed() {
			if a.Reason.IsListed() {
				return 1
			}
			return -1
		}
		return cmp.Or(cmp.Compare(tenure(b.Groups[0].Servers[0]), tenure(a.Groups[0].Servers[0])), cmp.Compare(a.Reason, b.Reason))
	})
	return sections
}

// Groups gathers mirrors by their original and other servers by their host: the longest listed first, then the largest.
func Groups(servers []*snapshot.Server) (groups []Group) {
	type key struct {
		host     netip.Addr
		original netip.AddrPort
	}
	index := map[key]int{}
	for _, s := range slices.SortedFunc(slices.Values(servers), func(a, b *snapshot.Server) int {
		return cmp.Or(cmp.Compare(tenure(b), tenure(a)), a.Address.Compare(b.Address))
	}) {
		k := key{host: s.Address.Addr()}
		if s.Reason == snapshot.ReasonMirror && s.Fake != nil && s.Fake.Original.IsValid() {
			k = key{original: s.Fake.Original}
		}
		i, ok := index[k]
		if !ok {
			i, index[k] = len(groups), len(groups)
			groups = append(groups, Group{Host: k.host, Original: k.original})
		}
		groups[i].Servers = append(groups[i].Servers, s)
	}
	slices.SortStableFunc(groups, func(a, b Group) int {
		return cmp.Or(cmp.Compare(tenure(b.Servers[0]), tenure(a.Servers[0])), len(b.Servers)-len(a.Servers))
	})
	return groups
}
