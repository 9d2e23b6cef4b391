// Package address reads server addresses as people type and paste them, and says which are public.
package address

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/idna"

	"github.com/rollcall-list/rollcall/internal/phrase"
)

// GamePort is meant when an address has no port.
const GamePort = 27015

// An Address is an IPv4 address or a host name in ASCII, with a port or without (0).
type Address struct {
	IP   netip.Addr
	Host string
	Port uint16
}

var (
	hostName = regexp.MustCompile(`^([a-z0-9_][a-z0-9_-]{0,62}\.)*[a-z][a-z0-9-]{0,62}\.?$`)
	// unicodeHost needs a dot, so that a word is not taken for a host. Its length bounds the cost of Punycode.
	unicodeHost = regexp.MustCompile(`^.{1,253}\..{1,63}$`)
	// connect matches the console command or the link around a pasted address, and the password after it.
	connect = regexp.MustCompile(`(?is)^(?:steam://connect/([^/?]*)|connect[ \t]([^;]*)).*`)
)

// Parse reads one address: ip:port, ip, host:port or host, alone or after "connect" or "steam://connect/".
func Parse(written string) (Address, error) {
	s := withoutConnect(written)
	if strings.Count(s, ":") > 1 && !strings.Contains(s, "/") {
		return Address{}, mistake(written, "is no IPv4 address, and the game knows no other kind")
	}
	host, port, hasPort := strings.Cut(s, ":")
	if host = strings.ToLower(host); unicodeHost.MatchString(host) && !hostName.MatchString(host) {
		if ascii, err := idna.Lookup.ToASCII(host); err == nil {
			host = ascii
		}
	}
	var a Address
	if ip, ok := parseIPv4(host); ok {
		a.IP = ip
	} else if len(host) <= 253 && hostName.MatchString(host) && !strings.Contains(port, "/") {
		a.Host = host
	} else {
		return Address{}, mistake(written, "is no address; write one as 203.0.113.5:27015")
	}
	if hasPort {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return Address{}, mistake(written, "has no port from 1 to 65535 after its colon")
		}
		a.Port = uint16(number)
	}
	return a, nil
}

func mistake(written, cause string) error {
	return fmt.Errorf("%s %w", Quote(written), errors.New(cause))
}

// Cause returns an error of [Parse] or [ParseRange] without the text that it quotes, as in "is no address".
func Cause(err error) error { return errors.Unwrap(err) }

// Quote shows a mistyped address without the server's password. If it is a URL, only the host is shown.
func Quote(written string) string {
	shown := withoutConnect(written)
	if strings.Contains(shown, "://") {
		return fmt.Sprintf("%.60q", phrase.Source(shown))
	}
	shown = phrase.URL(shown)
	if host, path, _ := strings.Cut(shown, "/"); strings.Trim(path, "0123456789.") != "" {
		shown = host + "/…"
	}
	return fmt.Sprintf("%.60q", shown)
}

func withoutConnect(written string) string {
	return strings.TrimSpace(connect.ReplaceAllString(strings.TrimSpace(written), "$1$2"))
}

// parseIPv4 takes leading zeros as decimal, as the game client does; netip refuses them.
func parseIPv4(s string) (netip.Addr, bool) {
	var octets [4]byte
	for i := range octets {
		part, rest, more := strings.Cut(s, ".")
		number, err := strconv.ParseUint(part, 10, 8)
		if err != nil || more != (i < 3) {
			return netip.Addr{}, false
		}
		octets[i], s = byte(number), rest
	}
	return netip.AddrFrom4(octets), true
}

// A Range is what a block can name: a CIDR prefix, or else an address whose missing port means every port.
type Range struct {
	Prefix netip.Prefix
	Address
}

// ParseRange reads a network, with a length or a netmask after its slash, or anything that [Parse] reads.
// Port 0 means every port, as it does in Steam's block list.
func ParseRange(written string) (Range, error) {
	written = strings.TrimSpace(written)
	first, size, hasSlash := strings.Cut(written, "/")
	if ip, ok := parseIPv4(first); ok && hasSlash {
		length, ok := prefixLength(size)
		if !ok {
			return Range{}, mistake(written, "needs a length from 0 to 32, or a netmask, after its slash")
		}
		return Range{Prefix: netip.PrefixFrom(ip, length).Masked()}, nil
	}
	if host, ok := strings.CutSuffix(written, ":0"); ok && !strings.Contains(host, ":") {
		written = host
	}
	a, err := Parse(written)
	return Range{Address: a}, err
}

func prefixLength(size string) (int, bool) {
	if mask, ok := parseIPv4(size); ok {
		// A mask of zeros is more likely a router's wildcard for one address than a wish to block the Internet.
		ones := binary.BigEndian.Uint32(mask.AsSlice())
		length := bits.LeadingZeros32(^ones)
		return length, length > 0 && length == bits.OnesCount32(ones)
	}
	length, err := strconv.ParseUint(size, 10, 8)
	return int(length), err == nil && length <= 32
}
