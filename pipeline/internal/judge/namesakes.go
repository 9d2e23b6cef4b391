package judge

import (
	"slices"

	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/snapshot"
)

// groupNamesakes returns the groups of many servers with one name, the most senior first in each.
func (in *inquiry) groupNamesakes(dossiers []*dossier) [][]*dossier {
	groups := order.GroupBy(order.Filter(dossiers, (*dossier).inCrowds), func(d *dossier) string { return d.name })
	groups = slices.DeleteFunc(groups, func(group []*dossier) bool { return len(group) < in.Namesakes })
	for _, group := range groups {
		slices.SortStableFunc(group, bySeniority)
		for _, d := range order.Filter(group, (*dossier).answered) {
			d.noteFact(snapshot.SignalSharedName, len(group), 0)
		}
	}
	return groups
}

// convictNamesakes drops the servers with signs among many of one name.
// Only servers at least as senior count against one, so that nobody can get it dropped by taking its name.
func (t *trial) convictNamesakes(group []*dossier) {
	var tally nameTally
	for start, end := 0, 0; start < len(group); start = end {
		for ; end < len(group) && bySeniority(group[start], group[end]) == 0; end++ {
			tally.add(group[end], t.signs(group[end]))
		}
		if !tally.damning(group[0].name, t.Namesakes) {
			continue
		}
		equals := order.Filter(group[start:end], (*dossier).answered)
		var spared *dossier
		if start == 0 && len(equals) > 0 {
			spared = t.standsOut(equals)
		}
		for _, d := range equals {
			if signs := t.signs(d); d != spared && len(signs) > 0 {
				if c := t.convict(d, snapshot.ReasonFake, slices.Insert(signs, 0, d.fact(snapshot.SignalSharedName, len(group), 0))...); c != nil {
					c.copied = group[0].SeniorSince.Before(d.SeniorSince)
				}
			}
		}
	}
}

// A nameTally counts the servers of one name that claim people, that have a sign, and that list too few of those they claim.
type nameTally struct{ populated, withSigns, hollow int }

func (n *nameTally) add(d *dossier, signs findings) {
	if len(signs) > 0 {
		n.withSigns++
	}
	if len(signs) > 0 || d.claimedHumans() > 0 {
		n.populated++
	}
	if signs.has(snapshot.SignalUnlistedPlayers) {
		n.hollow++
	}
}

func (n *nameTally) damning(name string, many int) bool {
	// So many servers have a default name that a few of them are always odd.
	if defaultName(name) {
		return n.hollow >= many && 2*n.hollow >= n.populated
	}
	return n.hollow >= many || n.withSigns >= many && 2*n.withSigns >= n.populated
}

// standsOut returns the one of equally senior servers that is likelier than all the others to be the original, or nil.
func (in *inquiry) standsOut(equals []*dossier) *dossier {
	likelier := func(a, b *dossier) int { return in.byLikelihood(a, b, func(_, _ *dossier) int { return 0 }) }
	best := slices.MinFunc(equals, likelier)
	if best.knownFake() || slices.ContainsFunc(equals, func(d *dossier) bool { return d != best && likelier(d, best) == 0 }) {
		return nil
	}
	return best
}
