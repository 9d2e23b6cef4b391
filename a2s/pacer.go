package a2s

import (
	"maps"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// A pacer decides which exchange sends next. It keeps to both rates without letting one host's backlog hold up another,
// and finishes what was begun before it begins more, so that a challenge is answered while it is fresh.
// The client's mutex guards it.
type pacer struct {
	mu       *sync.Mutex
	overall  *rate.Limiter
	hostRate int
	hosts    map[netip.Addr]*host

	ready   queue[*host] // hosts with a backlog and a token
	pending backlog
	wake    chan struct{}
}

type host struct {
	limiter *rate.Limiter
	parked  backlog
	called  bool // its timer is running, or it is in the ready queue
}

func newPacer(mu *sync.Mutex, overallRate, hostRate int) *pacer {
	return &pacer{
		mu:       mu,
		overall:  newLimiter(overallRate),
		hostRate: hostRate,
		hosts:    map[netip.Addr]*host{},
		wake:     make(chan struct{}, 1),
	}
}

// newLimiter allows a burst of 2%: enough to make up for a late timer, too little to show in any one second.
func newLimiter(perSecond int) *rate.Limiter {
	if perSecond == 0 {
		return nil
	}
	return rate.NewLimiter(rate.Limit(perSecond), max(1, perSecond/50))
}

func untilToken(limiter *rate.Limiter, now time.Time) time.Duration {
	if limiter == nil {
		return 0
	}
	missing := 1 - limiter.TokensAt(now)
	if missing <= 0 {
		return 0
	}
	return time.Duration(missing/float64(limiter.Limit())*float64(time.Second)) + time.Microsecond
}

func (p *pacer) enqueue(e *exchange) {
	e.state = stateQueued
	p.pending.push(e)
	p.signal()
}

func (p *pacer) signal() {
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// next returns an exchange that may send now. Otherwise it returns how long to sleep, with 0 for until woken.
func (p *pacer) next(now time.Time) (*exchange, time.Duration) {
	if delay := untilToken(p.overall, now); delay > 0 {
		return nil, delay
	}
	e := p.nextForHosts(now)
	if e != nil && p.overall != nil {
		p.overall.AllowN(now, 1)
	}
	return e, 0
}

func (p *pacer) nextForHosts(now time.Time) *exchange {
	for h := p.ready.pop(); h != nil; h = p.ready.pop() {
		h.called = false
		if e := h.parked.pop(); e != nil {
			h.limiter.AllowN(now, 1)
			p.call(h, now)
			return e
		}
	}
	for e := p.pending.pop(); e != nil; e = p.pending.pop() {
		if p.hostRate == 0 {
			return e
		}
		ip := e.key.server.Addr()
		h := p.hosts[ip]
		if h == nil {
			h = &host{limiter: newLimiter(p.hostRate)}
			p.hosts[ip] = h
		}
		if !h.called && h.limiter.AllowN(now, 1) {
			return e
		}
		h.parked.push(e)
		p.call(h, now)
	}
	return nil
}

// call arranges for a host with a backlog to be ready when it has a token.
func (p *pacer) call(h *host, now time.Time) {
	if h.called || h.parked.empty() {
		return
	}
	h.called = true
	time.AfterFunc(untilToken(h.limiter, now), func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.ready.push(h)
		p.signal()
	})
}

// sleep is called without the mutex. It returns false if the client was closed.
func (p *pacer) sleep(delay time.Duration, closed <-chan struct{}) bool {
	wake, due := p.wake, (<-chan time.Time)(nil)
	if delay > 0 {
		wake, due = nil, time.After(delay)
	}
	select {
	case <-wake:
	case <-due:
	case <-closed:
		return false
	}
	return true
}

// sweep drops idle hosts, so that the map does not grow with the crawl.
func (p *pacer) sweep(now time.Time) {
	maps.DeleteFunc(p.hosts, func(_ netip.Addr, h *host) bool {
		return !h.called && h.limiter.TokensAt(now) >= float64(h.limiter.Burst())
	})
}

// A backlog gives out the exchanges with servers that are being asked already before those with new ones.
type backlog struct{ begun, fresh queue[*exchange] }

func (b *backlog) push(e *exchange) {
	if e.query == queryInfo && e.sentAt.IsZero() {
		b.fresh.push(e)
	} else {
		b.begun.push(e)
	}
}

// pop skips the exchanges that a late reply has settled while they waited.
func (b *backlog) pop() *exchange {
	for {
		e := b.begun.pop()
		if e == nil {
			e = b.fresh.pop()
		}
		if e == nil || e.state == stateQueued {
			return e
		}
	}
}

func (b *backlog) empty() bool { return len(b.begun)+len(b.fresh) == 0 }

type queue[T comparable] []T

func (q *queue[T]) push(item T) { *q = append(*q, item) }

// pop returns the zero value from an empty queue.
func (q *queue[T]) pop() (item T) {
	if len(*q) > 0 {
		item, (*q)[0] = (*q)[0], item
		*q = (*q)[1:]
	}
	return item
}
