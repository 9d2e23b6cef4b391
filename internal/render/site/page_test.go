package site

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/snapshot"
)

// TestPage drives the page in a real browser. Each part starts with a host of its own, with smallSnapshot on it.
func TestPage(t *testing.T) {
	b := newTab(t)
	for name, part := range map[string]func(*tab){
		"rows":                rowsInListOrder,
		"search":              search,
		"filters":             filtersLiveInTheURL,
		"counts":              countsFollowTheOtherFilters,
		"filtered lists":      filteredLists,
		"sorting":             sorting,
		"keyboard":            keyboard,
		"place":               placeIsKept,
		"pointer":             rowsStayUnderThePointer,
		"focus":               focusFollowsItsServer,
		"double tap":          doubleTapOpensNothing,
		"keys on a plot":      plotsLeaveTheBrowsersKeysAlone,
		"language in links":   linksKeepTheLanguage,
		"address in a name":   addressInAName,
		"long names":          longNamesAreWhole,
		"set-up":              setUp,
		"Xash3D":              xash3D,
		"download":            download,
		"first rows":          firstRowsDoNotWait,
		"empty list":          emptyList,
		"look-up":             lookUp,
		"pasted addresses":    pastedAddresses,
		"bad addresses":       addressesThatCannotBeListed,
		"ports and mirrors":   portsAndMirrors,
		"advice":              adviceFitsTheServer,
		"evidence":            evidenceInBothLanguages,
		"busy hours":          busyHours,
		"ways in":             waysIn,
		"look-up fails":       lookUpFails,
		"different crawls":    differentCrawls,
		"content encoding":    contentEncoding,
		"status":              status,
		"tap":                 tapOnAPlot,
		"fresh":               freshWhenLookedAtAgain,
		"stale":               staleWarning,
		"reasons":             reasonsOpenTheirServers,
		"changes":             changesOfTheLastDay,
		"census":              atTheSizeOfTheCensus,
		"hostile text":        hostileText,
		"policy":              policy,
		"language":            language,
		"words":               everyWordExists,
		"theme":               theme,
		"phone":               phone,
		"data cannot be read": dataCannotBeRead,
		"script is gone":      scriptIsGone,
		"from disk":           fromDisk,
	} {
		t.Run(name, func(t *testing.T) {
			b.use(t, renderByName(t, smallSnapshot(), testOptions()))
			part(b)
		})
	}
}

func hostileText(b *tab) {
	const markup = `</script><img src=x onerror=alert(1)>"'&amp;`
	hostile := "\u202e\x01" + markup + "\n\u2066\u2028e" + strings.Repeat("\u0301", 200) + strings.Repeat("W", 500)
	s := smallSnapshot()
	server := &s.Servers[0]
	server.Name, server.Map, server.Evidence = hostile, hostile, hostile
	server.GameMode, server.Country = "__proto__", markup
	server.Sources, server.Handshake = []string{hostile}, snapshot.Handshake(hostile)
	server.Was, server.Since = snapshot.Reason(hostile), s.GeneratedAt
	drop(add(s, "192.0.2.1:27016", snapshot.ReasonWrongGame, hostile, signal(markup, 0, 0)), 1, 1).Folder = hostile
	blocked := drop(add(s, "192.0.2.1:27018", snapshot.ReasonBlocked, ""), 1, 1)
	blocked.BlockedBy, blocked.BlockReason = hostile, hostile
	s.Problems = []snapshot.Problem{{Code: markup, Message: hostile}, {Code: "source-fails", Message: hostile}}
	s.BlockLists = []snapshot.BlockList{{Name: hostile, Error: hostile}}
	drop(add(s, "192.0.2.1:27017", snapshot.ReasonBlocked, hostile), 1, 1).Evidence = hostile
	s.Servers[9].Reason = snapshot.Reason(markup)
	s.Sources[1].Name, s.Sources[1].Error = hostile, hostile
	s.GeoCredit = snapshot.Credit{Text: markup, URL: "javascript:alert(1)"}
	b.publish(s, Options{Title: markup, Contact: markup})

	b.open("")
	for query, selector := range map[string]string{
		"?list=" + url.QueryEscape(hostile): "#list-unknown",
		"":                                  "#rows .title",
		lookUpOf("onerror"):                 ".verdict h3",
		lookUpOf("192.0.2.1"):               ".matches",
		"?view=status":                      "#sources",
		"?view=changes":                     "#sections",
	} {
		b.visit(query)
		b.mentions(selector, markup)
		b.shows("h1, #contact, #geo-credit", markup+"|"+markup+"|"+markup)
		b.want(`document.querySelectorAll("main img, footer img, body script, [href^=javascript]").length`, "0")
		b.want(`/[\x01\u202e\u2066\u2028]/.test(document.body.innerHTML)`, "false")
		for _, width := range []int64{360, 1280} {
			b.resize(width, 800)
			b.want(sticksOut, "")
		}
	}
	b.visit("")
	// A name wraps to at most five lines, and a usual row has two.
	b.want(`byId("rows").rows[0].offsetHeight <= 3 * byId("rows").rows[1].offsetHeight`, "true")
}

