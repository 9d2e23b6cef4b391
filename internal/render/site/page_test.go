package site

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/pipeline"
	"github.com/rollcall-list/rollcall/snapshot"
)

// TestPage drives the page in a real browser. Each part starts with the small list on its host.
func TestPage(t *testing.T) {
	t.Parallel()
	for name, part := range map[string]func(*tab){
		"rows":                rowsInListOrder,
		"search":              search,
		"shared searches":     searchesSurviveTheirLinks,
		"typed text":          typedTextOutlastsAReload,
		"clear the filters":   filtersCanAlwaysBeCleared,
		"failed card":         failedCardIsTriedAgain,
		"wrong clock":         plotsShowThirtyDays,
		"contact":             contactHasItsLinks,
		"later release":       wordsOfALaterRelease,
		"filters":             filtersLiveInTheURL,
		"counts":              countsFollowTheOtherFilters,
		"filtered lists":      filteredLists,
		"sorting":             sorting,
		"keyboard":            keyboard,
		"place":               placeIsKept,
		"focus":               focusFollowsItsServer,
		"keys on a plot":      plotsLeaveTheBrowsersKeysAlone,
		"language in links":   linksKeepTheLanguage,
		"address in a name":   addressInAName,
		"long names":          longNamesAreWhole,
		"set-up":              setUp,
		"Xash3D":              xash3D,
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
		"fresh":               freshWhenLookedAtAgain,
		"stale":               staleWarning,
		"reasons":             reasonsOpenTheirServers,
		"changes":             changesOfTheLastDay,
		"census":              atTheSizeOfTheCensus,
		"hostile text":        hostileText,
		"policy":              policy,
		"language":            language,
		"words":               everyWordExists,
		"phone":               phone,
		"data cannot be read": dataCannotBeRead,
		"script is gone":      scriptIsGone,
		"from disk":           fromDisk,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			part(takeTab(t, small))
		})
	}
}

func TestPageInAWindow(t *testing.T) {
	t.Parallel()
	for name, part := range map[string]func(*tab){
		"pointer":    rowsStayUnderThePointer,
		"double tap": doubleTapOpensNothing,
		"download":   download,
		"tap":        tapOnAPlot,
		"theme":      theme,
	} {
		t.Run(name, func(t *testing.T) { part(takeWindow(t, small)) })
	}
}

