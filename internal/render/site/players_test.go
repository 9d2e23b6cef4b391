package site

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	names    = "#rows .title"
	allNames = "Dust Forever|Весёлые зомби|!!! Climbers|Brains|Future|(no name)|Napping"
)

func rowsInListOrder(b *tab) {
	b.open("")
	b.shows(names, allNames)
	b.shows("#rows .mode", "Public|Zombie Mod|KZ/Bhop|Zombie Mod|constructor||Public")
	b.shows("#rows .players", "20/32 +2 bots|9/32 +2 bots|25/32 +2 bots|1/32 +2 bots|0/32 +2 bots|–|–")
	b.shows("#rows .uptime", "100%|100%|56%|93%|86%|–|96%")
	b.shows("#rows .badge", "Pinned|Went silent")
	b.mentions("#summary", "7 listed", "55 players")
	b.want(`byId("rows").querySelector("[title='Needs a password']").closest("tr").rowIndex`, "4")
	b.want(`byId("rows").querySelector(".actions a").href`, "steam://connect/192.0.2.1:27015")

	// Germany is in row D and column E of a sheet that really loads.
	b.want(`getComputedStyle(document.querySelector(".flag[title=Germany]")).backgroundPosition`, "-80px -45px")
	b.want(`(async (image) => {
		image.src = /"(.*)"/.exec(getComputedStyle(document.querySelector(".flag")).backgroundImage)[1];
		await image.decode();
		return image.width;
	})(new Image())`, "1040")

	b.copies("#rows [data-copy]", "192.0.2.1:27015")
	b.want(`[...files.keys()]`, "list")
}

// copies clicks a button and then pastes, because reading the clipboard needs a permission.
func (b *tab) copies(button, want string) {
	b.Helper()
	chromium.clipboard.Lock()
	defer chromium.clipboard.Unlock()
	b.click(button)
	b.shows("#toast", "Copied")
	b.eval(`(byId("toast").replaceChildren(), document.body.appendChild(el("textarea.unseen")).focus())`)
	b.keyDown(input.DispatchKeyEventParams{Commands: []string{"paste"}})
	b.want(`document.activeElement.value.replaceAll("\r", "")`, want)
	b.eval(`document.activeElement.remove()`)
}

func search(b *tab) {
	const bobs = "Bob's “CS.Example.org” 18–25"
	w := smallSim(recently)
	for _, server := range append(w.addNamed("Łódź Straße", bobs), w.add("203.0.113.50:27015", "Caribbean", 0)) {
		server.Map = "de_aztec"
	}
	b.publish(w.crawl(72, 3, 2, 1, 0), testOptions())
	b.open("")
	for query, want := range map[string]string{
		"DUST":                          "Dust Forever|Brains",
		"forever  dust":                 "Dust Forever",
		"ВЕСЕЛЫЕ":                       "Весёлые зомби",
		"192.0.2.2":                     "Весёлые зомби|!!! Climbers",
		".*":                            "",
		"Zombie Mod":                    "Весёлые зомби|Brains",
		"bob’s":                         bobs,
		`"cs.example.org" 18-25`:        bobs,
		"connect cs.example.org:27015":  bobs,
		"зомби":                         "Весёлые зомби|Brains",
		"паблик dust":                   "Dust Forever",
		"poland":                        "Brains",
		"россия kz":                     "!!! Climbers",
		"dominican rep":                 "Caribbean",
		"minican":                       "",
		"kreedz":                        "!!! Climbers",
		"lodz strasse":                  "Łódź Straße",
		"connect 192.0.2.2:27016":       "!!! Climbers",
		"password x; connect 192.0.2.2": "Весёлые зомби|!!! Climbers",
		"192.0.2.2 kz":                  "!!! Climbers",
	} {
		b.enter("#q", query)
		b.shows(names, want)
	}

	b.enter("#q", "forever 2")
	b.shows(names, "Dust Forever")
	b.want(`location.search`, "?q=forever+2")
	b.enter("#q", "odd one")
	b.shows("#shown", "No listed server matches.")
	b.click("#ask")
	b.shows(".verdict h3", "Odd one")
	b.eval(`history.back()`)
	b.click("#reset")
	b.counts("#rows tr", 10)
	b.want(`location.search + byId("q").value`, "")

	b.enter("#q", strings.Repeat("x", 201))
	b.want(`state.q.length`, "200")
	b.visit(lookUpOf(strings.Repeat("x", 201)))
	b.want(`[state.find.length, byId("find").maxLength, byId("match").maxLength]`, "200,200,200")
}

