package listing

import (
	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
)

const (
	// AddressBudget is how many addresses all outside sources and the last snapshot may bring to one crawl. That many
	// dead ones take six and a half minutes at the default rate.
	AddressBudget = 250_000
	// leastRoom is for new addresses however many are remembered, so that a flood of answers cannot shut newcomers out.
	leastRoom = AddressBudget / 10
)

// ShareBudget returns the sources cut down to the budget. The operator's own addresses and those that once answered
// always stay. For the rest, the sources take turns, so that a small one is never crowded out by a large one.
func ShareBudget(seen *observation.Observation, settings *Settings) []observation.Source {
	var outside []int
	admitted, named := map[address.Packed]bool{}, 0
	remembered := settings.memorySource(seen).Addresses
	for i, source := range seen.Sources {
		if source.Origin != observation.OriginOperator {
			outside, named = append(outside, i), named+len(source.Addresses)
		}
	}
	room := max(AddressBudget-len(remembered), leastRoom)
	if named <= room {
		return seen.Sources
	}
	for _, address := range remembered {
		admitted[address] = true
	}
	for _, source := range seen.Sources {
		if source.Origin == observation.OriginOperator {
			for _, address := range source.Addresses {
				admitted[address] = true
			}
		}
	}

	// Each crawl starts further into each source, so that all of a long one is tried in time.
	start := 0
	if seen.Previous != nil {
		start = max(seen.Previous.Sequence, 0) % (1 << 20) * (room / len(outside))
	}
	read := make([]int, len(seen.Sources))
	for dealt := true; dealt && room > 0; {
		dealt = false
		for _, i := range outside {
			for addresses := seen.Sources[i].Addresses; read[i] < len(addresses) && room > 0; {
				address := addresses[(start+read[i])%len(addresses)]
				if read[i]++; !admitted[address] {
					admitted[address], room, dealt = true, room-1, true
					break
				}
			}
		}
	}

	shared := make([]observation.Source, len(seen.Sources))
	for i, source := range seen.Sources {
		shared[i], shared[i].Addresses = source, nil
		for _, address := range source.Addresses {
			if admitted[address] {
				shared[i].Addresses = append(shared[i].Addresses, address)
			}
		}
		shared[i].Skipped = len(source.Addresses) - len(shared[i].Addresses)
	}
	return shared
}
