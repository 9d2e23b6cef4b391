package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

var (
	// keyValuesStart matches a block's name and its brace. A colon after the first key would make it JSON below a title.
	keyValuesStart = regexp.MustCompile(`^("[^"\n]*"\s*|\w+\s*\n\s*)\{(\s|//.*)*("[^"\n]*"\s*[^:\s]|\})`)
	// A quote that nothing closes takes the rest of its line: Steam does not escape a backslash at the end of a name.
	keyValuesToken = regexp.MustCompile(`"(\\.|[^"\\])*"|".*|//.*|[{}]|[^\s{}"]+`)
	// serverBlock matches the name of a block in Steam's block list, or in its favourites.
	serverBlock = regexp.MustCompile(`^(?i:server|\d+)$`)
)

func startsKeyValues(s []byte) bool {
	s = s[:min(len(s), 256)]
	return bytes.IndexByte(s, '{') >= 0 && keyValuesStart.Match(s)
}

// readKeyValues reads one block of Valve's KeyValues text, and gives the values of "addr" and "address".
// A key's value must be on its line, so that a stray quote in a server's name cannot hide the lines below.
func (r *reader) readKeyValues() error {
	var (
		depth  int
		opened bool
		// key is the latest one without a value, which names the block if a brace follows.
		key string
		// emptyServer is the line of a server's block that has shown no address yet, or 0.
		emptyServer int
	)
	for !opened || depth > 0 {
		number := r.line
		line, err := r.readLine()
		switch {
		case errors.Is(err, io.EOF):
			return fmt.Errorf("it is cut short on line %d, inside a block in braces", number)
		case errors.Is(err, errLongLine):
			return fmt.Errorf("line %d: %w", number, err)
		case err != nil:
			return err
		}
		awaitsValue := false
		for _, token := range keyValuesToken.FindAllString(line, -1) {
			switch content := strings.Trim(token, `"`); {
			case strings.HasPrefix(token, "//"):
			case token == "{":
				depth, opened, awaitsValue, emptyServer = depth+1, true, false, 0
				if serverBlock.MatchString(key) {
					emptyServer = number
				}
				key = ""
			case token == "}":
				if emptyServer > 0 {
					err = r.bad.add(emptyServer, errors.New(`this block has no "addr" or "address"`))
				}
				depth, awaitsValue, emptyServer = depth-1, false, 0
			case !awaitsValue:
				key, awaitsValue = content, true
			default:
				if strings.EqualFold(key, "addr") || strings.EqualFold(key, "address") {
					err, emptyServer = r.giveValue(number, content, "", ""), 0
				}
				key, awaitsValue = "", false
			}
			if err != nil {
				return err
			}
		}
		// Somebody may have added an address on a line of its own.
		if awaitsValue && meantAsAddress(key) && strings.Trim(line, " \t\"") == key && !r.braceFollows() {
			if err := r.giveValue(number, key, "", ""); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reader) braceFollows() bool {
	next, _ := r.ahead(256)
	return bytes.HasPrefix(bytes.TrimSpace(next), []byte{'{'})
}
