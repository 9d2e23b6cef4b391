package source

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollcall-list/rollcall/internal/address"
)

// The decoder holds one whole token, and the name of each member that it is inside. These limits bound that.
const (
	maxJSONToken = 256 << 10
	maxJSONDepth = 32
)

const jsonString = `"(\\.|[^"\\\n])*"`

// jsonStart tells JSON from a title or a clan's tag in brackets.
var jsonStart = regexp.MustCompile(`^[\[\s]*\{\s*(` + jsonString + `\s*:|[}\n])|^\[[\[\s]*(` + jsonString + `\s*[,\]]|\])`)

func startsJSON(s []byte) bool {
	return len(s) > 0 && (s[0] == '[' || s[0] == '{') && jsonStart.Match(s)
}

// An arrayKind says which of an array's strings are entries.
type arrayKind int

const (
	// In a listArray every element is meant as an entry, and one that is not is unreadable.
	listArray arrayKind = iota
	// In a groupArray, such as "europe", the strings that look like addresses or host names are entries.
	groupArray
	// A detailArray is inside an element of another array. A host name needs a port there, unlike a file or a nickname.
	detailArray
	// A textArray has no entries, though its strings may look like them.
	textArray
)

var (
	listNames = []string{"servers", "seeds", "list", "addr", "addrs", "address", "addresses", "ip", "ips", "hosts", "blocked", "blocklist", "blacklist"}
	// A snapshot names masters by their addresses in "sources".
	textNames = []string{"sources", "name", "names", "players", "tags", "version", "versions"}
)

// kindOfMember returns the kind of an array that is the value of a member.
func kindOfMember(name string, inElement bool) arrayKind {
	switch {
	case slices.Contains(listNames, name):
		return listArray
	case slices.Contains(textNames, name) && (inElement || name != "sources"):
		return textArray
	case inElement:
		return detailArray
	}
	return groupArray
}

// A jsonReader reads one JSON value of any shape, token by token.
type jsonReader struct {
	*reader
	decoder *jsontext.Decoder
	// lent is the size of the piece of text that the decoder got last, and lentInAll that of all pieces.
	lent      int
	lentInAll int64
	// failure is why the text ended, unless it ended in the ordinary way.
	failure error
}

