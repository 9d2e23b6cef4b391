package gate

import (
	"cmp"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

const maxReasonBytes = 200

// A Block keeps servers off the list: those at some addresses, which are then not even probed, or else those with a
// name, a description or a cvar. Set one of the four.
type Block struct {
	// Prefix holds the addresses. Port narrows them to one port, unless it is 0.
	Prefix netip.Prefix
	Port   uint16
	// HostKey is set if Prefix is what a host name resolves to. It is the key that a source gives for that name.
	HostKey string
	// Name is a pattern for a server's whole name, in any letter case, where * stands for any text.
	Name string
	// Description is such a pattern for its game description.
	Description string
	// Cvar is the name of a public cvar, alone or followed by = and such a pattern for its value.
	Cvar string

	// Reason is published.
	Reason string
}

// A blocker finds the block that applies to a server.
type blocker struct {
	byAddress             addressIndex[indexedBlock]
	byName, byDescription []indexedBlock
	// byCvar has the cvars' names in lower case.
	byCvar map[string][]indexedBlock
	// failing holds the lists whose earlier blocks stay.
	failing []failingList
}

type failingList struct {
	*BlockList
	// since is zero if it did not fail in the last crawl.
	since time.Time
}

type indexedBlock struct {
	*Block
	list *BlockList
	// pattern is the block's, in lower case and cut at each *.
	pattern []string
}

func (b *blocker) add(list *BlockList) {
	for i := range list.Blocks {
		switch block := (indexedBlock{Block: &list.Blocks[i], list: list}); {
		case block.Prefix.IsValid():
			b.byAddress.add(block.Prefix, block.Port, block)
		case block.Cvar != "":
			name, value, hasValue := strings.Cut(block.Cvar, "=")
			if !hasValue {
				value = "*"
			}
			if b.byCvar == nil {
				b.byCvar = map[string][]indexedBlock{}
			}
			b.byCvar[fold(name)] = append(b.byCvar[fold(name)], block.with(value))
		case block.Description != "":
			b.byDescription = append(b.byDescription, block.with(block.Description))
		default:
			b.byName = append(b.byName, block.with(block.Name))
		}
	}
}

func (block indexedBlock) with(pattern string) indexedBlock {
	block.pattern = strings.Split(fold(pattern), "*")
	return block
}

// fold drops a text's case, and the blanks and control characters that are put in front of a name to sort first.
func fold(text string) string {
	return strings.ToLower(strings.TrimFunc(text, func(r rune) bool { return r <= ' ' }))
}

// barAddress returns nil unless a server's address is blocked, today or by a list that has failed since.
func (b *blocker) barAddress(c *Candidate, spares func(indexedBlock, *Candidate) bool) *Bar {
	var found *Bar
	for block := range b.byAddress.matching(c.Address) {
		if spares(block, c) {
			continue
		}
		// The operator's own reason says more than a stranger's.
		if block.list.Kind != RemoteList {
			return block.bar()
		}
		if found == nil {
			found = block.bar()
		}
	}
	if found != nil {
		return found
	}
	if list := b.failingListOf(c.Before); list != nil {
		return list.bar(c.Before.BlockReason)
	}
	return nil
}

// failingListOf returns the list that blocked a server of the last snapshot, if that list fails today.
// The server's entry is then the only memory of the block.
func (b *blocker) failingListOf(s *snapshot.Server) *BlockList {
	for _, list := range b.failing {
		if s.BlockedBy != "" && mayHaveBeen(list.Name, list.since, s.BlockedBy) {
			return list.BlockList
		}
	}
	return nil
}

// barInfo returns nil unless a server's name, its description or one of its cvars is blocked.
func (b *blocker) barInfo(info snapshot.Info, cvars []snapshot.Cvar) *Bar {
	found := cmp.Or(findMatch(b.byName, info.Name), findMatch(b.byDescription, info.Description))
	for _, cvar := range cvars {
		found = cmp.Or(found, b.findCvar(cvar))
	}
	if found == nil {
		return nil
	}
	return found.bar()
}

// findCvar returns the block of a cvar with its value, or nil. A value is withheld only if a block matched it.
func (b *blocker) findCvar(cvar snapshot.Cvar) *indexedBlock {
	if len(b.byCvar) == 0 {
		return nil
	}
	blocks := b.byCvar[strings.ToLower(cvar.Name)]
	if cvar.Value == observation.Withheld && len(blocks) > 0 {
		return &blocks[0]
	}
	return findMatch(blocks, cvar.Value)
}

func findMatch(blocks []indexedBlock, text string) *indexedBlock {
	if len(blocks) > 0 {
		text = fold(text)
	}
	for i := range blocks {
		if matches(blocks[i].pattern, text) {
			return &blocks[i]
		}
	}
	return nil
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

func (block indexedBlock) bar() *Bar {
	bar := block.list.bar(block.Reason)
	bar.byCvar = block.Cvar != ""
	return bar
}

func (list *BlockList) bar(reason string) *Bar {
	by := "the operator"
	if list.Kind == RemoteList {
		by = "the list " + list.Name
	}
	reason = strings.TrimRight(phrase.Cut(strings.ToValidUTF8(reason, "\uFFFD"), maxReasonBytes), ". ")
	return &Bar{
		Reason:    snapshot.ReasonBlocked,
		Evidence:  fmt.Sprintf("It is blocked by %s: %s.", by, cmp.Or(reason, "no reason was given")),
		BlockedBy: list.Name, BlockReason: reason,
	}
}
