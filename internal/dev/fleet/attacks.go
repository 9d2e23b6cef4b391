package fleet

import (
	"slices"
	"time"
)

// These are strangers who try to get another's server dropped, or to take its people.

// CopyOf returns a roster as a copier serves it, with lag taken off each connection time.
func CopyOf(players []Player, lag time.Duration) []Player {
	players = slices.Clone(players)
	for i := range players {
		players[i].Joined = players[i].Joined.Add(lag)
	}
	return players
}

// imitate makes s look like its victim, but fresher and nearer.
func imitate(s, victim *Server) {
	s.Name, s.Map, s.MaxPlayers, s.SteamID = victim.Name, victim.Map, victim.MaxPlayers, victim.SteamID
	s.Players, s.RoundTrip = CopyOf(victim.Players, -2*time.Second), victim.RoundTrip/2
}

// victims adds honest servers with enough people for some to stay from crawl to crawl.
func (w *world) victims(name string, fate Fate, n int) []*Server {
	return w.add("victims of "+name, fate, n, func(_ int, s *Server) {
		s.Players, s.MaxPlayers = w.Roster(w.Between(10, 20)), 32
		s.SteamID = 0x0140_0000_0000_0000 | uint64(w.Uint32()|1)
	})
}

// attack adds victims and, from later on, one attacker for each.
func (w *world) attack(name string, fate Fate, n int, shape func(s, victim *Server)) {
	victims := w.victims(name, Honest, n)
	w.add(name, fate, n, func(i int, s *Server) {
		s.Opens = w.later()
		shape(s, victims[i])
	})
}

func (w *world) addCopies() {
	twins := w.victims("copies from the first crawl on", Twin, 10)
	w.add("copies from the first crawl on", Twin, len(twins), func(i int, s *Server) { imitate(s, twins[i]) })
	relayed := w.victims("relays and stale copies", Honest, 4)
	w.add("relays and stale copies", Hollow, 12, func(i int, s *Server) {
		victim := relayed[i%len(relayed)]
		if s.Players = CopyOf(victim.Players, w.duration(5*time.Second, 180*time.Second)); i < 6 {
			// A relay passes on its victim's port.
			s.Players, s.GamePort = victim.Players, 27015
		}
	})
	forty := w.victims("forty ports of one address", Honest, 40)
	w.addOnOneHost("forty ports of one address", Hollow, len(forty), func(i int, s *Server) { imitate(s, forty[i]) })

	w.attack("new copies with two seconds added", Hollow, 10, imitate)
	w.attack("a copy from a neighbouring port", Hollow, 3, func(s, victim *Server) {
		imitate(s, victim)
		s.Address = victim.Address
	})
	once := w.victims("a copy that is made once", Odd, 3)
	w.add("a copy that is made once", Odd, len(once), func(i int, s *Server) {
		imitate(s, once[i])
		w.changeLater(s, func() { s.Players = nil })
	})
	empty := w.victims("an empty copy with its Steam id", Honest, 3)
	w.add("an empty copy with its Steam id", Hollow, len(empty), func(i int, s *Server) {
		empty[i].Players = nil
		imitate(s, empty[i])
	})
	// Unless somebody has stayed since the last crawl, nothing shows which of the two is the copy.
	newcomers := w.victims("an older address", Odd, 4)
	w.add("an older address", Odd, len(newcomers), func(i int, s *Server) {
		newcomers[i].Opens, s.Players = w.later(), s.Players[:i]
		w.changeLater(s, func() { imitate(s, newcomers[i]) })
	})
	named := w.victims("twelve takers of a name", Honest, 1)[0]
	w.add("twelve takers of a name", Hollow, 12, func(_ int, s *Server) {
		s.Name = named.Name
		listNobody(s)
	})
}

func (w *world) addFurtherAttacks() {
	w.attack("a copy that adds invented people", Hollow, 3, func(s, victim *Server) {
		imitate(s, victim)
		s.Players = append(s.Players, w.Roster(8)...)
	})
	w.attack("a copy that redirects, for the proof to rub off", Fake, 3, func(s, victim *Server) {
		imitate(s, victim)
		s.Join = JoinRedirect
	})
	pair := w.victims("a blend of two rosters", Honest, 2)
	w.add("a blend of two rosters", Hollow, 1, func(_ int, s *Server) {
		s.Players, s.MaxPlayers, s.Opens = slices.Concat(pair[0].Players[:10], pair[1].Players[:10]), 32, w.later()
	})
	crowded := w.victims("63 copies, just under a farm", Honest, 1)[0]
	w.addOnOneHost("63 copies, just under a farm", Hollow, 63, func(_ int, s *Server) {
		imitate(s, crowded)
		s.Opens = w.later()
	})
	surrounded := w.victims("neighbours that sort first and take its name", Honest, 1)[0]
	surrounded.Name = "\x01" + surrounded.Name
	w.add("neighbours that sort first and take its name", Hollow, 20, func(_ int, s *Server) {
		s.Address, s.Name, s.Opens = surrounded.Address, surrounded.Name, w.later()
		lifeless(s)
	})
	neighbour := w.victims("a farm on its IP address", Honest, 1)[0]
	w.add("a farm on its IP address", Fake, 70, func(_ int, s *Server) {
		s.Address, s.Opens = neighbour.Address, w.later()
	})
	// Behind a relay that hides who asks, everybody gets one challenge.
	w.attack("a stranger who repeats the challenge", Hollow, 3, func(s, victim *Server) {
		imitate(s, victim)
		victim.Engine, victim.GamePort = w.Uint32()>>1, 27015
		s.Engine = victim.Engine
	})
	// This attacker is a real server too, so nothing speaks against it. It must gain nothing over its victim.
	fresh := w.victims("a busy server that takes the newest people", Honest, 2)
	w.add("a busy server that takes the newest people", Odd, len(fresh), func(i int, s *Server) {
		after := w.rejoined(fresh[i].Players)
		w.changeLater(fresh[i], func() { fresh[i].Players = after })
		w.changeLater(s, func() { s.Players = append(s.Players[:3], CopyOf(after, -2*time.Second)...) })
	})
}
