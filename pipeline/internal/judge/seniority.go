package judge

import (
	"cmp"
	"time"

	"github.com/rollcall-list/rollcall/internal/order"
)

// bySeniority puts first the server that has been itself the longest. Known fakes are all equal, and last.
func bySeniority(a, b *dossier, now time.Time) int {
	aIsFake, bIsFake := a.standingVerdict(now) != nil, b.standingVerdict(now) != nil
	if aIsFake || bIsFake {
		return order.TrueFirst(!aIsFake, !bIsFake)
	}
	return cmp.Or(a.SeniorSince, now).Compare(cmp.Or(b.SeniorSince, now))
}

// loseSeniorityTo keeps a copier from using its age against the next server that it copies.
func (r *dossier) loseSeniorityTo(original *dossier, now time.Time) {
	if original.SeniorSince.Before(r.SeniorSince) {
		r.SeniorSince, r.demoted = now, true
	}
}

// byLikelihood puts first the likelier original of two equally senior servers. Queries cannot prove it.
func byLikelihood(a, b *dossier, hosts hostGroups, lagging map[*dossier]bool) int {
	return cmp.Or(
		order.TrueFirst(a.Exempt, b.Exempt),
		order.TrueFirst(!a.namesOtherPort(), !b.namesOtherPort()),
		cmp.Compare(len(a.findings.atLeast(weightHint)), len(b.findings.atLeast(weightHint))),
		order.TrueFirst(a.unchangedName(), b.unchangedName()),
		order.TrueFirst(!lagging[a], !lagging[b]),
		order.TrueFirst(a.Seen.Rules != nil, b.Seen.Rules != nil),
		order.TrueFirst(a.Seeded, b.Seeded),
		cmp.Compare(hosts.portsBeside(a), hosts.portsBeside(b)),
	)
}

// namesOtherPort is true of a relay that passes an answer on unchanged, and of an honest server behind NAT.
func (r *dossier) namesOtherPort() bool {
	port := r.info().GamePort
	return port != 0 && port != r.Address.Port()
}
