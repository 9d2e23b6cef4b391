package source

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/rollcall-list/rollcall/internal/input"
)

const (
	maxLineBytes = 16 << 10
	// maxTitleLines is the most lines above the first address that pass for a title.
	maxTitleLines = 8
	maxWarnings   = 20
	// maxBadLines stops the reading of a file that is clearly not a list.
	maxBadLines = 10_000

	titleRemark   remark = "it is taken for a title; put a # before it to silence this warning"
	rankRemark    remark = "it is taken for a comment; put a name that starts with # in quotes, or a space after the #"
	headingRemark remark = `it looks like a heading but has no column "address", so no reason is read below it; ` +
		"put a # before it if it is a title"
)

var (
	// errNoList is wrapped when a file is refused as a whole. None of its entries may be used.
	errNoList = errors.New("it is no list; the formats are an address on each line, CSV, JSON and KeyValues, " +
		"in UTF-8, and for seeds internet_cache.dat")
	errLongLine = fmt.Errorf("it is longer than %d KiB; put each address on a line of its own", maxLineBytes>>10)
	errCutLine  = errors.New("it may be cut off: it has no line end, and the reply does not state its length")
)

// A content is the bytes of a list.
type content struct {
	io.Reader
	// unframed is set for a reply without a stated length. If its connection breaks, it looks complete.
	unframed bool
	// open is set for a seed URL, where anybody may have written a row.
	open bool
}

// A reader reads one seed file or block list. It hands each entry on as it arrives, and holds none.
type reader struct {
	kind listKind
	// take ends the reading if it returns an error.
	take func(line int, e entry) error
	// explain gives a reason to those of the last count entries that have none.
	explain func(count int, reason string)

	text *bufio.Reader
	// line is the number of the line that the next byte is on.
	line int
	// table is the latest heading row, or nil.
	table *table
	// unnamedColumns is set below a title that looks like a heading. The words on its lines may be private columns.
	unnamedColumns bool

	// settled is set once an open list has shown its format, by a heading or an address with its port. From then on
	// a row costs only itself. headed is set once such a list has its heading, which no later row can replace.
	open, settled, headed bool
	// garbled is about the first line that needs text which is not UTF-8. It fails the list, once the rest is read.
	garbled error

	given, unreadable, remarks int
	// guessedTitle is set if a line was taken for a title, and may be a mistyped host name.
	ambiguous, guessedTitle bool
	// warnings holds the first unreadable lines and the first remarks, as "line: cause".
	warnings []error
}

// read chooses the format at the first line that is no comment or title, and reads to the end or the first error.
func (r *reader) read(from content, maxBytes, maxJSONBytes int) error {
	limited := &input.LimitedReader{Reader: from, Limit: maxBytes}
	r.text, r.line = bufio.NewReaderSize(input.Decoder(limited), 4*maxLineBytes), 1
	r.open = from.open
	for {
		next, err := r.text.Peek(maxLineBytes)
		switch atTop := r.given == 0 && r.table == nil && !r.settled; {
		case len(next) == 0 && errors.Is(err, io.EOF):
			return r.garbled
		case len(next) == 0:
			return err
		case next[0] == '\n':
			// A small gzipped reply can hold millions of line ends, so they are skipped in bulk.
			r.skip(next[:len(next)-len(bytes.TrimLeft(next, "\n"))])
		case atTop && startsJSON(next):
			limited.Limit = maxJSONBytes
			return cmp.Or(r.readJSON(), r.garbled)
		case atTop && startsKeyValues(next):
			return cmp.Or(r.readKeyValues(), r.garbled)
		default:
			if err := r.readRow(next, from.unframed); err != nil {
				return err
			}
		}
	}
}

// skip reads bytes that have been peeked at.
func (r *reader) skip(peeked []byte) {
	r.line += bytes.Count(peeked, []byte{'\n'})
	_, _ = r.text.Discard(len(peeked))
}

// readLine returns the next line, and whether it has a line end. A line that an error cuts short is not returned,
// because half of an address can be somebody else's address.
func (r *reader) readLine() (line string, ended bool, err error) {
	for long := false; ; long = true {
		next, err := r.text.Peek(maxLineBytes + len("\r\n"))
		end := bytes.IndexAny(next[:min(len(next), maxLineBytes+1)], "\r\n")
		switch ended = end >= 0; {
		case ended:
		case len(next) > maxLineBytes:
			r.skip(next[:maxLineBytes])
			continue
		case !errors.Is(err, io.EOF) || len(next) == 0:
			return "", false, err
		default:
			end = len(next)
		}
		// Some programs end a text with one zero byte. More of them are binary data.
		if bytes.Count(next[:end], []byte{0}) > 1 {
			return "", false, errNoList
		}
		line = string(next[:end])
		if bytes.HasPrefix(next[end:], []byte("\r\n")) {
			end++
		}
		_, _ = r.text.Discard(end + 1)
		if r.line++; long {
			return "", ended, errLongLine
		}
		return line, ended, nil
	}
}

