package geodb

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/geotest"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

const secret = "s3cr3t"

func database(t *testing.T, country string) []byte {
	t.Helper()
	data, err := geotest.Database(map[netip.Prefix]string{netip.MustParsePrefix("192.0.2.0/24"): country})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// A vendor serves files on loopback, and notes what was asked for.
type vendor struct {
	t        *testing.T
	server   *httptest.Server
	location string
	cacheDir string
	timeout  time.Duration

	mu    sync.Mutex
	files map[string][]byte
	asked []string
}

func newVendor(t *testing.T, path string) *vendor {
	v := &vendor{t: t, cacheDir: t.TempDir(), timeout: downloadTime, files: map[string][]byte{}}
	v.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.asked = append(v.asked, r.URL.Path)
		if data, ok := v.files[r.URL.Path]; ok && r.URL.Query().Get("token") == secret {
			_, _ = w.Write(data)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(v.server.Close)
	v.location = v.server.URL + path + "?token=" + secret
	return v
}

func (v *vendor) serve(path string, data []byte) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.files[path] = data
}

// crawl loads on the given day, and checks the country, the paths asked for and the one warning, if any.
func (v *vendor) crawl(day, country, asked, warning string) {
	v.t.Helper()
	now, err := time.Parse(time.DateOnly, day)
	if err != nil {
		v.t.Fatal(err)
	}
	var warnings []string
	local := now.In(time.FixedZone("west", -5*3600))
	db, err := loadWithin(v.t.Context(), v.location, v.cacheDir, local, func(err error) {
		warnings = append(warnings, err.Error())
	}, v.timeout)
	got := db.Country(netip.MustParseAddr("192.0.2.1"))
	if err != nil || got != country || (db == nil) != (country == "") {
		v.t.Errorf("%s: got %q, %v; want %q", day, got, err, country)
	}
	all := strings.Join(warnings, "\n")
	if len(warnings) != min(len(warning), 1) || !strings.Contains(all, warning) || strings.Contains(all, secret) {
		v.t.Errorf("%s: warned %q, want %q", day, warnings, warning)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if got := strings.Join(v.asked, " "); got != asked {
		v.t.Errorf("%s: asked for %q, want %q", day, got, asked)
	}
	v.asked = nil
}

func (v *vendor) keptFile() string {
	v.t.Helper()
	entries, err := os.ReadDir(v.cacheDir)
	if err != nil || len(entries) != 1 || strings.Contains(entries[0].Name(), secret) {
		v.t.Fatalf("the cache holds %v, %v", entries, err)
	}
	return filepath.Join(v.cacheDir, entries[0].Name())
}

func TestMonthlyURL(t *testing.T) {
	for _, path := range []string{"/{year}-{month}", "/YYYY-MM"} {
		v := newVendor(t, path)
		v.crawl("2026-03-31", "", "/2026-03 /2026-02", "no kept copy")
		v.serve("/2026-12", database(t, "PL"))
		v.crawl("2027-01-01", "PL", "/2027-01 /2026-12", "")
		v.crawl("2027-01-01", "PL", "/2027-01", "")
		v.serve("/2027-01", []byte("<h1>Maintenance</h1>"))
		v.crawl("2027-01-02", "PL", "/2027-01", "using the one of 2026-12")
		v.serve("/2027-01", database(t, "RO"))
		v.crawl("2027-01-03", "RO", "/2027-01", "")
		v.crawl("2027-01-31", "RO", "", "")
		v.crawl("2027-06-01", "RO", "/2027-06 /2027-05", "using the kept copy of 2027-01")
		v.keptFile()
	}
}

func TestUndatedURL(t *testing.T) {
	v := newVendor(t, "/db")
	v.serve("/db", database(t, "PL"))
	v.crawl("2027-01-01", "PL", "/db", "")
	v.crawl("2027-01-01", "PL", "", "")
	v.serve("/db", database(t, "RO")[:200])
	v.crawl("2027-01-02", "PL", "/db", "not a whole MaxMind DB")
	v.serve("/db", database(t, "RO"))
	v.crawl("2027-01-02", "RO", "/db", "")
	testkit.WriteFile(t, v.keptFile(), []byte("damaged"))
	v.crawl("2027-01-02", "RO", "/db", "")
	v.server.Close()
	v.crawl("2027-01-03", "RO", "", "using the kept copy of 2027-01-02")
	v.location += "&edition=other"
	v.crawl("2027-01-03", "", "", "no kept copy")
}

func TestADownloadThatNeverEndsLeavesTheKeptCopy(t *testing.T) {
	for path, want := range map[string]string{
		"/loop": "redirects more than 5 times", "/hang": "did not finish", "/drip": "did not finish",
	} {
		v := newVendor(t, "")
		if want == "did not finish" {
			v.timeout = 200 * time.Millisecond
		}
		hostile := httptest.NewServer(fleet.HostileWeb())
		t.Cleanup(hostile.Close)
		v.location = hostile.URL + path
		if err := openCache(v.cacheDir, v.location).replace("2027-01-01", database(t, "PL")); err != nil {
			t.Fatal(err)
		}
		v.crawl("2027-01-02", "PL", "", want)
	}
}

func TestAHostThatDoesNotAnswerIsTriedOnce(t *testing.T) {
	var requests atomic.Int64
	dead := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		requests.Add(1)
		panic(http.ErrAbortHandler)
	}))
	defer dead.Close()
	v := newVendor(t, "")
	v.location = dead.URL + "/{year}-{month}"
	v.crawl("2027-01-02", "", "", "no kept copy")
	if requests.Load() != 1 {
		t.Errorf("it was tried %d times", requests.Load())
	}
}

func TestUnusableCacheIsAWarning(t *testing.T) {
	v := newVendor(t, "/db")
	v.serve("/db", database(t, "PL"))
	v.cacheDir = filepath.Join(v.cacheDir, secret) // No warning may name the path.
	testkit.WriteFile(t, v.cacheDir, nil)
	v.crawl("2027-01-01", "PL", "/db", "set cache_dir")
}

func TestDefaultCacheDirectory(t *testing.T) {
	v := newVendor(t, "/db")
	v.serve("/db", database(t, "PL"))
	setHome := func(dir string) {
		for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
			t.Setenv(name, dir)
		}
	}
	v.cacheDir = ""
	setHome("")
	v.crawl("2027-01-01", "PL", "/db", "set cache_dir")
	setHome(t.TempDir())
	v.crawl("2027-01-01", "PL", "/db", "")
	userDir, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	v.cacheDir = filepath.Join(userDir, "rollcall")
	v.keptFile()
}

func TestCancelledDownloadIsAnError(t *testing.T) {
	v := newVendor(t, "/db")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Load(ctx, v.location, v.cacheDir, time.Now(), func(err error) { t.Error(err) })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestFile(t *testing.T) {
	v := newVendor(t, "")
	v.location = filepath.Join(v.cacheDir, "countries.mmdb")
	refused := func(location, want string) {
		t.Helper()
		_, err := Load(t.Context(), location, "", time.Now(), func(err error) { t.Error(err) })
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	refused(v.location, "country database countries.mmdb: ")
	refused("example.invalid/db?token="+secret, "https://")
	testkit.WriteFile(t, v.location, []byte("192.0.2.0,192.0.2.255,PL\n"))
	refused(v.location, "not a whole MaxMind DB")
	testkit.WriteFile(t, v.location, database(t, "PL"))
	v.crawl("2027-01-01", "PL", "", "")
}
