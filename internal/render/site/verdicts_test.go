package site

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/snapshot"
)

// The parts of TestPageTellsTheTruth in this file read the cards of crawlVerdicts.

// A wording is part of what a card says about a verdict, and part of its advice.
type wording struct{ says, advises string }

// everyVerdict has a server for each reason, sign and proof. {count} and {of} stand for the numbers of its signal.
var everyVerdict = []struct {
	server           string
	reason           snapshot.Reason
	signal           snapshot.SignalCode
	english, russian wording
}{
	{"Original", "ok", "", wording{"Answering.", "Nothing is needed"}, wording{"Отвечает.", "Ничего делать не нужно"}},
	{"Far away", "witnessed", "", wording{"Seen by a witness.", "firewall"}, wording{"Виден свидетелю.", "Файрвол"}},
	{"Far and doubted", "witnessed", "", wording{"witness has found a sign", "firewall"}, wording{"нашёл свидетель", "Файрвол"}},
	{"Resting", "grace", "", wording{"Went silent.", "After a restart"}, wording{"Замолчал.", "перезапуск"}},
	{"Pinned", "pinned", "", wording{"vouches for it", "It stays listed"}, wording{"ручается", "останется в списке"}},
	{"198.51.100.4:27015", "silent", "", wording{"No answer.", "UDP port"}, wording{"Нет ответа.", "UDP-порт"}},
	{"Removed", "not-asked", "", wording{"host name", "history is kept"}, wording{"доменное имя", "хранится"}},
	{"Source", "wrong-game", "", wording{"Another game", "look up its port"}, wording{"Другая игра", "проверьте его порт"}},
	{"Port 71", "proxy", "", wording{"HLTV proxy.", "own port"}, wording{"HLTV-прокси.", "порт самого"}},
	{blockedAddress, "blocked", "", wording{"its owner asked", "removing the block"}, wording{"Заблокирован.", "снятие"}},
	{optedOutAddress, "opted-out", "", wording{"Opted out.", "sv_tags"}, wording{"Скрыт владельцем.", "sv_tags"}},
	{"224.0.0.1:27015", "not-public", "", wording{"Not a public", "router"}, wording{"Непубличный", "роутере"}},
	{"198.51.100.3:80", "low-port", "", wording{"below 1024", "27015"}, wording{"ниже 1024", "27015"}},
	{"198.51.100.4:27144", "too-many-ports", "", wording{"Too many ports.", "fewer ports"}, wording{"много портов", "меньше портов"}},

	{"Short list", "ok", "unlisted-players",
		wording{"claims 30 players and lists 2", "inflates"}, wording{"30, а показано 2", "накручивает"}},
	{"No list", "ok", "unlisted-players",
		wording{"does not reach the crawler", "firewall"}, wording{"не доходит до робота", "файрвол"}},
	{"Inventing", "ok", "invented-players",
		wording{"{count} of its {of} people were replaced", "invents"}, wording{"игроки: {count} из {of}", "выдумывает"}},
	{"Nameless", "ok", "blank-names",
		wording{"Of its 6 players, 5 have no name", "hides their names"}, wording{"без имени: 5 из 6", "скрывает"}},
	{"Nameless and far", "witnessed", "blank-names",
		wording{"Of its 6 players, 5 have no name", "hides their names"}, wording{"без имени: 5 из 6", "скрывает"}},
	{"Turned copier", "ok", "copied-players",
		wording{"{count} are those of {original}", "block it"}, wording{"{original}: {count} из {of}", "заблокировать"}},
	{turnedTwinAddress, "ok", "same-engine",
		wording{"second address of {original}", "one address only"}, wording{"адрес сервера {original}", "один адрес"}},
	{"No handshake", "ok", "no-handshake",
		wording{"first step of joining", "getchallenge"}, wording{"начало подключения", "getchallenge"}},
	{"198.51.100.10:27015", "ok", "repeated-names",
		wording{"one of 14 servers", "a name of its own"}, wording{"14, а названий всего 2", "собственное название"}},
	{"198.51.100.11:27016", "ok", "sort-trick-host",
		wording{"11 among 12", "invisible character"}, wording{"11 из 12", "невидимый символ"}},

	{"Impossible", "impossible", "impossible-count",
		wording{"255 players, and the engine holds 32", "inflates"}, wording{"игроков: 255", "накрутку"}},
	{"Redirecting", "redirect", "redirect",
		wording{"in {count} of {of} tries", "redirect off"}, wording{"{count} из {of}", "Отключите перенаправление"}},
	{"Canned", "fake", "canned-challenge",
		wording{"fixed challenge", "real game server"}, wording{"заготовленный", "настоящий игровой"}},
	{"Frozen", "fake", "frozen-roster", wording{"for 5 days.", "replays"}, wording{"Срок: 5 дней.", "старый список"}},
	{"198.51.100.200:27015", "farm", "farm",
		wording{"one of 71 servers", "fewer than 64 servers"}, wording{"адресе: 71", "должно быть меньше 64"}},
	{"198.51.100.12:27016", "farm", "sort-trick-host",
		wording{"11 among 12", "invisible character"}, wording{"11 из 12", "невидимый символ"}},
	{"Mirror", "mirror", "copied-players",
		wording{"{count} are those of {original}", "a server of its own"}, wording{"{original}: {count} из {of}", "самостоятельный"}},
	{secondAddress, "mirror", "same-engine",
		wording{"second address of {original}", "one address only"}, wording{"адрес сервера {original}", "один адрес"}},
}

