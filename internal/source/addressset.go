package source

import (
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"net/netip"
)

// A packedAddress is an IPv4 address and a port, as a master sends them. A netip.AddrPort takes 32 bytes.
type packedAddress [6]byte

func pack(a netip.AddrPort) (p packedAddress) {
	*(*[4]byte)(p[:]) = a.Addr().As4()
	binary.BigEndian.PutUint16(p[4:], a.Port())
	return p
}

func (p packedAddress) unpack() netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte(p[:])), binary.BigEndian.Uint16(p[4:]))
}

// An addressSet collects one source's distinct IPv4 addresses in order, up to a limit.
//
// It is all that a source holds of its list, and 200 sources may be full at once. So it has a hash table of its own,
// and takes 11 bytes an address where a slice and a map would take about 120.
type addressSet struct {
	limit int
	list  []packedAddress
	// slots holds positions in list, from 1, with linear probing. A fifth of them stay empty.
	slots []uint32
	seed  maphash.Seed
}

func newAddressSet(limit int) *addressSet {
	s := &addressSet{limit: limit, seed: maphash.MakeSeed()}
	s.grow()
	return s
}

func (s *addressSet) add(a netip.AddrPort) error {
	p := pack(a)
	slot := s.slot(p)
	switch len(s.list) {
	case s.limit:
		if *slot == 0 {
			return fmt.Errorf("%w of %d addresses", errTooMany, s.limit)
		}
	case cap(s.list):
		s.grow()
		slot = s.slot(p)
	}
	if *slot == 0 {
		s.list = append(s.list, p)
		*slot = uint32(len(s.list))
	}
	return nil
}

// slot returns the slot that holds p, or the empty one where it belongs.
func (s *addressSet) slot(p packedAddress) *uint32 {
	i := int(maphash.Bytes(s.seed, p[:]) % uint64(len(s.slots)))
	for s.slots[i] != 0 && s.list[s.slots[i]-1] != p {
		if i++; i == len(s.slots) {
			i = 0
		}
	}
	return &s.slots[i]
}

func (s *addressSet) grow() {
	room := min(max(4*len(s.list), 256), s.limit)
	s.list = append(make([]packedAddress, 0, room), s.list...)
	s.slots = make([]uint32, room+room/4+1)
	for i, p := range s.list {
		*s.slot(p) = uint32(i + 1)
	}
}

func (s *addressSet) unpack() []netip.AddrPort {
	addresses := make([]netip.AddrPort, len(s.list))
	for i, p := range s.list {
		addresses[i] = p.unpack()
	}
	return addresses
}
