package site

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/rollcall-list/rollcall/snapshot"
)

// TestScreenshots saves every view at three widths, in both themes and both languages, to be looked at.
func TestScreenshots(t *testing.T) {
	dir := os.Getenv("ROLLCALL_SCREENSHOTS")
	if dir == "" {
		t.Skip("set ROLLCALL_SCREENSHOTS to a directory")
	}
	s, rest := eventfulSnapshot(), census()
	s.Servers, s.History = append(s.Servers, rest.Servers...), rest.History
	add(s, "203.0.113.200:27100", snapshot.ReasonOK, "The real one")
	views := map[string]string{
		"servers":    "",
		"list":       "?list=europe",
		"xash3d":     "?layout=xash3d",
		"status":     "?view=status",
		"way-in":     "?view=owners",
		"original":   lookUpOf("192.0.2.1"),
		"sign":       lookUpOf("203.0.113.1"),
		"fake":       lookUpOf("203.0.113.5"),
		"ports":      lookUpOf("203.0.113.200"),
		"wrong-port": lookUpOf("192.0.2.2:27020"),
		"names":      lookUpOf("zombie vip"),
		"farms":      "?view=reasons&reason=farm",
		"mirrors":    "?view=reasons&reason=mirror",
		"silent":     "?view=reasons&reason=silent",
		"changes":    "?view=changes",
	}
	devices := map[string][2]int64{"desktop": {1280, 1400}, "sideways": {844, 1000}, "phone": {360, 1800}}
	b := newTab(t)
	b.use(t, renderByName(t, s, testOptions()))
	b.must(os.MkdirAll(dir, 0o755))
	for _, look := range []string{"en light", "en dark", "ru light", "ru dark"} {
		language, scheme, _ := strings.Cut(look, " ")
		b.prefer(language, scheme)
		b.open("")
		for view, query := range views {
			for device, size := range devices {
				b.resize(size[0], size[1])
				b.visit(query)
				picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
				b.must(err)
				name := fmt.Sprintf("%s-%s-%s-%s.png", view, device, language, scheme)
				b.must(os.WriteFile(filepath.Join(dir, name), picture, 0o644))
			}
		}
	}
}
