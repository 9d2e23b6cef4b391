package pipeline

import (
	"context"
	"fmt"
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

// oneServer makes addresses of one empty server.
func oneServer(_ int, v *fleet.Server) {
	v.Name, v.Map, v.MaxPlayers, v.Engine = "Den", "de_nuke", 20, 77
}

func TestHandshake(t *testing.T) {
	const logon = 0x0140_0000_0000_0001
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
		"one engine on two addresses is listed once, and the other takes over when the first closes": func(s *sim) {
			s.add(2, 0)
			both := s.add(2, 0, oneServer)
			s.crawl(0)
			s.expect(snapshot.ReasonOK, both[0])
			s.expect(snapshot.ReasonMirror, both[1])
			both[1].Join = fleet.JoinSilent
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonMirror, both[1])

			both[1].Join = fleet.JoinChallenge
			setDown(true, both[0])
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonGrace, both[0])
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonOK, both[1])
		},
		"one engine on many ports is no farm": func(s *sim) {
			ports := s.add(14, 0, onHost("12.0.0.1"), oneServer, func(_ int, v *fleet.Server) { v.MaxPlayers = 100 })
			s.crawl(0)
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonOK, ports[0])
			s.expect(snapshot.ReasonMirror, ports[1:]...)
		},
		"a Steam logon is one server, and the senior keeps it; other ids say nothing": func(s *sim) {
			withID := func(name string, id uint64) func(int, *fleet.Server) {
				return func(_ int, v *fleet.Server) { v.Name, v.Engine, v.SteamID = name, 0, id }
			}
			senior := s.add(1, 0, oneServer, withID("Den", logon), onHost("13.0.0.1"))
			s.crawl(0)
			relay := s.add(1, 0, oneServer, withID("Den", logon))
			var honest []*fleet.Server
			for i, id := range []uint64{1, 10, 0x0100000100000000, 0x0140000000000000} {
				honest = append(honest, s.add(2, 0, oneServer, withID(fmt.Sprint("Lair ", i), id))...)
			}
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonOK, append(honest, senior...)...)
			s.expect(snapshot.ReasonMirror, relay...)
		},
		"a gateway's one challenge drops nobody": func(s *sim) {
			gateway := func(_ int, v *fleet.Server) { v.Engine = 77 }
			s.add(8, 0, onHost("12.0.0.1"), gateway)
			s.add(2, 5, oneServer)
			for _, name := range []string{"Arena #%d Mix", "Public 1.%d"} {
				s.add(3, 0, oneServer, func(i int, v *fleet.Server) { v.Name = fmt.Sprintf(name, i) })
			}
			s.add(3, 0, oneServer, func(_ int, v *fleet.Server) { v.Name = "Новый сервер от Example" })
			s.crawl(0)
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonOK, s.servers...)
		},
		"silence ranks last, even on a crowded host, and a ban is no evidence": func(s *sim) {
			deaf := s.add(6, 20, onHost("12.0.0.1"), joins(fleet.JoinSilent))
			empty, banning := s.add(7, 0), s.add(1, 5, joins(fleet.JoinBanned))
			s.crawl(0)
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonOK, s.servers...)
			s.expectOrder(banning[0], empty[6], deaf[0])
			equal(s.t, "the first of the deaf", s.order()[8].Addr(), deaf[0].Address.Addr())
			equal(s.t, "the signals of a ban", len(s.entry(banning[0].Address).Signals), 0)
		},
		"if most are silent, the signal is ignored": func(s *sim) {
			deaf, empty := s.add(3, 10, joins(fleet.JoinSilent)), s.add(2, 0)
			s.crawl(0)
			s.expectOrder(deaf[2], empty[0])
			s.expectWarning("3 of 5 servers did not answer the handshake")
		},
		"info alone, other games and blocked servers get none": func(s *sim) {
			s.add(1, 5)
			s.add(1, 5, func(_ int, v *fleet.Server) { v.Folder = "dod" })
			blocked := s.add(6, 0, onHost("12.0.0.1"), hollow("Boost"))
			s.options.Blocks = []Block{{Name: "boost"}}
			s.crawl(0)
			equal(s.t, "handshakes", s.Log.Handshakes, map[netip.AddrPort]int{s.servers[0].Address: 1})
			equal(s.t, "looks at a blocked server", s.Log.Info[blocked[0].Address], 1)
			s.options.InfoOnly = true
			s.crawl(time.Hour)
			equal(s.t, "handshakes with info alone", len(s.Log.Handshakes), 0)
		},
		"a prober of the first release still works": func(s *sim) {
			s.options.Prober = struct{ Prober }{s.Network}
			s.add(3, 5)
			s.crawl(0)
			s.expect(snapshot.ReasonOK, s.servers...)
			equal(s.t, "warnings", len(s.warnings), 0)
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

func TestFarmsWithoutLife(t *testing.T) {
	lifeless := func(_ int, v *fleet.Server) { v.Engine = 5 }
	threeNames := func(i int, v *fleet.Server) { v.Name, v.Map = fmt.Sprint("Club ", i%3), fmt.Sprint("map", i) }
	sortsFirst := func(_ int, v *fleet.Server) { v.Name = "\x05" + v.Name }
	scenarios(t, map[string]func(s *sim){
		"the rest of a convicted host goes, unless it has people or a challenge of its own": func(s *sim) {
			host := s.add(10, 0, onHost("12.0.0.1"), lifeless, func(i int, v *fleet.Server) {
				if i < 6 {
					v.Claim = 99
				}
			})
			host[8].Players, host[9].Engine = s.Roster(3), 0
			s.crawl(0)
			s.expect(snapshot.ReasonFarm, host[6:8]...)
			s.expect(snapshot.ReasonOK, host[8:]...)

			// Lost packets can hide a server's life for one crawl.
			host[8].InfoOnly, host[9].Join = true, fleet.JoinSilent
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonOK, host[8:]...)
		},
		"repeated names and the sorting trick": func(s *sim) {
			s.add(1, 0)
			farms := append(s.add(12, 0, onHost("12.0.0.1"), lifeless, threeNames), s.add(6, 0, onHost("12.0.0.2"), lifeless, sortsFirst)...)
			s.crawl(0)
			s.expect(snapshot.ReasonFarm, farms...)
		},
		"a silent handshake shows no lack of life while most hosts are silent to it": func(s *sim) {
			farm := s.add(14, 0, onHost("12.0.0.1"), threeNames, joins(fleet.JoinSilent))
			others := s.add(3, 0, joins(fleet.JoinSilent))
			s.crawl(0)
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonOK, farm...)
			for _, v := range others {
				v.Join = fleet.JoinChallenge
			}
			s.crawl(time.Hour)
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonFarm, farm...)
		},
		"a verdict that needed no handshake does not confirm a lost one": func(s *sim) {
			s.add(20, 5)
			club := s.add(12, 0, onHost("12.0.0.1"), func(_ int, v *fleet.Server) { v.Name = "Clan War Arena" }, joins(fleet.JoinSilent))
			s.options.InfoOnly = true
			s.crawl(0)
			s.expect(snapshot.ReasonFarm, club...)
			s.options.InfoOnly = false
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonOK, club...)
		},
		"the same with life, under a default name, or on fewer ports": func(s *sim) {
			s.add(50, 0)
			s.add(12, 0, onHost("12.0.0.1"), threeNames)
			s.add(12, 4, onHost("12.0.0.2"), lifeless, threeNames, sortsFirst)
			s.add(12, 0, onHost("12.0.0.3"), threeNames, joins(fleet.JoinBanned))
			s.add(20, 0, onHost("12.0.0.4"), joins(fleet.JoinSilent), func(_ int, v *fleet.Server) { v.Name = "Counter-Strike 1.6 Server" })
			s.add(11, 0, onHost("12.0.0.5"), joins(fleet.JoinSilent), threeNames)
			s.add(5, 0, onHost("12.0.0.6"), joins(fleet.JoinSilent), sortsFirst)
			s.crawl(0)
			s.crawl(time.Hour)
			s.expect(snapshot.ReasonOK, s.servers...)
		},
	})
}
