package a2s

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
)

// squares returns the reply that testdata/rules.packed holds.
func squares() []byte {
	var server fleet.Server
	for i := range 60 {
		server.Rules = append(server.Rules, [2]string{fmt.Sprint("cvar_", i), fmt.Sprint(i * i)})
	}
	return server.RulesReply()
}

func packedSquares() []byte { return must(os.ReadFile("testdata/rules.packed")) }

// everyForm returns squares in fragments of the given size.
func everyForm(size int) map[string][][]byte {
	return map[string][][]byte{
		"GoldSrc":                            fleet.Split(squares(), fleet.SplitGoldSrc, 7, size),
		"GoldSrc, with the id's top bit set": fleet.Split(squares(), fleet.SplitGoldSrc, packedBit|7, size),
		"Source, with bit 15 set":            fleet.Split(squares(), fleet.SplitSource, 0xE8CD, size),
		"old Source":                         fleet.Split(squares(), fleet.SplitOldSource, 7, size),
		"old Source with bzip2":              fleet.Split(packedSquares(), fleet.SplitOldSource, packedBit|7, size),
		"Source with bzip2":                  fleet.Split(packedSquares(), fleet.SplitSource, packedBit|7, size),
	}
}

func assemble(fragments [][]byte) []byte {
	var parts assembler
	for _, fragment := range fragments {
		if reply, packed := parts.add(fragment); packed {
			return unpack(reply)
		} else if reply != nil {
			return reply
		}
	}
	return nil
}

func TestFragmentsJoinInAnyOrderButNotWithAGap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		size := 60 + random.IntN(800)
		for form, fragments := range everyForm(size) {
			lost := fragments[random.IntN(len(fragments))]
			for range 3 {
				fragments = append(fragments, fragments[random.IntN(len(fragments))])
			}
			fragments = append(fragments, fleet.Split(squares(), fleet.SplitGoldSrc, 99, 400)[1])
			random.Shuffle(len(fragments), func(i, j int) { fragments[i], fragments[j] = fragments[j], fragments[i] })
			if !bytes.Equal(assemble(fragments), squares()) {
				t.Fatalf("%s in pieces of %d was not joined", form, size)
			}
			if assemble(slices.DeleteFunc(fragments, func(f []byte) bool { return bytes.Equal(f, lost) })) != nil {
				t.Fatalf("%s in pieces of %d was joined across a gap", form, size)
			}
		}
	}
}

func TestLaterFragmentThatLooksLikeAFirst(t *testing.T) {
	// The second fragment starts with the end of a name and a score of -1, which reads as old Source's first of 18.
	reply := []byte(wholeHeader + "D\x01\x00abcdefgh" + "\x00\xff\xff\xff\xff\x44\x00\x00\x42")
	fragments := fleet.Split(reply, fleet.SplitGoldSrc, 1, 15)
	equal(t, "reply", assemble([][]byte{fragments[1], fragments[0]}), reply)
}

func TestUnpackRefuses(t *testing.T) {
	lying, corrupt := fleet.Bomb(), packedSquares()
	binary.LittleEndian.PutUint32(lying, maxReplyBytes)
	corrupt[4]++
	for name, packed := range map[string][]byte{
		"a bomb": fleet.Bomb(), "a bomb that lies about its size": lying, "a wrong CRC": corrupt, "a cut stream": packedSquares()[:90],
	} {
		if reply := unpack(packed); reply != nil {
			t.Errorf("%s gave %d bytes", name, len(reply))
		}
	}
}

func FuzzAssemble(f *testing.F) {
	for _, fragments := range everyForm(len(squares())/2 + 1) {
		f.Add(fragments[0], fragments[len(fragments)-1], []byte{})
	}
	f.Fuzz(func(t *testing.T, a, b, c []byte) {
		if reply := assemble([][]byte{a, b, c}); len(reply) > max(maxReplyBytes, len(a)+len(b)+len(c)) {
			t.Errorf("the reply has %d bytes", len(reply))
		}
	})
}