// editedVerdicts adds two verdicts that these crawls cannot give: a list too large for the client, and a redirect that
// an older release found, which has no number of tries. It has no way to the operator, so the remedies stand alone.
var editedVerdicts = sharedWith(Options{FarmPorts: testOptions().FarmPorts}, func() *snapshot.Snapshot {
	s := editable(verdicts.snapshot())
	cut, old := entryOf(s, "Empty"), entryOf(s, "Old redirect")
	cut.Listed, cut.Reason, old.Signals[0].Of = false, snapshot.ReasonOverflow, 0
	return s
})

func everyVerdictIsWorded(r reader) {
	r.open(lookUpOf(entryOf(verdicts.snapshot(), "Old redirect").Address.String()))
	r.reads(".verdict blockquote", "It answers a join by sending the player elsewhere.", "При подключении отправляет")
	r.cardOf("Empty")
	r.reads(".verdict", "No room.", "Не хватило места.")

	missing := slices.Concat(codesOf(r.T, "Reason"), codesOf(r.T, "SignalCode"))
	for _, c := range everyVerdict {
		server := r.cardOf(c.server)
		var signal snapshot.Signal
		for _, found := range server.Signals {
			if found.Code == c.signal {
				signal = found
			}
		}
		if server.Reason != c.reason || signal.Code != c.signal {
			r.Fatalf("%s is %s with %v, want %s with %s", c.server, server.Reason, server.Signals, c.reason, c.signal)
		}
		missing = slices.DeleteFunc(missing, func(code string) bool {
			return code == string(c.reason) || code == string(c.signal) || code == "overflow"
		})

		want := map[bool]wording{false: c.english, true: c.russian}[r.russian]
		numbers := strings.NewReplacer(
			"{count}", fmt.Sprint(signal.Count), "{of}", fmt.Sprint(signal.Of), "{original}", signal.Original.String())
		r.mentions(".verdict :is(.why, blockquote)", numbers.Replace(want.says))
		r.mentions("section.next", want.advises)
		r.lacks(".verdict", "{", "undefined", "NaN", "?.", " of 0", " из 0")
		if finding, _ := signal.Words(); !r.russian && c.signal != "" && c.signal != snapshot.SignalFrozenRoster {
			// The page says a long time in days, and otherwise just what the crawler says.
			r.mentions(".verdict blockquote", finding)
		}
	}
	if len(missing) > 0 {
		r.Errorf("no server has %s", missing)
	}

	for _, g := range otherGames {
		r.cardOf(g.name)
		r.reads(".verdict", g.english, g.russian)
		if g.protocol != 46 {
			r.lacks(".verdict", "pdate", "бнов")
		}
	}
}

func cardsSayWhatApplies(r reader) {
	r.open("")
	for _, part := range []func(reader){
		signsCostTheirPeople, placesHaveTheirCause, silenceHasItsCause, tagsSayWhatTheyDid, mixedHostIsSummedUp,
		mostlySilentBlamesTheCrawler,
	} {
		part(r)
		r.want(sticksOut, "")
	}
}

func signsCostTheirPeople(r reader) {
	people := 0
	for _, server := range verdicts.snapshot().Listed() {
		people += server.Humans
	}
	r.visit("?q=inventing")
	r.reads("#rows .badge", "Players not believed", "Онлайн под сомнением")
	r.shows("#rows .players", "–")
	r.visit("?q=exempt")
	r.shows("#rows :is(.badge, .players)", fmt.Sprint(entryOf(verdicts.snapshot(), "Exempt").Humans, "/32"))
	r.reads("#summary", fmt.Sprint(people, " player"), fmt.Sprint(people, " игрок"))

	if r.cardOf("Inventing").Busy == nil || entryOf(verdicts.snapshot(), "Frozen").Busy == nil {
		r.Fatal("the snapshot has no hours for the page to hide")
	}
	r.reads(".verdict", "It stays listed", "Он остаётся в списке")
	r.reads(".facts", "Players not counted", "Игроки не учитываются")
	r.offers("exempt: true")
	r.counts(".busy", 0)
	r.cardOf("Frozen")
	r.shows(".verdict h3, .busy", "Frozen")
	r.cardOf("Original")
	r.reads(".busy", "When it is busy Times are yours", "Когда здесь играют Время ваше")
}

