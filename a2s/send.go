package a2s

import (
	"errors"
	"maps"
	"net/netip"
	"os"
	"time"
)

// ReUnion drops A2S_INFO for 250 ms after another, or after a handshake. The rest is for jitter on the way.
const (
	gapAfterInfo      = 265 * time.Millisecond
	gapAfterHandshake = 320 * time.Millisecond
)

// send is the one place that sends.
func (c *Client) send() {
	var (
		request  []byte
		nextInfo = map[netip.AddrPort]time.Time{}
		sweptAt  time.Time
	)
	for {
		c.mu.Lock()
		now := time.Now()
		if now.Sub(sweptAt) > time.Second {
			maps.DeleteFunc(nextInfo, func(_ netip.AddrPort, at time.Time) bool { return now.After(at) })
			c.pacer.sweep(now)
			sweptAt = now
		}
		e, delay := c.pacer.next(now)
		if e == nil {
			c.mu.Unlock()
			if !c.pacer.sleep(delay, c.life.Done()) {
				return
			}
			continue
		}
		if allowed := nextInfo[e.key.server]; e.query == queryInfo && !e.answering && now.Before(allowed) {
			c.wait(e, statePausing, allowed)
			c.mu.Unlock()
			continue
		}
		e.sentAt, e.answering, e.sendErr = now, false, nil
		c.wait(e, stateWaiting, now.Add(c.options.Timeout))
		request = e.appendRequest(request[:0])
		s := c.socketOf(e)
		c.mu.Unlock()

		c.sent.Add(1)
		_, err := s.conn.WriteToUDPAddrPort(request, e.key.server)
		switch e.query {
		case queryInfo:
			nextInfo[e.key.server] = time.Now().Add(gapAfterInfo)
		case queryHandshake:
			nextInfo[e.key.server] = time.Now().Add(gapAfterHandshake)
		}
		if err != nil {
			c.failSend(e, err)
		}
	}
}

// failSend lets the attempt run out as if the datagram were lost, since a full queue or table soon clears.
func (c *Client) failSend(e *exchange, err error) {
	// The outer error names our own port, which is of no use and differs from run to run.
	if cause, ok := errors.AsType[*os.SyscallError](err); ok {
		err = cause.Err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	e.sendErr = err
}
