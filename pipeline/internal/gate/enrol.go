package gate

import (
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// enrol makes a candidate of each address that a source gives, and of each server that the last snapshot remembers.
func (r *Roll) enrol() {
	likely := len(r.Previous.Servers)
	for _, source := range r.Sources {
		likely = max(likely, len(source.Addresses))
	}
	r.Candidates = make([]Candidate, 0, likely)
	var (
		places = make(map[address.Packed]int, likely)
		nobody = &snapshot.Server{}
		seeds  int
	)
	candidate := func(a address.Packed) *Candidate {
		if _, ok := places[a]; !ok {
			places[a] = len(r.Candidates)
			r.Candidates = append(r.Candidates, Candidate{Address: a.AddrPort(), Before: nobody})
		}
		return &r.Candidates[places[a]]
	}
	name := func(c *Candidate, source int) {
		if !slices.Contains(c.Sources, uint16(source)) {
			c.Sources, c.Origin = append(c.Sources, uint16(source)), max(c.Origin, r.Sources[source].Origin)
		}
		if c.Origin == observation.OriginOperator && c.SeedPlace == 0 {
			seeds++
			c.SeedPlace = seeds
		}
	}
	for n, source := range r.Sources {
		for _, a := range source.Addresses {
			name(candidate(a), n)
		}
	}

	failing := r.failingSources()
	for i := range r.Previous.Servers {
		before := &r.Previous.Servers[i]
		a, ok := address.Pack(before.Address)
		if !ok {
			continue
		}
		remembered := r.remembers(before)
		for _, sourceName := range before.Sources {
			// A source that fails removes nothing. Only an address that is long dead is let go.
			if source, ok := failing[sourceName]; ok && (remembered || source.recent) {
				name(candidate(a), source.place)
			}
		}
		if remembered {
			candidate(a).Before = before
		} else if _, named := places[a]; named {
			candidate(a).Before = withoutHistory(before)
		}
	}
	slices.SortFunc(r.Candidates, func(a, b Candidate) int { return a.Address.Compare(b.Address) })
}

type failingSource struct {
	place int
	// recent is set unless it has been failing for longer than ForgetAfter.
	recent bool
}

func (r *Roll) failingSources() map[string]failingSource {
	failing := map[string]failingSource{}
	for place, source := range r.Sources {
		if source.Error != "" {
			failing[source.Name] = failingSource{place, true}
		}
	}
	for _, last := range r.Previous.Sources {
		if source, ok := failing[last.Name]; ok && r.longAgo(last.FailingSince) {
			failing[last.Name] = failingSource{source.place, false}
		}
	}
	return failing
}

// remembers reports whether a server of the last snapshot once answered, and has not been missing for too long.
func (r *Roll) remembers(before *snapshot.Server) bool {
	return before.Answered() && !before.LastSeen.IsZero() && !r.longAgo(before.MissingSince)
}

// longAgo reports whether ForgetAfter has passed since a time that is not zero. Nothing has while the clock is half a
// year from the last crawl's, which is more likely a wrong clock than a pause.
func (r *Roll) longAgo(since time.Time) bool {
	return !since.IsZero() && r.started.Sub(since) >= max(r.ForgetAfter, r.Grace) &&
		r.started.Sub(r.Previous.GeneratedAt).Abs() < 180*day
}

const day = 24 * time.Hour

// withoutHistory keeps what matters of an address that never answered, or that is forgotten.
func withoutHistory(before *snapshot.Server) *snapshot.Server {
	if before.Answered() {
		return &snapshot.Server{BlockedBy: before.BlockedBy, BlockReason: before.BlockReason}
	}
	return before
}
