package listing

import (
	"cmp"
	"math"
	"net/netip"
	"sort"
	"time"

	"github.com/rollcall-list/rollcall/internal/policy"
	"github.com/rollcall-list/rollcall/pipeline/internal/gate"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	// maxEarningPlayers caps what a count earns, so that lying about the last few gains nothing.
	maxEarningPlayers  = 24
	popularityHalfLife = 2 * time.Hour
	topPlaces          = 50
	topPlacesPerHost   = 3
)

// popularity moves a server's average towards today's people. A crawl weighs as much as the time since the last one,
// but never so much that it decides alone. A newcomer gets half of its people.
func (c *crawl) popularity(before *snapshot.Server, humans int) int {
	elapsed := popularityHalfLife
	if before.Busy != nil {
		elapsed = min(max(c.now.Sub(before.LastSeen), popularityHalfLife/4), 2*popularityHalfLife)
	}
	weight := 1 - math.Exp2(-float64(elapsed)/float64(popularityHalfLife))
	return approach(before.Popularity, 10*min(humans, maxEarningPlayers), weight)
}

// approach moves an average by a share of its distance from a count. It rounds the step up, so that the average
// reaches a count that no longer changes.
func approach(average, count int, share float64) int {
	step := float64(count-average) * share
	return average + int(math.Copysign(math.Ceil(math.Abs(step)), step))
}

// A band is a part of the list. The client queries 15 servers at a time, in order, so the silent come last.
type band int

const (
	bandTop band = iota
	bandSeeds
	bandPlaying
	bandPassword
	bandWitnessed // some players may not reach it either
	bandEmpty
	bandWitnessedEmpty
	bandDoubted
	bandPinned
	bandGrace
	bandUnlisted
)

func bandOf(s *snapshot.Server) band {
	switch {
	case !s.Listed:
		return bandUnlisted
	case s.Reason == snapshot.ReasonGrace:
		return bandGrace
	case s.Reason == snapshot.ReasonPinned:
		return bandPinned
	case s.Placement == snapshot.PlacementTop:
		return bandTop
	case s.Placement == snapshot.PlacementSeeds:
		return bandSeeds
	case s.Doubted:
		return bandDoubted
	case s.Reason == snapshot.ReasonWitnessed && s.Popularity > 0:
		return bandWitnessed
	case s.Reason == snapshot.ReasonWitnessed:
		return bandWitnessedEmpty
	case s.Popularity == 0:
		return bandEmpty
	case s.Password:
		return bandPassword
	}
	return bandPlaying
}

// placement returns the rule that places a server that answers, and its turn among those that the operator has ordered.
func (c *crawl) placement(candidate *gate.Candidate, s *snapshot.Server) (_ snapshot.Placement, turn int) {
	switch {
	case bandOf(s) > bandDoubted:
	case candidate.Override.Top > 0:
		return snapshot.PlacementTop, candidate.Override.Top
	case c.Order == policy.OrderSeeds && candidate.SeedPlace > 0:
		return snapshot.PlacementSeeds, candidate.SeedPlace
	case bandOf(s) == bandPassword:
		return snapshot.PlacementPassword, 0
	}
	return "", 0
}

// rank sorts the entries, which come in the order of the candidates: the listed ones first, in list order.
func (c *crawl) rank(servers []snapshot.Server) {
	turns, ports := map[netip.AddrPort]int{}, map[netip.Addr]int{}
	for i := range servers {
		if s := &servers[i]; s.Listed {
			s.Placement, turns[s.Address] = c.placement(&c.Answered[i], s)
			ports[s.Address.Addr()]++
		}
	}
	hasRoom := func(s *snapshot.Server) int { return min(max(s.MaxPlayers-s.Players, 0), 1) }
	compare := func(a, b *snapshot.Server) int {
		switch band := bandOf(a); {
		case band != bandOf(b):
			return cmp.Compare(band, bandOf(b))
		case band == bandUnlisted:
			return a.Address.Compare(b.Address)
		case band <= bandSeeds:
			return cmp.Or(turns[a.Address]-turns[b.Address], a.Address.Compare(b.Address))
		}
		if order := cmp.Or(b.Popularity-a.Popularity, cmp.Compare(b.Uptime.UpSeconds, a.Uptime.UpSeconds)); order != 0 {
			return order
		}
		return cmp.Or(hasRoom(b)-hasRoom(a),
			ports[a.Address.Addr()]-ports[b.Address.Addr()], a.Address.Compare(b.Address))
	}
	// slices.SortFunc would copy two large entries for each comparison.
	sort.Slice(servers, func(i, j int) bool { return compare(&servers[i], &servers[j]) < 0 })
	shareTop(servers)
}

// shareTop keeps one host from filling the first screen, as long as other servers without a sign can fill it.
func shareTop(servers []snapshot.Server) {
	var (
		heldBack []snapshot.Server
		// passed counts those of heldBack that another server has gone ahead of.
		placed, passed int
		places         = map[netip.Addr]int{}
	)
	for i := 0; i < len(servers) && placed < topPlaces && bandOf(&servers[i]) < bandDoubted; i++ {
		s, band := servers[i], bandOf(&servers[i])
		switch places[s.Address.Addr()]++; {
		case places[s.Address.Addr()] > topPlacesPerHost && band > bandSeeds:
			heldBack = append(heldBack, s)
		case band == bandPassword && len(heldBack) > 0:
			// A password must not pass an open server with people.
			heldBack = append(heldBack, s)
		default:
			servers[placed], placed, passed = s, placed+1, len(heldBack)
		}
	}
	for i := range passed {
		heldBack[i].Placement = cmp.Or(heldBack[i].Placement, snapshot.PlacementHostLimit)
	}
	copy(servers[placed:], heldBack)
}
