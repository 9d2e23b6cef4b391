package site

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

// The timer after an animation frame runs when that frame has been laid out and painted.
const stopwatch = `
	window.painted = () => new Promise((done) =>
		requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
	window.when = (test) => new Promise((done) => new MutationObserver((_, observer) => {
		if (!test()) return;
		observer.disconnect();
		done(painted());
	}).observe(document, { childList: true, subtree: true }));
	window.firstRows = when(() => document.querySelector("#rows tr"));
	window.allRows = when(() => document.querySelector("#country option + option"));`

// TestSpeed prints the sizes and times of the page at census size. It judges none of them.
func TestSpeed(t *testing.T) {
	if os.Getenv("ROLLCALL_MEASURE") == "" {
		t.Skip("set ROLLCALL_MEASURE to measure the page")
	}
	b := takeWindow(t, census)
	h := b.host
	for _, name := range slices.Sorted(maps.Keys(h.files)) {
		data := h.files[name]
		if isData(name) {
			t.Logf("%-32s %8d bytes, %7d gzipped", name, len(unzipped(t, data)), len(data))
			continue
		}
		packed := gzipped(data)
		t.Logf("%-32s %8d bytes, %7d gzipped", name, len(data), len(packed))
		h.handle(name, encoded(packed))
	}

	b.inject(stopwatch)
	_, err := chromedp.Call(b.ctx, network.SetCacheDisabled, network.SetCacheDisabledParams{CacheDisabled: true})
	b.must(err)
	for _, link := range []struct {
		name       string
		conditions network.Conditions
	}{
		{"1.6 Mbit/s, 150 ms", network.Conditions{Latency: 150, DownloadThroughput: 200_000, UploadThroughput: -1}},
		{"loopback", network.Conditions{DownloadThroughput: -1, UploadThroughput: -1}},
	} {
		call(b, network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{
			MatchedNetworkConditions: []*network.Conditions{&link.conditions},
		})
		var first, all []float64
		for range 7 {
			b.do(chromedp.Navigate(b.base))
			first, all = append(first, b.number(`firstRows`)), append(all, b.number(`allRows`))
		}
		t.Logf("%s: first rows %s; all rows %s", link.name, spread(first), spread(all))
	}

	var keystrokes []float64
	for _, query := range []string{"zombie free vip", "de_dust2 18", "gungame 24/7", "ра ко", "158.55"} {
		for typed := range query + " " {
			keystrokes = append(keystrokes, b.number(fmt.Sprintf(`painted().then(() => {
				const start = performance.now();
				byId("q").value = %q;
				byId("q").dispatchEvent(new Event("input"));
				document.body.offsetHeight;
				return performance.now() - start;
			})`, query[:typed])))
		}
	}
	t.Logf("a keystroke's script and layout: %s", spread(keystrokes))
	t.Logf("a look-up by name, with its downloads: %.0f ms", b.number(`(async (start) => {
		goTo({ view: "owners", find: "zombie" });
		return await when(() => document.querySelector(".matches")) - start;
	})(performance.now())`))
}

func (b *tab) number(expression string) float64 {
	n, err := strconv.ParseFloat(b.eval(expression), 64)
	b.must(err)
	return n
}

func spread(ms []float64) string {
	slices.Sort(ms)
	return fmt.Sprintf("median %.0f ms, worst %.0f ms of %d", ms[len(ms)/2], ms[len(ms)-1], len(ms))
}
