package source

import (
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

const filter = `\appid\10\gamedir\cstrike`

func TestMasters(t *testing.T) {
	all := make([]netip.AddrPort, 10)
	for i := range all {
		all[i] = netip.AddrPortFrom(netip.AddrFrom4([4]byte{203, 0, 113, byte(i)}), 27015)
	}
	// A change gets the datagrams of the nth answer, from 1.
	type change func(n int, datagrams [][]byte) [][]byte
	on := func(nth int, replace func([][]byte) [][]byte) change {
		return func(n int, datagrams [][]byte) [][]byte {
			if n == nth {
				return replace(datagrams)
			}
			return datagrams
		}
	}
	var (
		lost      = func([][]byte) [][]byte { return nil }
		oldPage   = func([][]byte) [][]byte { return [][]byte{fleet.MasterPage(all[:4], false)} }
		junkFirst = func(d [][]byte) [][]byte { return append([][]byte{{1, 2}}, d...) }
		from      = func(i int) change { return on(1, func(d [][]byte) [][]byte { return d[i:] }) }

		twice        = func(_ int, d [][]byte) [][]byte { return append(d, d...) }
		silent       = func(int, [][]byte) [][]byte { return nil }
		unterminated = func(_ int, d [][]byte) [][]byte { return withoutTerminators(d) }
		twoPages     = func(n int, d [][]byte) [][]byte { return d[:max(0, min(len(d), 3-n))] }
		endless      = func(n int, _ [][]byte) [][]byte {
			page := fleet.MasterPage([]netip.AddrPort{netip.AddrPortFrom(all[0].Addr(), uint16(n))}, false)
			return [][]byte{append(page, make([]byte, 5)...)}
		}
	)
	for name, c := range map[string]struct {
		kind    fleet.MasterKind
		change  change
		want    int
		wantErr string
	}{
		"paged":                          {kind: fleet.MasterPaged, want: 10},
		"paged, with a page lost":        {fleet.MasterPaged, on(2, lost), 10, ""},
		"paged, with every page twice":   {fleet.MasterPaged, twice, 10, ""},
		"an old page again":              {fleet.MasterPaged, on(2, oldPage), 10, ""},
		"junk between the pages":         {fleet.MasterPaged, on(1, junkFirst), 10, ""},
		"a burst":                        {kind: fleet.MasterBurst, want: 10},
		"a burst, with a packet lost":    {fleet.MasterBurst, from(1), 10, ""},
		"a burst, with one packet left":  {fleet.MasterBurst, from(2), 10, ""},
		"one page for ever":              {kind: fleet.MasterRepeating, want: 10},
		"silent":                         {fleet.MasterPaged, silent, 0, "did not answer"},
		"a burst without any terminator": {fleet.MasterBurst, unterminated, 10, ""},
		"silent half-way":                {fleet.MasterPaged, twoPages, 8, "incomplete"},
		"endless":                        {fleet.MasterPaged, endless, -1, "did not finish"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var (
				honest   = fleet.Master(c.kind, all, 4)
				requests = make(chan string, 100)
			)
			server := &fleet.Server{Script: func(request []byte) [][]byte {
				if requests <- string(request); c.change == nil {
					return honest(request)
				}
				return c.change(len(requests), honest(request))
			}}
			testkit.StartFleet(t, 1, server)
			env, _ := newEnv()
			if c.want < 0 {
				env.Timeout = time.Second
			}
			quick := master{env, server.Address.String(), filter, 100 * time.Millisecond, 250 * time.Millisecond}
			harvest, err := quick.Fetch(t.Context())
			failsWith(t, err, c.wantErr)
			slices.SortFunc(harvest.Addresses, netip.AddrPort.Compare)
			if c.want < 0 && len(requests) > 11 {
				t.Errorf("%d pages in a second are not paced", len(requests))
			} else if c.want >= 0 && !slices.Equal(harvest.Addresses, all[:c.want]) {
				t.Errorf("got %v", harvest.Addresses)
			}
			equal(t, "the first request", <-requests, "1\xff0.0.0.0:0\x00"+filter+"\x00")
		})
	}
}

func withoutTerminators(pages [][]byte) [][]byte {
	for i, page := range pages {
		pages[i] = page[:len(page)-entryBytes]
	}
	return pages
}

func TestMasterByteLimit(t *testing.T) {
	server := &fleet.Server{Script: func([]byte) [][]byte { return [][]byte{make([]byte, 8000)} }}
	testkit.StartFleet(t, 1, server)
	conn, err := dialMaster(server.Address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	session := masterSession{
		master: master{wait: time.Minute}, conn: conn, buffer: make([]byte, 9000), received: maxMasterBytes - 7999,
	}
	failsWith(t, session.run(), "limit of 8 MiB")
}

func FuzzMasterPage(f *testing.F) {
	f.Add(fleet.MasterPage([]netip.AddrPort{netip.MustParseAddrPort("203.0.113.1:27015")}, true))
	f.Fuzz(func(t *testing.T, datagram []byte) {
		entries, _, _ := parsePage(datagram)
		if len(entries) > len(datagram)/entryBytes || slices.Contains(entries, listStart) {
			t.Errorf("gave %v", entries)
		}
	})
}
