package pipeline

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall-list/rollcall/a2s"
	"github.com/rollcall-list/rollcall/pipeline/internal/gate"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A Prober asks servers. [*a2s.Client] is one. It must be safe for concurrent use, and return soon after ctx ends.
type Prober interface {
	Info(ctx context.Context, server netip.AddrPort) (*a2s.Info, time.Duration, error)
	Details(ctx context.Context, server netip.AddrPort, ask a2s.Ask) a2s.Details
	Handshake(ctx context.Context, server netip.AddrPort) (*a2s.Handshake, error)
}

// A prober asks the servers of one crawl.
type prober struct {
	*Options
	roll                  *gate.Roll
	nicknames, challenges *serials
}

func newProber(o *Options, roll *gate.Roll) *prober {
	return &prober{o, roll, newSerials(), newSerials()}
}

// A visit collects one server's answers. One goroutine at a time has it.
type visit struct {
	candidate *gate.Candidate
	seen      observation.Server
	// waits is set if its host may be a farm, whose ports are asked nothing after A2S_INFO.
	waits bool
	// secondLook is nil unless its players are still to be asked for again.
	secondLook *secondLook
}

// secondLookAfter is long enough for every connection time to move.
const secondLookAfter = time.Second

// A secondLook asks for the players again, with the challenge of the first.
type secondLook struct {
	wait      time.Duration
	challenge uint32
}

func newVisit(candidate *gate.Candidate) *visit {
	return &visit{candidate: candidate, seen: observation.Server{Address: candidate.Address}}
}

// probe asks every address that the gate lets through, and returns the gathered observation with their answers.
func probe(ctx context.Context, o *Options, roll *gate.Roll, gathered *observation.Observation) (
	*observation.Observation, error,
) {
	p, visits := newProber(o, roll), visitsFor(roll)
	firstLook := func(v *visit) {
		if p.askInfo(ctx, v) != nil && !v.waits {
			p.ask(ctx, v, roll.Questions(*v.candidate, &v.seen, 0))
		}
	}
	ordered := inTurns(visits, uint64(gathered.Started.UnixNano())+uint64(roll.Previous.Sequence))
	if err := p.round(ctx, ordered, firstLook); err != nil {
		return nil, err
	}
	if err := p.round(ctx, silentTogether(ordered), firstLook); err != nil {
		return nil, err
	}
	waiting, questions := afterTheWait(roll, ordered)
	if err := p.round(ctx, waiting, func(v *visit) { p.ask(ctx, v, questions[v]) }); err != nil {
		return nil, err
	}
	return p.finish(gathered, visits), nil
}

// visitsFor returns a visit for each address that is not barred, in order of address.
func visitsFor(roll *gate.Roll) (visits []*visit) {
	for ports := range gate.ByHost(roll.Candidates) {
		first := len(visits)
		for i := range ports {
			if ports[i].Bar == nil {
				visits = append(visits, newVisit(&ports[i]))
			}
		}
		for _, v := range visits[first:] {
			v.waits = roll.MayBeFarm(len(visits) - first)
		}
	}
	return visits
}

// afterTheWait returns the ports of large hosts that have questions left, now that it is known how many answer.
func afterTheWait(roll *gate.Roll, visits []*visit) (waiting []*visit, questions map[*visit]gate.Questions) {
	playable := map[netip.Addr]int{}
	for _, v := range visits {
		if v.waits && roll.Playable(*v.candidate, &v.seen) {
			playable[v.seen.Address.Addr()]++
		}
	}
	questions = map[*visit]gate.Questions{}
	for _, v := range visits {
		if !v.waits || !v.seen.Answered() {
			continue
		}
		if q := roll.Questions(*v.candidate, &v.seen, playable[v.seen.Address.Addr()]); q != (gate.Questions{}) {
			waiting, questions[v] = append(waiting, v), q
		}
	}
	return waiting, questions
}

