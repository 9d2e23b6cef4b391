package site

import (
	"errors"
	"fmt"
	"math"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/pipeline"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A list is a crawl and its page. Each is made once, and no test may change it.
type list struct {
	snapshot func() *snapshot.Snapshot
	files    func() map[string][]byte
}

func shared(crawl func() *snapshot.Snapshot) list { return sharedWith(testOptions(), crawl) }

func sharedWith(o Options, crawl func() *snapshot.Snapshot) list {
	s := sync.OnceValue(crawl)
	return list{s, sync.OnceValue(func() map[string][]byte { return byName(must(Render(s(), o))) })}
}

var (
	small    = shared(func() *snapshot.Snapshot { return smallSim(recently).crawl(72, 3, 2, 1, 0) })
	eventful = shared(func() *snapshot.Snapshot { return crawlEventful(recently) })
	stale    = shared(func() *snapshot.Snapshot { return crawlEventful(recently.Add(-13 * time.Hour)) })
	verdicts = shared(crawlVerdicts)
	oneDay   = shared(crawlOneDay)
	crowd    = shared(func() *snapshot.Snapshot { return crowdSim(300).crawl(0) })
	census   = shared(crawlCensus)
)

// testOptions has two filtered lists of smallSim's servers.
func testOptions() Options {
	return Options{
		Title: "Rollcall", Contact: "ops@example.org", Repository: "https://example.org/ops/list",
		StaleAfter: 12 * time.Hour, FarmPorts: usualOptions().Fakes.FarmPorts,
		Xash3D: addresses("192.0.2.2:27016", "192.0.2.1:27015"),
		Lists: []FilteredList{
			{
				Name: "europe", Countries: []string{"de", "PL"}, Limit: 300,
				Servers: addresses("192.0.2.1:27015", "192.0.2.3:27015", "192.0.2.5:27015"),
			},
			{
				Name: "zombie", Modes: []string{"Zombie"}, MinPlayers: 2, Password: new(false),
				Servers: addresses("192.0.2.2:27015"),
			},
		},
	}
}

// smallSim has one server of each kind that the table treats differently, if it is crawled in the last three hours.
func smallSim(end time.Time) *sim {
	w := newSim(end)
	add := func(address, name, level string, people int) *fleet.Server {
		s := w.add(address, name, people+2)
		s.Map, s.Bots = level, 2
		return s
	}
	dust := add("192.0.2.1:27015", "Dust Forever", "de_dust2", 20)
	add("192.0.2.2:27015", "Весёлые зомби", "zm_ice", 9)

	// This one has the most people, but only since the last crawl.
	climbers := add("192.0.2.2:27016", "!!! Climbers", "kz_cliff", 0)
	w.closes(climbers, 3)
	w.reopens(climbers, 2)
	w.at(0, func() {
		for i, player := range w.Roster(25) {
			player.Joined = end.Add(-time.Duration(2+i) * time.Minute)
			climbers.Players = append(climbers.Players, player)
		}
	})

	brains := add("192.0.2.3:27015", "Brains", "zm_dust", 1)
	brains.Password = true
	w.override(brains, pipeline.Override{GameMode: "zombie"})
	w.closes(brains, 2)
	w.reopens(brains, 1)

	future := add("192.0.2.4:27015", "Future", "de_next", 0)
	w.override(future, pipeline.Override{GameMode: "constructor"})
	w.closes(future, 2)
	w.reopens(future, 0)

	w.closes(add("192.0.2.5:27015", "Napping", "de_nuke", 6), 0)
	pinned := w.add("192.0.2.6:27015", "", 0)
	pinned.Down.Store(true)
	w.at(3, func() { w.override(pinned, pipeline.Override{Pin: true}) })

	w.addCopy("198.51.100.1:27015", "Dust Forever 2", dust).Opens = w.ago(1)
	w.add("198.51.100.2:27015", "Odd one", 0).Proxy = true
	w.seeds.addresses = append(w.seeds.addresses, addresses("198.51.100.3:27015", "198.51.100.4:27015")...)

	w.addSource("master.example.org:27010").err = errors.New("it did not answer in 30s")
	w.addSource("https://example.org/servers.txt", "192.0.2.1:27015").err = errors.New("the connection was reset")
	return w
}

// crawlEventful is smallSim after ten days, in the last of which servers left, joined and got signs.
func crawlEventful(end time.Time) *snapshot.Snapshot {
	w := smallSim(end)
	slow := w.add("203.0.113.1:27015", "Łódź Old School | Only de_dust2 | FREE VIP 22:00-10:00", 2)
	slow.Claim, slow.Join, slow.Map, slow.Opens = 32, fleet.JoinSilent, "zm_ice_attack3_remake_final_v2", w.ago(5)
	w.add("203.0.113.2:27015", "НОЧНОЙ ДОЗОР 18+ [STEAM BONUS] Паблик для взрослых", 5)
	w.addWitness().add("203.0.113.3:27015", "Far away", 12)

	short := w.add("203.0.113.4:27015", "Short stay", 0)
	short.Opens = w.ago(5)
	w.closes(short, 3)
	w.freezes(w.add("203.0.113.5:27015", "Veteran", 14), 3)
	w.closes(w.add("203.0.113.6:27015", "Long gone", 0), 96)
	w.add("203.0.113.7:27015", "Spammer", 0).Opens = w.ago(120)
	w.at(2, func() {
		w.block(pipeline.BlockList{Name: "entry 3", Blocks: []pipeline.Block{{Name: "spammer", Reason: "advertising"}}})
	})
	redirect := w.add("203.0.113.8:27015", "Come in", 0)
	redirect.Join = fleet.JoinRedirect
	w.closes(redirect, 2)
	zero := w.add("203.0.113.9:27015", "Zero", 0)
	zero.Folder, zero.AppID = "czero", 80
	w.addSource("steam", "192.0.2.1:27015", "203.0.113.10:80")

	back := w.add("203.0.113.11:27015", "Back again", 0)
	back.Opens = w.ago(72)
	w.at(5, func() { back.Claim = 99 })
	w.at(2, func() { back.Claim = 0 })
	restless := w.add("203.0.113.12:27015", "Restless", 0)
	for hours := 12; hours > 2; hours -= 2 {
		w.closes(restless, hours)
		w.reopens(restless, hours-1)
	}
	caught := w.add("203.0.113.13:27015", "Caught", 0)
	w.at(1, func() { w.inventPeople(caught) })
	w.add("203.0.113.14:27015", "Always doubted", 0).Join = fleet.JoinSilent

	dust := w.Servers[netip.MustParseAddrPort("192.0.2.1:27015")]
	for i := range 24 {
		w.addCopy(fmt.Sprintf("203.0.113.%d:27015", 100+i), fmt.Sprint("Copy ", i), dust).Opens = w.ago(1)
	}
	for i := range 70 {
		w.add(fmt.Sprint("203.0.113.200:", 27015+i), fmt.Sprint("Best server #", i), 0)
	}

	w.add("203.0.113.99:27015", "On a list", 0)
	twelve := slices.Repeat([]pipeline.Block{{Name: "nobody"}}, 12)
	w.block(pipeline.BlockList{Name: "blocks.txt", Kind: pipeline.OwnList, Blocks: twelve})
	w.block(pipeline.BlockList{
		Name: "bans.example.org", Kind: pipeline.OwnList, Err: errors.New("it was cut short"),
		Blocks: []pipeline.Block{{Name: "on a list", Reason: "slowhacking"}},
	})
	return w.crawl(240, 216, 192, 168, 144, 120, 96, 72, 48, 30, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
}

// crawlOneDay follows one server through a day. It is busiest at 18:00 UTC, and is not crawled at 03:00 and 04:00.
func crawlOneDay() *snapshot.Snapshot {
	w := newSim(time.Date(2024, time.June, 15, 23, 0, 0, 0, time.UTC))
	server := w.add("192.0.2.1:27015", "Evenings", 0)
	for hour := range 24 {
		server.Players = w.Roster(30 - max(hour-18, 18-hour))
		for i := range server.Players {
			server.Players[i].Joined = w.ago(23 - hour).Add(-time.Duration(2+i) * time.Minute)
		}
		if hour != 3 && hour != 4 {
			w.crawl(23 - hour)
		}
	}
	return w.options.Previous
}

// These servers of crawlVerdicts have no name of their own to be found by.
const (
	alwaysBanningAddress = "198.51.100.5:27015"
	blockedAddress       = "198.51.100.6:27015"
	optedOutAddress      = "198.51.100.7:27015"
	secondAddress        = "198.51.100.8:27015"
	turnedTwinAddress    = "198.51.100.9:27015"
)

// crawlVerdicts has a server for each reason, sign and proof, and for all else that a card can say.
func crawlVerdicts() *snapshot.Snapshot {
	w := newSim(recently)
	w.options.OnlySeeds = true
	hosts := 0
	add := func(name string, people int) *fleet.Server {
		hosts++
		return w.add(fmt.Sprintf("203.0.113.%d:27015", hosts), name, people)
	}
	addHost := func(ip string, ports int, shape func(i int, s *fleet.Server)) {
		for i := range ports {
			shape(i, w.add(fmt.Sprint(ip, ":", 27015+i), fmt.Sprint("Port ", i), 0))
		}
	}
	block := func(s *fleet.Server) {
		blocks := []pipeline.Block{{Prefix: netip.PrefixFrom(s.Address.Addr(), 32), Reason: "its owner asked"}}
		w.block(pipeline.BlockList{Name: "entry 1", Blocks: blocks})
	}
	for i := range 60 {
		w.add(fmt.Sprintf("192.0.2.%d:27015", 1+i), fmt.Sprint("Ordinary ", i), 2)
	}

	// Silence, and the gate.
	w.closes(add("Resting", 0), 0)
	banning := add("Banning", 0)
	w.at(0, func() { w.banning[banning.Address] = true })
	w.banning[w.add(alwaysBanningAddress, "", 0).Address] = true
	pinned := add("Pinned", 0)
	w.override(pinned, pipeline.Override{Pin: true})
	w.closes(pinned, 1)
	far := w.addWitness()
	far.add("198.51.100.1:27015", "Far away", 5)
	far.add("198.51.100.2:27015", "Far and doubted", 0).Join = fleet.JoinSilent
	removed := add("Removed", 0)
	w.at(96, func() {
		w.seeds.addresses = slices.DeleteFunc(w.seeds.addresses, func(a netip.AddrPort) bool { return a == removed.Address })
	})
	blocked, shy := w.add(blockedAddress, "Blocked", 3), w.add(optedOutAddress, "Shy", 3)
	w.at(1, func() { block(blocked); shy.Tags = "unlisted" })
	unnamed := add("Unnamed", 3)
	w.seeds.addresses = w.seeds.addresses[:len(w.seeds.addresses)-1]
	form := w.addSource("form.example.org", unnamed.Address.String(), "192.0.2.1:27015")
	w.at(2, func() { form.addresses = form.addresses[1:] })
	outside := w.addSource("master.example.org:27010", "224.0.0.1:27015", "198.51.100.3:80")
	for i := range 130 {
		outside.addresses = append(outside.addresses, addresses(fmt.Sprint("198.51.100.4:", 27015+i))...)
	}

	// Signs.
	add("Short list", 2).Claim = 30
	add("No list", 0).Claim = 30
	w.inventPeople(add("Inventing", 0))
	blank := func(s *fleet.Server) *fleet.Server {
		for i := range s.Players[1:] {
			s.Players[1+i].Name = ""
		}
		return s
	}
	blank(add("Nameless", 6))
	w.override(blank(add("Exempt", 4)), pipeline.Override{Exempt: true})
	hidden := blank(add("Nameless and far", 6))
	far.add(hidden.Address.String(), hidden.Name, 6)
	w.closes(hidden, 0)
	add("No handshake", 0).Join = fleet.JoinSilent
	both := add("Silent with a sign", 0)
	both.Join = fleet.JoinSilent
	w.closes(both, 0)
	original, copier := add("Original", 9), add("Turned copier", 0)
	w.at(1, func() { copier.Players = fleet.CopyOf(original.Players, 20*time.Second) })
	addHost("198.51.100.10", 14, func(i int, s *fleet.Server) {
		s.Name, s.Join = fmt.Sprint("Same name ", i%2), fleet.JoinSilent
	})
	sortTrick := func(opens int) func(int, *fleet.Server) {
		return func(i int, s *fleet.Server) {
			if s.Opens = w.ago(opens); i > 0 {
				s.Name, s.Claim, s.Join = "\x05"+s.Name, 20, fleet.JoinSilent
			}
		}
	}
	addHost("198.51.100.11", 12, sortTrick(0))

	// Proofs.
	addHost("198.51.100.12", 12, sortTrick(3))
	add("Impossible", 0).Claim = 255
	add("Redirecting", 0).Join = fleet.JoinRedirect
	add("Old redirect", 0).Join = fleet.JoinRedirect
	add("Canned", 0).Engine = 466639471
	w.freezes(add("Frozen", 14), 96)
	w.addCopy("198.51.100.13:27015", "Mirror", original).Opens = w.ago(1)
	first, second := add("One engine", 0), w.add(secondAddress, "One engine", 0)
	first.Engine, second.Engine = 1234567, 1234567
	second.Opens, second.GamePort, second.RoundTrip = w.ago(1), 26000, 200*time.Millisecond
	twin := w.add("192.0.2.200:27015", "Two engines", 0)
	turned := w.add(turnedTwinAddress, twin.Name, 0)
	w.at(1, func() { turned.Engine = twin.Challenge() })
	addHost("198.51.100.200", 72, func(i int, s *fleet.Server) {
		switch i {
		case 70:
			s.Name = "The real one"
			w.override(s, pipeline.Override{Exempt: true})
		case 71:
			s.Proxy = true
		}
	})
	for _, g := range otherGames {
		s := add(g.name, 0)
		s.Folder, s.AppID, s.Protocol = g.folder, g.appID, g.protocol
		if g.appID == 0 {
			s.Form = fleet.FormLegacy
		}
	}

	// Places and tags.
	w.override(add("Sponsor", 0), pipeline.Override{Top: 1})
	for i := range 4 {
		w.add(fmt.Sprint("198.51.100.20:", 27015+i), fmt.Sprint("Busy host ", i), 20-i)
	}
	add("Locked", 8).Password = true
	add("Empty", 0)
	add("Server \xc7\xee\xec\xe1\xe8 \xc0\xf0\xe5\xed\xe0", 3)
	add("Tagged", 3).Tags = "fast, MODE:Zombie Mod,country:ro"
	add("Mistagged", 3).Tags = "mode:zombi,country:romania"
	overruled := add("Overruled", 3)
	overruled.Tags = "mode:zombie"
	w.override(overruled, pipeline.Override{GameMode: `x"; quit`})
	return w.crawl(120, 96, 72, 48, 24, 3, 2, 1, 0)
}

var otherGames = []struct {
	name, folder     string
	appID, protocol  int
	english, russian string
}{
	{"Xash", "cstrike", 0, 49, "Xash3D, which is another engine", "Xash3D, а это другой движок"},
	{"Source", "cstrike", 240, 17, "Counter-Strike: Source, which is another game", "Source — другая игра"},
	{"Unknown engine", "cstrike", 0, 17, "runs on another engine", "на другом движке"},
	{"Global Offensive", "csgo", 730, 17, "another game or mod", "другая игра или мод"},
	{"Condition Zero", "czero", 80, 47, "another game or mod", "другая игра или мод"},
	{"Version 1.5", "cstrike", 0, 46, "Update the engine", "Обновите движок"},
}

// censusNetwork is the first of the sixteen /8 networks that large lists are spread over.
const censusNetwork = 32

// scatteredIP returns the nth IP address of a large list. An odd multiplier scatters them, and repeats none in 28 bits.
func scatteredIP(n int) netip.Addr {
	bits := uint32(n) * 2654435761
	return netip.AddrFrom4([4]byte{censusNetwork + byte(bits>>24)%16, byte(bits >> 16), byte(bits >> 8), byte(bits)})
}

func (w *sim) pick(choices ...string) string {
	return choices[min(w.IntN(len(choices)), w.IntN(len(choices)))]
}

func (w *sim) word(alphabet string) string {
	letters, word := []rune(alphabet), make([]rune, 4+w.IntN(6))
	for i := range word {
		word[i] = letters[w.IntN(len(letters))]
	}
	return string(word)
}

// addRandom seeds a server with a random name and map, so that it compresses no better than a real one.
func (w *sim) addRandom(ip netip.Addr, port, people int) *fleet.Server {
	alphabet := w.pick("aaeeioubcdfghklmnprstvz", "ааееиоубвгдзклмнпрстчш")
	mode := w.pick("Public", "Public", "Zombie", "Deathmatch", "GunGame", "Kreedz", "JailBreak",
		"Deathrun", "Surf", "Awp", "Mix", "HideAndSeek", "BaseBuilder")
	name := w.word(alphabet) + " " + w.word(alphabet) + " | " + mode + " " +
		w.pick("24/7", "[18+]", "FREE VIP", "#1", "1000 FPS")
	s := w.add(netip.AddrPortFrom(ip, uint16(port)).String(), name, people)
	s.Map = w.pick("de_dust2", "de_dust2_2x2", "de_inferno", "cs_assault", "de_"+w.word("aeioubdklmnrst"))
	// Nicknames of their own keep thousands of servers from sharing people by chance.
	for i := range s.Players {
		s.Players[i].Name = w.word(alphabet)
	}
	return s
}

func (w *sim) addDead(n int) {
	for i := range n {
		w.seeds.addresses = append(w.seeds.addresses, netip.AddrPortFrom(scatteredIP(100_000+i), 27015))
	}
}

func crowdSim(servers int) *sim {
	w := newSim(recently)
	for i := range servers {
		w.addRandom(scatteredIP(i), 27015+w.IntN(20), w.Population())
	}
	return w
}

const censusListed, censusFarmPorts, censusDead = 7900, 13_700, 2900

// crawlCensus has 24,500 addresses: the listed ones, 69 farms of which the first has 540 ports, and dead ones.
func crawlCensus() *snapshot.Snapshot {
	w := crowdSim(censusListed)
	farms := []int{540}
	for i := range 67 {
		farms = append(farms, 72+i*i*i/620)
	}
	rest := censusFarmPorts
	for _, ports := range farms {
		rest -= ports
	}
	for i, ports := range append(farms, rest) {
		for port := range ports {
			w.addRandom(scatteredIP(censusListed+i), 27015+port, 0).Claim = w.IntN(32)
		}
	}
	w.addDead(censusDead)
	s := w.crawl(0)
	age(w, s)
	return s
}

// age gives a first crawl the histories of a month, which its page's files must have room for. A month of crawls at
// this size would take minutes.
func age(w *sim, s *snapshot.Snapshot) {
	daily := func(hour int) float64 { return math.Cos(float64(hour) / 24 * 2 * math.Pi) }
	born := map[netip.Addr]time.Time{}
	for i := range s.Servers {
		server, ip := &s.Servers[i], s.Servers[i].Address.Addr()
		if !server.Answered() {
			continue
		}
		if born[ip].IsZero() {
			born[ip] = w.ago(w.IntN(720))
		}
		server.FirstSeen, server.Since = born[ip], born[ip]
		server.Uptime = snapshot.Uptime{UpSeconds: 600_000 - w.Int64N(40_000), WatchedSeconds: 600_000}
		for hour := 0; server.Busy != nil && hour < 24; hour++ {
			server.Busy[hour] = int16(float64(server.Humans)*(5+4*daily(hour))) + int16(w.IntN(12))
		}
	}
	today := s.History[0]
	for hour := 1; hour < 720; hour++ {
		s.History = slices.Insert(s.History, 0, snapshot.Point{
			At:      w.ago(hour),
			Listed:  int(float64(today.Listed) * (0.97 + 0.02*daily(hour) + 0.01*w.Float64())),
			Players: int(float64(today.Players) * (0.6 + 0.3*daily(hour) + 0.1*w.Float64())),
		})
	}
}
