package publish

import (
	"errors"
	"fmt"
	"net/netip"
	"path"
	"strings"

	"github.com/rollcall-list/rollcall/internal/nextclient"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A listChecker holds what a client must read from the lists of one snapshot.
type listChecker struct {
	listed    []nextclient.Entry
	byAddress map[netip.AddrPort]nextclient.Entry
}

func newListChecker(s *snapshot.Snapshot) listChecker {
	c := listChecker{byAddress: map[netip.AddrPort]nextclient.Entry{}}
	for _, server := range s.Listed() {
		entry := nextclient.Entry{Address: server.Address}
		if nextclient.ValidCountry(server.Country) {
			entry.Country = strings.ToUpper(server.Country)
		}
		if nextclient.ValidMode(server.GameMode) {
			entry.GameMode = server.GameMode
		}
		c.listed = append(c.listed, entry)
		c.byAddress[entry.Address] = entry
	}
	return c
}

// check reads a list as its clients do. It passes a file that is no list.
func (c listChecker) check(name string, data []byte) error {
	whole := name == outdir.TextName || name == outdir.JSONName
	switch {
	case name == outdir.XashName:
		return c.checkXash(data)
	case !whole && path.Dir(name) != outdir.ListsDir:
		return nil
	}
	entries, err := nextclient.Parse(data)
	if err != nil {
		return fmt.Errorf("the client would reject it: %w", err)
	}
	extended := path.Ext(name) == ".json"
	if nextclient.IsJSON(data) != extended {
		return errors.New("it is not in the layout that its name promises")
	}
	if !extended {
		if servers, dead := nextclient.ParseReleased(data); len(servers) != len(entries) || dead > 0 {
			return errors.New("it has a line that releases up to 2.5.3 would misread")
		}
	}
	if whole && len(entries) != len(c.listed) {
		return fmt.Errorf("%w (it has %s, not %d)",
			errNotOfSnapshot, phrase.Count(len(entries), "server"), len(c.listed))
	}
	for i, entry := range entries {
		want := c.byAddress[entry.Address]
		if whole {
			want = c.listed[i]
		}
		if !extended {
			want = nextclient.Entry{Address: want.Address}
		}
		if entry != want {
			return fmt.Errorf("%w (see %s)", errNotOfSnapshot, entry.Address)
		}
	}
	return nil
}

// checkXash holds the list for Xash3D to listed servers, each once. The engine skips any line that it does not know,
// so a faulty one would cost a server without a word.
func (c listChecker) checkXash(data []byte) error {
	const maxBytes = 4 << 20
	if len(data) > maxBytes {
		return errors.New("it is larger than the 4 MiB that Xash3D reads")
	}
	seen := map[netip.AddrPort]bool{}
	for i, line := range strings.Split(string(data), "\n") {
		if line == "" || line[0] == '#' {
			continue
		}
		written, isServer := strings.CutPrefix(line, "gs ")
		address, err := netip.ParseAddrPort(written)
		if !isServer || err != nil {
			return fmt.Errorf(`its line %d is neither a comment nor "gs IP:PORT"`, i+1)
		}
		if _, listed := c.byAddress[address]; !listed || seen[address] {
			return fmt.Errorf("%w (see %s)", errNotOfSnapshot, address)
		}
		seen[address] = true
	}
	return nil
}
