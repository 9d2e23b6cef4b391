package a2s_test

import (
	"context"
	"fmt"
	"log"
	"net/netip"

	"github.com/rollcall-list/rollcall/a2s"
)

// This example is compiled and not run: put a real server's address in.
func Example() {
	server := netip.MustParseAddrPort("203.0.113.5:27015")
	client, err := a2s.NewClient(a2s.Options{Rate: 2000, HostRate: 100})
	if err != nil {
		log.Panic(err)
	}
	defer client.Close()

	info, _, err := client.Info(context.Background(), server)
	if err != nil {
		log.Panic(err)
	}
	fmt.Printf("%q: %d of %d on %q\n", info.Name, info.Players, info.MaxPlayers, info.Map)
	for _, player := range client.Details(context.Background(), server, a2s.Ask{Players: true}).Players {
		fmt.Printf("%q %d\n", player.Name, player.Score)
	}
}
