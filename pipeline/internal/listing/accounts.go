package listing

import (
	"cmp"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/pipeline/internal/gate"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// accountForSources says what each source was worth. The last snapshot counts as one, if it gives addresses.
func (c *crawl) accountForSources(servers []snapshot.Server) []snapshot.Source {
	failedSince := map[string]time.Time{}
	for _, last := range c.Previous.Sources {
		failedSince[last.Name] = last.FailingSince
	}
	accounts := make([]snapshot.Source, len(c.Sources))
	for n, source := range c.Sources {
		cause := cmp.Or(source.Error, source.Fault)
		accounts[n] = snapshot.Source{
			Name: source.Name, Gave: len(source.Addresses) + source.Skipped, Witness: source.Witness != nil,
			Error: cause, FailingSince: c.failingSince(cause, failedSince[source.Name]),
		}
	}
	memory := snapshot.Source{Name: observation.MemorySource}
	for i := range c.Answered {
		candidate, reason := &c.Answered[i], servers[i].Reason
		add := func(account *snapshot.Source, unique bool) {
			if reason.IsListed() {
				account.Listed++
			}
			if unique {
				account.Unique++
			}
		}
		for _, n := range candidate.Sources {
			add(&accounts[n], len(candidate.Sources) == 1)
		}
		if candidate.Before.Answered() {
			memory.Gave++
			add(&memory, len(candidate.Sources) == 0)
		}
		if word := candidate.Witnessed; reason == snapshot.ReasonWitnessed && word.Alone {
			accounts[word.Source].Witnessed++
		}
	}
	if c.Seen.Previous != nil && !c.OnlySeeds {
		accounts = append(accounts, memory)
	}
	return accounts
}

func (c *crawl) accountForBlockLists() []snapshot.BlockList {
	failedSince := map[string]time.Time{}
	for _, last := range c.Previous.BlockLists {
		failedSince[last.Name] = last.FailingSince
	}
	accounts := slices.Clone(c.Blocking)
	for i, list := range accounts {
		accounts[i].FailingSince = c.failingSince(list.Error, failedSince[list.Name])
	}
	return accounts
}

func (c *crawl) failingSince(cause string, last time.Time) time.Time {
	if cause == "" {
		return time.Time{}
	}
	return notAfter(cmp.Or(last, c.now), c.now)
}

// sourceNames gives only the first for an address that never answered, of which one source can name 250,000.
func (c *crawl) sourceNames(candidate *gate.Candidate, answered bool) (names []string) {
	if candidate.Waits {
		return candidate.Before.Sources
	}
	for _, n := range candidate.Sources {
		if names = append(names, c.Sources[n].Name); !answered {
			break
		}
	}
	return names
}
