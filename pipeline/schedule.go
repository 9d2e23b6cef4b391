package pipeline

import (
	"math/rand/v2"
	"net/netip"
	"slices"
)

// A turn says how early an address is asked. A router whose table fills up loses the last ones.
type turn int

const (
	turnAnswered turn = iota // it answered the last crawl, and was no fake
	turnOther
	turnFake // it was a fake, and its verdict stands if it is not reached
)

func (v *visit) turn() turn {
	switch before := v.candidate.Before; {
	case before.Fake != nil:
		return turnFake
	case before.Answered() && before.MissingSince.IsZero() && !before.Reason.IsSilent():
		return turnAnswered
	}
	return turnOther
}

// inTurns returns the visits in the order to ask them. Within a turn the order differs from crawl to crawl, so that a
// router whose table fills up does not lose the same servers every time.
func inTurns(visits []*visit, seed uint64) (ordered []*visit) {
	var turns [turnFake + 1][]*visit
	for _, v := range visits {
		turns[v.turn()] = append(turns[v.turn()], v)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for _, some := range turns {
		random.Shuffle(len(some), func(i, j int) { some[i], some[j] = some[j], some[i] })
		ordered = append(ordered, dealByHost(some)...)
	}
	return ordered
}

// dealByHost takes one port of each IP address at a time, so that a crowded one, which the host rate makes slow,
// cannot fill the errgroup. The crowded go first within a round, because they take the longest.
func dealByHost(visits []*visit) []*visit {
	var hosts [][]*visit
	places := make(map[netip.Addr]int, len(visits))
	for _, v := range visits {
		ip := v.seen.Address.Addr()
		if _, ok := places[ip]; !ok {
			places[ip], hosts = len(hosts), append(hosts, nil)
		}
		hosts[places[ip]] = append(hosts[places[ip]], v)
	}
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

// silentTogether returns the servers that answered the last crawl, and were silent among many others that were asked
// at about the same time. That is more likely a blackout of our own network than so many deaths.
func silentTogether(asked []*visit) (again []*visit) {
	const reach, leastSilent = 5, 5
	asked = slices.DeleteFunc(slices.Clone(asked), func(v *visit) bool { return v.turn() != turnAnswered })
	silent := func(v *visit) bool { return !v.seen.Answered() && !v.seen.Banned }
	for i, v := range asked {
		if !silent(v) {
			continue
		}
		around := 0
		for _, other := range asked[max(i-reach, 0):min(i+reach+1, len(asked))] {
			if silent(other) {
				around++
			}
		}
		if around >= leastSilent {
			again = append(again, v)
		}
	}
	return again
}
