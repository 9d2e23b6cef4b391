package geo_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"log"
	"net/netip"
	"os"
	"strings"
	"testing"

	"github.com/maxmind/mmdbwriter/mmdbtype"

	"github.com/rollcall-list/rollcall/geo"
	"github.com/rollcall-list/rollcall/internal/dev/geotest"
)

type (
	record = mmdbtype.Map
	str    = mmdbtype.String
)

func build(t testing.TB, databaseType string, r record) []byte {
	t.Helper()
	data, err := geotest.Build(databaseType, map[netip.Prefix]record{netip.MustParsePrefix("192.0.2.0/24"): r})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func open(t testing.TB, data []byte) *geo.DB {
	t.Helper()
	db, err := geo.Open(data)
	if err != nil {
		t.Fatal(err)
	}
	return db
}

// Writes to a bytes.Buffer cannot fail.
func gzipped(data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(data)
	_ = w.Close()
	return packed.Bytes()
}

func archived(data []byte) []byte {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, file := range [][2]string{
		{"db/LICENSE.txt", "terms"}, {"db/Country.mmdb", string(data)}, {"db/README.txt", "more"},
	} {
		_ = w.WriteHeader(&tar.Header{Name: file[0], Size: int64(len(file[1]))})
		_, _ = io.WriteString(w, file[1])
	}
	_ = w.Close()
	return archive.Bytes()
}

func TestVendorsAndPackings(t *testing.T) {
	for _, vendor := range []struct {
		databaseType, creditURL string
		record                  record
	}{
		{"DBIP-Country-Lite", "https://db-ip.com", record{"country": record{"iso_code": str("PL")}}},
		{"GeoLite2-Country", "https://www.maxmind.com", record{
			"country": record{"iso_code": str("PL")}, "registered_country": record{"iso_code": str("US")},
		}},
		{"ipinfo ipinfo_lite.mmdb", "https://ipinfo.io", record{"country": str("Poland"), "country_code": str("PL")}},
		{"ipinfo country.mmdb", "https://ipinfo.io", record{"country": str("PL"), "country_name": str("Poland")}},
		{"country ipvAll", "", record{"country_code": str("pl")}},
	} {
		plain := build(t, vendor.databaseType, vendor.record)
		for packing, data := range map[string][]byte{
			"plain": plain, "gz": gzipped(plain), "tar.gz": gzipped(archived(plain)),
		} {
			db := open(t, data)
			for address, want := range map[string]string{
				"192.0.2.7": "PL", "::ffff:192.0.2.7": "PL", "192.0.3.7": "", "2001:db8::1": "",
			} {
				if got := db.Country(netip.MustParseAddr(address)); got != want {
					t.Errorf("%s, %s: %s is in %q, want %q", vendor.databaseType, packing, address, got, want)
				}
			}
			if text, url := db.Credit(); url != vendor.creditURL || (text == "") != (url == "") {
				t.Errorf("%s: credit %q, %q", vendor.databaseType, text, url)
			}
		}
	}
}

func TestOnlyCountriesAreGiven(t *testing.T) {
	for code, want := range map[string]string{
		"XK": "XK", "ZZ": "", "eu": "", "AP": "", "": "", "POL": "", "P1": "", "é": "",
	} {
		data, err := geotest.Database(map[netip.Prefix]string{
			netip.MustParsePrefix("127.0.0.0/8"): "DE", netip.MustParsePrefix("127.1.0.0/16"): code,
		})
		if err != nil {
			t.Fatal(err)
		}
		if got := open(t, data).Country(netip.MustParseAddr("127.1.0.1")); got != want {
			t.Errorf("%q: got %q, want %q", code, got, want)
		}
	}
}

func TestNilDB(t *testing.T) {
	var db *geo.DB
	if text, url := db.Credit(); text+url+db.Country(netip.MustParseAddr("192.0.2.7")) != "" {
		t.Error("a nil database knows something")
	}
}

func TestOpenRefuses(t *testing.T) {
	good := build(t, "test", record{"country_code": str("PL")})
	for _, test := range []struct {
		data []byte
		want string
	}{
		{nil, "not a whole MaxMind DB"},
		{[]byte("<h1>Sign in</h1>"), "not a whole MaxMind DB"},
		{good[:len(good)/2], "not a whole MaxMind DB"},
		{gzipped(good)[:100], "gzip file is damaged"},
		{append(make([]byte, 64), good[64:]...), "search tree is damaged"},
		{build(t, "GeoLite2-ASN", record{"autonomous_system_number": mmdbtype.Uint32(64496)}), "no country code"},
	} {
		if _, err := geo.Open(test.data); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%.20q: got %v, want %q", test.data, err, test.want)
		}
	}
}

func TestSizeLimit(t *testing.T) {
	bomb := bytes.Repeat(gzipped(make([]byte, 1<<20)), geo.MaxBytes>>20+1)
	for _, data := range [][]byte{make([]byte, geo.MaxBytes+1), bomb} {
		if _, err := geo.Open(data); err == nil || !strings.Contains(err.Error(), "256 MiB") {
			t.Errorf("got %v", err)
		}
	}
}

func FuzzOpen(f *testing.F) {
	plain := build(f, "DBIP", record{"country": record{"iso_code": str("PL")}})
	f.Add(plain)
	f.Add(gzipped(archived(plain)))
	f.Fuzz(func(t *testing.T, data []byte) {
		db, err := geo.Open(data)
		if err != nil {
			return
		}
		code := db.Country(netip.MustParseAddr("192.0.2.7"))
		noCapital := func(r rune) bool { return r < 'A' || r > 'Z' }
		if code != "" && (len(code) != 2 || strings.ContainsFunc(code, noCapital)) {
			t.Errorf("got %q", code)
		}
	})
}

// This example is compiled and not run: it needs a database that you have downloaded.
func Example() {
	data, err := os.ReadFile("dbip-country-lite.mmdb.gz")
	if err != nil {
		log.Fatal(err)
	}
	db, err := geo.Open(data)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(db.Country(netip.MustParseAddr("192.0.2.7")))
}
