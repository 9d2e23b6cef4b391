package judge

import (
	"cmp"
	"time"

	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/snapshot"
)

// bySeniority puts first the server that has answered longest without copying another. Known fakes are all equal, and last.
func bySeniority(a, b *dossier) int {
	if aIsFake, bIsFake := a.knownFake(), b.knownFake(); aIsFake || bIsFake {
		return order.TrueFirst(!aIsFake, !bIsFake)
	}
	return a.seniorSince().Compare(b.seniorSince())
}

// seniorSince leaves out the time that an exempt server spent as part of a farm. Nobody checked then whether it copies
// another, and exempting its host must not cost that other server its place.
func (d *dossier) seniorSince() time.Time {
	switch formerly := d.Exempt && d.Before != nil; {
	case formerly && d.Before.Reason == snapshot.ReasonFarm:
		return d.now
	case formerly && d.Before.Was == snapshot.ReasonFarm && d.Before.Since.After(d.SeniorSince):
		return d.Before.Since
	}
	return cmp.Or(d.SeniorSince, d.now)
}

// knownFake reports whether an earlier crawl found the server to be a copy, exempt or not, or convicted it of something
// that it has not mended.
func (d *dossier) knownFake() bool {
	if last, copied := d.lastCopy(); copied && (last.Guessed || d.Exempt) {
		return !last.Guessed && d.findings.has(last.Code)
	}
	return d.lastVerdict != nil && (d.lastVerdict.Reason == snapshot.ReasonFarm || len(d.findings.atLeast(weightSign)) > 0)
}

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

// faultsInAnswers counts hints and signs. It leaves out a silent handshake, and an earlier guess that the server is
// a copy, since lost packets can cause both.
func (d *dossier) faultsInAnswers() (faults int) {
	for _, f := range d.findings {
		if f.weight() >= weightHint && f.Code != snapshot.SignalNoHandshake && !d.earlierGuess(f) {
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
