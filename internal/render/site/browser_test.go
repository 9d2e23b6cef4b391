package site

import (
	"context"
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
	"github.com/chromedp/chromedp"

	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/snapshot"
)

// patience is how long a condition may take to come true on a loaded machine.
const patience = time.Minute

// startBrowser starts a headless browser that can reach nothing but 127.0.0.1.
func startBrowser(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testkit.Tool(t, "chromium", "chromium-browser", "google-chrome")),
		chromedp.WSURLReadTimeout(patience),
		chromedp.DisableGPU,
		// A process for each page that is opened would take most of the tests' time.
		chromedp.Flag("disable-site-isolation-trials", true),
		chromedp.Flag("disable-features", "BackForwardCache,RenderDocument,ProactivelySwapBrowsingInstance,"+
			"SpareRendererForSitePerProcess,Translate"),
		chromedp.Flag("kiosk", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stopAllocator)
	browser, stopBrowser := chromedp.NewContext(allocator)
	t.Cleanup(stopBrowser)
	if err := chromedp.Do(browser); err != nil {
		t.Fatal(err)
	}
	return browser
}

// A tab fails its test on a console error, or a request that leaves the published directory.
type tab struct {
	*testing.T
	ctx    context.Context
	server *httptest.Server
	host   *host

	// base is the address of the published directory.
	// bases has the earlier tests' too, whose page stays until the next opens.
	base  string
	bases []string
	// tolerated is part of the console errors that the test brings about.
	tolerated string

	mu        sync.Mutex
	problems  []string
	requested []string
}

// newTab opens a tab for several tests to use in turn, because opening one takes longer than most tests do.
func newTab(t *testing.T) *tab {
	ctx := startBrowser(t)
	b := &tab{T: t, ctx: ctx, server: httptest.NewServer(http.NewServeMux())}
	t.Cleanup(b.server.Close)
	b.must(chromedp.Listen(ctx, b.watch))
	call(b, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	// The tests find elements by script, and these two domains would report every change of the page.
	call(b, css.Disable, cdp.Empty{})
	call(b, dom.Disable, cdp.Empty{})
	return b
}

// use gives the tab to one test, with the usual settings. The host is new, so nothing of it is in the cache.
func (b *tab) use(t *testing.T, files map[string][]byte) {
	b.T, b.tolerated = t, ""
	b.host = newHost(b.server, files)
	b.base = b.host.url
	b.bases = append(b.bases, b.base)
	b.resize(1280, 800)
	b.prefer("en-GB", "light")
	b.inZone("UTC")
	b.moveMouse(0, 0)
	t.Cleanup(func() {
		b.eval(`(localStorage.clear(), typeof filesInUse === "object" && filesInUse.clear())`)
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
}

func call[P, R any](b *tab, command cdp.Command[P, R], params P) R {
	b.Helper()
	result, err := chromedp.Call(b.ctx, command, params)
	b.must(err)
	return result
}

func (b *tab) publish(s *snapshot.Snapshot, o Options) { b.host.serve(renderByName(b, s, o)) }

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
	ctx, cancel := context.WithTimeout(b.ctx, patience)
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
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	script := `(async () => String(await (` + expression + `)))()`
	result, err := chromedp.Run(ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
	b.must(err)
	return result
}

func (b *tab) await(expression, wish string, ok func(string) bool) {
	b.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		got := b.eval(expression)
		if ok(got) {
			return
		}
		if time.Now().After(deadline) {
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
