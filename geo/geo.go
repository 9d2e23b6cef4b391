// Package geo finds an address's country in a MaxMind DB file.
//
// [Open] takes the file as it was downloaded. It reads the records of DB-IP, GeoLite2 and IPinfo, and flat ones with a
// country_code. The free databases ask to be named wherever their results are shown: see [DB.Credit].
package geo

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"strings"

	"github.com/oschwald/maxminddb-golang/v2"
)

// MaxBytes is the largest database that Open takes, packed or unpacked. Country databases are about a tenth of it.
const MaxBytes = 256 << 20

var errTooLarge = fmt.Errorf("the database is larger than the limit of %d MiB; use a country database, not a city one",
	MaxBytes>>20)

// DB is a database in memory. It is safe for concurrent use. A nil *DB knows no country.
type DB struct{ reader *maxminddb.Reader }

// Open reads a database that is plain, gzipped, or in a gzipped tar archive as MaxMind serves it.
// The caller must not change data afterwards.
func Open(data []byte) (*DB, error) {
	if len(data) > MaxBytes {
		return nil, errTooLarge
	}
	if bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		var err error
		if data, err = gunzip(data); err != nil {
			return nil, err
		}
	}
	reader, err := maxminddb.OpenBytes(fromTar(data))
	if err != nil {
		// The library's message is left out, because it can quote the file.
		return nil, errors.New("not a whole MaxMind DB file; use a .mmdb, .mmdb.gz or .tar.gz file")
	}
	if err := checkRecords(reader); err != nil {
		return nil, err
	}
	return &DB{reader}, nil
}

// gunzip unpacks twice. The first pass only counts, so that a file that is past the limit takes no memory.
func gunzip(packed []byte) ([]byte, error) {
	unpack := func(to io.Writer) (int64, error) {
		from, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			return 0, err
		}
		return io.Copy(to, io.LimitReader(from, MaxBytes+1))
	}
	size, err := unpack(io.Discard)
	if err != nil {
		return nil, fmt.Errorf("the gzip file is damaged (%w); download it again", err)
	}
	if size > MaxBytes {
		return nil, errTooLarge
	}
	plain := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = unpack(plain)
	return plain.Bytes(), err
}

// fromTar returns the database inside a tar archive, and any other data as it is. The library would open the archive
// itself, and then misread every offset.
func fromTar(data []byte) []byte {
	unread := bytes.NewReader(data)
	for archive := tar.NewReader(unread); ; {
		header, err := archive.Next()
		if err != nil {
			return data
		}
		if strings.HasSuffix(header.Name, ".mmdb") {
			rest := data[len(data)-unread.Len():]
			return rest[:max(0, min(header.Size, int64(len(rest))))]
		}
	}
}

// checkRecords refuses a database that would silently give no country, such as one of network owners. The library's
// Verify does not see that, and refuses usable files.
func checkRecords(reader *maxminddb.Reader) error {
	const sample = 10_000
	seen, empty := 0, true
	for network := range reader.Networks(maxminddb.IncludeNetworksWithoutData()) {
		if network.Err() != nil {
			return errors.New("the database's search tree is damaged; download it again")
		}
		if recordedCode(network) != "" {
			return nil
		}
		empty = empty && !network.Found()
		if seen++; seen == sample {
			break
		}
	}
	if empty {
		return nil
	}
	return errors.New("the database's records hold no country code; use a country database")
}

// Country returns the upper-case ISO 3166-1 alpha-2 code for an address, or "" if it is unknown.
func (db *DB) Country(address netip.Addr) string {
	if db == nil || !address.IsValid() {
		return ""
	}
	code := recordedCode(db.reader.Lookup(address.Unmap()))
	if code == "ZZ" || code == "EU" || code == "AP" {
		// These are no countries, yet the client would show them instead of looking the address up itself.
		return ""
	}
	return code
}

// recordedCode tries the field that each vendor uses. IPinfo's "country" comes last, because in newer files it is a
// name. MaxMind's registered_country is not used: it is the country of the network's owner, not of the server.
func recordedCode(record maxminddb.Result) string {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	for _, path := range [][]any{{"country", "iso_code"}, {"country_code"}, {"country"}} {
		var code string
		if record.DecodePath(&code, path...) == nil && len(code) == 2 && strings.Trim(code, letters) == "" {
			return strings.ToUpper(code)
		}
	}
	return ""
}

// Credit returns the words and the link that the database's licence asks for. Both are "" if its metadata names no
// vendor that this package knows. Neither is ever text from the file.
func (db *DB) Credit() (text, url string) {
	if db == nil {
		return "", ""
	}
	metadata := db.reader.Metadata
	switch about := strings.ToLower(metadata.DatabaseType + " " + metadata.Description["en"]); {
	case strings.Contains(about, "dbip"), strings.Contains(about, "db-ip"):
		return "IP Geolocation by DB-IP", "https://db-ip.com"
	case strings.Contains(about, "ipinfo"):
		return "IP address data is powered by IPinfo", "https://ipinfo.io"
	case strings.Contains(about, "geolite"):
		return "This product includes GeoLite2 data created by MaxMind", "https://www.maxmind.com"
	}
	return "", ""
}
