package main

import (
	"net/netip"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/snapshot"
)

// show sets the crawl's verdicts beside what the servers really are, and prints the top of the list.
func show(console cli.Console, cfg *config.Config, kinds []fleet.Kind) error {
	s, err := outdir.ReadSnapshot(cfg.Out)
	if err != nil {
		return err
	}
	reasons := map[netip.AddrPort]snapshot.Reason{}
	for _, server := range s.Servers {
		reasons[server.Address] = server.Reason
	}
	for fate, heading := range []string{
		fleet.Honest: "Honest servers, many of which look like fakes:",
		fleet.Fake:   "Fakes:",
		fleet.Absent: "Not for this list:",
	} {
		console.Printf("\n%s", heading)
		for _, kind := range kinds {
			if kind.Fate != fleet.Fate(fate) {
				continue
			}
			verdicts := phrase.Tally{}
			for _, server := range kind.Servers {
				verdicts[string(reasons[server.Address])]++
			}
			console.Printf("  %-50s %s", kind.Name, verdicts)
		}
	}

	console.Printf("\nThe top of the list:")
	listed := s.Listed()
	for _, server := range listed[:min(len(listed), 10)] {
		if answer := server.Answer; answer != nil {
			console.Printf("  %-21s %s  %-11s %2d/%-2d  %s", server.Address, server.Country, server.GameMode, answer.Players, answer.MaxPlayers, answer.Name)
		}
	}
	return nil
}
