package source

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rollcall-list/rollcall/internal/address"
)

// isBlank includes the invisible marks that come along when text is pasted.
func isBlank(r rune) bool {
	return r <= ' ' || r > unicode.MaxASCII && (unicode.IsSpace(r) || unicode.Is(unicode.Cf, r))
}

func isCellEnd(r rune) bool { return r == ',' || r == ';' || r == '\t' || r == '|' }

func isQuote(r rune) bool { return strings.ContainsRune("\"'`“”‘’", r) }

func isBracket(r rune) bool { return strings.ContainsRune("()[]<>", r) }

func isSeparator(r rune) bool { return isBlank(r) || isCellEnd(r) || isQuote(r) || isBracket(r) }

// A word is the text between two separators, and gap holds the separators before it.
type word struct{ gap, text string }

func cutWord(s string) (w word, rest string) {
	w.text = strings.TrimLeftFunc(s, isSeparator)
	w.gap = s[:len(s)-len(w.text)]
	if end := strings.IndexFunc(w.text, isSeparator); end >= 0 {
		w.text, rest = w.text[:end], w.text[end:]
	}
	return w, rest
}

func (w word) startsCell() bool { return strings.ContainsFunc(w.gap, isCellEnd) }

// endsCell reports whether rest, which follows a word, has no other word in the same cell.
func endsCell(rest string) bool {
	next, _ := cutWord(rest)
	return next.text == "" || next.startsCell()
}

var (
	// gameVersion matches the versions of Counter-Strike 1.6, which look like addresses.
	gameVersion = regexp.MustCompile(`\b1\.1\.2\.\d($|[^\d:])`)
	dottedQuad  = regexp.MustCompile(`^(\d{1,3}\.){3}\d`)
	portNumber  = regexp.MustCompile(`^(\d{4,5})(\.0+)?$`)
	year        = regexp.MustCompile(`^(19|20)\d\d$`)
	// usualPort matches a number that is a port wherever it stands, and no year, count or frame rate.
	usualPort = regexp.MustCompile(`^27\d\d\d$`)
)

func isGameVersion(s string) bool {
	return strings.HasPrefix(s, "1.1.2.") && gameVersion.MatchString(s)
}

func isDotted(host string) bool {
	return strings.Contains(strings.TrimSuffix(host, "."), ".") || host == "localhost"
}

// plainAddress reads what cannot be a label: an IP address, a network, or a host name with a dot and a port.
func plainAddress(s string) (address.Range, bool) {
	if !dottedQuad.MatchString(s) && !strings.Contains(s, ":") || isGameVersion(s) {
		return address.Range{}, false
	}
	r, err := address.ParseRange(s)
	return r, err == nil && (r.Host == "" || r.Port != 0 && isDotted(r.Host))
}

// meantAsAddress includes what plainAddress refuses for a slip, such as 203.0.113.256.
func meantAsAddress(s string) bool {
	_, ok := plainAddress(s)
	return ok || dottedQuad.MatchString(s) && !isGameVersion(s)
}

// portIn returns the digits of a word that may be the port of the address before it, or "".
func portIn(w word) string {
	match := portNumber.FindStringSubmatch(w.text)
	cellEnds := strings.FieldsFunc(w.gap, func(r rune) bool { return isBlank(r) || isQuote(r) })
	if match == nil || strings.ContainsFunc(w.gap, isBracket) || len(strings.Join(cellEnds, "")) > 1 {
		return ""
	}
	return match[1]
}

func parsePort(digits string) (uint16, error) {
	port, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return 0, fmt.Errorf("%s is no port from 1 to 65535", address.Quote(digits))
	}
	return uint16(port), nil
}

var (
	errLength        = errors.New("the length after the slash is not used; a network is written 203.0.113.0/24, and only in a block list")
	errFormattedPort = errors.New(`the number after the address is not used; write a port in plain digits, or in a column headed "port"`)

	// formattedPort matches a usual port as a spreadsheet shows a quantity: 27,016, 2.7016E+04, or in wide digits.
	formattedPort = regexp.MustCompile(`^[\s,;|"]+(27[\p{Zs},.'’]\d{3}|2[.,]7\d*[eE]\+?0?4|[０-９]{4,5})($|\D)`)
	leadingLength = regexp.MustCompile(`^\s*/\s*\d\d?(\s|$)`)
	leadingPort   = regexp.MustCompile(`^[^\pL\d]*(27\d\d\d)($|[^\pL\d])`)
	// joiningWords between two addresses make the second one part of the list.
	joiningWords = []string{"and", "or", "to", "through", "и", "или", "до", "по"}
)

// checkLabel returns an error if the label after an entry goes on with the list: "- B", ", 27016" or "dust, B".
// A sentence may mention one address, as in "moved from B".
func checkLabel(label string, last entry) error {
	if label == "" {
		return nil
	}
	if last.Port == 0 && last.IP.IsValid() && leadingLength.MatchString(label) {
		return errLength
	}
	if last.Port == 0 && !last.Prefix.IsValid() && formattedPort.MatchString(label) {
		return errFormattedPort
	}
	if port := leadingPort.FindStringSubmatch(label); port != nil && last.Port != 0 && port[1] != strconv.Itoa(int(last.Port)) {
		return fmt.Errorf("the second port, %s, is not used; write the address again on a line of its own", port[1])
	}
	if ending, ok := shorthandIn(label, last); ok {
		return fmt.Errorf("%d is not used; write each address in full", ending)
	}
	inSentence, mentioned := false, false
	for first := true; label != ""; first = false {
		var w word
		w, label = cutWord(label)
		written := strings.TrimLeft(w.text, "-–—/&+")
		if r, _ := plainAddress(written); meantAsAddress(written) && r != last.Range {
			if !inSentence || mentioned || w.startsCell() || strings.ContainsFunc(w.gap, isQuote) || strings.HasPrefix(written, "255.") {
				return errUnused(written)
			}
			mentioned = true
		}
		joins := first && slices.Contains(joiningWords, strings.ToLower(w.text))
		inSentence = strings.ContainsFunc(w.text, unicode.IsLetter) && !joins
	}
	return nil
}

var (
	rangeEnding = regexp.MustCompile(`^\s*[-–—]\s*(\d{1,3})\s*$`)
	portEnding  = regexp.MustCompile(`^\s*[,/–—-]\s*(\d{1,3})\s*($|[,/]\s*\d)`)
)

// shorthandIn finds a label that gives only the last digits of more addresses: "203.0.113.5 - 20" or ":27015,16,17".
// A number that does not go on from the address is a count, such as the slots.
func shorthandIn(label string, last entry) (ending int, ok bool) {
	if match := rangeEnding.FindStringSubmatch(label); match != nil && last.Port == 0 && last.IP.Is4() {
		ending, _ = strconv.Atoi(match[1])
		return ending, ending > int(last.IP.As4()[3]) && ending <= math.MaxUint8
	}
	if match := portEnding.FindStringSubmatch(label); match != nil && last.Port != 0 {
		ending, _ = strconv.Atoi(match[1])
		return ending, strings.HasSuffix(strconv.Itoa(int(last.Port)+1), match[1])
	}
	return 0, false
}

func errUnusedPort(number string) error {
	return fmt.Errorf(`%s is not used as a port; write it after a colon, or in a column headed "port"`, number)
}

func errUnused(written string) error {
	if _, err := address.ParseRange(written); err != nil {
		return err
	}
	return fmt.Errorf("%s is not used; put it on a line of its own, or after a # if it is a comment", address.Quote(written))
}
