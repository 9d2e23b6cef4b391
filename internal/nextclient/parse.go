package nextclient

import (
	"bytes"
	"fmt"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
)

const (
	maxDepth = 16
	blanks   = " \t\r\n"
)

// IsJSON reports whether the client would read body as the extended layout.
func IsJSON(body []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(TrimBOM(body), blanks), []byte("["))
}

// Parse reads either layout as clients after 2.5.3 do, keeping order and repeats. An error means that the client's
// request fails.
func Parse(body []byte) ([]Entry, error) {
	switch {
	case len(body) > MaxBytes:
		return nil, fmt.Errorf("the list is larger than the %d MiB that the client accepts", MaxBytes>>20)
	case IsJSON(body):
		return parseJSON(body)
	default:
		return parseText(body)
	}
}

func parseText(body []byte) ([]Entry, error) {
	var entries []Entry
	number := 0
	for line := range strings.Lines(string(TrimBOM(body))) {
		number++
		if line = strings.Trim(line, blanks); line == "" {
			continue
		}
		address, ok := parseAddress(line)
		if !ok {
			return nil, fmt.Errorf("line %d: %.40q is not an address of the form a.b.c.d:port", number, line)
		}
		if !isZero(address) {
			entries = append(entries, Entry{Address: address})
		}
	}
	return entries, nil
}

func parseJSON(body []byte) ([]Entry, error) {
	list, err := ParseDocument(body, maxDepth)
	if err != nil {
		return nil, fmt.Errorf("malformed JSON: %w", err)
	}
	var entries []Entry
	for object := range list.Elements() {
		var entry Entry
		for name, value := range object.Members() {
			switch text, _ := value.Text(); {
			case name == "address":
				entry.Address, _ = parseAddress(text)
			case name == "country" && ValidCountry(text):
				entry.Country = strings.ToUpper(text)
			case name == "game_mode" && ValidMode(text):
				entry.GameMode = text
			}
		}
		if !isZero(entry.Address) {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// parseAddress differs from netip.ParseAddrPort in taking leading zeros, and only IPv4.
func parseAddress(text string) (netip.AddrPort, bool) {
	var ip [4]byte
	for i, separator := range [...]string{".", ".", ".", ":"} {
		var digits string
		digits, text, _ = strings.Cut(text, separator)
		octet, err := strconv.ParseUint(digits, 10, 8)
		if err != nil {
			return netip.AddrPort{}, false
		}
		ip[i] = byte(octet)
	}
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return netip.AddrPort{}, false
	}
	return netip.AddrPortFrom(netip.AddrFrom4(ip), uint16(port)), true
}

func isZero(address netip.AddrPort) bool {
	return address.Port() == 0 || address.Addr().IsUnspecified()
}

var leadingAddress = regexp.MustCompile(`^\d+\.\d+\.\d+\.\d+:\d+`)

// ParseReleased reads body as releases up to 2.5.3 do. They never fail and know no JSON: a line that starts with an
// address is a server, whatever follows, and any other line is a dead entry that the client waits for in vain.
// A number out of range counts as dead too. One dead entry alone is how those releases spell an empty list, and so
// gives no servers and 0.
func ParseReleased(body []byte) (servers []netip.AddrPort, dead int) {
	for line := range strings.SplitSeq(string(body), "\n") {
		if address, ok := parseAddress(leadingAddress.FindString(line)); ok && !isZero(address) {
			servers = append(servers, address)
		} else {
			dead++
		}
	}
	if len(servers) == 0 && dead == 1 {
		return nil, 0
	}
	return servers, dead
}
