package main

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/geotest"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/snapshot"
)

func TestMain(m *testing.M) { testkit.RunSideBySide(m) }

func TestScripts(t *testing.T) {
	t.Parallel()
	version1, err := os.ReadFile("../../pipeline/testdata/version1.rec")
	if err != nil {
		t.Fatal(err)
	}
	testkit.Scripts(t, "testdata/script", testkit.Commands{
		"reason": reasonCommand, "masters": mastersCommand, "web": webCommand, "countries": countriesCommand,
		"oddities": odditiesCommand, "hostile": hostileCommand, "fill": fillCommand,
		"world": worldCommand, "servers": serversCommand, "head": headCommand, "gunzip": gunzipCommand,
		"gzip": gzipCommand, "age": ageCommand, "listed": listedCommand, "replace": replaceCommand, "nosecrets": noSecretsCommand,
		"recording": func(ts *testscript.TestScript, _ bool, _ []string) {
			ts.Check(os.WriteFile(ts.MkAbs("version1.rec"), version1, 0o644))
		},
	})
}

// reason WORD ADDRESS... checks verdicts in out/. The word "none" stands for no entry.
func reasonCommand(ts *testscript.TestScript, _ bool, args []string) {
	s, err := outdir.ReadSnapshot(ts.MkAbs("out"))
	ts.Check(err)
	for _, address := range args[1:] {
		got := snapshot.Server{Reason: "none", Evidence: "-"}
		for _, server := range s.Servers {
			if server.Address.String() == address {
				got = server
			}
		}
		if string(got.Reason) != args[0] || got.Evidence == "" {
			ts.Fatalf("%s is %s: %s", address, got.Reason, got.Evidence)
		}
	}
}

func fleetAddresses(ts *testscript.TestScript) (addresses []netip.AddrPort) {
	for _, line := range strings.Fields(ts.ReadFile("seeds.txt")) {
		addresses = append(addresses, netip.MustParseAddrPort(line))
	}
	return addresses
}

// masters gives a third of the fleet each to $PAGED, $BURST and $REPEATING, and starts a $SILENT one.
func mastersCommand(ts *testscript.TestScript, _ bool, _ []string) {
	all := fleetAddresses(ts)
	third := len(all) / 3
	masters := map[string]*fleet.Server{
		"PAGED":     {Script: fleet.Master(fleet.MasterPaged, all[:third], 3)},
		"BURST":     {Script: fleet.Master(fleet.MasterBurst, all[third:2*third], 3)},
		"REPEATING": {Script: fleet.Master(fleet.MasterRepeating, all[2*third:], 0)},
		"SILENT":    {Script: func([]byte) [][]byte { return nil }},
	}
	for name, master := range masters {
		running, err := fleet.Start(1, master)
		ts.Check(err)
		ts.Defer(running.Close)
		ts.Setenv(name, master.Address.String())
	}
}

// web serves, at $WEB, the hostile lists, the script's own files under /files/, and Steam with 35,000 rows:
// the fleet at their end, and before it addresses on ports that the gate refuses.
func webCommand(ts *testscript.TestScript, _ bool, _ []string) {
	var rows []fleet.SteamRow
	live := fleetAddresses(ts)
	for i := range 35_000 - len(live) {
		rows = append(rows, fleet.SteamRow{
			Address: fmt.Sprintf("127.200.%d.1:%d", i/1000, 1+i%1000), Region: i%9 - 1, Players: i % 3, Secure: i%10 > 0, Map: fmt.Sprint("map", i%50),
		})
	}
	for _, address := range live {
		rows = append(rows, fleet.SteamRow{Address: address.String()})
	}
	mux := http.NewServeMux()
	mux.Handle("/", fleet.HostileWeb())
	mux.Handle("/files/", http.StripPrefix("/files", http.FileServer(http.Dir(ts.MkAbs(".")))))
	mux.HandleFunc("/named", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, ts.MkAbs(r.FormValue("file"))) })
	mux.Handle("/IGameServersService/", fleet.Steam("good-s3cret", rows))
	server := httptest.NewServer(mux)
	ts.Defer(server.Close)
	ts.Setenv("WEB", server.URL)
}

