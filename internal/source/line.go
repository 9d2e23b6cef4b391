package source

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/publicsuffix"

	"github.com/rollcall-list/rollcall/internal/address"
)

// The parts of the grammar of a line.
const (
	ipForm     = `(?:\d{1,3}\.){3}\d+`
	domainForm = `(?:localhost|(?:[\w-]+\.)+[a-z][a-z\d-]+\.?)`
	// unicodeDomainForm is a host name such as клан.рф, even a garbled one. Its last part is all in one case, unlike
	// that of a label such as "г.Москва".
	unicodeDomainForm = `(?:[\pL\pM\d\x{fffd}-]+\.)+(?-i:[\p{Ll}\p{Lo}\pM\x{fffd}]{2,}|\p{Lu}{2,})\.?`
	// unicodeEntry needs a long port, or Steam's 0, because a label may end in ":24/7".
	unicodeEntry = unicodeDomainForm + `:(?:\d{4}|0\b)`
	cellEnd      = `[,;\t|]`
	separators   = `\s,;|"'“”()\[\]<>#` + "`"
	// restOfWord keeps a slip such as 203.0.113.5:2701x in one piece, so that it is refused whole.
	restOfWord = `[^` + separators + `]*`
	// entryForm is text that is surely an address: an IP address, alone or with a span's end, a length, a mask or a
	// port; a domain name with a port; or a link.
	entryForm = `(?:` + ipForm + `(?: *[-–—] *` + ipForm + `| +/\d\d?\b|[\s,;|"]+(?:255|0)(?:\.\d+){3}|` +
		` *: *\d{5}\b)?|` + domainForm + `:\d|` + unicodeEntry + `|steam://)` + restOfWord
	bareHost = `(` + domainForm + `|[\w-]+:\d+)(?:$|[` + separators + `])`
	// portForm is a number that ends its cell, or a usual port, which words may follow.
	portForm = `[\s"']*(27\d{3}\b(?:\.0+)?|\d{4,5}(?:\.0+)?[ "']*(?:$|` + cellEnd + `))`
	// opening is what may stand before an entry in its cell: a bullet, a number or a quote, and the console's command.
	opening = `(?:[^\pL,;\t|]*?[ "'“(\[<` + "`" + `])??(?:connect[ "]+)?`
)

// form compiles its parts as one expression, in any letter case.
func form(parts ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)` + strings.Join(parts, ""))
}

var (
	// firstEntry is tried in order. Servers are named after sites and have addresses in their names, so a seed that
	// starts a cell comes before a bare host name, and before an address in a sentence. A block starts its line.
	firstEntry = [...][]*regexp.Regexp{
		seedKind: {
			form(`(?:^|`, cellEnd, `)`, opening, `(`, entryForm, `)`),
			form(`(?:^|`, cellEnd, `)[ "]*(`, domainForm, `|`, unicodeDomainForm, `)[ "]*`, cellEnd, `[ "]*27\d{3}\b`),
			form(`^`, opening, bareHost),
			form(`[`, separators, `]((?:(?:`, ipForm, `|`, domainForm, `):\d|`, unicodeEntry, `|steam://)`,
				restOfWord, `)`),
		},
		blockKind: {form(`^[\s,;|"']*(`, entryForm, `)`), form(`^[\s,;|"']*`, bareHost)},
	}
	bareUnicodeHost = form(`^`, opening, `(`, unicodeDomainForm, `)(?:$|[`, separators, `])`)
	garbledHost     = form(`\x{fffd}{2}\.[^.]{2,3}$`)
	// nextEntry leaves out "A (B)" and "A -> B", which may say where A sends its players.
	nextEntry = form(`^[\s,;|"']+(?:connect[ "]+)?(`, entryForm, `)`)
	// portCell is a port in the next cell. A seed's port may also follow a blank.
	portCell = [...]*regexp.Regexp{
		seedKind:  form(`^[ "']*[ ,;\t|]`, portForm),
		blockKind: form(`^[ "']*`, cellEnd, portForm),
	}
	year = form(`^(19|20)\d\d(\.0+)?$`)

	// comment matches the start of a comment. A seed's label may hold a number such as "Server #1".
	comment = [...]*regexp.Regexp{
		seedKind:  form(`()#(?:$|\D|\d{4}|\d+\.)|(^|[^:])//`),
		blockKind: form(`()#|(^|[^:])//`),
	}
	// gameVersion matches the versions of Counter-Strike 1.6, which look like addresses.
	gameVersion = form(`(^|[^\d.])1\.1\.2\.\d($|[^\d:.])`)
)

// parseLine is the grammar of a line, and of any value that holds an address:
//
//	[label] entry [port] {entry [port]} [text] [comment]
//
// Only a seed may have a label before it. The text after a block is its reason.
func parseLine(line string, kind listKind) (p parsed) {
	line = strings.TrimFunc(line, isBlank)
	if plain, ok := parsePlain(line); ok {
		return plain
	}
	if key, pattern, _ := strings.Cut(line, ":"); kind == blockKind && strings.EqualFold(key, "name") {
		return parseNameBlock(strings.TrimSpace(pattern))
	}
	if line = cutAt(comment[kind], plainBlanks(line)); kind == seedKind {
		line = gameVersion.ReplaceAllString(line, "$1$2")
	}
	at := findEntry(line, kind)
	if at == nil {
		return parsed{fault: errNoAddress}
	}
	label := line[:at[2]]
	for ; at != nil; at = nextEntry.FindStringSubmatchIndex(line) {
		one := parseEntry(line[at[2]:at[3]], kind)
		line = one.takePort(line[at[3]:], kind)
		p.entries = append(p.entries, one.entries...)
		p.fail(one.fault)
	}
	p.checkText(label, line, kind)
	p.reason = reasonIn(line)
	return p
}

