// Package geotest builds small MaxMind DB files, for the demo and for tests.
package geotest

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"github.com/maxmind/mmdbwriter"
	"github.com/maxmind/mmdbwriter/mmdbtype"
	"go4.org/netipx"
)

// Database returns a database with DB-IP's record layout that credits nobody. Loopback and other reserved networks
// are allowed, and the longest prefix wins.
func Database(countries map[netip.Prefix]string) ([]byte, error) {
	records := make(map[netip.Prefix]mmdbtype.Map, len(countries))
	for prefix, code := range countries {
		records[prefix] = mmdbtype.Map{"country": mmdbtype.Map{"iso_code": mmdbtype.String(code)}}
	}
	return Build("Simulated-Country", records)
}

// Build returns a database of any type and record layout. Equal input gives equal bytes.
func Build(databaseType string, records map[netip.Prefix]mmdbtype.Map) ([]byte, error) {
	tree, err := mmdbwriter.New(mmdbwriter.Options{
		DatabaseType:            databaseType,
		Description:             map[string]string{"en": "Made-up countries"},
		BuildEpoch:              1,
		IncludeReservedNetworks: true,
	})
	if err != nil {
		return nil, err
	}
	widestFirst := func(a, b netip.Prefix) int { return cmp.Or(a.Bits()-b.Bits(), a.Addr().Compare(b.Addr())) }
	for _, prefix := range slices.SortedFunc(maps.Keys(records), widestFirst) {
		if err := tree.Insert(netipx.PrefixIPNet(prefix.Masked()), records[prefix]); err != nil {
			return nil, fmt.Errorf("network %s: %w", prefix, err)
		}
	}
	var file bytes.Buffer
	_, err = tree.WriteTo(&file)
	return file.Bytes(), err
}
