package source

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net/netip"
	"unicode/utf8"

	"github.com/rollcall-list/rollcall/internal/input"
)

// cacheHeader starts the newer layout of NextClient's internet_cache.dat. The layout's version follows it.
const cacheHeader, cacheVersion = "\xff\xff\xff\xff", 2

var (
	// cacheName also matches a copy such as "internet_cache (2).dat", and a URL with a query.
	cacheName   = form(`(^|[/\\])internet_cache[^/\\]*\.dat($|[?#])`)
	controlByte = form(`[\x00-\x08\x0e-\x1f]`)

	errDamagedCache = fmt.Errorf("this cache of the client's is cut short, or in an unknown layout: %w", errNoList)
)

// isCache reports whether a file that starts with head is the client's cache. The older layout has no header, so it
// goes by the name. Text under that name, such as an error page, must not be read as addresses.
func isCache(location string, head []byte) bool {
	isText := utf8.Valid(head) && !controlByte.Match(head)
	return bytes.HasPrefix(head, []byte(cacheHeader)) || cacheName.MatchString(location) && !isText
}

// readCache reads records of an address and a port, least significant byte first. In the newer layout two texts
// follow, the mode and the country, each after a byte with its length.
func readCache(r io.Reader, maxBytes int, into *addressSet) error {
	data, err := input.ReadAll(r, maxBytes)
	if err != nil {
		return err
	}
	texts := 0
	if rest, ok := bytes.CutPrefix(data, []byte(cacheHeader)); ok {
		if len(rest) == 0 || rest[0] != cacheVersion {
			return errDamagedCache
		}
		data, texts = rest[1:], 2
	}
	for len(data) > 0 {
		size := entryBytes
		for range texts {
			if size++; size <= len(data) {
				size += int(data[size-1])
			}
		}
		if size > len(data) {
			return errDamagedCache
		}
		ip, port := [4]byte{data[3], data[2], data[1], data[0]}, binary.LittleEndian.Uint16(data[4:])
		if data = data[size:]; port == 0 {
			continue
		}
		if err := into.add(netip.AddrPortFrom(netip.AddrFrom4(ip), port)); err != nil {
			return err
		}
	}
	return nil
}
