package site

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/rollcall-list/rollcall/pipeline"
	"github.com/rollcall-list/rollcall/snapshot"
)

func status(b *tab) {
	b.open("")
	b.click("nav [data-view=status]")
	b.mentions(".tiles .figure", " minutes ago|7|55|4")
	b.shows("#left-out li", "No answer 2|Mirror 1|HLTV proxy 1")
	b.shows("#unsure li", "Went silent 1|Pinned 1")
	b.shows("#modes li", "Public 2|Zombie Mod 2|Unknown 1|KZ/Bhop 1|constructor 1")
	b.shows("#countries li", "Unknown 2|Germany 2|Russia 2|Poland 1")
	b.mentions("#sources .pill", "Worked|Failed|Ended early")
	b.mentions("#sources", "it did not answer in 30s", "since")
	b.shows(".readout b", "7|55")
	// Three days without a crawl break the line.
	b.want(`document.querySelector("#plot-listed .line").getAttribute("d").match(/M/g).length`, "2")
	b.eval(`document.querySelector("#plot-players .plot").focus()`)
	b.do(chromedp.KeyEvent(kb.ArrowLeft))
	b.shows(".readout b", "7|36")

	b.shows("#geo-credit a[href='https://db-ip.com']", "IP Geolocation by DB-IP")
	b.eval(`history.back()`)
	b.shows("nav [aria-current=page]", "Servers")
}

func tapOnAPlot(b *tab) {
	b.resize(375, 700, chromedp.EmulateTouch, chromedp.EmulateMobile)
	b.open("?view=status")
	b.eval(`(window.lifted = 0, addEventListener("touchend", () => lifted++))`)
	b.tap("#plot-players .plot", 0.05)
	b.want(`lifted`, "1")
	b.shows("#plot-players .readout b", "36")

	b.serve(oneDay)
	b.visit(lookUpOf("192.0.2.1"))
	b.tap(".hours", 3.5/24)
	b.want(`lifted`, "2")
	b.shows(".busy .readout", "03:00–04:00 no crawl at this hour yet")
}

func freshWhenLookedAtAgain(b *tab) {
	w := smallSim(recently)
	s := w.crawl(3)
	old := renderByName(b, s, testOptions())
	b.host.serve(old)
	b.open("?view=status")
	b.mentions("#sources", "Health at the crawl of "+s.GeneratedAt.UTC().Format("2 Jan"),
		s.GeneratedAt.UTC().Format("15:04")+" (3 hours ago)", "Worked")

	w.seeds.err = errors.New("it is gone")
	w.addWitness().add("203.0.113.3:27015", "Far away", 12)
	w.block(pipeline.BlockList{Name: "entry 1", Blocks: []pipeline.Block{{Name: "Future"}}})
	b.publish(w.crawl(0), testOptions())
	b.lookAgain()
	b.mentions("#sources", "minutes ago)", "it is gone", "Servers that only it reached: 1")
	b.mentions("#changes", "Future")

	// Another of the host's caches still has the old crawl.
	b.host.serve(old)
	b.lookAgain()
	b.mentions("#sources", "it is gone")

	// A tab that stays in view asks by itself.
	w.end, w.seeds.err = w.end.Add(time.Minute), errors.New("it is still gone")
	b.inject(`window.setInterval = (...args) => (window.tick = () => args[0](...args.slice(2)))`)
	b.open("?view=status")
	b.publish(w.crawl(0), testOptions())
	b.eval(`(Date.now = ((now) => () => now() + 6 * 60e3)(Date.now), tick())`)
	b.mentions("#sources", "it is still gone")
}

func staleWarning(b *tab) {
	// The reader opens the page on the day of its crawl.
	b.publish(smallSim(recently).crawl(24), testOptions())
	b.inject(`window.behind = 24 * 3600e3; Date.now = ((now) => () => now() - behind)(Date.now)`)
	b.open("")
	b.shows("#stale", "")

	// The tab stays open for a day, and nothing is published.
	b.eval(`behind = 0`)
	b.lookAgain()
	b.mentions("#stale", "out of date")
	b.mentions("#summary", "24 hours ago")

	// A newer list ends the warning, although the host allows the old one to be cached.
	b.serve(small)
	b.lookAgain()
	b.shows("#stale", "")
}

