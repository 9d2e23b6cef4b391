package render

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/netip"
	"strings"
	"testing"

	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/nextclient"
	"github.com/rollcall-list/rollcall/snapshot"
)

func TestPageGetsTheWaysInAndTheFilteredLists(t *testing.T) {
	address := netip.MustParseAddrPort("192.0.2.1:27015")
	s := &snapshot.Snapshot{Servers: []snapshot.Server{{Address: address, Listed: true, Reason: snapshot.ReasonPinned}}}
	cfg := config.Default()
	cfg.Steam, cfg.Site.Repository = true, "https://example.org/list"
	cfg.Fakes.FarmPorts = 90
	cfg.Lists = map[string]config.List{"east": {Countries: []string{"KZ"}, Modes: []string{"Surf"}, MinPlayers: 2, Password: new(false), Limit: 9}}

	files, err := renderPage(s, cfg, map[string][]nextclient.Entry{"east": {{Address: address}}})
	if err != nil {
		t.Fatal(err)
	}
	var published strings.Builder
	for _, file := range files {
		if unzipped, err := gzip.NewReader(bytes.NewReader(file.Data)); err == nil {
			file.Data, _ = io.ReadAll(unzipped)
		}
		published.Write(file.Data)
	}
	for _, want := range []string{
		`data-repository="https://example.org/list"`, " data-asks-masters>", `data-farm-ports="90"`,
		`{"name":"east","countries":["KZ"],"modes":["Surf"],"min_players":2,"password":false,"limit":9,"size":1}`,
		`"lists":["east"]`,
	} {
		if !strings.Contains(published.String(), want) {
			t.Errorf("the page's files lack %s", want)
		}
	}
}
