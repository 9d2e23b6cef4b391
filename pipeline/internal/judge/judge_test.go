package judge

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

const (
	hour   = time.Hour
	minute = time.Minute
	second = time.Second
	// oneHost sorts after the addresses that the servers have otherwise.
	oneHost = "13.0.0.1"
)

func once(want string, answers ...answer) story {
	return story{crawls: [][]answer{answers}, want: want}
}

func twice(want string, answers ...answer) story {
	return story{crawls: [][]answer{answers, answers}, want: want}
}

// alone is one server's crawls.
func alone(want string, answers ...answer) story {
	s := story{want: want}
	for _, a := range answers {
		s.crawls = append(s.crawls, []answer{a})
	}
	return s
}

func crawls(want string, all ...[]answer) story { return story{crawls: all, want: want} }

func TestWhoIsAPerson(t *testing.T) {
	five := team("a", 5)
	with := func(others ...player) answer { return answer{players: slices.Concat(five, others)} }
	tell(t, map[string]story{
		"everybody":                       once("5", with()),
		"HLTV":                            once("5", with(player{"HLTV", hour, 0})),
		"over and under twelve hours":     once("6", with(player{"ad", 13 * hour, 0}, player{"owl", 11 * hour, 0})),
		"three in one instant":            once("5", with(player{"x", hour, 1}, player{"y", hour, 2}, player{"z", hour, 3})),
		"two in one instant":              once("7", with(player{"x", hour, 1}, player{"y", hour, 2})),
		"no name or no time":              once("5", with(player{"", hour, 0}, player{"x", 0, 0})),
		"declared bots":                   once("3", answer{players: five, bots: 2}),
		"declared bots that are idle":     once("5", answer{players: with(player{"x", 20 * hour, 0}).players, bots: 1}),
		"bots that it does not list":      once("5", answer{players: five, claim: 9, bots: 4}),
		"no more than it claims":          once("4", answer{players: five, claim: 4}),
		"no more than it lists":           once("5", answer{players: five, claim: 9}),
		"its claim, if no host lists any": once("7", answer{claim: 9, bots: 2, rosterLost: true}),
		"nobody, if only it does not":     once("0 5", answer{claim: 9, rosterLost: true}, with()),
		"an exempt server's, anyway":      once("5", answer{players: five, handshakes: "rr", exempt: true}),
		"never over 32, though exempt":    once("32", answer{claim: 90, infoOnly: true, exempt: true}),
	})
}

func TestProofs(t *testing.T) {
	five := team("a", 5)
	still := func(hours time.Duration) answer { return answer{players: shifted(five, -hours*hour)} }
	farm := func(up, down int) []answer {
		return append(ports(up, answer{host: oneHost}), ports(down, answer{host: oneHost, silent: true})...)
	}
	tell(t, map[string]story{
		"32 and 33 claimed":      once("32 out:impossible-count", answer{claim: 32, infoOnly: true}, answer{claim: 33}),
		"33 listed":              once("out:impossible-count", answer{claim: 20, players: team("a", 33)}),
		"a count that is mended": alone("5", answer{claim: 33}, answer{players: shifted(five, -hour)}),

		"a redirect, twice and once":     once("out:redirect 0", answer{handshakes: "rr"}, answer{handshakes: "rcc"}),
		"once in each of two crawls":     alone("out:redirect", answer{handshakes: "r--"}, answer{handshakes: "r"}),
		"one challenge does not undo it": alone("out:redirect", answer{handshakes: "rr"}, answer{handshakes: "c--"}),
		"two do":                         alone("0", answer{handshakes: "rr"}, answer{handshakes: "cc"}),
		"silence does not":               alone("out:redirect", answer{handshakes: "rr"}, answer{silent: true}),
		"but a day of it does":           alone("0", append([]answer{{handshakes: "rr"}}, ports(24, answer{infoOnly: true})...)...),

		"a canned challenge":  once("out:canned-challenge", answer{canned: true}),
		"and then a lost one": alone("out:canned-challenge", answer{canned: true}, answer{handshakes: "-"}),
		"and then a true one": alone("0", answer{canned: true}, answer{}),
		"a frozen roster":     alone("out:frozen-roster", still(0), still(1)),
		"that is lost":        alone("out:frozen-roster", still(0), still(1), answer{claim: 5, rosterLost: true}),
		"that was lost":       alone("out:frozen-roster", still(0), answer{claim: 5, rosterLost: true}, still(2)),
		"that moves again":    alone("5", still(0), still(1), still(1)),
		"of declared bots":    alone("0", answer{players: five, bots: 5}, answer{players: still(1).players, bots: 5}),
		"of other people":     alone("5", still(0), answer{players: shifted(team("b", 5), -hour)}),
		"a cache, minutes on": {crawls: [][]answer{{still(0)}, {still(1)}}, clockError: -51 * minute, want: "5"},

		"64 ports":                once("64*out:farm", farm(64, 0)...),
		"63 ports":                once("63*0", farm(63, 0)...),
		"ten of them lost":        crawls("64*out:farm", farm(64, 0), farm(54, 10)),
		"ten of them closed":      crawls("54*0 10*out:farm", farm(64, 0), farm(54, 10), farm(54, 10)),
		"a stranger's ports gone": crawls("4*0 60*out:farm", farm(64, 0), farm(4, 60)),
	})
}

