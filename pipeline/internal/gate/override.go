package gate

import (
	"cmp"
	"iter"
	"net/netip"
	"slices"
)

// An Override is the operator's word on some servers. A block beats it.
type Override struct {
	// Prefix holds the addresses. Port narrows them to one port, unless it is 0.
	Prefix netip.Prefix
	Port   uint16

	// Pin lists a server even when it is silent, and implies Exempt. It needs a Port, and a source that names it.
	Pin bool
	// Top puts a server first while it answers, the lowest number ahead, unless it is 0. It needs what Pin needs.
	Top int
	// Exempt keeps fake detection from dropping a server or lowering its rank.
	Exempt bool
	// Country and GameMode replace what would be found, unless empty. The narrowest override gives them.
	Country, GameMode string
}

type overrideIndex struct {
	addressIndex[*Override]
	none *Override
}

func indexOverrides(overrides []Override) *overrideIndex {
	index := &overrideIndex{none: &Override{}}
	for i, o := range overrides {
		index.add(o.Prefix, o.Port, &overrides[i])
	}
	return index
}

// merged returns all that the operator says of one server.
func (index *overrideIndex) merged(server netip.AddrPort) *Override {
	all := index.none
	for o := range index.matching(server) {
		pin := all.Pin || o.Pin && o.Port != 0
		all = &Override{
			Pin: pin, Top: cmp.Or(all.Top, o.Top), Exempt: all.Exempt || o.Exempt || pin,
			Country: cmp.Or(all.Country, o.Country), GameMode: cmp.Or(all.GameMode, o.GameMode),
		}
	}
	return all
}

// An addressIndex finds the entries that cover a server. Its zero value is empty.
type addressIndex[T any] struct {
	entries map[addressKey][]T
	// lengths are those of the entries' prefixes, the longest first.
	lengths []int
}

type addressKey struct {
	prefix netip.Prefix
	port   uint16
}

func (index *addressIndex[T]) add(prefix netip.Prefix, port uint16, entry T) {
	if index.entries == nil {
		index.entries = map[addressKey][]T{}
	}
	key := addressKey{prefix.Masked(), port}
	index.entries[key] = append(index.entries[key], entry)
	if !slices.Contains(index.lengths, prefix.Bits()) {
		index.lengths = append(index.lengths, prefix.Bits())
		slices.SortFunc(index.lengths, func(a, b int) int { return b - a })
	}
}

// matching yields the narrowest entries first.
func (index *addressIndex[T]) matching(server netip.AddrPort) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, length := range index.lengths {
			prefix, _ := server.Addr().Prefix(length)
			for _, port := range [...]uint16{server.Port(), 0} {
				for _, entry := range index.entries[addressKey{prefix, port}] {
					if !yield(entry) {
						return
					}
				}
			}
		}
	}
}
