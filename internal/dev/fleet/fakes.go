package fleet

import (
	"encoding/binary"
	"fmt"
	"slices"
	"time"
)

// addFakes adds the fakes that queries give away.
func (w *world) addFakes() {
	w.add("impossible counts", Fake, 8, func(_ int, s *Server) { s.Claim, s.MaxPlayers = w.Between(33, 250), 255 })
	w.addOnOneHost("a farm of 72 ports", Fake, 72, func(int, *Server) {})
	w.addOnOneHost("a small farm that lists nobody", Fake, 12, func(_ int, s *Server) { s.Claim, s.Players = w.Between(15, 20), nil })
	w.addOnOneHost("a small farm with frozen rosters", Fake, 8, func(_ int, s *Server) { s.Frozen = true })
	w.addOnOneHost("a small farm with changing names", Fake, 8, func(i int, s *Server) {
		s.Shift = func(n int) (string, string) { return fmt.Sprintf("Best Server %d-%d", i, n), s.Map }
	})
	w.add("identical times and 255 slots", Fake, 6, func(_ int, s *Server) {
		s.MaxPlayers = 255
		for i := range s.Players {
			s.Players[i].Joined = s.Players[0].Joined
		}
	})

	originals := w.add("servers that are copied", Honest, 4, func(int, *Server) {})
	w.add("copies of a name that list nobody", Fake, 12, func(_ int, s *Server) {
		s.Name, s.Claim, s.Players = originals[0].Name, w.Between(15, 20), nil
	})
	w.add("mirrors", Fake, 24, func(i int, s *Server) {
		original := originals[i%len(originals)]
		s.Players, s.Map, s.Rules = slices.Clone(original.Players), original.Map, original.Rules
		// Half relay each query, and so give the original's port. The others serve a copy that is some seconds old.
		if i/len(originals)%2 == 0 {
			s.GamePort, s.RoundTrip = 27015, s.RoundTrip+original.RoundTrip
			return
		}
		lag := time.Duration(w.Between(3, 30)) * time.Second
		for j := range s.Players {
			s.Players[j].Joined = s.Players[j].Joined.Add(lag)
		}
	})
}

// addFakesThatTakeMore adds those that only the handshake, a later crawl or their neighbours give away.
func (w *world) addFakesThatTakeMore() {
	w.add("lone frozen rosters", Fake, 10, func(_ int, s *Server) { s.Frozen = true })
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

	originals := w.add("empty servers with a second address", Honest, 2, func(i int, s *Server) {
		if s.Players, s.Engine = nil, w.Uint32()>>1; i == 1 {
			s.SteamID = 0x0140_0000_0000_0000 | uint64(w.Uint32()|1)
		}
	})
	w.add("second addresses and relays of those", Fake, 4, func(i int, s *Server) {
		o := originals[i%2]
		s.Name, s.Map, s.MaxPlayers, s.Players, s.GamePort, s.Form = o.Name, o.Map, o.MaxPlayers, nil, 27015, FormModern
		// A relay gets a challenge of its own, but passes the Steam id on.
		if s.SteamID = o.SteamID; o.SteamID == 0 {
			s.Engine = o.Engine
		}
	})

	lifeless := func(s *Server) { s.Claim, s.Players, s.InfoOnly, s.Join = len(s.Players), nil, true, JoinSilent }
	w.addOnOneHost("a farm that repeats three names", Fake, w.Between(14, 20), func(i int, s *Server) {
		s.Name = []string{"Meat Grinder 18+", "Fight Club", "Danger Zone"}[i%3]
		lifeless(s)
	})
	w.addOnOneHost("a farm that sorts first", Fake, w.Between(6, 12), func(_ int, s *Server) {
		s.Name = "\x05" + s.Name
		lifeless(s)
	})
	host := w.newHost()
	w.add("a farm with a few plausible ports", Fake, 10, func(i int, s *Server) {
		if s.Address = host; i < 7 {
			s.Claim, s.MaxPlayers = w.Between(33, 250), 255
		} else {
			lifeless(s)
		}
	})
	w.add("honest servers on that farm's host", Honest, 2, func(i int, s *Server) {
		if s.Address = host; i == 0 {
			s.Players = nil
		} else {
			s.Join = JoinSilent
		}
	})
}
