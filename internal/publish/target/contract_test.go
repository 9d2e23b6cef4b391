package target_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/dev/targettest"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/publish/target"
)

// version returns a set of files whose content names the version.
func version(name string) []outdir.File {
	var files []outdir.File
	names := []string{"servers.txt", "assets/a b+é.css", "lists/eu.json", outdir.XashName, outdir.SnapshotName}
	for _, file := range names {
		files = append(files, outdir.File{Name: file, Data: []byte(name + " of " + file + "\r\n\x00")})
	}
	return files
}

func contents(files []outdir.File) map[string]string {
	byName := map[string]string{}
	for _, file := range files {
		byName[file.Name] = string(file.Data)
	}
	return byName
}

// A visit is a store that has read the snapshot and compared files.
type visit struct {
	target.Store
	snapshot string
	states   map[string]target.State
	warnings []error
}

func tryVisit(t *testing.T, to config.Target, files []outdir.File) (*visit, error) {
	v := &visit{}
	warn := func(err error) { v.warnings = append(v.warnings, err) }
	var err error
	if v.Store, err = target.Open(t.Context(), to, warn); err != nil {
		return nil, err
	}
	t.Cleanup(v.Close)
	raw, err := v.Snapshot(t.Context(), nil)
	if err != nil && !errors.Is(err, target.ErrAbsent) {
		return nil, err
	}
	v.snapshot = string(raw)
	v.states, err = v.Compare(t.Context(), files)
	return v, err
}

