package main

import (
	"fmt"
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
	verdicts := map[netip.AddrPort]string{}
	for _, server := range s.Servers {
		verdicts[server.Address] = verdictOf(&server)
	}
	for fate, heading := range []string{
		fleet.Honest: "Honest servers, many of which look like fakes:",
		fleet.Odd:    "Honest servers that may get a sign. They stay listed, at the end:",
		fleet.Twin:   "Originals and copies that nothing tells apart. Their people count once:",
		fleet.Hollow: "Fakes that no proof drops. They count no people:",
		fleet.Fake:   "Fakes that are dropped, and new copies that are kept out:",
		fleet.Absent: "Not for this list:",
	} {
		console.Printf("\n%s", heading)
		for _, kind := range kinds {
			if kind.Fate != fleet.Fate(fate) {
				continue
			}
			tally := phrase.Tally{}
			for _, server := range kind.Servers {
				tally[verdicts[server.Address]]++
			}
			console.Printf("  %-58s %s", kind.Name, tally)
		}
	}

	console.Printf("\nThe top of the list:")
	listed := s.Listed()
	for _, server := range listed[:min(len(listed), 10)] {
		console.Printf("  %-21s %s  %-11s %2d/%-2d  %s",
			server.Address, server.Country, server.GameMode, server.Players, server.MaxPlayers, server.Name)
	}
	return nil
}

// verdictOf returns a reason with its proof or first sign, as in "fake (frozen-roster)".
func verdictOf(s *snapshot.Server) string {
	if len(s.Signals) == 0 || string(s.Signals[0].Code) == string(s.Reason) {
		return string(s.Reason)
	}
	return fmt.Sprintf("%s (%s)", s.Reason, s.Signals[0].Code)
}
