package a2s

import (
	"bytes"
	"encoding/binary"
	"strings"
)

const (
	wholeHeader = "\xff\xff\xff\xff"
	splitHeader = "\xfe\xff\xff\xff"

	// maxTextBytes is four times what Steam's own fields hold.
	maxTextBytes = 255
)

// A replyType is the byte after the header.
type replyType byte

const (
	typeInfo       replyType = 'I'
	typeLegacyInfo replyType = 'm'
	typePlayers    replyType = 'D'
	typeRules      replyType = 'E'
	typeChallenge  replyType = 'A'
	typePrint      replyType = 'l'
	typeRedirect   replyType = 'L'
	// Xash3D starts its reply with the word "challenge".
	typeXashChallenge replyType = 'c'
)

// open returns a whole reply's type and a reader of the rest. The type is 0 if it is no whole reply.
func open(reply []byte) (replyType, reader) {
	if len(reply) <= len(wholeHeader) || string(reply[:len(wholeHeader)]) != wholeHeader {
		return 0, reader{}
	}
	return replyType(reply[len(wholeHeader)]), reader{rest: reply[len(wholeHeader)+1:]}
}

// A reader takes fields off a reply. Past the end it gives zeros and sets short, so parsers check once.
type reader struct {
	rest  []byte
	short bool
}

func (r *reader) take(n int) []byte {
	if len(r.rest) < n {
		r.rest, r.short = nil, true
		return make([]byte, n)
	}
	field := r.rest[:n]
	r.rest = r.rest[n:]
	return field
}

func (r *reader) uint8() uint8   { return r.take(1)[0] }
func (r *reader) uint16() uint16 { return binary.LittleEndian.Uint16(r.take(2)) }
func (r *reader) uint32() uint32 { return binary.LittleEndian.Uint32(r.take(4)) }
func (r *reader) uint64() uint64 { return binary.LittleEndian.Uint64(r.take(8)) }

// raw returns a NUL-terminated string as it was sent, up to maxTextBytes.
func (r *reader) raw() string {
	field, rest, terminated := bytes.Cut(r.rest, []byte{0})
	r.rest = rest
	if !terminated {
		r.short = true
		return ""
	}
	return string(field[:min(len(field), maxTextBytes)])
}

func (r *reader) text() string { return validText(r.raw()) }

func validText(raw string) string { return strings.ToValidUTF8(raw, "\uFFFD") }
