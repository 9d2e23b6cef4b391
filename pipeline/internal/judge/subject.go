package judge

import (
	"net/netip"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A Subject is one server that answers today, or that answered an earlier crawl.
type Subject struct {
	Address netip.AddrPort
	// Seen is nil unless it answered today, and is not Excluded.
	Seen *observation.Server
	// Before is its entry in the last snapshot, or nil if it has answered no earlier crawl.
	Before      *snapshot.Server
	SeniorSince time.Time

	// Excluded is set if it stays out whatever the judge says: it is blocked, say, or runs another game.
	Excluded bool
	// Gone is set if it does not answer and is past its grace, or is Excluded.
	Gone bool
	// Exempt and Blocked are the operator's word on it, and Seeded is set if the operator named it.
	Exempt, Blocked, Seeded bool
}

// A dossier is the judge's own notes on one subject.
type dossier struct {
	Subject
	now time.Time
	// answer is today's, or else the remembered one, or nil.
	answer *snapshot.Answer
	name   string // folded
	// roster is the longest that it gave today, or nil. bots is how many of its players are known to be bots.
	roster *observation.Roster
	bots   int

	// What the last crawl left. lastVerdict is nil if it is too old to stand.
	lastSightings []snapshot.Sighting
	lastVerdict   *snapshot.Verdict

	findings findings
	// memory holds the roster's digest for the next crawl. moved is set if the digest is a new one.
	memory snapshot.Memory
	moved  bool
	// copying is set if today's answers show that it copies another server.
	// guessed is set too if lost packets may be why it is taken for the copy, and not the other.
	copying, guessed bool
	// conviction is nil unless one proof convicts it, or it is silent and its last verdict stands.
	conviction *conviction
}

func (d *dossier) open(s Subject, now time.Time) {
	d.Subject, d.now = s, now
	if before := s.Before; before != nil {
		d.answer, d.lastSightings = before.Answer, sightingsOf(before)
		if before.Fake != nil && before.Fake.Reason.IsFake() && !s.Exempt && now.Sub(before.Fake.ConfirmedAt) < evidenceLife {
			last := *before.Fake
			last.ConfirmedAt = order.NotAfter(last.ConfirmedAt, d.now)
			d.lastVerdict = &last
		}
	}
	if d.answered() {
		d.answer, d.roster, d.bots = &d.info().Answer, longestRoster(s.Seen), bots(s.Seen)
	}
	if d.answer != nil {
		d.name = FoldName(d.answer.Name)
	}
}

// sightingsOf also reads the first release's snapshots, which kept only a verdict's grounds.
func sightingsOf(s *snapshot.Server) (sightings []snapshot.Sighting) {
	if len(s.Memory.Sightings) > 0 || s.Fake == nil {
		return s.Memory.Sightings
	}
	// A verdict of that release never rests on a lack of life. In later ones, that ground is a sighting where it needs to be.
	if slices.Contains(s.Fake.Grounds, snapshot.SignalNoLife) {
		return nil
	}
	for _, code := range s.Fake.Grounds {
		sighting := snapshot.Sighting{Signal: snapshot.Signal{Code: code}, Since: s.Fake.ConfirmedAt, Seen: s.Fake.ConfirmedAt}
		if i := slices.IndexFunc(s.Signals, func(s snapshot.Signal) bool { return s.Code == code }); i >= 0 {
			sighting.Signal = s.Signals[i]
		}
		if s.Fake.Original.IsValid() {
			sighting.Other = s.Fake.Original.String()
		}
		sightings = append(sightings, sighting)
	}
	return sightings
}

func (d *dossier) answered() bool { return d.Seen.Answered() }

func (d *dossier) info() *observation.Info { return d.Seen.Info() }

// inCrowds reports whether a server counts among the ports of its host and the bearers of its name. One that is silent
// today counts as it was last time, so that lost packets neither break a farm up nor make one.
func (d *dossier) inCrowds() bool {
	return d.answered() || !d.Excluded && d.answer != nil && (d.lastVerdict != nil || d.Before.Reason == snapshot.ReasonOK)
}

// keptName reports whether a server has the name that it had in the last snapshot, apart from a clock in it.
func (d *dossier) keptName() bool {
	return d.Before != nil && d.Before.Answer != nil && sameButForClock(d.Before.Name, d.answer.Name)
}
