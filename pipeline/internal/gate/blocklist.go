package gate

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A BlockList is blocks that come from one place.
type BlockList struct {
	// Name is published, and stays the same from crawl to crawl. No two lists share one.
	Name   string
	Kind   BlockListKind
	Blocks []Block
	// Err says why the list was not read whole. It is published. The Blocks apply all the same, and what the list
	// blocked last time stays blocked.
	Err error
	// Fault says which of its host names could not be looked up. It is published, and keeps no block.
	Fault error
}

// A BlockListKind says where a [BlockList] comes from.
type BlockListKind int

// The kinds.
const (
	// ConfigEntry is one entry of the configuration, which cannot fail.
	ConfigEntry BlockListKind = iota
	// OwnList is the operator's own file, or an entry that blocks a host name.
	OwnList
	// RemoteList is a stranger's. It is not accepted if it turns empty or far too wide.
	RemoteList
)

// acceptBlockLists indexes the operator's own blocks, and then the remote lists that look sound.
func (r *Roll) acceptBlockLists() {
	r.blocks = &blocker{}
	own := &blocker{}
	for i := range r.BlockLists {
		if list := &r.BlockLists[i]; list.Kind != RemoteList {
			own.add(list)
			r.accept(*list)
		}
	}
	for _, list := range r.BlockLists {
		if list.Kind != RemoteList {
			continue
		}
		if err := r.distrust(&list, own); err != nil && !r.Force {
			list.Blocks, list.Err = nil, fmt.Errorf("%w; if that is meant, crawl once with --force", err)
		}
		r.accept(list)
	}
}

func (r *Roll) accept(list BlockList) {
	r.blocks.add(&list)
	account := snapshot.BlockList{
		Name: list.Name, Entries: len(list.Blocks), Error: observation.ErrorText(cmp.Or(list.Err, list.Fault)),
	}
	if last := r.lastAccount(&list); list.Err != nil {
		account.Entries = max(account.Entries, last.Entries)
		r.blocks.failing = append(r.blocks.failing, failingList{&list, last.FailingSince})
		r.Warnings = append(r.Warnings,
			fmt.Errorf("block %s: %w; what it blocked last time stays blocked", list.Name, list.Err))
	}
	if list.Fault != nil {
		r.Warnings = append(r.Warnings, fmt.Errorf("block %s: %w", list.Name, list.Fault))
	}
	if list.Kind != ConfigEntry {
		r.Blocking = append(r.Blocking, account)
	}
}

// distrust returns an error if a remote list has more likely broken than changed.
func (r *Roll) distrust(list *BlockList, own *blocker) error {
	const mostRemoved = 5
	if list.Err == nil && len(list.Blocks) == 0 && r.lastAccount(list).Entries > 0 {
		return errors.New("it has no entry, where it had some")
	}
	alone := &blocker{}
	alone.add(list)
	listed, removed := 0, 0
	for i := range r.Previous.Servers {
		if s := &r.Previous.Servers[i]; s.Listed {
			if listed++; alone.covers(s) && !own.covers(s) {
				removed++
			}
		}
	}
	if removed > mostRemoved && 5*removed > listed || 2*removed > listed {
		return fmt.Errorf("it would remove %d of the %d listed servers", removed, listed)
	}
	return nil
}

// covers reports whether a server of the last snapshot is blocked, if it answers as it did then.
func (b *blocker) covers(s *snapshot.Server) bool {
	for range b.byAddress.matching(s.Address) {
		return true
	}
	return s.Answered() && b.barInfo(s.Info, s.Answer.Cvars) != nil
}

// lastAccount returns what the last snapshot says of a list, or nothing.
func (r *Roll) lastAccount(list *BlockList) snapshot.BlockList {
	for _, last := range r.Previous.BlockLists {
		if last.Name == list.Name {
			return last
		}
	}
	return snapshot.BlockList{}
}
