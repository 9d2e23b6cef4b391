package report

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollcall-list/rollcall/internal/phrase"
)

// WriteJSON prints a value so that a terminal obeys none of it.
func WriteJSON(w io.Writer, value any) error {
	data, err := json.Marshal(value, jsontext.WithIndent("  "), json.FormatNilSliceAsNull(true))
	if err != nil {
		return err
	}
	// JSON lets the controls above ASCII stand bare, and a terminal obeys some of them.
	var b strings.Builder
	for _, c := range string(data) {
		if c >= unicode.MaxASCII && phrase.Printable(string(c)) != string(c) {
			fmt.Fprintf(&b, `\u%04x`, c)
		} else {
			b.WriteRune(c)
		}
	}
	// The Actions runner takes "##[" anywhere for a command.
	_, err = fmt.Fprintln(w, strings.ReplaceAll(b.String(), "##[", `#\u0023[`))
	return err
}
