package report

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/rollcall-list/rollcall/internal/phrase"
)

// A BlockEntry is one entry under block:, with the name of the block list that it stands for.
type BlockEntry struct {
	Label  string
	Remote bool
	List   string
}

// A blockCount is what one entry keeps out. unlisted counts those of its servers that were listed until now.
type blockCount struct {
	BlockEntry
	servers, unlisted int
}

func (r *Summary) countBlocks() []blockCount {
	counts, byList := make([]blockCount, len(r.Blocks)), map[string]*blockCount{}
	for i, entry := range r.Blocks {
		counts[i].BlockEntry, byList[entry.List] = entry, &counts[i]
	}
	wasListed := map[netip.AddrPort]bool{}
	for i := 0; r.Before != nil && len(counts) > 0 && i < len(r.Before.Servers); i++ {
		if s := &r.Before.Servers[i]; s.Listed {
			wasListed[s.Address] = true
		}
	}
	for i := range r.Next.Servers {
		if c := byList[r.Next.Servers[i].BlockedBy]; c != nil {
			if c.servers++; wasListed[r.Next.Servers[i].Address] {
				c.unlisted++
			}
		}
	}
	return counts
}

// Losses warns when the operator's own blocks take most of the list, or a filtered list loses most of its servers.
// Nothing refuses either, so a slip would pass unseen.
func (r *Summary) Losses() (warnings []error) {
	const mostNamed, smallLoss = 5, 2
	if r.Before == nil {
		return nil
	}
	counts := slices.DeleteFunc(r.countBlocks(), func(c blockCount) bool { return c.Remote || c.unlisted == 0 })
	slices.SortStableFunc(counts, func(a, b blockCount) int { return b.unlisted - a.unlisted })
	var widest []string
	unlisted := 0
	for _, c := range counts {
		if unlisted += c.unlisted; len(widest) < mostNamed {
			widest = append(widest, fmt.Sprintf("%s removes %d", c.Label, c.unlisted))
		}
	}
	if listed := countListed(r.Before); 2*unlisted > listed {
		warnings = append(warnings, fmt.Errorf("your own blocks remove %d of the %s that were listed: %s. "+
			"If that is a slip, mend the entry and crawl again; they keep their history",
			unlisted, phrase.Count(listed, "server"), strings.Join(widest, ", ")))
	}
	blame := ""
	if unlisted > 0 {
		blame = "; of the blocks, " + strings.Join(widest, ", ")
	}
	for _, name := range slices.Sorted(maps.Keys(r.Next.Lists)) {
		if was, is := r.Before.Lists[name], r.Next.Lists[name]; was-is > smallLoss && 2*is < was {
			warnings = append(warnings,
				fmt.Errorf("the list %s has lost most of its servers, from %d to %d%s", name, was, is, blame))
		}
	}
	return warnings
}
