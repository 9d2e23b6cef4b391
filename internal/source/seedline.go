package source

import (
	"cmp"
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"github.com/rollcall-list/rollcall/internal/address"
)

var (
	spacedPort = regexp.MustCompile(`(\.[0-9A-Za-z]+) ?: ?(\d{1,5})([^.\d]|$)`)
	// "Server #1" and "steam://" start no comment.
	commentStart = regexp.MustCompile(`([^:/])(//|#(\D|$))`)
)

// parseSeedLine is the grammar of seeds: a label, one or more addresses, another label and a comment.
// Only the first address is required. A port may stand apart from its address, in the next cell.
func parseSeedLine(found []entry, line string) ([]entry, error) {
	// Some masters end their list with the zero address.
	if line == "0.0.0.0:0" {
		return found, nil
	}
	// Nearly every line of a large list is this, and needs none of the rest.
	if a, err := netip.ParseAddrPort(line); err == nil && a.Addr().Is4() && a.Port() != 0 {
		return append(found, entry{Range: address.Range{Address: address.Address{IP: a.Addr(), Port: a.Port()}}}), nil
	}
	if strings.Contains(line, " :") || strings.Contains(line, ": ") {
		line = spacedPort.ReplaceAllString(line, "$1:$2$3")
	}
	if strings.ContainsAny(line, "#/") {
		if at := commentStart.FindStringSubmatchIndex(line); at != nil {
			line = line[:at[3]]
		}
	}

	before, a, rest, err := firstSeed(line)
	if err != nil {
		return found, err
	}
	for {
		if a, rest, err = withPortCell(a, rest); err != nil {
			return found, err
		}
		last := entry{Range: address.Range{Address: a}}
		found = append(found, last)
		w, after := cutSeedWord(rest)
		next, ok := seedIn(w)
		if !ok || a.Host != "" && a.Port == 0 {
			return found, cmp.Or(checkLabel(rest, last), checkAroundSeed(before, a, rest))
		}
		a, rest = next, after
	}
}

// cutSeedWord passes over the console's "connect", and cuts off a label that follows a # at once.
func cutSeedWord(s string) (word, string) {
	w, rest := cutWord(s)
	if gap := w.gap; strings.EqualFold(w.text, "connect") {
		w, rest = cutWord(rest)
		w.gap = gap + w.gap
	}
	if text, _, _ := strings.Cut(w.text, "#"); text != "" {
		w.text = text
	}
	return w, rest
}

// seedIn reads a word that is surely an address. Without a port it must start a cell, because a version looks the same.
func seedIn(w word) (address.Address, bool) {
	r, ok := plainAddress(w.text)
	return r.Address, ok && !r.Prefix.IsValid() && !strings.HasSuffix(w.text, ":0") && (r.Port != 0 || w.startsCell())
}

// firstSeed finds a line's first address, and the text before and after it.
//
// Servers are named after sites, and have addresses in their names. So a host name without a port, or an address in the
// middle of a sentence, is taken only if no later cell is an address.
func firstSeed(line string) (before string, a address.Address, after string, err error) {
	rest := line
	for w, next := cutWord(rest); w.text != "" && strings.Trim(w.text, "-*•") == ""; w, next = cutWord(rest) {
		rest = next
	}
	first, after := cutSeedWord(rest)
	if a, err = address.Parse(first.text); err != nil {
		// A URL with a comma in its password is more than one word.
		if fields := strings.FieldsFunc(rest, isBlank); strings.Contains(rest, "@") && strings.Contains(fields[0], ":") || first.text == "" {
			err = errNoAddress
		}
	} else if a.Port != 0 || a.Host == "" && !isGameVersion(first.text) {
		return "", a, after, nil
	} else if a.Host != "" && !isDotted(a.Host) {
		err = errNoAddress
	}

	for rest = after; rest != ""; {
		w, next := cutSeedWord(rest)
		later, ok := seedIn(w)
		if ok && (err != nil || w.startsCell() && (before == "" || endsCell(next))) {
			before, a, after, err = line[:len(line)-len(rest)], later, next, nil
			following, _ := cutSeedWord(next)
			if _, isList := seedIn(following); isList || w.startsCell() || endsCell(next) {
				break
			}
		}
		rest = next
	}
	return before, a, after, err
}

// withPortCell gives an address the port that a spreadsheet without headings keeps in the next cell.
func withPortCell(a address.Address, rest string) (_ address.Address, _ string, err error) {
	if a.Port != 0 {
		return a, rest, nil
	}
	w, after := cutSeedWord(rest)
	if digits := portIn(w); digits != "" && (endsCell(after) || usualPort.MatchString(digits)) {
		a.Port, err = parsePort(digits)
		return a, after, err
	}
	return a, rest, nil
}

// checkAroundSeed returns an error if the labels hold a mistyped address, a second host name, or the port that a lacks.
func checkAroundSeed(before string, a address.Address, after string) error {
	for rest, first := before, true; rest != ""; first = false {
		var w word
		if w, rest = cutSeedWord(rest); (first || w.startsCell()) && meantAsAddress(w.text) {
			return errUnused(w.text)
		}
	}
	if a.Port != 0 {
		return nil
	}
	if w, _ := cutSeedWord(after); a.Host != "" && isDotted(w.text) {
		if _, err := address.Parse(w.text); err == nil && !isGameVersion(w.text) {
			return errUnused(w.text)
		}
	}
	for _, number := range strings.FieldsFunc(before+" "+after, isSeparator) {
		if usualPort.MatchString(number) && number != strconv.Itoa(address.GamePort) {
			return errUnusedPort(number)
		}
	}
	return nil
}
