package phrase

import (
	"fmt"
	"regexp"
)

// Names tells things of one name apart.
type Names map[string]int

// Next returns name the first time that it is given, then "name (2)", and so on.
func (taken Names) Next(name string) string {
	if taken[name]++; taken[name] > 1 {
		return fmt.Sprintf("%s (%d)", name, taken[name])
	}
	return name
}

var numberAtEnd = regexp.MustCompile(` \(\d+\)$`)

// WithoutNumber undoes [Names.Next].
func WithoutNumber(name string) string { return numberAtEnd.ReplaceAllString(name, "") }