// readJSON takes only addresses. Another master's modes and countries are not trusted.
func (r *reader) readJSON() error {
	r.raw.Limit = max(r.raw.Limit, r.maxJSONBytes)
	j := &jsonReader{reader: r}
	j.decoder = jsontext.NewDecoder(j, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	token, err := j.token()
	if err == nil {
		err = j.container(token.Kind(), listArray, false)
	}
	if err == nil {
		r.skip(j.lent - len(j.decoder.UnreadBuffer()))
	}
	return err
}

// Read lends the decoder at most a line. The text stays at the start of that piece, so that its line number is the
// latest token's, and so that whatever follows the value can be read as lines again.
func (j *jsonReader) Read(p []byte) (int, error) {
	j.skip(j.lent)
	j.lent = 0
	next, err := j.ahead(min(len(p), maxLineBytes))
	if j.lentInAll-j.decoder.InputOffset() > maxJSONToken {
		err = fmt.Errorf("its JSON has a value of more than %d KiB on line %d", maxJSONToken>>10, j.line)
	}
	if err != nil {
		if !errors.Is(err, io.EOF) {
			j.failure = err
		}
		return 0, err
	}
	if end := bytes.IndexByte(next, '\n'); end >= 0 {
		next = next[:end+1]
	}
	j.lent = copy(p, next)
	j.lentInAll += int64(j.lent)
	return j.lent, nil
}

func (j *jsonReader) token() (jsontext.Token, error) {
	token, err := j.decoder.ReadToken()
	switch {
	case err != nil:
		return token, cmp.Or(j.failure, fmt.Errorf("its JSON is malformed or cut short on line %d", j.line))
	case j.decoder.StackDepth() > maxJSONDepth:
		return token, fmt.Errorf("its JSON nests deeper than %d levels", maxJSONDepth)
	}
	return token, nil
}

// container reads the object or array that has just opened, as the whole text or as an element of an array.
func (j *jsonReader) container(opened jsontext.Kind, in arrayKind, isElement bool) error {
	if opened == '[' {
		if isElement {
			// An array in an array is a row, with a name beside its address.
			in = max(in, detailArray)
		}
		return j.array(in)
	}
	line, before := j.line, j.given+j.bad.count
	if err := j.object(isElement, in != textArray); err != nil {
		return err
	}
	if in == listArray && j.given+j.bad.count == before {
		return j.bad.add(line, errors.New(`this object has no "address" or "addr"`))
	}
	return nil
}

// A member is an address in an object, kept until the object's end because its port may follow.
type member struct {
	line    int
	written string
}

// object gives its "address" and "addr" members. If it holds no address at all and mayUseIP is set, it gives its "ip" or "host".
func (j *jsonReader) object(inElement, mayUseIP bool) error {
	var (
		addr, ip, host member
		port, reason   string
		before         = j.given
	)
	for {
		token, err := j.token()
		if err != nil {
			return err
		}
		if token.Kind() == '}' {
			break
		}
		name := strings.ToLower(token.String())
		if len(name) > maxValueBytes {
			return fmt.Errorf("its JSON has a member's name of more than %d bytes on line %d", maxValueBytes, j.line)
		}
		if token, err = j.token(); err != nil {
			return err
		}
		switch kind := token.Kind(); {
		case kind == '[':
			err = j.array(kindOfMember(name, inElement || addr.line > 0))
		case kind == '{':
			err = j.object(inElement || addr.line > 0, slices.Contains(listNames, name))
		case name == "port" && kind != 'n':
			port = scalar(token)
		case kind != '"':
		case name == "address" || name == "addr":
			if addr.line > 0 {
				err = j.giveValue(addr.line, addr.written, port, reason)
			}
			addr = member{j.line, scalar(token)}
		case name == "ip":
			ip = member{j.line, scalar(token)}
		case name == "host":
			host = member{j.line, scalar(token)}
		case name == "reason":
			reason = scalar(token)
		}
		if err != nil {
			return err
		}
	}
	if mayUseIP && j.given == before {
		addr = cmp.Or(addr, ip, host)
	}
	if addr.line == 0 {
		return nil
	}
	return j.giveValue(addr.line, addr.written, port, reason)
}

// scalar returns a token's text. Every open object keeps several, so a long one is cut to just above the limit.
func scalar(token jsontext.Token) string {
	s := token.String()
	if len(s) > maxValueBytes {
		return strings.Clone(s[:maxValueBytes+1])
	}
	return s
}

func (j *jsonReader) array(kind arrayKind) error {
	// held is a string that the next element may be the port of: ["203.0.113.5", 27016].
	var held member
	for {
		token, err := j.token()
		if err != nil {
			return err
		}
		opened, written := token.Kind(), scalar(token)
		if held.line > 0 {
			port := ""
			if portNumber.MatchString(written) {
				port = written
			}
			if err := j.giveValue(held.line, held.written, port, ""); err != nil {
				return err
			}
			if held = (member{}); port != "" {
				continue
			}
		}
		switch {
		case opened == ']':
			return nil
		case opened == '{' || opened == '[':
			err = j.container(opened, kind, true)
		case opened == '"' && isEntry(written, kind):
			held = member{j.line, written}
		case kind == listArray:
			err = j.bad.add(j.line, fmt.Errorf("%s is no address; write one as 203.0.113.5:27015", address.Quote(written)))
		}
		if err != nil {
			return err
		}
	}
}

// isEntry reports whether a string of an array is meant as an entry. An address inside a name is not.
func isEntry(written string, kind arrayKind) bool {
	written = strings.TrimFunc(written, isBlank)
	if kind == textArray || isGameVersion(written) {
		return false
	}
	if _, isPattern := cutNamePrefix(written); isPattern && kind == listArray || meantAsAddress(written) {
		return true
	}
	if kind == detailArray {
		return false
	}
	a, err := address.Parse(written)
	return err == nil && (isDotted(a.Host) || kind == listArray)
}
