// Package nextclient is what the game client expects: the two list layouts, and its way to read JSON.
package nextclient

import (
	"net/netip"
)

// MaxBytes is the longest body that the client accepts, after content decoding.
const MaxBytes = 8 << 20

// An Entry is one listed server. Its address is IPv4; an unknown country or mode is "".
type Entry struct {
	Address           netip.AddrPort
	Country, GameMode string
}

// ValidCountry reports whether s is two ASCII letters, in any case.
func ValidCountry(s string) bool {
	isLetter := func(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }
	return len(s) == 2 && isLetter(s[0]) && isLetter(s[1])
}

// Text returns the legacy layout. It has no final newline, which releases up to 2.5.3 would take for a dead server.
func Text(entries []Entry) []byte {
	body := make([]byte, 0, len(entries)*len("255.255.255.255:65535\n"))
	for i, entry := range entries {
		if i > 0 {
			body = append(body, '\n')
		}
		body = appendAddress(body, entry.Address)
	}
	return body
}

// JSON returns the extended layout on one line. A country or mode that the client would ignore is left out.
func JSON(entries []Entry) []byte {
	const usualEntryBytes = 72
	body := append(make([]byte, 0, 2+len(entries)*usualEntryBytes), '[')
	for i, entry := range entries {
		if i > 0 {
			body = append(body, ',')
		}
		body = appendObject(body, entry)
	}
	return append(body, ']')
}

// Fit returns how many leading entries stay within MaxBytes in both layouts. The extended one is always the longer.
func Fit(entries []Entry) int {
	var object []byte
	size := len("[")
	for i, entry := range entries {
		object = appendObject(object[:0], entry)
		size += len(object) + 1 // a comma, or the closing bracket
		if size > MaxBytes {
			return i
		}
	}
	return len(entries)
}

// appendObject escapes nothing: a valid address, country or mode holds no character that needs it.
func appendObject(body []byte, entry Entry) []byte {
	body = appendAddress(append(body, `{"address":"`...), entry.Address)
	if ValidCountry(entry.Country) {
		body = append(append(body, `","country":"`...), entry.Country...)
	}
	if ValidMode(entry.GameMode) {
		body = append(append(body, `","game_mode":"`...), entry.GameMode...)
	}
	return append(body, `"}`...)
}

// appendAddress unmaps, because one address in IPv6 notation would fail the whole text body.
func appendAddress(body []byte, address netip.AddrPort) []byte {
	return netip.AddrPortFrom(address.Addr().Unmap(), address.Port()).AppendTo(body)
}
