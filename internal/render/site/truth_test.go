package site

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/rollcall-list/rollcall/snapshot"
)

// A reader is a tab in one of the page's languages.
type reader struct {
	*tab
	russian bool
}

// reads waits for a text in the reader's language.
func (r reader) reads(selector, english, russian string) {
	r.Helper()
	if r.russian {
		r.mentions(selector, russian)
	} else {
		r.mentions(selector, english)
	}
}

// TestPageTellsTheTruth checks what the page says about servers and about itself, in both languages and at both widths.
func TestPageTellsTheTruth(t *testing.T) {
	b := newTab(t)
	for name, part := range map[string]func(reader){
		"passwords":     passwordsStayOutOfLinks,
		"busiest time":  busiestTime,
		"chosen list":   chosenListStays,
		"Xash3D count":  xash3DCountIsItsFiles,
		"mixed host":    mixedHostIsSummedUp,
		"other engines": otherEnginesAreNamed,
		"changed twice": everyChangeOfTheDayShows,
		"old data":      everyViewWarnsOfOldOrMissingData,
		"signs":         signsAndHowToClearThem,
		"proofs":        proofsAndTheirRemedies,
		"problems":      problemsAndBlockLists,
	} {
		for _, look := range []string{"en-GB desktop", "en-GB phone", "ru desktop", "ru phone"} {
			t.Run(name+"/"+look, func(t *testing.T) {
				language, device, _ := strings.Cut(look, " ")
				b.use(t, renderByName(t, eventfulSnapshot(), testOptions()))
				b.prefer(language, "light")
				if device == "phone" {
					b.resize(360, 700, chromedp.EmulateMobile)
				}
				part(reader{b, language == "ru"})
				b.want(sticksOut, "")
			})
		}
	}
}

func passwordsStayOutOfLinks(r reader) {
	const everyLink = `[location, ...document.links].filter(({ href }) => /secret|54321/i.test(href)).map(String)`
	parameter := func(key string) string { return fmt.Sprintf(`new URLSearchParams(location.search).get(%q)`, key) }
	// typed skips the pause that the address bar waits for.
	typed := func(key, text, want string) {
		r.Helper()
		r.enter("#"+key, text)
		r.eval(`setState()`)
		r.want(parameter(key), want)
		r.want(everyLink, "")
	}

	r.open("")
	r.enter("#q", "connect 192.0.2.2:27016; password secret")
	r.want(`location.search`, "?q=192.0.2.2%3A27016")
	r.shows(names, "!!! Climbers")
	for pasted, want := range map[string]string{
		"connect 203.0.113.5:27015; password secret":           "203.0.113.5:27015",
		"203.0.113.5:27015 Secret":                             "203.0.113.5:27015",
		"steam://connect/203.0.113.5/54321":                    "203.0.113.5",
		"password 54321; connect cs.example.org":               "cs.example.org",
		`password "my secret.word:1"; cs.example.pw:27015`:     "cs.example.pw:27015",
		"Connect%20cs.example.org%3A27015%3Bpassword%20secret": "cs.example.org:27015",
		"cs.example.org:27015 (secret)":                        "cs.example.org:27015",
		"cs.example.org Пароль: secret":                        "cs.example.org",
		"steam://connect/myserver/secret":                      "steam://connect/myserver",
		"Mix; rcon_password top secret":                        "Mix; rcon_",
		"sv_password secret; conn":                             "sv_",
		"Example.ro de_overpass no password":                   "Example.ro de_overpass no password",
	} {
		typed("q", pasted, want)
	}

	r.visit("?view=changes")
	typed("match", "connect 203.0.113.5:27015; password secret", "203.0.113.5:27015")
	r.visit("?view=owners")
	r.ask("connect cs.example.org:27015; password secret")
	r.want(parameter("find"), "cs.example.org:27015")
	r.reads("#verdicts", "host names are not looked up", "по доменным именам поиск не ведётся")
	// A link that was shared before is cleaned too.
	r.open("?q=" + url.QueryEscape("connect 192.0.2.1; password secret"))
	r.want(everyLink, "")
}

