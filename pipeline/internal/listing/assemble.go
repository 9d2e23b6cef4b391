package listing

import (
	"cmp"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

const maxAncestors = 100

// account says what each source was worth, and notes on each server that has answered which sources named it.
// The servers are in the order of the candidates.
func (c *crawl) account(servers []snapshot.Server) []snapshot.Source {
	failingSince := map[string]time.Time{}
	if c.previous != nil {
		for _, source := range c.previous.Sources {
			failingSince[source.Name] = order.NotAfter(source.FailingSince, c.now)
		}
	}
	// For each server: how many sources name it, and the last of them, counting from 1.
	type naming struct{ count, last int32 }
	var (
		namings  = make([]naming, len(servers))
		accounts = make([]snapshot.Source, len(c.sources))
	)
	for n, source := range c.sources {
		account, isMemory := &accounts[n], source.Name == observation.MemorySource
		account.Name, account.Error, account.Gave, account.Witness = source.Name, source.Error, source.Skipped, source.Witness != nil
		if source.Error != "" {
			account.FailingSince = cmp.Or(failingSince[source.Name], c.now)
		}
		for _, address := range source.Addresses {
			i := c.index(address.AddrPort())
			if namings[i].last == int32(n+1) {
				continue
			}
			account.Gave++
			if servers[i].Listed {
				account.Listed++
			}
			// That an address is remembered takes nothing from the one source that names it.
			if !isMemory || namings[i].count == 0 {
				namings[i] = naming{namings[i].count + 1, int32(n + 1)}
			}
			if !isMemory && servers[i].Answer != nil {
				servers[i].Sources = append(servers[i].Sources, source.Name)
			}
		}
	}
	for i, naming := range namings {
		if naming.count == 1 {
			accounts[naming.last-1].Unique++
		}
		if word := c.entries[i].witnessed; servers[i].Reason == snapshot.ReasonWitnessed && word.alone {
			accounts[word.source].Witnessed++
		}
	}
	return accounts
}

func (c *crawl) assemble(servers []snapshot.Server, sources []snapshot.Source) *snapshot.Snapshot {
	next := &snapshot.Snapshot{
		Version: snapshot.Version, GeneratedAt: c.now, Lineage: c.now, Sequence: 1,
		GeoCredit: c.geoCredit(), CvarsWanted: c.seen.CvarsWanted, Sources: sources, Servers: servers,
	}
	point := snapshot.Point{At: c.now.Truncate(time.Second)}
	for i := range servers {
		if servers[i].Listed {
			point.Listed++
			point.Players += servers[i].Humans
		}
	}
	next.History = c.history(point)
	if previous := c.previous; previous != nil {
		next.Lineage, next.Sequence = cmp.Or(previous.Lineage, previous.GeneratedAt), previous.Sequence+1
		next.Ancestors = slices.Concat(previous.Ancestors[max(len(previous.Ancestors)+1-maxAncestors, 0):], []time.Time{previous.GeneratedAt})
	}
	return next
}

// geoCredit names the database that the countries came from, as locate chooses it.
func (c *crawl) geoCredit() snapshot.Credit {
	switch {
	case c.Country != nil || !c.CountriesUnread:
		return c.GeoCredit
	case c.seen.HasCountries || c.previous == nil:
		return c.seen.GeoCredit
	}
	return c.previous.GeoCredit
}
