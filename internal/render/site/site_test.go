package site

import (
	"bytes"
	"fmt"
	"image/png"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/snapshot"
)

func render(t testing.TB, s *snapshot.Snapshot, o Options) []outdir.File {
	t.Helper()
	files, err := Render(s, o)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func renderByName(t testing.TB, s *snapshot.Snapshot, o Options) map[string][]byte {
	t.Helper()
	return byName(render(t, s, o))
}

func byName(files []outdir.File) map[string][]byte {
	named := map[string][]byte{}
	for _, file := range files {
		named[file.Name] = file.Data
	}
	return named
}

// censusFiles is shared, and must not be changed.
var censusFiles = sync.OnceValues(func() ([]outdir.File, error) { return Render(census(), testOptions()) })

func renderedCensus(t testing.TB) map[string][]byte {
	files, err := censusFiles()
	if err != nil {
		t.Fatal(err)
	}
	return byName(files)
}

func isData(name string) bool { return path.Ext(name) == ".json" }

func TestRenderIsPureAndSafeToUpload(t *testing.T) {
	s := eventfulSnapshot()
	s.Servers = append(s.Servers, largeSnapshot(100, 600).Servers...)
	files := render(t, s, testOptions())
	for range 5 {
		if !cmp.Equal(files, render(t, s, testOptions()), cmp.Comparer(bytes.Equal)) {
			t.Fatal("equal input gave different files")
		}
	}
	index := files[len(files)-1]
	if index.Name != "index.html" || len(files) > 12 {
		t.Errorf("got %d files that end with %s", len(files), index.Name)
	}
	for _, file := range files[:len(files)-1] {
		// Hosts hide names that start with a dot, and Jekyll those with an underscore.
		if !fs.ValidPath(file.Name) || regexp.MustCompile(`(^|/)[._]`).MatchString(file.Name) || len(file.Data) == 0 {
			t.Errorf("%s, of %d bytes, cannot be published", file.Name, len(file.Data))
		}
		if isData(file.Name) {
			continue
		}
		if !bytes.Contains(index.Data, []byte(`"`+file.Name+`"`)) {
			t.Errorf("index.html does not use %s", file.Name)
		}
		if !strings.Contains(file.Name, outdir.Digest(file.Data)[:8]) {
			t.Errorf("%s could be mistaken for another release's file", file.Name)
		}
	}
}

func TestOnlyTheDataChangesBetweenCrawls(t *testing.T) {
	before, after := renderByName(t, smallSnapshot(), testOptions()), renderByName(t, largeSnapshot(5, 9), testOptions())
	for name, data := range before {
		if changed := !bytes.Equal(data, after[name]); changed != isData(name) {
			t.Errorf("%s changed: %v", name, changed)
		}
	}
}

// The snapshot's size limit then covers the page's data too.
func TestDataIsSmallerThanTheSnapshot(t *testing.T) {
	bare, escaped := smallSnapshot(), largeSnapshot(500, 500)
	bare.Servers = nil
	for i := range escaped.Servers {
		escaped.Servers[i].Name += strings.Repeat("<\x01\u2028\"", 100)
		bare.Servers = append(bare.Servers, snapshot.Server{Address: escaped.Servers[i].Address, Listed: true, Reason: snapshot.ReasonOK})
	}
	for _, s := range []*snapshot.Snapshot{bare, escaped, smallSnapshot()} {
		whole, err := s.Encode()
		for name, data := range renderByName(t, s, Options{}) {
			if err != nil || isData(name) && len(data) > len(whole) {
				t.Errorf("%s has %d bytes for a snapshot of %d (%v)", name, len(data), len(whole), err)
			}
		}
	}
}

// A publish may have 100 files. The page leaves a quarter of them for the lists, however many reasons are large.
func TestFewFiles(t *testing.T) {
	v := newInventor(8000)
	v.listed(5500)
	for _, reason := range codesOf(t, "Reason") {
		for range 100 {
			v.answering(v.host(), 27015, snapshot.Reason(reason), "")
		}
	}
	for name, c := range map[string]struct{ got, most int }{
		"a small list":       {len(render(t, eventfulSnapshot(), testOptions())), 9},
		"the census":         {len(renderedCensus(t)), 60},
		"every reason large": {len(render(t, v.snapshot, testOptions())), 75},
	} {
		if c.got > c.most {
			t.Errorf("%s has %d files, want at most %d", name, c.got, c.most)
		}
	}
}

// maxFetched is what a look-up, or the first screen of a reason, may fetch.
const maxFetched = 300_000

func fullestHostFile(files map[string][]byte) (size int) {
	for index := range hostClasses {
		size = max(size, len(files[hostFileName(index)]))
	}
	return size
}

func TestFirstFilesStaySmall(t *testing.T) {
	// Dead addresses spread evenly, so the census's fullest file gets its share of 250,000.
	fullest := fullestHostFile(renderedCensus(t))
	v := newInventor(250_000 / hostClasses)
	v.dead(250_000 / hostClasses)
	share := encodeHosts(v.snapshot, 1)[0].Data
	if t.Logf("with 250,000 more dead addresses, the worst look-up has %d bytes", fullest+len(share)); fullest+len(share) > maxFetched {
		t.Errorf("that is more than %d", maxFetched)
	}

	// Every section has names and evidence that are as long as they can be, and that JSON makes six times longer.
	hostile := newInventor(0)
	for _, reason := range codesOf(t, "Reason") {
		for i := range 30 {
			long := fmt.Sprint(i) + strings.Repeat("\x01", 250)
			drop(hostile.answering(hostile.host(), 27015, snapshot.Reason(reason), "It is "+long), 1, 1).Name = long
		}
	}
	if size := len(renderByName(t, hostile.snapshot, Options{})[topicsName]); size > maxFetched {
		t.Errorf("%s has %d bytes", topicsName, size)
	}
}

func FuzzData(f *testing.F) {
	f.Add("Dust")
	f.Add("../changes")
	f.Add("\xff\n\"],\n</script>\u2028")
	f.Fuzz(func(t *testing.T, text string) {
		s := &snapshot.Snapshot{Sources: []snapshot.Source{{Name: text, Error: text}}}
		add(s, "192.0.2.1:27015", snapshot.ReasonOK, text).Map = text
		add(s, "192.0.2.2:27015", snapshot.Reason(text), text, snapshot.Signal{Code: snapshot.SignalCode(text)}).Listed = false
		add(s, "192.0.2.3:27015", snapshot.Reason(text), strings.Repeat("x", topicsBytes)).Listed = false
		add(s, "192.0.2.4:27015", snapshot.Reason(text), text).Listed = false
		for name, data := range renderByName(t, s, Options{}) {
			if !fs.ValidPath(name) || isData(name) && !jsontext.Value(data).IsValid() || name == listName && bytes.Count(data, []byte("\n")) != 1 {
				t.Fatalf("%s is %.2000q", name, data)
			}
		}
	})
}

func TestMasterServerVDF(t *testing.T) {
	vdf := MasterServerVDF("https://example.org/a b/\"\\\n%20/servers.txt")
	var addresses []string
	for _, match := range regexp.MustCompile(`(?m)"address"\s+"(.*)"$`).FindAllStringSubmatch(vdf, -1) {
		addresses = append(addresses, match[1])
	}
	want := []string{"hl1master.steampowered.com:27011", "ms.tsarvar.com:27010", "https://example.org/a%20b/%22%5C%0A%20/servers.txt"}
	if diff := cmp.Diff(want, addresses); diff != "" {
		t.Error(diff)
	}
	if !strings.Contains(vdf, "\"Selected\"\t\"2\"") || strings.Count(vdf, "{") != strings.Count(vdf, "}") {
		t.Errorf("it does not select the third master:\n%s", vdf)
	}
}

func TestLinkify(t *testing.T) {
	for text, want := range map[string][]span{
		" ":                          nil,
		"ops@example.org":            {{"ops@example.org", "mailto:ops@example.org"}},
		"mailto:ops@example.org":     {{"ops@example.org", "mailto:ops@example.org"}},
		"https://example.org/@a@b.c": {{"https://example.org/@a@b.c", "https://example.org/@a@b.c"}},
		"@ops on Telegram":           {{"@ops on Telegram", ""}},
		"javascript:alert(1)":        {{"javascript:alert(1)", ""}},
		"Chat (https://example.org/c), or a@example.org.": {
			{"Chat (", ""}, {"https://example.org/c", "https://example.org/c"}, {"), or ", ""}, {"a@example.org", "mailto:a@example.org"}, {".", ""},
		},
	} {
		if diff := cmp.Diff(want, linkify(text)); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}

func TestFlagsLieWhereThePageLooks(t *testing.T) {
	file, err := assets.Open("assets/flags/flags.png")
	if err != nil {
		t.Fatal(err)
	}
	sheet, err := png.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	// The colour near each flag's lower left corner.
	for code, want := range map[string]string{"RU": "red", "PL": "red", "UA": "yellow", "DE": "yellow", "RO": "blue", "XK": "blue", "ZZ": "none"} {
		r, g, b, a := sheet.At(int(code[1]-'A')*40+3, int(code[0]-'A')*30+26).RGBA()
		got := "red"
		switch {
		case a == 0:
			got = "none"
		case b > r:
			got = "blue"
		case g > r/2:
			got = "yellow"
		}
		if got != want {
			t.Errorf("%s is %s, want %s", code, got, want)
		}
	}
}

func BenchmarkRender(b *testing.B) {
	// In a list's first day, every server that answers is among the changes.
	firstDay := func() *snapshot.Snapshot {
		s := census()
		for i := range 21_600 {
			s.Servers[i].FirstSeen, s.Servers[i].Since = s.GeneratedAt, s.GeneratedAt
		}
		return s
	}
	for _, c := range []struct {
		name     string
		snapshot func() *snapshot.Snapshot
	}{
		{"census", census},
		{"census-first-day", firstDay},
		{"250000-dead", func() *snapshot.Snapshot { return largeSnapshot(7900, 257_900) }},
		{"200000-listed", func() *snapshot.Snapshot { return largeSnapshot(200_000, 200_000) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := c.snapshot()
			b.ReportAllocs()
			for b.Loop() {
				render(b, s, testOptions())
			}
		})
	}
}
