package listing

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/rollcall-list/rollcall/internal/nextclient"
	"github.com/rollcall-list/rollcall/internal/order"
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
	entries := make([]nextclient.Entry, len(listed))
	for place, i := range listed {
		entries[place] = nextclient.Entry{Address: servers[i].Address, Country: servers[i].Country, GameMode: servers[i].GameMode}
	}
	fit := nextclient.Fit(entries)
	evidence := fmt.Sprintf("The list is full: the client reads %d MiB, which holds %d servers.", nextclient.MaxBytes>>20, fit)
	for _, i := range listed[fit:] {
		servers[i].Listed, servers[i].Reason, servers[i].Evidence = false, snapshot.ReasonOverflow, evidence
	}
	return listed[:fit]
}

// trim makes the servers fit in limit bytes, and warns of what that cost. It gives up first the addresses that never
// answered, then the newest unlisted ones, then busy hours, which decide nothing, and only then the end of the list.
func trim(servers []snapshot.Server, limit int) (kept []snapshot.Server, warning error) {
	forgotten := func(s snapshot.Server) bool { return s.Reason == "" }
	servers = slices.DeleteFunc(servers, forgotten)
	// The usual crawl is far from the limit, and need not be encoded twice.
	most := 0
	for i := range servers {
		most += mostBytes(&servers[i])
	}
	if most <= limit {
		return servers, nil
	}
	// Both slices start with the server that is needed least.
	var listed, unlisted []*snapshot.Server
	excess := -limit
	for i := range slices.Backward(servers) {
		s := &servers[i]
		if excess += encodedBytes(s); s.Listed {
			listed = append(listed, s)
		} else {
			unlisted = append(unlisted, s)
		}
	}
	if excess <= 0 {
		return servers, nil
	}
	slices.SortStableFunc(unlisted, func(a, b *snapshot.Server) int {
		return cmp.Or(order.TrueFirst(a.FirstSeen.IsZero(), b.FirstSeen.IsZero()), b.FirstSeen.Compare(a.FirstSeen))
	})
	// shrink changes one server after another until the excess is gone, and counts those that became smaller.
	shrink := func(some []*snapshot.Server, change func(*snapshot.Server)) (changed int) {
		for ; excess > 0 && len(some) > 0; some = some[1:] {
			saved := encodedBytes(some[0])
			if change(some[0]); !forgotten(*some[0]) {
				saved -= encodedBytes(some[0])
			}
			if excess -= saved; saved > 0 {
				changed++
			}
		}
		return changed
	}
	unlistedLost := shrink(unlisted, forget)
	hoursLost := shrink(listed, func(s *snapshot.Server) { s.Busy = nil })
	listedLost := shrink(listed, forget)
	return slices.DeleteFunc(servers, forgotten), fmt.Errorf(
		"the snapshot is full at %d MiB, so it leaves out unlisted addresses: %d; busy hours: %d; servers at the end of the list: %d",
		snapshot.MaxBytes>>20, unlistedLost, hoursLost, listedLost)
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
