package listing

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/rollcall-list/rollcall/internal/policy"
	"github.com/rollcall-list/rollcall/pipeline/internal/gate"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	// maxEarningPlayers caps what a count earns, so that lying about the last few gains nothing.
	maxEarningPlayers = 24
	newcomerAge       = day

	topPlaces        = 50
	topPlacesPerHost = 3
)

// A band is a part of the list. The client queries 15 servers at a time, in order, so the silent come last.
type band int

const (
	bandSeeded    band = iota // only with the order "seeds"
	bandPlaying               // its roster shows people, and it has room
	bandUnproven              // the same, but it is new, or only its claim says so
	bandClosed                // it has people, but no room or a password
	bandWitnessed             // it has people, and only a witness reaches it
	bandEmpty
	bandDoubted // it has a sign
	bandPinned
	bandGrace
)

// A standing is all that decides a listed server's place.
type standing struct {
	// index is its place among the candidates.
	index int
	band  band
	// earned is its people, or its place in the seeds: the more, the earlier.
	earned, humans int
	upSeconds      int64
	// neighbours counts the addresses on its host.
	neighbours int
}

// rank returns the places of all candidates: the listed ones in list order, and then the rest.
func (c *crawl) rank() []int {
	var (
		standings []standing
		unlisted  []int
		i         int
	)
	for ports := range gate.ByHost(c.Answered) {
		for range ports {
			if reason := c.reason(i); reason.IsListed() {
				standings = append(standings, c.standing(i, reason, len(ports)))
			} else {
				unlisted = append(unlisted, i)
			}
			i++
		}
	}
	slices.SortFunc(standings, func(a, b standing) int {
		return cmp.Or(
			cmp.Compare(a.band, b.band),
			cmp.Compare(b.earned, a.earned),
			cmp.Compare(b.upSeconds/3600, a.upSeconds/3600),
			cmp.Compare(b.humans, a.humans),
			cmp.Compare(b.upSeconds, a.upSeconds),
			cmp.Compare(a.neighbours, b.neighbours),
			cmp.Compare(a.index, b.index),
		)
	})
	return append(c.shareTop(standings), unlisted...)
}

func (c *crawl) standing(i int, reason snapshot.Reason, neighbours int) standing {
	candidate, info := &c.Answered[i], c.Answered[i].Info()
	s := standing{index: i, humans: c.humans(i), neighbours: neighbours}
	s.earned = min(s.humans, maxEarningPlayers)
	if candidate.Before.Answered() {
		s.upSeconds = c.uptime(candidate).UpSeconds
	}
	newcomer := !candidate.Before.Answered() || c.now.Sub(candidate.Before.FirstSeen) < newcomerAge
	switch {
	case reason == snapshot.ReasonGrace:
		s.band = bandGrace
	case reason == snapshot.ReasonPinned:
		s.band = bandPinned
	case c.Order == policy.OrderSeeds && candidate.SeedPlace > 0:
		s.band, s.earned = bandSeeded, -candidate.SeedPlace
	case c.doubted(i):
		s.band = bandDoubted
	case reason == snapshot.ReasonWitnessed && s.humans > 0:
		s.band = bandWitnessed
	case reason == snapshot.ReasonWitnessed:
		s.band, s.earned = bandEmpty, -1
	case s.humans == 0:
		s.band = bandEmpty
	case info.Password || info.Players >= info.MaxPlayers:
		s.band = bandClosed
	case candidate.Seen.Roster() == nil:
		// A bare claim earns nothing.
		s.band, s.earned = bandUnproven, 0
	case newcomer:
		s.band = bandUnproven
	default:
		s.band = bandPlaying
	}
	return s
}

// shareTop keeps one host from filling the first screen, as long as other servers without a sign can.
func (c *crawl) shareTop(standings []standing) []int {
	var (
		top, heldBack []int
		places        = map[netip.Addr]int{}
	)
	for len(top) < topPlaces && len(standings) > 0 && standings[0].band < bandDoubted {
		s, host := standings[0], c.Answered[standings[0].index].Address.Addr()
		places[host]++
		// A server without room must not pass one with people and room that was held back.
		if places[host] > topPlacesPerHost && s.band != bandSeeded || s.band == bandClosed && len(heldBack) > 0 {
			heldBack = append(heldBack, s.index)
		} else {
			top = append(top, s.index)
		}
		standings = standings[1:]
	}
	top = append(top, heldBack...)
	for _, s := range standings {
		top = append(top, s.index)
	}
	return top
}
