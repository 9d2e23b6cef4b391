package pipeline

import (
	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	// addressBudget is how many addresses all outside sources and the last snapshot may bring to one crawl. That many
	// dead ones take six and a half minutes at the default rate.
	addressBudget = 250_000
	// leastRoom is for new addresses however many are remembered, so that a flood of answers cannot shut newcomers out.
	leastRoom = addressBudget / 10
)

// shareBudget returns the sources cut down to the budget. The operator's own addresses and those that once answered
// always stay. For the rest, the sources take turns, so that a small one is never crowded out by a large one.
func shareBudget(sources []observation.Source, previous *snapshot.Snapshot) []observation.Source {
	var outside []int
	admitted, named := map[address.Packed]bool{}, 0
	remembered := rememberedIn(previous)
	for i, source := range sources {
		if source.Origin != observation.OriginOperator {
			outside, named = append(outside, i), named+len(source.Addresses)
		}
	}
	room := max(addressBudget-len(remembered), leastRoom)
	if named <= room {
		return sources
	}
	for _, a := range remembered {
		admitted[a] = true
	}
	for _, source := range sources {
		if source.Origin == observation.OriginOperator {
			for _, a := range source.Addresses {
				admitted[a] = true
			}
		}
	}

	// Each crawl starts further into each source, so that all of a long one is tried in time.
	start := 0
	if previous != nil {
		start = max(previous.Sequence, 0) % (1 << 20) * (room / len(outside))
	}
	read := make([]int, len(sources))
	for dealt := true; dealt && room > 0; {
		dealt = false
		for _, i := range outside {
			for addresses := sources[i].Addresses; read[i] < len(addresses) && room > 0; {
				a := addresses[(start+read[i])%len(addresses)]
				if read[i]++; !admitted[a] {
					admitted[a], room, dealt = true, room-1, true
					break
				}
			}
		}
	}

	shared := make([]observation.Source, len(sources))
	for i, source := range sources {
		shared[i], shared[i].Addresses = source, nil
		for _, a := range source.Addresses {
			if admitted[a] {
				shared[i].Addresses = append(shared[i].Addresses, a)
			}
		}
		shared[i].Skipped = len(source.Addresses) - len(shared[i].Addresses)
	}
	return shared
}

// rememberedIn returns the servers that once answered. The snapshot may be nil.
func rememberedIn(previous *snapshot.Snapshot) (remembered []address.Packed) {
	for i := 0; previous != nil && i < len(previous.Servers); i++ {
		if a, ok := address.Pack(previous.Servers[i].Address); ok && previous.Servers[i].Answered() {
			remembered = append(remembered, a)
		}
	}
	return remembered
}
