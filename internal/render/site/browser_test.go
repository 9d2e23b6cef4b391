package site

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/snapshot"
)

// timeout is how long a condition may take to come true on a loaded machine.
const timeout = time.Minute

// openTabs is how many tests use the browser at once. It is above the number of cores, because each often waits.
const openTabs = 4

// chromium is the one browser of all tests, which starts when the first needs it.
var chromium struct {
	start sync.Once
	ctx   context.Context
	err   error
	stop  []func()
	// These hold the tabs that no test is using. A tab is started when it is first taken.
	hiddenTabs, window chan *tab
	// clipboard is shared by all tabs.
	clipboard sync.Mutex
}

func TestMain(m *testing.M) {
	// The command line still wins, because it is parsed later.
	_ = flag.Set("test.parallel", fmt.Sprint(openTabs))
	m.Run()
	for _, stop := range slices.Backward(chromium.stop) {
		stop()
	}
}

// startBrowser starts a headless browser that can reach nothing but 127.0.0.1.
func startBrowser(program string) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program),
		chromedp.WSURLReadTimeout(timeout),
		chromedp.DisableGPU,
		// A process for each page that is opened, and the browser's own toolbar, would take most of the tests' time.
		chromedp.Flag("disable-site-isolation-trials", true),
		chromedp.Flag("disable-features", "BackForwardCache,RenderDocument,ProactivelySwapBrowsingInstance,"+
			"SpareRendererForSitePerProcess,Translate,WebUIOmniboxPopup,WebUIOmniboxAimPopup,"+
			"WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI"),
		chromedp.Flag("kiosk", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	if os.Getenv("ROLLCALL_MEASURE") == "" {
		// Compiling in the background does not pay for pages that are open for less than a second.
		options = append(options, chromedp.Flag("js-flags", "--single-threaded"))
	}
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	browser, stopBrowser := chromedp.NewContext(allocator)
	chromium.ctx, chromium.err, chromium.stop = browser, chromedp.Do(browser), []func(){stopAllocator, stopBrowser}
	chromium.hiddenTabs, chromium.window = make(chan *tab, openTabs), make(chan *tab, 1)
	for range openTabs {
		chromium.hiddenTabs <- &tab{}
	}
	chromium.window <- &tab{ctx: browser}
}

// A tab fails its test on a console error, or a request that leaves the published directory.
type tab struct {
	*testing.T
	ctx    context.Context
	server *httptest.Server
	host   *host

	// base is the address of the published directory.
	// bases also has the earlier ones, because an earlier test's page stays until the next opens.
	base  string
	bases []string
	// tolerated is part of the console errors that the test brings about.
	tolerated string

	mu        sync.Mutex
	problems  []string
	requested []string
}

// start gives a tab a server of its own, so that it shares no storage with another.
func (b *tab) start() {
	if b.ctx == nil {
		hidden, err := chromedp.CallBrowser(chromium.ctx, target.CreateTarget,
			target.CreateTargetParams{URL: "about:blank", Hidden: new(true), Background: new(true)})
		b.must(err)
		b.ctx, _ = chromedp.NewContext(chromium.ctx, chromedp.WithTargetID(hidden.TargetID))
	}
	b.server = httptest.NewServer(http.NewServeMux())
	b.moveHost()
	b.must(chromedp.Do(b.ctx))
	b.must(chromedp.Listen(b.ctx, b.watch))
	call(b, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	// The tests find elements by script, and these two domains would report every change of the page.
	call(b, css.Disable, cdp.Empty{})
	call(b, dom.Disable, cdp.Empty{})
}

// moveHost gives the tab an empty host at a new address, of which the browser has cached nothing.
func (b *tab) moveHost() {
	b.host = newHost(b.server)
	b.base, b.bases = b.host.url, append(b.bases, b.host.url)
}

// takeTab lends a test a hidden tab, which lays pages out but paints nothing, at a third of a window's cost.
func takeTab(t *testing.T, l list) *tab { return take(t, l, &chromium.hiddenTabs) }

// takeWindow is for what needs painted frames: touches, hovering, media queries that change, downloads and screenshots.
func takeWindow(t *testing.T, l list) *tab {
	b := take(t, l, &chromium.window)
	b.moveMouse(0, 0)
	return b
}

// take gives a tab the usual settings, and puts a list's page on its host.
// Tabs and their cached assets are reused, because starting anew takes longer than most tests do.
func take(t *testing.T, l list, idle *chan *tab) *tab {
	program := testkit.Tool(t, "chromium", "chromium-browser", "google-chrome")
	chromium.start.Do(func() { startBrowser(program) })
	if chromium.err != nil {
		t.Fatal(chromium.err)
	}
	files, b := l.files(), <-*idle
	t.Cleanup(func() { *idle <- b })
	if b.T, b.tolerated = t, ""; b.server == nil {
		b.start()
	}
	b.host.reset(files)
	b.base = b.host.url
	b.resize(1280, 800)
	b.prefer("en-GB", "light")
	b.inZone("UTC")
	t.Cleanup(func() {
		// With another address, the next test's first page is no reload, which would keep this one's history entry.
		b.eval(`typeof filesInUse === "object" &&
			(localStorage.clear(), filesInUse.clear(), clearTimeout(stateTimer), history.replaceState(null, "", "?ended"))`)
		b.mu.Lock()
		defer b.mu.Unlock()
		if len(b.requested) == 0 {
			t.Error("no request was seen, so none was checked")
		}
		for _, url := range b.requested {
			isUnder := func(base string) bool { return strings.HasPrefix(url, base) }
			if !slices.ContainsFunc(append(b.bases, b.base, "data:"), isUnder) {
				t.Errorf("the page asked for %s", url)
			}
		}
		for _, problem := range b.problems {
			if b.tolerated == "" || !strings.Contains(problem, b.tolerated) {
				t.Error(problem)
			}
		}
		b.requested, b.problems = nil, nil
	})
	return b
}

func call[P, R any](b *tab, command cdp.Command[P, R], params P) R {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, timeout)
	defer cancel()
	result, err := chromedp.Call(ctx, command, params)
	b.must(err)
	return result
}

