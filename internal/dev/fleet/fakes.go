package fleet

import (
	"encoding/binary"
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
		s.GamePort = 27015
	})
}

// addHollowFakes adds those that stay listed, at the end.
func (w *world) addHollowFakes() {
	inventEachTime := func(s *Server, blank bool) {
		own, people := w.forOneServer(), w.Between(18, 24)
		s.Session, s.MaxPlayers = 0, 32
		s.Act = func(now time.Time) {
			own.now = now
			s.Players = own.Roster(people)
			for i := 0; blank && i < people; i++ {
				s.Players[i].Name = ""
			}
		}
	}
	w.add("rosters that are invented for each query", Hollow, 60, func(_ int, s *Server) { inventEachTime(s, false) })
	w.add("rosters of blank names", Hollow, 6, func(_ int, s *Server) { inventEachTime(s, true) })
	w.add("the same names with new times for each query", Hollow, 6, func(_ int, s *Server) {
		own := w.forOneServer()
		s.Players, s.MaxPlayers, s.Session = w.Roster(20), 32, 0
		s.Act = func(now time.Time) {
			for i := range s.Players {
				s.Players[i].Joined = now.Add(-own.duration(time.Minute, 3*time.Hour))
			}
		}
	})
	w.addOnOneHost("a small farm that lists nobody", Hollow, 12, func(_ int, s *Server) { listNobody(s) })
	w.add("identical times and 255 slots", Hollow, 6, func(_ int, s *Server) {
		s.MaxPlayers = 255
		for i := range s.Players {
			s.Players[i].Joined = s.Players[0].Joined
		}
	})
	w.addOnOneHost("a farm that repeats three names", Hollow, w.Between(14, 20), func(i int, s *Server) {
		s.Name = []string{"Meat Grinder 18+", "Fight Club", "Danger Zone"}[i%3]
		lifeless(s)
	})
}
