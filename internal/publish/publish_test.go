package publish

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/dev/targettest"
	"github.com/rollcall-list/rollcall/internal/outdir"
)

var (
	first  = crawl{sequence: 1, listed: 10, list: "old"}
	second = crawl{sequence: 2, hour: 1, listed: 11, list: "new"}
	third  = crawl{sequence: 3, hour: 2, listed: 12, list: "new"}
)

func TestLifeOfATarget(t *testing.T) {
	targettest.Isolate(t)
	targettest.Each(t, func(t *testing.T, newSite func() targettest.Site) {
		site, theirs := newSite(), map[string]string{"CNAME": "example.org", "lists/theirs.txt": "theirs"}
		with := func(files map[string]string) map[string]string {
			maps.Copy(files, theirs)
			return files
		}
		site.Put("CNAME", theirs["CNAME"])
		expect(t, Pull, setUp(holding(t, nil), site), 0, "first run")

		out := holding(t, first.files())
		out.Put("notes.txt", "not in the snapshot, so not published")
		expect(t, Run, setUp(out, site), 0, "published 10 servers")
		site.Put("lists/theirs.txt", theirs["lists/theirs.txt"])
		wantFiles(t, site, with(first.files()))
		if _, ok := site.Files()[".nojekyll"]; ok != strings.HasPrefix(site.Target().URL, "pages:") {
			t.Errorf("has .nojekyll: %v", ok)
		}
		expect(t, Run, setUp(out, site), 0, "up to date")

		site.Put(outdir.TextName, "defaced")
		expect(t, Run, setUp(out, site), 0, "1 file written")

		cfg := setUp(holding(t, second.files()), site)
		cfg.DryRun = true
		expect(t, Run, cfg, 0,
			"  write   servers.txt", "  remove  lists/old.txt\n  write   snapshot.json", "  skip    index.html")
		wantFiles(t, site, with(first.files()))
		cfg.DryRun = false
		expect(t, Run, cfg, 0, "1 removed")
		wantFiles(t, site, with(second.files()))

		expect(t, Run, setUp(out, site), 3, "is not newer")
		expect(t, Pull, setUp(out, site), 0, "pulled crawl 2")
		if out.Files()[outdir.SnapshotName] != second.files()[outdir.SnapshotName] {
			t.Error("pull did not give the published snapshot")
		}
		expect(t, Run, setUp(out, site), 1, "publish pull", "run crawl")
	})
}

func TestSomebodysFilesAreNotOverwritten(t *testing.T) {
	withVDF := func(files map[string]string) { files[outdir.VDFName], files[outdir.DetailsName] = "ours", "ours" }
	for _, name := range []string{outdir.PageName, outdir.TextName, outdir.JSONName, outdir.VDFName, outdir.DetailsName} {
		theirs := map[string]string{name: "kept by hand"}
		if name == outdir.VDFName || name == outdir.DetailsName {
			maps.Copy(theirs, crawl{sequence: 1, listed: 5}.files())
		}
		site := holding(t, theirs)
		cfg := setUp(holding(t, second.files(withVDF)), site)
		expect(t, Run, cfg, 3, "holds "+name+", which Rollcall did not publish")
		wantFiles(t, site, theirs)
		cfg.Force = true
		expect(t, Run, cfg, 0, "warning")
		wantFiles(t, site, second.files(withVDF))
	}

	// This one was left by a run that was interrupted.
	site := holding(t, crawl{sequence: 1, listed: 5}.files())
	site.Put(outdir.DetailsName, `{"generated_at":"2026-01-01T00:00:00Z","servers":[]}`)
	expect(t, Run, setUp(holding(t, second.files(withVDF)), site), 0)
}

func TestSomebodysSiteOnGhPagesKeepsItsCommits(t *testing.T) {
	targettest.Isolate(t)
	site := targettest.NewRemote(t)
	site.Put("CNAME", "example.org")
	site.Put("blog/first.html", "ours since 2009")
	cfg := setUp(holding(t, first.files()), site)
	expect(t, Run, cfg, 3, "commits that Rollcall did not make", "--force")
	cfg.Force = true
	expect(t, Run, cfg, 0, "forced")
}

func TestUnfitOutIsNeverSent(t *testing.T) {
	change := func(name, old, new string) edit {
		return func(files map[string]string) { files[name] = strings.Replace(files[name], old, new, 1) }
	}
	set := func(name, content string) edit {
		return func(files map[string]string) { files[name] = content }
	}
	drop := func(name string) edit {
		return func(files map[string]string) { delete(files, name) }
	}
	for name, c := range map[string]struct {
		// A fault made before the snapshot has the right digest, as a fault in crawl would.
		before, after edit
		want          string
	}{
		"no snapshot":       {after: drop("snapshot.json"), want: "run crawl first"},
		"cut snapshot":      {after: change("snapshot.json", "\n]}", ""), want: "damaged"},
		"newer snapshot":    {after: set("snapshot.json", `{"version": 999}`), want: "newer release"},
		"missing asset":     {after: drop("assets/data.js"), want: "data.js cannot be published: it is missing"},
		"edited page":       {after: set("index.html", "edited"), want: "does not match"},
		"half a crawl":      {after: set("servers.txt", second.files()["servers.txt"]), want: "does not match"},
		"a file twice":      {after: change("snapshot.json", "index.html", "servers.json"), want: "servers.json"},
		"unrecorded layout": {before: drop("servers.json"), want: "does not record both"},
	} {
		t.Run(name, func(t *testing.T) {
			files := first.files()
			if c.before != nil {
				files = first.files(c.before)
			} else {
				c.after(files)
			}
			site := holding(t, nil)
			cfg := setUp(holding(t, files), site)
			cfg.Force = true
			expect(t, Run, cfg, 1, c.want)
			wantFiles(t, site, nil)
		})
	}
}