func busiestTime(r reader) {
	// day has usual tenths of a person in every hour but those that it is given.
	day := func(usual int16, hours map[int]int16) *snapshot.Hours {
		busy := snapshot.Hours(slices.Repeat([]int16{usual}, 24))
		for hour, tenths := range hours {
			busy[hour] = tenths
		}
		return &busy
	}
	cases := []struct {
		busy             *snapshot.Hours
		english, russian string
	}{
		{day(50, map[int]int16{18: 320, 19: 320, 20: 318}), "Busiest at 18:00–21:00.", "Час пик: 18:00–21:00."},
		{day(50, map[int]int16{22: 320, 23: 320, 0: 320, 1: 320}), "at 22:00–02:00.", "пик: 22:00–02:00."},
		{day(0, map[int]int16{9: 4, 20: 4}), "at 09:00–10:00 and 20:00–21:00.", "09:00–10:00 и 20:00–21:00."},
		{day(0, map[int]int16{1: 9, 5: 9, 9: 9, 20: 9}), "no one busiest time", "часа пик нет"},
		{day(200, map[int]int16{3: 190, 4: -1}), "evenly busy all day", "примерно поровну"},
		{day(-1, map[int]int16{0: 100, 1: 120, 2: 100}), "not known yet", "пока неизвестен"},
		{day(-1, map[int]int16{0: 5, 1: 5, 2: 9, 3: 5, 4: 5, 5: 5, 6: 5, 7: 5, 8: 5}), "not known yet", "неизвестен"},
		// This list is crawled every three hours.
		{day(-1, map[int]int16{0: 1, 3: 1, 6: 1, 9: 1, 12: 1, 15: 9, 18: 9, 21: 1}), "at 15:00–19:00.", "15:00–19:00."},
		{day(0, nil), "No players have been seen", "не замечено"},
	}
	s := smallSnapshot()
	for i, c := range cases {
		add(s, fmt.Sprint("203.0.113.1:", 1+i), snapshot.ReasonOK, "Busy").Busy = c.busy
	}
	drop(add(s, "203.0.113.2:1", snapshot.ReasonFarm, "Dropped"), 9, 1).Busy = cases[0].busy
	r.publish(s, testOptions())
	r.open("?view=owners")
	for i, c := range cases {
		r.visit(lookUpOf(fmt.Sprint("203.0.113.1:", 1+i)))
		r.reads(".busy .note", c.english, c.russian)
	}
	r.visit(lookUpOf("203.0.113.2"))
	r.shows(".verdict h3, .busy", "Dropped")
}

func chosenListStays(r reader) {
	r.open("")
	r.choose("list", "europe")
	r.choose("layout", "json")
	r.enter("#q", "climbers")
	r.reads("#shown", "No server of the list that is chosen", "В выбранном выше списке нет")
	r.click("#reset")
	r.shows(names, "Dust Forever|Brains|Napping")
	r.want(`byId("vdf").textContent`, MasterServerVDF(r.base+"lists/europe.json"))

	r.click("nav [data-view=status]")
	r.settle()
	r.open(r.eval(`document.querySelector("nav [data-view=servers]").search`))
	r.shows("#list-url", r.base+"lists/europe.json")
}

func xash3DCountIsItsFiles(r reader) {
	r.open("?layout=xash3d&list=zombie")
	r.reads("#summary", "2 in the list for Xash3D 45 players", "2 в списке для Xash3D 45 игроков")
	r.shows(names, "Dust Forever|!!! Climbers")
	r.lacks(".setup", "300")
}

