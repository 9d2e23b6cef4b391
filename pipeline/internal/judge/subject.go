package judge

import (
	"net/netip"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A Subject is one server that answers today, or that answered an earlier crawl.
type Subject struct {
	Address netip.AddrPort
	// Seen is nil unless it answered today as a server that the client can join, and is not blocked.
	Seen *observation.Server
	// Before is its entry in the last snapshot, or nil.
	Before      *snapshot.Server
	SeniorSince time.Time
	// Exempt and Blocked are the operator's word on it, and Seeded is set if the operator named it.
	Exempt, Blocked, Seeded bool
}

// A Ruling is what the judge makes of one subject.
type Ruling struct {
	// Fake is nil unless it is to be dropped.
	Fake    *snapshot.Verdict
	Signals []snapshot.Signal
	// Remarks is a sentence on the signals that lower its rank, and Faults is their number.
	Remarks string
	Faults  int
	// DoubtfulRoster is set if its roster is too odd to back its claim.
	DoubtfulRoster bool
	// LosesSeniority is set if it has copied a senior.
	LosesSeniority bool
}

// A dossier is the judge's own working copy of a subject.
type dossier struct {
	Subject
	foldedName string
	findings   findings
	Fake       *snapshot.Verdict
	demoted    bool
}

func (r *dossier) answered() bool              { return r.Seen.Answered() }
func (r *dossier) info() *observation.Info     { return r.Seen.Info() }
func (r *dossier) roster() *observation.Roster { return longestRoster(r.Seen) }
func (r *dossier) bots() int                   { return bots(r.Seen) }
func (r *dossier) claimedHumans() int          { return claimedHumans(r.Seen) }
func (r *dossier) known() bool                 { return r.Before != nil && !r.Before.LastSeen.IsZero() }

func (r *dossier) unchangedName() bool {
	return r.known() && r.Before.Answer != nil && r.Before.Name == r.info().Name
}

func open(subjects []Subject) []*dossier {
	all, dossiers := make([]dossier, len(subjects)), make([]*dossier, len(subjects))
	for i, s := range subjects {
		all[i].Subject, dossiers[i] = s, &all[i]
		if s.Seen != nil {
			all[i].foldedName = FoldName(s.Seen.Info().Name)
		}
	}
	return dossiers
}

// FoldName drops a name's case, and the blanks and control characters that are put in front of it to sort first.
func FoldName(name string) string {
	return strings.ToLower(strings.TrimFunc(name, func(r rune) bool { return r <= ' ' }))
}
