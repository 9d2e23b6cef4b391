package fleet

import (
	"encoding/binary"
	"fmt"
	"time"
)

func listNobody(s *Server) { s.Claim, s.Players = len(s.Players), nil }

func lifeless(s *Server) {
	listNobody(s)
	s.InfoOnly, s.Join = true, JoinSilent
}

// addProvenFakes adds one kind for each proof.
func (w *world) addProvenFakes() {
	w.add("impossible counts", Fake, 8, func(_ int, s *Server) { s.Claim, s.MaxPlayers = w.Between(33, 250), 255 })
	w.add("redirects", Fake, 9, func(i int, s *Server) {
		s.Join = []Join{JoinRedirect, JoinRedirectThenAccept, JoinAcceptThenRedirect}[i%3]
	})
	w.add("canned challenges", Fake, 4, func(i int, s *Server) {
		switch ip := s.Address.Addr().As4(); i {
		case 0:
			s.Engine = 466639471
		case 1:
			s.Engine = binary.BigEndian.Uint32(ip[:])
		default:
			s.PlayersChallenge = []string{"\x40\xe2\x01\x00", "\x0d\xb6\xdb\xfb"}[i-2]
		}
	})
	w.add("frozen rosters", Fake, 10, func(_ int, s *Server) { s.Frozen = true })
	w.addOnOneHost("a farm of 72 ports", Fake, 72, asItIs)
	w.addOnOneHost("a farm that sorts first", Fake, w.Between(6, 12), func(_ int, s *Server) {
		s.Name = "\x05" + s.Name
		lifeless(s)
	})
	originals := w.add("servers with a second address", Honest, 2, func(i int, s *Server) {
		s.Players, s.Engine = s.Players[:6*i], w.Uint32()>>1
	})
	w.add("their second addresses", Fake, 2, func(i int, s *Server) {
		o := originals[i]
		s.Name, s.Map, s.MaxPlayers, s.Players, s.Engine = o.Name, o.Map, o.MaxPlayers, o.Players, o.Engine
		s.GamePort, s.RoundTrip = 27015, o.RoundTrip+100*time.Millisecond // It is behind a tunnel.
	})
}

// addHollowFakes adds those that stay listed, at the end.
func (w *world) addHollowFakes() {
	// inventEachTime draws a roster for each query, and lets shape change each player.
	inventEachTime := func(name string, n int, shape func(own *Inventor, i int, p *Player)) {
		w.add(name, Hollow, n, func(_ int, s *Server) {
			own, people := w.forOneServer(), w.Between(18, 31)
			s.Turnover, s.MaxPlayers = false, 32
			s.Act = func(now time.Time) {
				own.now = now
				s.Players = own.Roster(people)
				for i := range s.Players {
					shape(own, i, &s.Players[i])
				}
			}
		})
	}
	inventEachTime("rosters that are invented for each query", 10, func(*Inventor, int, *Player) {})
	inventEachTime("the same, with times under five minutes", 50, func(own *Inventor, _ int, p *Player) {
		p.Joined = own.now.Add(-own.duration(0, 5*time.Minute))
	})
	inventEachTime("rosters of blank names", 6, func(_ *Inventor, _ int, p *Player) { p.Name = "" })
	inventEachTime("the same names with new times", 6, func(_ *Inventor, i int, p *Player) {
		p.Name = fmt.Sprint("fox", i)
	})
	w.addOnOneHost("a small farm that lists nobody", Hollow, 12, func(_ int, s *Server) { listNobody(s) })
	w.add("identical times and 255 slots", Hollow, 6, func(_ int, s *Server) {
		s.MaxPlayers, s.Turnover = 255, false
		for i := range s.Players {
			s.Players[i].Joined = s.Players[0].Joined
		}
	})
	w.addOnOneHost("a farm that repeats three names", Hollow, w.Between(14, 20), func(i int, s *Server) {
		s.Name = []string{"Meat Grinder 18+", "Fight Club", "Danger Zone"}[i%3]
		lifeless(s)
	})
}