func mixedHostIsSummedUp(r reader) {
	s := eventfulSnapshot()
	add(s, "203.0.113.200:27100", snapshot.ReasonOK, "The real one")
	add(s, "203.0.113.200:27101", snapshot.ReasonProxy, "Its HLTV")
	r.publish(s, testOptions())
	r.open(lookUpOf("203.0.113.200"))
	r.reads(".matches .summary", "Listed: 1. Left out: 71.", "В списке: 1. Отсеяно: 71.")
	r.reads(".matches .pill",
		"Answering · 1|Server farm · 70|HLTV proxy · 1", "Отвечает · 1|Ферма серверов · 70|HLTV-прокси · 1")
	r.shows(".matches tr:first-child .name", "The real one")
	r.shows(".matches :is(.why, .next)", "")
	r.click(".matches summary")
	r.reads(".matches .next", "move some of the servers to another IP address", "перенесите часть серверов")
}

func otherEnginesAreNamed(r reader) {
	cases := []struct {
		game
		english, russian string
	}{
		{game{"cstrike", 0, 49}, "Xash3D, which is another engine", "Xash3D, а это другой движок"},
		{game{"cstrike", 0, 48}, "Xash3D, which is another engine", "Xash3D, а это другой движок"},
		{game{"cstrike", 240, 17}, "Counter-Strike: Source, which is another game", "Source — другая игра"},
		{game{"cstrike", 0, 17}, "runs on another engine", "на другом движке"},
		{game{"csgo", 730, 17}, "another game or mod", "другая игра или мод"},
		{game{"czero", 80, 47}, "another game or mod", "другая игра или мод"},
		{game{"cstrike", 0, 46}, "Update the engine", "Обновите движок"},
	}
	s := smallSnapshot()
	for i, c := range cases {
		server := add(s, fmt.Sprint("203.0.113.1:", 1+i), snapshot.ReasonWrongGame, "Other")
		server.Folder, server.AppID, server.Protocol = c.Folder, c.AppID, c.Protocol
	}
	r.publish(s, testOptions())
	r.open("?view=owners")
	for i, c := range cases {
		r.visit(lookUpOf(fmt.Sprint("203.0.113.1:", 1+i)))
		r.reads(".verdict", c.english, c.russian)
		if c.Protocol != 46 {
			r.lacks(".verdict", "pdate", "бнов")
		}
	}
}

func everyChangeOfTheDayShows(r reader) {
	s := smallSnapshot()
	hoursAgo := func(hours int) time.Time { return s.GeneratedAt.Add(-time.Duration(hours) * time.Hour) }
	back := drop(add(s, "203.0.113.1:27015", snapshot.ReasonOK, "Back again"), 30, 2)
	back.Was = snapshot.ReasonFake
	back.Earlier = []snapshot.Change{{At: hoursAgo(5), From: snapshot.ReasonOK, To: snapshot.ReasonFake}}
	restless := drop(add(s, "203.0.113.2:27015", snapshot.ReasonGrace, "Restless"), 3, 1)
	for hours := 12; hours > 2; hours -= 2 {
		restless.Earlier = append(restless.Earlier,
			snapshot.Change{At: hoursAgo(hours), From: snapshot.ReasonOK, To: snapshot.ReasonGrace},
			snapshot.Change{At: hoursAgo(hours - 1), From: snapshot.ReasonGrace, To: snapshot.ReasonOK})
	}
	r.publish(s, testOptions())

	r.open("?view=status")
	r.reads(".drops", "Back again 203.0.113.1:27015 Listed again", "Back again 203.0.113.1:27015 Снова в списке")
	r.lacks(".drops", "Restless")
	for _, query := range []string{lookUpOf("203.0.113.1"), "?view=changes"} {
		r.visit(query)
		r.reads(".change",
			"2 hours ago · Invented answers → Answering|5 hours ago · Answering → Invented answers",
			"2 часа назад · Поддельные ответы → Отвечает|5 часов назад · Отвечает → Поддельные ответы")
	}
	r.click("#sections summary")
	r.reads("#sections", "12 hours ago · Answering → Went silent", "12 часов назад · Отвечает → Замолчал")
}

