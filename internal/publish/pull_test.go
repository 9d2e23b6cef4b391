package publish

import (
	"maps"
	"slices"
	"testing"

	"github.com/rollcall-list/rollcall/internal/dev/targettest"
	"github.com/rollcall-list/rollcall/internal/outdir"
)

func TestPull(t *testing.T) {
	of := func(c crawl) string { return c.files()[outdir.SnapshotName] }
	const none, down, damaged, future = "", "down", "{", `{"version": 999}`
	var (
		jumpedBack = of(crawl{sequence: 9, hour: -9, listed: 5})
		jumpedOn   = of(crawl{sequence: 1, hour: nextYear, listed: 5})
		olderFork  = of(crawl{sequence: 6, forkedAfter: 2, hour: 1, listed: 1})
		laterFork  = of(crawl{sequence: 6, forkedAfter: 2, hour: 9, listed: 1})
		twin       = of(crawl{sequence: 3, hour: 9, listed: 1})
		olderBare  = of(crawl{sequence: 6, hour: 1, listed: 1, noAncestors: true})
		laterBare  = of(crawl{sequence: 6, hour: 9, listed: 1, noAncestors: true})
		stranger   = of(crawl{lineage: 7, sequence: 1, hour: 7, listed: 5})
		elder      = of(crawl{lineage: -7, sequence: 1, hour: -7, listed: 5})
	)
	for name, c := range map[string]struct {
		local   string
		targets []string
		status  int
		want    string
		says    string
	}{
		"first run":                {none, []string{none, none}, 0, none, "first run"},
		"nothing is published":     {of(first), []string{none}, 0, of(first), "first run"},
		"one absent, one down":     {none, []string{none, down}, 1, none, "not known to be a first run"},
		"one absent, one damaged":  {none, []string{none, damaged}, 1, none, "start over"},
		"a newer release's":        {none, []string{future}, 1, none, "upgrade"},
		"one down":                 {none, []string{down, of(first)}, 0, of(first), "warning"},
		"one damaged":              {none, []string{damaged, of(first)}, 0, of(first), "damaged"},
		"the newest":               {of(first), []string{of(second), of(third), none}, 0, of(third), "is behind"},
		"the clock jumped back":    {of(third), []string{jumpedBack, of(second)}, 0, jumpedBack, "pulled crawl 9"},
		"the highest sequence":     {none, []string{olderFork, of(third)}, 0, olderFork, "pulled crawl 6"},
		"an equal sequence":        {none, []string{twin, of(third)}, 0, twin, "pulled crawl 3"},
		"the lineage crawled last": {none, []string{jumpedOn, stranger, of(third)}, 0, stranger, "another history"},
		"the local lineage":        {of(first), []string{stranger, of(third)}, 0, of(third), "another history"},

		"the same":                   {of(first), []string{of(first)}, 0, of(first), "up to date"},
		"local is newer":             {of(third), []string{of(second)}, 0, of(third), "kept"},
		"local is a newer stranger":  {stranger, []string{of(third)}, 0, of(third), "snapshot.json.since-20260601-190000"},
		"the same, and one down":     {stranger, []string{of(third), down}, 3, stranger, "run publish pull --force"},
		"local is an older stranger": {elder, []string{of(third)}, 3, elder, "local:     5 servers, made "},
		"local is a newer release":   {future, []string{of(third)}, 1, future, "upgrade"},
		"local is damaged":           {damaged, []string{of(third)}, 0, of(third), "snapshot.json.damaged"},

		"local's clock jumped back":     {jumpedBack, []string{of(third)}, 0, jumpedBack, "kept"},
		"local is an older fork":        {olderFork, []string{of(third)}, 0, of(third), "giving up the local crawl 6"},
		"local is a later fork":         {laterFork, []string{of(third)}, 0, laterFork, "run publish pull --force"},
		"an older fork is published":    {of(third), []string{olderFork}, 0, olderFork, "giving up the local crawl 3"},
		"local has no ancestors, older": {olderBare, []string{of(third)}, 0, of(third), "giving up"},
		"local has no ancestors, later": {laterBare, []string{of(third)}, 0, laterBare, "not known to descend"},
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
				cfg.DryRun = true
				expect(t, Pull, cfg, c.status)
				wantFiles(t, out, with(c.local).Files())

				cfg.DryRun = false
				expect(t, Pull, cfg, c.status, c.says)
				want := with(c.want).Files()
				if c.local == damaged {
					want[outdir.SnapshotName+".damaged"] = damaged
				}
				if c.local == stranger && c.status == 0 {
					want[outdir.SnapshotName+".since-20260601-190000"] = stranger
				}
				wantFiles(t, out, want)
				slices.Reverse(sites)
			}
		})
	}
}

func TestForcedPullReplacesAnyLocalSnapshot(t *testing.T) {
	published := map[string]string{outdir.SnapshotName: second.files()[outdir.SnapshotName]}
	stranger := crawl{lineage: 7, sequence: 1, hour: 7}
	for _, local := range []string{encode(third.snapshot()), encode(stranger.snapshot()), `{"version": 999}`} {
		before := map[string]string{outdir.SnapshotName: local}
		out := holding(t, before)
		cfg := setUp(out, holding(t, published))
		cfg.Force, cfg.DryRun = true, true
		expect(t, Pull, cfg, 0, "would pull crawl 2")
		wantFiles(t, out, before)
		cfg.DryRun = false
		expect(t, Pull, cfg, 0, "pulled crawl 2")
		delete(before, outdir.SnapshotName)
		if maps.Copy(before, published); local == encode(stranger.snapshot()) {
			before[outdir.SnapshotName+".since-20260601-190000"] = local
		}
		wantFiles(t, out, before)
	}
}
