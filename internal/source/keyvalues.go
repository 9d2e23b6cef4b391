package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
)

var (
	// keyValuesStart matches a block's name and its brace. A colon after the first key would be JSON below a title.
	keyValuesStart = form(`^[ \t]*("[^"\n]*"\s*|\w+\s*[\r\n]\s*)\{(\s|//.*)*("[^"\n]*"\s*[^:\s]|\})`)
	// A quote that nothing closes takes the rest of its line: Steam does not escape a backslash at the end of a name.
	keyValuesToken = form(`"(\\.|[^"\\])*"|".*|//.*|[{}]|[^\s{}"]+`)
)

func startsKeyValues(next []byte) bool {
	next = next[:min(len(next), 256)]
	return bytes.IndexByte(next, '{') >= 0 && keyValuesStart.Match(next)
}

// readKeyValues reads Valve's KeyValues text, and gives the values of "addr" and "address". A value must be on its
// key's line, so that a stray quote in a server's name cannot hide the lines below.
func (r *reader) readKeyValues() error {
	for depth := 0; ; {
		number := r.line
		line, _, err := r.readLine()
		switch line = plainBlanks(line); {
		case errors.Is(err, io.EOF) && depth <= 0:
			return nil
		case errors.Is(err, io.EOF):
			return fmt.Errorf("it is cut short on line %d, inside a block in braces", number)
		case err != nil:
			return fmt.Errorf("line %d: %w", number, err)
		case commentLine.MatchString(line):
			continue
		}
		key := ""
		for _, token := range keyValuesToken.FindAllString(line, -1) {
			switch value := strings.Trim(token, `"`); {
			case token == "{":
				depth, key = depth+1, ""
			case token == "}":
				depth, key = depth-1, ""
			case key == "" && token == value && isEntry(token):
				// Somebody has added a plain line to the file.
				err = r.give(number, recordOf(value).parse(r.kind))
			case key == "":
				key = token
			case fieldNames[strings.ToLower(strings.Trim(key, `"`))] == addressField:
				key, err = "", r.give(number, recordOf(value).parse(r.kind))
			default:
				key = ""
			}
			if err != nil {
				return err
			}
		}
	}
}
