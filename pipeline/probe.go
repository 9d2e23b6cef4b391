package pipeline

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall-list/rollcall/a2s"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/rules"
)

// Of a server's rules, only this much is kept while the crawl goes on.
const (
	maxKeptCvars     = 32
	maxKeptCvarBytes = 64
)

// probe takes a first look at every address that the gate let through.
func probe(ctx context.Context, records []*record, o *Options) error {
	admitted := slices.DeleteFunc(slices.Clone(records), func(r *record) bool { return r.barred })
	return visit(ctx, admitted, o, func(r *record) {
		if firstInfo(ctx, r, o) && r.fit && !o.InfoOnly {
			firstDetails(ctx, r, o)
		}
	})
}

// visit calls ask for each record, in the bounded errgroup. Only the end of ctx is an error.
func visit(ctx context.Context, records []*record, o *Options, ask func(*record)) error {
	var (
		group errgroup.Group
		mu    sync.Mutex
		done  int
	)
	group.SetLimit(o.Concurrency)
	o.Progress(0, len(records))
	for _, r := range takeTurns(records) {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			ask(r)
			mu.Lock()
			defer mu.Unlock()
			done++
			o.Progress(done, len(records))
			return ctx.Err()
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// takeTurns deals out one port of each IP address at a time, so that a crowded one, which the host rate makes slow,
// cannot fill the errgroup. The crowded go first within a round, because they take the longest.
func takeTurns(records []*record) []*record {
	hosts := groupBy(records, func(r *record) netip.Addr { return r.Address.Addr() })
	slices.SortStableFunc(hosts, func(a, b []*record) int { return len(b) - len(a) })
	dealt := make([]*record, 0, len(records))
	for round := 0; len(dealt) < len(records); round++ {
		for _, ports := range hosts {
			if round >= len(ports) {
				break
			}
			dealt = append(dealt, ports[round])
		}
	}
	return dealt
}

// groupBy keeps the order of records, between groups and within them.
func groupBy[K comparable](records []*record, key func(*record) K) (groups [][]*record) {
	index := make(map[K]int, len(records))
	groups = make([][]*record, 0, len(records))
	for at, r := range records {
		k := key(r)
		if i, ok := index[k]; ok {
			groups[i] = append(groups[i], r)
		} else {
			// Most groups stay this small, and need no slice of their own.
			index[k], groups = len(groups), append(groups, records[at:at+1:at+1])
		}
	}
	return groups
}

// firstInfo reports whether the server is there.
func firstInfo(ctx context.Context, r *record, o *Options) bool {
	info, roundTrip, err := o.Prober.Info(ctx, r.Address)
	if err != nil {
		r.silence = err
		return false
	}
	r.looks, r.roundTrip = []look{{at: o.Now(), info: info}}, roundTrip
	reason, _ := unfit(info)
	r.fit, r.foldedName = reason == "", foldName(info.Name)
	return true
}

func firstDetails(ctx context.Context, r *record, o *Options) a2s.Details {
	details := o.Prober.Details(ctx, r.Address, a2s.Ask{Players: r.info().Players > 0, Rules: true})
	r.looks[0].at, r.looks[0].roster = o.Now(), newRoster(details)
	if details.Rules != nil {
		r.cvars = modeCvars(details.Rules, o.Cvars)
	}
	return details
}

func modeCvars(all []a2s.Rule, wanted *rules.Cvars) map[string]string {
	kept := map[string]string{}
	if wanted == nil {
		return kept
	}
	for _, rule := range all {
		if len(kept) < maxKeptCvars && len(rule.Name) <= maxKeptCvarBytes && wanted.Wants(rule.Name) {
			kept[strings.Clone(rule.Name)] = strings.Clone(phrase.Cut(rule.Value, maxKeptCvarBytes))
		}
	}
	return kept
}
