package site

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/netip"
	"time"

	"github.com/rollcall-list/rollcall/snapshot"
)

// testOptions has two filtered lists of smallSnapshot's servers.
func testOptions() Options {
	return Options{
		Title: "Rollcall", Contact: "ops@example.org", Repository: "https://example.org/ops/list",
		StaleAfter: 12 * time.Hour,
		Xash3D:     addresses("192.0.2.2:27016", "192.0.2.1:27015"),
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

func addresses(texts ...string) (parsed []netip.AddrPort) {
	for _, text := range texts {
		parsed = append(parsed, netip.MustParseAddrPort(text))
	}
	return parsed
}

// add appends a server that answered the crawl and is ten days old. The result is good until the next call.
func add(
	s *snapshot.Snapshot, address string, reason snapshot.Reason, name string, signals ...snapshot.Signal,
) *snapshot.Server {
	born := s.GeneratedAt.Add(-240 * time.Hour)
	s.Servers = append(s.Servers, snapshot.Server{
		Address: netip.MustParseAddrPort(address), Reason: reason, Listed: reason.IsListed(),
		Evidence: "Evidence for " + address + ".", Signals: signals,
		Answer: &snapshot.Answer{},
		Info:   snapshot.Info{Name: name, Map: "de_dust2", Players: 12, MaxPlayers: 32}, Humans: 12,
		FirstSeen: born, Since: born, LastSeen: s.GeneratedAt,
	})
	return &s.Servers[len(s.Servers)-1]
}

func signal(code snapshot.SignalCode, count, of int) snapshot.Signal {
	return snapshot.Signal{Code: code, Count: count, Of: of}
}

// drop makes a server one that was listed for some days, until some hours ago.
func drop(server *snapshot.Server, days, hoursAgo time.Duration) *snapshot.Server {
	server.Was, server.Since = snapshot.ReasonOK, server.LastSeen.Add(-hoursAgo*time.Hour)
	server.LastOK = server.Since.Add(-time.Hour)
	server.FirstSeen = server.LastOK.Add(-days * 24 * time.Hour)
	if server.Reason == snapshot.ReasonSilent {
		server.LastSeen = server.LastOK
	}
	return server
}

// convict rests a server's reason on its first signal.
func convict(server *snapshot.Server, original netip.AddrPort) {
	server.Fake = &snapshot.Verdict{
		Reason: server.Reason, Grounds: []snapshot.SignalCode{server.Signals[0].Code},
		Original: original, ConfirmedAt: server.LastSeen,
	}
}

// smallSnapshot has one server of each kind that the table treats differently. Like the first release's, it has
// no Since, Was, Busy or Handshake.
func smallSnapshot() *snapshot.Snapshot {
	now := time.Now().Add(-5 * time.Minute)
	server := func(
		address string, reason snapshot.Reason, name, level, mode, country string, humans int, up int64,
	) snapshot.Server {
		return snapshot.Server{
			Address: netip.MustParseAddrPort(address), Reason: reason, Evidence: "Evidence for " + address + ".",
			Answer: &snapshot.Answer{},
			Info:   snapshot.Info{Name: name, Map: level, Players: humans + 2, Bots: 2, MaxPlayers: 32},
			Humans: humans, GameMode: mode, Country: country, FirstSeen: now.Add(-240 * time.Hour), LastSeen: now,
			Uptime: snapshot.Uptime{UpSeconds: up, WatchedSeconds: 1000},
		}
	}
	servers := []snapshot.Server{
		server("192.0.2.1:27015", snapshot.ReasonOK, "Dust Forever", "de_dust2", "Public", "DE", 20, 1000),
		server("192.0.2.2:27015", snapshot.ReasonOK, "Весёлые зомби", "zm_ice", "Zombie", "RU", 9, 999),
		server("192.0.2.2:27016", snapshot.ReasonOK, "!!! Climbers", "kz_cliff", "Kreedz", "RU", 25, 500),
		server("192.0.2.3:27015", snapshot.ReasonOK, "Brains", "zm_dust", "zombie", "PL", 0, 900),
		server("192.0.2.4:27015", snapshot.ReasonOK, "Future", "de_next", "constructor", "", 1, 800),
		server("192.0.2.5:27015", snapshot.ReasonGrace, "Napping", "de_nuke", "Public", "DE", 30, 700),
		{Address: netip.MustParseAddrPort("192.0.2.6:27015"), Reason: snapshot.ReasonPinned},
		server("198.51.100.1:27015", snapshot.ReasonMirror, "Dust Forever 2", "de_dust2", "Public", "DE", 20, 1000),
		server("198.51.100.2:27015", "toString", "Odd one", "de_aztec", "", "", 0, 1000),
		{Address: netip.MustParseAddrPort("198.51.100.3:27015"), Reason: snapshot.ReasonSilent},
		{Address: netip.MustParseAddrPort("198.51.100.4:27015"), Reason: snapshot.ReasonSilent},
	}
	for i := range 7 {
		servers[i].Listed = true
	}
	servers[3].Password = true
	servers[7].LastSeen = now.Add(-3 * time.Hour)
	servers[7].Signals = []snapshot.Signal{{Code: snapshot.SignalCopiedPlayers, Count: 18, Of: 20}}
	servers[7].Fake = &snapshot.Verdict{Reason: snapshot.ReasonMirror, Original: servers[0].Address, ConfirmedAt: now}
	return &snapshot.Snapshot{
		Version: snapshot.Version, GeneratedAt: now, Servers: servers,
		GeoCredit: snapshot.Credit{Text: "IP Geolocation by DB-IP", URL: "https://db-ip.com"},
		Sources: []snapshot.Source{
			{Name: "seeds.txt", Gave: 8, Listed: 6, Unique: 2},
			{
				Name:  "master.example.org:27010",
				Error: "it did not answer in 30s", FailingSince: now.Add(-50 * time.Hour),
			},
			{
				Name: "https://example.org/servers.txt", Gave: 5, Listed: 1,
				Error: "the connection was reset", FailingSince: now,
			},
		},
		History: []snapshot.Point{
			{At: now.Add(-72 * time.Hour), Listed: 3, Players: 10},
			{At: now.Add(-2 * time.Hour), Listed: 5, Players: 20},
			{At: now.Add(-time.Hour), Listed: 6, Players: 40},
			{At: now, Listed: 7, Players: 55},
		},
	}
}

// An inventor makes servers with random addresses and names, so that they compress no better than real ones.
type inventor struct {
	*rand.Rand
	snapshot *snapshot.Snapshot
	hosts    uint32
}

func newInventor(capacity int) *inventor {
	s := smallSnapshot()
	s.Servers, s.History = make([]snapshot.Server, 0, capacity), nil
	return &inventor{Rand: rand.New(rand.NewPCG(1, 2)), snapshot: s}
}

func (v *inventor) pick(choices ...string) string {
	return choices[min(v.IntN(len(choices)), v.IntN(len(choices)))]
}

func (v *inventor) word(alphabet string) string {
	letters, word := []rune(alphabet), make([]rune, 4+v.IntN(6))
	for i := range word {
		word[i] = letters[v.IntN(len(letters))]
	}
	return string(word)
}

// host returns a new IP address. An odd multiplier scatters them and repeats none.
func (v *inventor) host() netip.Addr {
	v.hosts++
	n := v.hosts * 2654435761
	return netip.AddrFrom4([4]byte{byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)})
}

func (v *inventor) dead(n int) {
	for range n {
		v.snapshot.Servers = append(v.snapshot.Servers, snapshot.Server{
			Address: netip.AddrPortFrom(v.host(), uint16(27015+v.IntN(20))),
			Reason:  snapshot.ReasonSilent, Evidence: "It did not answer 3 queries.",
		})
	}
}

// answering adds a server with a name of its own. One in thirty got its reason in the last day.
func (v *inventor) answering(
	ip netip.Addr, port int, reason snapshot.Reason, evidence string, signals ...snapshot.Signal,
) *snapshot.Server {
	now := v.snapshot.GeneratedAt
	mode := v.pick("Public", "Public", "Zombie", "Deathmatch", "GunGame", "Kreedz", "JailBreak",
		"Deathrun", "Surf", "Awp", "Mix", "HideAndSeek", "BaseBuilder")
	alphabet := v.pick("aaeeioubcdfghklmnprstvz", "ааееиоубвгдзклмнпрстчш")
	born := now.Add(-time.Duration(v.IntN(720)) * time.Hour)
	v.snapshot.Servers = append(v.snapshot.Servers, snapshot.Server{
		Address: netip.AddrPortFrom(ip, uint16(port)), Reason: reason, Listed: reason.IsListed(),
		Evidence: evidence, Signals: signals, GameMode: mode,
		Country: v.pick("RU", "RO", "UA", "PL", "DE", "TR", "BR", "KZ", "BG", "US", "AR", "FR", "RS", "LT", "GE", "XK"),
		Answer:  &snapshot.Answer{},
		Info: snapshot.Info{
			Name: v.word(alphabet) + " " + v.word(alphabet) + " | " + mode + " " +
				v.pick("24/7", "[18+]", "FREE VIP", "#1", "1000 FPS"),
			Map:     v.pick("de_dust2", "de_dust2_2x2", "de_inferno", "cs_assault", "de_"+v.word("aeioubdklmnrst")),
			Players: v.IntN(32), MaxPlayers: 32, Bots: v.IntN(8) / 6 * 2,
			Description: "Counter-Strike", Folder: "cstrike", Protocol: 48,
		},
		FirstSeen: born, Since: born, LastSeen: now,
		Sources: []string{"master.example.org:27010", "steam"}[:1+v.IntN(2)],
		Uptime:  snapshot.Uptime{UpSeconds: 600_000 - v.Int64N(40_000), WatchedSeconds: 600_000},
	})
	return &v.snapshot.Servers[len(v.snapshot.Servers)-1]
}

func (v *inventor) listed(n int) {
	const evidence = "It answered as a Counter-Strike 1.6 server."
	for i := range n {
		server := v.answering(v.host(), 27015+v.IntN(20), snapshot.ReasonOK, evidence)
		server.Humans = max(0, 30-60*i/n-v.IntN(8))
		server.Players, server.LastOK = server.Humans, server.LastSeen
		server.Handshake, server.Busy = snapshot.HandshakeEmulated, &snapshot.Hours{}
		for hour := range server.Busy {
			daily := math.Cos(float64(hour-18) / 24 * 2 * math.Pi)
			server.Busy[hour] = int16(float64(server.Humans)*(5+4*daily)) + int16(v.IntN(12))
		}
	}
	for hour := 719; hour >= 0; hour-- {
		daily := math.Cos(float64(hour) / 24 * 2 * math.Pi)
		v.snapshot.History = append(v.snapshot.History, snapshot.Point{
			At:      v.snapshot.GeneratedAt.Add(-time.Duration(hour) * time.Hour),
			Listed:  int(float64(n) * (0.97 + 0.02*daily + 0.01*v.Float64() - float64(hour)/9000)),
			Players: int(float64(n) * (3.8 + 2*daily + v.Float64()/2)),
		})
	}
}

// farm adds a host whose ports share only what a host's must: its age, its country and its evidence.
func (v *inventor) farm(ports int) {
	ip, first := v.host(), len(v.snapshot.Servers)
	evidence := fmt.Sprintf("It is one of %d servers on its IP address, which is more than honest hosts run.", ports)
	for port := range ports {
		server := v.answering(ip, 27015+port, snapshot.ReasonFarm, evidence,
			snapshot.Signal{Code: snapshot.SignalFarm, Count: ports})
		sibling := &v.snapshot.Servers[first]
		convict(server, netip.AddrPort{})
		server.FirstSeen, server.Since, server.Country = sibling.FirstSeen, sibling.Since, sibling.Country
	}
}

// largeSnapshot has listed servers, and dead addresses for the rest.
func largeSnapshot(listed, known int) *snapshot.Snapshot {
	v := newInventor(known)
	v.listed(listed)
	v.dead(known - listed)
	return v.snapshot
}

// census has 24,500 addresses: 7,900 listed, 13,700 on 69 farms of which the first has 540 ports, and 2,900 dead.
func census() *snapshot.Snapshot {
	v := newInventor(24_500)
	v.listed(7900)
	v.farm(540)
	for i := range 67 {
		v.farm(72 + i*i*i/620)
	}
	v.farm(21_600 - len(v.snapshot.Servers))
	v.dead(2900)
	return v.snapshot
}

// eventfulSnapshot is smallSnapshot after a day in which servers were dropped, added and ranked down.
func eventfulSnapshot() *snapshot.Snapshot {
	s := smallSnapshot()
	var none netip.AddrPort
	dust := &s.Servers[0]
	dust.Handshake, dust.Sources = snapshot.HandshakeEmulated, []string{"seeds.txt", "steam"}
	dust.Busy = &snapshot.Hours{
		40, 22, 10, -1, -1, 5, 12, 30, 48, 70, 95, 110,
		130, 150, 175, 200, 240, 280, 305, 290, 250, 190, 120, 70,
	}
	original := dust.Address

	slow := add(s, "203.0.113.1:27015", snapshot.ReasonOK, "Łódź Old School | Only de_dust2 | FREE VIP 22:00-10:00",
		signal(snapshot.SignalUnlistedPlayers, 2, 32), signal(snapshot.SignalNoHandshake, 0, 0))
	slow.Doubted, slow.Handshake = true, snapshot.HandshakeSilent
	slow.Players, slow.Map = 32, "zm_ice_attack3_remake_final_v2"
	slow.FirstSeen = s.GeneratedAt.Add(-5 * time.Hour)
	slow.Since = slow.FirstSeen
	add(s, "203.0.113.2:27015", snapshot.ReasonOK, "НОЧНОЙ ДОЗОР 18+ [STEAM BONUS] Паблик для взрослых").Country = "GB"
	far := add(s, "203.0.113.3:27015", snapshot.ReasonWitnessed, "Far away")
	far.Evidence = "The witness list.example.net saw it at 12:00 UTC."

	drop(add(s, "203.0.113.4:27015", snapshot.ReasonSilent, "Short stay"), 2, 1)
	veteran := add(s, "203.0.113.5:27015", snapshot.ReasonFake, "Veteran", signal(snapshot.SignalFrozenRoster, 14, 60))
	convict(drop(veteran, 90, 3), none)
	drop(add(s, "203.0.113.6:27015", snapshot.ReasonSilent, "Long gone"), 200, 30)
	spammer := drop(add(s, "203.0.113.7:27015", snapshot.ReasonBlocked, "Spammer"), 20, 2)
	spammer.BlockedBy, spammer.BlockReason = "entry 3", "advertising"
	redirect := signal(snapshot.SignalRedirect, 2, 2)
	redirect.Original = s.Servers[3].Address
	convict(add(s, "203.0.113.8:27015", snapshot.ReasonRedirect, "Come in", redirect), none)
	zero := add(s, "203.0.113.9:27015", snapshot.ReasonWrongGame, "Zero")
	zero.Folder, zero.AppID, zero.Protocol = "czero", 80, 48
	s.Servers = append(s.Servers, snapshot.Server{
		Address: netip.MustParseAddrPort("203.0.113.10:80"), Reason: snapshot.ReasonLowPort,
	})
	for i := range 24 {
		address, copied := fmt.Sprintf("203.0.113.%d:27015", 100+i), signal(snapshot.SignalCopiedPlayers, 15+i%5, 20)
		convict(add(s, address, snapshot.ReasonMirror, fmt.Sprint("Copy ", i), copied), original)
	}
	for i := range 70 {
		address, farm := fmt.Sprint("203.0.113.200:", 27015+i), signal(snapshot.SignalFarm, 70, 0)
		convict(add(s, address, snapshot.ReasonFarm, fmt.Sprint("Best server #", i), farm), none)
	}
	s.Sources = append(s.Sources, snapshot.Source{
		Name: "https://list.example.net/", Gave: 9, Listed: 8, Witness: true, Witnessed: 1,
	})
	failing := s.Sources[1].FailingSince
	s.BlockLists = []snapshot.BlockList{
		{Name: "blocks.txt", Entries: 12},
		{Name: "bans.example.org", Entries: 3400, Error: "it has no entry", FailingSince: failing},
	}
	s.Problems = []snapshot.Problem{
		{Code: snapshot.ProblemSourceFails, Since: failing, Message: "The source master.example.org fails."},
		{Code: snapshot.ProblemBlockListFails, Since: failing, Message: "The block list bans.example.org fails."},
	}
	return s
}
