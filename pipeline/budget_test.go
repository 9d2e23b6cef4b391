package pipeline

import (
	"slices"
	"testing"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

func deadAddresses(network byte, n int) []address.Packed {
	addresses := make([]address.Packed, n)
	for i := range addresses {
		addresses[i] = address.Packed{network, byte(i >> 16), byte(i >> 8), byte(i), 0x69, 0x87}
	}
	return addresses
}

func TestOutsideSourcesShareOneBudget(t *testing.T) {
	sources := []observation.Source{
		{Addresses: deadAddresses(20, addressBudget)}, {Addresses: deadAddresses(21, addressBudget)},
		{Addresses: deadAddresses(22, 999)}, {Addresses: deadAddresses(23, 5000), Origin: OriginOperator},
	}
	veteran := sources[0].Addresses[addressBudget-1]
	previous := &snapshot.Snapshot{Servers: []snapshot.Server{{Address: veteran.AddrPort(), Answer: &snapshot.Answer{}}}}
	tried := map[address.Packed]bool{}
	for previous.Sequence = range 3 {
		shared := shareBudget(sources, previous)
		got := []int{len(shared[0].Addresses), len(shared[1].Addresses), len(shared[2].Addresses), len(shared[3].Addresses)}
		equal(t, "shares, and the skipped", append(got, shared[1].Skipped), []int{124_501, 124_500, 999, 5000, 125_500})
		equal(t, "the server that once answered is kept", slices.Contains(shared[0].Addresses, veteran), true)
		for _, a := range shared[1].Addresses {
			tried[a] = true
		}
	}
	equal(t, "the addresses of a source that three crawls tried", len(tried), addressBudget)
}
