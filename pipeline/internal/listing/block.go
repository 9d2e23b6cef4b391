package listing

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/pipeline/internal/judge"
	"github.com/rollcall-list/rollcall/snapshot"
)

const maxReasonBytes = 200

// An indexedBlock is a block with its place in the settings, and its pattern cut at each *.
type indexedBlock struct {
	*Block
	index   int
	pattern []string
}

type blockKey struct {
	prefix netip.Prefix
	port   uint16
}

type blocker struct {
	byAddress map[blockKey]*indexedBlock
	lengths   []int

	byName, byDescription []*indexedBlock
	// byCvar has the cvars' names in lower case.
	byCvar map[string][]*indexedBlock
	unread []string
}

func newBlocker(blocks []Block, unread []string) *blocker {
	b := &blocker{byAddress: map[blockKey]*indexedBlock{}, byCvar: map[string][]*indexedBlock{}, unread: unread}
	pattern := func(written string) []string { return strings.Split(judge.FoldName(written), "*") }
	for i := range blocks {
		switch block := (&indexedBlock{Block: &blocks[i], index: i}); {
		case block.Prefix.IsValid():
			key := blockKey{block.Prefix.Masked(), block.Port}
			b.byAddress[key] = preferLocal(b.byAddress[key], block)
			if !slices.Contains(b.lengths, block.Prefix.Bits()) {
				b.lengths = append(b.lengths, block.Prefix.Bits())
			}
		case block.Cvar != "":
			name, value, hasValue := strings.Cut(block.Cvar, "=")
			if name, block.pattern = judge.FoldName(name), pattern(value); !hasValue {
				block.pattern = pattern("*")
			}
			b.byCvar[name] = append(b.byCvar[name], block)
		case block.Description != "":
			block.pattern, b.byDescription = pattern(block.Description), append(b.byDescription, block)
		default:
			block.pattern, b.byName = pattern(block.Name), append(b.byName, block)
		}
	}
	return b
}

// preferLocal picks between two blocks of one server, either of which may be nil.
func preferLocal(first, second *indexedBlock) *indexedBlock {
	if first == nil || second != nil && first.Remote && !second.Remote {
		return second
	}
	return first
}

// barAddress returns nil unless a candidate's address is blocked.
func (b *blocker) barAddress(c *candidate) *bar {
	var found *indexedBlock
	for _, length := range b.lengths {
		prefix, _ := c.address.Addr().Prefix(length)
		found = preferLocal(found, b.byAddress[blockKey{prefix, c.address.Port()}])
		found = preferLocal(found, b.byAddress[blockKey{prefix, 0}])
	}
	if found == nil && c.before != nil && c.before.BlockedBy != "" && slices.Contains(b.unread, c.before.BlockedBy) {
		return &bar{reason: snapshot.ReasonBlocked, evidence: c.before.Evidence, list: c.before.BlockedBy}
	}
	return found.bar()
}

// barAnswer returns nil unless a server's name, description or one of its cvars is blocked.
func (b *blocker) barAnswer(answer *snapshot.Answer, cvars []snapshot.Cvar) *bar {
	found := preferLocal(findMatch(b.byName, answer.Name), findMatch(b.byDescription, answer.Description))
	for _, cvar := range cvars {
		found = preferLocal(found, b.findCvar(cvar))
	}
	return found.bar()
}

// findCvar returns the block of a cvar with its value, or nil.
func (b *blocker) findCvar(cvar snapshot.Cvar) *indexedBlock {
	if len(b.byCvar) == 0 {
		return nil
	}
	return findMatch(b.byCvar[strings.ToLower(cvar.Name)], cvar.Value)
}

func findMatch(blocks []*indexedBlock, text string) (found *indexedBlock) {
	if len(blocks) > 0 {
		text = judge.FoldName(text)
	}
	for _, block := range blocks {
		if matches(block.pattern, text) {
			found = preferLocal(found, block)
		}
	}
	return found
}

func matches(pattern []string, text string) bool {
	last := len(pattern) - 1
	if last == 0 {
		return text == pattern[0]
	}
	rest, ok := strings.CutPrefix(text, pattern[0])
	for _, piece := range pattern[1:last] {
		if !ok {
			break
		}
		_, rest, ok = strings.Cut(rest, piece)
	}
	return ok && strings.HasSuffix(rest, pattern[last])
}

// bar returns nil for a nil block.
func (block *indexedBlock) bar() *bar {
	if block == nil {
		return nil
	}
	by := "the operator"
	if block.Remote {
		by = "the list " + block.List
	}
	reason := strings.TrimRight(phrase.Cut(block.Reason, maxReasonBytes), ". ")
	return &bar{
		reason: snapshot.ReasonBlocked, evidence: fmt.Sprintf("It is blocked by %s: %s.", by, cmp.Or(reason, "no reason was given")),
		list: block.List, byOperator: !block.Remote, block: block,
	}
}
