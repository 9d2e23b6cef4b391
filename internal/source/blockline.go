package source

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go4.org/netipx"

	"github.com/rollcall-list/rollcall/internal/address"
)

// maxSpan keeps "A - B" from blocking half the Internet when B was meant as the reason.
const maxSpan = 1 << 16

const (
	quad = `(?:\d+\.){3}\d+`
	// wordEnd is what may follow a block. It is captured so that the rest of the line can start with it.
	wordEnd = `([\s,;|"'#)\]]|$)`
)

var (
	span = regexp.MustCompile(`^(` + quad + `) *[-–—] *(` + quad + `)` + wordEnd)
	// spacedBlocks rewrite a block with blanks in it as one word. "A / 5 reports" is not one of them.
	spacedBlocks = []struct {
		form   *regexp.Regexp
		joiner string
	}{
		{regexp.MustCompile(`^(` + quad + `) +/(\d\d?)` + wordEnd), "/"},
		{regexp.MustCompile(`^(` + quad + `) */ +(\d\d?)( *[\t,;|"#]| *$)`), "/"},
		{regexp.MustCompile(`^(` + quad + `)[\s,;|"/]+(255(?:\.\d+){3})` + wordEnd), "/"},
		{regexp.MustCompile(`^(` + quad + `) *: *(\d{4,5})` + wordEnd), ":"},
	}
	blockComment = regexp.MustCompile(`#|(^|[^:])//`)
)

// parseBlockLine is the grammar of blocks: a name pattern, or one or more addresses, networks and spans; then the reason.
func parseBlockLine(found []entry, line string) ([]entry, error) {
	if pattern, ok := cutNamePrefix(line); ok {
		return parseNameBlock(found, pattern)
	}
	start, rest := len(found), line
	for {
		more, after, err := cutBlock(found, strings.TrimLeftFunc(rest, isSeparator))
		if found = more; err != nil {
			return found, err
		}
		if rest = after; !continuesBlocks(rest) {
			break
		}
	}
	for i := start; i < len(found); i++ {
		found[i].reason = trimReason(rest)
	}
	if at := blockComment.FindStringIndex(rest); at != nil {
		rest = rest[:at[0]]
	}
	return found, checkLabel(rest, found[len(found)-1])
}

// continuesBlocks reports whether another block follows. "A > B", "A (B)" and a host name may say where A sends its
// players, and 0.0.0.7 is a router's wildcard mask, so those are left for checkLabel to name.
func continuesBlocks(rest string) bool {
	w, _ := cutWord(rest)
	return dottedQuad.MatchString(w.text) && !isGameVersion(w.text) && !strings.ContainsFunc(w.gap, isBracket) && !strings.HasPrefix(w.text, "0.0.")
}

func trimReason(s string) string { return strings.Trim(s, " \t,;|#/\"") }

// cutBlock reads the block at the start of s.
func cutBlock(found []entry, s string) (_ []entry, rest string, err error) {
	if strings.Trim(s, "0123456789.:/") != "" {
		if at := span.FindStringSubmatchIndex(s); at != nil {
			found, err = appendSpan(found, s[at[2]:at[3]], s[at[4]:at[5]])
			return found, s[at[6]:], err
		}
		for _, spaced := range spacedBlocks {
			if at := spaced.form.FindStringSubmatchIndex(s); at != nil {
				s = s[at[2]:at[3]] + spaced.joiner + s[at[4]:at[5]] + s[at[6]:]
			}
		}
	}
	w, _ := cutWord(s)
	written, _, _ := strings.Cut(w.text, "#")
	rest = s[len(written):]
	r, err := address.ParseRange(written)
	switch {
	case err != nil && strings.Contains(s, "@"), err == nil && r.Host != "" && r.Port == 0 && !isDotted(r.Host):
		// The first word of a URL with a comma in its password must not be quoted.
		return found, "", errNoAddress
	case err != nil:
		return found, "", err
	}
	// Only a cell can be a port. A number after a blank is part of the reason, and so is a year.
	w, after := cutWord(rest)
	if digits := portIn(w); digits != "" && w.startsCell() && !year.MatchString(digits) && r.Port == 0 && !r.Prefix.IsValid() {
		if next, _ := cutWord(after); endsCell(after) || strings.HasPrefix(next.text, "#") || strings.HasPrefix(next.text, "//") {
			if r.Port, err = parsePort(digits); err != nil {
				return found, "", err
			}
			rest = after
		}
	}
	return append(found, entry{Range: r}), rest, nil
}

// appendSpan appends the networks that make up the addresses from first to last. With an error it appends only first.
func appendSpan(found []entry, first, last string) ([]entry, error) {
	from, err := address.Parse(first)
	to, toErr := address.Parse(last)
	if err = cmp.Or(err, toErr); err != nil {
		return found, err
	}
	if binary.BigEndian.Uint32(to.IP.AsSlice())-binary.BigEndian.Uint32(from.IP.AsSlice()) >= maxSpan || to.IP.Less(from.IP) {
		return append(found, entry{Range: address.Range{Address: from}}),
			fmt.Errorf("only %s is blocked: a span runs upward, over at most %d addresses; write a larger one as 203.0.0.0/12", from.IP, maxSpan)
	}
	for _, prefix := range netipx.IPRangeFrom(from.IP, to.IP).Prefixes() {
		found = append(found, entry{Range: address.Range{Prefix: prefix}})
	}
	return found, nil
}

func cutNamePrefix(line string) (pattern string, ok bool) {
	const prefix = "name:"
	if len(line) < len(prefix) || !strings.EqualFold(line[:len(prefix)], prefix) {
		return "", false
	}
	return strings.TrimFunc(line[len(prefix):], isBlank), true
}

var (
	// quotedPattern does not match `"Best" server*`, whose quotes are part of the name.
	quotedPattern = regexp.MustCompile(`^(?:"(.*?)"|'(.*?)'|“(.*?)”|‘(.*?)’|«(.*?)»)(\s*(?:#|//|[,;\t]).*|\s[^*]*|)$`)
	// patternEnd leaves "Server #1" whole. After a final *, more marks start the reason, since no name is meant to go on.
	patternEnd = regexp.MustCompile(`()(?:\t|(?:^| )#(?: |$)|  #)|(\*)(?: +(?:#\D|//|;)|  |[,;])[^*]*$`)
)

func parseNameBlock(found []entry, written string) ([]entry, error) {
	pattern, reason := written, ""
	if match := quotedPattern.FindStringSubmatch(written); match != nil {
		pattern, reason = cmp.Or(match[1:6]...), match[6]
	} else if at := patternEnd.FindStringSubmatchIndex(written); at != nil {
		end := max(at[3], at[5])
		pattern, reason = written[:end], written[end:]
	}
	switch pattern = strings.TrimFunc(pattern, isBlank); {
	case pattern == "":
		return found, errors.New("name: needs a pattern")
	case written[0] == '"' && strings.Count(written, `"`) == 1:
		return found, errors.New("the pattern's closing quote is missing")
	}
	return append(found, entry{pattern: pattern, reason: trimReason(reason)}), nil
}