func policy(b *tab) {
	b.open("")
	b.want(`[...document.scripts].every((script) => script.src && !script.text)`, "true")
	b.tolerated = "console: "
	b.eval(`(window.refused = [],
		addEventListener("securitypolicyviolation", (e) => refused.push(e.effectiveDirective)))`)
	b.eval(`(() => { try { document.body.innerHTML = "<b>" } catch {} })()`)
	b.eval(`document.body.setAttribute("style", "color: red")`)
	b.want(`refused.sort()`, "require-trusted-types-for,style-src-attr")
	b.want(`/^default-src 'none';(?!.*(unsafe|\*|:))/.test(document.querySelector("[http-equiv]").content)`, "true")
}

func language(b *tab) {
	b.prefer("pl-PL,ru-RU,en", "light")
	b.open("")
	b.shows("nav a", "Серверы|Владельцам|Состояние")
	b.mentions("#summary", "55 игроков")
	b.mentions("#rows", "+2 бота")
	b.want(`document.documentElement.lang + " " + byId("rows").querySelector(".flag").title`, "ru Германия")

	b.click("#language")
	b.mentions("#rows", "+2 bots")
	b.open("")
	b.shows("#language", "Русский")
	b.open("?lang=ru&view=owners&find=198.51.100.1")
	b.mentions(".verdict", "Зеркало", "18 из 20", "Что делать")
}

// everyWordExists holds the two languages against each other and against the HTML.
func everyWordExists(b *tab) {
	b.open("")
	b.want(`(function missing(en, ru, path) {
		if (typeof en !== typeof ru) return [path];
		if (typeof en !== "object") return [];
		return Object.keys({ ...en, ...ru }).filter((key) => key !== "few")
		.flatMap((key) => missing(en[key], ru[key], path + "." + key));
	})(ENGLISH, RUSSIAN, "")`, "")
	b.want(`[...document.querySelectorAll("[data-text], [data-label]")]
		.map((n) => n.dataset.text ?? n.dataset.label).filter((key) => !ENGLISH[key])`, "")
}

func theme(b *tab) {
	const isDark = `parseInt(getComputedStyle(document.documentElement).backgroundColor.slice(4)) < 128`
	b.open("")
	b.want(isDark, "false")
	b.prefer("en", "dark")
	b.want(isDark, "true")
	b.click("#theme")
	b.want(isDark, "false")
	b.open("")
	b.want(isDark, "false")
}

// sticksOut names the elements that make the page scroll sideways.
const sticksOut = `((page) => page.scrollWidth <= page.clientWidth ? "" :
		location.search + [...page.querySelectorAll("*")]
	.filter((node) => node.getBoundingClientRect().right > page.clientWidth)
		.map((node) => " " + node.tagName + "." + node.className)
)(document.documentElement)`

// cutOff names the visible texts that do not fit their box, and the menus whose longest choice does not.
const cutOff = `[...document.querySelectorAll("main :is(td, th, tr, bdi, button, h3, dd, select), header a")]
		.filter((node) => {
	if (!node.checkVisibility()) return false;
	if (!node.options) return node.scrollWidth > node.clientWidth + 1 ||
		node.scrollHeight > node.clientHeight + 2 && node.matches("bdi");
	const [style, pen] = [getComputedStyle(node), document.createElement("canvas").getContext("2d")];
	pen.font = style.fontSize + " " + style.fontFamily;
	const room = node.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
	return [...node.options].some((option) => pen.measureText(option.text).width > room + 1);
}).map((node) => node.textContent)`

// smallTargets names the controls that are too small for a finger. A link within a sentence is as high as its line.
const smallTargets = `[...document.querySelectorAll(
		":is(header, main) :is(a, button, select, input, summary):not(p a, li > a:not(.who))")]
	.filter((node) => node.checkVisibility())
	.filter((node) => ((box) => Math.min(box.width, box.height) < 43.5)
		((node.closest(".matches tr") ?? node).getBoundingClientRect()))
	.map((node) => node.outerHTML)`

