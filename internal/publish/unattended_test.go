package publish

import (
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/dev/targettest"
	"github.com/rollcall-list/rollcall/internal/outdir"
)

// An unattendedJob runs publish pull && crawl && publish with three targets, and nobody looks at the outcome.
type unattendedJob struct {
	t     *testing.T
	out   *targettest.Directory
	sites []targettest.Site
	// seeds is how many servers the sources name.
	seeds int
}

// settings returns the job's settings, in which the targets that are down cannot be read.
func (j *unattendedJob) settings(down func() bool) *config.Config {
	sites := slices.Clone(j.sites)
	for i := range sites {
		if down() {
			sites[i] = broken(j.t)
		}
	}
	return setUp(j.out, sites...)
}

func (j *unattendedJob) run(clock time.Time, down func() bool) error {
	console := cli.Console{Stdout: io.Discard, Stderr: io.Discard}
	if err := Pull(j.t.Context(), j.settings(down), console); err != nil {
		return err
	}
	next := crawl{sequence: 1, listed: j.seeds, unasked: 60 - j.seeds}.snapshot()
	next.Lineage, next.GeneratedAt = clock, clock
	if previous, _ := outdir.ReadSnapshot(j.out.Path); previous != nil {
		next.Lineage, next.Sequence = previous.Lineage, previous.Sequence+1
		next.Ancestors = slices.Concat(previous.Ancestors, []time.Time{previous.GeneratedAt})
		// Few ancestors stand in for a target that has been down for long.
		next.Ancestors = next.Ancestors[max(len(next.Ancestors)-2, 0):]
	}
	for name, content := range outFor(next, "") {
		j.out.Put(name, content)
	}
	return Run(j.t.Context(), j.settings(down), console)
}

func TestUnattendedJobRecoversFromAnyRunOfFaults(t *testing.T) {
	const year = 365 * 24 * time.Hour
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		j := &unattendedJob{t: t, out: holding(t, nil), seeds: 60}
		j.sites = []targettest.Site{holding(t, nil), holding(t, nil), holding(t, nil)}
		for range 1 + random.IntN(10) {
			if random.IntN(2) == 0 {
				_ = os.Remove(filepath.Join(j.out.Path, outdir.SnapshotName))
			}
			clockError := []time.Duration{0, 0, year, -year, time.Hour}[random.IntN(5)]
			// After a run that reached all targets, the operator may take a third of the seeds out.
			if j.run(time.Now().Add(clockError), func() bool { return random.IntN(3) == 0 }) == nil {
				j.seeds -= j.seeds / 3
			}
		}

		if err := j.run(time.Now(), func() bool { return false }); err != nil {
			t.Fatalf("seed %d: the first run without a fault fails: %v", seed, err)
		}
		for _, site := range j.sites {
			wantFiles(t, site, j.out.Files())
		}
	}
}
