package crawl

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/web"
	"github.com/rollcall-list/rollcall/pipeline"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A blockCount is what one entry under block: keeps out.
type blockCount struct {
	config.Block
	// servers counts them all, and unlisted those that were listed until now.
	servers, unlisted int
	// widest is the line of a list that unlisted the most, if any.
	widest string
}

func (c blockCount) own() bool { return !web.IsURL(c.List) }

// label returns the entry as the operator wrote it.
func (c blockCount) label() string {
	switch {
	case c.List != "":
		return "list " + phrase.URL(c.List)
	case c.Name != "":
		return fmt.Sprintf("name %q", c.Name)
	case c.Description != "":
		return fmt.Sprintf("description %q", c.Description)
	case c.Cvar != "":
		return fmt.Sprintf("cvar %q", c.Cvar)
	}
	return c.Address
}

// countBlocks returns a count for each entry. blocks are those of all entries, in their order.
func countBlocks(entries []blockEntry, blocks []pipeline.Block, decision *pipeline.Decision, before *snapshot.Snapshot) []blockCount {
	if len(entries) == 0 {
		return nil
	}
	wasListed := map[netip.AddrPort]bool{}
	if before != nil {
		for i := range before.Servers {
			if before.Servers[i].Listed {
				wasListed[before.Servers[i].Address] = true
			}
		}
	}
	servers, unlisted := make([]int, len(blocks)), make([]int, len(blocks))
	for address, i := range decision.Blocked {
		if servers[i]++; wasListed[address] {
			unlisted[i]++
		}
	}
	// These stay blocked by a list that could not be read today.
	kept := map[string]int{}
	for i := range decision.Snapshot.Servers {
		s := &decision.Snapshot.Servers[i]
		if _, read := decision.Blocked[s.Address]; !read && s.BlockedBy != "" {
			kept[s.BlockedBy]++
		}
	}

	counts, first := make([]blockCount, len(entries)), 0
	for n, entry := range entries {
		c, most := blockCount{Block: entry.Block}, 0
		for i := first; i < first+len(entry.blocks); i++ {
			c.servers, c.unlisted = c.servers+servers[i], c.unlisted+unlisted[i]
			if entry.List != "" && unlisted[i] > most {
				c.widest, most = cmp.Or(blocks[i].Name, blocks[i].Prefix.String()), unlisted[i]
			}
		}
		for _, name := range slices.Compact(slices.Clone(entry.unread)) {
			c.servers += kept[name]
		}
		counts[n], first = c, first+len(entry.blocks)
	}
	return counts
}
