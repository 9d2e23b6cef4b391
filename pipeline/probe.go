package pipeline

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall-list/rollcall/a2s"
	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/pipeline/internal/judge"
	"github.com/rollcall-list/rollcall/pipeline/internal/listing"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
)

// A Prober asks servers. [*a2s.Client] is one. It must be safe for concurrent use, and return soon after ctx ends.
//
// If it also has the client's Handshake method, servers are sent the first step of joining. If it has the client's Sent
// method, datagrams are counted.
type Prober interface {
	Info(ctx context.Context, server netip.AddrPort) (*a2s.Info, time.Duration, error)
	Details(ctx context.Context, server netip.AddrPort, ask a2s.Ask) a2s.Details
}

type handshaker interface {
	Handshake(ctx context.Context, server netip.AddrPort) (*a2s.Handshake, error)
}

// secondLookRounds is enough to see a name change twice, and to see a redirect again after one lost datagram.
const secondLookRounds = 2

// A probe asks the servers of one crawl what its roll says is worth asking.
type probe struct {
	*Options
	roll                  *listing.Roll
	nicknames, challenges *serials
	seed                  uint64
	sentBefore            int
}

// A visit collects one server's answers. One goroutine at a time has it.
type visit struct {
	observation.Server
	turn      listing.Turn
	mayBeFarm bool
	// lookedAt is when its latest look ended.
	lookedAt time.Time
}

func newProbe(o *Options, seen *observation.Observation, settings *listing.Settings) *probe {
	p := &probe{Options: o, roll: listing.NewRoll(seen, settings), nicknames: newSerials(), challenges: newSerials(), seed: uint64(seen.Started.UnixNano())}
	if o.Previous != nil {
		p.seed += uint64(o.Previous.Sequence)
	}
	p.sentBefore = p.sent()
	return p
}

func (p *probe) sent() int {
	if counter, ok := p.Prober.(interface{ Sent() int }); ok {
		return counter.Sent()
	}
	return 0
}

// all asks every address that the gate lets through, and returns the visits in order of address.
func (p *probe) all(ctx context.Context) ([]*visit, error) {
	targets := p.roll.Targets()
	visits := make([]*visit, len(targets))
	for i, t := range targets {
		visits[i] = &visit{Server: observation.Server{Address: t.Address}, turn: t.Turn, mayBeFarm: t.MayBeFarm}
	}
	followUp := func(v *visit) { p.ask(ctx, v, p.roll.FollowUp(&v.Server)) }
	firstLook := func(v *visit) {
		if p.askInfo(ctx, v) != nil && !v.mayBeFarm {
			followUp(v)
		}
	}
	ordered := inTurns(visits, p.seed)
	if err := p.round(ctx, ordered, firstLook); err != nil {
		return nil, err
	}
	if err := p.round(ctx, silentTogether(ordered), firstLook); err != nil {
		return nil, err
	}
	// The ports of a large host have waited, because if it is a farm there is nothing more to ask them.
	if waiting := order.Filter(ordered, func(v *visit) bool { return v.mayBeFarm && v.Answered() }); len(waiting) > 0 {
		convicted := p.roll.ConvictedByInfo(answersOf(visits), p.Now())
		if err := p.round(ctx, order.Filter(waiting, func(v *visit) bool { return !convicted[v.Address] }), followUp); err != nil {
			return nil, err
		}
	}
	return visits, p.secondLooks(ctx, visits)
}

// secondLooks asks again wherever the roll says that it can change a verdict or a place.
func (p *probe) secondLooks(ctx context.Context, visits []*visit) error {
	for range secondLookRounds {
		var again []*visit
		wanted := map[*visit]judge.SecondLook{}
		for _, look := range p.roll.SecondLooks(answersOf(visits), p.Now()) {
			i, _ := slices.BinarySearchFunc(visits, look.Address, func(v *visit, a netip.AddrPort) int { return v.Address.Compare(a) })
			again, wanted[visits[i]] = append(again, visits[i]), look
		}
		if len(again) == 0 {
			break
		}
		if err := p.round(ctx, dealByHost(again), func(v *visit) { p.lookAgain(ctx, v, wanted[v]) }); err != nil {
			return err
		}
	}
	return nil
}