func TestXashListMayBeEmpty(t *testing.T) {
	files, site := first.files(func(files map[string]string) { files[outdir.XashName] = "" }), holding(t, nil)
	expect(t, Run, setUp(holding(t, files), site), 0)
	wantFiles(t, site, files)
}

func TestTargetsAreIndependent(t *testing.T) {
	out, good, ahead, bad := holding(t, second.files()), holding(t, nil), holding(t, third.files()), broken(t)
	expect(t, Run, setUp(out, ahead, bad, good), 1,
		"2 of 3 targets failed", ahead.Path+": refused", bad.Target().URL+": ")
	wantFiles(t, good, second.files())
	expect(t, Run, setUp(out, good, ahead), 3, "1 of 2 targets failed")
}

func TestHangingTargetHasADeadline(t *testing.T) {
	targettest.Isolate(t)
	hanging, good := targettest.NewBucket(t, targettest.StandIn(t)), holding(t, nil)
	hanging.Intercept(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() })
	cfg := setUp(holding(t, first.files()), hanging, good)
	cfg.Targets[0].Timeout = 100 * time.Millisecond
	expect(t, Run, cfg, 1, "gave up after 100ms")
	wantFiles(t, good, first.files())
}

func TestWrongTargets(t *testing.T) {
	out, site := holding(t, first.files()), holding(t, nil)
	expect(t, Run, setUp(out), 2, "targets:")
	expect(t, Run, setUp(out, targettest.DirectoryAt(t, out.Path+"/lists/..")), 2, "the directory that crawl writes")
	expect(t, Run, setUp(out, slices.Repeat([]targettest.Site{site}, maxTargets+1)...), 2, "the limit is 20")
	if said := expect(t, Run, setUp(out, site, site), 0); strings.Count(said, "\n") != 1 {
		t.Errorf("a repeated target was visited twice:\n%s", said)
	}
	for _, url := range []string{
		"", "s3://", "s3:bucket", "S3://bucket", "s3://key:secret@bucket", "s3://bucket/a//b", "s3://bucket/../b",
		"gs://bucket", "~/www", "https://me:secret@example.org/r.git", "git@example.org:me/r.git",
		"pages:", "pages:--upload-pack=x", "pages:origin#a b", "pages:origin#a:b",
	} {
		cfg := setUp(out)
		cfg.Targets = append(cfg.Targets, config.Target{URL: url})
		if said := expect(t, Run, cfg, 2); strings.Contains(said, "secret") {
			t.Errorf("a secret shows in %s", said)
		}
	}
}

func TestRemotesTokenNeverShows(t *testing.T) {
	targettest.Isolate(t)
	echo := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "no entry for "+r.URL.Query().Get("token"), http.StatusForbidden)
	})
	targettest.Git(t, "", "init", "--quiet", "--template=")
	targettest.Git(t, "", "remote", "add", "named", echo+"/r.git?token=SECRET")
	for url, status := range map[string]int{
		"pages:" + echo + "/r.git?token=SECRET":            1,
		"pages:" + echo + "/r.git?v=S&token=%53ECRET#list": 1,
		"pages:named":                                               1,
		"pages:r.git?token=SECRET":                                  1,
		"pages:./r.git?SECRET":                                      1,
		"pages:file:///no/such/r.git?token=SECRET":                  1,
		"pages:" + echo + "/r.git#gh-pages?token=SECRET":            2,
		"pages:" + strings.Replace(echo, "//", "//me:a#SECRET@", 1): 2,
		"page:r.git?token=SECRET":                                   2,
	} {
		for _, run := range []command{Run, Pull} {
			cfg := setUp(holding(t, first.files()))
			cfg.Targets = []config.Target{{URL: url}}
			if said := expect(t, run, cfg, status); strings.Contains(said, "ECRET") {
				t.Errorf("%s shows its token: %s", url, said)
			}
		}
	}
}

func TestOutInUse(t *testing.T) {
	out := holding(t, first.files())
	unlock, err := outdir.Lock(out.Path)
	if err != nil {
		t.Fatal(err)
	}
	defer unlock()
	cfg := setUp(out, holding(t, second.files()))
	expect(t, Run, cfg, 1, "in use")
	expect(t, Pull, cfg, 1, "in use")
}

func TestChooseKeepsSettings(t *testing.T) {
	configured := []config.Target{
		{URL: "s3://bucket/cs/", Region: "auto"}, {URL: "pages:origin", PublicURL: "https://example.org"}, {URL: "www"},
	}
	got, err := Choose([]string{"pages:origin#gh-pages", "s3://bucket/cs", "s3://bucket"}, nil, configured)
	if want := []config.Target{configured[1], configured[0], {URL: "s3://bucket"}}; !slices.Equal(got, want) {
		t.Errorf("got %#v, %v", got, err)
	}
}

func FuzzPlace(f *testing.F) {
	for _, url := range []string{"s3://bucket/a/b/", "pages:https://me:key@example.org/r.git#a/b.c", `C:\www`, "www"} {
		f.Add(url)
	}
	f.Fuzz(func(t *testing.T, url string) {
		place, err := config.Target{URL: url}.Place()
		if err != nil {
			return
		}
		isEmpty := func(s string) bool { return s == "" }
		kinds := slices.DeleteFunc([]string{place.Dir, place.Bucket, place.Remote}, isEmpty)
		if len(kinds) != 1 || strings.HasPrefix(place.Remote, "-") || strings.ContainsAny(place.Branch, ":*+ \n") ||
			strings.Contains("/"+place.Prefix, "/../") {
			t.Errorf("%q gives %#v", url, place)
		}
	})
}
