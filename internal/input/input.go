// Package input reads the files that people save, up to a limit.
package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	// ErrTooLarge is wrapped when an input passes its limit.
	ErrTooLarge = errors.New("it is larger than the limit")
	// ErrNotUTF8 is wrapped when text that would be used is [Garbled].
	ErrNotUTF8 = errors.New("has text that is not UTF-8; save the file as UTF-8, and type any lost letters again")
)

// Garbled reports whether text has bytes that are not UTF-8, or the U+FFFD that [Decode] or an editor put for them.
func Garbled(text string) bool { return strings.ContainsRune(text, utf8.RuneError) }

// OpeningQuote and ClosingQuote are regular expressions for the quotes that people and word processors type.
const OpeningQuote, ClosingQuote = `["'“”„‘‚«]`, `["'“”‘’»]`

func toUTF8() transform.Transformer { return unicode.BOMOverride(unicode.UTF8.NewDecoder()) }

// Decode returns UTF-8 for text that is UTF-8, or UTF-16 with a byte order mark.
func Decode(data []byte) []byte {
	// These decoders replace what they cannot read; they do not fail.
	decoded, _, _ := transform.Bytes(toUTF8(), data)
	return decoded
}

// Decoder is [Decode] for a stream.
func Decoder(r io.Reader) io.Reader { return transform.NewReader(r, toUTF8()) }

// A LimitedReader fails after Limit bytes, where io's would end as if that were all.
type LimitedReader struct {
	Reader io.Reader
	Limit  int
	count  int
}

func (l *LimitedReader) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	if l.count += n; l.count > l.Limit {
		return max(0, n-(l.count-l.Limit)), fmt.Errorf("%w of %d MiB", ErrTooLarge, l.Limit>>20)
	}
	return n, err
}

// ReadAll reads r to its end, and refuses more than limit bytes.
func ReadAll(r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(&LimitedReader{Reader: r, Limit: limit})
	if err != nil {
		return nil, err
	}
	return data, nil
}

// ReadFile is [ReadAll] for a named file.
func ReadFile(path string, limit int) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return ReadAll(f, limit)
}

// WithoutPath returns the cause of a file's error, for a message that names the file in its own way.
func WithoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
