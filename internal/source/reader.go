package source

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/rollcall-list/rollcall/internal/address"
)

// maxValueBytes limits an address, a reason or a name in JSON and KeyValues.
const maxValueBytes = 1 << 10

// errZeroBytes is for what a crash or a full disk leaves in the place of a file's lines.
var errZeroBytes = errors.New("this line is filled with zero bytes, so the file is probably damaged")

// An entry is one thing that a list names. A seed is always an address; a block may be a network or a name pattern.
type entry struct {
	address.Range
	pattern, reason string
}

// A grammar appends the entries of a line, a cell or a JSON string to found. If it does not understand all of the text,
// it returns an error, along with the entries that are beyond doubt.
type grammar func(found []entry, written string) ([]entry, error)

// A reader finds the entries of a seed file or a block list, in lines, tables, JSON and KeyValues.
// It hands each one on as it arrives, so what it holds does not grow with the list.
type reader struct {
	*text
	parse grammar
	// take ends the reading if it returns an error.
	take func(entry) error
	bad  *complaints
	// maxJSONBytes replaces the text's limit once JSON is found, if it is larger.
	maxJSONBytes int

	// table is the latest heading row, or nil.
	table *table
	// semicolonTable is set if a line that starts with a semicolon is a row, and no comment.
	semicolonTable bool
	// given counts the entries so far, and found is room for those of one line.
	given int
	found []entry
}

// read reads to the end of the text or the first error. What was taken before an error stands.
func (r *reader) read() error {
	head, _ := r.ahead(headBytes)
	r.semicolonTable = isSemicolonTable(head)
	for {
		if err := r.readNext(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// readNext reads one line, or the row, JSON value or KeyValues block that starts on it.
func (r *reader) readNext() error {
	next, err := r.ahead(maxLineBytes)
	if err != nil {
		return err
	}
	start := bytes.TrimLeftFunc(bytes.TrimLeft(next, "\n"), func(c rune) bool { return c == ',' || c != 0 && isBlank(c) })
	indent := next[:len(next)-len(start)]
	switch blankLines := bytes.LastIndexByte(indent, '\n') + 1; {
	case blankLines > 0:
		r.skip(blankLines)
		return nil
	case r.table != nil:
		if cells, size := r.table.quotedRow(next); size > 0 {
			line := r.line
			r.skip(size)
			return r.readRow(line, cells, strings.Join(cells, "\t"))
		}
	case startsJSON(start):
		r.skip(len(indent))
		return r.readJSON()
	case startsKeyValues(start):
		return r.readKeyValues()
	}

	number := r.line
	line, err := r.readLine()
	switch {
	case errors.Is(err, errLongLine):
		return r.bad.add(number, err)
	case err != nil:
		return err
	}
	return r.readPlain(number, line)
}

func (r *reader) readPlain(number int, line string) error {
	if strings.Contains(line, "\x00\x00") {
		return r.bad.add(number, errZeroBytes)
	}
	trimmed := strings.TrimFunc(line, isBlank)
	if isComment(trimmed) || trimmed[0] == ';' && !r.semicolonTable && !r.table.hasEmptyFirstCell(trimmed) {
		return nil
	}
	if r.table != nil {
		return r.readRow(number, splitRow(line, r.table.delimiter), trimmed)
	}
	found, err := r.parse(r.found[:0], trimmed)
	return r.finishLine(number, trimmed, found, err)
}

func (r *reader) readRow(number int, cells []string, line string) error {
	found, err := r.table.parseRow(r.found[:0], cells, line, r.parse)
	return r.finishLine(number, line, found, err)
}

// finishLine is give for a line, which may also be a heading row or a title.
func (r *reader) finishLine(number int, line string, found []entry, err error) error {
	if err == nil || len(found) > 0 || addressLike.MatchString(gameVersion.ReplaceAllString(line, "")) {
		return r.give(number, found, err)
	}
	if heading := parseHeading(line); heading != nil {
		// Below a single heading, such as "Address", the lines are plain ones.
		if r.table = heading; len(heading.columns) == 1 {
			r.table = nil
		}
		return nil
	}
	switch {
	case sectionTitle.MatchString(line):
		r.bad.sectionTitles++
	case r.given == 0:
		r.bad.topLines++
	}
	return r.bad.add(number, err)
}

// giveValue gives the entries of a value in JSON or KeyValues. The port and the reason are for those that have none.
func (r *reader) giveValue(line int, written, port, reason string) error {
	if len(written) > maxValueBytes {
		return r.bad.add(line, fmt.Errorf("this value is longer than %d bytes", maxValueBytes))
	}
	found, err := r.parse(r.found[:0], strings.TrimFunc(written, isBlank))
	found, portErr := complete(found, port, reason)
	return r.give(line, found, cmp.Or(err, portErr))
}

// give hands on a line's entries, and records what was wrong with it.
func (r *reader) give(line int, found []entry, wrong error) error {
	for _, e := range found {
		if err := r.take(e); err != nil {
			return err
		}
		r.given++
	}
	clear(found)
	r.found = found
	if wrong != nil {
		return r.bad.add(line, wrong)
	}
	return nil
}

var (
	// addressLike tells a damaged address from a title.
	addressLike = regexp.MustCompile(`^\W*\d+[.,]\d+[.,]\w|\d[.,]\d+[.,]\d+[.,]\d|:\d{4}|://|:\w*:\w*:|::`)
	// sectionTitle matches "[Zombie]", "Zombie:", a rule and a code fence.
	sectionTitle = regexp.MustCompile("^(\\[.*\\]|[^.]*:|[-=_*~+|: ]+|```\\w*)$")
	quotedCell   = regexp.MustCompile(`^"[^"]*"\s*[,;\t]\s*[^,;\s]`)
)

// isComment includes a line with nothing but separators, and a comment that a spreadsheet has put in quotes.
// It does not include a row that starts with a name such as "#1 Public" in quotes.
func isComment(line string) bool {
	rest := strings.TrimLeftFunc(line, isSeparator)
	return rest == "" || (rest[0] == '#' || strings.HasPrefix(rest, "//")) && !quotedCell.MatchString(line)
}
