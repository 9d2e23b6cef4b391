package source

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/rollcall-list/rollcall/internal/input"
)

const (
	// headBytes is the most of a list that is held at one time.
	headBytes    = 64 << 10
	maxLineBytes = 16 << 10
)

var errLongLine = fmt.Errorf("this line is longer than %d KiB; put each address on a line of its own", maxLineBytes>>10)

// A text is a list as it arrives: in UTF-8, with \n for every kind of line end.
type text struct {
	buffer *bufio.Reader
	raw    *input.LimitedReader
	// line is the number of the line that the next byte is on.
	line int
}

func newText(r io.Reader, maxBytes int) *text {
	raw := &input.LimitedReader{Reader: r, Limit: maxBytes}
	return &text{bufio.NewReaderSize(&lineEnds{Reader: input.Decoder(raw)}, headBytes), raw, 1}
}

// ahead returns the next bytes, which stay unread. It returns an error only if there are none.
func (t *text) ahead(n int) ([]byte, error) {
	next, err := t.buffer.Peek(n)
	if len(next) > 0 {
		return next, nil
	}
	return nil, err
}

// skip reads bytes that ahead has returned.
func (t *text) skip(n int) {
	skipped, _ := t.buffer.Peek(n)
	t.line += bytes.Count(skipped, []byte{'\n'})
	_, _ = t.buffer.Discard(n)
}

// readLine returns the next line without its end. A line that an error cuts short is not returned, because half of it
// can be somebody else's address.
func (t *text) readLine() (string, error) {
	for long := false; ; long = true {
		next, err := t.buffer.Peek(maxLineBytes + 1)
		line, _, ended := bytes.Cut(next, []byte{'\n'})
		switch {
		case !ended && err == nil:
			t.skip(len(next))
			continue
		case !ended && (!errors.Is(err, io.EOF) || len(line) == 0 && !long):
			return "", err
		}
		content := string(line)
		t.skip(min(len(line)+1, len(next)))
		if long {
			return "", errLongLine
		}
		return content, nil
	}
}

// lineEnds turns \r\n and \r into \n.
type lineEnds struct {
	io.Reader
	afterCR bool
}

func (l *lineEnds) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	if !l.afterCR && bytes.IndexByte(p[:n], '\r') < 0 {
		return n, err
	}
	kept := p[:0]
	for _, b := range p[:n] {
		if b == '\r' {
			kept = append(kept, '\n')
		} else if b != '\n' || !l.afterCR {
			kept = append(kept, b)
		}
		l.afterCR = b == '\r'
	}
	return len(kept), err
}