// countries FILE writes a database that puts the fleet in Poland.
func countriesCommand(ts *testscript.TestScript, _ bool, args []string) {
	data, err := geotest.Database(map[netip.Prefix]string{netip.MustParsePrefix("127.1.0.0/16"): "PL"})
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), data, 0o644))
}

// fill FILE... expands the script's variables in files.
func fillCommand(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args {
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(os.Expand(ts.ReadFile(name), ts.Getenv)), 0o644))
	}
}

// oddities starts one server of each kind that the scripts name.
func odditiesCommand(ts *testscript.TestScript, _ bool, _ []string) {
	roster := fleet.NewInventor(1, time.Now()).Roster(12)
	roster[0].Name = "Tell\x1b[31mTale\u009b"
	roster[1].Joined = time.Now().Add(math.MaxInt64)
	servers := []*fleet.Server{
		{Name: "Zombie Plague \x1b]0;title\x07\u202e\xd0", Map: "zm_ice", Players: roster},
		{Name: "Mirror", Players: roster, GamePort: 1},
		{Name: "Fox Den", Map: "cs_office", Players: roster[:1], Password: true, Rules: [][2]string{{"gg_version", "2.13"}}},
		{Name: "Other game", Folder: "dod", AppID: 30, Players: roster[:2]},
		{Name: "Packed", Claim: 90},
	}
	for i, s := range servers {
		s.Address = fleet.IP(1+i/2, 0, 1+i)
	}
	testkit.Serve(ts, servers...)
}

// hostile starts ten honest servers, $S1 to $S10, among hostile ones of every kind.
func hostileCommand(ts *testscript.TestScript, _ bool, _ []string) {
	var servers []*fleet.Server
	inventor := fleet.NewInventor(1, time.Now())
	for i := range 10 + 10*fleet.HostileKinds {
		s := fleet.Hostile(i)
		if i < 10 {
			s = inventor.Server(5)
		}
		s.Address = fleet.IP(1, 0, 1+i)
		servers = append(servers, s)
	}
	testkit.Serve(ts, servers...)
}

func TestCapturesOfRealServers(t *testing.T) {
	t.Parallel()
	dir := testkit.Shared(t, "data/captures")
	testkit.Scripts(t, "testdata/captures", testkit.Commands{
		"reason": reasonCommand,
		// replay serves each capture on its own port, and sets a variable named after its file: gameq_cs16_1.
		"replay": func(ts *testscript.TestScript, _ bool, _ []string) {
			paths, err := filepath.Glob(filepath.Join(dir, "*.json"))
			ts.Check(err)
			servers := make([]*fleet.Server, len(paths))
			for i, path := range paths {
				servers[i] = replay(ts, path)
			}
			testkit.Serve(ts, servers...)
			for i, path := range paths {
				ts.Setenv(strings.NewReplacer("-", "_", ".json", "").Replace(filepath.Base(path)), servers[i].Address.String())
			}
		},
	})
}

// replay answers A2S_INFO with a capture up to its last info reply, and the other queries with the rest.
func replay(ts *testscript.TestScript, path string) *fleet.Server {
	var (
		recording struct{ Datagrams []string }
		datagrams [][]byte
		infoEnd   int
	)
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(path)), &recording))
	for i, written := range recording.Datagrams {
		datagram, err := hex.DecodeString(written)
		ts.Check(err)
		if datagrams = append(datagrams, datagram); datagram[0] == 0xFF && (datagram[4] == 'I' || datagram[4] == 'm') {
			infoEnd = i + 1
		}
	}
	return &fleet.Server{Script: func(request []byte) [][]byte {
		if request[4] == 'T' {
			return datagrams[:infoEnd]
		}
		return datagrams[infoEnd:]
	}}
}
