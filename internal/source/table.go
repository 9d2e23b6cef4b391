package source

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A column is what a heading says that its cells hold.
type column int

const (
	otherColumn column = iota
	addressColumn
	portColumn
	// maskColumn holds a network's length or netmask.
	maskColumn
	reasonColumn
)

// headings are matched against a cell's letters, in lower case. "Host name" and "server" are left out on purpose:
// those columns often hold a server's name.
var headings = []*regexp.Regexp{
	addressColumn: regexp.MustCompile(`^(server|game)?(addr|address|ip|ipv|ipaddr|ipaddress|cidr)(port)?$|^(ip|адрес|ipадрес)(сервера|порт)?$`),
	portColumn:    regexp.MustCompile(`^(server|game|udp)?port(number)?$|^порт$`),
	maskColumn:    regexp.MustCompile(`^(net|subnet)?mask$|^маска$`),
	reasonColumn:  regexp.MustCompile(`^(reason|причина)$`),
}

func columnHeaded(cell string) column {
	letters := strings.ToLower(strings.Join(strings.FieldsFunc(cell, func(r rune) bool { return !unicode.IsLetter(r) }), ""))
	return column(max(0, slices.IndexFunc(headings, func(heading *regexp.Regexp) bool { return heading != nil && heading.MatchString(letters) })))
}

// A table is what a heading row says about the rows below it.
type table struct {
	delimiter rune
	columns   []column
}

// parseHeading returns nil unless the line names a column of addresses or ports.
func parseHeading(line string) *table {
	var best *table
	for _, delimiter := range ",;\t|" {
		t := &table{delimiter: delimiter}
		for _, cell := range splitRow(line, delimiter) {
			t.columns = append(t.columns, columnHeaded(cell))
		}
		named := slices.Contains(t.columns, addressColumn) || slices.Contains(t.columns, portColumn)
		if named && (best == nil || len(t.columns) > len(best.columns)) {
			best = t
		}
	}
	return best
}

func newCSVReader(row string, delimiter rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(row))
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

