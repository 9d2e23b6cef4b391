package crawl

import (
	"cmp"
	"fmt"
	"time"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/snapshot"
)

func summarize(console cli.Console, s *snapshot.Snapshot, out string, took time.Duration) {
	var (
		answered, listed, players       int
		kept, leftOut, modes, countries = phrase.Tally{}, phrase.Tally{}, phrase.Tally{}, phrase.Tally{}
	)
	for i := range s.Servers {
		server := &s.Servers[i]
		if server.LastSeen.Equal(s.GeneratedAt) {
			answered++
		}
		if !server.Listed {
			leftOut[string(server.Reason)]++
			continue
		}
		listed++
		players += server.Humans
		kept[string(server.Reason)]++
		modes[cmp.Or(server.GameMode, "unknown")]++
		countries[cmp.Or(server.Country, "unknown")]++
	}

	console.Printf("answered   %d of %s", answered, phrase.Count(len(s.Servers), "address"))
	console.Printf("listed     %d (%s), with %s", listed, kept, phrase.Count(players, "player"))
	console.Printf("left out   %s", leftOut)
	console.Printf("modes      %s", modes)
	console.Printf("countries  %s", countries)
	for _, source := range s.Sources {
		line := fmt.Sprintf("source     %s: gave %d, %d listed, %d known only to it", source.Name, source.Gave, source.Listed, source.Unique)
		if source.Error != "" {
			line += "; error: " + source.Error
		}
		console.Printf("%s", phrase.Printable(line))
	}
	console.Printf("wrote      %s in %.1f s", out, took.Seconds())
}
