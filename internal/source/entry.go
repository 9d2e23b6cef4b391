package source

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"go4.org/netipx"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/input"
)

// maxSpan keeps "A - B" from blocking half the Internet when B was meant as the reason.
const maxSpan = 1 << 16

// A listKind says which entries a list may have, and what an address without a port means.
type listKind int

const (
	seedKind  listKind = iota // addresses; the port is 27015
	blockKind                 // also networks, spans and name patterns; every port is meant
)

// An entry is one thing that a list names.
type entry struct {
	address.Range
	pattern string
}

func (e entry) lacksPort() bool { return e.Port == 0 && (e.IP.IsValid() || e.Host != "") }

// A remark is a warning about a line that was read whole, such as a title. It does not make the list fail.
type remark string

func (r remark) Error() string { return string(r) }

// Faults go to a public log, so each gives a cause, and never the line's text.
var (
	errNoAddress = errors.New("it has no address; write one as 203.0.113.5:27015")
	errAmbiguous = errors.New("it is ambiguous")
)

// parsed is what a line, a row or a JSON object holds.
type parsed struct {
	// entries are the ones that were understood. They are used even if there is a fault.
	entries []entry
	reason  string
	fault   error
}

// fail keeps the first fault, unless that is only a remark. The cause may be nil.
func (p *parsed) fail(cause error) {
	if cause != nil && (p.fault == nil || errors.As(p.fault, new(remark))) {
		p.fault = cause
	}
}

// portAsQuantity matches a port as a spreadsheet may have formatted it: 27016, 27,016 or 27016.0.
var portAsQuantity = form(`^[:"']?(\d{1,2})?[ ,.'’]?(\d{3})([.,]0+)?"?$`)

// setPort gives a port that stood apart to the entries that have none. If it is unreadable, they are left out.
func (p *parsed) setPort(written string) {
	if !slices.ContainsFunc(p.entries, entry.lacksPort) {
		return
	}
	if match := portAsQuantity.FindStringSubmatch(written); match != nil {
		written = match[1] + match[2]
	}
	port, err := strconv.ParseFloat(written, 64)
	if err != nil || port != float64(uint16(port)) {
		p.entries = slices.DeleteFunc(p.entries, entry.lacksPort)
		p.fail(errors.New("its port is no number from 1 to 65535"))
	}
	for i, e := range p.entries {
		if e.lacksPort() {
			p.entries[i].Port = uint16(port)
		}
	}
}

// ambiguousPort handles entries without a port beside a number that may be their port. A seed is left out, because
// either guess could probe the wrong port. A block keeps its documented meaning, every port, which covers both.
func (p *parsed) ambiguousPort(kind listKind, cause string) {
	const remedy = `write a port after a colon, as in 203.0.113.5:27015, or in a column headed "port"`
	switch {
	case !slices.ContainsFunc(p.entries, entry.lacksPort):
	case kind == blockKind:
		p.fail(remark(cause + ", so every port is blocked; " + remedy))
	default:
		p.entries = slices.DeleteFunc(p.entries, entry.lacksPort)
		p.fail(fmt.Errorf("%w: %s; %s", errAmbiguous, cause, remedy))
	}
}

const portOrText = "a number beside the address could be its port"

// parsePlain is the fast path for a bare IP address and port, which nearly every line of a large list is.
func parsePlain(line string) (parsed, bool) {
	a, err := netip.ParseAddrPort(line)
	if err != nil || !a.Addr().Is4() || a.Port() == 0 {
		// Some masters end their list with the zero address.
		return parsed{}, a == listStart
	}
	plain := address.Address{IP: a.Addr(), Port: a.Port()}
	return parsed{entries: []entry{{Range: address.Range{Address: plain}}}}, true
}

var (
	span = form(`^(`, ipForm, `) *[-–—] *(`, ipForm, `)$`)
	// beforeMask matches the separator before the mask in "203.0.113.8 /29" and "203.0.113.8 255.255.255.0".
	beforeMask = form(`[\s,;|"]+/?`)
)

// parseEntry reads what entryForm has matched. A seed can only be one address.
func parseEntry(written string, kind listKind) parsed {
	if ends := span.FindStringSubmatch(written); ends != nil {
		return parseSpan(parseEntry(ends[1], kind), parseEntry(ends[2], kind), kind)
	}
	if input.Garbled(written) && !strings.Contains(written, "://") {
		return parsed{fault: input.ErrNotUTF8}
	}
	if strings.Contains(written, ":") {
		written = strings.ReplaceAll(written, " ", "")
	}
	written = beforeMask.ReplaceAllString(written, "/")
	r, err := address.ParseRange(written)
	if kind == seedKind && err == nil {
		_, err = address.Parse(written)
	}
	if err != nil {
		return parsed{fault: fmt.Errorf("its entry %w", address.Cause(err))}
	}
	return parsed{entries: []entry{{Range: r}}}
}

// parseSpan returns the networks that make up the addresses from first to last. With a fault it returns only first.
func parseSpan(first, last parsed, kind listKind) (p parsed) {
	if first.fault != nil || last.fault != nil || kind == seedKind {
		return parsed{entries: first.entries, fault: cmp.Or(first.fault, last.fault, errUnused)}
	}
	from, to := first.entries[0].IP, last.entries[0].IP
	if to.Less(from) || binary.BigEndian.Uint32(to.AsSlice())-binary.BigEndian.Uint32(from.AsSlice()) >= maxSpan {
		return parsed{entries: first.entries, fault: fmt.Errorf("only its first address is blocked: a span runs "+
			"upward, over at most %d addresses; write a larger one as 203.0.0.0/12", maxSpan)}
	}
	for _, prefix := range netipx.IPRangeFrom(from, to).Prefixes() {
		p.entries = append(p.entries, entry{Range: address.Range{Prefix: prefix}})
	}
	return p
}

var (
	// quotedPattern does not match `"Best" server*`, whose quotes are part of the name.
	quotedPattern = form(`^`, input.OpeningQuote, `(.*?)`, input.ClosingQuote, `(\s*(?:#|//|[,;\t]).*|\s[^*]*|)$`)
	// patternEnd is a tab or a comment, and leaves "Server #1" whole. After the last *, a cell ends a pattern too.
	patternEnd = form(`()(?:\t|(?:^| )#(?: |$)|  #)|(\*)(?: +(?:#\D|//|;)|  |[,;])[^*]*$`)
)

// parseNameBlock reads what follows "name:".
func parseNameBlock(written string) parsed {
	pattern := cutAt(patternEnd, written)
	rest := written[len(pattern):]
	if match := quotedPattern.FindStringSubmatch(written); match != nil {
		pattern, rest = match[1], match[2]
	}
	if pattern = strings.TrimSpace(pattern); pattern == "" || written[0] == '"' && strings.Count(written, `"`) == 1 {
		return parsed{fault: errors.New("its pattern is empty, or lacks its closing quote")}
	}
	if input.Garbled(pattern) {
		return parsed{fault: input.ErrNotUTF8}
	}
	return parsed{entries: []entry{{pattern: pattern}}, reason: reasonIn(rest)}
}
