package publish

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rollcall-list/rollcall/internal/dev/targettest"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/snapshot"
)

// expectGuard publishes ours over what a site holds. If a refusal is expected, it then forces the publish.
func expectGuard(t *testing.T, site *targettest.Directory, ours map[string]string, refusal ...string) (said string) {
	t.Helper()
	cfg := setUp(holding(t, ours), site)
	if len(refusal) > 0 {
		before := site.Files()["assets/data.js"]
		expect(t, Run, cfg, 3, append(refusal, "--force")...)
		if site.Files()["assets/data.js"] != before {
			t.Error("a refused publish wrote a file")
		}
		cfg.Force = true
	}
	said = expect(t, Run, cfg, 0)
	wantFiles(t, site, ours)
	return said
}

func TestGuard(t *testing.T) {
	const notNewer, unknown = "is not newer", "is not known to descend"
	usual, misdated := crawl{sequence: 5, hour: 4, listed: 20}, crawl{sequence: 5, hour: nextYear, listed: 20}
	for name, c := range map[string]struct {
		ours, published  crawl // published is usual, unless it is given
		refusal, warning string
	}{
		"the next crawl":           {ours: crawl{sequence: 6, hour: 6, listed: 20}},
		"all but one are silent":   {ours: crawl{sequence: 6, hour: 6, listed: 1, silent: 19}},
		"most have left the seeds": {ours: crawl{sequence: 6, hour: 6, listed: 1, unasked: 19}},

		"another lineage":         {ours: crawl{lineage: 6, sequence: 1, hour: 6, listed: 20}, refusal: "lineage"},
		"another lineage, longer": {ours: crawl{lineage: -9, sequence: 99, hour: 9, listed: 30}, refusal: "lineage"},

		"the same sequence":       {ours: crawl{sequence: 5, hour: 6, listed: 20}, refusal: notNewer},
		"a lower sequence, later": {ours: crawl{sequence: 4, hour: 9, listed: 20}, refusal: notNewer},
		"a fork, older":           {ours: crawl{sequence: 8, forkedAfter: 4, hour: 3, listed: 20}, refusal: notNewer},
		"a fork, later":           {ours: crawl{sequence: 8, forkedAfter: 4, hour: 9, listed: 20}, warning: unknown},
		"out of reach for long":   {ours: crawl{sequence: 200, hour: 199, listed: 20}, warning: unknown},

		"our clock is behind": {ours: crawl{sequence: 6, hour: -100, listed: 20}},
		"its clock was ahead": {ours: crawl{sequence: 200, hour: 9, listed: 20}, published: misdated, warning: unknown},
	} {
		t.Run(name, func(t *testing.T) {
			site := holding(t, cmp.Or(c.published, usual).files())
			if c.refusal != "" {
				expectGuard(t, site, c.ours.files(), c.refusal, "published: 20 servers", "To keep the local list")
				return
			}
			said := expectGuard(t, site, c.ours.files())
			if !strings.Contains(said, c.warning) || strings.Contains(said, "warning") != (c.warning != "") {
				t.Errorf("want the warning %q:\n%s", c.warning, said)
			}
		})
	}
}

func TestAnUnreadableSnapshotIsReplacedOnlyByItsOwnHistory(t *testing.T) {
	const cut, newer = `{"version": 1, "ser`, `{"version": 999}`
	published, stranger := second.files(), crawl{lineage: 7, sequence: 9, hour: 16, listed: 5}
	for name, c := range map[string]struct {
		content  string
		noStatus bool
		ours     crawl
		refusal  []string
	}{
		"empty":                    {ours: third},
		"empty, with no status":    {ours: third, noStatus: true},
		"empty, another history":   {ours: stranger, refusal: []string{"damaged"}},
		"cut":                      {content: cut, ours: third},
		"cut, with no status":      {content: cut, ours: third, noStatus: true, refusal: []string{"damaged"}},
		"cut, and ours is behind":  {content: cut, ours: first, refusal: []string{"damaged"}},
		"a newer release's":        {content: newer, ours: third, refusal: []string{"upgrade"}},
		"a name outside the place": {content: strings.Replace(published[outdir.SnapshotName], "index.html", "../index.html", 1), ours: stranger, refusal: []string{"damaged"}},
	} {
		t.Run(name, func(t *testing.T) {
			files := maps.Clone(published)
			if files[outdir.SnapshotName] = c.content; c.noStatus {
				delete(files, outdir.StatusName)
			}
			for name := range files {
				// Without the snapshot, nothing records which files have become stale.
				if _, kept := c.ours.files()[name]; !kept {
					delete(files, name)
				}
			}
			site := holding(t, files)
			expect(t, Pull, setUp(holding(t, c.ours.files()), site), min(len(c.refusal), 1))
			expectGuard(t, site, c.ours.files(), c.refusal...)
		})
	}
	site := holding(t, map[string]string{outdir.SnapshotName: ""})
	if err := os.Truncate(filepath.Join(site.Path, outdir.SnapshotName), snapshot.MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	expectGuard(t, site, third.files(), "larger than")
}

func TestAnEmptySnapshotIsMendedAtEveryKindOfTarget(t *testing.T) {
	targettest.Isolate(t)
	targettest.Each(t, func(t *testing.T, newSite func() targettest.Site) {
		site := newSite()
		expect(t, Run, setUp(holding(t, third.files()), site), 0)
		site.Put(outdir.SnapshotName, "")
		expect(t, Run, setUp(holding(t, crawl{lineage: 7, sequence: 9, hour: 16, listed: 5}.files()), site), 3, "damaged")
		expect(t, Run, setUp(holding(t, third.files()), site), 0, "replacing the published snapshot")
		wantFiles(t, site, third.files())
	})
}
