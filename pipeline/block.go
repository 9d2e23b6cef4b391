package pipeline

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A Block keeps servers off the list: those at some addresses, which are then not even probed, or else those of a name.
type Block struct {
	// Prefix holds the addresses. A single one may be narrowed to a Port; 0 is every port.
	Prefix netip.Prefix
	Port   uint16
	// Name is a pattern for a server's whole name, in any letter case, where * stands for any text.
	Name string

	// Reason is published.
	Reason string
	// List is the published name of the list or host name that it came from, if reading that can fail.
	List string
	// Remote marks a stranger's word. The guard does not excuse what a remote block takes away.
	Remote bool
}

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
			b.patterns = append(b.patterns, namePattern{strings.Split(foldName(block.Name), "*"), block})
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

// applyToAddress bars r if its address is blocked, and reports whether it is.
func (b *blocker) applyToAddress(r *record) bool {
	var found *Block
	for _, length := range b.lengths {
		prefix, _ := r.Address.Addr().Prefix(length)
		found = preferLocal(found, b.byAddress[blockKey{prefix, r.Address.Port()}])
		found = preferLocal(found, b.byAddress[blockKey{prefix, 0}])
	}
	switch {
	case found != nil:
		found.apply(r)
	case r.before != nil && r.before.BlockedBy != "" && slices.Contains(b.unread, r.before.BlockedBy):
		r.bar(snapshot.ReasonBlocked, "%s", r.before.Evidence)
		r.BlockedBy = r.before.BlockedBy
	}
	return r.barred
}

// applyToName goes by the last name known, so that neither silence nor grace gets round a block.
func (b *blocker) applyToName(r *record) {
	if r.barred || r.Answer == nil || len(b.patterns) == 0 {
		return
	}
	name := foldName(r.Answer.Name)
	var found *Block
	for _, pattern := range b.patterns {
		if pattern.matches(name) {
			found = preferLocal(found, pattern.block)
		}
	}
	if found != nil {
		found.apply(r)
	}
}

func (block *Block) apply(r *record) {
	by := "the operator"
	if block.Remote {
		by = "the list " + block.List
	}
	reason := strings.TrimRight(phrase.Cut(block.Reason, maxReasonBytes), ". ")
	r.bar(snapshot.ReasonBlocked, "It is blocked by %s: %s.", by, cmp.Or(reason, "no reason was given"))
	r.BlockedBy, r.blockedLocally = block.List, !block.Remote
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

// foldName drops the case, and the blanks and control characters that are put in front to sort first.
func foldName(name string) string {
	return strings.ToLower(strings.TrimFunc(name, func(r rune) bool { return r <= ' ' }))
}
