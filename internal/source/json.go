package source

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// The decoder holds one whole token, and the name of each member that it is inside. These limits bound that.
const (
	maxJSONToken = 256 << 10
	maxJSONDepth = 32
)

const jsonString = `"(\\.|[^"\\\n])*"`

var (
	// jsonStart tells JSON from a title or a clan's tag in brackets.
	jsonStart = form(`^[\[\s]*\{\s*(`, jsonString, `\s*:|[}\r\n])|^\[[\[\s]*(`, jsonString, `\s*[,\]]|\])`)
	// jsonComment matches a line end and a comment, or the fence around code that was copied from a chat.
	jsonComment = form("^\n[ \t]*(#|//|;|```)")
	entryStart  = form(`^\s*(?:connect +)?`, entryForm)
	hostOrName  = form(`^\s*(?:`, domainForm, `\s*$|name:)`)

	// listNames are the members in which every element is meant as an entry.
	listNames = []string{
		"servers", "seeds", "list", "addr", "addrs", "address", "addresses", "ip", "ips", "hosts",
		"blocked", "blocklist", "blacklist",
	}
	// textNames hold no entries, though their strings may look like them. Nor do a server's "sources" in a snapshot.
	textNames = []string{"name", "names", "players", "tags", "version", "versions", "error", "errors"}
)

func startsJSON(next []byte) bool {
	next = bytes.TrimLeft(next, " \t")
	return len(next) > 0 && (next[0] == '[' || next[0] == '{') && jsonStart.Match(next)
}

func isEntry(text string) bool { return entryStart.MatchString(text) && !gameVersion.MatchString(text) }

func isHostOrName(text string) bool {
	return hostOrName.MatchString(text) || bareUnicodeHost.MatchString(text) && hasPublicSuffix(text)
}

// A jsonReader reads JSON of any shape. It takes only addresses: another master's modes and countries are not trusted.
type jsonReader struct {
	*reader
	decoder *jsontext.Decoder
	// passed counts the bytes that have been given to the decoder.
	passed int64
	// failure is the first error. After it every token is invalid, which ends each loop.
	failure error
	// emptyLists counts the empty arrays and objects that could have held entries.
	emptyLists int
}

// readJSON reads one value, or several in a row.
func (r *reader) readJSON() error {
	j := &jsonReader{reader: r}
	// To find a repeated name, the decoder would keep all names. Servers' names are often invalid UTF-8.
	j.decoder = jsontext.NewDecoder(j, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for token, isFirst := j.next(), true; token.Kind() != 0; token, isFirst = j.next(), false {
		line, progress := j.line, j.progress()
		if token.Kind() == '{' {
			j.object(record{}, inGroup, !isFirst)
		} else {
			j.value(token, new(record), inList)
		}
		if j.progress() == progress && (!isFirst || j.decoder.PeekKind() != 0) {
			j.give(line, record{})
		}
	}
	if j.failure == nil && j.progress() == 0 {
		return fmt.Errorf("its JSON has no address: %w", errNoList)
	}
	return j.failure
}

// Read gives the decoder at most a line at a time, so that the line of each token is known.
func (j *jsonReader) Read(p []byte) (int, error) {
	next, err := j.text.Peek(min(len(p), maxLineBytes))
	if j.passed-j.decoder.InputOffset() > maxJSONToken {
		next, err = nil, fmt.Errorf("its JSON has a value of more than %d KiB on line %d", maxJSONToken>>10, j.line)
	}
	if len(next) == 0 {
		if !errors.Is(err, io.EOF) {
			j.fail(err)
		}
		return 0, err
	}
	if end := bytes.IndexByte(next[1:], '\n'); end >= 0 {
		next = next[:end+1]
	}
	n := copy(p, next)
	if jsonComment.Match(next) {
		n = 1
	}
	j.passed += int64(n)
	j.skip(next)
	return n, nil
}

func (j *jsonReader) fail(err error) { j.failure = cmp.Or(j.failure, err) }

// progress counts entries, warnings and empty lists. A value that leaves it unchanged held nothing usable.
func (j *jsonReader) progress() int { return j.given + j.unreadable + j.emptyLists }

// next returns the invalid token at the end of the text, and after any failure.
func (j *jsonReader) next() jsontext.Token {
	token, err := j.decoder.ReadToken()
	container, count := j.decoder.StackIndex(j.decoder.StackDepth())
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		// The decoder's own error quotes the text.
		j.fail(fmt.Errorf("its JSON is malformed or cut short on line %d", j.line))
	case j.decoder.StackDepth() > maxJSONDepth:
		j.fail(fmt.Errorf("its JSON nests deeper than %d levels", maxJSONDepth))
	case err == nil && container == '{' && count%2 == 1 && len(token.String()) > maxValueBytes:
		j.fail(fmt.Errorf("its JSON has a member's name of more than %d bytes on line %d", maxValueBytes, j.line))
	}
	if j.failure != nil {
		return jsontext.Token{}
	}
	return token
}

