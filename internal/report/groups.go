package report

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

// ListedFor returns how long a server has been on the list in all, and whether it ever was.
func ListedFor(s *snapshot.Server) (span time.Duration, ever bool) {
	if s.LastOK.IsZero() {
		return 0, s.Listed || s.Was.IsListed()
	}
	return max(s.LastOK.Sub(s.FirstSeen)-time.Duration(s.UnlistedSeconds)*time.Second, 0), true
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
		return cmp.Or(cmp.Compare(tenure(b.Groups[0].Servers[0]), tenure(a.Groups[0].Servers[0])),
			cmp.Compare(a.Reason, b.Reason))
	})
	return sections
}

// Groups gathers mirrors by their original and other servers by their host: the longest listed first, then the largest.
func Groups(servers []*snapshot.Server) []Group {
	// Sorting small keys, not servers, keeps 250,000 dead addresses cheap. One sort makes each group a run.
	type member struct {
		// group is an original, or a host with port 0.
		group  netip.AddrPort
		tenure time.Duration
		server *snapshot.Server
	}
	members := make([]member, len(servers))
	for i, s := range servers {
		members[i] = member{netip.AddrPortFrom(s.Address.Addr(), 0), tenure(s), s}
		if s.Reason == snapshot.ReasonMirror && s.Fake != nil && s.Fake.Original.IsValid() {
			members[i].group = s.Fake.Original
		}
	}
	slices.SortFunc(members, func(a, b member) int {
		if order := cmp.Or(a.group.Compare(b.group), cmp.Compare(b.tenure, a.tenure)); order != 0 {
			return order
		}
		return a.server.Address.Compare(b.server.Address)
	})

	type run struct {
		start, size int
		first       netip.AddrPort
	}
	sorted, runs := make([]*snapshot.Server, len(members)), make([]run, 0, len(members))
	for i, m := range members {
		if i == 0 || m.group != members[i-1].group {
			runs = append(runs, run{start: i, first: m.server.Address})
		}
		sorted[i] = m.server
		runs[len(runs)-1].size++
	}
	slices.SortFunc(runs, func(a, b run) int {
		return cmp.Or(cmp.Compare(members[b.start].tenure, members[a.start].tenure),
			b.size-a.size, a.first.Compare(b.first))
	})

	groups := make([]Group, len(runs))
	for i, r := range runs {
		groups[i].Servers = sorted[r.start : r.start+r.size : r.start+r.size]
		if group := members[r.start].group; group.Port() == 0 {
			groups[i].Host = group.Addr()
		} else {
			groups[i].Original = group
		}
	}
	return groups
}
