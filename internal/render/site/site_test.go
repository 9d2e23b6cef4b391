package site

import (
	"bytes"
	"compress/gzip"
	"image/png"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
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

func isData(name string) bool { return path.Ext(name) == ".gz" }

func gzipped(data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(data)
	w.Close()
	return packed.Bytes()
}

func unzipped(t testing.TB, data []byte) []byte {
	t.Helper()
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(r)
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}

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
	if index.Name != "index.html" {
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

func TestRenderLeavesTheSnapshotAlone(t *testing.T) {
	s := eventfulSnapshot()
	before, err := s.Encode()
	render(t, s, testOptions())
	after, errAfter := s.Encode()
	if err != nil || errAfter != nil || !bytes.Equal(before, after) {
		t.Errorf("the snapshot has changed (%v, %v)", err, errAfter)
	}
}

// Every file that changes costs each publish a write.
func TestFewFilesChangeBetweenCrawlsOfAnySize(t *testing.T) {
	const mostChanged, mostFiles = 10, 16
	empty := &snapshot.Snapshot{GeoCredit: smallSnapshot().GeoCredit}
	before, after := renderByName(t, empty, testOptions()), renderedCensus(t)
	changed := 0
	for name, data := range after {
		if before[name] == nil || bytes.Equal(data, before[name]) == isData(name) {
			t.Errorf("%s should be in both crawls, and change only if it is data", name)
		}
		if isData(name) {
			changed++
		}
	}
	if changed > mostChanged || len(after) > mostFiles || len(before) != len(after) {
		t.Errorf("%d of %d files changed, and the first crawl had %d", changed, len(after), len(before))
	}
}

// The snapshot's size limit then covers the page's data too.
func TestDataIsSmallerThanTheSnapshot(t *testing.T) {
	bare, escaped := smallSnapshot(), largeSnapshot(500, 500)
	bare.Servers = nil
	for i := range escaped.Servers {
		server := &escaped.Servers[i]
		server.Name += strings.Repeat("<\x01\u2028\"", 100)
		bare.Servers = append(bare.Servers, snapshot.Server{Address: server.Address, Listed: true, Reason: "ok"})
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

// The most that a first visit may fetch, compressed and with the page itself.
const (
	maxForFirstRows = 60_000
	// maxFetched is for a look-up, the Status view or the first screen of a reason.
	maxFetched = 300_000
)

// pageBytes returns the compressed size of what a browser needs before it can show anything.
func pageBytes(files map[string][]byte) (size int) {
	for name, data := range files {
		if slices.Contains([]string{".html", ".css", ".js", ".svg"}, path.Ext(name)) {
			size += len(gzipped(data))
		}
	}
	return size
}

func fullestHostFile(files map[string][]byte) (size int) {
	for index := range hostFiles {
		size = max(size, len(files[hostFileName(index)]))
	}
	return size
}

func TestFirstFilesStaySmall(t *testing.T) {
	// Every section is full, with names and evidence that are as long as they can be and do not repeat.
	hostile := newInventor(0)
	for _, reason := range codesOf(t, "Reason") {
		for range firstGroups + 1 {
			ip := hostile.host()
			for port := range firstOfGroup + 1 {
				server := hostile.answering(ip, 27015+port, snapshot.Reason(reason), "")
				for len(server.Name) < 250 {
					server.Name += hostile.word("abcdefghijklmnopqrstuvwxyz\x01")
				}
				server.Evidence = "It is " + server.Name
			}
		}
	}
	census := renderedCensus(t)
	for what, size := range map[string]int{
		"the worst look-up":        fullestHostFile(census),
		"the overview":             len(census[overviewName]),
		"an overview of long text": len(renderByName(t, hostile.snapshot, Options{})[overviewName]),
	} {
		t.Logf("%s: %d bytes, and %d of the page itself", what, size, pageBytes(census))
		if size+pageBytes(census) > maxFetched {
			t.Errorf("want at most %d in all", maxFetched)
		}
	}
}

func FuzzData(f *testing.F) {
	f.Add("Dust")
	f.Add("999.1.1.1 and 192.0.2.1")
	f.Add("\xff\n\"},\n</script>\u2028")
	f.Fuzz(func(t *testing.T, text string) {
		s := &snapshot.Snapshot{Sources: []snapshot.Source{{Name: text, Error: text}}}
		add(s, "192.0.2.1:27015", snapshot.ReasonOK, text).GameMode = text
		add(s, "192.0.2.1:27016", snapshot.ReasonOK, text).GameMode = strings.ToValidUTF8(text, "\xfe")
		signal := snapshot.Signal{Code: snapshot.SignalCode(text)}
		add(s, "192.0.2.2:27015", snapshot.Reason(text), text, signal).Listed = false
		for name, data := range renderByName(t, s, Options{}) {
			if !isData(name) {
				continue
			}
			data = unzipped(t, data)
			valid := jsontext.Value(data).IsValid(jsontext.AllowDuplicateNames(true))
			if !valid || name == listName && bytes.Count(data, []byte("\n")) != 2 {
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
	want := []string{
		"hl1master.steampowered.com:27011", "ms.tsarvar.com:27010",
		"https://example.org/a%20b/%22%5C%0A%20/servers.txt",
	}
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
			{"Chat (", ""},
			{"https://example.org/c", "https://example.org/c"},
			{"), or ", ""},
			{"a@example.org", "mailto:a@example.org"},
			{".", ""},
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
	for code, want := range map[string]string{
		"RU": "red", "PL": "red", "UA": "yellow", "DE": "yellow", "RO": "blue", "XK": "blue", "ZZ": "none",
	} {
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
