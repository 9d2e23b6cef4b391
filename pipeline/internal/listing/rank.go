package listing

import (
	"cmp"
	"net/netip"
	"slices"
	"time"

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

// A tier is a band of the list. The client queries 15 servers at a time, in order, so the silent come last.
type tier int

const (
	tierPopulated tier = iota
	tierPopulatedNewcomer
	tierClaimed // it claims people, and no believable roster says either way
	tierEmpty
	tierPinned
	tierGrace
)

type standing struct {
	*snapshot.Server
	// index is its place among the entries.
	index   int
	tier    tier
	earned  int
	hints   int
	upHours int64
}

// rank returns the indexes of the listed servers, in list order.
func rank(servers []snapshot.Server, entries []entry, rulings []*judge.Ruling, now time.Time) []int {
	var standings []standing
	for i := range servers {
		if servers[i].Listed {
			standings = append(standings, standingOf(i, &servers[i], &entries[i], rulings[i], now))
		}
	}
	slices.SortFunc(standings, func(a, b standing) int {
		return cmp.Or(
			cmp.Compare(a.tier, b.tier),
			cmp.Compare(b.earned, a.earned),
			cmp.Compare(a.hints, b.hints),
			cmp.Compare(b.upHours, a.upHours),
			cmp.Compare(b.Humans, a.Humans),
			cmp.Compare(len(a.Signals), len(b.Signals)),
			cmp.Compare(b.Uptime.UpSeconds, a.Uptime.UpSeconds),
			a.Address.Compare(b.Address),
		)
	})
	return shareTop(standings)
}

func standingOf(index int, r *snapshot.Server, e *entry, ruling *judge.Ruling, now time.Time) standing {
	s := standing{Server: r, index: index, tier: tierEmpty, hints: ruling.Faults, upHours: r.Uptime.UpSeconds / 3600}
	switch {
	case r.Reason == snapshot.ReasonGrace:
		s.tier = tierGrace
	case r.Reason == snapshot.ReasonPinned:
		s.tier = tierPinned
	case r.Humans == 0:
	case !judge.HasRoster(e.seen) || ruling.DoubtfulRoster:
		s.tier = tierClaimed
	default:
		s.tier = tierPopulated
		if now.Sub(r.FirstSeen) < newcomerAge {
			s.tier = tierPopulatedNewcomer
		}
		s.earned = min(r.Humans, maxEarningPlayers) >> s.hints
	}
	return s
}

// shareTop keeps one host from filling the first screen, as long as other answering servers can.
func shareTop(standings []standing) []int {
	var (
		top, deferred []int
		places        = map[netip.Addr]int{}
	)
	for len(top) < topPlaces && len(standings) > 0 && standings[0].tier < tierPinned {
		r := standings[0]
		standings = standings[1:]
		if places[r.Address.Addr()]++; places[r.Address.Addr()] > topPlacesPerHost {
			deferred = append(deferred, r.index)
		} else {
			top = append(top, r.index)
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