func hostileText(b *tab) {
	const markup = `</script><img src=x onerror=alert(1)>"'&amp;`
	hostile := "\u202e\x01" + markup + "\n\u2066\u2028e" + strings.Repeat("\u0301", 200) + strings.Repeat("W", 500)
	w := smallSim(recently)
	w.addSource(hostile).err = errors.New(hostile)
	dust := w.Servers[netip.MustParseAddrPort("192.0.2.1:27015")]
	dust.Tags = "mode:<img src=x>,country:\u202e<b>"
	w.add("192.0.2.1:27016", "Other game", 0).Folder = hostile
	w.add("192.0.2.1:27017", "Blocked", 0)
	w.add("192.0.2.1:27018", "Blocked too", 0)
	w.at(1, func() {
		blocks := []pipeline.Block{{Name: "blocked*", Reason: hostile}}
		w.block(pipeline.BlockList{Name: hostile, Kind: pipeline.OwnList, Blocks: blocks, Err: errors.New(hostile)})
	})
	s := w.crawl(2, 1, 0)
	// A crawl cuts or refuses such text in most places, but the page must not depend on that.
	server := entryOf(s, "Dust Forever")
	server.Name, server.Map, server.Evidence = hostile, hostile, hostile
	server.GameMode, server.Country, server.Placement = "__proto__", markup, "constructor"
	server.Sources, server.Handshake = []string{hostile}, snapshot.Handshake(hostile)
	server.Was, server.Since = snapshot.Reason(hostile), s.GeneratedAt
	other, blocked := entryOf(s, "Other game"), entryOf(s, "192.0.2.1:27017")
	other.Name, other.Signals = hostile, []snapshot.Signal{{Code: markup}}
	blocked.Name, blocked.Evidence, blocked.BlockedBy, blocked.BlockReason = hostile, hostile, "", ""
	s.Problems = append(s.Problems, snapshot.Problem{Code: markup, Message: hostile})
	entryOf(s, "198.51.100.3:27015").Reason = markup
	s.GeoCredit = snapshot.Credit{Text: markup, URL: "javascript:alert(1)"}
	b.publish(s, Options{Title: markup, Contact: markup, Message: markup + strings.Repeat("W", 300)})

	b.open("")
	for query, selector := range map[string]string{
		"?list=" + url.QueryEscape(hostile): "#list-unknown",
		"":                                  "#rows .title",
		"?sort=name":                        "#message",
		lookUpOf("onerror"):                 ".verdict h3",
		lookUpOf("192.0.2.1"):               ".matches",
		"?view=status":                      "#sources",
		"?view=changes":                     "#sections",
	} {
		b.visit(query)
		b.mentions(selector, markup)
		b.shows("h1, footer .contact, #geo-credit", markup+"|Contact the operator: "+markup+"|"+markup)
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

func contactHasItsLinks(b *tab) {
	b.open("")
	b.shows("footer .contact a[href='mailto:ops@example.org']", "ops@example.org")
	b.shows("footer a[href='https://example.org/ops/list']", "https://example.org/ops/list")
	for text, want := range map[string]string{
		"ops@example.org":            "[ops@example.org mailto:ops@example.org]",
		"mailto:ops@example.org":     "[ops@example.org mailto:ops@example.org]",
		"https://example.org/@a@b.c": "[https://example.org/@a@b.c https://example.org/@a@b.c]",
		"@ops on Telegram":           "@ops on Telegram",
		"javascript:alert(1)":        "javascript:alert(1)",
		"Chat (https://example.org/c), or a@example.org.": "Chat ([https://example.org/c https://example.org/c]), " +
			"or [a@example.org mailto:a@example.org].",
	} {
		b.want(fmt.Sprintf(`linkify(%q).map((part) => (part?.href ? "[" + part.text + " " + part.href + "]" : part)).join("")`, text), want)
	}
}

// A reason, a signal or a problem that the page has no words for is shown by the crawler's own sentence.
func wordsOfALaterRelease(b *tab) {
	s := editable(eventful.snapshot())
	odd, sign, proof := entryOf(s, "Odd one"), entryOf(s, "Caught"), entryOf(s, "Veteran")
	odd.Reason, sign.Signals[0].Code, proof.Signals[0].Code = "toString", "a-later-sign", "a-later-proof"
	s.Problems = append(s.Problems, snapshot.Problem{Code: "constructor", Since: s.GeneratedAt, Message: "Be calm."})
	b.publish(s, testOptions())
	b.open("?view=status")
	b.mentions("#left-out", "toString 1")
	for _, want := range [][3]string{{"no explanation", "place back", "returns"}, {"нет пояснения", "вернётся", "вернётся"}} {
		for i, server := range []*snapshot.Server{odd, sign, proof} {
			b.visit(lookUpOf(server.Address.String()))
			b.mentions(".verdict", server.Evidence, want[i])
		}
		b.visit("?view=status")
		b.shows("#problems .problem:last-child h3", "Be calm.")
		b.click("#language")
	}
	b.visit(lookUpOf("odd one"))
	b.mentions(".verdict", "toString.")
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
	b.mentions(".verdict", "Зеркало", "20 из 20", "Что делать")
}

// everyWordExists checks that both languages have the same keys, and all that the HTML uses.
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
	b.serve(eventful)
	b.prefer("ru", "dark")
	b.open("")
	for query, selector := range map[string]string{
		"?layout=json":                "#rows",
		"?layout=xash3d":              "#command",
		lookUpOf("dust forever"):      ".busy",
		"?q=dust":                     "#reset",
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
	w := smallSim(recently)
	// The game shows 63 bytes of a name, and 31 of a map.
	long := w.addNamed("[WWW.EXAMPLE.ORG] ZOMBIE PLAGUE MEGA MOD | FREE VIP+ADMIN+HOOK", strings.Repeat("W", 63),
		"Base Builder", "НОЧНОЙ ДОЗОР 18+ [STEAM BONUS] Паблик для взрослых")
	long[1].Map, long[3].Join = "zm_ice_attack3_remake_final_v22", fleet.JoinSilent
	w.override(long[0], pipeline.Override{Top: 1})
	b.publish(w.crawl(1, 0), testOptions())
	b.open("?lang=ru")
	for _, width := range []int64{360, 667, 844, 900, 932, 1024, 1100, 1280} {
		b.resize(width, 400)
		b.want(cutOff, "")
		b.want(sticksOut, "")
	}
}

func dataCannotBeRead(b *tab) {
	b.tolerated = "Failed to load resource"
	long := string(crowd.files()[listName])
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
		for name, data := range small.files() {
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
	b.moveHost()
	b.serve(small)
	for name := range small.files() {
		if strings.HasSuffix(name, ".js") {
			b.host.handle(name, http.NotFound)
		}
	}
	b.do(chromedp.Navigate(b.base))
	defer b.moveHost()
	b.eval(`document.getAnimations().forEach((animation) => animation.finish())`)
	b.mentions("#unstarted", "could not start", "servers.txt")
}

func fromDisk(b *tab) {
	dir := b.TempDir()
	for name, data := range small.files() {
		b.must(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		b.must(os.WriteFile(filepath.Join(dir, name), data, 0o644))
	}
	b.tolerated = "console: "
	b.base = "file:///" + strings.TrimPrefix(filepath.ToSlash(dir), "/") + "/"
	b.open(outdir.PageName)
	b.mentions("#failure", "opened from disk")
}
