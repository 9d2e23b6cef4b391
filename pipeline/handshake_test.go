package pipeline

import (
	"context"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/a2s"
	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/simnet"
	"github.com/rollcall-list/rollcall/snapshot"
)

func joins(join fleet.Join) func(int, *fleet.Server) {
	return func(_ int, v *fleet.Server) { v.Join = join }
}

func TestHandshake(t *testing.T) {
	scenarios(t, map[string]func(s *sim){
		"a redirect that is seen again is a proof, and its target is not probed": func(s *sim) {
			s.add(1, 0)
			fakes := s.add(3, 10, func(i int, v *fleet.Server) { v.Join = fleet.JoinRedirect + fleet.Join(i) })
			s.crawl(0)
			s.expect(snapshot.ReasonRedirect, fakes...)
			equal(s.t, "the evidence names the target", strings.Contains(s.entry(fakes[0].Address).Evidence, fleet.RedirectTarget), true)
			equal(s.t, "addresses asked", len(s.Log.Info), 4)

			fakes[0].Join, fakes[1].Join = fleet.JoinChallenge, fleet.JoinSilent
			s.crawl(time.Minute)
			s.expect(snapshot.ReasonOK, fakes[0])
			s.expect(snapshot.ReasonRedirect, fakes[1:]...)
		},
		"one stray redirect is none": func(s *sim) {
			stray := s.add(1, 10)[0]
			s.options.Prober = strayRedirect{s.Network}
			s.crawl(0)
			s.expect(snapshot.ReasonOK, stray)
			equal(s.t, "handshakes", s.Log.Handshakes[stray.Address], 3)
		},
		"canned challenges": func(s *sim) {
			s.add(1, 0)
			fakes := s.add(4, 10, func(i int, v *fleet.Server) {
				v.Engine = []uint32{466639471, 11<<24 | 3, 0, 0}[i]
				v.PlayersChallenge = []string{"", "", "\x40\xe2\x01\x00", "\x0d\xb6\xdb\xfb"}[i]
			})
			s.crawl(0)
			s.expect(snapshot.ReasonFake, fakes...)
		},
		"silence ranks last, and a ban is no evidence": func(s *sim) {
			deaf := s.add(6, 20, onHost("12.0.0.1"), joins(fleet.JoinSilent))
			empty, banning := s.add(7, 0), s.add(1, 5, joins(fleet.JoinBanned))
			s.crawl(0)
			s.crawl(time.Hour)
			s.expectSigns([]snapshot.SignalCode{snapshot.SignalNoHandshake}, deaf...)
			s.expectSigns(nil, banning...)
			s.expectOrder(banning[0], empty[6], deaf[0])
		},
		"if nearly all hosts are silent, that is no sign": func(s *sim) {
			deaf, empty := s.add(10, 10, joins(fleet.JoinSilent)), s.add(1, 0)
			s.crawl(0)
			s.expectSigns(nil, deaf...)
			s.expectOrder(deaf[9], empty[0])
			s.expectWarning("10 of 11 hosts did not answer the handshake")
		},
		"nothing but a redirect is asked twice": func(s *sim) {
			s.add(8, 0, onHost("12.0.0.1"), hollow("Den"))
			s.add(2, 5, frozen, joins(fleet.JoinSilent))
			s.crawl(0)
			s.crawl(time.Hour)
			for _, v := range s.servers {
				equal(s.t, "queries", []int{s.Log.Info[v.Address], s.Log.Handshakes[v.Address]}, []int{1, 1})
			}
		},
		"info alone, other games and blocked servers get none": func(s *sim) {
			s.add(1, 5)
			s.add(1, 5, func(_ int, v *fleet.Server) { v.Folder = "dod" })
			blocked := s.add(6, 0, onHost("12.0.0.1"), hollow("Boost"))
			s.block(Block{Name: "boost"})
			s.crawl(0)
			equal(s.t, "handshakes", s.Log.Handshakes, map[netip.AddrPort]int{s.servers[0].Address: 1})
			equal(s.t, "looks at a blocked server", s.Log.Info[blocked[0].Address], 1)
			s.options.InfoOnly = true
			s.crawl(time.Hour)
			equal(s.t, "handshakes with info alone", len(s.Log.Handshakes), 0)
		},
	})
}

// strayRedirect adds a redirect to each server's first handshake.
type strayRedirect struct{ *simnet.Network }

func (n strayRedirect) Handshake(ctx context.Context, address netip.AddrPort) (*a2s.Handshake, error) {
	h, err := n.Network.Handshake(ctx, address)
	h.Redirects = n.Log.Handshakes[address] == 1
	return h, err
}
