package source

import (
	"fmt"
	"hash/maphash"
	"math"
	"net/netip"
	"slices"

	"github.com/rollcall-list/rollcall/internal/address"
)

// An addressSet collects one source's distinct IPv4 addresses in order, up to a limit.
//
// It is all that a source holds of its list, and 200 sources may be full at once. So it has a hash table of its own,
// and takes under 9 bytes an address, a tenth of what a slice and a map would.
type addressSet struct {
	limit int
	list  []address.Packed
	// slots is a hash table with linear probing, of which a fifth stays empty. To fit in 16 bits, a slot holds not an
	// address's place in list, but the number, from 1, of the run of runLength addresses that it is in.
	slots     []uint16
	runLength int
	seed      maphash.Seed
}

func newAddressSet(limit int) *addressSet {
	s := &addressSet{limit: limit, runLength: limit/math.MaxUint16 + 1, seed: maphash.MakeSeed()}
	s.grow()
	return s
}

func (s *addressSet) add(a netip.AddrPort) error {
	if len(s.list) == cap(s.list) && len(s.list) < s.limit {
		s.grow()
	}
	p, isIPv4 := address.Pack(a)
	switch slot := s.slot(p); {
	case !isIPv4, *slot != 0:
	case len(s.list) == s.limit:
		return fmt.Errorf("%w of %d addresses", errTooMany, s.limit)
	default:
		*slot = s.runAt(len(s.list))
		s.list = append(s.list, p)
	}
	return nil
}

func (s *addressSet) runAt(place int) uint16 { return uint16(place/s.runLength + 1) }

// slot returns a slot whose run holds p, or the empty one where p belongs.
func (s *addressSet) slot(p address.Packed) *uint16 {
	i := int(maphash.Bytes(s.seed, p[:]) % uint64(len(s.slots)))
	for s.slots[i] != 0 {
		end := int(s.slots[i]) * s.runLength
		if slices.Contains(s.list[end-s.runLength:min(end, len(s.list))], p) {
			break
		}
		if i++; i == len(s.slots) {
			i = 0
		}
	}
	return &s.slots[i]
}

func (s *addressSet) grow() {
	room := min(max(4*len(s.list), 256), s.limit)
	s.list = append(make([]address.Packed, 0, room), s.list...)
	s.slots = make([]uint16, room+room/4+1)
	for place, p := range s.list {
		*s.slot(p) = s.runAt(place)
	}
}

func (s *addressSet) unpack() []netip.AddrPort {
	addresses := make([]netip.AddrPort, len(s.list))
	for i, p := range s.list {
		addresses[i] = p.AddrPort()
	}
	return addresses
}
