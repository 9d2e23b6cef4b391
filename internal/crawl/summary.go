package crawl

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/report"
	"github.com/rollcall-list/rollcall/snapshot"
)

// Of the changes, the summary names this much. crawl report has the rest.
const (
	shownGroups    = 5
	shownAddresses = 3
)

func (r *result) summarize(console cli.Console) {
	row := func(label, format string, args ...any) {
		console.Printf("%-11s%s", label, phrase.Printable(fmt.Sprintf(format, args...)))
	}
	var (
		s                               = r.next
		named, answered, players        int
		kept, leftOut, modes, countries = phrase.Tally{}, phrase.Tally{}, phrase.Tally{}, phrase.Tally{}
	)
	for i := range s.Servers {
		server := &s.Servers[i]
		if server.Reason != snapshot.ReasonNotAsked {
			named++
		}
		if server.LastSeen.Equal(s.GeneratedAt) {
			answered++
		}
		if !server.Listed {
			leftOut[string(server.Reason)]++
			continue
		}
		players += server.Humans
		kept[string(server.Reason)]++
		modes[cmp.Or(server.GameMode, "unknown")]++
		countries[cmp.Or(server.Country, "unknown")]++
	}

	row("answered", "%d of %s", answered, phrase.Count(named, "address"))
	row("sent", "%s", phrase.Count(r.datagrams, "datagram"))
	row("listed", "%d (%s), with %s", countListed(s), kept, phrase.Count(players, "player"))
	row("left out", "%s", leftOut)
	row("modes", "%s", modes)
	row("countries", "%s", countries)
	for _, source := range s.Sources {
		line := fmt.Sprintf("%s: gave %d, %d listed, %d known only to it", source.Name, source.Gave, source.Listed, source.Unique)
		if source.Witness {
			line += fmt.Sprintf("; a witness, and the only one to reach %d", source.Witnessed)
		}
		if source.Error != "" {
			line += "; error: " + source.Error
		}
		row("source", "%s", line)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Lists)) {
		row("list", "%s: %s", name, phrase.Count(s.Lists[name], "server"))
	}
	for _, c := range r.blocks {
		row("block", "%s: removed %d, of which %d were listed until now", c.label(), c.servers, c.unlisted)
	}
	r.summarizeChanges(row)
}

func (r *result) summarizeChanges(row func(label, format string, args ...any)) {
	if r.before == nil {
		row("changes", "this is the first crawl, so all %d are newly listed", countListed(r.next))
		return
	}
	changes := report.Compare(r.before, r.next)
	kinds := []struct {
		name     string
		sections []report.Section
	}{
		{"dropped", report.ByReason(changes.Dropped)},
		{"fallen silent", report.ByReason(changes.FallenSilent)},
		{"newly listed", report.ByReason(changes.NewlyListed)},
	}
	row("changes", "since %s: %d newly listed, %d dropped, %d fallen silent, %d with another mode",
		phrase.Time(r.before.GeneratedAt), len(changes.NewlyListed), len(changes.Dropped), len(changes.FallenSilent), changes.OtherModes())

	groups := func(heading string, servers int, groups []report.Group) {
		row("", "%s: %d", heading, servers)
		for _, group := range groups[:min(len(groups), shownGroups)] {
			row("", "  %s", describeGroup(group))
		}
		if rest := groups[min(len(groups), shownGroups):]; len(rest) > 0 {
			row("", "  and %s more", phrase.Count(len(rest), "group"))
		}
	}
	for _, kind := range kinds {
		for _, section := range kind.sections {
			groups(fmt.Sprintf("%s (%s)", kind.name, section.Reason), section.Servers, section.Groups)
		}
	}
	for _, change := range changes.Modes {
		groups(fmt.Sprintf("mode %s -> %s", cmp.Or(change.From, "unknown"), cmp.Or(change.To, "unknown")), len(change.Servers), report.Groups(change.Servers))
	}
}

// describeGroup returns a line such as "6 on 203.0.113.5, listed for 12d: 203.0.113.5:27015, ... and 3 more".
func describeGroup(group report.Group) string {
	var addresses []string
	for _, s := range group.Servers[:min(len(group.Servers), shownAddresses)] {
		addresses = append(addresses, s.Address.String())
	}
	line := strings.Join(addresses, ", ")
	if rest := len(group.Servers) - len(addresses); rest > 0 {
		line += fmt.Sprintf(" and %d more", rest)
	}
	if len(group.Servers) > 1 || group.Original.IsValid() {
		line = report.GroupTitle(group) + ": " + line
	}
	if span, _ := report.ListedFor(group.Servers[0]); span >= time.Minute {
		line += " (listed for " + phrase.Roughly(span) + ")"
	}
	return line
}
