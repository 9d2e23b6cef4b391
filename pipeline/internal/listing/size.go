package listing

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/internal/serverlist"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	// maxServerBytes leaves room for the rest of the snapshot, all of which is bounded.
	maxServerBytes = snapshot.MaxBytes - 1<<20
	// maxStrangerBytes is for the addresses that only outside sources named, and that have never answered.
	maxStrangerBytes = 20 << 20
)

// forget marks a server that trim is to take out.
func forget(s *snapshot.Server) { s.Reason = "" }

// forgetStrangers keeps addresses that never answered from filling the snapshot. Blocked ones go last, because
// their entries keep them blocked while a block list cannot be read. The servers are in the order of the entries.
func (c *crawl) forgetStrangers(servers []snapshot.Server) {
	var strangers []*snapshot.Server
	most := 0
	for i := range servers {
		if s := &servers[i]; s.FirstSeen.IsZero() && !s.Listed && c.entries[i].origin != observation.OriginOperator {
			strangers, most = append(strangers, s), most+mostBytes(s)
		}
	}
	if most <= maxStrangerBytes {
		return
	}
	slices.SortStableFunc(strangers, func(a, b *snapshot.Server) int { return order.TrueFirst(a.BlockedBy != "", b.BlockedBy != "") })
	room := maxStrangerBytes
	for _, s := range strangers {
		if room >= 0 {
			room -= encodedBytes(s)
		}
		if room < 0 {
			forget(s)
		}
	}
}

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
	forgotten := func(s snapshot.Server) bool { return s.Reason == "" }
	servers = slices.DeleteFunc(servers, forgotten)
	// The usual crawl is far from the limit, and need not be encoded twice.
	most := 0
	for i := range servers {
		most += mostBytes(&servers[i])
	}
	if most <= limit {
		return servers
	}
	excess, sizes, leastNeeded := -limit, make([]int, len(servers)), make([]int, len(servers))
	for i := range servers {
		sizes[i], leastNeeded[len(servers)-1-i] = encodedBytes(&servers[i]), i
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
		forget(&servers[i])
	}
	return slices.DeleteFunc(servers, forgotten)
}

func encodedBytes(s *snapshot.Server) int {
	var size byteCount
	// A server that cannot be encoded fails the whole snapshot later, with its address.
	_ = json.MarshalWrite(&size, s)
	return int(size) + len(",\n")
}

// mostBytes is an upper bound on encodedBytes that is quick to work out.
func mostBytes(s *snapshot.Server) int {
	// These cover the members' names, the numbers, the times and the codes.
	const verdict, history, perItem, perEscape = 160, 1100, 200, len(`\u0000`)
	most := verdict + perItem*(len(s.Signals)+len(s.Memory.Sightings)+len(s.Memory.Cvars))
	text := len(s.Evidence) + len(s.BlockedBy) + len(s.GameMode) + len(s.CvarMode) + len(s.Country)
	for _, source := range s.Sources {
		text += len(source) + 1
	}
	for _, sighting := range s.Memory.Sightings {
		text += len(sighting.Other)
	}
	for _, cvar := range s.Memory.Cvars {
		text += len(cvar.Name) + len(cvar.Value)
	}
	if !s.FirstSeen.IsZero() {
		most += history
	}
	if a := s.Answer; a != nil {
		text += len(a.Name) + len(a.Map) + len(a.Description) + len(a.Folder)
	}
	if s.Fake != nil {
		most, text = most+perItem+perItem/4*len(s.Fake.Grounds), text+len(s.Fake.Evidence)
	}
	return most + perEscape*text
}

type byteCount int

func (n *byteCount) Write(p []byte) (int, error) {
	*n += byteCount(len(p))
	return len(p), nil
}
