package publish

import (
	"context"
	"maps"
	"slices"
	"testing"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/dev/targettest"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/publish/target"
)

// A doomed store's site breaks during Apply.
type doomed struct {
	target.Store
	site            targettest.Site
	step            int
	landed, reached bool
}

func (d *doomed) Apply(ctx context.Context, files []outdir.File, stale []string) error {
	var names []string
	for _, file := range files {
		names = append(names, file.Name)
	}
	mend := d.site.Break(slices.Insert(names, len(names)-1, stale...), d.step, d.landed)
	defer func() { d.reached = mend() }()
	return d.Store.Apply(ctx, files, stale)
}

func (d *doomed) publish(t *testing.T, cfg *config.Config) error {
	e, err := readOutput(cfg.Out)
	if err != nil {
		t.Fatal(err)
	}
	run, err := newRun(cfg, cli.Console{Stdout: t.Output(), Stderr: t.Output()})
	if err != nil {
		t.Fatal(err)
	}
	run.visitAll(t.Context(), nil, func(ctx context.Context, v *visit, store target.Store) error {
		d.Store = store
		return run.send(ctx, e, v, d)
	})
	return run.visits[0].err
}

func TestInterruptedAtEveryStep(t *testing.T) {
	targettest.Isolate(t)
	targettest.Each(t, func(t *testing.T, newSite func() targettest.Site) {
		for _, c := range []struct {
			old    map[string]string
			landed bool
			next   crawl // the same out/ again, or a new crawl
		}{
			{old: first.files(), next: second},
			{old: first.files(), landed: true, next: third},
			{landed: true, next: third},
		} {
			steps := 0
			for interrupt(t, &doomed{site: newSite(), step: steps, landed: c.landed}, c.old, c.next) {
				steps++
			}
			if steps < 3 {
				t.Errorf("only %d steps were interrupted", steps)
			}
		}
	})
}

// interrupt publishes the second crawl over old, and reports whether the doomed step was reached.
func interrupt(t *testing.T, d *doomed, old map[string]string, next crawl) bool {
	if old != nil {
		expect(t, Run, setUp(holding(t, old), d.site), 0)
	}
	fresh := second.files()
	err := d.publish(t, setUp(holding(t, fresh), d.site))

	got := d.site.Files()
	delete(got, ".nojekyll")
	for name, content := range got {
		if content == "" || content != old[name] && content != fresh[name] {
			t.Errorf("step %d: %s is neither old nor new: %q", d.step, name, content)
		}
	}
	for name := range old {
		if got[name] == "" && fresh[name] != "" {
			t.Errorf("step %d: %s is gone", d.step, name)
		}
	}
	if (err == nil || got[outdir.SnapshotName] == fresh[outdir.SnapshotName]) && !maps.Equal(got, fresh) {
		t.Errorf("step %d: success or the new snapshot came before the rest (error: %v)", d.step, err)
	}
	if err != nil && (!d.reached || cli.Status(err) != cli.StatusFailed) {
		t.Errorf("step %d: %v", d.step, err)
	}

	expect(t, Run, setUp(holding(t, next.files()), d.site), 0)
	wantFiles(t, d.site, next.files())
	return d.reached
}

func TestFailureIsNeverAFirstRun(t *testing.T) {
	targettest.Isolate(t)
	targettest.Each(t, func(t *testing.T, newSite func() targettest.Site) {
		site := newSite()
		expect(t, Run, setUp(holding(t, first.files()), site), 0)
		for step, reached := 0, true; reached; step++ {
			out := holding(t, nil)
			mend := site.Break([]string{outdir.SnapshotName}, step, false)
			err := Pull(t.Context(), setUp(out, site), cli.Console{Stdout: t.Output(), Stderr: t.Output()})
			reached = mend()
			pulled := out.Files()[outdir.SnapshotName] == first.files()[outdir.SnapshotName]
			if pulled != (err == nil) || pulled == reached {
				t.Errorf("step %d: broken %v, pulled %v, error %v", step, reached, pulled, err)
			}
		}
	})
}