func (b *tab) publish(s *snapshot.Snapshot, o Options) { b.host.serve(renderByName(b, s, o)) }

func (b *tab) serve(l list) { b.host.serve(l.files()) }

func (b *tab) watch(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		b.problems = append(b.problems, "exception: "+e.ExceptionDetails.Exception.Description)
	case *runtime.EventConsoleAPICalled:
		b.problems = append(b.problems, fmt.Sprint("console.", e.Type))
	case *cdplog.EventEntryAdded:
		if e.Entry.Level == "error" {
			b.problems = append(b.problems, "console: "+e.Entry.Text)
		}
	case *network.EventRequestWillBeSent:
		b.requested = append(b.requested, e.Request.URL)
	}
}

func (b *tab) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, timeout)
	defer cancel()
	b.must(chromedp.Do(ctx, steps...))
}

// prefer sets the browser's languages and colour scheme.
func (b *tab) prefer(languages, scheme string) {
	call(b, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{
		UserAgent: "test", AcceptLanguage: languages,
	})
	call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
}

func (b *tab) inZone(zone string) {
	call(b, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone})
}

func (b *tab) resize(width, height int64, options ...chromedp.EmulateViewportOption) {
	b.do(chromedp.EmulateViewport(width, height, options...))
}

// inject runs a script before the page's own, at each later navigation of the test.
func (b *tab) inject(script string) {
	added := call(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
	b.Cleanup(func() {
		call(b, page.RemoveScriptToEvaluateOnNewDocument, page.RemoveScriptToEvaluateOnNewDocumentParams(added))
	})
}

// open loads the page anew.
func (b *tab) open(query string) {
	b.Helper()
	b.do(chromedp.Navigate(b.base + query))
	b.settle()
}

// reload loads the page again. It first waits for the browser's history to have the page's address, because the
// browser reloads the address in its history.
func (b *tab) reload() {
	b.Helper()
	b.await(`location.href`, "the browser's history to have it", func(url string) bool {
		history := call(b, page.GetNavigationHistory, cdp.Empty{})
		return history.Entries[history.CurrentIndex].URL == url
	})
	b.do(chromedp.Reload())
}

// visit goes to another address of the page that is open, as the Back button would. It is much quicker than open.
func (b *tab) visit(query string) {
	b.Helper()
	b.eval(fmt.Sprintf(`(history.pushState(null, "", %q || "?"), dispatchEvent(new PopStateEvent("popstate")))`, query))
	b.settle()
}

// settle waits until the page has loaded its data or failed to.
func (b *tab) settle() {
	b.Helper()
	b.want(`[...files.values()].some((file) => file.busy)`, "false")
}

// lookAgain is the reader's return to the tab.
func (b *tab) lookAgain() {
	b.Helper()
	b.eval(`document.dispatchEvent(new Event("visibilitychange"))`)
	b.settle()
}

func (b *tab) eval(expression string) string {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, timeout)
	defer cancel()
	script := `(async () => String(await (` + expression + `)))()`
	result, err := chromedp.Run(ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
	b.must(err)
	return result
}

func (b *tab) await(expression, wish string, ok func(string) bool) {
	b.Helper()
	// The pauses grow, so that asking does not slow down a page that is busy.
	for start := time.Now(); ; time.Sleep(5*time.Millisecond + time.Since(start)/4) {
		got := b.eval(expression)
		if ok(got) {
			return
		}
		if time.Since(start) > timeout {
			b.Fatalf("%s\n got %q\nwant %s", expression, got, wish)
		}
	}
}

// want waits until a JavaScript expression has a value.
func (b *tab) want(expression, want string) {
	b.Helper()
	b.await(expression, fmt.Sprintf("%q", want), func(got string) bool { return got == want })
}

// texts is an expression for the text of the visible elements that match a selector, with "|" between them.
func texts(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)]
		.filter((node) => node.checkVisibility({visibilityProperty: true}))
		.map((node) => node.innerText.replace(/\s+/g, " ").trim()).join("|")`, selector)
}

func (b *tab) shows(selector, want string) {
	b.Helper()
	b.want(texts(selector), want)
}

func (b *tab) mentions(selector string, parts ...string) {
	b.Helper()
	b.await(texts(selector), fmt.Sprintf("it to contain %q", parts), func(got string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(got, part) })
	})
}

// pointAt waits for a visible element, scrolls to it if need be, and returns the point at a share of its width.
func (b *tab) pointAt(selector string, share float64) (x, y float64) {
	b.Helper()
	b.await(fmt.Sprintf(`[...document.querySelectorAll(%q)]
		.filter((node) => node.checkVisibility()).slice(0, 1).map((node) => {
		node.scrollIntoView({block: "nearest", inline: "nearest"});
		const box = node.getClientRects()[0];
		return (box.left + box.width * %v) + " " + (box.top + box.height / 2);
	})`, selector, share), "a point", func(got string) bool {
		_, err := fmt.Sscan(got, &x, &y)
		return err == nil
	})
	return x, y
}

func (b *tab) moveMouse(x, y float64) {
	call(b, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: "mouseMoved", X: x, Y: y})
}

// click is a single click, however soon after the last one a test makes it.
func (b *tab) click(selector string) {
	b.Helper()
	b.eval(`lastClick = null`)
	b.do(chromedp.MouseClickXY(b.pointAt(selector, 0.5)))
}

func (b *tab) tap(selector string, share float64) {
	b.Helper()
	x, y := b.pointAt(selector, share)
	b.tapAt(x, y, time.Now())
}

// tapAt gives the tap a time of its own, so that a slow machine does not stretch a double tap.
func (b *tab) tapAt(x, y float64, at time.Time) {
	touch := input.DispatchTouchEventParams{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: x, Y: y}}}
	touch.Timestamp = input.TimeSinceEpoch(float64(at.UnixMilli()) / 1000)
	call(b, input.DispatchTouchEvent, touch)
	touch.Type, touch.TouchPoints = "touchEnd", []*input.TouchPoint{}
	call(b, input.DispatchTouchEvent, touch)
}

// enter pastes over what a field holds.
func (b *tab) enter(selector, text string) {
	b.Helper()
	b.eval(fmt.Sprintf(`[document.querySelector(%q)].map((field) => (field.focus(), field.select()))`, selector))
	call(b, input.InsertText, input.InsertTextParams{Text: text})
}

// lacks checks that the visible elements that match a selector have some text, but none of parts.
func (b *tab) lacks(selector string, parts ...string) {
	b.Helper()
	b.await(texts(selector), fmt.Sprintf("text without %q", parts), func(got string) bool {
		return got != "" && !slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(got, part) })
	})
}

func (b *tab) counts(selector string, want int) {
	b.Helper()
	b.want(fmt.Sprintf(`document.querySelectorAll(%q).length`, selector), fmt.Sprint(want))
}

func (b *tab) choose(id, value string) {
	b.Helper()
	const script = `(byId(%[1]q).value = %[2]q, byId(%[1]q).dispatchEvent(new Event("change")), byId(%[1]q).value)`
	b.want(fmt.Sprintf(script, id, value), value)
}

// keyDown presses a key as a keyboard does: chromedp.KeyEvent types a character even if the page cancels it.
func (b *tab) keyDown(key input.DispatchKeyEventParams) {
	key.Type = input.DispatchKeyEventTypeKeyDown
	call(b, input.DispatchKeyEvent, key)
}
