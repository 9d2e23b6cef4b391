package a2s

import (
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"
)

const (
	// maxReplyBytes bounds a reply's fragments, and its size when unpacked. The largest recorded one has 7 KiB.
	maxReplyBytes = 256 << 10
	// maxPackedBytes bounds a reply's size before unpacking.
	maxPackedBytes = 64 << 10
	// maxFragments is what the widest header can count.
	maxFragments = 255
	// maxOpenings is how many fragments of a query may pass for the first of a reply.
	maxOpenings = 8

	idEnd        = 8 // every fragment starts with the split header and an id
	packedHeader = 8 // the unpacked length and its CRC-32
	packedBit    = 1 << 31
)

// A splitForm is one layout of the fragment header.
type splitForm struct {
	payloadAt int
	packed    bool
}

var splitForms = [...]splitForm{
	{payloadAt: 9},                // GoldSrc
	{payloadAt: 10},               // old Source
	{payloadAt: 12},               // Source
	{payloadAt: 10, packed: true}, // old Source with bzip2
	{payloadAt: 12, packed: true}, // Source with bzip2
}

func fragmentID(fragment []byte) uint32 {
	return binary.LittleEndian.Uint32(fragment[len(splitHeader):])
}

// position returns total 0 for a fragment that is too short for this form.
func (f splitForm) position(fragment []byte) (index, total int) {
	switch {
	case len(fragment) < f.payloadAt:
		return 0, 0
	case f.payloadAt == idEnd+1:
		return int(fragment[idEnd] >> 4), int(fragment[idEnd] & 0x0F)
	}
	return int(fragment[idEnd+1]), int(fragment[idEnd])
}

// opens reports whether fragment reads as the first of a reply in this form.
func (f splitForm) opens(fragment []byte) bool {
	if index, total := f.position(fragment); index != 0 || total == 0 {
		return false
	}
	payload := fragment[f.payloadAt:]
	if f.packed {
		return fragmentID(fragment)&packedBit != 0 && len(payload) > packedHeader &&
			bytes.HasPrefix(payload[packedHeader:], []byte("BZh"))
	}
	return bytes.HasPrefix(payload, []byte(wholeHeader))
}

// An opening is a fragment that may be the first of a reply. Only the first shows the header's form. A later
// fragment can look like a first by chance, so an opening is believed only when all its fragments have come.
type opening struct {
	id    uint32
	form  splitForm
	total int
}

// An assembler joins the fragments that one server sends in answer to one query, over all its attempts.
type assembler struct {
	fragments [][]byte
	openings  []opening
}

// add keeps a fragment, and returns the reply that it completes, if any.
func (a *assembler) add(fragment []byte) (reply []byte, packed bool) {
	if len(fragment) <= idEnd || len(a.fragments) == maxFragments {
		return nil, false
	}
	a.fragments = append(a.fragments, fragment)
	id := fragmentID(fragment)
	for _, form := range splitForms {
		if form.opens(fragment) && len(a.openings) < maxOpenings {
			_, total := form.position(fragment)
			a.openings = append(a.openings, opening{id, form, total})
		}
	}
	for _, o := range a.openings {
		if o.id != id || o.total > len(a.fragments) {
			continue
		}
		if reply := a.join(o); reply != nil {
			a.fragments = slices.DeleteFunc(a.fragments, func(f []byte) bool { return fragmentID(f) == id })
			a.openings = slices.DeleteFunc(a.openings, func(o opening) bool { return o.id == id })
			return reply, o.form.packed
		}
	}
	return nil, false
}

// has reports whether fragment is a duplicate, which need not be held twice.
func (a *assembler) has(fragment []byte) bool {
	return slices.ContainsFunc(a.fragments, func(held []byte) bool { return bytes.Equal(held, fragment) })
}

func (a *assembler) join(o opening) []byte {
	parts := make([][]byte, o.total)
	for _, fragment := range a.fragments {
		index, total := o.form.position(fragment)
		if fragmentID(fragment) == o.id && total == o.total && index < total {
			parts[index] = fragment[o.form.payloadAt:]
		}
	}
	if slices.ContainsFunc(parts, func(part []byte) bool { return part == nil }) {
		return nil
	}
	return bytes.Join(parts, nil)
}

// unpack returns the reply inside a joined bzip2 payload, or nil if it is too large or does not match its header.
func unpack(packed []byte) []byte {
	header := reader{rest: packed}
	length, sum := header.uint32(), header.uint32()
	if length > maxReplyBytes {
		return nil
	}
	reply := make([]byte, length)
	_, err := io.ReadFull(bzip2.NewReader(bytes.NewReader(header.rest)), reply)
	if err != nil || crc32.ChecksumIEEE(reply) != sum {
		return nil
	}
	return reply
}
