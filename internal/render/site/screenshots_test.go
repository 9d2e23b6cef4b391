package site

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// TestScreenshots saves every view at three widths, in both themes and both languages, to be looked at.
func TestScreenshots(t *testing.T) {
	dir := os.Getenv("ROLLCALL_SCREENSHOTS")
	if dir == "" {
		t.Skip("set ROLLCALL_SCREENSHOTS to a directory")
	}
	o := testOptions()
	o.Message, o.SignUp = "Tournament on Saturday at 19:00. Say hello in our chat!", "https://example.org/form"
	o.Issues, o.IssuesNeedApproval = "https://example.org/ops/list", true
	views := map[*list]map[string]string{
		&eventful: {
			"servers": "", "list": "?list=europe", "xash3d": "?layout=xash3d", "status": "?view=status",
			"way-in": lookUpOf("92.0.2.1"), "original": lookUpOf("192.0.2.1"), "sign": lookUpOf("203.0.113.1"),
			"fake": lookUpOf("203.0.113.5"), "ports": lookUpOf("203.0.113.200"),
			"wrong-port": lookUpOf("192.0.2.2:27020"), "mirrors": "?view=reasons&reason=mirror",
			"silent": "?view=reasons&reason=silent", "signs": "?view=reasons&reason=signs", "changes": "?view=changes",
		},
		&verdicts: {
			"top": "?q=public", "sponsor": lookUpOf("Sponsor"), "tags": lookUpOf("Tagged"), "opted-out": lookUpOf(optedOutAddress),
			"host-limit": lookUpOf("Busy host 3"), "banned": lookUpOf("Banning"), "locked": lookUpOf("Locked"),
		},
		&census: {"names": lookUpOf("zombie vip"), "farms": "?view=reasons&reason=farm", "census": "?view=status"},
	}
	devices := map[string][2]int64{"desktop": {1280, 1400}, "sideways": {844, 1000}, "phone": {360, 1800}}
	b := takeWindow(t, small)
	b.must(os.MkdirAll(dir, 0o755))
	for l, queries := range views {
		b.publish(l.snapshot(), o)
		for _, look := range []string{"en light", "en dark", "ru light", "ru dark"} {
			language, scheme, _ := strings.Cut(look, " ")
			b.prefer(language, scheme)
			b.open("")
			for view, query := range queries {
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
}
