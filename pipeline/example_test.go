package pipeline_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/a2s"
	"github.com/rollcall-list/rollcall/pipeline"
)

// ourServers is a source. Here it also stands in for the prober, which is otherwise an *a2s.Client.
type ourServers map[netip.AddrPort]a2s.Info

func (ourServers) Name() string { return "ours" }

func (s ourServers) Fetch(context.Context) (pipeline.Harvest, error) {
	return pipeline.Harvest{Addresses: slices.Collect(maps.Keys(s)), Origin: pipeline.OriginOperator}, nil
}

func (s ourServers) Info(_ context.Context, address netip.AddrPort) (*a2s.Info, time.Duration, error) {
	info := s[address]
	info.Folder, info.Protocol = "cstrike", 48
	return &info, 0, nil
}

func (ourServers) Details(context.Context, netip.AddrPort, a2s.Ask) a2s.Details { return a2s.Details{} }

func (ourServers) Handshake(context.Context, netip.AddrPort) (*a2s.Handshake, error) {
	return nil, a2s.ErrNoReply
}

func exampleOptions() pipeline.Options {
	servers := ourServers{
		netip.MustParseAddrPort("192.0.2.1:27015"): {Name: "GunGame 24/7", MaxPlayers: 32},
		netip.MustParseAddrPort("192.0.2.2:27015"): {Name: "Always Full", Players: 200, MaxPlayers: 200},
	}
	options := pipeline.DefaultOptions()
	options.Sources, options.Prober, options.AllowPrivate = []pipeline.Source{servers}, servers, true
	return options
}

func Example() {
	result, err := pipeline.Run(context.Background(), exampleOptions())
	if err != nil {
		log.Panic(err)
	}
	for _, server := range result.Servers {
		fmt.Printf("%s (%s): %s\n", server.Name, server.GameMode, server.Reason)
	}
	// Output:
	// GunGame 24/7 (GunGame): ok
	// Always Full (Public): impossible
}

// A crawl is recorded once, and decided again with fake detection off.
func ExampleReplay() {
	var file bytes.Buffer
	options := exampleOptions()
	options.Record = func(recording *pipeline.Recording) {
		if err := recording.Write(&file); err != nil {
			log.Panic(err)
		}
	}
	if _, err := pipeline.Run(context.Background(), options); err != nil {
		log.Panic(err)
	}

	recording, err := pipeline.ReadRecording(&file)
	if err != nil {
		log.Panic(err)
	}
	options.Fakes = nil
	result, err := pipeline.Replay(recording, options)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(len(result.Listed()), "listed")
	// Output: 2 listed
}
