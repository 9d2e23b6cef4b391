package pipeline

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall-list/rollcall/a2s"
	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/pipeline/internal/listing"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
)

// A probe asks the servers of one crawl what its roll says is worth asking.
type probe struct {
	*Options
	roll      *listing.Roll
	nicknames *serials
}

// A visit collects one server's answers. One goroutine at a time has it.
type visit struct {
	observation.Server
	lastAnswer time.Time
}

func newProbe(o *Options, seen *observation.Observation) *probe {
	return &probe{Options: o, roll: listing.NewRoll(seen, o.settings()), nicknames: newSerials()}
}

// all asks every address that the gate lets through, and returns what each said, in order of address.
func (p *probe) all(ctx context.Context) ([]*observation.Server, error) {
	var visits []*visit
	for _, address := range p.roll.Admitted() {
		visits = append(visits, &visit{Server: observation.Server{Address: address}})
	}
	err := p.round(ctx, visits, func(v *visit) {
		if p.firstInfo(ctx, v) != nil && p.roll.WantsDetails(&v.Server) {
			p.firstDetails(ctx, v)
		}
	})
	if err == nil {
		err = p.secondLooks(ctx, visits)
	}
	return answersOf(visits), err
}

func answersOf(visits []*visit) []*observation.Server {
	servers := make([]*observation.Server, len(visits))
	for i, v := range visits {
		servers[i] = &v.Server
	}
	return servers
}

// secondLooks asks again where that can change a verdict. The waits grow, to outlast the caches of hosting firewalls.
func (p *probe) secondLooks(ctx context.Context, visits []*visit) error {
	for round, waits := range []time.Duration{1, 2, 2, 1} {
		var suspects []*visit
		for _, address := range p.roll.SecondLooks(answersOf(visits), p.Now(), round == 0) {
			i, _ := slices.BinarySearchFunc(visits, address, func(v *visit, a netip.AddrPort) int { return v.Address.Compare(a) })
			suspects = append(suspects, visits[i])
		}
		if len(suspects) == 0 {
			break
		}
		if err := p.round(ctx, suspects, func(v *visit) { p.lookAgain(ctx, v, waits*p.Fakes.RecheckAfter) }); err != nil {
			return err
		}
	}
	return nil
}

// round calls ask for each visit, in the bounded errgroup. Only the end of ctx is an error.
func (p *probe) round(ctx context.Context, visits []*visit, ask func(*visit)) error {
	var (
		group errgroup.Group
		mu    sync.Mutex
		done  int
	)
	group.SetLimit(p.Concurrency)
	p.Progress(0, len(visits))
	for _, v := range takeTurns(visits) {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			ask(v)
			mu.Lock()
			defer mu.Unlock()
			done++
			p.Progress(done, len(visits))
			return ctx.Err()
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// takeTurns deals out one port of each IP address at a time, so that a crowded one, which the host rate makes slow,
// cannot fill the errgroup. The crowded go first within a round, because they take the longest.
func takeTurns(visits []*visit) []*visit {
	hosts := order.GroupBy(visits, func(v *visit) netip.Addr { return v.Address.Addr() })
	slices.SortStableFunc(hosts, func(a, b []*visit) int { return len(b) - len(a) })
	dealt := make([]*visit, 0, len(visits))
	for round := 0; len(dealt) < len(visits); round++ {
		for _, ports := range hosts {
			if round >= len(ports) {
				break
			}
			dealt = append(dealt, ports[round])
		}
	}
	return dealt
}

// firstInfo returns nil if the server is silent.
func (p *probe) firstInfo(ctx context.Context, v *visit) *a2s.Info {
	info, roundTrip, err := p.Prober.Info(ctx, v.Address)
	if err != nil {
		if v.Banned = errors.Is(err, a2s.ErrBanned); !v.Banned && err.Error() != a2s.ErrNoReply.Error() {
			v.Fault = err.Error()
		}
		return nil
	}
	v.lastAnswer, v.RoundTrip = p.Now().UTC(), roundTrip
	v.Looks = []observation.Look{{At: v.lastAnswer, Info: newInfo(info)}}
	return info
}

func (p *probe) firstDetails(ctx context.Context, v *visit) a2s.Details {
	details := p.Prober.Details(ctx, v.Address, a2s.Ask{Players: v.Info().Players > 0, Rules: true})
	v.lastAnswer, v.Looks[0].Roster, v.Rules = p.Now(), newRoster(&details, p.nicknames), newRules(details.Rules, p.Cvars)
	return details
}

// lookAgain adds a look, if the server answers.
func (p *probe) lookAgain(ctx context.Context, v *visit, after time.Duration) {
	select {
	case <-time.After(min(after, v.lastAnswer.Add(after).Sub(p.Now()))):
	case <-ctx.Done():
		return
	}
	info, _, err := p.Prober.Info(ctx, v.Address)
	if err != nil {
		return
	}
	again := observation.Look{At: p.Now().UTC(), Info: newInfo(info)}
	if info.Players > 0 && !p.InfoOnly {
		details := p.Prober.Details(ctx, v.Address, a2s.Ask{Players: true})
		again.Roster = newRoster(&details, p.nicknames)
	}
	v.lastAnswer, v.Looks = p.Now(), append(v.Looks, again)
}
