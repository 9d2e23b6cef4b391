package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"
)

// A Fleet is servers that are running, each on a socket of its own.
type Fleet struct {
	Servers []*Server
	conns   []*net.UDPConn
	serving sync.WaitGroup
}

// Start binds the servers, which must be on loopback, and answers for them until Close.
// The seed decides what is lost.
func Start(seed uint64, servers ...*Server) (*Fleet, error) {
	f := &Fleet{Servers: servers}
	for i, s := range servers {
		ip := cmp.Or(s.Address.Addr(), IP(0, 0, 1).Addr())
		if !ip.IsLoopback() {
			f.Close()
			return nil, fmt.Errorf("%s is not on loopback", ip)
		}
		conn, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(netip.AddrPortFrom(ip, s.Address.Port())))
		if err != nil {
			f.Close()
			return nil, err
		}
		s.Address = netip.AddrPortFrom(ip, conn.LocalAddr().(*net.UDPAddr).AddrPort().Port())
		f.conns = append(f.conns, conn)
		f.serving.Go(func() { serve(s, conn, rand.New(rand.NewPCG(seed, uint64(i)))) })
	}
	return f, nil
}

// IP returns 127.b.c.d, with no port yet.
func IP(b, c, d int) netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, byte(b), byte(c), byte(d)}), 0)
}

// HasWideLoopback reports whether all of 127.0.0.0/8 can be bound. macOS has only 127.0.0.1.
func HasWideLoopback() bool {
	f, err := Start(0, &Server{Address: IP(9, 9, 9)})
	if err == nil {
		f.Close()
	}
	return err == nil
}

func serve(s *Server, conn *net.UDPConn, random *rand.Rand) {
	request := make([]byte, 600)
	for {
		n, asker, err := conn.ReadFromUDPAddrPort(request)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err == nil {
			s.Answer(request[:n], random, func(reply []byte) { _, _ = conn.WriteToUDPAddrPort(reply, asker) })
		}
	}
}

// Answer is Respond over the server's simulated network: send gets what is not lost, after the round trip.
func (s *Server) Answer(request []byte, random *rand.Rand, send func(datagram []byte)) {
	now := time.Now
	if s.Now != nil {
		now = s.Now
	}
	if !s.IsUp(now()) || random.Float64() < s.Loss {
		return
	}
	var arriving [][]byte
	for _, datagram := range s.Respond(request, now().Add(s.RoundTrip/2)) {
		if random.Float64() >= s.Loss {
			arriving = append(arriving, datagram)
		}
	}
	deliver := func() {
		for _, datagram := range arriving {
			send(datagram)
		}
	}
	if s.RoundTrip == 0 {
		deliver()
	} else {
		time.AfterFunc(s.RoundTrip, deliver)
	}
}

// Seeds returns a seed file that names every server.
func (f *Fleet) Seeds() []byte {
	var b strings.Builder
	for _, s := range f.Servers {
		b.WriteString(s.Address.String() + "\n")
	}
	return []byte(b.String())
}

// Close stops the servers.
func (f *Fleet) Close() {
	for _, conn := range f.conns {
		conn.Close()
	}
	f.serving.Wait()
}

// BusiestSecond returns the most of the times that lie within one second, wherever that starts. It sorts them.
func BusiestSecond(times []time.Duration) (most int) {
	slices.Sort(times)
	for i, at := range times {
		end, _ := slices.BinarySearch(times, at+time.Second)
		most = max(most, end-i)
	}
	return most
}
