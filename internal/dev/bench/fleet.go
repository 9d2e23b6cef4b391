//go:build linux

package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/dev/fleet"
)

const (
	// The fleet has more servers than a process may have sockets, so each socket answers for one port of every address.
	// Honest servers use the first ports, and farms use them all.
	ports, farmPorts = 60, 200
	// unwantedNetwork is the second byte of the addresses of hostile servers and farms.
	unwantedNetwork = 100
)

// A plan describes a fleet.
type plan struct {
	Seed uint64
	// Addresses are honest, except for Dead of them.
	// Each has an IP of its own, except on CrowdedHosts, which use every port.
	Addresses, Dead, CrowdedHosts int
	// Farmed servers answer everything, and are spread over FarmHosts.
	Farmed, FarmHosts int
	Hostile           int
	Loss              float64
	// Seeds is the file to write the addresses to.
	Seeds string
}

// traffic is what the fleet received.
type traffic struct{ Datagrams, BusiestSecond, BusiestHostSecond int }

type arrival struct {
	at time.Duration
	ip [4]byte
}

type port struct {
	conn    *net.UDPConn
	servers map[[4]byte]*fleet.Server

	mu       sync.Mutex
	arrivals []arrival
}

// serveFleet prints the number of live honest servers when it is ready, and for each line of standard input the
// traffic since the line before.
func serveFleet(encoded string, console cli.Console) error {
	var p plan
	if err := json.Unmarshal([]byte(encoded), &p); err != nil {
		return err
	}
	all := make([]*port, farmPorts)
	for i := range all {
		conn, err := listenOnLoopback()
		if err != nil {
			return err
		}
		all[i] = &port{conn: conn, servers: map[[4]byte]*fleet.Server{}}
	}
	seeds, live := p.populate(all)
	if err := os.WriteFile(p.Seeds, []byte(seeds), 0o644); err != nil {
		return err
	}
	started := time.Now()
	for i, port := range all {
		go port.serve(rand.New(rand.NewPCG(p.Seed, uint64(i))), started)
	}

	reports := json.NewEncoder(console.Stdout)
	if err := reports.Encode(live); err != nil {
		return err
	}
	for lines := bufio.NewScanner(console.Stdin); lines.Scan(); {
		if err := reports.Encode(sumUp(all)); err != nil {
			return err
		}
	}
	return nil
}

func (p plan) populate(all []*port) (seeds string, live int) {
	var (
		inventor    = fleet.NewInventor(p.Seed, time.Now())
		file        strings.Builder
		lossEachWay = 1 - math.Sqrt(1-p.Loss)
	)
	place := func(s *fleet.Server, ip netip.AddrPort, port *port) {
		s.Address = netip.AddrPortFrom(ip.Addr(), port.conn.LocalAddr().(*net.UDPAddr).AddrPort().Port())
		s.RoundTrip = time.Duration(inventor.Between(20, 300)) * time.Millisecond
		port.servers[ip.Addr().As4()] = s
		fmt.Fprintln(&file, s.Address)
	}
	for i := range p.Addresses {
		s := inventor.Server(inventor.Population())
		s.ChallengeInfo, s.Loss = inventor.IntN(2) == 0, lossEachWay
		if s.Down.Store(i*p.Dead%p.Addresses < p.Dead); !s.Down.Load() {
			live++
		}
		host := i
		if i < p.CrowdedHosts*ports {
			host = i / ports
		}
		place(s, fleet.IP(1+host/62500, host/250%250, 1+host%250), all[i%ports])
	}
	for i := range p.Farmed {
		s := inventor.Server(inventor.Between(10, 30))
		s.Loss = lossEachWay
		place(s, fleet.IP(unwantedNetwork, 200, 1+i%p.FarmHosts), all[i/p.FarmHosts])
	}
	for i := range p.Hostile {
		place(fleet.Hostile(i), fleet.IP(unwantedNetwork, i/250, 1+i%250), all[i%ports])
	}
	return file.String(), live
}

// listenOnLoopback binds one port of all of 127.0.0.0/8, and of nothing else.
func listenOnLoopback() (*net.UDPConn, error) {
	config := net.ListenConfig{Control: func(_, _ string, raw syscall.RawConn) (err error) {
		controlErr := raw.Control(func(fd uintptr) {
			err = cmp.Or(unix.BindToDevice(int(fd), "lo"),
				unix.SetsockoptInt(int(fd), unix.IPPROTO_IP, unix.IP_PKTINFO, 1))
		})
		return cmp.Or(controlErr, err)
	}}
	conn, err := config.ListenPacket(context.Background(), "udp4", ":0")
	if err != nil {
		return nil, err
	}
	udp := conn.(*net.UDPConn)
	return udp, udp.SetReadBuffer(4 << 20)
}

func (p *port) serve(random *rand.Rand, started time.Time) {
	request, control := make([]byte, 600), make([]byte, unix.CmsgSpace(unix.SizeofInet4Pktinfo))
	for {
		n, _, _, asker, err := p.conn.ReadMsgUDPAddrPort(request, control)
		if err != nil {
			return
		}
		// The address that was asked is the last field of the one control message.
		ip := [4]byte(control[unix.CmsgLen(unix.SizeofInet4Pktinfo)-4:])
		p.mu.Lock()
		p.arrivals = append(p.arrivals, arrival{time.Since(started), ip})
		p.mu.Unlock()
		if s := p.servers[ip]; s != nil {
			s.Answer(request[:n], random, func(datagram []byte) {
				_, _, _ = p.conn.WriteMsgUDPAddrPort(datagram, unix.PktInfo4(&unix.Inet4Pktinfo{Spec_dst: ip}), asker)
			})
		}
	}
}

func sumUp(all []*port) (t traffic) {
	var (
		times  []time.Duration
		byHost = map[[4]byte][]time.Duration{}
	)
	for _, p := range all {
		p.mu.Lock()
		for _, a := range p.arrivals {
			times, byHost[a.ip] = append(times, a.at), append(byHost[a.ip], a.at)
		}
		p.arrivals = nil
		p.mu.Unlock()
	}
	t.Datagrams, t.BusiestSecond = len(times), fleet.BusiestSecond(times)
	for _, times := range byHost {
		t.BusiestHostSecond = max(t.BusiestHostSecond, fleet.BusiestSecond(times))
	}
	return t
}
