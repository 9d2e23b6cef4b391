package source

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxSplitValues is how many maps or addresses one split names.
	maxSplitValues = 25
	// maxFilterBytes holds about 250 excluded addresses, which Steam is known to accept.
	maxFilterBytes = 6000
)

// A steamFilter is a filter's text, and the keys that splitting has used up.
type steamFilter struct {
	text    string
	settled []string
}

// A dimension is a filter key that rows can be split by.
type dimension struct {
	key string
	// flag is the one value that a yes-or-no key takes.
	flag string
	// value is what selects a row under the key, or "" if nothing does.
	value func(steamRow) string
}

func flagDimension(key, flag string, holds func(steamRow) bool) dimension {
	return dimension{key, flag, func(row steamRow) string {
		if holds(row) {
			return flag
		}
		return ""
	}}
}

var dimensions = []dimension{
	flagDimension("secure", "1", func(row steamRow) bool { return row.Secure }),
	flagDimension("noplayers", "1", func(row steamRow) bool { return row.Players == 0 }),
	flagDimension("linux", "1", func(row steamRow) bool { return row.OS == "l" }),
	flagDimension("dedicated", "1", func(row steamRow) bool { return row.Dedicated }),
	{key: "region", value: func(row steamRow) string {
		// Whether a filter can select "the world" is unknown, so that stays in the remainder.
		if row.Region < 0 || row.Region > 7 {
			return ""
		}
		return strconv.Itoa(row.Region)
	}},
	{key: "map", value: func(row steamRow) string {
		// A map's name is a stranger's text, and must not become filter syntax.
		unsafe := func(r rune) bool { return r <= ' ' || r > '~' || r == '\\' }
		if len(row.Map) > 64 || strings.ContainsFunc(row.Map, unsafe) {
			return ""
		}
		return row.Map
	}},
	{key: "gameaddr", value: func(row steamRow) string {
		if ip, _, _ := strings.Cut(row.Address, ":"); len(ip) <= 15 && strings.Trim(ip, "0123456789.") == "" {
			return ip
		}
		return ""
	}},
	flagDimension("password", "0", func(steamRow) bool { return true }),
}

// split returns filters that together select what f does: a few values of one key, and everything but those.
// The rows that f gave show which key halves them in the fewest calls. It returns nil if no key is left.
func (f steamFilter) split(rows []steamRow) []steamFilter {
	var (
		best       dimension
		bestValues []string
		bestGain   = -1.0
	)
	for _, d := range dimensions {
		if slices.Contains(f.settled, d.key) {
			continue
		}
		values, covered := d.commonest(rows)
		// The rows are only the start of the list, so a key that does not split them may still split the rest.
		gain := float64(min(covered, len(rows)-covered)) / float64(len(values))
		if len(values) > 0 && gain > bestGain {
			best, bestValues, bestGain = d, values, gain
		}
	}
	if bestValues == nil {
		return nil
	}

	settled := append(slices.Clone(f.settled), best.key)
	remainder := steamFilter{fmt.Sprintf(`%s\nor\%d`, f.text, len(bestValues)), f.settled}
	if best.flag != "" {
		remainder.settled = settled
	}
	var parts []steamFilter
	for _, value := range bestValues {
		condition := `\` + best.key + `\` + value
		parts = append(parts, steamFilter{f.text + condition, settled})
		remainder.text += condition
	}
	if len(remainder.text) > maxFilterBytes {
		return nil
	}
	return append(parts, remainder)
}

// commonest returns the fewest values that select half of the rows, and how many they do select.
func (d dimension) commonest(rows []steamRow) (values []string, covered int) {
	counts := map[string]int{}
	for _, row := range rows {
		counts[d.value(row)]++
	}
	if d.flag != "" {
		return []string{d.flag}, counts[d.flag]
	}
	delete(counts, "")
	byCount := func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) }
	for _, value := range slices.SortedFunc(maps.Keys(counts), byCount) {
		if 2*covered >= len(rows) || len(values) == maxSplitValues {
			break
		}
		values, covered = append(values, value), covered+counts[value]
	}
	return values, covered
}