func everyViewWarnsOfOldOrMissingData(r reader) {
	views := []string{"", lookUpOf("192.0.2.1"), "?view=status", "?view=changes", "?view=reasons&reason=farm"}
	s := eventfulSnapshot()
	s.GeneratedAt = s.GeneratedAt.Add(-13 * time.Hour)
	r.publish(s, testOptions())
	r.open("")
	for _, query := range views {
		r.visit(query)
		r.reads("#stale", "out of date", "Список устарел")
		r.reads(".age", "13 hours ago", "13 часов назад")
	}

	r.tolerated = "404"
	r.host.serve(nil)
	for _, query := range views {
		r.visit(query)
		r.lookAgain()
		r.mentions("#failure", "HTTP 404")
	}

	// The reader is far below the top of the page when the rest of a reason fails to load.
	r.publish(s, testOptions())
	r.host.handle(hostFileName(0), http.NotFound)
	r.open("?view=reasons&reason=mirror")
	r.eval(`(document.querySelector(".topic").style.paddingTop = "2000px")`)
	r.click("#sections .more")
	r.reads("#failure", "could not be loaded", "Не удалось загрузить")
	r.settle()
	r.want(`scrollY > 1000 && byId("failure").getBoundingClientRect().top >= 0`, "true")
}

// signalCases has each signal's numbers, and part of what the page says about it and of its remedy.
type signalCases []struct {
	reason           snapshot.Reason
	signal           snapshot.Signal
	english, russian [2]string
}

// check gives each case a port of 203.0.113.1, and leaves the last one's card open.
func (cases signalCases) check(r reader, s *snapshot.Snapshot) {
	r.Helper()
	for i, c := range cases {
		server := add(s, fmt.Sprint("203.0.113.1:", 1+i), c.reason, "Suspect", c.signal)
		if server.Doubted = server.Listed; !server.Listed {
			convict(server, c.signal.Original)
		}
	}
	// Without a way to the operator, an owner still gets the remedy.
	r.publish(s, Options{})
	r.open("?view=owners")
	for i, c := range cases {
		r.visit(lookUpOf(fmt.Sprint("203.0.113.1:", 1+i)))
		r.reads(".verdict blockquote", c.english[0], c.russian[0])
		r.reads(".verdict .next", c.english[1], c.russian[1])
	}
}

func signsAndHowToClearThem(r reader) {
	type texts = [2]string
	const ok = snapshot.ReasonOK
	copied := signal(snapshot.SignalCopiedPlayers, 7, 9)
	copied.Original = netip.MustParseAddrPort("192.0.2.1:27015")
	s := smallSnapshot()
	add(s, "203.0.113.2:1", ok, "Exempt", signal(snapshot.SignalBlankNames, 3, 4)).Exempt = true
	signalCases{
		{ok, signal(snapshot.SignalUnlistedPlayers, 2, 30),
			texts{"claims 30 players and lists 2", "inflates"}, texts{"30, а показано 2", "накручивает"}},
		{ok, signal(snapshot.SignalUnlistedPlayers, 0, 30),
			texts{"does not reach the crawler", "firewall"}, texts{"не доходит до робота", "файрвол"}},
		{ok, signal(snapshot.SignalInventedPlayers, 8, 9),
			texts{"not in its list: 8 of 9", "carry over"}, texts{"не значились: 8 из 9", "от обхода к обходу"}},
		{snapshot.ReasonWitnessed, signal(snapshot.SignalBlankNames, 5, 6),
			texts{"without a name: 5 of 6", "real names"}, texts{"без имени: 5 из 6", "настоящие имена"}},
		{ok, copied,
			texts{"7 of 9. The other server: 192.0.2.1:27015", "block that one"},
			texts{"7 из 9. Другой сервер: 192.0.2.1:27015", "заблокировать тот"}},
		{ok, signal(snapshot.SignalNoHandshake, 0, 0),
			texts{"first step of joining", "getchallenge"}, texts{"начало подключения", "getchallenge"}},
		{ok, signal(snapshot.SignalRepeatedNames, 14, 2),
			texts{"14 ports", "a name of its own"}, texts{"14, а названий всего 2", "собственное название"}},
		{ok, signal(snapshot.SignalSortTrickHost, 11, 12),
			texts{"11 of the 12", "invisible character"}, texts{"11 из 12", "невидимый символ"}},
		{ok, signal("a-later-sign", 1, 2),
			texts{"Evidence for 203.0.113.1:9", "place back"}, texts{"Evidence for 203.0.113.1:9", "вернётся"}},
	}.check(r, s)
	r.reads(".verdict", "It stays listed", "Он остаётся в списке")
	r.reads(".facts", "Players not counted", "Игроки не учитываются")
	r.want(`document.querySelector(".verdict pre").textContent.endsWith("exempt: true")`, "true")

	r.visit("?q=203.0.113.1:1")
	r.reads("#rows .badge", "Players not believed", "Онлайн под сомнением")
	r.shows("#rows .players", "–")
	r.visit("?q=exempt")
	r.shows("#rows :is(.badge, .players)", "12/32")
	r.reads("#summary", "67 players", "67 игроков")
}

