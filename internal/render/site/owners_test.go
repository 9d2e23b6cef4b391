package site

import (
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/chromedp/cdproto/input"

	"github.com/rollcall-list/rollcall/snapshot"
)

// ask submits a query. The page draws before the key's event ends, and again when a file has come.
func (b *tab) ask(query string) {
	b.Helper()
	b.enter("#find", query)
	b.keyDown(input.DispatchKeyEventParams{Key: "Enter", Text: "\r"})
	b.settle()
}

func lookUpOf(query string) string { return "?view=owners&find=" + url.QueryEscape(query) }

func lookUp(b *tab) {
	b.open("")
	b.click("nav [data-view=owners]")
	b.ask("198.51.100.1:27015")
	b.click(".verdict footer summary")
	b.mentions(".verdict", "Not listed", "Mirror.", "Evidence for 198.51.100.1:27015.", "another server: 18 of 20",
		"Last seen 3 hours ago", "ask the operator for an exemption")
	b.shows(".verdict a[href='mailto:ops@example.org']", "ops@example.org")
	b.want(`document.querySelector(".verdict pre").textContent`,
		"servers:\n  - address: 198.51.100.1:27015\n    exempt: true")
	b.click(".verdict blockquote a")
	b.shows(".verdict .pill", "Listed · #1")

	b.ask("dust FOREVER")
	b.shows("#verdicts h3", "Dust Forever|Dust Forever 2")
	b.ask("dust forever 2")
	b.shows("#verdicts h3", "Dust Forever 2|Dust Forever")
	b.ask("198.51.100.3")
	b.mentions(".verdict", "No answer.", "never answered", "pin it")
	b.ask("odd")
	b.mentions(".verdict", "toString.", "no explanation", "Evidence for 198.51.100.2:27015.")
	b.ask("napping")
	b.shows(".verdict dt", "Map|Mode|Country|Uptime|Last seen|First seen")
}

func pastedAddresses(b *tab) {
	b.open("?view=owners")
	b.ask("password x; connect 192.0.2.2:27016")
	b.shows("#verdicts h3", "!!! Climbers")
	b.want(`location.search`, lookUpOf("192.0.2.2:27016"))

	for _, pasted := range []string{
		" 192.0.2.2 : 27016 ", "192.0.2.2 27016", "] connect 192.0.2.2:27016",
		"IP: 192.0.2.2:27016", "IP:192.0.2.2, Порт: 27016",
		"connect 192.0.2.2:27016; password 192.0.2.1:27015", "steam://connect/192.000.002.002:27016", "１９２.０.２.２：２７０１６",
		"https://monitor.example/server_info/192.0.2.2:27016/", "http://192.0.2.1:8080/?s=192.0.2.2%3A27016",
		"https://monitor.example/?ip=192.0.2.2&port=27016", "Build 1.1.2.7 at 192.0.2.2:27016.",
	} {
		b.visit(lookUpOf(pasted))
		b.shows("#verdicts h3", "!!! Climbers")
	}
	b.visit(lookUpOf("192.0.2.1 24/7"))
	b.shows("#verdicts h3", "Dust Forever")
}

func addressInAName(b *tab) {
	s := smallSnapshot()
	add(s, "203.0.113.1:27015", snapshot.ReasonOK, "Moved to 92.0.2.7:27015!")
	add(s, "203.0.113.2:27015", snapshot.ReasonFarm, "connect 192.0.2.1:27015")
	add(s, "203.0.113.3:27015", snapshot.ReasonOK, "Mod 1.1.2.700")
	b.publish(s, testOptions())
	b.open("?view=owners")
	for query, want := range map[string]string{
		"Moved to 92.0.2.7:27015!": "Moved to 92.0.2.7:27015!",
		"mod 1.1.2.700":            "Mod 1.1.2.700",
		"92.0.2.7":                 "92.0.2.7 is not known here|Other servers with 92.0.2.7 in their name",
		// A name cannot take the place of the server that a console line leads to.
		"connect 192.0.2.1:27015": "Dust Forever|Other servers with 192.0.2.1 in their name",
	} {
		b.ask(query)
		b.shows("#verdicts h3", want)
	}
	b.ask("moved")
	b.shows("#verdicts h3", "Moved to 92.0.2.7:27015!")
	b.visit("")
	b.enter("#q", "Moved to 92.0.2.7:27015!")
	b.shows(names, "Moved to 92.0.2.7:27015!")
}

