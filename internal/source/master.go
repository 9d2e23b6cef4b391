package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"time"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/pipeline"
)

const (
	masterPort     = 27010
	maxMasterBytes = 8 << 20

	// pagePause is the game client's wait between pages. It is also how long a burst may pause.
	pagePause = 850 * time.Millisecond
	// pageWait and pageAttempts are for a page that does not come.
	pageWait     = 2 * time.Second
	pageAttempts = 4
	// maxIdlePages in a row may add nothing before the master counts as repeating itself. One may be a late duplicate.
	maxIdlePages = 2

	pageHeader  = "\xff\xff\xff\xff\x66\x0a"
	entryBytes  = len(address.Packed{})
	regionWorld = 0xFF
)

var listStart = netip.AddrPortFrom(netip.IPv4Unspecified(), 0)

type master struct {
	env         Env
	written     string
	filter      string
	pause, wait time.Duration
}

// Master is a UDP master server, at a host name or an IPv4 address.
func (e Env) Master(written, filter string) pipeline.Source {
	return master{e, written, filter, pagePause, pageWait}
}

func (m master) Name() string { return m.written }

func (m master) Fetch(ctx context.Context) (pipeline.Harvest, error) {
	found, public := newAddressSet(maxOutsideAddresses), true
	err := m.env.within(ctx, masterTimeout, func(ctx context.Context) error {
		parsed, err := address.Parse(m.written)
		if err != nil {
			return err
		}
		resolved, err := Resolve(ctx, m.env.Resolver, parsed, masterPort)
		if err != nil {
			return err
		}
		public = address.IsPublic(resolved[0].Addr())
		conn, err := dialMaster(resolved[0])
		if err != nil {
			return err
		}
		defer conn.Close()
		defer context.AfterFunc(ctx, func() { conn.Close() })()
		return (&masterSession{master: m, conn: conn, found: found, buffer: make([]byte, 65535)}).run()
	})
	return outside(found.unpack(), public), err
}

// dialMaster opens the one socket of a session. A new port would start the list again.
func dialMaster(at netip.AddrPort) (*net.UDPConn, error) {
	conn, err := net.DialUDP("udp4", nil, net.UDPAddrFromAddrPort(at))
	if err != nil {
		return nil, withoutAddresses(err)
	}
	_ = conn.SetReadBuffer(2 << 20) // Room for a burst, where the system grants it.
	return conn, nil
}

type masterSession struct {
	master
	conn     *net.UDPConn
	found    *addressSet
	buffer   []byte
	received int
}

// An answer is all that one request brought.
type answer struct {
	// A fresh page is one with a new address.
	pages, freshPages int
	terminated        bool
	// last is the address that the next page follows.
	last netip.AddrPort
}

func (s *masterSession) run() error {
	after, idle, pushes := listStart, 0, false
	for {
		got, err := s.ask(after)
		pushes = pushes || after == listStart && (got.freshPages > 1 || got.terminated)
		switch {
		case err != nil:
			return err
		case got.terminated && after == listStart && got.freshPages > 0:
			// Nothing shows that a packet of a burst was lost, except that asking again brings more.
		case got.terminated, got.pages == 0 && pushes:
			return nil
		case got.pages == 0 && len(s.found.list) == 0:
			return errors.New("it did not answer")
		case got.pages == 0:
			return fmt.Errorf("it fell silent after %d addresses, so its list is incomplete", len(s.found.list))
		case got.freshPages == 0:
			if idle++; idle == maxIdlePages {
				return nil
			}
		default:
			after, idle = got.last, 0
		}
	}
}

// ask requests the page that follows an address, and listens until the master has been quiet for the pause.
func (s *masterSession) ask(after netip.AddrPort) (got answer, err error) {
	request := fmt.Appendf([]byte{'1', regionWorld}, "%s\x00%s\x00", after, s.filter)
	for attempt := 0; attempt < pageAttempts && got.pages == 0; attempt++ {
		if _, err := s.conn.Write(request); err != nil {
			return got, withoutAddresses(err)
		}
		for deadline := time.Now().Add(s.wait); ; {
			_ = s.conn.SetReadDeadline(deadline)
			n, err := s.conn.Read(s.buffer)
			if errors.Is(err, os.ErrDeadlineExceeded) {
				break
			}
			if err != nil {
				return got, withoutAddresses(err)
			}
			if s.received += n; s.received > maxMasterBytes {
				return got, fmt.Errorf("it sent more than the limit of %d MiB", maxMasterBytes>>20)
			}
			if entries, terminated, ok := parsePage(s.buffer[:n]); ok {
				deadline = time.Now().Add(s.pause)
				if err := s.take(&got, entries, terminated); err != nil {
					return got, err
				}
			}
		}
	}
	return got, nil
}

func (s *masterSession) take(got *answer, entries []netip.AddrPort, terminated bool) error {
	got.pages++
	got.terminated = got.terminated || terminated
	before := len(s.found.list)
	if err := s.found.add(entries...); err != nil {
		return err
	}
	if len(s.found.list) > before {
		got.freshPages++
		got.last = entries[len(entries)-1]
	}
	return nil
}

func parsePage(datagram []byte) (entries []netip.AddrPort, terminated, ok bool) {
	rest, ok := bytes.CutPrefix(datagram, []byte(pageHeader))
	for ; ok && len(rest) >= entryBytes; rest = rest[entryBytes:] {
		entry := address.Packed(rest).AddrPort()
		// Some masters start a page with the zero address that they were asked for, so only a final one ends the list.
		if terminated = entry == listStart; !terminated {
			entries = append(entries, entry)
		}
	}
	return entries, terminated, ok
}

// withoutAddresses keeps the crawler's own address out of the published error.
func withoutAddresses(err error) error {
	if cause, ok := errors.AsType[*os.SyscallError](err); ok {
		return fmt.Errorf("it cannot be reached: %w", cause.Err)
	}
	return err
}
