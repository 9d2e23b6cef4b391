package a2s

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

// Options configure a [Client]. The zero value is usable.
type Options struct {
	// Timeout is how long each attempt waits, from the moment that it is really sent. The default is 1 s.
	Timeout time.Duration
	// Attempts is how often a request is sent before the server counts as silent. The default is 3. A server that
	// answers with a challenge has shown that it is there, and gets as many again.
	Attempts int
	// Rate and HostRate limit the datagrams sent a second, in all and to one IP address. Zero is no limit.
	Rate, HostRate int
	// ReadBuffer is the receive buffer to ask of the system for each socket. The default is 4 MiB.
	ReadBuffer int
}

var (
	// ErrNoReply is wrapped when every attempt passed without a usable reply.
	ErrNoReply = errors.New("no reply")
	// ErrBanned is returned when a server replies that the asker's address is banned.
	ErrBanned = errors.New("the server has banned this address")
)

// A Client asks servers. It is safe for concurrent use. Whatever its options, it does not repeat A2S_INFO to one server
// within 250 ms, except to answer a challenge, nor send it within 300 ms of a handshake, because ReUnion would drop it.
type Client struct {
	options Options
	lanes   [laneCount][]*socket
	workers sync.WaitGroup
	life    context.Context
	end     context.CancelFunc
	sent    atomic.Int64

	inbox     chan datagram
	inboxRoom *semaphore.Weighted
	packed    chan packedReply

	mu        sync.Mutex
	exchanges map[exchangeKey]*exchange // nil once closed
	heldBytes int
	pacer     *pacer
}

// NewClient opens a client's sockets. Close it when done.
func NewClient(options Options) (*Client, error) {
	if options.Timeout < 0 || min(options.Attempts, options.Rate, options.HostRate, options.ReadBuffer) < 0 {
		return nil, errors.New("a2s: an option is negative")
	}
	options.Timeout = cmp.Or(options.Timeout, time.Second)
	options.Attempts = cmp.Or(options.Attempts, 3)
	options.ReadBuffer = cmp.Or(options.ReadBuffer, 4<<20)
	c := &Client{
		options:   options,
		inbox:     make(chan datagram, inboxSlots),
		inboxRoom: semaphore.NewWeighted(inboxBytes),
		packed:    make(chan packedReply, maxPackedWaiting),
		exchanges: map[exchangeKey]*exchange{},
	}
	c.life, c.end = context.WithCancel(context.Background())
	c.pacer = newPacer(&c.mu, options.Rate, options.HostRate)
	for lane, count := range socketsInLane {
		for range count {
			s, err := openSocket(options.ReadBuffer)
			if err != nil {
				c.Close()
				return nil, fmt.Errorf("a2s: %w", err)
			}
			c.lanes[lane] = append(c.lanes[lane], s)
			c.workers.Go(func() { c.receive(s, uint8(lane)) })
		}
	}
	c.workers.Go(c.send)
	c.workers.Go(c.dispatch)
	c.workers.Go(c.unpackReplies)
	return c, nil
}

// Close ends all queries with [net.ErrClosed] and frees the sockets.
func (c *Client) Close() {
	c.mu.Lock()
	if c.exchanges == nil {
		c.mu.Unlock()
		return
	}
	for _, e := range c.exchanges {
		c.finish(e, net.ErrClosed)
	}
	c.exchanges = nil
	c.mu.Unlock()

	c.end()
	for _, sockets := range c.lanes {
		for _, s := range sockets {
			s.conn.Close()
		}
	}
	c.workers.Wait()
}

// Sent returns how many datagrams the client has sent.
func (c *Client) Sent() int { return int(c.sent.Load()) }

// Info asks an IPv4 server for A2S_INFO, and also returns the round trip.
// If the server sends both forms of the reply, Info returns the newer form.
func (c *Client) Info(ctx context.Context, server netip.AddrPort) (*Info, time.Duration, error) {
	e := c.begin(ctx, server, queryInfo, 0)
	c.await(ctx, e)
	c.release(e)
	if e.err != nil {
		return nil, 0, e.err
	}
	return e.info, e.roundTrip, nil
}

// Ask says which [Details] are wanted.
type Ask struct {
	Players, Rules bool
	// PlayersChallenge may be that of earlier [Details]. Trying it first saves a datagram.
	PlayersChallenge uint32
}

// Details are a server's players and rules. A list is nil if it was not asked for or its error is set, and empty if the
// server said so.
type Details struct {
	Players []Player
	// PlayersCut is set if the list ends before the number of players that it announces.
	PlayersCut bool
	// PlayersAt is when the players arrived, which their connection times count back from.
	PlayersAt  time.Time
	PlayersErr error
	// PlayersChallenge is the last challenge that the server set for its players, read little-endian, or 0.
	PlayersChallenge uint32

	Rules    []Rule
	RulesErr error
}

// Details asks for players and rules side by side, so that the loss of one neither delays nor costs the other.
func (c *Client) Details(ctx context.Context, server netip.AddrPort, ask Ask) Details {
	var (
		d              Details
		players, rules *exchange
	)
	if ask.Players {
		players = c.begin(ctx, server, queryPlayers, ask.PlayersChallenge)
		defer c.release(players)
	}
	if ask.Rules {
		rules = c.begin(ctx, server, queryRules, 0)
		defer c.release(rules)
		c.await(ctx, rules)
	}
	if ask.Players {
		c.await(ctx, players)
		d.PlayersChallenge = binary.LittleEndian.Uint32(players.challenge[:])
		if d.PlayersErr = players.err; d.PlayersErr == nil {
			d.PlayersAt = players.repliedAt
			d.ReadPlayers(players.reply)
		}
	}
	if ask.Rules {
		if d.RulesErr = rules.err; d.RulesErr == nil {
			d.Rules, d.RulesErr = ParseRules(rules.reply)
		}
	}
	return d
}

// begin starts an exchange. It first waits for any other with the same key, because their replies look alike.
func (c *Client) begin(ctx context.Context, server netip.AddrPort, q query, knownChallenge uint32) *exchange {
	server = netip.AddrPortFrom(server.Addr().Unmap(), server.Port())
	e := &exchange{key: exchangeKey{server, q.lane(), q == queryHandshake}, query: q, done: make(chan struct{})}
	binary.LittleEndian.PutUint32(e.challenge[:], knownChallenge)
	c.mu.Lock()
	defer c.mu.Unlock()
	for other := c.exchanges[e.key]; other != nil && ctx.Err() == nil; other = c.exchanges[e.key] {
		c.mu.Unlock()
		select {
		case <-other.done:
		case <-ctx.Done():
		}
		c.mu.Lock()
	}
	switch {
	case ctx.Err() != nil:
		c.finish(e, ctx.Err())
	case c.exchanges == nil:
		c.finish(e, net.ErrClosed)
	case !server.Addr().Is4():
		c.finish(e, fmt.Errorf("a2s: %s is no IPv4 address", server))
	default:
		c.exchanges[e.key] = e
		c.pacer.enqueue(e)
	}
	return e
}

// await returns when e is finished, after which nothing else writes its results.
func (c *Client) await(ctx context.Context, e *exchange) {
	select {
	case <-e.done:
	case <-ctx.Done():
		c.mu.Lock()
		c.finish(e, ctx.Err())
		c.mu.Unlock()
	}
}

// release gives back e's share of the memory budget.
func (c *Client) release(e *exchange) {
	if e.heldBytes == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.heldBytes -= e.heldBytes
	e.reply = nil
}
