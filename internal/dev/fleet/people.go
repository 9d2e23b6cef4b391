package fleet

import (
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Player is on a server since Joined.
type Player struct {
	Name   string
	Score  int
	Joined time.Time
	// Stays is set for a bot or a spectator, whose seat nobody takes.
	Stays bool
}

var (
	defaultNames = []string{"Player", "(1)Player", "unnamed"}
	adjectives   = strings.Fields("dark iron mad lucky silent red old neo тихий злой")
	animals      = strings.Fields("Wolf Fox Shot Bear Ghost Hawk Owl Cat Лис Кот")
)

// nickname draws one. Some players keep the game's default.
func nickname(random *rand.Rand) string {
	if random.IntN(6) == 0 {
		return defaultNames[random.IntN(len(defaultNames))]
	}
	name := adjectives[random.IntN(len(adjectives))] + animals[random.IntN(len(animals))]
	if random.IntN(3) > 0 {
		name += strconv.Itoa(random.IntN(100))
	}
	return name
}

// successor returns who has the player's seat at a time, when people come and go as in real captures: 70% of the seats
// are held for 10 minutes on average, 24% for 45 minutes and 6% for 5 hours. renames is the mean time between two
// renames of one person, or 0.
//
// It depends on nothing but the player, so a copy of a roster follows its original.
func (p Player) successor(at time.Time, renames time.Duration) Player {
	seat := uint64(crc32.ChecksumIEEE([]byte(p.Name)))<<8 | uint64(p.Score)
	source := rand.NewPCG(seat, 0)
	random := rand.New(source)
	draw := func(mean time.Duration) time.Duration { return time.Duration(random.ExpFloat64() * float64(mean)) }
	stay := 10 * time.Minute
	if share := random.IntN(100); share >= 94 {
		stay = 5 * time.Hour
	} else if share >= 70 {
		stay = 45 * time.Minute
	}
	// The seat also changes hands after each span of 20 stays, so that days of them need not be drawn.
	spans := max(at.Sub(p.Joined)/(20*stay), 0)
	turn := uint64(spans) << 16
	p.Joined = p.Joined.Add(spans * 20 * stay)
	source.Seed(seat, ^turn)
	for next := p.Joined.Add(draw(stay)); !next.After(at); next = next.Add(draw(stay)) {
		p.Joined, turn = next, turn+1
	}
	source.Seed(seat, 1+turn)
	if turn > 0 {
		p.Name = nickname(random)
	}
	p.Score = int(at.Sub(p.Joined).Minutes()*random.Float64()*2) % 60
	for next := p.Joined.Add(draw(renames)); renames > 0 && next.Before(at); next = next.Add(draw(renames)) {
		p.Name = nickname(random)
	}
	return p
}

// botsOfEachMap gives a server undeclared bots that rejoin on each map. connected says how long each claims to have
// been there when the map starts.
func (w *world) botsOfEachMap(s *Server, n int, connected func(own *Inventor) time.Duration) {
	var (
		own, people = w.forOneServer(), s.Players
		bots        = w.bots(n, 0)
		mapEnds     = w.now.Add(-w.duration(0, 30*time.Minute))
	)
	s.MaxPlayers = 32
	s.Act = func(now time.Time) {
		for ; mapEnds.Before(now); mapEnds = mapEnds.Add(31 * time.Minute) {
			for i := range bots {
				bots[i].Joined = mapEnds.Add(-connected(own))
			}
		}
		s.Players = slices.Concat(people, bots)
	}
}

// addUntidyPeople adds honest servers whose player lists do not add up from one crawl to the next.
func (w *world) addUntidyPeople() {
	w.add("people who rename themselves often", Honest, 8, func(_ int, s *Server) { s.Renames = 5 * time.Hour })
	w.add("two advert bots that rejoin on each map", Honest, 8, func(_ int, s *Server) {
		w.botsOfEachMap(s, 2, func(own *Inventor) time.Duration { return own.duration(0, time.Second) })
	})
	w.add("YaPB's query hook", Honest, 8, func(_ int, s *Server) {
		w.botsOfEachMap(s, 8, func(own *Inventor) time.Duration { return own.duration(6*time.Minute, 192*time.Minute) })
	})
	w.add("a clock that runs 10% fast", Honest, 8, func(_ int, s *Server) {
		s.Clock = func(connected time.Duration) time.Duration { return connected * 110 / 100 }
	})
	w.add("a cache that cuts the list at 256 bytes", Honest, 8, func(_ int, s *Server) {
		s.Players, s.MaxPlayers, s.CutAt = w.Roster(30), 32, 256
	})
}