func addressesThatCannotBeListed(b *tab) {
	b.open("?view=owners")
	for query, want := range map[string]string{
		"192.168.1.10":     "192.168.1.10 is not a public address",
		"100.64.0.1:27015": "100.64.0.1 is not a public address",
		"999.1.1.1":        "999.1.1.1 is not an IP address",
		"92.0.2.1:99999":   "There is no port 99999",
		"192.0.2.1:0":      "There is no port 0|192.0.2.1 · 1 port",
	} {
		b.visit(lookUpOf(query))
		b.shows("#verdicts h3", want)
		b.lacks("#verdicts", "next crawl")
	}
	b.ask("192.0.2.2:2701")
	b.shows("#verdicts h3", "Port 2701 is not known here|192.0.2.2 · 2 ports|If the port is right")
	b.shows(".matches tbody tr", "27015 Весёлые зомби 11/32 Listed · #2|27016 !!! Climbers 27/32 Listed · #3")
}

func portsAndMirrors(b *tab) {
	b.publish(eventfulSnapshot(), testOptions())
	b.open(lookUpOf("203.0.113.200"))
	b.counts(".matches tbody tr", 70)
	b.mentions(".matches", "70 ports", "Server farm · 70", "One entry covers all its ports")
	b.want(`document.querySelector(".matches pre").textContent`,
		"servers:\n  - address: 203.0.113.200/32\n    exempt: true")
	b.click(".matches tr:last-child a")
	b.mentions(".verdict", "Best server #69", "on its IP address: 70")
	b.click(".verdict footer > a")
	b.counts(".matches tbody tr", 70)

	b.ask(":270")
	b.shows(".matches h3", "114 matches")
	b.counts(".matches tbody tr", 100)
	b.click(".matches .more")
	b.counts(".matches tbody tr", 114)

	b.ask("192.0.2.1:27015")
	b.mentions(".mirrors", "Its mirrors: 25", "198.51.100.1:27015 203.0.113.100:27015")
	b.counts(".mirrors .mono", maxNamedMirrors)
	b.click(".mirrors a:last-child")
	b.click("#sections .more")
	b.counts("#sections .entry", 25)
}

func adviceFitsTheServer(b *tab) {
	s := eventfulSnapshot()
	add(s, "203.0.113.99:27015", snapshot.ReasonOK, "Exempt", signal(snapshot.SignalBlankNames, 3, 4)).Exempt = true
	newcomer := add(s, "203.0.113.98:27015", snapshot.ReasonOK, "Newcomer")
	newcomer.Players, newcomer.FirstSeen = 32, s.GeneratedAt
	b.publish(s, testOptions())
	b.open(lookUpOf("203.0.113.1"))
	b.mentions(".next", "Let the player list through", "Let getchallenge through")
	b.lacks(".verdict", "Nothing is needed")
	b.ask("newcomer")
	b.mentions(".next", "What would move it up", "It was full", "In its first day")
	b.ask("brains")
	b.mentions(".next", "It has a password", "no confirmed players")
	b.ask("climbers")
	b.mentions(".next", "It answered 50% of the time")

	b.ask("exempt")
	b.mentions(".next", "Nothing is needed")
	b.click(".verdict footer summary")
	b.mentions(".findings", "costs it nothing: Players without a name: 3 of 4.")

	b.ask("203.0.113.10")
	b.shows(".facts div", "Last seen not asked")
	b.ask("veteran")
	b.mentions(".verdict", "Remove whatever invents players",
		"Verdict changed 3 hours ago · Answering → Invented answers")
}

func evidenceInBothLanguages(b *tab) {
	s := eventfulSnapshot()
	s.Servers[7].Fake.ConfirmedAt = time.Date(2001, time.June, 15, 12, 0, 0, 0, time.UTC)
	b.publish(s, testOptions())
	b.open("?view=owners")
	for i := range 2 {
		for address, want := range map[string][2]string{
			"203.0.113.5":  {"its players (14) have not moved for 60 minutes.", "(14) стоит на месте. Срок: 60 минут."},
			"203.0.113.8":  {"It sends players to 192.0.2.3:27015", "Отправляет игроков на 192.0.2.3:27015"},
			"203.0.113.9":  {"“czero”, Steam app 80 and protocol 48", "«czero», приложение Steam 80, протокол 48"},
			"203.0.113.4":  {"It last answered on", "Последний ответ —"},
			"198.51.100.1": {"last seen on 15 Jun 2001", "Последнее подтверждение — 15 июн. 2001"},
			// No code says who the witness is.
			"203.0.113.3": {"list.example.net", "Свидетелю он ответил"},
			"203.0.113.7": {"entry 3 of the operator's configuration. The reason given: advertising", "записью № 3"},
		} {
			b.visit(lookUpOf(address))
			b.mentions(".verdict blockquote", want[i])
			b.lacks(".verdict", "Evidence for")
		}
		b.click("#language")
	}
}

