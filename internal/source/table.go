package source

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"

	"github.com/rollcall-list/rollcall/internal/input"
)

// A table is what a heading row says about the rows below it.
type table struct {
	delimiter rune
	columns   []field
}

var (
	punctuation = form(`[^\pL\d]+`)
	// headingWord finds the field's name in a heading such as "Server IP:Port", once its punctuation is gone.
	headingWord = form(`^(?:server|game|udp)?(.+?)(?:port|number|сервера|порт)?$`)
	// markedHeading matches the headings that start like a comment: "#,name,ip", "# ip,reason" and ";ip;port".
	markedHeading = form(`^(?:#`, cellEnd, `|# ?[^ ]+$|;.*;)`)
	// severalColumns matches a title that may be a heading.
	severalColumns = form(`^ip\b|[^,;\t|](?:`, cellEnd, `|  )[ "]*[^\s\d,;|"]`)
)

// takeHeading reports whether the line names a column of addresses. It then says how to read the rows below it.
func (r *reader) takeHeading(line string) (isHeading bool) {
	if line = plainBlanks(line); r.headed || hasAddress.MatchString(line) ||
		commentLine.MatchString(line) && !markedHeading.MatchString(line) {
		return false
	}
	widest := 1 // Below a single heading, such as "Address", the lines are plain ones.
	for _, delimiter := range ",;\t|" {
		var columns []field
		for _, cell := range splitRow(line, delimiter) {
			word := strings.ToLower(punctuation.ReplaceAllString(cell, ""))
			columns = append(columns, fieldNames[headingWord.ReplaceAllString(word, "$1")])
		}
		if slices.ContainsFunc(columns, func(f field) bool { return otherField < f && f < portField }) {
			if isHeading = true; len(columns) > widest {
				r.table, widest = &table{delimiter, columns}, len(columns)
			}
		}
	}
	if widest > 1 && input.Garbled(cutAt(comment[seedKind], strings.TrimLeft(line, "#"))) {
		r.noteGarbled(r.line - 1)
	}
	if isHeading && r.open {
		r.settled, r.headed = true, true
	}
	return isHeading
}

func newCSVReader(rows string, delimiter rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(rows))
	reader.Comma, reader.TrimLeadingSpace = delimiter, delimiter != '\t'
	return reader
}

// splitRow returns the cells of one line. A quote that is out of place is taken as text.
func splitRow(line string, delimiter rune) []string {
	if strings.Contains(line, `"`) {
		if cells, err := newCSVReader(line, delimiter).Read(); err == nil {
			return cells
		}
	}
	return strings.Split(line, string(delimiter))
}

// rowOverLines returns the row at the start of next, and its size, if a cell in quotes carries it over a line end.
// Each row gets its own csv.Reader, so that a stray quote cannot swallow the rest of the file. t may be nil.
func (t *table) rowOverLines(next []byte) (cells []string, size int) {
	line, _, _ := bytes.Cut(next, []byte{'\n'})
	if t == nil || bytes.Count(line, []byte{'"'})%2 == 0 || line[0] == '#' {
		return nil, 0
	}
	reader := newCSVReader(string(next), t.delimiter)
	reader.FieldsPerRecord = len(t.columns)
	cells, err := reader.Read()
	if size = int(reader.InputOffset()); err != nil || size == maxLineBytes {
		return nil, 0
	}
	return cells, size
}

func (t *table) record(cells []string) (r record) {
	for i, cell := range cells[:min(len(cells), len(t.columns))] {
		r.set(t.columns[i], cell)
	}
	return r
}

// hasEmptyFirstCell tells a row from a comment, for a line that starts with a semicolon. t may be nil.
func (t *table) hasEmptyFirstCell(line string) bool {
	if t == nil || t.delimiter != ';' || !strings.HasPrefix(line, ";") {
		return false
	}
	return strings.Contains(t.record(splitRow(line, ';')).address(), ".")
}

// parseRow reads only the named columns, so that an address in a name or a version is never taken for one.
func (t *table) parseRow(cells []string, kind listKind) parsed {
	row := t.record(cells)
	if len(cells) == 1 {
		// Somebody has added a plain line below the table.
		row = recordOf(cells[0])
	}
	// The reason's cell holds private text if a comment starts before it, or if a bare delimiter shifts the cells.
	if place := slices.Index(t.columns, reasonField); row.values[reasonField] != "" {
		surplus := strings.TrimSpace(strings.Join(cells[min(len(cells), len(t.columns)):], ""))
		shifted := surplus != "" && slices.Contains(t.columns[:place], otherField)
		if shifted || comment[seedKind].MatchString(strings.Join(cells[:place], " ")) {
			row.values[reasonField] = ""
		}
	}
	return row.parse(kind)
}
