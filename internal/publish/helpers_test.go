package publish

import (
	"context"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/dev/targettest"
	"github.com/rollcall-list/rollcall/internal/nextclient"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/render"
	"github.com/rollcall-list/rollcall/snapshot"
)

var noon = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)

// nextYear is a crawl's hour that lies in the future.
var nextYear = int(time.Since(noon).Hours()) + 365*24

// A crawl describes what one crawl wrote. Its lineage and its time are hours after noon.
type crawl struct {
	lineage, sequence, hour int
	// listed servers come first, at 192.0.2.1 and on. The unasked ones follow, and then the silent ones.
	listed, unasked, silent int
	list                    string // the name of a filtered list, if any
	// Ancestor n was made n-1 hours after noon. Those after forkedAfter, if that is set, were made on another machine.
	forkedAfter int
	// noAncestors makes a snapshot as the first release wrote it.
	noAncestors bool
	problem     snapshot.ProblemCode
}

func (c crawl) snapshot() *snapshot.Snapshot {
	s := &snapshot.Snapshot{
		Version:     snapshot.Version,
		Revision:    snapshot.Revision,
		Lineage:     noon.Add(time.Duration(c.lineage) * time.Hour),
		GeneratedAt: noon.Add(time.Duration(c.hour) * time.Hour),
		Sequence:    c.sequence,
	}
	for n := max(c.sequence-100, 1); n < c.sequence && !c.noAncestors; n++ {
		at := noon.Add(time.Duration(n-1) * time.Hour)
		if c.forkedAfter > 0 && n > c.forkedAfter {
			at = at.Add(time.Minute)
		}
		s.Ancestors = append(s.Ancestors, at)
	}
	if c.problem != "" {
		s.Problems = []snapshot.Problem{{Code: c.problem, Since: noon, Message: "Mend it.\n::error::forged"}}
	}
	for i := range c.listed + c.unasked + c.silent {
		server := snapshot.Server{Address: addressOf(i), Reason: snapshot.ReasonSilent}
		switch {
		case i < c.listed:
			server.Listed, server.Reason, server.Country, server.GameMode = true, snapshot.ReasonOK, "DE", "Zombie"
		case i < c.listed+c.unasked:
			server.Reason = snapshot.ReasonNotAsked
		}
		s.Servers = append(s.Servers, server)
	}
	stranger := snapshot.Server{Address: netip.MustParseAddrPort("198.51.100.1:27015"), Reason: snapshot.ReasonSilent}
	s.Servers = append(s.Servers, stranger)
	return s
}

func addressOf(i int) netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{192, 0, 2, byte(i + 1)}), 27015)
}

// An edit changes the files of a crawl.
type edit func(files map[string]string)

// files returns the crawl's out/. Each edit is made before the snapshot records the files.
func (c crawl) files(edits ...edit) map[string]string { return outFor(c.snapshot(), c.list, edits...) }

func outFor(s *snapshot.Snapshot, list string, edits ...edit) map[string]string {
	entries := render.Filter(s, config.List{})
	files := map[string]string{
		"assets/data.js":  fmt.Sprint("data of ", describe(s), len(entries)),
		outdir.XashName:   "# The best servers\n\ngs 192.0.2.1:27015\n",
		"index.html":      "the page",
		"page/icon-1.svg": "the icon",
		outdir.TextName:   string(nextclient.Text(entries)),
		outdir.JSONName:   string(nextclient.JSON(entries)),
	}
	if list != "" {
		files["lists/"+list+".txt"] = string(nextclient.Text(entries[:1]))
	}
	for _, edit := range edits {
		edit(files)
	}
	var rendered []outdir.File
	for _, name := range slices.Sorted(maps.Keys(files)) {
		rendered = append(rendered, outdir.File{Name: name, Data: []byte(files[name])})
	}
	sealed, err := outdir.Seal(s, rendered)
	if err != nil {
		panic(err)
	}
	for _, file := range sealed {
		files[file.Name] = string(file.Data)
	}
	return files
}

func encode(s *snapshot.Snapshot) string {
	data, err := s.Encode()
	if err != nil {
		panic(err)
	}
	return string(data)
}

// holding returns a new directory with these files.
func holding(t *testing.T, files map[string]string) *targettest.Directory {
	dir := targettest.NewDirectory(t)
	for name, content := range files {
		dir.Put(name, content)
	}
	return dir
}

// setUp returns the settings for publishing out to sites.
func setUp(out *targettest.Directory, sites ...targettest.Site) *config.Config {
	cfg := config.Default()
	cfg.Out = out.Path
	for _, site := range sites {
		cfg.Targets = append(cfg.Targets, site.Target())
	}
	return cfg
}

type command func(context.Context, *config.Config, cli.Console) error

// expect runs a command, and checks its exit status and that its output and error hold every part.
func expect(t *testing.T, run command, cfg *config.Config, status int, parts ...string) (said string) {
	t.Helper()
	var output strings.Builder
	got := 0
	if err := run(t.Context(), cfg, cli.Console{Program: "publish", Stdout: &output, Stderr: &output}); err != nil {
		got = cli.Status(err)
		output.WriteString(err.Error())
	}
	if got != status {
		t.Fatalf("got status %d, want %d:\n%s", got, status, &output)
	}
	for _, part := range parts {
		if !strings.Contains(output.String(), part) {
			t.Errorf("%q is missing from:\n%s", part, &output)
		}
	}
	return output.String()
}

// wantFiles checks all that a site holds, apart from what its host needs.
func wantFiles(t *testing.T, site targettest.Site, want map[string]string) {
	t.Helper()
	got := site.Files()
	delete(got, ".nojekyll")
	if len(want)+len(got) == 0 {
		return
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the files (-want +got):\n%s", diff)
	}
}

// broken returns a target that cannot be read: its snapshot is a directory.
func broken(t *testing.T) targettest.Site {
	dir := targettest.NewDirectory(t)
	if err := os.MkdirAll(filepath.Join(dir.Path, outdir.SnapshotName), 0o755); err != nil {
		t.Fatal(err)
	}
	return dir
}
