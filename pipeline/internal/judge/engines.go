package judge

import (
	"slices"

	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/snapshot"
)

// details are what two addresses of one server have in common.
type details struct {
	name, mapName        string
	players, bots, slots int
}

func (d *dossier) details() details {
	return details{d.name, d.answer.Map, d.answer.Players, d.answer.Bots, d.answer.MaxPlayers}
}

// findSameEngines finds servers that answer on several addresses: with one challenge or one Steam id, and equal details.
func (in *inquiry) findSameEngines(contenders []*dossier) (copies []copying) {
	isCopy := map[*dossier]bool{}
	for _, identity := range []func(*dossier) uint64{func(d *dossier) uint64 { return uint64(d.challenge()) }, (*dossier).steamID} {
		for _, sharers := range order.GroupBy(order.Filter(contenders, func(d *dossier) bool { return identity(d) != 0 && !isCopy[d] }), identity) {
			if len(sharers) == 1 {
				continue
			}
			groups := order.GroupBy(sharers, (*dossier).details)
			for _, group := range groups {
				// A protective gateway gives all its customers one challenge, and those who have not named their servers look alike.
				if len(groups) > 1 && defaultName(group[0].name) {
					continue
				}
				slices.SortFunc(group, in.precedence(nil))
				for _, d := range order.Filter(group[1:], func(d *dossier) bool { return !contradict(d, group[0]) }) {
					isCopy[d] = true
					copies = append(copies, copying{mirror: d, original: group[0], signal: snapshot.Signal{Code: snapshot.SignalSameEngine, Count: len(group)}})
				}
			}
		}
	}
	return copies
}

// contradict reports whether two servers that look like one have different Steam logons or different people.
func contradict(a, b *dossier) bool {
	if a.steamID() != 0 && b.steamID() != 0 && a.steamID() != b.steamID() {
		return true
	}
	if a.roster == nil || b.roster == nil || a.people() <= 0 || b.people() <= 0 {
		return false
	}
	return len(matches(a.roster, b.roster, evidenceLife)) <= a.bots
}

// otherEngines reports whether the answers show two servers. A handshake that was lost shows nothing.
func otherEngines(a, b *dossier) bool {
	sameID := a.steamID() != 0 && a.steamID() == b.steamID()
	return a.details() != b.details() || contradict(a, b) || !sameID && a.challenge() != 0 && b.challenge() != 0 && a.challenge() != b.challenge()
}
