package report

import (
	"cmp"

	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/snapshot"
)

// smallLoss is how many any list may lose, so that a community's three servers can restart in peace.
const smallLoss = 2

// Collapsed reports whether a count has fallen under ratio times its earlier size. The guards of crawl and publish share it.
func Collapsed(before, now int, ratio float64) bool {
	return before-now > smallLoss && float64(now) < ratio*float64(before)
}

// MainLoss returns the commonest reason among the servers that were listed on their own answer until this crawl, or
// else among all that are not. It is empty if there are none.
func MainLoss(s *snapshot.Snapshot) snapshot.Reason {
	all, lost := phrase.Tally{}, phrase.Tally{}
	for i := range s.Servers {
		if server := &s.Servers[i]; server.Reason != snapshot.ReasonOK {
			all[string(server.Reason)]++
			if server.Was == snapshot.ReasonOK && server.Since.Equal(s.GeneratedAt) {
				lost[string(server.Reason)]++
			}
		}
	}
	return snapshot.Reason(cmp.Or(lost.Commonest(), all.Commonest()))
}
