// Package packed holds an IPv4 address and a port in a fifth of a netip.AddrPort's size, because sources name millions.
package packed

import (
	"encoding/binary"
	"errors"
	"net/netip"
)

// An Address is an IPv4 address and then a port, most significant byte first, as a master sends them.
type Address [6]byte

// From returns false for an address that is not IPv4.
func From(a netip.AddrPort) (packed Address, ok bool) {
	ip := a.Addr().Unmap()
	if !ip.Is4() {
		return packed, false
	}
	*(*[4]byte)(packed[:]) = ip.As4()
	binary.BigEndian.PutUint16(packed[4:], a.Port())
	return packed, true
}

// AddrPort undoes [From].
func (a Address) AddrPort() netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte(a[:4])), binary.BigEndian.Uint16(a[4:]))
}

// MarshalText writes IP:PORT.
func (a Address) MarshalText() ([]byte, error) { return a.AddrPort().MarshalText() }

// UnmarshalText reads IP:PORT.
func (a *Address) UnmarshalText(text []byte) error {
	parsed, _ := netip.ParseAddrPort(string(text))
	packed, ok := From(parsed)
	if !ok {
		return errors.New("it is no IPv4 address with a port")
	}
	*a = packed
	return nil
}