func phone(b *tab) {
	b.publish(eventfulSnapshot(), testOptions())
	b.prefer("ru", "dark")
	b.open("")
	for query, selector := range map[string]string{
		"?layout=json":                "#rows",
		"?layout=xash3d":              "#command",
		lookUpOf("dust forever"):      ".busy",
		lookUpOf("203.0.113.200"):     ".matches",
		"?view=status":                "#countries",
		"?view=reasons&reason=mirror": "#sections",
		"?view=changes":               "#sections",
	} {
		b.visit(query)
		b.await(texts(selector), "some text", func(got string) bool { return got != "" })
		b.resize(360, 700, chromedp.EmulateMobile)
		b.want(cutOff, "")
		b.want(smallTargets, "")
		// The second width is the least at which the servers are a table.
		for _, width := range []int64{340, 833} {
			b.resize(width, 700)
			b.want(sticksOut, "")
			b.want(`[...document.querySelectorAll("#rows .name")]
		.every((cell) => !cell.checkVisibility() || cell.offsetWidth > 150)`, "true")
		}
	}
}

func longNamesAreWhole(b *tab) {
	s := eventfulSnapshot()
	// The game shows 63 bytes of a name, and 31 of a map.
	s.Servers[0].Name = "[WWW.EXAMPLE.ORG] ZOMBIE PLAGUE MEGA MOD | FREE VIP+ADMIN+HOOK"
	s.Servers[1].Name, s.Servers[1].Map = strings.Repeat("W", 63), "zm_ice_attack3_remake_final_v22"
	s.Servers[2].GameMode = "BaseBuilder"
	b.publish(s, testOptions())
	b.open("?lang=ru")
	for _, width := range []int64{360, 667, 844, 900, 932, 1024, 1100, 1280} {
		b.resize(width, 400)
		b.want(cutOff, "")
		b.want(sticksOut, "")
	}
}

func dataCannotBeRead(b *tab) {
	b.tolerated = "Failed to load resource"
	long := string(renderByName(b, largeSnapshot(200, 200), Options{})[listName])
	for _, failure := range []struct {
		handler http.HandlerFunc
		want    string
	}{
		{answer(429, "<html>Slow down"), "HTTP 429"},
		{answer(200, strings.Repeat("<p>Log in to use this network\n", 100)), "damaged"},
		{answer(200, long[:len(long)/2]), "damaged"},
		{answer(200, string(unzipped(b, []byte(long))[:20_000])), "damaged"},
		{answer(200, ""), "damaged"},
		{answer(200, fmt.Sprintf(`[{"format":%d}]`, dataFormat+1)), "reload"},
		{func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "connection failed"},
	} {
		b.host.handle(listName, failure.handler)
		b.open("")
		b.mentions("#failure", "The list could not be loaded.", failure.want)
		b.shows("#rows tr", "")
		b.mentions("#list-url", "servers.txt")
	}
	b.host.handle(listName, nil)
	b.click("#retry")
	b.shows(names, allNames)
	b.shows("#failure", "")

	// A host that says nothing at all. The page's clock runs a hundred times as fast.
	b.host.handle(listName, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	b.inject(`window.setTimeout = ((set) => (f, delay) => set(f, delay / 100))(setTimeout)`)
	b.open("")
	b.mentions("#failure", "connection failed")
}

// Some hosts mark a file that ends in .gz as encoded, and some compress it once more.
func contentEncoding(b *tab) {
	for _, encode := range []func([]byte) []byte{bytes.Clone, gzipped} {
		for name, data := range renderByName(b, smallSnapshot(), testOptions()) {
			if isData(name) {
				b.host.handle(name, encoded(encode(data)))
			}
		}
		b.open("")
		b.shows(names, allNames)
		b.visit(lookUpOf("192.0.2.1"))
		b.shows(".verdict h3", "Dust Forever")
		b.visit("?view=status")
		b.mentions("#sources", "seeds.txt")
	}
}

// A cached index.html can outlive its release's assets.
func scriptIsGone(b *tab) {
	b.tolerated = "console: "
	for name := range renderByName(b, smallSnapshot(), testOptions()) {
		if strings.HasSuffix(name, ".js") {
			b.host.handle(name, http.NotFound)
		}
	}
	b.do(chromedp.Navigate(b.base))
	b.eval(`document.getAnimations().forEach((animation) => animation.finish())`)
	b.mentions("#unstarted", "could not start", "servers.txt")
}

func fromDisk(b *tab) {
	dir := b.TempDir()
	for name, data := range renderByName(b, smallSnapshot(), testOptions()) {
		b.must(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		b.must(os.WriteFile(filepath.Join(dir, name), data, 0o644))
	}
	b.tolerated = "console: "
	b.base = "file:///" + strings.TrimPrefix(filepath.ToSlash(dir), "/") + "/"
	b.open(outdir.PageName)
	b.mentions("#failure", "opened from disk")
}
