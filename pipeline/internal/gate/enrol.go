package gate

import (
	"slices"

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
		answeredOnce := before.Answered() && !before.LastSeen.IsZero()
		for _, sourceName := range before.Sources {
			// A source that fails removes nothing. Only an address that is long dead is let go.
			source, ok := failing[sourceName]
			if ok && (source.recent || answeredOnce && !r.longAgo(before.MissingSince)) {
				name(candidate(a), source.place)
			}
		}
		if answeredOnce {
			candidate(a).Before = before
		} else if _, named := places[a]; named || r.blocks.failingListOf(before) != nil {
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

// forget removes the history of the servers that have been missing for too long, and still are. It comes after the
// probe, so that a pause or a wrong clock forgets no server that runs.
func (r *Roll) forget(answered []Candidate) []Candidate {
	kept := answered[:0]
	for _, c := range answered {
		if r.longAgo(c.Before.MissingSince) && !c.Seen.Answered() && c.Witnessed == nil {
			if c.Before = withoutHistory(c.Before); len(c.Sources) == 0 && r.blocks.failingListOf(c.Before) == nil {
				continue
			}
		}
		kept = append(kept, c)
	}
	return kept
}

// withoutHistory keeps what matters of an address that never answered, or that is forgotten.
func withoutHistory(before *snapshot.Server) *snapshot.Server {
	if before.Answered() {
		return &snapshot.Server{BlockedBy: before.BlockedBy, BlockReason: before.BlockReason}
	}
	return before
}
