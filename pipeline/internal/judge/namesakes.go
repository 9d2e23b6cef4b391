package judge

import (
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/snapshot"
)

// groupByName returns the groups of many servers with one name.
func groupByName(candidates []*dossier, t *Thresholds) [][]*dossier {
	groups := order.GroupBy(candidates, func(r *dossier) string { return r.foldedName })
	return slices.DeleteFunc(groups, func(group []*dossier) bool { return len(group) < t.Namesakes })
}

// judgeNamesakes drops the marked servers among many of one name.
// Only servers at least as senior count against one, so that nobody can get it dropped by taking its name.
func judgeNamesakes(candidates []*dossier, hosts hostGroups, t *Thresholds, now time.Time) {
	for _, group := range groupByName(candidates, t) {
		shared := found(weightCircumstance, snapshot.SignalSharedName, len(group), 0, "is one of %d servers with this name, many of which look fake", len(group))
		for _, r := range group {
			r.note(shared)
		}
		slices.SortStableFunc(group, func(a, b *dossier) int { return bySeniority(a, b, now) })

		var tally nameTally
		for start, end := 0, 0; start < len(group); start = end {
			for end < len(group) && bySeniority(group[start], group[end], now) == 0 {
				tally.add(group[end])
				end++
			}
			if !tally.damning(group[0].foldedName, t) {
				continue
			}
			equals := group[start:end]
			var spared *dossier
			if start == 0 {
				spared = standsOut(equals, hosts, now)
			}
			for _, r := range equals {
				if signs := r.signs(); r != spared && len(signs) > 0 && r.convict(snapshot.ReasonFake, now, slices.Insert(signs, 0, shared)...) {
					r.loseSeniorityTo(group[0], now)
				}
			}
		}
	}
}

type nameTally struct{ populated, marked, hollow int }

func (n *nameTally) add(r *dossier) {
	isMarked := len(r.signs()) > 0
	if isMarked {
		n.marked++
	}
	if isMarked || r.claimedHumans() > 0 {
		n.populated++
	}
	if r.findings.get(snapshot.SignalUnlistedPlayers).present {
		n.hollow++
	}
}

func (n *nameTally) damning(name string, t *Thresholds) bool {
	if defaultName(name) {
		return n.hollow >= t.Namesakes && 2*n.hollow >= n.populated
	}
	return n.hollow >= t.Namesakes || n.marked >= t.Namesakes && 2*n.marked >= n.populated
}

// defaultName knows the names that servers have before anyone names them. So many share them that a few are always odd.
func defaultName(name string) bool {
	switch name {
	case "", "half-life", "half-life dedicated server", "counter-strike", "counter-strike 1.6", "counter-strike 1.6 server",
		"counter-strike server", "cs 1.6 server", "cs server", "rehlds server", "hlds", "server":
		return true
	}
	return false
}

// standsOut returns the one of equally senior servers that is likelier than all the others to be the original, or nil.
func standsOut(equals []*dossier, hosts hostGroups, now time.Time) *dossier {
	likelier := func(a, b *dossier) int { return byLikelihood(a, b, hosts, nil) }
	best := slices.MinFunc(equals, likelier)
	if best.standingVerdict(now) != nil || slices.ContainsFunc(equals, func(r *dossier) bool { return r != best && likelier(r, best) == 0 }) {
		return nil
	}
	return best
}
