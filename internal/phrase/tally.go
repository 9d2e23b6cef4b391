package phrase

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A Tally counts words for a summary.
type Tally map[string]int

func (t Tally) commonestFirst() []string {
	return slices.SortedFunc(maps.Keys(t), func(a, b string) int { return cmp.Or(t[b]-t[a], strings.Compare(a, b)) })
}

// Commonest returns "" for an empty tally.
func (t Tally) Commonest() string { return cmp.Or(t.commonestFirst()...) }

// String returns "silent 12, blocked 3", or "none".
func (t Tally) String() string {
	var parts []string
	for _, word := range t.commonestFirst() {
		parts = append(parts, fmt.Sprintf("%s %d", word, t[word]))
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}