func busyHours(b *tab) {
	const bars = `[...document.querySelectorAll(".hours span")]`
	b.publish(eventfulSnapshot(), testOptions())
	// The busiest hour starts at 18:00 UTC, and no crawl has seen those at 03:00 and 04:00.
	for _, c := range []struct{ zone, note, axis, unseen string }{
		{"UTC", "18:00–19:00. Times are yours (UTC", "00:00|06:00|12:00|18:00", "3,4"},
		{"Asia/Kolkata", "23:30–00:30. Times are yours (UTC+5:30)", "00:30|06:30|12:30|18:30", "8,9"},
		{"Pacific/Marquesas", "08:30–09:30. Times are yours (UTC-9:30)", "00:30|06:30|12:30|18:30", "17,18"},
	} {
		b.inZone(c.zone)
		b.open(lookUpOf("192.0.2.1"))
		b.mentions(".busy", "Busiest at "+c.note)
		b.shows(".hour-axis span", c.axis)
		b.want(bars+`.flatMap((bar, i) => (bar.matches(".unseen-hour") ? [i] : []))`, c.unseen)
	}
	b.want(bars+`.findIndex((bar) => bar.offsetHeight === bar.parentElement.offsetHeight)`, "8")
	b.click(".hours span:nth-child(9)")
	b.shows(".busy .readout", "08:30–09:30 usual number of players: 30.5")
	b.ask("brains")
	b.counts(".busy", 0)
}

func waysIn(b *tab) {
	b.open("?view=owners")
	b.shows("#verdicts h3", "How to get in")
	for query, want := range map[string]string{
		"92.0.2.10":       "92.0.2.10 is not known here",
		"92.0.2.1:27015":  "92.0.2.1:27015 is not known here",
		"cs.example.org":  "No known server has that name",
		"<b>anything</b>": "No known server has that name",
	} {
		b.ask(query)
		b.shows("#verdicts h3", want)
		b.mentions(".way-in", "seeds.txt", "pull request", "ops@example.org", "next crawl")
	}
	b.shows(".way-in a[href='https://example.org/ops/list']", "https://example.org/ops/list")

	ways := []string{"pull request", "Send its address", "master servers", "no way to add"}
	for i, o := range []Options{
		{Repository: "https://example.org/list"},
		{Contact: "@ops"},
		{AsksMasters: true},
		{Repository: "javascript:alert(1)"},
	} {
		b.publish(smallSnapshot(), o)
		b.open(fmt.Sprint("?view=owners&uncached=", i))
		b.mentions(".way-in", ways[i])
		b.lacks(".way-in", slices.Delete(slices.Clone(ways), i, i+1)...)
	}
	b.ask("198.51.100.1")
	b.lacks(".next", "for an exemption")
}

func lookUpFails(b *tab) {
	b.tolerated = "Failed to load resource"
	b.open("?view=owners")
	for _, failure := range []struct {
		status     int
		body, want string
	}{
		{404, "", "HTTP 404"},
		{200, `[{"format":1`, "damaged"},
		{200, fmt.Sprintf(`[{"format":%d}]`, dataFormat+1), "reload"},
	} {
		b.host.handle(hostFileName(3), answer(failure.status, failure.body))
		b.ask("192.0.2.1")
		b.mentions("#failure", "The verdicts could not be loaded.", failure.want)
	}
	b.host.handle(hostFileName(3), nil)
	b.ask("192.0.2.1")
	b.shows(".verdict h3", "Dust Forever")
	b.shows("#failure", "")
}

// The table is from one crawl and the verdicts from the next, in which the first server has gone.
func differentCrawls(b *tab) {
	b.open("")
	s := smallSnapshot()
	s.GeneratedAt = time.Date(2031, time.June, 15, 12, 0, 0, 0, time.UTC)
	s.Servers[0].Listed, s.Servers[0].Reason = false, snapshot.ReasonBlocked
	b.publish(s, testOptions())

	b.click("#rows tr:nth-child(2) .title")
	b.shows(".verdict :is(h3, .pill)", "Весёлые зомби|Listed · #1")
	b.mentions("#found", "Jun 2031")
}