func parameter(key string) string {
	return fmt.Sprintf(`new URLSearchParams(location.search).get(%q)`, key)
}

// submit types a text and presses Enter.
func (b *tab) submit(field, text string) {
	b.Helper()
	b.enter(field, text)
	b.keyDown(input.DispatchKeyEventParams{Key: "Enter", Text: "\r"})
}

func searchesSurviveTheirLinks(b *tab) {
	w := newSim(recently)
	w.addNamed("No password here", "[PW] Public", "ReHLDS 3.13.0.788", "Not this, build 3.13.0.788")
	w.add("203.0.113.1:27016", "Zombie Plague", 0)
	b.publish(w.crawl(0), testOptions())
	// The page's timers never fire, so only Enter can write the URL.
	b.inject(`window.setTimeout = () => 1`)
	b.open("")
	for query, want := range map[string]string{
		"203.0.113.1 zombie": "Zombie Plague", "No password": "No password here",
		"[PW] Public": "[PW] Public", "ReHLDS 3.13.0.788": "ReHLDS 3.13.0.788",
	} {
		b.submit("#q", query)
		b.shows(names, want)
		b.want(parameter("q"), query)
		// Another reader has only the link.
		b.open(b.eval(`location.search`) + "&lang=en")
		b.shows(names, want)
		b.want(parameter("q"), query)
	}
	b.visit("?view=owners")
	b.ask("ReHLDS 3.13.0.788")
	b.want(parameter("find"), "ReHLDS 3.13.0.788")
	b.shows("#verdicts h3", "ReHLDS 3.13.0.788")
}

func typedTextOutlastsAReload(b *tab) {
	const typed = "192.0.2.2:27016 secret"
	kept := func() {
		b.Helper()
		b.shows(names, "!!! Climbers")
		b.want(`byId("q").value + location.search`, typed+"?q=192.0.2.2%3A27016")
	}
	b.open("")
	b.submit("#q", typed)
	b.reload()
	kept()
	b.click("nav [data-view=owners]")
	// These two look-ups have the same URL.
	b.ask("first secret")
	b.ask("second secret")
	b.eval(`history.back()`)
	b.want(`byId("find").value + " " + `+parameter("find"), "first secret null")
	b.eval(`history.go(-2)`)
	kept()
}

func filtersCanAlwaysBeCleared(b *tab) {
	b.open("")
	b.shows("#reset", "")
	for query, want := range map[string]string{"?q=brains": "Brains", "?mode=kreedz": "!!! Climbers", "?country=PL": "Brains"} {
		b.visit(query)
		b.shows(names, want)
		b.click("#reset")
		b.shows(names+", #reset", allNames)
	}
}

func filtersLiveInTheURL(b *tab) {
	b.open("")
	b.want(`[...byId("mode").options].map((option) => option.text)`,
		"All modes,constructor (1),KZ/Bhop (1),Public (2),Zombie Mod (2)")
	b.choose("mode", "zombie")
	b.shows(names, "Весёлые зомби|Brains")
	b.choose("country", "PL")
	b.shows(names, "Brains")
	b.want(`location.search`, "?mode=zombie&country=PL")

	b.open("?mode=Zombie&country=ru&q=zm")
	b.shows(names, "Весёлые зомби")
	b.want(`["mode", "country", "q"].map((id) => byId(id).value)`, "zombie,RU,zm")

	b.visit("?country=JP")
	b.want(`byId("country").selectedOptions[0].text`, "Japan (0)")
	b.shows(names, "")
	b.open("?sort=__proto__&view=toString&lang=xx")
	b.shows(names, allNames)
}