func mustVisit(t *testing.T, to config.Target, files []outdir.File) *visit {
	t.Helper()
	v, err := tryVisit(t, to, files)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func apply(t *testing.T, to config.Target, files []outdir.File, stale ...string) *visit {
	t.Helper()
	v := mustVisit(t, to, files)
	if err := v.Apply(t.Context(), files, stale); err != nil {
		t.Fatal(err)
	}
	return v
}

func wantFiles(t *testing.T, site targettest.Site, want map[string]string) {
	t.Helper()
	if diff := cmp.Diff(want, site.Files()); diff != "" {
		t.Errorf("the site's files (-want +got):\n%s", diff)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

func TestContract(t *testing.T) {
	targettest.Isolate(t)
	rules := map[string]func(*testing.T, targettest.Site){
		"an empty site is absent and stays empty": emptySite,
		"what is applied reads back":              readsBack,
		"a likely snapshot is only a hint":        likelySnapshot,
		"an empty change changes nothing":         emptyChange,
		"an empty file is a file":                 emptyFile,
		"the stored file itself is compared":      comparesContent,
		"only stale names are removed":            removesOnlyStale,
		"the slower publisher changes nothing":    slowerLoses,
		"a cancelled change changes nothing":      cancelled,
	}
	targettest.Each(t, func(t *testing.T, newSite func() targettest.Site) {
		for name, rule := range rules {
			site := newSite()
			t.Run(name, func(t *testing.T) { rule(t, site) })
		}
	})
}

func emptySite(t *testing.T, site targettest.Site) {
	v := mustVisit(t, site.Target(), version("one"))
	if _, err := v.Snapshot(t.Context(), nil); !errors.Is(err, target.ErrAbsent) {
		t.Errorf("got %v, want ErrAbsent", err)
	}
	for name, state := range v.states {
		if state != target.Missing {
			t.Errorf("%s has state %v, want Missing", name, state)
		}
	}
	wantFiles(t, site, map[string]string{})
}

func readsBack(t *testing.T, site targettest.Site) {
	for _, files := range [][]outdir.File{version("one"), version("two")} {
		apply(t, site.Target(), files)
		wantFiles(t, site, contents(files))
		v := mustVisit(t, site.Target(), files)
		if want := contents(files)[outdir.SnapshotName]; v.snapshot != want {
			t.Errorf("got snapshot %q, want %q", v.snapshot, want)
		}
		for name, state := range v.states {
			if state != target.Same {
				t.Errorf("%s has state %v, want Same", name, state)
			}
		}
	}
}

func likelySnapshot(t *testing.T, site targettest.Site) {
	v, stored := mustVisit(t, site.Target(), nil), contents(version("one"))[outdir.SnapshotName]
	if _, err := v.Snapshot(t.Context(), []byte(stored)); !errors.Is(err, target.ErrAbsent) {
		t.Errorf("got %v, want ErrAbsent", err)
	}
	apply(t, site.Target(), version("one"))
	for _, likely := range []string{stored, "another"} {
		got, err := mustVisit(t, site.Target(), nil).Snapshot(t.Context(), []byte(likely))
		if err != nil || string(got) != stored {
			t.Errorf("expecting %q gave %q, %v", likely, got, err)
		}
	}
}

func emptyChange(t *testing.T, site targettest.Site) {
	apply(t, site.Target(), version("one"))
	apply(t, site.Target(), nil)
	wantFiles(t, site, contents(version("one")))
}

func emptyFile(t *testing.T, site targettest.Site) {
	files := version("one")
	apply(t, site.Target(), files)
	files[slices.IndexFunc(files, func(f outdir.File) bool { return f.Name == outdir.XashName })].Data = nil
	if state := apply(t, site.Target(), files).states[outdir.XashName]; state != target.Different {
		t.Errorf("before it is emptied, it has state %v", state)
	}
	wantFiles(t, site, contents(files))
	if state := mustVisit(t, site.Target(), files).states[outdir.XashName]; state != target.Same {
		t.Errorf("afterwards, it has state %v", state)
	}
}

func comparesContent(t *testing.T, site targettest.Site) {
	apply(t, site.Target(), version("one"))
	for name, state := range mustVisit(t, site.Target(), version("two")).states {
		if state != target.Different {
			t.Errorf("%s, with other content of the same size, has state %v", name, state)
		}
	}
	site.Put("servers.txt", "edited")
	if state := mustVisit(t, site.Target(), version("one")).states["servers.txt"]; state != target.Different {
		t.Errorf("an edited file has state %v", state)
	}
}

func removesOnlyStale(t *testing.T, site targettest.Site) {
	want := map[string]string{"CNAME": "example.org", "lists/theirs.txt": "theirs"}
	for name, content := range want {
		site.Put(name, content)
	}
	site.Put("lists/old.txt", "ours")
	apply(t, site.Target(), version("one"), "lists/old.txt", "lists/gone-already.txt")
	maps.Copy(want, contents(version("one")))
	wantFiles(t, site, want)
}

func slowerLoses(t *testing.T, site targettest.Site) {
	// First on an empty site, then over a published snapshot.
	for _, winner := range []string{"one", "two"} {
		slower := mustVisit(t, site.Target(), version("late"))
		apply(t, site.Target(), version(winner))
		err := slower.Apply(t.Context(), version("late"), []string{"lists/eu.json"})
		if !errors.Is(err, target.ErrConflict) {
			t.Errorf("got %v, want ErrConflict", err)
		}
		wantFiles(t, site, contents(version(winner)))
	}
}

func cancelled(t *testing.T, site targettest.Site) {
	apply(t, site.Target(), version("one"))
	v := mustVisit(t, site.Target(), version("two"))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := v.Apply(ctx, version("two"), nil); err == nil {
		t.Error("a cancelled change succeeded")
	}
	wantFiles(t, site, contents(version("one")))
}

func TestDirectoryTakesOnePublisherAtATime(t *testing.T) {
	site := targettest.NewDirectory(t)
	v := mustVisit(t, site.Target(), version("one"))
	unlock, err := outdir.Lock(site.Path)
	if err != nil {
		t.Fatal(err)
	}
	defer unlock()
	wantError(t, v.Apply(t.Context(), version("one"), nil), "in use by another")
	wantFiles(t, site, map[string]string{})
}