var (
	// commentLine includes empty rows, rules, Excel's "sep=;", and a comment that a spreadsheet has put in quotes.
	commentLine = form(`^(?:[\s,;|"=_*~+:-]*$|[\s,|]*(?:#|//|;|"(?:#|//|;)[^"]*"[\s,;]*$)|sep=.?$)`)
	// rankedName matches a row that starts with a server's name such as "#1 Public", and so is a comment.
	rankedName = form(`^#\d+ .*`, cellEnd, ` *`, ipForm)
	// hasAddress matches a line with an address, even a damaged one. Such a line is no title and no heading.
	hasAddress = form(`^\W*\d{1,3}[.,]\d{1,3}[.,]\d{1,3}\b|\d[.,]\d+[.,]\d+[.,]\d|:\d{4}|\b27\d{3}\b|://|::`)
	// otherFormat matches a setting of an INI or YAML file, markup and SQL. In those a port can stand apart from its
	// address, so reading only some of their lines would give wrong addresses.
	otherFormat = form(`^[a-z_][\w.]*\s*=|^\W*port\W+\d|^<(?:[!?]|html)|</\w+>|^(?:insert into|create table) `)
	// sectionTitle matches "[Zombie]", "Zombie:" and a code fence.
	sectionTitle = form("^(?:\\[.*\\]|[^.]*:|```\\w*)$")
	// wholeLine matches a line that ends in a five-digit port, and so cannot have been cut short.
	wholeLine = form(`:\d{5}$`)
)

// readRow reads the line at the start of next, or the row of a table that starts there.
func (r *reader) readRow(next []byte, unframed bool) error {
	number := r.line
	if cells, size := r.table.rowOverLines(next); size > 0 {
		r.skip(next[:size])
		return r.give(number, r.table.parseRow(cells, r.kind))
	}
	raw, ended, err := r.readLine()
	line := strings.TrimSpace(plainBlanks(raw))
	var got parsed
	switch {
	case errors.Is(err, errLongLine):
		return r.complain(number, err)
	case err != nil:
		return err
	case line == "", r.given == 0 && r.table == nil && r.takeHeading(raw):
		return nil
	case r.kind == seedKind && rankedName.MatchString(line):
		return r.complain(number, rankRemark)
	case commentLine.MatchString(line) && !r.table.hasEmptyFirstCell(line):
		return nil
	case unframed && !ended && !wholeLine.MatchString(line):
		return r.complain(number, errCutLine)
	case r.table != nil:
		got = r.table.parseRow(splitRow(raw, r.table.delimiter), r.kind)
	default:
		if got = parseLine(raw, r.kind); r.unnamedColumns {
			got.reason = ""
		}
	}

	switch {
	case got.fault == nil, len(got.entries) > 0:
	case errors.Is(got.fault, errAmbiguous), errors.Is(got.fault, input.ErrNotUTF8):
	case r.takeHeading(raw):
		return nil
	case r.table == nil && !r.settled && otherFormat.MatchString(line):
		return fmt.Errorf("line %d: %w", number, errNoList)
	case hasAddress.MatchString(line):
	case sectionTitle.MatchString(line):
		got.fault = titleRemark
	case r.table == nil && input.Garbled(line) && severalColumns.MatchString(line):
		got.fault = input.ErrNotUTF8 // It may be a heading.
	case r.given == 0 && r.table == nil && r.remarks < maxTitleLines:
		got.fault, r.guessedTitle = titleRemark, true
		if r.unnamedColumns = r.kind == blockKind && severalColumns.MatchString(line); r.unnamedColumns {
			got.fault = headingRemark
		}
	}
	return r.give(number, got)
}

// give hands on the entries of a line, and records what was wrong with it.
func (r *reader) give(line int, got parsed) error {
	for _, e := range got.entries {
		if err := r.take(line, e); err != nil {
			return err
		}
		r.given++
		r.settled = r.settled || r.open && e.Port != 0
	}
	r.giveReason(line, len(got.entries), got.reason)
	if got.fault == nil {
		return nil
	}
	return r.complain(line, got.fault)
}

// giveReason sets the reason of the last count entries. A seed's is an unused label, and so may be garbled.
func (r *reader) giveReason(line, count int, reason string) {
	if r.explain(count, reason); count > 0 && r.kind == blockKind && input.Garbled(reason) {
		r.noteGarbled(line)
	}
}

func (r *reader) noteGarbled(line int) {
	r.garbled = cmp.Or(r.garbled, fmt.Errorf("line %d %w", line, input.ErrNotUTF8))
}

// complain records a line's fault. It returns an error when there are too many unreadable lines to go on.
func (r *reader) complain(line int, cause error) error {
	if errors.Is(cause, input.ErrNotUTF8) && !r.open {
		r.noteGarbled(line)
	}
	count := &r.unreadable
	if errors.As(cause, new(remark)) {
		count = &r.remarks
	}
	if *count++; *count <= maxWarnings {
		r.warnings = append(r.warnings, fmt.Errorf("%d: %w", line, cause))
	}
	if r.ambiguous = r.ambiguous || errors.Is(cause, errAmbiguous); r.unreadable > maxBadLines {
		return fmt.Errorf("%w of %d unreadable lines", errTooMany, maxBadLines)
	}
	return nil
}

// warn reports each warning after a prefix, such as "seeds.txt:".
func (r *reader) warn(prefix string, warn func(error)) {
	for _, warning := range r.warnings {
		warn(fmt.Errorf("%s%w", prefix, warning))
	}
}

// refusal returns the error for a list that gave no entry, or nil if it has only comments.
func (r *reader) refusal() error {
	for _, warning := range r.warnings {
		if !errors.As(warning, new(remark)) {
			return fmt.Errorf("%w (line %w)", errNoList, warning)
		}
	}
	if r.remarks > 0 {
		return errNoList
	}
	return nil
}
