package nextclient

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const maxExponentDigits = 9

// A Value is a part of a document that ParseDocument accepted. The zero Value is an absent one.
type Value struct{ raw jsontext.Value }

// TrimBOM removes the one byte order mark that the client skips.
func TrimBOM(data []byte) []byte {
	return bytes.TrimPrefix(data, []byte("\ufeff"))
}

// ParseDocument checks the whole document, ignored members included. The outermost container is level 1 of maxDepth.
// An error names the line.
func ParseDocument(data []byte, maxDepth int) (Value, error) {
	data = TrimBOM(data)
	decoder := newDecoder(data)
	if err := check(decoder, maxDepth); err != nil {
		offset := decoder.InputOffset()
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			offset, err = syntax.ByteOffset, syntax.Err
		}
		return Value{}, fmt.Errorf("line %d: %w", 1+bytes.Count(data[:offset], []byte("\n")), err)
	}
	return Value{bytes.TrimSpace(data)}, nil
}

// newDecoder refuses repeated names, invalid UTF-8 and lone surrogates, as the client does. It reads a bytes.Buffer
// in place.
func newDecoder(data []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(data))
}

func check(decoder *jsontext.Decoder, maxDepth int) error {
	for {
		token, err := decoder.ReadToken()
		switch {
		case errors.Is(err, io.EOF):
			return errors.New("the document is empty")
		case err != nil:
			return err
		case decoder.StackDepth() > maxDepth:
			return fmt.Errorf("nested deeper than %d levels", maxDepth)
		case token.Kind() == '0' && !numberFits(token.String()):
			return errors.New("a number is beyond what the client can read")
		case decoder.StackDepth() == 0:
			if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
				return errors.New("data follows the end of the document")
			}
			return nil
		}
	}
}

func numberFits(number string) bool {
	if e := strings.IndexAny(number, "eE"); e >= 0 && len(strings.TrimLeft(number[e+1:], "+-0")) > maxExponentDigits {
		return false
	}
	_, err := strconv.ParseFloat(number, 64)
	return err == nil
}

// Present reports whether the document has the value at all, be it null.
func (v Value) Present() bool { return len(v.raw) > 0 }

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return v.raw.Kind() == '[' }

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return v.raw.Kind() == '{' }

// Text returns the string that v is, or "" and false.
func (v Value) Text() (string, bool) {
	if v.raw.Kind() != '"' {
		return "", false
	}
	text, err := jsontext.AppendUnquote(make([]byte, 0, 64), v.raw)
	return string(text), err == nil
}

// Int32 returns the number that v is, if it fits and is written without fraction or exponent.
func (v Value) Int32() (int32, bool) {
	n, err := strconv.ParseInt(string(v.raw), 10, 32)
	return int32(n), err == nil
}

// Elements yields an array's elements, and nothing for any other value.
func (v Value) Elements() iter.Seq[Value] {
	return v.children('[')
}

// Members yields an object's members in order, and nothing for any other value.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		name, named := "", false
		for child := range v.children('{') {
			if !named {
				name, named = child.Text()
				continue
			}
			if !yield(name, child) {
				return
			}
			named = false
		}
	}
}

func (v Value) children(container jsontext.Kind) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.raw.Kind() != container {
			return
		}
		decoder := newDecoder(v.raw)
		// ParseDocument has checked the document, so the only error left is the one at the closing bracket.
		_, _ = decoder.ReadToken()
		for {
			child, err := decoder.ReadValue()
			if err != nil {
				return
			}
			// The decoder's own slice lasts only until its next call.
			end := int(decoder.InputOffset())
			if !yield(Value{v.raw[end-len(child) : end]}) {
				return
			}
		}
	}
}

// ValidMode reports whether the client takes s as a game mode identifier, in a list or in a rule.
func ValidMode(s string) bool {
	for _, c := range []byte(s) {
		if c != '_' && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z') {
			return false
		}
	}
	return len(s) >= 1 && len(s) <= 31
}
