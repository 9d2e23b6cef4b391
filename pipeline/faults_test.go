package pipeline

import (
	"errors"
	"flag"
	"net/netip"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/snapshot"
)

var faultSeeds = flag.Int("fault-seeds", 2, "how many lists TestMonthsOfFaults tries")

// A fault is something that goes wrong for under two days.
type fault int

const (
	noFault fault = iota
	networkDead
	networkLosesMost
	networkLosesSome
	resolverFails
	nameMoves
	seedsMistyped
	seedsMissing
	sourceFails
	sourceHalves
	witnessLate
	witnessFails
	blockListFails
	blockListEmpty
	blockListTooWide
	faultKinds
)

// A faultyList is a list with an own seed file, a remote source, a witness and a remote block list.
type faultyList struct {
	*sim
	// own are in the seed file, remote come from the source, and far answer only the witness. All of them stay up.
	own, remote, far, blocked []*fleet.Server
	strangers                 []*fleet.Server
	witnessed                 *snapshot.Snapshot
}

func newFaultyList(s *sim, size int, onlySeeds bool) *faultyList {
	l := &faultyList{sim: s, own: s.add(size/3, 0, onHost("12.0.0.1")), remote: s.add(size/2, 0), blocked: s.add(2, 0)}
	l.far = s.add(size/6, 0)
	l.witnessed = s.witnessOf("west")
	l.witnessed.Servers = slices.DeleteFunc(l.witnessed.Servers, func(entry snapshot.Server) bool {
		return !slices.Contains(addressesOf(l.far), entry.Address)
	})
	s.options.OnlySeeds, s.options.Concurrency = onlySeeds, 8
	return l
}

// suffer sets the next crawl up with some faults.
func (l *faultyList) suffer(faults ...fault) {
	if slices.Contains(faults, nameMoves) {
		l.moveOwn()
	}
	own := fixed{name: "seeds.txt", Harvest: Harvest{Addresses: addressesOf(l.own), Origin: OriginOperator}}
	for _, address := range own.Addresses {
		own.Hosts = append(own.Hosts, HostAddress{Key: "home", Address: address})
	}
	remote := fixed{name: "example.org", Harvest: Harvest{Addresses: addressesOf(slices.Concat(l.remote, l.blocked, l.strangers))}}
	witness := fixedWitness{name: "west", said: l.witnessed}
	blocks := BlockList{Name: "example.net", Kind: RemoteList, Blocks: []Block{blockOf(l.blocked[0]), blockOf(l.blocked[1])}}
	l.witnessed.GeneratedAt = time.Now()
	reached := slices.Concat(l.own, l.remote)
	setDown(false, reached...)
	setDown(true, l.far...)
	for _, fault := range faults {
		switch fault {
		case networkDead:
			setDown(true, reached...)
		case networkLosesMost:
			setDown(true, reached[1:]...)
		case networkLosesSome:
			setDown(true, l.own...)
		case resolverFails:
			own.Fault = errors.New("no such host")
		case seedsMistyped:
			own.Addresses, own.Hosts, own.Unsure = own.Addresses[:1], own.Hosts[:1], true
		case seedsMissing:
			own.name, own.Addresses, own.Hosts = "laptop.txt", own.Addresses[:1], own.Hosts[:1]
		case sourceHalves:
			remote.Addresses = remote.Addresses[:len(remote.Addresses)>>l.Between(1, 3)]
		case sourceFails:
			remote.Addresses, remote.err = nil, errors.New("it answered 500")
		case witnessLate:
			l.witnessed.GeneratedAt = time.Now().Add(-5 * time.Hour)
		case witnessFails:
			witness.err = errors.New("no route")
		case blockListFails:
			blocks.Blocks, blocks.Err = nil, errors.New("it is no list")
		case blockListEmpty:
			blocks.Blocks = nil
		case blockListTooWide:
			blocks.Blocks = []Block{{Prefix: netip.MustParsePrefix("0.0.0.0/0")}}
		}
	}
	l.options.Sources, l.options.Witnesses = []Source{own, remote}, []Witness{witness}
	l.options.BlockLists = []BlockList{blocks}
}