// round calls ask for each visit in turn, in the bounded errgroup. A second look gives up its place there while it
// waits. Only the end of ctx is an error.
func (p *prober) round(ctx context.Context, visits []*visit, ask func(*visit)) error {
	if len(visits) == 0 {
		return ctx.Err()
	}
	var (
		group errgroup.Group
		// pending counts the visits that may yet add a second look to the group.
		pending sync.WaitGroup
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
		pending.Add(1)
		group.Go(func() error {
			started <- struct{}{}
			if ask(v); v.secondLook == nil {
				pending.Done()
			} else {
				time.AfterFunc(v.secondLook.wait, func() {
					defer pending.Done()
					group.Go(func() error { return p.lookAgain(ctx, v) })
				})
			}
			mu.Lock()
			defer mu.Unlock()
			done++
			p.Progress(done, len(visits))
			return ctx.Err()
		})
		// Left to itself, the scheduler would start the goroutines thousands of places out of turn.
		<-started
	}
	pending.Wait()
	return cmp.Or(group.Wait(), ctx.Err())
}

// askInfo returns nil if the server is silent.
func (p *prober) askInfo(ctx context.Context, v *visit) *a2s.Info {
	info, roundTrip, err := p.Prober.Info(ctx, v.seen.Address)
	v.seen.RoundTrip, v.seen.Banned, v.seen.Fault = roundTrip, errors.Is(err, a2s.ErrBanned), ""
	if err == nil {
		v.seen.Info = newInfo(info)
		return info
	}
	if !v.seen.Banned && err != a2s.ErrNoReply { //nolint:errorlint // A wrapped one says more than plain silence.
		v.seen.Fault = strings.ToValidUTF8(err.Error(), "\uFFFD")
	}
	return nil
}

// ask puts questions to a server that has answered A2S_INFO, side by side, so that a lost one delays no other.
func (p *prober) ask(ctx context.Context, v *visit, q gate.Questions) (details a2s.Details, handshake *a2s.Handshake) {
	var asking sync.WaitGroup
	if ask := (a2s.Ask{Players: q.Players, Rules: q.Rules}); ask.Players || ask.Rules {
		asking.Go(func() { details = p.Prober.Details(ctx, v.seen.Address, ask) })
	}
	if q.Handshake {
		handshake = p.shakeHands(ctx, v)
	}
	asking.Wait()
	p.addDetails(&v.seen, q, &details)
	if p.Fakes != nil && len(details.Players) > 0 && v.seen.Info.Players > v.seen.Info.Bots {
		wait := min(time.Until(details.PlayersAt.Add(secondLookAfter)), secondLookAfter)
		v.secondLook = &secondLook{wait, details.PlayersChallenge}
	}
	return details, handshake
}

func (p *prober) lookAgain(ctx context.Context, v *visit) error {
	details := p.Prober.Details(ctx, v.seen.Address, a2s.Ask{Players: true, PlayersChallenge: v.secondLook.challenge})
	v.seen.AskedTwice, v.seen.SecondRoster, v.secondLook = true, p.newRoster(&details), nil
	return ctx.Err()
}

// shakeHands asks again only about a redirect, until two answers agree. The last crawl's redirect counts as one.
// It returns the first answer, or nil.
func (p *prober) shakeHands(ctx context.Context, v *visit) (first *a2s.Handshake) {
	const mostTries = 3
	for try := range mostTries {
		h, err := p.Prober.Handshake(ctx, v.seen.Address)
		if p.addHandshake(&v.seen, h, err); try == 0 && err == nil {
			first = h
		}
		redirected, accepted := v.seen.Redirects()
		if v.candidate.Before.Handshake == snapshot.HandshakeRedirect {
			redirected++
		}
		if redirected != 1 || accepted == 2 || p.Fakes == nil {
			break
		}
	}
	return first
}

// finish returns the gathered observation with all that the probe has seen.
func (p *prober) finish(gathered *observation.Observation, visits []*visit) *observation.Observation {
	seen := *gathered
	seen.CvarsWanted, seen.AllCvars = p.roll.CvarsWanted, p.AskAll
	// A replay may have no country database at hand.
	countries := p.countries()
	seen.HasCountries, seen.GeoCredit = countries.Lookup != nil, countries.Credit
	seen.Servers = make([]*observation.Server, len(visits))
	for i, v := range visits {
		if seen.Servers[i] = &v.seen; seen.HasCountries {
			v.seen.Country = countries.Lookup(v.seen.Address.Addr())
		}
	}
	seen.Ended = p.Now().UTC()
	return &seen
}