func TestCrowdedHosts(t *testing.T) {
	hollow := answer{host: oneHost, name: "\x05Den", claim: 20, challenge: 7}
	change := func(a answer, how func(*answer)) answer { how(&a); return a }
	infoOnly := change(hollow, func(a *answer) { a.infoOnly = true })
	deaf := change(hollow, func(a *answer) { a.handshakes = "-" })
	alive := []answer{
		change(hollow, func(a *answer) { a.claim, a.players = 0, team("a", 3) }),
		change(hollow, func(a *answer) { a.claim, a.challenge = 0, 8 }),
		change(hollow, func(a *answer) { a.claim, a.handshakes = 0, "b" }),
	}
	clubs := func(n int, a answer) (all []answer) {
		for i := range n {
			a.name = []string{"\xc0\xc1", "\xc2\xc3", "Club"}[i%3]
			all = append(all, a)
		}
		return all
	}
	cyrillic := clubs(12, infoOnly)
	for i := range cyrillic {
		cyrillic[i].name = string([]byte{0xc0, byte(0xc0 + i)})
	}
	tell(t, map[string]story{
		"a sign at first":               once("6*sort-trick-host", ports(6, hollow)...),
		"a proof in the second crawl":   twice("6*out:sort-trick-host 3 0 0", append(ports(6, hollow), alive...)...),
		"or at once with info alone":    once("6*out:sort-trick-host", ports(6, infoOnly)...),
		"five ports are no crowd":       twice("5*20", ports(5, infoOnly)...),
		"empty servers claim nobody":    twice("8*0", ports(8, change(hollow, func(a *answer) { a.claim = 0 }))...),
		"if no host gives a handshake":  twice("6*unlisted-players", ports(6, deaf)...),
		"if the other hosts do":         twice("0 0 6*out:sort-trick-host", append(ports(2, answer{}), ports(6, deaf)...)...),
		"twelve ports with three names": once("12*repeated-names", clubs(12, infoOnly)...),
		"eleven":                        once("11*20", clubs(11, infoOnly)...),
		"twelve with their challenges":  once("12*0", clubs(12, answer{host: oneHost})...),
		"twelve names in Windows-1251":  once("12*20", cyrillic...),
		"a listed neighbour keeps its place": crawls("20 11*repeated-names",
			append(clubs(1, infoOnly), clubs(11, answer{host: oneHost, silent: true})...),
			append(clubs(1, infoOnly), clubs(11, infoOnly)...)),
	})
}

