package publish

import (
	"slices"
	"testing"

	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/target/targettest"
)

func TestPull(t *testing.T) {
	of := func(c crawl) string { return c.files()[outdir.SnapshotName] }
	const none, down, damaged, future = "", "down", "{", `{"version": 2}`
	var (
		jumpedBack = of(crawl{sequence: 9, hour: -9, hosts: 5})
		jumpedOn   = of(crawl{sequence: 1, hour: 99, hosts: 5})
		stranger   = of(crawl{lineage: 7, sequence: 1, hour: 7, hosts: 5})
	)
	for name, c := range map[string]struct {
		local   string
		targets []string
		status  int
		want    string
		says    string
	}{
		"first run":                 {none, []string{none, none}, 0, none, "first run"},
		"nothing is published":      {of(first), []string{none}, 0, of(first), "first run"},
		"one absent, one down":      {none, []string{none, down}, 1, none, "not known to be a first run"},
		"one absent, one damaged":   {none, []string{none, damaged}, 1, none, "start over"},
		"a newer release's":         {none, []string{future}, 1, none, "upgrade"},
		"one down":                  {none, []string{down, of(first)}, 0, of(first), "warning"},
		"one damaged":               {none, []string{damaged, of(first)}, 0, of(first), "damaged"},
		"the newest":                {of(first), []string{of(second), of(third), none}, 0, of(third), "is behind"},
		"the clock jumped back":     {of(third), []string{jumpedBack, of(second)}, 0, jumpedBack, "pulled crawl 9"},
		"across lineages":           {none, []string{jumpedOn, stranger, of(third)}, 0, stranger, "pulled"},
		"the same":                  {of(first), []string{of(first)}, 0, of(first), "up to date"},
		"local is newer":            {of(third), []string{of(second)}, 0, of(third), "kept"},
		"local is a newer stranger": {stranger, []string{of(third)}, 0, stranger, "another history"},
		"local is a newer release":  {future, []string{of(third)}, 1, future, "upgrade"},
		"local is damaged":          {damaged, []string{of(third)}, 0, of(third), "snapshot.json.damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			with := func(snapshot string) *targettest.Directory {
				if snapshot == none {
					return holding(t, nil)
				}
				return holding(t, map[string]string{outdir.SnapshotName: snapshot})
			}
			var sites []targettest.Site
			for _, snapshot := range c.targets {
				if snapshot == down {
					sites = append(sites, broken(t))
				} else {
					sites = append(sites, with(snapshot))
				}
			}
			for range 2 {
				out := with(c.local)
				cfg := setUp(out, sites...)
				cfg.Force, cfg.DryRun = true, true
				expect(t, Pull, cfg, c.status)
				wantFiles(t, out, with(c.local).Files())

				cfg.DryRun = false
				expect(t, Pull, cfg, c.status, c.says)
				want := with(c.want).Files()
				if c.local == damaged {
					want[outdir.SnapshotName+".damaged"] = damaged
				}
				wantFiles(t, out, want)
				slices.Reverse(sites)
			}
		})
	}
}
