package a2s

import (
	"bytes"
	"errors"
	"net"
	"time"
)

const (
	maxDatagramBytes = 65535

	// The inbox lies between the sockets and the exchanges. When it is full, the sockets fill up, which they report.
	inboxBytes, inboxSlots = 8 << 20, 8 << 10

	// Each query may hold ownBytes, which covers every honest Counter-Strike reply. The rest comes out of
	// sharedBytes, so that thousands of hostile servers can neither fill the memory nor crowd out the honest.
	ownBytes    = 4 << 10
	sharedBytes = 32 << 20

	// maxPackedWaiting is how many bzip2 replies may wait to be unpacked.
	maxPackedWaiting = 128

	// legacyLinger is how long a legacy info reply waits for the newer one, which is sent right behind it or never.
	legacyLinger = 200 * time.Millisecond
)

// A datagram is one that has been read and not yet looked at.
type datagram struct {
	key  exchangeKey
	data []byte
	at   time.Time
}

func inboxCharge(size int) int64 { return int64(max(size, inboxBytes/inboxSlots)) }

// receive only empties a socket. Its buffer may last a few milliseconds, and the wait for the mutex can be longer.
func (c *Client) receive(s *socket, lane uint8) {
	buffer := make([]byte, maxDatagramBytes)
	for {
		n, sender, err := s.conn.ReadFromUDPAddrPort(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			// Windows reports one server's closed port to whoever reads the socket next.
			continue
		}
		if c.inboxRoom.Acquire(c.life, inboxCharge(n)) != nil {
			return
		}
		c.inbox <- datagram{exchangeKey{server: sender, lane: lane}, bytes.Clone(buffer[:n]), time.Now()}
	}
}

// dispatch hands datagrams to their exchanges, many for each turn at the mutex.
func (c *Client) dispatch() {
	const batch = 256
	for {
		select {
		case <-c.life.Done():
			return
		case d := <-c.inbox:
			c.mu.Lock()
			c.take(d)
			for range min(len(c.inbox), batch) {
				c.take(<-c.inbox)
			}
			c.mu.Unlock()
		}
	}
}

func (c *Client) take(d datagram) {
	c.inboxRoom.Release(inboxCharge(len(d.data)))
	// A message that the asker is banned answers a query too.
	if h := (Handshake{}); h.read(d.data) {
		if c.takeHandshake(d); !h.Refused {
			return
		}
	}
	switch e := c.exchanges[d.key]; {
	case e == nil || e.sentAt.IsZero():
	case bytes.HasPrefix(d.data, []byte(splitHeader)):
		c.takeFragment(e, d.data, d.at)
	default:
		c.takeReply(e, d.data, d.at, false)
	}
}

// hold charges n bytes to e, unless that would pass a limit.
func (c *Client) hold(e *exchange, n int) bool {
	if total := e.heldBytes + n; total > maxReplyBytes || total > ownBytes && c.heldBytes+n > sharedBytes {
		e.unreadable = true
		return false
	}
	e.heldBytes += n
	c.heldBytes += n
	return true
}

func (c *Client) takeFragment(e *exchange, fragment []byte, now time.Time) {
	if e.parts.has(fragment) || !c.hold(e, len(fragment)) {
		return
	}
	reply, packed := e.parts.add(fragment)
	switch {
	case reply == nil:
	case !packed:
		c.takeReply(e, reply, now, true)
	case len(reply) <= maxPackedBytes:
		select {
		case c.packed <- packedReply{e, reply, now}:
		default:
		}
	}
}

type packedReply struct {
	exchange *exchange
	payload  []byte
	at       time.Time
}

// unpackReplies works apart from the sockets, so that bzip2 bombs delay only other packed replies.
func (c *Client) unpackReplies() {
	for {
		select {
		case <-c.life.Done():
			return
		case packed := <-c.packed:
			reply := unpack(packed.payload)
			c.mu.Lock()
			if packed.exchange.state != stateFinished {
				c.takeReply(packed.exchange, reply, packed.at, false)
			}
			c.mu.Unlock()
		}
	}
}

// takeReply goes by a reply's type alone, because servers send spare and late ones.
// A reply that was joined from fragments is held already.
func (c *Client) takeReply(e *exchange, reply []byte, now time.Time, held bool) {
	kind, r := open(reply)
	switch {
	case e.query == queryInfo && (kind == typeInfo || kind == typeLegacyInfo):
		c.takeInfo(e, reply, now)
	case e.state == stateLingering:
	case kind == typeChallenge && len(r.rest) >= len(e.challenge):
		c.takeChallenge(e, [4]byte(r.rest))
	case kind == typePrint && bytes.Contains(bytes.ToLower(r.rest), []byte("banned")):
		c.finish(e, ErrBanned)
	case e.query == queryPlayers && kind == typePlayers && len(r.rest) >= 1,
		e.query == queryRules && kind == typeRules && len(r.rest) >= 2:
		if held || c.hold(e, len(reply)) {
			e.reply, e.repliedAt = reply, now
			c.finish(e, nil)
		}
	default:
		e.unreadable = true
	}
}

func (c *Client) takeInfo(e *exchange, reply []byte, now time.Time) {
	info, err := ParseInfo(reply)
	if err != nil {
		e.unreadable = true
		return
	}
	info.Challenged = e.challenges > 0
	if e.info == nil {
		e.info, e.roundTrip = info, max(now.Sub(e.sentAt), 0)
	}
	if !info.Legacy {
		e.info = info
		c.finish(e, nil)
	} else if e.state != stateLingering {
		c.wait(e, stateLingering, now.Add(legacyLinger))
	}
}

func (c *Client) takeChallenge(e *exchange, challenge [4]byte) {
	if e.challenges > 0 && challenge == e.challenge || e.challenges == maxChallenges {
		return
	}
	if e.challenges == 0 {
		e.misses = 0
	}
	e.challenge, e.answering = challenge, true
	e.challenges++
	if e.state != stateQueued {
		c.pacer.enqueue(e)
	}
}