// round calls ask for each visit in turn, in the bounded errgroup. Only the end of ctx is an error.
func (p *probe) round(ctx context.Context, visits []*visit, ask func(*visit)) error {
	if len(visits) == 0 {
		return ctx.Err()
	}
	var (
		group   errgroup.Group
		mu      sync.Mutex
		done    int
		started = make(chan struct{}, 1)
	)
	group.SetLimit(p.Concurrency)
	p.Progress(0, len(visits))
	for _, v := range visits {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			started <- struct{}{}
			ask(v)
			mu.Lock()
			defer mu.Unlock()
			done++
			p.Progress(done, len(visits))
			return ctx.Err()
		})
		// Left to itself, the scheduler would start the goroutines thousands of places out of turn.
		<-started
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// askInfo adds a look, and returns nil if the server is silent.
func (p *probe) askInfo(ctx context.Context, v *visit) *a2s.Info {
	info, roundTrip, err := p.Prober.Info(ctx, v.Address)
	if !v.Answered() {
		v.RoundTrip, v.Banned, v.Fault = roundTrip, errors.Is(err, a2s.ErrBanned), ""
		if err != nil && !v.Banned && err.Error() != a2s.ErrNoReply.Error() {
			v.Fault = strings.ToValidUTF8(err.Error(), "\uFFFD")
		}
	}
	if err != nil {
		return nil
	}
	p.addLook(v, info)
	return info
}

// ask puts questions to a server that has answered A2S_INFO, side by side, so that a lost one does not delay the others.
func (p *probe) ask(ctx context.Context, v *visit, q listing.Questions) (details a2s.Details, handshake *a2s.Handshake) {
	var (
		prober, canShake = p.Prober.(handshaker)
		shaking          sync.WaitGroup
		err              error
	)
	shake := func() { handshake, err = prober.Handshake(ctx, v.Address) }
	switch q.Handshake = q.Handshake && canShake; {
	case q.Players || q.Rules:
		if q.Handshake {
			shaking.Go(shake)
		}
		details = p.Prober.Details(ctx, v.Address, a2s.Ask{Players: q.Players, Rules: q.Rules})
		p.addDetails(v, q, &details)
		shaking.Wait()
	case q.Handshake:
		shake()
	}
	if q.Handshake {
		p.addHandshake(v, handshake, err)
	}
	return details, handshake
}

func (p *probe) lookAgain(ctx context.Context, v *visit, look judge.SecondLook) {
	q := listing.Questions{Rules: look.Rules, Handshake: look.Handshake}
	if look.Info {
		// Servers cache their answers for a moment.
		wait := p.Fakes.RecheckAfter
		select {
		case <-time.After(min(wait, v.lookedAt.Add(wait).Sub(p.Now()))):
		case <-ctx.Done():
			return
		}
		info := p.askInfo(ctx, v)
		q.Players = info != nil && info.Players > 0 && !p.InfoOnly
	}
	p.ask(ctx, v, q)
}

func answersOf(visits []*visit) []*observation.Server {
	servers := make([]*observation.Server, len(visits))
	for i, v := range visits {
		servers[i] = &v.Server
	}
	return servers
}

// finish returns the observation that was begun, with all that the probe has seen.
func (p *probe) finish(begun *observation.Observation, visits []*visit) *observation.Observation {
	seen := *begun
	seen.Servers, seen.Datagrams = answersOf(visits), p.sent()-p.sentBefore
	seen.CvarsWanted, seen.AllCvars = p.roll.CvarsWanted(), p.AskAll
	// A replay may have no database at hand.
	if p.Countries != nil {
		seen.HasCountries, seen.GeoCredit = true, p.roll.GeoCredit
		for _, server := range seen.Servers {
			server.Country = p.Countries.Country(server.Address.Addr())
		}
	}
	seen.Ended = p.Now().UTC()
	return &seen
}