func plotsShowThirtyDays(b *tab) {
	s := editable(small.snapshot())
	const year = 365 * 24 * time.Hour
	s.History = slices.Concat([]snapshot.Point{{At: recently.Add(-year), Listed: 900}}, s.History,
		[]snapshot.Point{{At: recently.Add(year), Listed: 800}})
	b.publish(s, testOptions())
	b.open("?view=status")
	b.shows("#plot-listed :is(.readout b, .y-axis span)", "7|8|4|0")
}

func reasonsOpenTheirServers(b *tab) {
	b.serve(eventful)
	b.open("?view=status")
	b.click("#left-out a[href$=mirror]")
	b.want(`location.search`, "?view=reasons&reason=mirror")
	b.shows("nav [aria-current=page]", "Status")
	b.shows("#sections h4", "Mirrors of 192.0.2.1:27015 25 servers")
	b.mentions("#sections", "Copy 0 203.0.113.100:27015", "20 are those of 192.0.2.1:27015.")
	b.click("#sections .more")
	b.counts("#sections .entry", 25)
	b.want(`document.activeElement.textContent`, "Copy 2203.0.113.102:27015")

	b.click("#topic-links [href$=farm]")
	b.shows("#sections h4", "203.0.113.200 70 ports")
	b.shows("#sections .evidence",
		"It is one of 70 servers on one IP address.")

	// Those that were listed the longest are the likeliest mistakes.
	b.click("#topic-links [href$=silent]")
	b.shows("#sections .who",
		"Long gone 203.0.113.6:27015|Short stay 203.0.113.4:27015|198.51.100.3:27015|198.51.100.4:27015")
	b.mentions("#sections .group:last-child", "never answered")
	b.enter("#match", "stay")
	b.shows("#sections .who", "Short stay 203.0.113.4:27015")

	b.visit("?view=reasons&reason=ok")
	b.mentions(".topic", "Answering", "11 servers.", "Dust Forever", "Players not believed", "claims 32 players")
	b.visit("?view=reasons&reason=overflow")
	b.mentions(".topic", "No room", "0 servers.")
	b.visit("?view=reasons&reason=../constructor")
	b.mentions(".topic", "Choose a reason")
}

func changesOfTheLastDay(b *tab) {
	b.serve(eventful)
	b.open("?view=status")
	b.shows("#changes .drops bdi", "Veteran|Spammer|Back again")
	b.mentions("#changes .pills", "Left the list · 3 Left and came back · 1 Got a sign · 1 Joined the list · 2")
	b.click("#changes .button")
	sections := func() {
		b.Helper()
		b.shows("#sections header", "Left the list 3|Left and came back 1|Got a sign 1|Joined the list 2|"+
			"Changed, still listed 5|Changed, not listed 25")
		b.shows(".section:nth-child(3) .who", "Caught 203.0.113.13:27015")
		b.mentions(".section:nth-child(4)", "5 hours ago · No answer → Answering", "192.0.2.6:27015 never answered 3 hours ago · No answer → Pinned")
		b.mentions(".section:nth-child(5)", "Restless", "Went silent → Answering")
	}
	sections()
	b.mentions("#sections", "Veteran 203.0.113.5:27015 was listed for 9 days 3 hours ago",
		"3 hours ago · Answering → Invented answers It has given its 14 players")
	b.lacks("#sections", "Long gone", "Always doubted")

	// The rest comes from the cards, which must sort the changes in the same way.
	b.click("#sections .more")
	b.counts(".section:nth-child(6) .entry", 25)
	sections()
}

func atTheSizeOfTheCensus(b *tab) {
	files := census.files()
	b.host.serve(files)
	b.open("?view=owners")
	fetched := func(what string, most int) {
		b.Helper()
		if sent := b.host.takeSent(); sent == 0 || sent > most {
			b.Errorf("%s fetched %d bytes, want at most %d", what, sent, most)
		}
	}

	fetched("the look-up's first screen", len(files[overviewName]))

	b.ask(scatteredIP(censusListed).String())
	b.counts(".matches tbody tr", 540)
	fetched("a look-up", fullestHostFile(files))

	b.open("?view=status")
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