// findEntry returns the indexes of the line's first entry as a submatch, or nil.
func findEntry(line string, kind listKind) []int {
	for _, first := range firstEntry[kind] {
		if at := first.FindStringSubmatchIndex(line); at != nil {
			return at
		}
	}
	// A label can look like a host name that is not in ASCII. So without a port, such a name needs a real top-level
	// domain, and must be a seed line's only address.
	at := bareUnicodeHost.FindStringSubmatchIndex(line)
	if at == nil || !hasPublicSuffix(line[at[2]:at[3]]) || kind == seedKind && anyEntry.MatchString(line) {
		return nil
	}
	return at
}

// hasPublicSuffix also accepts a garbled name with a short last part, so that its encoding is reported.
func hasPublicSuffix(host string) bool {
	a, _ := address.Parse(host)
	_, isPublic := publicsuffix.PublicSuffix(strings.TrimSuffix(a.Host, "."))
	return isPublic || garbledHost.MatchString(host)
}

// takePort reads the port from the start of the text after an address, and returns the rest of that text.
func (p *parsed) takePort(text string, kind listKind) string {
	at := portCell[kind].FindStringSubmatchIndex(text)
	if at == nil || len(p.entries) != 1 || !p.entries[0].lacksPort() {
		return text
	}
	number := strings.TrimRight(text[at[2]:at[3]], " \"',;\t|")
	if year.MatchString(number) {
		p.ambiguousPort(kind, "the number after the address could be a port or a year")
		return text
	}
	p.setPort(number)
	return text[at[2]+len(number):]
}

var (
	anyEntry = form(`\b`, entryForm, `|`, unicodeEntry, restOfWord)
	// listedEntry matches an address that is in no sentence.
	listedEntry = form(`(?:^|`, cellEnd, `|")\PL*(?:(?:and|or|to|through|\w*mask|и|или|до|по) +)?`, entryForm)
	// domainCell matches a domain name alone in the next cell. It may be a server's name, or one more server.
	domainCell = form(`^[ "]*`, cellEnd, `[ "]*`, domainForm, `[ "]*(?:$|`, cellEnd, `)`)
	// shorthand matches more addresses or ports in short: "- 20", "/ 29" or ", 27016".
	shorthand = form(`^ *[-–—/:] *\d+ *$|^ *[,;\t|/–—-][ "]*27\d{3}\b`)
	// formattedPort matches a port as a spreadsheet shows a quantity: 27,016 or 2.7016E+04, or in wide digits.
	formattedPort = form(`^[\s,;|"]+(?:27[ ,.'’]\d{3}\b|\d[.,]\d+e\+?\d|[０-９]{5})`)
	usualPort     = form(`\b27\d{3}\b`)

	errUnused = errors.New("it seems to name another address or port, which is not used; write that in full on a " +
		`line of its own, put it after a #, or add a heading row such as "name,address"`)
)

// checkText reports an unused address or port in the label before the entries, or in the text after them.
// One address may be mentioned in a sentence, as in "moved from 203.0.113.4".
func (p *parsed) checkText(label, text string, kind listKind) {
	words := label + "," + text
	if kind == seedKind && isOtherPort(anyEntry.ReplaceAllString(words, "")) || formattedPort.MatchString(text) {
		p.ambiguousPort(kind, portOrText)
	}
	if p.hasShorthand(text) || listedEntry.MatchString(words) || len(anyEntry.FindAllString(words, 2)) > 1 ||
		domainCell.MatchString(","+label) || domainCell.MatchString(text) {
		p.fail(errUnused)
	}
}

// hasShorthand also finds ports written by their last digits, as in ":27015,16,17". A repeated port is no fault.
func (p *parsed) hasShorthand(text string) bool {
	if len(p.entries) == 0 || p.entries[len(p.entries)-1].Port == 0 {
		return shorthand.MatchString(text)
	}
	port := int(p.entries[len(p.entries)-1].Port)
	return shorthand.MatchString(strings.Replace(text, strconv.Itoa(port), "", 1)) ||
		strings.HasPrefix(text, fmt.Sprintf(",%02d,%02d", (port+1)%100, (port+2)%100))
}

// isOtherPort reports whether a text holds what looks like a game port other than the default, 27015.
func isOtherPort(text string) bool {
	return usualPort.MatchString(strings.ReplaceAll(text, "27015", ""))
}

// cutAt returns the text before the first match of a form with two groups, up to the end of the group that matched.
func cutAt(end *regexp.Regexp, text string) string {
	if at := end.FindStringSubmatchIndex(text); at != nil {
		return text[:max(at[3], at[5])]
	}
	return text
}

// reasonIn returns the words of a text without its comment, which is private.
func reasonIn(text string) string {
	words := strings.FieldsFunc(cutAt(comment[blockKind], text), isBlank)
	return strings.Trim(strings.Join(words, " "), ` ",;|`)
}

// isBlank includes control characters, and the invisible marks that come along when text is pasted.
func isBlank(r rune) bool {
	return r <= ' ' || r > unicode.MaxASCII && unicode.In(r, unicode.White_Space, unicode.Cf)
}

// plainBlanks turns every blank but the tab into a space, so that the grammar needs to know only those two.
func plainBlanks(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && isBlank(r) {
			return ' '
		}
		return r
	}, text)
}
