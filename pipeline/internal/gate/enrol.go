package gate

import (
	"net/netip"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// An enrolment is the roll while it is being made.
type enrolment struct {
	*Roll
	places map[address.Packed]int
	seeds  int
	nobody *snapshot.Server
}

// enrol makes a candidate of each address that a source gives, and of each server that the last snapshot remembers.
func (r *Roll) enrol() {
	likely := len(r.Previous.Servers)
	for _, source := range r.Sources {
		likely = max(likely, len(source.Addresses))
	}
	r.Candidates = make([]Candidate, 0, likely)
	e := &enrolment{Roll: r, places: make(map[address.Packed]int, likely), nobody: &snapshot.Server{}}
	for n, source := range r.Sources {
		hostKeys := soleHostKeys(source.Hosts)
		for _, a := range source.Addresses {
			c := e.candidate(a.AddrPort())
			if key := hostKeys[c.Address]; len(c.Sources) == 0 {
				c.HostKey = key
			} else if key != c.HostKey {
				c.HostKey = ""
			}
			e.name(c, n)
		}
	}
	var moved []*snapshot.Server
	failing := r.failingSources()
	for i := range r.Previous.Servers {
		if before := &r.Previous.Servers[i]; r.hasMoved(before) {
			moved = append(moved, before)
		} else {
			e.recall(before, failing)
		}
	}
	e.followHostNames(moved)
	slices.SortFunc(r.Candidates, func(a, b Candidate) int { return a.Address.Compare(b.Address) })
}

// candidate returns the candidate at an IPv4 address, which it makes if need be. The pointer holds until the next call.
func (e *enrolment) candidate(at netip.AddrPort) *Candidate {
	a, _ := address.Pack(at)
	if _, ok := e.places[a]; !ok {
		e.places[a] = len(e.Candidates)
		e.Candidates = append(e.Candidates, Candidate{Address: at, Before: e.nobody})
	}
	return &e.Candidates[e.places[a]]
}

// name notes that a source gives a candidate.
func (e *enrolment) name(c *Candidate, source int) {
	if !slices.Contains(c.Sources, uint16(source)) {
		c.Sources, c.Origin = append(c.Sources, uint16(source)), max(c.Origin, e.Sources[source].Origin)
		if e.Sources[source].Origin == observation.OriginOperator {
			c.OwnSources++
		}
	}
	if c.Origin == observation.OriginOperator && c.SeedPlace == 0 {
		e.seeds++
		c.SeedPlace = e.seeds
	}
}

// recall joins an entry of the last snapshot to the candidate at its address.
func (e *enrolment) recall(before *snapshot.Server, failing map[string]failingSource) {
	a, ok := address.Pack(before.Address)
	if !ok {
		return
	}
	_, given := e.places[a]
	answeredOnce := before.Answered() && !before.LastSeen.IsZero()
	for _, name := range before.Sources {
		// A source that fails removes nothing. Only an address that is long dead is let go.
		if source, fails := failing[name]; fails && (source.recent || answeredOnce && !e.longAgo(before.MissingSince)) {
			c := e.candidate(before.Address)
			// If another URL of that host gives the server today, that is the one that gave it before.
			isNamesake := func(n uint16) bool { return namesakes(e.Sources[n].Name, name) }
			if !slices.ContainsFunc(c.Sources, isNamesake) {
				e.name(c, source.place)
			}
		}
	}
	if answeredOnce {
		c := e.candidate(before.Address)
		if c.Before = before; !given {
			c.HostKey = before.HostKey
			e.weighRemoval(c)
		} else if before.HostKey != c.HostKey && before.HostKey != snapshot.UnknownHostKey {
			c.HostKey = ""
		}
	} else if _, named := e.places[a]; named || e.blocks.failingListOf(before) != nil {
		e.candidate(before.Address).Before = withoutHistory(before)
	}
}

// A failingSource is one of today's sources that has failed.
type failingSource struct {
	place int
	// recent is set unless it has been failing for longer than ForgetAfter.
	recent bool
}

// failingSources returns, by the name of a source in the last snapshot, the failing source that it may be today.
func (r *Roll) failingSources() map[string]failingSource {
	failing, failedSince := map[string]failingSource{}, map[string]time.Time{}
	for _, last := range r.Previous.Sources {
		failedSince[last.Name] = last.FailingSince
	}
	for place, source := range r.Sources {
		if source.Error == "" {
			continue
		}
		since := failedSince[source.Name]
		failing[source.Name] = failingSource{place, !r.longAgo(since)}
		for _, last := range r.Previous.Sources {
			if _, known := failing[last.Name]; !known && mayHaveBeen(source.Name, since, last.Name) {
				failing[last.Name] = failing[source.Name]
			}
		}
	}
	return failing
}

// mayHaveBeen reports whether a source or block list that fails may have had another name in the last crawl.
// URLs of one host differ only in a number, which an edit of the settings can change. So one that was not failing
// under today's name may have been any of them.
func mayHaveBeen(name string, failingSince time.Time, earlierName string) bool {
	return name == earlierName || failingSince.IsZero() && namesakes(name, earlierName)
}

func namesakes(a, b string) bool { return phrase.WithoutNumber(a) == phrase.WithoutNumber(b) }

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