func placesHaveTheirCause(r reader) {
	r.visit("")
	r.reads("#rows tr:first-child .badge", "Placed by the operator", "Поднят оператором")
	r.counts("#rows .placed", 1)
	r.cardOf("Sponsor")
	r.reads(".verdict .why", "The operator has put it at the top", "Оператор поставил его в начало")
	r.lacks(".verdict", "move it up", "поднимет")

	r.cardOf("Busy host 3")
	r.reads(".verdict .pill", "#51", "№ 51")
	r.reads("section.next", "at most three of the first 50 places", "не больше трёх из первых 50 мест")
	r.lacks(".verdict", "Nothing is needed", "Ничего делать")
	r.counts(".verdict header [role=img]", 0)

	r.cardOf("Locked")
	r.want(`document.querySelector(".verdict header [role=img]").title === words().password`, "true")
	r.cardOf("Server \ufffd \ufffd")
	r.reads("section.next", "Save server.cfg as UTF-8", "Сохраните server.cfg в UTF-8")
	r.lacks(".verdict", "Nothing is needed", "Ничего делать")
}

func silenceHasItsCause(r reader) {
	leaves := r.cardOf("Resting").GraceUntil.UTC()
	r.reads(".verdict blockquote", leaves.Format("leaves the list on 2 Jan"), leaves.Format("покинет список 2 "))
	r.mentions(".verdict blockquote p:last-child", leaves.Format("15:04"))

	r.cardOf("Unnamed")
	leaves = recently.Add(snapshot.RemovalWait - 2*time.Hour).UTC()
	r.reads("section.next", leaves.Format("leaves the list on 2 Jan"), leaves.Format("покинет список 2 "))
	r.mentions("section.next li", leaves.Format("15:04"))

	r.cardOf("Silent with a sign")
	r.reads("section.next", "ask the operator to pin it", "попросите оператора закрепить")
	r.offers("pin: true")

	for _, server := range []string{"Banning", alwaysBanningAddress} {
		r.cardOf(server)
		r.reads(".verdict blockquote", "It has banned the crawler", "Он забанил робота")
		r.mentions("section.next", "removeip")
		r.lacks("section.next", "UDP", "firewall", "файрвол")
	}
}

var mostlySilent = shared(func() *snapshot.Snapshot {
	w := newSim(recently)
	for _, s := range w.addNamed("A", "B", "C", "D", "E", "F")[1:] {
		w.closes(s, 0)
	}
	w.addDead(1)
	return w.crawl(1, 0)
})

func mostlySilentBlamesTheCrawler(r reader) {
	r.serve(mostlySilent)
	r.open("?view=owners")
	for _, ip := range []string{"203.0.113.2", mostlySilent.snapshot().Servers[6].Address.String()} {
		r.visit(lookUpOf(ip))
		r.reads("section.next", "the fault is probably the crawler's", "сбой, скорее всего, у самого робота")
		r.lacks(".verdict", "firewall", "файрвол", "UDP", "48 hours", "48 часов", "leaves the list", "покинет")
		r.offers("")
	}
}

func tagsSayWhatTheyDid(r reader) {
	r.cardOf("Tagged")
	r.reads(".tags li",
		"Its mode comes from its own tag “mode:zombie”.|Its country comes from its own tag “country:ro”.",
		"Режим взят из его тега «mode:zombie».|Страна взята из его тега «country:ro».")
	r.shows(".tags pre", `sv_tags "mode:zombie,country:ro"`)
	r.mentions(".tags", "server.cfg", "ReHLDS", "2.5.3", "unlisted", "hideandseek")

	r.cardOf("Mistagged")
	r.reads(".tags li", "“mode:zombi” changed nothing: the client has no such mode", "«mode:zombi» ничего не изменил")
	r.reads(".tags li", "“country:romania” changed nothing", "«country:romania» ничего не изменил")
	r.cardOf("Overruled")
	r.reads(".tags li", "the operator's setting wins", "настройка оператора важнее")
	r.shows(".tags pre", `sv_tags "mode:public,country:de"`)

	r.cardOf("Original")
	r.shows(".tags pre", "")
	r.click(".tags summary")
	r.shows(".tags :is(li, pre)", `sv_tags "mode:public,country:de"`)

	for _, address := range []string{optedOutAddress, blockedAddress} {
		r.cardOf(address)
		r.shows(".verdict :is(h3, .facts, .busy, .tags, .actions)", address)
	}
}

func mixedHostIsSummedUp(r reader) {
	r.visit(lookUpOf("198.51.100.200"))
	r.reads(".matches .summary", "Listed: 1. Left out: 71.", "В списке: 1. Отсеяно: 71.")
	r.reads(".matches .pill",
		"Answering · 1|Server farm · 70|HLTV proxy · 1", "Отвечает · 1|Ферма серверов · 70|HLTV-прокси · 1")
	r.shows(".matches tr:first-child .name", "The real one")
	r.shows(".matches :is(.why, .next)", "")
	r.click(".matches summary")
	r.reads(".matches .next", "move some of the servers to another IP address", "перенесите часть серверов")
}
