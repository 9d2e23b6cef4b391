package publish

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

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
	const notNewer, unknown, fortnight = "is not newer", "is not known to descend", 14 * 24
	usual, misdated := crawl{sequence: 5, hour: 4, listed: 20}, crawl{sequence: 5, hour: nextYear, listed: 20}
	for name, c := range map[string]struct {
		ours, published  crawl // published is usual, unless it is given
		refusal, warning string
	}{
		"the next crawl":         {ours: crawl{sequence: 6, hour: 6, listed: 20}},
		"all but one are silent": {ours: crawl{sequence: 6, hour: 6, listed: 1, silent: 19}},
		"half are not asked":     {ours: crawl{sequence: 6, hour: 6, listed: 1, unasked: 10, silent: 9}},
		"most are not asked":     {ours: crawl{sequence: 6, hour: 6, listed: 9, unasked: 11}, refusal: "11 of the 20"},
		"most are missing":       {ours: crawl{sequence: 6, hour: 6, listed: 9}, refusal: "11 of the 20"},
		"some of each":           {ours: crawl{sequence: 9, hour: 9, listed: 8, unasked: 6}, refusal: "12 of the 20"},
		"not asked for 13 days":  {ours: crawl{sequence: 6, hour: fortnight, listed: 1}, refusal: "19 of the 20"},
		"not asked for 14 days":  {ours: crawl{sequence: 6, hour: fortnight + 4, listed: 1, unasked: 19}},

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

func TestUnreadablePublishedSnapshotIsKept(t *testing.T) {
	published := crawl{sequence: 1, listed: 10}.files()
	for content, want := range map[string]string{
		`{"version": 1, "ser`: "damaged",
		"":                    "damaged",
		`{"version": 999}`:    "upgrade",
		strings.Replace(published[outdir.SnapshotName], "index.html", "../index.html", 1): "damaged",
	} {
		site := holding(t, published)
		site.Put(outdir.SnapshotName, content)
		expectGuard(t, site, third.files(), want)
	}

	site := holding(t, published)
	if err := os.Truncate(filepath.Join(site.Path, outdir.SnapshotName), snapshot.MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	expectGuard(t, site, third.files(), "larger than")
}

// Most of the list has been silent for forget_after, and is now forgotten all at once.
func TestForgottenServersAreNotUnasked(t *testing.T) {
	published := crawl{sequence: 5, hour: 4, listed: 20}.snapshot()
	for i := 1; i < 20; i++ {
		published.Servers[i].Reason, published.Servers[i].LastSeen = snapshot.ReasonGrace, noon.Add(-48*time.Hour)
	}
	site := holding(t, outFor(published, ""))
	run := func(ours crawl, status int) {
		cfg := setUp(holding(t, ours.files()), site)
		cfg.ForgetAfter = 48 * time.Hour
		expect(t, Run, cfg, status)
	}
	run(crawl{sequence: 6, hour: 5, listed: 1, unasked: 19}, 3)
	run(crawl{sequence: 6, hour: 5, listed: 1}, 0)
}

func TestAllTargetsAreJudgedByTheOneFurthestAhead(t *testing.T) {
	whole, smaller := crawl{sequence: 1, listed: 20}, crawl{sequence: 2, hour: 1, listed: 12, unasked: 8}
	smallest := crawl{sequence: 3, hour: 2, listed: 7, unasked: 13}
	out := holding(t, smallest.files())

	// A new target must not take the list either, or the next try would find it ahead.
	production, added := holding(t, whole.files()), holding(t, nil)
	expect(t, Run, setUp(out, added, production), 3, "2 of 2 targets")
	wantFiles(t, added, nil)

	expect(t, Run, setUp(out, production, holding(t, smaller.files())), 0)
	wantFiles(t, production, smallest.files())
}