func options(id string) string {
	return fmt.Sprintf(`[...byId(%q).options].map((option) => option.text).join("|")`, id)
}

func countsFollowTheOtherFilters(b *tab) {
	b.open("")
	b.choose("mode", "zombie")
	b.want(options("country"), "All countries|Poland (1)|Russia (1)")
	b.choose("country", "RU")
	b.want(options("mode"), "All modes|KZ/Bhop (1)|Zombie Mod (1)")
	b.enter("#q", "cliff")
	b.want(options("mode"), "All modes|KZ/Bhop (1)|Zombie Mod (0)")
	b.visit("?list=europe")
	b.want(options("country"), "All countries|Germany (2)|Poland (1)")
}

func filteredLists(b *tab) {
	b.open("")
	b.want(options("list"), "All servers (7)|europe (3)|zombie (1)")
	b.choose("list", "europe")
	b.shows(names, "Dust Forever|Brains|Napping")
	b.shows("#list-holds", "3 servers: Germany, Poland; at most the best 300.")
	b.mentions("#summary", "3 in “europe” 21 players")
	b.choose("list", "zombie")
	b.shows("#list-holds", "1 server: Zombie Mod; 2 or more players; no password.")
	b.shows("#list-unknown", "")

	b.visit("?list=asia")
	b.mentions("#list-unknown", "There is no list called “asia”")
	b.shows(names, allNames)

	// A player can set up without the data.
	b.tolerated = "404"
	b.host.handle(listName, http.NotFound)
	b.open("?list=europe")
	b.shows("#list-url, #list-unknown", b.base+"lists/europe.txt")
}

func sorting(b *tab) {
	b.open("")
	for _, step := range []struct{ column, query, places string }{
		{"players", "?sort=-players", "3|1|2|4|5|6|7"},
		{"players", "?sort=players", "5|4|2|1|3|6|7"},
		{"name", "?sort=name", "4|3|1|5|7|2|6"},
		{"country", "?sort=country", "1|7|4|2|3|5|6"},
		{"mode", "?sort=mode", "5|3|1|7|2|4|6"},
		{"map", "?sort=map", "1|5|7|3|4|2|6"},
		{"uptime", "?sort=-uptime", "1|2|7|4|5|3|6"},
		{"place", "", "1|2|3|4|5|6|7"},
	} {
		b.click("[data-sort=" + step.column + "]")
		b.shows("#rows .place", step.places)
		b.want(`location.search`, step.query)
	}
}

func keyboard(b *tab) {
	b.open("")
	b.keyDown(input.DispatchKeyEventParams{Key: "/", Text: "/"})
	b.do(chromedp.KeyEvent("dust"))
	b.shows(names, "Dust Forever|Brains")
	// Past both menus and their button to the first heading, which turns the order round; past the headings to the first row.
	b.do(chromedp.KeyEvent("\t\t\t\t\r"))
	b.shows(names, "Brains|Dust Forever")
	b.do(chromedp.KeyEvent(strings.Repeat("\t", 7) + "\r"))
	b.shows(".verdict h3", "Brains")
	b.want(`document.activeElement.textContent`, "Is your server on the list?")
	b.keyDown(input.DispatchKeyEventParams{Key: "/", Text: "/"})
	b.want(`document.activeElement.id`, "find")
}

