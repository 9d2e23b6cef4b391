package pipeline

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	historySpan   = 30 * day
	maxErrorBytes = 400
)

// annotate notes on each server what only the next crawl's guard needs.
func annotate(records []*record, harvests []harvest, now time.Time) {
	for _, r := range records {
		switch {
		case r.Reason == snapshot.ReasonOK:
			r.LastOK = now
		case r.blockedLocally:
			// The guard takes it off the baseline now, and must not do so again.
			r.LastOK = time.Time{}
		}
		for _, i := range r.namedBy {
			if r.Answer != nil && !harvests[i].isMemory {
				r.Sources = append(r.Sources, harvests[i].name)
			}
		}
	}
}

func (h harvest) publicError() string {
	return phrase.Cut(strings.ToValidUTF8(h.err.Error(), "\uFFFD"), maxErrorBytes)
}

// account says what each source was worth.
func account(harvests []harvest, records []*record, previous *snapshot.Snapshot, now time.Time) []snapshot.Source {
	failingSince := map[string]time.Time{}
	if previous != nil {
		for _, source := range previous.Sources {
			failingSince[source.Name] = notAfter(source.FailingSince, now)
		}
	}
	sources := make([]snapshot.Source, len(harvests))
	for i, h := range harvests {
		sources[i].Name = h.name
		if h.err != nil {
			sources[i].Error = h.publicError()
			sources[i].FailingSince = cmp.Or(failingSince[h.name], now)
		}
	}
	for _, r := range records {
		for _, i := range r.namedBy {
			sources[i].Gave++
			if r.Listed {
				sources[i].Listed++
			}
		}
		// The memory is the last harvest. That it knows an address takes nothing from the one source that names it.
		if len(r.namedBy) == 1 || len(r.namedBy) == 2 && harvests[r.namedBy[1]].isMemory {
			sources[r.namedBy[0]].Unique++
		}
	}
	return sources
}

func assemble(ordered []*record, sources []snapshot.Source, o *Options, now time.Time) *snapshot.Snapshot {
	next := &snapshot.Snapshot{
		Version: snapshot.Version, GeneratedAt: now, Lineage: now, Sequence: 1,
		Sources: sources,
		Servers: make([]snapshot.Server, len(ordered)),
	}
	point := snapshot.Point{At: now.Truncate(time.Second)}
	for i, r := range ordered {
		next.Servers[i] = r.Server
		if r.Listed {
			point.Listed++
			point.Players += r.Humans
		}
	}
	if o.Countries != nil {
		next.GeoCredit.Text, next.GeoCredit.URL = o.Countries.Credit()
	}
	if previous := o.Previous; previous != nil {
		next.Lineage, next.Sequence = cmp.Or(previous.Lineage, previous.GeneratedAt), previous.Sequence+1
		next.History = slices.DeleteFunc(slices.Clone(previous.History), func(p snapshot.Point) bool {
			return now.Sub(p.At) > historySpan || !p.At.Before(now.Truncate(time.Hour))
		})
	}
	next.History = append(next.History, point)
	return next
}
