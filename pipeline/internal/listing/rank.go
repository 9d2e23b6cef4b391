package listing

import (
	"cmp"
	"math"
	"net/netip"
	"slices"

	"github.com/rollcall-list/rollcall/pipeline/internal/judge"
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
	bandSeeded band = iota // only with SeedOrder
	bandPopulated
	bandPopulatedNewcomer
	bandClaimed // it claims people, and no believable roster says either way
	bandClosed  // it has people, but no room or a password
	bandWitnessedPopulated
	bandEmpty
	bandWitnessedEmpty
	bandDoubted
	bandUnjoinable
	bandPinned
	bandGrace
	bandOutage
)

// A standing is all that decides a listed server's place.
type standing struct {
	*snapshot.Server
	// index is its place among the entries.
	index   int
	band    band
	earned  int
	faults  int
	upHours int64
}

// rank returns the indexes of the listed servers, in list order.
func (c *crawl) rank(servers []snapshot.Server) []int {
	var standings []standing
	for i := range servers {
		if s := &servers[i]; s.Listed {
			band, earned := c.band(s, &c.entries[i], c.rulings[i])
			standings = append(standings, standing{s, i, band, earned, c.rulings[i].Faults, s.Uptime.UpSeconds / 3600})
		}
	}
	slices.SortFunc(standings, func(a, b standing) int {
		return cmp.Or(
			cmp.Compare(a.band, b.band),
			cmp.Compare(b.earned, a.earned),
			cmp.Compare(a.faults, b.faults),
			cmp.Compare(b.upHours, a.upHours),
			cmp.Compare(b.Humans, a.Humans),
			cmp.Compare(len(a.Signals), len(b.Signals)),
			cmp.Compare(b.Uptime.UpSeconds, a.Uptime.UpSeconds),
			cmp.Compare(a.index, b.index),
		)
	})
	return shareTop(standings)
}

// band returns a listed server's band, and what it has earned within that: the more, the earlier.
func (c *crawl) band(s *snapshot.Server, e *entry, ruling *judge.Ruling) (band, int) {
	// Each fault halves what people earn.
	people := min(s.Humans, maxEarningPlayers) >> ruling.Faults
	switch {
	case s.Reason == snapshot.ReasonGrace && c.outages[s.Address] != "":
		return bandOutage, 0
	case s.Reason == snapshot.ReasonGrace:
		return bandGrace, 0
	case s.Reason == snapshot.ReasonPinned:
		return bandPinned, 0
	case c.SeedOrder && e.seedPlace > 0:
		return bandSeeded, math.MaxInt32 - int(e.seedPlace)
	case ruling.Unjoinable:
		return bandUnjoinable, 0
	case s.Doubted:
		return bandDoubted, 0
	case s.Reason == snapshot.ReasonWitnessed && s.Humans > 0:
		return bandWitnessedPopulated, people
	case s.Reason == snapshot.ReasonWitnessed:
		return bandWitnessedEmpty, 0
	case s.Humans == 0:
		return bandEmpty, 0
	case s.Password || s.Players >= s.MaxPlayers:
		return bandClosed, people
	case !judge.HasRoster(e.seen) || ruling.OddRoster:
		return bandClaimed, 0
	case c.now.Sub(s.FirstSeen) < newcomerAge:
		return bandPopulatedNewcomer, people
	}
	return bandPopulated, people
}

// shareTop keeps one host from filling the first screen, as long as other servers that raise no doubt can.
func shareTop(standings []standing) []int {
	var (
		top, deferred []int
		places        = map[netip.Addr]int{}
	)
	for ; len(top) < topPlaces && len(standings) > 0 && standings[0].band < bandDoubted; standings = standings[1:] {
		s := standings[0]
		// A server without room must not pass one with people and room that was held back.
		if places[s.Address.Addr()]++; places[s.Address.Addr()] > topPlacesPerHost && s.band != bandSeeded || s.band == bandClosed && len(deferred) > 0 {
			deferred = append(deferred, s.index)
		} else {
			top = append(top, s.index)
		}
	}
	top = append(top, deferred...)
	for _, s := range standings {
		top = append(top, s.index)
	}
	return top
}

// arrange reorders servers in place: those at the listed indexes come first, and the rest keep their order.
// A copy would double the memory of the largest thing that a crawl holds.
func arrange(servers []snapshot.Server, listed []int) []snapshot.Server {
	destination := slices.Repeat([]int{-1}, len(servers))
	for place, i := range listed {
		destination[i] = place
	}
	next := len(listed)
	for i := range destination {
		if destination[i] < 0 {
			destination[i], next = next, next+1
		}
	}
	for i := range servers {
		for to := destination[i]; to != i; to = destination[i] {
			servers[i], servers[to] = servers[to], servers[i]
			destination[i], destination[to] = destination[to], to
		}
	}
	return servers
}
