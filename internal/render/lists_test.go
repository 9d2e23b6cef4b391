package render

import (
	"context"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/simnet"
	"github.com/rollcall-list/rollcall/internal/nextclient"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/pipeline"
	"github.com/rollcall-list/rollcall/snapshot"
)

// crawlWorld returns the second crawl of a simulated world.
func crawlWorld(t *testing.T) *snapshot.Snapshot {
	now := time.Now().Add(-24 * time.Hour)
	servers := fleet.Servers(fleet.World(1, 400, now))
	options := pipeline.DefaultOptions()
	for i, s := range servers {
		s.Address = netip.AddrPortFrom(s.Address.Addr(), uint16(20000+i))
		options.Overrides = append(options.Overrides, pipeline.Override{
			Prefix: netip.PrefixFrom(s.Address.Addr(), 32), Country: []string{"", "DE", "RO"}[i%3],
		})
	}
	network := simnet.New(1, servers...)
	network.Now = func() time.Time { return now }
	options.Prober, options.Now, options.AllowPrivate = network, network.Now, true
	options.Sources = []pipeline.Source{allOf(servers)}
	for range 2 {
		var err error
		if options.Previous, err = pipeline.Run(t.Context(), options); err != nil {
			t.Fatal(err)
		}
		now = now.Add(time.Hour)
	}
	return options.Previous
}

type allOf []*fleet.Server

func (allOf) Name() string { return "seeds.txt" }

func (servers allOf) Fetch(context.Context) (harvest pipeline.Harvest, _ error) {
	for _, s := range servers {
		harvest.Addresses, harvest.Origin = append(harvest.Addresses, s.Address), pipeline.OriginOperator
	}
	return harvest, nil
}

func TestEveryListReadsBackAsItsClientsReadIt(t *testing.T) {
	s, cfg := crawlWorld(t), config.Default()
	cfg.Lists = map[string]config.List{"german": {Countries: []string{"de"}}, "none": {Modes: []string{"Chess"}}}
	rendered, err := Files(s, FilteredLists(s, cfg.Lists), cfg)
	if err != nil {
		t.Fatal(err)
	}
	files, listed := map[string][]byte{}, map[string]bool{}
	for _, file := range rendered {
		files[file.Name] = file.Data
	}
	want := map[string][]nextclient.Entry{"lists/none": nil}
	for _, server := range s.Listed() {
		entry := nextclient.Entry{Address: server.Address, Country: server.Country, GameMode: server.GameMode}
		if want["servers"] = append(want["servers"], entry); server.Country == "DE" {
			want["lists/german"] = append(want["lists/german"], entry)
		}
		listed["gs "+server.Address.String()] = true
	}
	if len(want["lists/german"]) < 100 || len(listed) == len(s.Servers) {
		t.Fatal("the world tests too little")
	}
	for stem, entries := range want {
		extended, text := files[stem+".json"], files[stem+".txt"]
		got, err := nextclient.Parse(extended)
		if err != nil || !nextclient.IsJSON(extended) || !slices.Equal(got, entries) {
			t.Errorf("%s.json is not the snapshot's list (%v)", stem, err)
		}
		got, err = nextclient.Parse(text)
		sameAddress := func(got, want nextclient.Entry) bool { return got == nextclient.Entry{Address: want.Address} }
		if err != nil || nextclient.IsJSON(text) || !slices.EqualFunc(got, entries, sameAddress) {
			t.Errorf("%s.txt is not the snapshot's list (%v)", stem, err)
		}
		if read, dead := nextclient.ParseReleased(text); len(read) != len(entries) || dead > 0 {
			t.Errorf("releases up to 2.5.3 misread %s.txt", stem)
		}
	}
	lines := strings.Split(strings.TrimSuffix(string(files[outdir.XashName]), "\n"), "\n")
	for _, line := range lines {
		if !listed[line] {
			t.Errorf("Xash3D's line %q is no listed server, or is repeated", line)
		}
		delete(listed, line)
	}
	if len(lines) != xashServers {
		t.Errorf("Xash3D gets %d servers", len(lines))
	}
}