// moveOwn gives the operator's servers, which share a host name, the next IP address.
func (l *faultyList) moveOwn() {
	for _, v := range l.own {
		delete(l.Servers, v.Address)
		v.Address = netip.AddrPortFrom(v.Address.Addr().Next(), v.Address.Port())
		l.Servers[v.Address] = v
	}
}

// stirStrangers lets a wave of them come, turn to redirecting, or vanish.
func (l *faultyList) stirStrangers() {
	switch l.IntN(6) {
	case 0:
		if len(l.strangers) == 0 {
			l.strangers = l.add(3*len(l.remote), 0)
		}
	case 1:
		for _, v := range l.strangers {
			v.Join = fleet.JoinRedirect
		}
	case 2:
		setDown(true, l.strangers...)
		l.strangers = nil
	}
}

func (l *faultyList) check(faults []fault) {
	listed := map[netip.AddrPort]bool{}
	for _, address := range l.order() {
		listed[address] = true
	}
	for _, v := range slices.Concat(l.own, l.remote, l.far) {
		// Where a name has moved, only the lines that were read can say so.
		if slices.Contains(l.own, v) && slices.Contains(faults, nameMoves) &&
			(slices.Contains(faults, seedsMistyped) || slices.Contains(faults, seedsMissing)) {
			continue
		}
		if entry := l.entry(v.Address); !listed[v.Address] || entry.FirstSeen.After(l.last.Lineage) {
			l.t.Fatalf("with the faults %v, %s is dropped, or has lost its history: %+v", faults, v.Address, entry)
		}
	}
	for _, v := range slices.Concat(l.blocked, l.strangers) {
		if listed[v.Address] && (v.Join == fleet.JoinRedirect || slices.Contains(l.blocked, v)) {
			l.t.Fatalf("with the faults %v, the fake or blocked %s is listed", faults, v.Address)
		}
	}
}

// Nobody ever passes Force here, so no sequence of faults needs a person.
func TestMonthsOfFaults(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*faultSeeds) {
		synctest.Test(t, func(t *testing.T) {
			l := newFaultyList(newSim(t, seed), []int{12, 20, 120}[seed%3], seed%2 == 0)
			for _, wait := range []time.Duration{0, day, day} {
				time.Sleep(wait)
				l.suffer()
				l.crawl(0)
			}
			written, refused := 0, 0
			for start := time.Now(); time.Since(start) < 90*day; {
				// Schedules run late by up to half a day.
				late := func() time.Duration { return time.Duration(l.Between(30, 12*60)) * time.Minute }
				faults := []fault{fault(l.IntN(int(faultKinds))), fault(l.IntN(int(faultKinds)))}
				ends := time.Now().Add(time.Duration(l.Between(1, 48*60-1)) * time.Minute)
				for time.Sleep(late()); time.Now().Before(ends); time.Sleep(late()) {
					l.stirStrangers()
					l.suffer(faults...)
					if err := l.try(0); isRefusal(err) && slices.Contains(faults, networkDead) {
						refused++
					} else if written++; err != nil {
						t.Fatalf("with the faults %v: %v", faults, err)
					} else {
						l.check(faults)
					}
				}
				l.suffer()
				l.crawl(0)
				l.check(nil)
				l.reread()
			}
			t.Logf("seed %d: %d crawls with faults were written, and %d refused", seed, written, refused)
			if written < 100 {
				t.Error("the months had too few faults")
			}
		})
	}
}

func TestTheSnapshotStopsGrowing(t *testing.T) {
	t.Parallel()
	simulate(t, func(s *sim) {
		var sizes []int
		junk := netip.MustParseAddr("20.0.0.0")
		for range 45 {
			// Every day ten servers replace the oldest ten, and a source names new dead addresses.
			alive := s.servers[max(len(s.servers)-30, 0):]
			setDown(true, s.servers[:len(s.servers)-len(alive)]...)
			addresses := addressesOf(slices.Concat(alive, s.add(10, 0)))
			for range 500 {
				junk = junk.Next()
				addresses = append(addresses, netip.AddrPortFrom(junk, 27015))
			}
			s.options.Sources = []Source{fixed{"master", Harvest{Addresses: addresses}, nil}}
			s.crawl(day)
			sizes = append(sizes, len(s.reread()))
		}
		if middle, end := sizes[31], sizes[44]; end > middle+middle/100 {
			t.Errorf("it grew from %d bytes to %d", middle, end)
		}
	})
}