func TestSigns(t *testing.T) {
	blanks := func(n int) []player {
		players := team("a", n)
		for i := range players {
			players[i].name = ""
		}
		return players
	}
	lost, honest, deaf := answer{claim: 9, rosterLost: true}, answer{players: team("h", 2)}, answer{handshakes: "-"}
	loading := func(hours time.Duration) answer {
		return answer{claim: 20, players: []player{{"a", (5+hours)*second - hours*hour, 0}}}
	}
	tell(t, map[string]story{
		"blank names":                  once("blank-names", answer{players: append(blanks(6), team("bb", 5)...)}),
		"a few blank names":            once("5", answer{players: append(blanks(2), team("bb", 5)...)}),
		"nobody listed, once":          once("0", answer{claim: 9}),
		"twice":                        twice("unlisted-players", answer{claim: 9}),
		"eight too few, and seven":     twice("unlisted-players 2", answer{claim: 10, players: team("a", 2)}, answer{claim: 9, players: team("b", 2)}),
		"a list that a cache has cut":  twice("2", answer{claim: 20, players: team("a", 2), cut: true}),
		"a new map at every crawl":     alone("1", loading(0), loading(1)),
		"a roster that never comes":    twice("unlisted-players 2", lost, honest),
		"if most never come":           twice("9*unlisted-players 2", append(ports(9, lost), honest)...),
		"if nearly all never come":     twice("10*9 2", append(ports(10, lost), honest)...),
		"no handshake":                 once("no-handshake 0", deaf, answer{}),
		"if most give none":            once("9*no-handshake 0", append(ports(9, deaf), answer{})...),
		"if nearly all give none":      once("11*0", append(ports(10, deaf), answer{})...),
		"one lost after one given":     crawls("0 0", []answer{{}, {}}, []answer{deaf, {}}),
		"signs never add up to a drop": twice("blank-names+unlisted-players+no-handshake 0", answer{claim: 30, players: blanks(6), handshakes: "-"}, answer{}),
		"silence clears no sign":       alone("blank-names", answer{players: blanks(6)}, answer{silent: true}),
	})
}

func TestTwoLooks(t *testing.T) {
	ten, others := team("a", 10), team("other", 10)
	then := func(want string, second ...[]player) story {
		return once(want, answer{players: ten, again: slices.Concat(second...)})
	}
	retimed := slices.Clone(ten)
	for i := range retimed {
		retimed[i].connected += time.Duration(i*i) * 43 * second
	}
	tell(t, map[string]story{
		"times that stand still":      then("10", ten),
		"a cache that is renewed":     then("8", shifted(ten[2:], 3*minute), others[:2]),
		"one leaves":                  then("9", ten[1:]),
		"half are replaced":           then("5", ten[:5], others[:5]),
		"most are":                    then("invented-players", ten[:4], others[:6]),
		"the same names, other times": then("invented-players", retimed),
		"a shorter answer":            then("0", ten[:2], others[:7]),
		"a lost one":                  once("0", answer{players: ten, secondLost: true}),
		"one person is replaced":      once("0", answer{players: ten[:1], again: others[:1]}),
		"an exempt server's":          once("10", answer{players: ten, again: others, exempt: true}),
		"the sign has no memory":      alone("10", answer{players: ten, again: others}, answer{players: ten}),
	})
}

func TestDoubtOnlySubtracts(t *testing.T) {
	ten, others := team("a", 10), team("other", 10)
	with := func(players ...[]player) answer { return answer{players: slices.Concat(players...)} }
	newcomers := shifted(others, -hour)
	renamed := slices.Clone(ten)
	for i := range ten {
		renamed[i].name += "!"
	}
	wrongClock := func(by time.Duration, want string, all ...[]answer) story {
		return story{crawls: all, clockError: by, want: want}
	}
	tell(t, map[string]story{
		"all stay":                     alone("10", with(ten), with(ten)),
		"one stays":                    alone("11", with(ten), with(ten[:1], newcomers)),
		"a restart":                    alone("10", with(ten), with(newcomers)),
		"a cache":                      alone("10", with(shifted(ten, -3*minute)), with(ten)),
		"they rename themselves":       alone("10", with(ten), with(renamed)),
		"they had only just come":      alone("10", with(), with(shifted(ten, -46*minute))),
		"the last roster was lost":     alone("10", answer{claim: 10, rosterLost: true}, with(others)),
		"or cut":                       alone("10", answer{claim: 10, players: ten[:5], cut: true}, with(ten)),
		"half were not there":          alone("5", with(ten[:5]), with(ten)),
		"other long stayers":           alone("3", with(ten), with(others[3:], newcomers[:3])),
		"over a crawl of silence":      alone("0", with(ten), answer{silent: true}, with(others)),
		"on a server that was empty":   alone("0", with(), with(ten)),
		"for one crawl only":           alone("10", with(ten), with(others), with(others)),
		"our clock is hours ahead":     wrongClock(3*hour, "10", []answer{with(ten)}, []answer{with(ten)}),
		"our clock has gone backwards": wrongClock(-3*hour, "10", []answer{with(ten)}, []answer{with(others)}),
		"our clock is slow":            wrongClock(-55*minute, "10", []answer{with(ten)}, []answer{with(ten)}),
	})
}

