package listing

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/internal/serverlist"
	"github.com/rollcall-list/rollcall/snapshot"
)

// maxServerBytes leaves room for the rest of the snapshot, all of which is bounded.
const maxServerBytes = snapshot.MaxBytes - 1<<20

// cutOverflow leaves out the tail that would make a list too large for the client, and returns the indexes that stay.
func cutOverflow(servers []snapshot.Server, listed []int) []int {
	entries := make([]serverlist.Entry, len(listed))
	for place, i := range listed {
		entries[place] = serverlist.Entry{Address: servers[i].Address, Country: servers[i].Country, GameMode: servers[i].GameMode}
	}
	fit := serverlist.Fit(entries)
	evidence := fmt.Sprintf("The list is full: the client reads %d MiB, which holds %d servers.", serverlist.MaxBytes>>20, fit)
	for _, i := range listed[fit:] {
		servers[i].Listed, servers[i].Reason, servers[i].Evidence = false, snapshot.ReasonOverflow, evidence
	}
	return listed[:fit]
}

// trim forgets addresses until the rest fit in limit bytes: first those that never answered, then the newest unlisted
// ones, and only then the end of the list.
func trim(servers []snapshot.Server, limit int) []snapshot.Server {
	// The usual crawl is far from the limit, and need not be encoded twice.
	if mostBytes(servers) <= limit {
		return servers
	}
	excess, sizes, leastNeeded := -limit, make([]int, len(servers)), make([]int, len(servers))
	for i := range servers {
		var size byteCount
		// A server that cannot be encoded fails the whole snapshot later, with its address.
		_ = json.MarshalWrite(&size, &servers[i])
		sizes[i], leastNeeded[len(servers)-1-i] = int(size)+len(",\n"), i
		excess += sizes[i]
	}
	slices.SortStableFunc(leastNeeded, func(i, j int) int {
		a, b := &servers[i], &servers[j]
		if a.Listed || b.Listed {
			return order.TrueFirst(!a.Listed, !b.Listed)
		}
		return cmp.Or(order.TrueFirst(a.FirstSeen.IsZero(), b.FirstSeen.IsZero()), b.FirstSeen.Compare(a.FirstSeen))
	})
	for _, i := range leastNeeded {
		if excess <= 0 {
			break
		}
		excess -= sizes[i]
		servers[i].Reason = ""
	}
	return slices.DeleteFunc(servers, func(s snapshot.Server) bool { return s.Reason == "" })
}

// mostBytes is an upper bound on the size of the servers in the file.
func mostBytes(servers []snapshot.Server) (most int) {
	const (
		fixed     = 1600 // member names, numbers, times and every signal
		perEscape = len(`\u0000`)
	)
	for i := range servers {
		r := &servers[i]
		text := len(r.Evidence) + len(r.BlockedBy) + len(r.GameMode) + len(r.CvarMode) + len(r.Country)
		for _, source := range r.Sources {
			text += len(source) + 1
		}
		if a := r.Answer; a != nil {
			text += len(a.Name) + len(a.Map) + len(a.Description) + len(a.Folder)
		}
		if r.Fake != nil {
			text += len(r.Fake.Evidence)
		}
		most += fixed + perEscape*text
	}
	return most
}

type byteCount int

func (n *byteCount) Write(p []byte) (int, error) {
	*n += byteCount(len(p))
	return len(p), nil
}