func setUp(b *tab) {
	b.open(outdir.PageName + "?list=../../elsewhere&layout=exe#top")
	b.shows("#list-url", b.base+"servers.txt")
	b.mentions(".setup", "one master at a time", "Restart")
	b.copies("#copy-vdf", MasterServerVDF(b.base+"servers.txt"))

	b.choose("list", "zombie")
	b.choose("layout", "json")
	b.click("#show-vdf")
	b.mentions("#vdf", `"address" "`+b.base+`lists/zombie.json"`)
	b.eval(`Object.defineProperty(navigator, "clipboard", {})`) // as on plain HTTP
	b.copies("#copy-url", b.base+"lists/zombie.json")

	for _, public := range []string{"https://example.org/$&cs", "https://example.org/$&cs/"} {
		b.publish(small.snapshot(), Options{PublicURL: public})
		b.open("")
		b.want(`byId("vdf").textContent`, MasterServerVDF("https://example.org/$&cs/servers.txt"))
		b.shows("#list", "")
	}
}

func xash3D(b *tab) {
	b.open("?list=europe")
	b.want(options("layout"), "2.4.0-beta.5 or later|After 2.5.3, with JSON|Xash3D, on Android")
	b.choose("layout", "xash3d")
	b.mentions(".setup", "the engine itself was not run")
	b.shows("#list, #download-vdf, #list-url", "")
	b.copies("#copy-command", `addmasterstatic "`+strings.TrimSuffix(b.base, "/")+`"`)
}

func download(b *tab) {
	dir := b.TempDir()
	_, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: "allow", DownloadPath: dir,
	})
	b.must(err)
	b.open("?list=europe")
	b.click("#download-vdf")
	want := strings.ReplaceAll(MasterServerVDF(b.base+"lists/europe.txt"), "\n", "\r\n")
	for deadline := time.Now().Add(timeout); ; time.Sleep(10 * time.Millisecond) {
		got, err := os.ReadFile(filepath.Join(dir, "MasterServer.vdf"))
		if string(got) == want {
			return
		}
		if time.Now().After(deadline) {
			b.Fatalf("got %q, %v", got, err)
		}
	}
}

func firstRowsDoNotWait(b *tab) {
	const rowCount = `byId("rows").rows.length`
	files := census.files()
	data := files[listName]
	// The host stalls once it has sent all that the first rows may cost.
	cut := maxForFirstRows - pageBytes(files)
	if b.Logf("the page itself has %d bytes, which leaves %d for data", pageBytes(files), cut); cut <= 0 {
		b.Fatalf("the first rows must come within %d", maxForFirstRows)
	}
	release := make(chan struct{})
	b.host.handle(listName, func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(data[:cut])
		w.(http.Flusher).Flush()
		select {
		case <-release:
			_, _ = w.Write(data[cut:])
		case <-r.Context().Done():
		}
	})
	b.do(chromedp.Navigate(b.base))
	b.want(rowCount, "50")
	b.mentions("#summary", "7,900 listed")
	b.shows("#shown", "Loading…")
	b.eval(`byId("rows").querySelector("a").focus()`)

	close(release)
	b.shows("#shown", "Showing 50 of 7,900")
	b.want(`document.activeElement.className`, "title")
	b.want(`files.get("list").data.servers.some((server) => server.name.includes("\ufffd"))`, "false")
	b.click("#more")
	b.want(rowCount, "250")
	b.want(`document.activeElement.closest("tr").rowIndex`, "51")
	b.enter("#q", "de_")
	b.want(rowCount, "50")
}

func emptyList(b *tab) {
	// A crawl refuses to list nobody.
	b.publish(&snapshot.Snapshot{Version: snapshot.Version, GeneratedAt: time.Now()}, Options{})
	b.open("")
	b.shows("#shown", "The list is empty.")
	b.click("nav [data-view=status]")
	b.mentions("#view-status", "just now", "The plot appears", "None.")
	b.shows("#changes p, #problems", "None.")
	b.click("nav [data-view=owners]")
	b.ask("92.0.2.1")
	b.mentions(".way-in", "is not known here")
}
