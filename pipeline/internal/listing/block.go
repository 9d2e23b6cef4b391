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

type blockKey struct {
	prefix netip.Prefix
	port   uint16
}

type namePattern struct {
	pieces []string
	block  *Block
}

type blocker struct {
	byAddress map[blockKey]*Block
	lengths   []int
	patterns  []namePattern
	unread    []string
}

func newBlocker(blocks []Block, unread []string) *blocker {
	b := &blocker{byAddress: map[blockKey]*Block{}, unread: unread}
	for i := range blocks {
		block := &blocks[i]
		if !block.Prefix.IsValid() {
			b.patterns = append(b.patterns, namePattern{strings.Split(judge.FoldName(block.Name), "*"), block})
			continue
		}
		key := blockKey{block.Prefix.Masked(), block.Port}
		b.byAddress[key] = preferLocal(b.byAddress[key], block)
		if !slices.Contains(b.lengths, block.Prefix.Bits()) {
			b.lengths = append(b.lengths, block.Prefix.Bits())
		}
	}
	return b
}

// preferLocal picks between two blocks of one server, either of which may be nil.
func preferLocal(first, second *Block) *Block {
	if first == nil || second != nil && first.Remote && !second.Remote {
		return second
	}
	return first
}

// barAddress returns nil unless a candidate's address is blocked.
func (b *blocker) barAddress(c *candidate) *bar {
	var found *Block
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

// barAnswer is given the last answer known, so that neither silence nor grace gets round a block.
func (b *blocker) barAnswer(answer *snapshot.Answer) *bar {
	if len(b.patterns) == 0 {
		return nil
	}
	name := judge.FoldName(answer.Name)
	var found *Block
	for _, pattern := range b.patterns {
		if pattern.matches(name) {
			found = preferLocal(found, pattern.block)
		}
	}
	return found.bar()
}

// bar returns nil for a nil block.
func (block *Block) bar() *bar {
	if block == nil {
		return nil
	}
	by := "the operator"
	if block.Remote {
		by = "the list " + block.List
	}
	reason := strings.TrimRight(phrase.Cut(block.Reason, maxReasonBytes), ". ")
	return &bar{snapshot.ReasonBlocked, fmt.Sprintf("It is blocked by %s: %s.", by, cmp.Or(reason, "no reason was given")), block.List, !block.Remote}
}

func (p namePattern) matches(name string) bool {
	last := len(p.pieces) - 1
	if last == 0 {
		return name == p.pieces[0]
	}
	rest, ok := strings.CutPrefix(name, p.pieces[0])
	for _, piece := range p.pieces[1:last] {
		if !ok {
			break
		}
		_, rest, ok = strings.Cut(rest, piece)
	}
	return ok && strings.HasSuffix(rest, p.pieces[last])
}
