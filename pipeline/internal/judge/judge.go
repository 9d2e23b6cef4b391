// Package judge tells fakes from honest servers. It turns today's answers, and the signals that the last crawl
// remembered, into rulings. It changes nothing that it is given, and uses no network, disk or clock.
//
// Dropping an honest server is the worst error. So a verdict takes a proof or two signals that agree, and a signal that
// a cache, a map change or a lost packet can produce counts only once a later crawl has confirmed it. Signals are
// remembered and verdicts are worked out anew, so a changed threshold acts at once. docs/fakes.md explains the rules.
package judge

import (
	"net/netip"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/snapshot"
)

// Thresholds are pipeline.Thresholds, which documents them.
type Thresholds struct {
	FarmPorts, CrowdedPorts, Namesakes, MaxSlots int
	MirrorLag, RecheckAfter                      time.Duration
}

const (
	// evidenceLife is how long a signal or a verdict stands while nothing confirms or refutes it.
	evidenceLife = 24 * time.Hour
	// confirmAfter is how much later a crawl must be to confirm a signal. No cache or map change lasts that long.
	confirmAfter = 10 * time.Minute
)

// A Result is the outcome of judging one crawl.
type Result struct {
	// Rulings are in the order of the subjects.
	Rulings    []Ruling
	Handshakes HandshakeTally
}

// A Ruling is what the judge makes of one subject.
type Ruling struct {
	// Fake is nil unless it is to be dropped.
	Fake    *snapshot.Verdict
	Signals []snapshot.Signal
	// Remarks is a sentence on the signals that speak against it.
	Remarks string

	// The next four decide its rank, and are zero for an exempt server. Faults counts its hints and signs.
	Faults int
	// OddRoster is set if its roster is too odd to back its claim.
	OddRoster bool
	// Doubted is set while it waits for a later crawl to confirm or clear its signs.
	Doubted bool
	// Unjoinable is set if it answers queries but not the handshake.
	Unjoinable bool

	// LosesSeniority is set if it has copied another server.
	LosesSeniority bool
	// Memory holds its sightings and its roster's digest, for the next crawl.
	Memory snapshot.Memory
}

// Judge rules on the subjects, which must be in order of address.
func Judge(subjects []Subject, t *Thresholds, now time.Time) Result {
	in := investigate(subjects, t, now)
	confirmed, suspected := in.try(true), in.try(false)
	result := Result{Rulings: make([]Ruling, len(subjects)), Handshakes: in.handshakes}
	for i, d := range in.all {
		result.Rulings[i] = d.ruling(confirmed.convictions[d], suspected.convictions[d] != nil)
	}
	return result
}

// ConvictedByInfo returns the servers that A2S_INFO alone convicts. Nothing else that they could answer changes a ruling.
func ConvictedByInfo(subjects []Subject, t *Thresholds, now time.Time) map[netip.AddrPort]bool {
	convicted := map[netip.AddrPort]bool{}
	for _, d := range openInquiry(subjects, t, now).all {
		if d.answered() && d.conviction != nil {
			convicted[d.Address] = true
		}
	}
	return convicted
}

// An inquiry is the evidence of one crawl.
type inquiry struct {
	*Thresholds
	now time.Time
	// all are in order of address. hosts and namesakes hold those that count as part of a crowd.
	all       []*dossier
	hosts     map[netip.Addr][]*dossier
	namesakes [][]*dossier

	handshakes HandshakeTally
	// ties are the servers of which only likelihood could say which is the original.
	ties []*dossier
}

// openInquiry gives the verdicts that need only A2S_INFO, and upholds those on servers that did not answer.
func openInquiry(subjects []Subject, t *Thresholds, now time.Time) *inquiry {
	in := &inquiry{Thresholds: t, now: now, all: make([]*dossier, len(subjects)), hosts: make(map[netip.Addr][]*dossier, len(subjects))}
	dossiers := make([]dossier, len(subjects))
	for i, subject := range subjects {
		d := &dossiers[i]
		d.open(subject, now)
		in.all[i] = d
		if d.answered() {
			d.examineInfo(t)
			d.convictOnProof(snapshot.ReasonImpossible, snapshot.SignalImpossibleCount)
		} else if d.lastVerdict != nil {
			d.conviction = &conviction{verdict: d.lastVerdict}
		}
		if d.inCrowds() {
			in.hosts[d.Address.Addr()] = append(in.hosts[d.Address.Addr()], d)
		}
	}
	for _, ports := range in.hosts {
		in.convictLargeFarm(ports)
	}
	return in
}

// investigate finds every signal, and gives the verdicts that a single proof decides.
func investigate(subjects []Subject, t *Thresholds, now time.Time) *inquiry {
	in := openInquiry(subjects, t, now)
	open := order.Filter(in.all, func(d *dossier) bool { return !d.answered() || d.conviction == nil })
	in.handshakes = tallyHandshakes(open)
	for _, d := range open {
		d.examineRoster()
		d.examineLooks()
		d.examineHandshakes(in.handshakes)
		d.convictOnProof(snapshot.ReasonImpossible, snapshot.SignalImpossibleCount)
		d.convictOnProof(snapshot.ReasonRedirect, snapshot.SignalRedirect)
	}
	in.convictMirrors(open)
	for _, ports := range in.hosts {
		in.examineHost(ports)
	}
	in.namesakes = in.groupNamesakes(open)
	return in
}

// find returns nil for an address that is no subject.
func (in *inquiry) find(address netip.AddrPort) *dossier {
	i, found := slices.BinarySearchFunc(in.all, address, func(d *dossier, a netip.AddrPort) int { return d.Address.Compare(a) })
	if !found {
		return nil
	}
	return in.all[i]
}