func TestCopies(t *testing.T) {
	ten, others := team("a", 10), team("other", 10)
	victim, fresher, absent := answer{players: ten}, answer{players: shifted(ten, 2*second)}, answer{silent: true}
	with := func(players ...[]player) answer { return answer{players: slices.Concat(players...)} }
	change := func(a answer, how func(*answer)) answer { how(&a); return a }
	seeded := func(a answer) answer { a.seeded = true; return a }
	pair := func(a, b answer) []answer { return []answer{a, b} }
	justJoined := shifted(team("new", 10), -hour)
	hidden := answer{claim: 10, rosterLost: true}
	slower := func(a answer) answer { a.roundTrip = 100 * time.Millisecond; return a }
	far := slower(fresher)
	keptOut := [][]answer{pair(absent, victim), pair(far, victim)}
	then := func(want string, more ...[]answer) story { return crawls(want, slices.Concat(keptOut, more)...) }
	tell(t, map[string]story{
		"in a first crawl the people count once": once("10 copied-players", victim, fresher),
		"and that stays so":                      twice("10 copied-players", fresher, victim),
		"the stale one gets the sign":            once("copied-players 10", with(shifted(ten, -20*second)), victim),
		"and so does a relay":                    once("copied-players 10", change(victim, func(a *answer) { a.gamePort = 1 }), victim),
		"and one that is not in the seeds":       once("copied-players 10", fresher, seeded(victim)),
		"a copy that stops costs nothing more":   crawls("0 10", pair(fresher, victim), pair(answer{}, victim)),
		"the same nicknames at other times":      once("10 10", victim, with(shifted(ten, 5*minute))),
		"taking a few of a server's people":      once("3 10", with(ten[:3]), victim),

		"a new copy is kept out if it is slower": then("out:copied-players 10"),
		"or staler":                              crawls("out:copied-players 10", pair(absent, victim), pair(with(shifted(ten, -minute)), victim)),
		"and listed if it is neither":            crawls("copied-players 10", pair(absent, victim), pair(fresher, victim)),
		"or once it no longer is":                then("copied-players 10", pair(fresher, victim)),
		"over a lost roster":                     then("out:copied-players 0", pair(far, answer{claim: 10, rosterLost: true})),
		"over an empty night":                    then("out:copied-players 0", pair(answer{}, answer{})),
		"until it has people of its own":         then("10 10", pair(with(shifted(others, -2*hour)), victim)),
		"or its original is dropped":             then("10 out:redirect", pair(fresher, change(victim, func(a *answer) { a.handshakes = "rr" }))),
		"padding does not hide it":               crawls("out:copied-players 10", pair(absent, victim), pair(slower(with(ten[2:], team("pad", 15))), victim)),
		"unless the people are new too":          crawls("copied-players 10", pair(absent, victim), pair(slower(with(justJoined)), with(justJoined))),
		"or it looks the better of the two":      crawls("copied-players 10", pair(absent, victim), pair(slower(with(shifted(ten, 20*second))), victim)),
		"or it is in the seeds":                  crawls("10 10", pair(absent, victim), pair(seeded(fresher), victim)),
		"or it is exempt":                        then("10 10", pair(change(fresher, func(a *answer) { a.exempt = true }), victim)),

		"an older address copies a newcomer": crawls("copied-players 10", pair(answer{}, absent), pair(fresher, victim)),
		"one that has had people does":       crawls("0 10", pair(with(others), absent), pair(fresher, victim)),
		"and goes on":                        crawls("10 10", pair(with(others), absent), pair(fresher, victim), pair(fresher, victim)),
		"a listed copy is never dropped":     crawls("copied-players 10", pair(answer{}, victim), pair(slower(with(ten)), victim)),
		"a later stranger takes no server's first people": crawls("10 10",
			pair(absent, answer{}), pair(with(shifted(team("own", 2), -hour)), answer{}),
			pair(with(shifted(justJoined, -hour)), with(shifted(justJoined, -hour)))),
		"a copier that hides its roster costs one more crawl": crawls("0 copied-players",
			pair(victim, fresher), pair(hidden, victim)),
		"and no more": crawls("unlisted-players 10", pair(victim, fresher), pair(hidden, victim), pair(hidden, victim)),
		"a server that has had people loses none": crawls("10 10",
			pair(seeded(with(others)), victim), pair(seeded(with(justJoined)), with(justJoined))),
	})
}