// quotedRow returns the row at the start of next, and its size, if a cell in quotes carries it over a line end.
func (t *table) quotedRow(next []byte) (cells []string, size int) {
	line, _, _ := bytes.Cut(next, []byte{'\n'})
	if bytes.Count(line, []byte{'"'})%2 == 0 || line[0] == '#' {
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

// cell returns a row's first cell of a kind, or "".
func (t *table) cell(cells []string, kind column) string {
	if i := slices.Index(t.columns, kind); 0 <= i && i < len(cells) {
		return strings.TrimFunc(cells[i], isBlank)
	}
	return ""
}

// hasEmptyFirstCell tells a row from a comment, for a line that starts with a semicolon. t may be nil.
func (t *table) hasEmptyFirstCell(line string) bool {
	if t == nil || t.delimiter != ';' {
		return false
	}
	written := t.cell(splitRow(line, ';'), addressColumn)
	return isDotted(written) && !strings.ContainsFunc(written, isBlank)
}

// parseRow reads the columns of addresses, so that an address in a name or a version is never taken for one.
func (t *table) parseRow(found []entry, cells []string, line string, parse grammar) ([]entry, error) {
	// A plain line may have been added below the table, or a name may hold the delimiter without quotes.
	if len(cells) != len(t.columns) && !meantAsAddress(t.cell(cells, addressColumn)) && (len(cells) == 1 || slices.Contains(t.columns, addressColumn)) {
		return parse(found, line)
	}
	var written, others []string
	for i, cell := range cells {
		switch cell = strings.TrimFunc(cell, isBlank); {
		case cell == "":
		case i >= len(t.columns) || t.columns[i] == otherColumn:
			others = append(others, cell)
		case t.columns[i] == addressColumn:
			written = append(written, cell)
		}
	}
	if !slices.Contains(t.columns, addressColumn) {
		written, others = []string{strings.Join(others, "\t")}, nil
	}
	if len(written) == 0 {
		return found, errNoAddress
	}
	var wrong error
	for _, cell := range written {
		if mask := strings.TrimPrefix(t.cell(cells, maskColumn), "/"); mask != "" {
			cell += "/" + mask
		}
		more, err := parse(found, cell)
		found, wrong = more, cmp.Or(wrong, err)
	}
	// A table may have both "ip" and "address", of which only one has the port.
	if len(written) == 2 && len(found) == 2 && found[0].IP == found[1].IP && found[0].Host == found[1].Host {
		found[0].Port, found[1].Port = cmp.Or(found[0].Port, found[1].Port), cmp.Or(found[1].Port, found[0].Port)
	}
	found, err := complete(found, t.port(cells), cmp.Or(t.cell(cells, reasonColumn), strings.Join(others, ", ")))
	if i := slices.IndexFunc(others, usualPort.MatchString); i >= 0 && !slices.Contains(t.columns, portColumn) && slices.ContainsFunc(found, needsPort) {
		err = errUnusedPort(others[i])
	}
	return found, cmp.Or(wrong, err)
}

// port returns a row's port, or "". Under a heading in another language, it is still the number next to the address.
func (t *table) port(cells []string) string {
	next := slices.Index(t.columns, addressColumn) + 1
	if slices.Contains(t.columns, portColumn) || next >= len(cells) {
		return t.cell(cells, portColumn)
	}
	if cell := strings.TrimFunc(cells[next], isBlank); portNumber.MatchString(cell) && !year.MatchString(cell) {
		return cell
	}
	return ""
}

func needsPort(e entry) bool { return e.Port == 0 && (e.IP.IsValid() || e.Host != "") }

// portAsQuantity matches a port as a spreadsheet may have formatted it: 27016, 27,016 or 27016.0.
var portAsQuantity = regexp.MustCompile(`^[:"']?(\d{1,2})?[\p{Zs},.'’]?(\d{3})([.,]00?)?"?(\s*(#|//).*)?$`)

// complete gives a port and a reason that stood apart to the entries that have none.
// If the port is unreadable, it drops the entries that needed it.
func complete(found []entry, port, reason string) ([]entry, error) {
	var number uint16
	if port != "" && slices.ContainsFunc(found, needsPort) {
		if match := portAsQuantity.FindStringSubmatch(port); match != nil {
			port = match[1] + match[2]
		} else if value, err := strconv.ParseFloat(port, 64); err == nil && strings.ContainsAny(port, "eE") {
			port = strconv.FormatFloat(value, 'g', -1, 64)
		}
		var err error
		if number, err = parsePort(port); err != nil {
			return slices.DeleteFunc(found, needsPort), err
		}
	}
	for i := range found {
		if needsPort(found[i]) {
			found[i].Port = number
		}
		found[i].reason = cmp.Or(found[i].reason, reason)
	}
	return found, nil
}

// isSemicolonTable reports whether every address in the head of a file is a cell of the same column between semicolons.
// If every row starts with one, they must not look like comments: ";A" or "; A; old".
func isSemicolonTable(head []byte) bool {
	if bytes.IndexByte(head, ';') < 0 {
		return false
	}
	if len(head) == headBytes {
		head = head[:bytes.LastIndexByte(head, '\n')+1]
	}
	addressesAt, hasRow := -1, false
	for line := range strings.Lines(string(head)) {
		line = strings.TrimFunc(line, isBlank)
		if isComment(line) || !slices.ContainsFunc(strings.FieldsFunc(line, isSeparator), meantAsAddress) {
			continue
		}
		cells := splitRow(line, ';')
		at := slices.IndexFunc(cells, func(cell string) bool {
			cell = strings.TrimFunc(cell, isBlank)
			return !strings.ContainsFunc(cell, isBlank) && meantAsAddress(cell)
		})
		if at < 1 || addressesAt >= 0 && at != addressesAt {
			return false
		}
		addressesAt, hasRow = at, hasRow || line[0] != ';' || len(cells) > 2 && line[1] != ' '
	}
	return hasRow
}
