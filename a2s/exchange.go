package a2s

import (
	"fmt"
	"net/netip"
	"time"
)

type query uint8

const (
	queryInfo query = iota
	queryPlayers
	queryRules
	queryHandshake
)

// Players travel on sockets of their own. That tells their challenge from the rules', and keeps out the player list
// that dproto and ReUnion send unasked with their info.
const (
	laneMain = iota
	lanePlayers
	laneCount
)

var socketsInLane = [laneCount]int{laneMain: 8, lanePlayers: 4}

func (q query) lane() uint8 {
	if q == queryPlayers {
		return lanePlayers
	}
	return laneMain
}

const (
	// maxChallenges is how many fresh challenges one query answers.
	maxChallenges = 5
	// maxRefunds is how many attempts are repeated because our own socket may have lost the reply.
	maxRefunds = 4
)

type exchangeState uint8

const (
	stateQueued    exchangeState = iota // in the pacer's hands
	statePausing                        // too soon for A2S_INFO
	stateWaiting                        // sent
	stateLingering                      // has a reply, and waits for a second that may follow it
	stateFinished
)

type exchangeKey struct {
	server netip.AddrPort
	lane   uint8
	// handshake sets one apart from the query that shares its socket. Their replies have different forms.
	handshake bool
}

// An exchange is one query to one server, with all its attempts. The client's mutex guards it until done is closed.
type exchange struct {
	key   exchangeKey
	query query
	state exchangeState
	done  chan struct{}

	timer    *time.Timer
	deadline time.Time
	sentAt   time.Time // of the latest attempt; zero before the first
	misses   int
	refunds  int
	sendErr  error

	challenge  [4]byte
	challenges int
	answering  bool // the next send answers a challenge

	parts      assembler
	heldBytes  int
	unreadable bool

	info      *Info
	handshake *Handshake
	reply     []byte
	repliedAt time.Time
	roundTrip time.Duration
	err       error
}

func (e *exchange) appendRequest(b []byte) []byte {
	b = append(b, wholeHeader...)
	switch e.query {
	case queryInfo:
		b = append(b, "TSource Engine Query\x00"...)
	case queryPlayers:
		b = append(b, 'U')
	case queryRules:
		b = append(b, 'V')
	case queryHandshake:
		// Some fakes ignore any other spelling.
		return append(b, "getchallenge steam\n"...)
	}
	switch {
	case e.challenges > 0, e.challenge != [4]byte{}:
		return append(b, e.challenge[:]...)
	case e.query != queryInfo:
		return append(b, "\xff\xff\xff\xff"...)
	}
	return b
}

// socketOf keeps a server on one socket, because firewalls often pass only a request that is repeated from one port.
// The exchange moves to the next socket only after its own has overflowed.
func (c *Client) socketOf(e *exchange) *socket {
	ip, sockets := e.key.server.Addr().As4(), c.lanes[e.key.lane]
	return sockets[(int(ip[1])+int(ip[2])+int(ip[3])+int(e.key.server.Port())+e.refunds)%len(sockets)]
}

// wait puts e in a state that ends at the deadline.
func (c *Client) wait(e *exchange, state exchangeState, deadline time.Time) {
	e.state, e.deadline = state, deadline
	if e.timer == nil {
		e.timer = time.AfterFunc(time.Until(deadline), func() { c.expire(e) })
	} else {
		e.timer.Reset(time.Until(deadline))
	}
}

func (c *Client) expire(e *exchange) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case e.state == stateQueued || e.state == stateFinished:
	case time.Now().Before(e.deadline):
		// The deadline moved while this call waited for the mutex.
		c.wait(e, e.state, e.deadline)
	case e.state == stateLingering:
		c.finish(e, nil)
	case e.state == statePausing:
		c.pacer.enqueue(e)
	default:
		c.miss(e)
	}
}

// miss accounts for an attempt that had no reply.
func (c *Client) miss(e *exchange) {
	if e.challenges == 0 {
		// The server may ignore a challenge that has expired.
		e.challenge = [4]byte{}
	}
	if e.refunds < maxRefunds && c.socketOf(e).overflowedSince(e.sentAt) {
		e.refunds++
	} else {
		e.misses++
	}
	switch {
	case e.misses < c.options.Attempts:
		c.pacer.enqueue(e)
	case e.sendErr != nil:
		c.finish(e, fmt.Errorf("%w: could not send: %w", ErrNoReply, e.sendErr))
	case e.unreadable:
		c.finish(e, fmt.Errorf("%w that could be read", ErrNoReply))
	case e.challenges > 0:
		c.finish(e, fmt.Errorf("%w beyond a challenge", ErrNoReply))
	default:
		c.finish(e, ErrNoReply)
	}
}

func (c *Client) finish(e *exchange, err error) {
	if e.state == stateFinished {
		return
	}
	e.state, e.err, e.parts = stateFinished, err, assembler{}
	if e.timer != nil {
		e.timer.Stop()
	}
	if c.exchanges[e.key] == e {
		delete(c.exchanges, e.key)
	}
	close(e.done)
}
