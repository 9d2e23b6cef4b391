package listing

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/rollcall-list/rollcall/internal/nextclient"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	// maxServerBytes leaves room for the rest of the snapshot.
	maxServerBytes = snapshot.MaxBytes - 1<<20
	// maxUnansweredBytes is for the addresses that are not listed and have never answered.
	maxUnansweredBytes = 20 << 20
)

// fit makes the servers, which are in list order, fit the client's list and the snapshot's file. It takes them over.
func fit(servers []snapshot.Server) (kept []snapshot.Server, warning error) {
	cutOverflow(servers)
	return trim(withoutExcessUnanswered(servers), maxServerBytes)
}

// cutOverflow takes off the list the tail that would make it too large for the client.
func cutOverflow(servers []snapshot.Server) {
	var entries []nextclient.Entry
	for i := 0; i < len(servers) && servers[i].Listed; i++ {
		s := &servers[i]
		entries = append(entries, nextclient.Entry{Address: s.Address, Country: s.Country, GameMode: s.GameMode})
	}
	room := nextclient.Fit(entries)
	evidence := fmt.Sprintf("The list is full: the client reads %d MiB, which holds %d servers.",
		nextclient.MaxBytes>>20, room)
	for i := room; i < len(entries); i++ {
		s := &servers[i]
		s.Listed, s.Reason, s.Evidence, s.Doubted, s.Placement = false, snapshot.ReasonOverflow, evidence, false, ""
	}
}

// withoutExcessUnanswered keeps dead addresses from filling the snapshot. Blocked ones get their room first, because
// their entries keep them blocked while a block list cannot be read.
func withoutExcessUnanswered(servers []snapshot.Server) []snapshot.Server {
	var blocked, others []*snapshot.Server
	most := 0
	for i := range servers {
		s := &servers[i]
		if s.Answered() || s.Listed {
			continue
		}
		if most += mostBytes(s); s.BlockedBy != "" {
			blocked = append(blocked, s)
		} else {
			others = append(others, s)
		}
	}
	if most <= maxUnansweredBytes {
		return servers
	}
	room := maxUnansweredBytes
	for _, s := range append(blocked, others...) {
		if room >= 0 {
			room -= encodedBytes(s)
		}
		if room < 0 {
			forget(s)
		}
	}
	return slices.DeleteFunc(servers, forgotten)
}

func forget(s *snapshot.Server) { s.Reason = "" }

func forgotten(s snapshot.Server) bool { return s.Reason == "" }

// trim makes the servers fit in limit bytes, and warns of what that cost. It gives up first the addresses that never
// answered, then the newest unlisted ones, then busy hours, and only then the end of the list.
func trim(servers []snapshot.Server, limit int) (kept []snapshot.Server, warning error) {
	// The usual crawl is far from the limit, and need not be encoded twice.
	most := 0
	for i := range servers {
		most += mostBytes(&servers[i])
	}
	if most <= limit {
		return servers, nil
	}
	// Both slices start with the server that is needed least.
	var listed, unanswered, unlisted []*snapshot.Server
	excess := -limit
	for i := len(servers) - 1; i >= 0; i-- {
		s := &servers[i]
		switch excess += encodedBytes(s); {
		case s.Listed:
			listed = append(listed, s)
		case s.FirstSeen.IsZero():
			unanswered = append(unanswered, s)
		default:
			unlisted = append(unlisted, s)
		}
	}
	if excess <= 0 {
		return servers, nil
	}
	slices.SortStableFunc(unlisted, func(a, b *snapshot.Server) int { return b.FirstSeen.Compare(a.FirstSeen) })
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
	unlistedLost := shrink(append(unanswered, unlisted...), forget)
	hoursLost := shrink(listed, func(s *snapshot.Server) { s.Busy = nil })
	listedLost := shrink(listed, forget)
	return slices.DeleteFunc(servers, forgotten), fmt.Errorf("the snapshot is full at %d MiB, so it leaves out "+
		"unlisted addresses: %d; busy hours: %d; servers at the end of the list: %d",
		snapshot.MaxBytes>>20, unlistedLost, hoursLost, listedLost)
}

func encodedBytes(s *snapshot.Server) int {
	// A server that cannot be encoded fails the whole snapshot later, with its address.
	data, _ := json.Marshal(s)
	return len(data) + len(",\n")
}

// mostBytes is an upper bound on encodedBytes that is quick to work out.
func mostBytes(s *snapshot.Server) int {
	// These cover the members' names, the numbers, the times and the codes.
	const verdict, history, perItem, perEscape = 200, 1800, 130, len(`\u0000`)
	most := verdict + perItem*(len(s.Signals)+len(s.Earlier))
	text := len(s.Evidence) + len(s.BlockedBy) + len(s.BlockReason) + len(s.GameMode) + len(s.Country) +
		len(s.Name) + len(s.Map) + len(s.Description) + len(s.Folder)
	for _, source := range s.Sources {
		text += len(source) + 1
	}
	if answer := s.Answer; answer != nil {
		most, text = most+history, text+len(answer.RawName)
		for _, cvar := range answer.Cvars {
			text += len(cvar.Name) + len(cvar.Value) + 4
		}
	}
	if s.Tags != nil {
		most, text = most+perItem, text+len(s.Tags.UnknownMode)+len(s.Tags.UnknownCountry)
	}
	if s.Fake != nil {
		most, text = most+2*perItem, text+len(s.Fake.Evidence)
	}
	return most + perEscape*text
}
