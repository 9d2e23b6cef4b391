package judge

import (
	"cmp"
	"slices"

	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/snapshot"
)

// bySeniority puts first the server that has answered longest without copying another. Known fakes are all equal, and last.
func bySeniority(a, b *dossier) int {
	if aIsFake, bIsFake := a.knownFake(), b.knownFake(); aIsFake || bIsFake {
		return order.TrueFirst(!aIsFake, !bIsFake)
	}
	return cmp.Or(a.SeniorSince, a.now).Compare(cmp.Or(b.SeniorSince, b.now))
}

// knownFake reports whether an earlier crawl found the server to be a copy, exempt or not, or convicted it of something
// that it has not mended.
func (d *dossier) knownFake() bool {
	if d.lastVerdict == nil {
		return d.Exempt && d.findings.has(snapshot.SignalMirror, snapshot.SignalSameEngine) && !d.newlyCopying()
	}
	return d.lastVerdict.Reason == snapshot.ReasonFarm || slices.ContainsFunc(d.findings, func(f finding) bool { return f.weight() >= weightSign })
}

func (d *dossier) newlyCopying() bool { _, before := d.lastCopy(); return d.copying && !before }

// byLikelihood puts first the likelier original of two equally senior servers that answered. Queries cannot prove it.
// byFreshness compares what only a copied roster can show.
func (in *inquiry) byLikelihood(a, b *dossier, byFreshness func(a, b *dossier) int) int {
	return cmp.Or(
		order.TrueFirst(!a.namesOtherPort(), !b.namesOtherPort()),
		cmp.Compare(a.faultsInAnswers(), b.faultsInAnswers()),
		order.TrueFirst(a.keptName(), b.keptName()),
		byFreshness(a, b),
		order.TrueFirst(!a.silentToHandshake(), !b.silentToHandshake()),
		order.TrueFirst(a.Seeded, b.Seeded),
		cmp.Compare(len(in.hosts[a.Address.Addr()]), len(in.hosts[b.Address.Addr()])),
	)
}

// faultsInAnswers counts hints and signs, but not a silent handshake, which lost packets can cause.
func (d *dossier) faultsInAnswers() (faults int) {
	for _, f := range d.findings {
		if f.weight() >= weightHint && f.Code != snapshot.SignalNoHandshake {
			faults++
		}
	}
	return faults
}

// namesOtherPort is true of a relay that passes an answer on unchanged, and of an honest server behind NAT.
func (d *dossier) namesOtherPort() bool {
	port := d.info().GamePort
	return port != 0 && port != d.Address.Port()
}
