package address

import (
	"encoding/binary"
	"errors"
	"net/netip"
)

// A Packed is an IPv4 address and then a port, most significant byte first, as a master sends them.
type Packed [6]byte

// Pack returns false for an address that is not IPv4.
func Pack(a netip.AddrPort) (packed Packed, ok bool) {
	ip := a.Addr().Unmap()
	if !ip.Is4() {
		return packed, false
	}
	*(*[4]byte)(packed[:]) = ip.As4()
	binary.BigEndian.PutUint16(packed[4:], a.Port())
	return packed, true
}

// AddrPort undoes [Pack].
func (a Packed) AddrPort() netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte(a[:4])), binary.BigEndian.Uint16(a[4:]))
}

// MarshalText writes IP:PORT.
func (a Packed) MarshalText() ([]byte, error) { return a.AddrPort().MarshalText() }

// UnmarshalText reads IP:PORT.
func (a *Packed) UnmarshalText(text []byte) error {
	parsed, _ := netip.ParseAddrPort(string(text))
	packed, ok := Pack(parsed)
	if !ok {
		return errors.New("it is no IPv4 address with a port")
	}
	*a = packed
	return nil
}
