package listing

import (
	"cmp"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

const historySpan = 30 * day

// account says what each source was worth, and notes on each server that has answered which sources named it.
// The servers are in the order of the candidates.
func (r *Roll) account(servers []snapshot.Server, now time.Time) []snapshot.Source {
	failingSince := map[string]time.Time{}
	if r.previous != nil {
		for _, source := range r.previous.Sources {
			failingSince[source.Name] = notAfter(source.FailingSince, now)
		}
	}
	// For each server: how many sources name it, and the last of them, counting from 1.
	type naming struct{ count, last int32 }
	var (
		namings  = make([]naming, len(servers))
		accounts = make([]snapshot.Source, len(r.sources))
	)
	for n, source := range r.sources {
		account, isMemory := &accounts[n], source.Name == observation.MemorySource
		account.Name, account.Error = source.Name, source.Error
		if source.Error != "" {
			account.FailingSince = cmp.Or(failingSince[source.Name], now)
		}
		for _, address := range source.Addresses {
			i := r.index(address.AddrPort())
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
	for _, naming := range namings {
		if naming.count == 1 {
			accounts[naming.last-1].Unique++
		}
	}
	return accounts
}

func (r *Roll) assemble(servers []snapshot.Server, sources []snapshot.Source, now time.Time) *snapshot.Snapshot {
	next := &snapshot.Snapshot{
		Version: snapshot.Version, GeneratedAt: now, Lineage: now, Sequence: 1,
		GeoCredit: r.GeoCredit, Sources: sources, Servers: servers,
	}
	point := snapshot.Point{At: now.Truncate(time.Second)}
	for i := range servers {
		if servers[i].Listed {
			point.Listed++
			point.Players += servers[i].Humans
		}
	}
	if previous := r.previous; previous != nil {
		next.Lineage, next.Sequence = cmp.Or(previous.Lineage, previous.GeneratedAt), previous.Sequence+1
		next.History = slices.DeleteFunc(slices.Clone(previous.History), func(p snapshot.Point) bool {
			return now.Sub(p.At) > historySpan || !p.At.Before(now.Truncate(time.Hour))
		})
	}
	next.History = append(next.History, point)
	return next
}
