package site

import (
	"bytes"
	"compress/gzip"
	"image/png"
	"io"
	"io/fs"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/pipeline"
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
	s := verdicts.snapshot()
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
	s := editable(eventful.snapshot())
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
	empty := &snapshot.Snapshot{GeoCredit: small.snapshot().GeoCredit}
	before, after := renderByName(t, empty, testOptions()), census.files()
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

// This way the snapshot's size limit also bounds the page's data.
func TestDataIsSmallerThanTheSnapshot(t *testing.T) {
	w := crowdSim(500)
	for _, server := range w.Servers {
		server.Name += strings.Repeat("<\x01\u2028\"", 30)
	}
	// A pin that never answered has the smallest entry of all listed servers.
	pins := smallSim(recently)
	for i := range 500 {
		pin := pins.addRandom(scatteredIP(i), 27015, 0)
		pin.Down.Store(true)
		pins.override(pin, pipeline.Override{Pin: true})
	}
	for _, s := range []*snapshot.Snapshot{pins.crawl(0), w.crawl(0), small.snapshot()} {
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
	w, reasons := newSim(recently), codesOf(t, "Reason")
	for host := range len(reasons) * (firstGroups + 1) {
		for port := range firstOfGroup + 1 {
			server := w.addRandom(scatteredIP(host), 27015+port, 0)
			for len(server.Name) < 245 {
				server.Name += w.word("abcdefghijklmnopqrstuvwxyz\x01")
			}
		}
	}
	long, hosts := w.crawl(48), map[netip.Addr]int{}
	long.GeneratedAt = recently
	for i := range long.Servers {
		server, ip := &long.Servers[i], long.Servers[i].Address.Addr()
		if hosts[ip] == 0 {
			hosts[ip] = len(hosts) + 1
		}
		server.Reason, server.Evidence = snapshot.Reason(reasons[hosts[ip]%len(reasons)]), "It is "+server.Name
	}
	census := census.files()
	for what, size := range map[string]int{
		"the worst look-up":        fullestHostFile(census),
		"the overview":             len(census[overviewName]),
		"an overview of long text": len(renderByName(t, long, Options{})[overviewName]),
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
		s := listOf("One", "Two", "Left out")
		s.Sources[0].Name, s.Sources[0].Error = text, text
		// Real crawls give only valid text, but the page must not depend on that.
		for i, mode := range []string{text, strings.ToValidUTF8(text, "\xfe"), ""} {
			server := &s.Servers[i]
			server.Name, server.GameMode, server.Listed = text, mode, i < 2
		}
		s.Servers[2].Reason = snapshot.Reason(text)
		s.Servers[2].Signals = []snapshot.Signal{{Code: snapshot.SignalCode(text)}}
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

func TestMasterServerVDFKeepsTheDelaysOfTheClientsSteamEntry(t *testing.T) {
	_, steam, _ := strings.Cut(MasterServerVDF(""), `"Steam"`)
	steam, _, _ = strings.Cut(steam, "}")
	for _, key := range []string{"QueryDelay", "NextRequestDelay"} {
		if !regexp.MustCompile(`"` + key + `"\s+"2500"`).MatchString(steam) {
			t.Errorf("%s is not 2500 in %s", key, steam)
		}
	}
}

func TestMasterServerVDFIsPublishedIfTheURLIsKnown(t *testing.T) {
	want := strings.ReplaceAll(MasterServerVDF("https://example.org/cs/servers.txt"), "\n", "\r\n")
	for url, want := range map[string]string{
		"": "", "https://example.org/cs": want, "https://example.org/cs/": want, "https://example.org/cs/servers.json": want,
	} {
		files := render(t, small.snapshot(), Options{PublicURL: url})
		got, published := byName(files)["MasterServer.vdf"]
		if string(got) != want || published != (url != "") || files[len(files)-1].Name != outdir.PageName {
			t.Errorf("for %q it is %q, and the last file is %s", url, got, files[len(files)-1].Name)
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
		s := editable(census.snapshot())
		for i := range s.Servers {
			if server := &s.Servers[i]; server.Answered() {
				server.FirstSeen, server.Since = s.GeneratedAt, s.GeneratedAt
			}
		}
		return s
	}
	withDead := func() *snapshot.Snapshot {
		w := crowdSim(censusListed)
		w.addDead(250_000)
		return w.crawl(0)
	}
	for _, c := range []struct {
		name     string
		snapshot func() *snapshot.Snapshot
	}{
		{"census", census.snapshot},
		{"census-first-day", firstDay},
		{"250000-dead", withDead},
		{"50000-listed", func() *snapshot.Snapshot { return crowdSim(50_000).crawl(0) }},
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
