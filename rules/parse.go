package rules

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rollcall-list/rollcall/internal/nextclient"
)

// The client's limits for a rule file.
const (
	maxFileBytes = 1 << 20
	maxDepth     = 8
)

const identifierForm = "1 to 31 ASCII letters, digits and underscores"

// Parse reads a rule file as the client does. It returns an error where the client would not load the file, and a
// warning for each thing that the client would pass over. Rules are numbered from 1.
func Parse(data []byte) (set *Set, warnings []string, err error) {
	document, err := parseDocument(data)
	if err != nil {
		return nil, nil, err
	}
	members := maps.Collect(document.Members())
	if !members["rules"].IsArray() {
		return nil, nil, errors.New(`the file must be a JSON object with an array named "rules"`)
	}
	set = &Set{}
	if mode, isText := members["default_game_mode"].Text(); nextclient.ValidMode(mode) {
		set.defaultMode = mode
	} else if members["default_game_mode"].Present() && (!isText || mode != "") {
		warnings = append(warnings,
			`"default_game_mode" is not `+identifierForm+", so servers that no rule names get no mode")
	}
	number := 0
	for value := range members["rules"].Elements() {
		number++
		warnings = append(warnings, set.addRule(number, value)...)
	}
	return set, warnings, nil
}

func parseDocument(data []byte) (nextclient.Value, error) {
	switch {
	case len(data) > maxFileBytes:
		return nextclient.Value{}, fmt.Errorf("the file is larger than the limit of %d MiB; shorten it",
			maxFileBytes>>20)
	case bytes.HasPrefix(data, []byte("\xff\xfe")), bytes.HasPrefix(data, []byte("\xfe\xff")):
		return nextclient.Value{}, errors.New("the file is UTF-16; it must be saved as UTF-8")
	}
	document, err := nextclient.ParseDocument(data, maxDepth)
	if err != nil {
		return document, fmt.Errorf("%w; the file must be strict JSON, "+
			"without comments or trailing commas, saved as UTF-8", err)
	}
	return document, nil
}

func (s *Set) addRule(number int, value nextclient.Value) (warnings []string) {
	label := fmt.Sprintf("rule %d", number)
	skip := func(cause string) []string { return []string{label + " is skipped: " + cause} }
	if !value.IsObject() {
		return skip("it is not an object")
	}
	members := maps.Collect(value.Members())
	mode, ok := members["game_mode"].Text()
	switch {
	case !ok:
		return skip(`it has no string named "game_mode"`)
	case mode != "" && !nextclient.ValidMode(mode):
		return skip(fmt.Sprintf(`its "game_mode" %.40q is not %s`, mode, identifierForm))
	case mode != "":
		label += " (" + mode + ")"
	}
	priority, ok := members["priority"].Int32()
	if !ok && members["priority"].Present() {
		return skip(`its "priority" is not a 32-bit integer, written without quotes, fraction or exponent`)
	}
	keywords, keywordsProblem := readList(members, "keywords", len(s.rules))
	mapNames, mapsProblem := readList(members, "maps", len(s.rules))
	if len(keywords) == 0 && len(mapNames) == 0 {
		return skip(`neither "keywords" nor "maps" is an array with a word in it`)
	}
	for _, problem := range []string{keywordsProblem, mapsProblem} {
		if problem != "" {
			warnings = append(warnings, label+": "+problem)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if meant := meantMember(name); meant != "" && !members[meant].Present() {
			warnings = append(warnings, fmt.Sprintf("%s: %q is ignored; the client knows only %q", label, name, meant))
		}
	}

	s.rules = append(s.rules, rule{
		label: label, mode: mode, priority: priority, needsKeyword: len(keywords) > 0, needsMap: len(mapNames) > 0,
	})
	for _, k := range keywords {
		s.keywords.add(k)
	}
	for _, k := range mapNames {
		s.maps.add(k)
	}
	return warnings
}

// meantMember returns the member of a rule that a misspelt name stands for, such as "maps" for "Map", or "".
func meantMember(name string) string {
	for _, member := range []string{"keywords", "maps", "priority"} {
		if strings.EqualFold(name, member) || strings.EqualFold(name+"s", member) {
			return member
		}
	}
	return ""
}

// readList returns the usable entries of one of a rule's lists, and a warning's text if any was dropped.
func readList(members map[string]nextclient.Value, name string, rule int) (keywords []*keyword, problem string) {
	const wider = ", so the rule is wider: it matches on its other list alone"
	list := members[name]
	entries, firstDropped := 0, 0
	for entry := range list.Elements() {
		entries++
		text, _ := entry.Text()
		if pattern := pattern(text); pattern != "" {
			keywords = append(keywords, &keyword{rule: rule, pattern: pattern, quoted: fmt.Sprintf("%.40q", text)})
		} else if firstDropped == 0 {
			firstDropped = entries
		}
	}
	switch {
	case !list.Present():
	case !list.IsArray():
		problem = fmt.Sprintf("%q is not an array%s", name, wider)
	case len(keywords) == 0:
		problem = fmt.Sprintf("%q holds no word%s", name, wider)
	case firstDropped > 0:
		problem = fmt.Sprintf("%q loses %d of %d entries, first entry %d: "+
			"each must be a string with a digit or a Latin, Greek or Cyrillic letter",
			name, entries-len(keywords), entries, firstDropped)
	}
	return keywords, problem
}
