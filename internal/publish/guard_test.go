package publish

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/snapshot"
)

func TestGuard(t *testing.T) {
	usual := crawl{sequence: 5, hour: 4, hosts: 20}
	misdated := crawl{sequence: 5, hour: nextYear, hosts: 20}
	for name, c := range map[string]struct {
		ours, published crawl  // published is usual, unless it is given
		theirs          string // replaces the published snapshot
		refusal         string
		warning         string
	}{
		"the next crawl":               {ours: crawl{sequence: 6, hour: 6, hosts: 20}},
		"a collapse that crawl let by": {ours: crawl{sequence: 6, hour: 6, hosts: 1}},
		"a clock that jumped back":     {ours: crawl{sequence: 6, hour: -100, hosts: 20}},
		"the same sequence":            {ours: crawl{sequence: 5, hour: 6, hosts: 20}, refusal: "no later in sequence"},
		"a lower sequence, later":      {ours: crawl{sequence: 4, hour: 9, hosts: 20}, refusal: "no later in sequence"},
		"another lineage":              {ours: crawl{lineage: 6, sequence: 1, hour: 6, hosts: 10}, warning: "another history"},
		"another lineage, collapsed":   {ours: crawl{lineage: 6, sequence: 1, hour: 6, hosts: 9}, refusal: "from 20 answering hosts to 9"},
		"another lineage, older":       {ours: crawl{lineage: 1, sequence: 99, hour: 3, hosts: 20}, refusal: "is older"},

		"a fork, older":                    {ours: crawl{sequence: 8, forkedAfter: 4, hour: 3, hosts: 20}, refusal: "is older and does not descend"},
		"a fork, later and collapsed":      {ours: crawl{sequence: 8, forkedAfter: 4, hour: 9, hosts: 1}, refusal: "publish pull --force"},
		"a fork, days later and collapsed": {ours: crawl{sequence: 105, forkedAfter: 4, hour: 99, hosts: 1}, refusal: "to 1, and it does not descend"},
		"a fork, later and whole":          {ours: crawl{sequence: 8, forkedAfter: 4, hour: 9, hosts: 20}, warning: "does not descend"},

		"the oldest ancestor":             {ours: crawl{sequence: 105, hour: -100, hosts: 1}},
		"out of reach for days":           {ours: crawl{sequence: 106, hour: 29, hosts: 1}},
		"out of reach, and misdated":      {ours: crawl{sequence: 106, hour: 105, hosts: 20}, published: misdated},
		"many crawls in a day":            {ours: crawl{sequence: 106, hour: 9, hosts: 20}},
		"many crawls in a day, collapsed": {ours: crawl{sequence: 106, hour: 28, hosts: 1}, refusal: "not known to descend"},
		"many crawls, days ago":           {ours: crawl{sequence: 106, hour: -99, hosts: 20}, refusal: "is older"},

		"theirs has no ancestors":                    {ours: crawl{sequence: 6, hour: -100, hosts: 1}, published: crawl{sequence: 5, hour: 4, hosts: 20, noAncestors: true}},
		"no ancestors":                               {ours: crawl{sequence: 6, hour: 6, hosts: 20, noAncestors: true}},
		"no ancestors, older":                        {ours: crawl{sequence: 8, hour: 3, hosts: 20, noAncestors: true}, refusal: "is older and is not known to descend"},
		"no ancestors, collapsed":                    {ours: crawl{sequence: 8, hour: 99, hosts: 1, noAncestors: true}, refusal: "would collapse"},
		"no ancestors, and a clock that jumped back": {ours: crawl{sequence: 6, hour: 6, hosts: 20, noAncestors: true}, published: misdated},

		"a damaged published snapshot":    {ours: third, theirs: `{"version": 1, "ser`, refusal: "damaged"},
		"a newer release's is published":  {ours: third, theirs: `{"version": 2}`, refusal: "upgrade"},
		"a record that leaves the place":  {ours: third, theirs: strings.Replace(first.files()[outdir.SnapshotName], "lists/old.txt", "../old.txt", 1), refusal: "damaged"},
		"an oversized published snapshot": {ours: third, theirs: "oversized", refusal: "larger than"},
	} {
		t.Run(name, func(t *testing.T) {
			published := cmp.Or(c.published, usual)
			site := holding(t, published.files())
			if c.theirs != "" {
				site.Put(outdir.SnapshotName, c.theirs)
			}
			if c.theirs == "oversized" {
				if err := os.Truncate(filepath.Join(site.Path, outdir.SnapshotName), snapshot.MaxBytes+1); err != nil {
					t.Fatal(err)
				}
			}
			cfg := setUp(holding(t, c.ours.files()), site)
			if c.refusal != "" {
				expect(t, Run, cfg, 3, c.refusal, "--force")
				if data, _ := os.ReadFile(filepath.Join(site.Path, "assets/data.js")); string(data) != published.files()["assets/data.js"] {
					t.Error("a refused publish wrote a file")
				}
				cfg.Force = true
			}
			if said := expect(t, Run, cfg, 0, c.warning); c.refusal+c.warning == "" && strings.Contains(said, "warning") {
				t.Errorf("there is nothing to warn of:\n%s", said)
			}
			wantFiles(t, site, c.ours.files())
		})
	}
}
