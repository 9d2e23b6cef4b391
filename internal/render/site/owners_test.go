package site

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/pipeline"
)

// ask submits a query. The page draws before the key's event ends, and again when a file has come.
func (b *tab) ask(query string) {
	b.Helper()
	b.submit("#find", query)
	b.settle()
}

func lookUpOf(query string) string { return "?view=owners&find=" + url.QueryEscape(query) }

func lookUp(b *tab) {
	b.open("")
	b.click("nav [data-view=owners]")
	b.ask("198.51.100.1:27015")
	b.click(".verdict footer summary")
	b.mentions(".verdict", "Not listed", "Mirror.", "20 are those of 192.0.2.1:27015.",
		"The crawler's note: "+entryOf(small.snapshot(), "Dust Forever 2").Evidence, "ask the operator for an exemption")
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
	b.ask("napping")
	b.shows(".verdict dt", "Map|Mode|Country|Uptime|Last seen|First seen|First step of joining|Named by|Verdict changed")
	b.mentions(".verdict", "First seen 3 days ago")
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
	w := smallSim(recently)
	w.addNamed("Moved to 92.0.2.7:27015!", "connect 192.0.2.1:27015", "Mod 1.1.2.700")
	b.publish(w.crawl(0), testOptions())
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
	b.serve(eventful)
	b.open(lookUpOf("203.0.113.200"))
	b.counts(".matches tbody tr", 70)
	b.mentions(".matches", "70 ports", "Server farm · 70", "One entry covers all its ports")
	b.want(`document.querySelector(".matches pre").textContent`,
		"servers:\n  - address: 203.0.113.200/32\n    exempt: true")
	b.click(".matches tr:last-child a")
	b.mentions(".verdict", "Best server #69", "one of 70 servers")
	b.click(".verdict footer > a")
	b.counts(".matches tbody tr", 70)

	b.ask(":270")
	b.shows(".matches h3", "119 matches")
	b.counts(".matches tbody tr", 100)
	b.click(".matches .more")
	b.counts(".matches tbody tr", 119)

	b.ask("192.0.2.1:27015")
	b.mentions(".mirrors", "Its mirrors: 25", "198.51.100.1:27015 203.0.113.100:27015")
	b.counts(".mirrors .mono", maxNamedMirrors)
	b.click(".mirrors a:last-child")
	b.click("#sections .more")
	b.counts("#sections .entry", 25)
}

func adviceFitsTheServer(b *tab) {
	b.serve(eventful)
	b.open(lookUpOf("203.0.113.1"))
	b.mentions(".next", "Let the player list through", "Let getchallenge through")
	b.lacks(".verdict", "Nothing is needed")
	b.ask("brains")
	b.mentions(".next", "What would move it up", "It has a password")
	b.ask("future")
	b.mentions(".next", "no confirmed players")
	b.ask("203.0.113.10")
	b.mentions(".facts div", "Last seen not asked")
	b.ask("veteran")
	b.mentions(".verdict", "Remove what invents players", "Verdict changed 3 hours ago · Answering → Invented answers")
	b.ask("long gone")
	b.mentions(".verdict", "Last seen 5 days ago")

	b.serve(small)
	b.open(lookUpOf("climbers"))
	b.mentions(".next", "It answered 56% of the time")

	b.serve(verdicts)
	b.open(lookUpOf("exempt"))
	b.mentions(".next", "Nothing is needed")
	b.click(".verdict footer summary")
	b.mentions(".findings", "costs it nothing: Of its 4 players, 3 have no name.")
}

func evidenceInBothLanguages(b *tab) {
	confirmed := recently.Add(-3 * time.Hour).UTC().Format("15:04")
	b.serve(eventful)
	b.open("?view=owners")
	for i := range 2 {
		for address, want := range map[string][2][]string{
			"203.0.113.5": {{"14 players the same connection times for 4 hours."}, {"(14) стоит на месте. Срок: 4 часа."}},
			"203.0.113.8": {
				{"It sends players to " + fleet.RedirectTarget, "That was last seen on", confirmed},
				{"Отправляет игроков на " + fleet.RedirectTarget, "Последнее подтверждение —", confirmed},
			},
			"203.0.113.9": {{`"czero", Steam app 80 and protocol 48`}, {`"czero", приложение Steam 80, протокол 48`}},
			"203.0.113.4": {{"It last answered on"}, {"Последний ответ —"}},
			// No code says who the witness is.
			"203.0.113.3": {{"list.example.net"}, {"Свидетелю он ответил"}},
			"203.0.113.7": {{"entry 3 of the operator's configuration. The reason given: advertising"}, {"записью № 3"}},
		} {
			b.visit(lookUpOf(address))
			b.mentions(".verdict blockquote", want[i]...)
			b.counts(".verdict blockquote [lang=en]", map[bool]int{true: 1}[address == "203.0.113.3"])
		}
		b.click("#language")
	}
}

func busyHours(b *tab) {
	const bars = `[...document.querySelectorAll(".hours span")]`
	b.serve(oneDay)
	for _, c := range []struct{ zone, note, axis, unseen string }{
		{"UTC", "Times are yours (UTC", "00:00|06:00|12:00|18:00", "3,4"},
		{"Asia/Kolkata", "Times are yours (UTC+5:30)", "00:30|06:30|12:30|18:30", "8,9"},
		{"Pacific/Marquesas", "Times are yours (UTC-9:30)", "00:30|06:30|12:30|18:30", "17,18"},
	} {
		b.inZone(c.zone)
		b.open(lookUpOf("192.0.2.1"))
		b.mentions(".busy", c.note)
		b.shows(".hour-axis span", c.axis)
		b.want(bars+`.flatMap((bar, i) => (bar.matches(".unseen-hour") ? [i] : []))`, c.unseen)
	}
	b.want(bars+`.findIndex((bar) => bar.offsetHeight === bar.parentElement.offsetHeight)`, "8")
	b.click(".hours span:nth-child(9)")
	b.shows(".busy .readout", "08:30–09:30 usual number of players: 30")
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

	ways := []string{"pull request", "Send its address", "master servers", "no way to add", "Open an issue", "sign-up form"}
	for i, o := range []Options{
		{Repository: "https://example.org/list"},
		{Contact: "@ops"},
		{AsksMasters: true},
		{Repository: "javascript:alert(1)", Issues: "javascript:alert(1)", SignUp: "javascript:alert(1)", Contact: " "},
		{Issues: "https://example.org/ops/list"},
		{SignUp: "https://example.org/form"},
	} {
		b.publish(small.snapshot(), o)
		b.open("?view=owners")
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

func failedCardIsTriedAgain(b *tab) {
	b.tolerated = "404"
	b.host.handle(hostFileName(3), http.NotFound)
	b.open("")
	b.click(names)
	b.mentions("#failure", "HTTP 404")
	b.host.handle(hostFileName(3), nil)
	b.eval(`history.back()`)
	b.click(names)
	b.shows("#failure, .verdict h3", "Dust Forever")
}

// The table is from one crawl and the verdicts from the next, in which the first server has gone.
func differentCrawls(b *tab) {
	w := smallSim(time.Date(2021, time.June, 15, 12, 0, 0, 0, time.UTC))
	b.publish(w.crawl(72), testOptions())
	b.open("")
	w.block(pipeline.BlockList{Name: "entry 1", Blocks: []pipeline.Block{{Name: "Dust Forever"}}})
	b.publish(w.crawl(3), testOptions())

	b.click("#rows tr:nth-child(2) .title")
	b.shows(".verdict :is(h3, .pill)", "Весёлые зомби|Listed · #1")
	b.mentions("#found", "15 Jun 2021")
}
