package site

import (
	"slices"
	"time"

	"github.com/chromedp/chromedp"
)

// The parts of TestPage in this file check that the page does not move under its reader.

func (b *tab) hover(selector string) {
	b.Helper()
	b.moveMouse(b.pointAt(selector, 0.5))
}

// crawlReversed crawls a list that has the order of its seeds, and then reverses them for the next crawl.
func (b *tab) crawlReversed(w *sim) {
	w.options.Order, w.end = "seeds", w.end.Add(time.Second)
	b.publish(w.crawl(0), testOptions())
	slices.Reverse(w.seeds.addresses)
}

// nextCrawl publishes the same servers in the opposite order.
func (b *tab) nextCrawl(w *sim) {
	b.crawlReversed(w)
	b.lookAgain()
}

func placeIsKept(b *tab) {
	const place = `[byId("rows").rows.length, scrollY, document.activeElement.closest("tr")?.rowIndex]`
	b.serve(crowd)
	b.open("")
	b.click("#more")
	b.pointAt("#rows tr:nth-child(120) .title", 0.5)
	want := "250," + b.eval(`scrollY`) + ",120"
	b.click("#rows tr:nth-child(120) .title")
	b.shows(".verdict .pill", "Listed · #120")
	b.want(`scrollY`, "0")
	b.eval(`history.back()`)
	b.want(place, want)

	b.reload()
	b.want(place, want)

	// The place also outlasts a reload of another view.
	b.eval(`history.forward()`)
	b.shows(".verdict .pill", "Listed · #120")
	b.reload()
	b.shows(".verdict .pill", "Listed · #120")
	b.eval(`history.back()`)
	b.want(place, want)

	b.eval(`byId("language").click()`)
	b.mentions("#shown", "Показано 250")
	b.want(place, want)
	b.click("#language")
	b.mentions("#shown", "Showing 250")
	b.want(`document.activeElement.id`, "language")
}

func rowsStayUnderThePointer(b *tab) {
	const first = "#rows tr:first-child .title"
	w := newSim(recently)
	w.addNamed("First", "B", "C", "D", "E", "F", "Last")
	b.crawlReversed(w)
	b.open("")
	b.hover(first)
	b.nextCrawl(w)
	b.shows(first+", #newer", "First|Show the newer crawl")
	b.click("#newer")
	b.shows(first+", #newer", "Last")

	// The page takes the newer crawl by itself once the pointer has left.
	b.hover(first)
	b.nextCrawl(w)
	b.shows(first, "Last")
	b.hover("h1")
	b.lookAgain()
	b.shows(first+", #newer", "First")

	// A banner does not push the rows down either.
	const top = `Math.round(byId("rows").getBoundingClientRect().top)`
	b.resize(1280, 600)
	b.hover(first)
	before := b.eval(top)
	b.tolerated = "404"
	b.host.serve(nil)
	b.lookAgain()
	b.mentions("#failure", "HTTP 404")
	b.want(top, before)

	b.resize(360, 700, chromedp.EmulateTouch, chromedp.EmulateMobile)
	b.tap(".heading h2", 0.5)
	b.nextCrawl(w)
	b.shows(first+", #newer", "First|Show the newer crawl")
}

func focusFollowsItsServer(b *tab) {
	const focused = `document.activeElement.closest("tr").querySelector(".address").textContent`
	w := crowdSim(300)
	third := w.seeds.addresses[2].String()
	b.crawlReversed(w)
	b.open("")
	b.eval(`document.querySelector("#rows tr:nth-child(3) .title").focus()`)
	b.nextCrawl(w)
	b.shows("#rows tr:focus-within .place", "298")
	b.want(focused, third)
	b.nextCrawl(w)
	b.shows("#rows tr:focus-within .place", "3")
	b.counts("#rows tr", 50)

	b.visit(lookUpOf(":270"))
	b.eval(`document.querySelector(".matches tr:nth-child(3) a").focus()`)
	before := b.eval(`document.activeElement.textContent`)
	slices.Reverse(w.seeds.addresses)
	w.seeds.addresses = append(w.seeds.addresses[1:], w.seeds.addresses[0])
	b.nextCrawl(w)
	b.want(`document.activeElement.textContent`, before)
	b.want(`document.activeElement.closest("tr").rowIndex`, "2")
}

func doubleTapOpensNothing(b *tab) {
	b.serve(crowd)
	b.resize(360, 700, chromedp.EmulateTouch, chromedp.EmulateMobile)
	// This listener comes before the page's own, which stops the second click.
	b.inject(`window.clicksEnded = 0; addEventListener("click", () => setTimeout(() => clicksEnded++), true)`)
	b.open("")
	b.eval(`(window.clicks = [], addEventListener("pointerup",
		(event) => clicks.push(event.target.closest("a, button")?.tagName)))`)
	x, y := b.pointAt("#more", 0.5)
	start := time.Now()
	b.tapAt(x, y, start)
	b.counts("#rows tr", 250)
	b.tapAt(x, y, start.Add(200*time.Millisecond))
	b.want(`clicks`, "BUTTON,A")
	b.want(`clicksEnded + state.view`, "2")

	// A tap of its own opens the row.
	b.tapAt(x, y, start.Add(time.Second))
	b.want(`state.view`, "owners")
}

func plotsLeaveTheBrowsersKeysAlone(b *tab) {
	const taken = `((event) => (document.activeElement.dispatchEvent(event), event.defaultPrevented))
		(new KeyboardEvent("keydown", { key: "ArrowLeft", cancelable: true, `
	b.open("?view=status")
	b.eval(`document.querySelector("#plot-players .plot").focus()`)
	b.want(taken+`altKey: true }))`, "false")
	b.want(taken+`metaKey: true }))`, "false")
	b.shows("#plot-players .readout b", "55")
	b.want(taken+`}))`, "true")
}

func linksKeepTheLanguage(b *tab) {
	const without = `[...document.querySelectorAll("a[data-view]")]
		.filter((link) => link.checkVisibility() && !link.search.includes("lang=ru")).map((link) => link.search)`
	b.serve(eventful)
	b.open("")
	b.click("#language")
	b.want(without, "")
	for _, query := range []string{lookUpOf("192.0.2.1"), "?view=status", "?view=changes"} {
		b.visit(query)
		b.want(without, "")
	}
	link := b.eval(`document.querySelector("#sections .who").search`)
	b.eval(`localStorage.clear()`)
	b.open(link)
	b.mentions(".verdict", "Что делать")
}
