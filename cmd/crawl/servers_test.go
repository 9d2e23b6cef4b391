package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"net/netip"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"go.yaml.in/yaml/v4"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

// world starts the simulated world. $TWINS is the IP address of a community's 14 servers, and secrets.txt has a line for
// each nickname and challenge.
func worldCommand(ts *testscript.TestScript, _ bool, _ []string) {
	kinds := fleet.World(1, 20, time.Now())
	var secrets strings.Builder
	for _, s := range fleet.Servers(kinds) {
		for _, player := range s.Players {
			// Short names also occur inside other words.
			if len(player.Name) > len("unnamed") {
				fmt.Fprintln(&secrets, player.Name)
			}
		}
	}
	for _, s := range fleet.Servers(kinds) {
		s.Engine = cmp.Or(s.Engine, 2_000_000_000+uint32(secrets.Len()))
		fmt.Fprintln(&secrets, s.Engine)
	}
	ts.Check(os.WriteFile(ts.MkAbs("secrets.txt"), []byte(secrets.String()), 0o644))
	testkit.Serve(ts, fleet.Servers(kinds)...)
	for _, kind := range kinds {
		if kind.Name == "a community's empty servers that sort first" {
			ts.Setenv("TWINS", kind.Servers[0].Address.Addr().String())
		}
	}
}

// nosecrets FILE... fails if a file has a line of secrets.txt as a word of its own.
func noSecretsCommand(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args {
		content := ts.ReadFile(name)
		for secret := range strings.Lines(ts.ReadFile("secrets.txt")) {
			if secret = strings.TrimSpace(secret); strings.Contains(content, secret) && regexp.MustCompile(`\D`+regexp.QuoteMeta(secret)+`\D`).MatchString(content) {
				ts.Fatalf("%s holds %q", name, secret)
			}
		}
	}
}

// servers FILE starts the servers that a YAML file describes, as $S1 and so on. Each entry makes count of them.
func serversCommand(ts *testscript.TestScript, _ bool, args []string) {
	var entries []struct {
		Count, Players, Slots  int
		IP                     string
		Name, Map, Description string
		Cvars                  map[string]string
		SteamID                uint64 `yaml:"steam_id"`
		ChallengesInfo         bool   `yaml:"challenges_info"`
		NoHandshake            bool   `yaml:"no_handshake"`
		Copies                 int
	}
	ts.Check(yaml.Load([]byte(ts.ReadFile(args[0])), &entries, yaml.WithKnownFields()))
	var servers []*fleet.Server
	inventor := fleet.NewInventor(1, time.Now())
	for _, entry := range entries {
		for range max(entry.Count, 1) {
			n := len(servers) + 1
			s := &fleet.Server{
				Address: fleet.IP(1, n/200, 1+n%200), Name: cmp.Or(entry.Name, "Den "+strconv.Itoa(n)), Map: entry.Map, Description: entry.Description,
				MaxPlayers: entry.Slots, Players: inventor.Roster(entry.Players), ChallengeInfo: entry.ChallengesInfo,
			}
			if entry.IP != "" {
				s.Address = netip.AddrPortFrom(netip.MustParseAddr(entry.IP), 0)
			}
			for name, value := range entry.Cvars {
				s.Rules = append(s.Rules, [2]string{name, value})
			}
			if entry.SteamID != 0 {
				s.SteamID = entry.SteamID + uint64(n)
			}
			if entry.NoHandshake {
				s.Join = fleet.JoinSilent
			}
			if entry.Copies > 0 {
				s.Players, s.RoundTrip = servers[entry.Copies-1].Players, 100*time.Millisecond
			}
			servers = append(servers, s)
		}
	}
	testkit.Serve(ts, servers...)
}

// head N FROM TO copies the first N bytes of a file.
func headCommand(ts *testscript.TestScript, _ bool, args []string) {
	n, err := strconv.Atoi(args[0])
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(ts.ReadFile(args[1])[:n]), 0o644))
}

// gunzip FROM TO unpacks a file.
func gunzipCommand(ts *testscript.TestScript, _ bool, args []string) {
	unpacker, err := gzip.NewReader(bytes.NewReader([]byte(ts.ReadFile(args[0]))))
	ts.Check(err)
	data, err := io.ReadAll(unpacker)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), data, 0o644))
}
