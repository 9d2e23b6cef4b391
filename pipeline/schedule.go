package pipeline

import (
	"math/rand/v2"
	"net/netip"
	"slices"

	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/pipeline/internal/listing"
)

// inTurns returns the visits in the order to ask them. Within a turn the order differs from crawl to crawl, so that a
// router whose table fills up does not lose the same servers every time.
func inTurns(visits []*visit, seed uint64) (ordered []*visit) {
	random := rand.New(rand.NewPCG(seed, 0))
	for turn := range listing.TurnFake + 1 {
		some := order.Filter(visits, func(v *visit) bool { return v.turn == turn })
		random.Shuffle(len(some), func(i, j int) { some[i], some[j] = some[j], some[i] })
		ordered = append(ordered, dealByHost(some)...)
	}
	return ordered
}

// dealByHost takes one port of each IP address at a time, so that a crowded one, which the host rate makes slow,
// cannot fill the errgroup. The crowded go first within a round, because they take the longest.
func dealByHost(visits []*visit) []*visit {
	hosts := order.GroupBy(visits, func(v *visit) netip.Addr { return v.Address.Addr() })
	slices.SortStableFunc(hosts, func(a, b []*visit) int { return len(b) - len(a) })
	dealt := make([]*visit, 0, len(visits))
	for round := 0; len(dealt) < len(visits); round++ {
		for _, ports := range hosts {
			if round >= len(ports) {
				break
			}
			dealt = append(dealt, ports[round])
		}
	}
	return dealt
}

// silentTogether returns the servers that answered the last crawl, and were silent among many others that were asked at
// about the same time. That is more likely a blackout of our own network than so many deaths.
func silentTogether(asked []*visit) (again []*visit) {
	const window, leastSilent = 10, 5
	asked = order.Filter(asked, func(v *visit) bool { return v.turn == listing.TurnAnswered })
	silent := func(v *visit) bool { return !v.Answered() && !v.Banned }
	for i, v := range asked {
		if silent(v) && len(order.Filter(asked[max(i-window/2, 0):min(i+window/2+1, len(asked))], silent)) >= leastSilent {
			again = append(again, v)
		}
	}
	return again
}