func proofsAndTheirRemedies(r reader) {
	type texts = [2]string
	engine := signal(snapshot.SignalSameEngine, 3, 0)
	engine.Original = netip.MustParseAddrPort("192.0.2.1:27015")
	signalCases{
		{snapshot.ReasonImpossible, signal(snapshot.SignalImpossibleCount, 255, 32),
			texts{"255 players", "inflates"}, texts{"игроков: 255", "накрутку"}},
		{snapshot.ReasonRedirect, signal(snapshot.SignalRedirect, 2, 2),
			texts{"2 of 2", "redirect off"}, texts{"2 из 2", "Отключите перенаправление"}},
		{snapshot.ReasonFake, signal(snapshot.SignalCannedChallenge, 0, 0),
			texts{"fixed reply", "real game server"}, texts{"заготовленный", "настоящий игровой"}},
		{snapshot.ReasonFake, signal(snapshot.SignalFrozenRoster, 14, 5760),
			texts{"for 4 days.", "replays"}, texts{"Срок: 4 дня.", "старый список"}},
		{snapshot.ReasonFarm, signal(snapshot.SignalFarm, 70, 0),
			texts{"address: 70", "another IP address"}, texts{"адресе: 70", "другой IP-адрес"}},
		{snapshot.ReasonFarm, signal(snapshot.SignalSortTrickHost, 11, 12),
			texts{"11 of the 12", "invisible character"}, texts{"11 из 12", "невидимый символ"}},
		{snapshot.ReasonMirror, engine,
			texts{"The original: 192.0.2.1", "close the others"}, texts{"Оригинал: 192.0.2.1", "закройте остальные"}},
		{snapshot.ReasonFake, signal("a-later-proof", 1, 2),
			texts{"Evidence for 203.0.113.1:8", "returns"}, texts{"Evidence for 203.0.113.1:8", "вернётся"}},
	}.check(r, smallSnapshot())
}

func problemsAndBlockLists(r reader) {
	s := eventfulSnapshot()
	s.Problems = append(s.Problems, snapshot.Problem{Code: "constructor", Since: s.GeneratedAt, Message: "Be calm."})
	listed := add(s, "203.0.113.99:27015", snapshot.ReasonBlocked, "On a list")
	listed.BlockedBy, listed.BlockReason = "bans.example.org", "slowhacking"
	r.publish(s, testOptions())
	r.open("?view=status")
	r.reads("#problems h3",
		"A source fails|A block list fails|Be calm.", "Источник не работает|Чёрный список не работает|Be calm.")
	r.reads("#problems", "(2 days ago) No server is removed", "(2 дня назад) Серверы из-за этого не исключаются")
	r.mentions("#problems", "The source master.example.org fails.")
	r.reads("#block-lists .pill", "Worked|Failed", "Ответил|Сбой")
	r.mentions("#block-lists", "blocks.txt", "12", "bans.example.org", "it has no entry")
	r.want(sticksOut, "")

	r.visit(lookUpOf("203.0.113.99"))
	r.reads(".verdict blockquote",
		"Blocked by: bans.example.org The reason given: slowhacking",
		"Источник блокировки: bans.example.org Указанная причина: slowhacking")
	r.lacks(".verdict blockquote", "Evidence for")
}
