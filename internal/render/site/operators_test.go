package site

import (
	"net/http"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func status(b *tab) {
	b.open("")
	b.click("nav [data-view=status]")
	b.mentions(".tiles .figure", " minutes ago|7|55|4")
	b.shows("#left-out li", "No answer 2|Mirror 1|toString 1")
	b.shows("#unanswered li", "Went silent 1|Pinned 1")
	b.shows("#modes li", "Public 2|Zombie Mod 2|Unknown 1|KZ/Bhop 1|constructor 1")
	b.shows("#countries li", "Unknown 2|Germany 2|Russia 2|Poland 1")
	b.shows("#sources .pill", "Worked|Failed|Ended early")
	b.mentions("#sources", "it did not answer in 30s", "since")
	b.shows("#changes p, #problems", "None.")
	b.shows(".readout b", "7|55")
	// Three days without a crawl break the line.
	b.want(`document.querySelector("#plot-listed .line").getAttribute("d").match(/M/g).length`, "2")
	b.eval(`document.querySelector("#plot-players .plot").focus()`)
	b.do(chromedp.KeyEvent(kb.ArrowLeft))
	b.shows(".readout b", "7|40")

	b.shows("#geo-credit a[href='https://db-ip.com']", "IP Geolocation by DB-IP")
	b.eval(`history.back()`)
	b.shows("nav [aria-current=page]", "Servers")
}

func tapOnAPlot(b *tab) {
	b.publish(eventfulSnapshot(), testOptions())
	b.resize(375, 700, chromedp.EmulateTouch, chromedp.EmulateMobile)
	b.open("?view=status")
	b.eval(`(window.lifted = 0, addEventListener("touchend", () => lifted++))`)
	b.tap("#plot-players .plot", 0.05)
	b.want(`lifted`, "1")
	b.shows("#plot-players .readout b", "10")

	b.visit(lookUpOf("192.0.2.1"))
	b.tap(".hours", 3.5/24)
	b.want(`lifted`, "2")
	b.shows(".busy .readout", "03:00–04:00 no crawl at this hour yet")
}

func freshWhenLookedAtAgain(b *tab) {
	s := smallSnapshot()
	s.GeneratedAt = time.Now().Add(-3*time.Hour - time.Minute)
	old := renderByName(b, s, testOptions())
	b.host.serve(old)
	b.open("?view=status")
	b.mentions("#sources", "Health at the crawl of "+s.GeneratedAt.UTC().Format("2 Jan"),
		s.GeneratedAt.UTC().Format("15:04")+" (3 hours ago)", "Worked")

	s = eventfulSnapshot()
	s.Sources[0].Error = "it is gone"
	b.publish(s, testOptions())
	b.lookAgain()
	b.mentions("#sources", "minutes ago)", "it is gone", "Servers that only it reached: 1")
	b.mentions("#changes", "Veteran")

	// Another of the host's caches still has the old crawl.
	b.host.serve(old)
	b.lookAgain()
	b.mentions("#sources", "it is gone")

	// A tab that stays in view asks by itself.
	s.GeneratedAt, s.Sources[0].Error = s.GeneratedAt.Add(time.Minute), "it is still gone"
	b.inject(`window.setInterval = (...args) => (window.tick = () => args[0](...args.slice(2)))`)
	b.open("?view=status")
	b.publish(s, testOptions())
	b.eval(`(Date.now = ((now) => () => now() + 6 * 60e3)(Date.now), tick())`)
	b.mentions("#sources", "it is still gone")
}

func staleWarning(b *tab) {
	b.open("")
	b.shows("#stale", "")

	// The tab stays open for a day, and so does the published list.
	b.eval(`Date.now = ((now) => () => now() + 24 * 3600e3)(Date.now)`)
	b.lookAgain()
	b.mentions("#stale", "out of date")
	b.mentions("#summary", "24 hours ago")

	// A newer list ends the warning, although the host allows the old one to be cached.
	s := smallSnapshot()
	s.GeneratedAt = s.GeneratedAt.Add(24 * time.Hour)
	b.publish(s, testOptions())
	b.lookAgain()
	b.shows("#stale", "")

	s.GeneratedAt = time.Now().Add(-13 * time.Hour)
	b.publish(s, testOptions())
	b.open("?view=status")
	for _, query := range []string{"?view=status", lookUpOf("192.0.2.1"), "?view=changes"} {
		b.visit(query)
		b.mentions("#stale", "out of date")
	}
}

func reasonsOpenTheirServers(b *tab) {
	b.publish(eventfulSnapshot(), testOptions())
	b.open("?view=status")
	b.click("#left-out a[href$=mirror]")
	b.want(`location.search`, "?view=reasons&reason=mirror")
	b.shows("nav [aria-current=page]", "Status")
	b.shows("#sections h4", "Mirrors of 192.0.2.1:27015 25 servers")
	b.mentions("#sections", "Copy 0 203.0.113.100:27015", "another server: 15 of 20.")
	b.click("#sections .more")
	b.counts("#sections .entry", 25)
	b.want(`document.activeElement.textContent`, "Copy 2203.0.113.102:27015")

	b.click("#topic-links [href$=farm]")
	b.shows("#sections h4", "203.0.113.200 70 ports")
	b.shows("#sections .evidence",
		"Servers that answer on its IP address: 70. That is more than this list takes from one host.")

	// Those that were listed the longest are the likeliest mistakes.
	b.click("#topic-links [href$=silent]")
	b.shows("#sections .who",
		"Long gone 203.0.113.6:27015|Short stay 203.0.113.4:27015|198.51.100.3:27015|198.51.100.4:27015")
	b.mentions("#sections .group:last-child", "never answered")
	b.enter("#match", "stay")
	b.shows("#sections .who", "Short stay 203.0.113.4:27015")

	b.visit("?view=reasons&reason=ok")
	b.mentions(".topic", "Answering", "7 servers.", "Dust Forever", "Players not believed", "claims 32 players")
	b.visit("?view=reasons&reason=overflow")
	b.mentions(".topic", "No room", "0 servers.")
	b.visit("?view=reasons&reason=../constructor")
	b.mentions(".topic", "Choose a reason")
}

func changesOfTheLastDay(b *tab) {
	b.publish(eventfulSnapshot(), testOptions())
	b.open("?view=status")
	b.shows("#changes .drops bdi", "Veteran|Spammer|Short stay")
	b.click("#changes .button")
	b.shows("#sections header",
		"Invented answers Left out · 1|Blocked Left out · 1|No answer Left out · 1|Answering Listed · 1")
	b.mentions("#sections", "Veteran 203.0.113.5:27015 was listed for 90 days 3 hours ago",
		"3 hours ago · Answering → Invented answers The connection times", "5 hours ago · New → Answering")
	b.lacks("#sections", "Long gone")
}

func atTheSizeOfTheCensus(b *tab) {
	files := renderedCensus(b)
	b.host.serve(files)
	b.open("?view=owners")
	fetched := func(what string, most int) {
		b.Helper()
		if sent := b.host.takeSent(); sent == 0 || sent > most {
			b.Errorf("%s fetched %d bytes, want at most %d", what, sent, most)
		}
	}

	b.ask((&inventor{hosts: 7900}).host().String())
	b.counts(".matches tbody tr", 540)
	fetched("a look-up", fullestHostFile(files))

	b.visit("?view=status")
	b.mentions(".tiles", "7,900", "24,500")
	b.visit("?view=reasons&reason=silent")
	b.mentions("#sections", "Showing 20 of 2,900")
	b.visit("?view=changes")
	b.mentions("#sections", "Showing 5 of")
	b.visit("?view=reasons&reason=farm")
	b.counts("#sections .entry", firstGroups*firstOfGroup)
	fetched("Status and the first screens", len(files[overviewName]))

	// The rest is in the look-up's files, and what was shown keeps its place.
	const firstScreen = `[...document.querySelectorAll(".group")].slice(0, 20).map((group) => group.textContent)`
	before := b.eval(firstScreen)
	b.tolerated = "404"
	b.host.handle(hostFileName(0), http.NotFound)
	b.host.handle(hostFileName(1), http.NotFound)
	b.click("#sections .under .more")
	b.mentions("#failure", "HTTP 404")
	b.settle()
	b.counts("#sections .group", firstGroups)
	b.host.handle(hostFileName(0), nil)
	b.host.handle(hostFileName(1), nil)
	b.click("#retry")
	b.counts("#sections .group", 69)
	b.want(firstScreen, before)
	b.want(`document.activeElement.closest(".group") === document.querySelectorAll(".group")[20]`, "true")
	b.click("#sections .members .more")
	b.want(`document.querySelector(".members").children.length + " ports"`,
		strings.ReplaceAll(b.eval(`document.querySelector(".group .note").textContent`), "\u00a0", " "))
	b.mentions("#topic-status", "13,700 servers")
}