func TestPeopleOnManyServersMakeNoCopy(t *testing.T) {
	bots := func(interval time.Duration, score int32) (players []player) {
		for i := range time.Duration(6) {
			players = append(players, player{fmt.Sprint("bot", int(i)), 3*hour - i*interval, score * int32(i)})
		}
		return players
	}
	spectators := []player{{"ad", 5 * hour, 0}, {"vip", 4 * hour, 0}, {"forum", 3 * hour, 0}, {"HLTV", 2 * hour, 0}}
	with := func(players ...[]player) answer { return answer{players: slices.Concat(players...)} }
	alike := with(bots(minute, 1))
	// An owner adds a server with the spectators that the first one has.
	newServer := func(ads ...player) story {
		first := with(ads, team("a", 6))
		want := fmt.Sprint(len(ads)+6, " ", len(ads))
		return crawls(want, []answer{first, {silent: true}}, []answer{first, with(shifted(ads, -second))})
	}
	tell(t, map[string]story{
		"spectators and HLTV":           once("3*3", ports(3, with(spectators))...),
		"bots in one run":               once("6 6", with(bots(second, 0)), with(bots(second, 0))),
		"slow bots with their scores":   once("6 8", with(bots(minute, 1)), with(bots(minute, 2), team("a", 2))),
		"slow bots, and people on both": once("7 8", with(bots(minute, 1), team("b", 1)), with(bots(minute, 1), team("a", 2))),
		"spectators with one score":     newServer(player{"x", hour, 100}, player{"y", hour - second, 100}, player{"z", hour - 2*second, 100}),
		"spectators who came slowly":    newServer(spectators[0], spectators[1], spectators[2], player{"shop", 2 * hour, 0}),
		"a fourth server with the same bots is listed": crawls("6 3*copied-players",
			append(ports(3, alike), answer{silent: true}), ports(4, alike)),
	})
}

func TestOneEngine(t *testing.T) {
	empty := answer{name: "Den", challenge: 7}
	busy := answer{name: "Den", challenge: 7, players: team("a", 2)}
	change := func(a answer, how func(*answer)) answer { how(&a); return a }
	named := func(name string) answer { return change(empty, func(a *answer) { a.name = name }) }
	relay := change(empty, func(a *answer) { a.gamePort = 1 })
	both := []answer{empty, relay}
	watched := change(empty, func(a *answer) { a.players = []player{{"www.example.org", hour, 0}} })
	tell(t, map[string]story{
		"a relay of an empty server":       once("0 out:same-engine", both...),
		"two that are alike":               once("0 same-engine", empty, empty),
		"until they differ":                crawls("0 0", ports(2, empty), []answer{empty, named("Lair")}),
		"a listed one is never dropped":    crawls("0 same-engine", []answer{empty, change(relay, func(a *answer) { a.name = "Lair" })}, both),
		"the seeded one stays":             once("same-engine 0", empty, change(empty, func(a *answer) { a.seeded = true })),
		"the listed one stays":             crawls("same-engine 0", []answer{{silent: true}, relay}, both),
		"over a lost handshake":            crawls("0 out:same-engine", both, []answer{empty, change(relay, func(a *answer) { a.handshakes = "-" })}),
		"the second takes over":            crawls("0 0", both, []answer{{silent: true}, empty}),
		"many with the same people":        once("2 7*same-engine", ports(8, busy)...),
		"two challenges":                   once("0 0", empty, change(empty, func(a *answer) { a.challenge = 8 })),
		"other people":                     once("2 2", busy, change(busy, func(a *answer) { a.players = team("other", 2) })),
		"a gateway with other customers":   once("3*0", empty, empty, named("Lair")),
		"a gateway with many alike":        once("6*0", ports(6, empty)...),
		"and one spectator on each":        once("6*1", ports(6, watched)...),
		"a copier behind the same gateway": once("2 copied-players 0", busy, busy, named("Lair")),
		"two names in Windows-1251":        once("0 0", named("\xc7\xee\xec"), named("\xc0\xf0\xe5")),
	})
}

// The time for each server should not grow with their number.
func BenchmarkSharedRoster(b *testing.B) {
	for _, n := range []int{2000, 20000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			answers := ports(n, answer{players: team("a", 25)})
			for i := range answers {
				answers[i].host = fmt.Sprintf("12.0.%d.%d", i>>8, i&255)
			}
			for b.Loop() {
				if got := once("", answers...).verdicts(); got != fmt.Sprintf("25 %d*copied-players", n-1) {
					b.Fatal(got)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/server")
		})
	}
}