// A place is the kind of container that a JSON value is in. It decides which strings count as entries.
type place int

const (
	// inList is the outermost array, or a member such as "servers". Each of its elements must give an entry.
	inList place = iota
	// inGroup is any other member outside an entry, such as "europe".
	inGroup
	// inEntry is inside an element. A host name without a port is ignored there, because a file's name looks the same.
	inEntry
)

// value reads the value that starts with a token. A number in it may be the port of owner, the enclosing object.
func (j *jsonReader) value(token jsontext.Token, owner *record, in place) {
	switch token.Kind() {
	case '{':
		j.object(record{}, in, false)
	case '[':
		j.array(owner, in)
	default:
		owner.set(otherField, token.String())
	}
}

// array reads the array that has just opened.
func (j *jsonReader) array(owner *record, in place) {
	if j.decoder.PeekKind() == ']' && in != inEntry {
		j.emptyLists++
	}
	for token := j.next(); token.Kind() != ']' && token.Kind() != 0; token = j.next() {
		line, progress := j.line, j.progress()
		switch written := token.String(); {
		case token.Kind() == '{':
			j.object(record{}, inEntry, in != inEntry)
		case token.Kind() == '"' && (isEntry(written) || in != inEntry && isHostOrName(written)):
			// In a row such as ["Dust", "203.0.113.5", 27016], the number is the next cell.
			if j.decoder.PeekKind() == '0' {
				written += "," + j.next().String()
			}
			j.give(line, recordOf(written))
		default:
			j.value(token, owner, inEntry)
		}
		if in == inList && j.progress() == progress {
			j.give(line, record{})
		}
	}
}

// object reads the object that has just opened. Its "ip" or "host" is an entry only in an element of a list or beside
// a port, because an error reply may give the crawler's own address under that name.
func (j *jsonReader) object(own record, in place, isElement bool) {
	before, isOuter := j.given, j.decoder.StackDepth() == 1
	if j.decoder.PeekKind() == '}' && (in == inList || isOuter) {
		j.emptyLists++
	}
	var hasError, hasMessage, holdsList bool
	for token := j.next(); token.Kind() == '"'; token = j.next() {
		name := strings.ToLower(token.String())
		value := j.next()
		isContainer := value.Kind() == '{' || value.Kind() == '['
		hasMessage = hasMessage || name == "message" || name == "errors"
		hasError = hasError || name == "error" && j.isSet(value)
		if own.set(otherField, name); own.values[addressField] != "" {
			in = inEntry
		}
		switch {
		case slices.Contains(textNames, name), name == "sources" && in == inEntry:
			j.skipContainer(isContainer)
		case in != inEntry && (isEntry(name) || value.Kind() == '{' && hostOrName.MatchString(name)):
			j.keyed(name, value)
		case isContainer && slices.Contains(listNames, name):
			holdsList = true
			j.value(value, &own, inList)
		case value.Kind() == '{' && in == inList:
			j.object(record{}, inEntry, true)
		case value.Kind() == '"', value.Kind() == '0' && fieldNames[name] >= portField:
			own.set(fieldNames[name], value.String())
		default:
			j.value(value, &own, max(in, inGroup))
		}
	}
	line := j.line
	// Several objects in a row are a list, with a server on each line.
	isElement = isElement || isOuter && j.decoder.PeekKind() != 0
	if isOuter && !isElement && (hasError || hasMessage && j.given == before) {
		j.fail(fmt.Errorf("its JSON is an error reply: %w", errNoList))
	}
	takesIP := !holdsList && (isElement || own.values[portField] != "")
	if own.values[addressField] != "" || takesIP && own.address() != "" {
		j.give(line, own)
	}
	j.giveReason(line, j.given-before, reasonIn(own.values[reasonField]))
}

// keyed reads the value of a member whose name is an address, as in another crawler's state file.
func (j *jsonReader) keyed(key string, value jsontext.Token) {
	var own record
	if own.values[keyField] = key; value.Kind() == '{' {
		j.object(own, inEntry, true)
		return
	}
	j.value(value, &own, inEntry)
	j.give(j.line, own)
}

// give hands on a record's entries. After a failure the record may be cut, so it is left out.
func (j *jsonReader) give(line int, whole record) {
	if j.failure == nil {
		j.fail(j.reader.give(line, whole.parse(j.kind)))
	}
}

// isSet reports whether the value that starts with a token is more than null, false, zero or empty.
func (j *jsonReader) isSet(token jsontext.Token) bool {
	if token.Kind() == '{' || token.Kind() == '[' {
		return j.decoder.PeekKind() != '}' && j.decoder.PeekKind() != ']'
	}
	return !slices.Contains([]string{"null", "false", "0", ""}, token.String())
}

// skipContainer reads to the end of an object or array, if one has just opened.
func (j *jsonReader) skipContainer(opened bool) {
	for depth := j.decoder.StackDepth(); opened && j.decoder.StackDepth() >= depth && j.failure == nil; {
		j.next()
	}
}
