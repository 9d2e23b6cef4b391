package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/snapshot"
)

// Of the changes, the summary names this much. crawl report has the rest.
const (
	shownGroups    = 5
	shownAddresses = 3
)

// A Summary is what one crawl tells the operator.
type Summary struct {
	// Before is the snapshot to compare with, or nil.
	Before, Next *snapshot.Snapshot
	Datagrams    int
	Blocks       []BlockEntry
	// Ended names the entries of the configuration whose date has passed.
	Ended []string
}

// Reasons counts a snapshot's servers by reason.
func Reasons(s *snapshot.Snapshot) phrase.Tally {
	reasons := phrase.Tally{}
	for i := range s.Servers {
		reasons[string(s.Servers[i].Reason)]++
	}
	return reasons
}

// Print writes the summary.
func (r *Summary) Print(console cli.Console) {
	row := func(label, format string, args ...any) {
		console.Printf("%-11s%s", label, phrase.Printable(fmt.Sprintf(format, args...)))
	}
	r.printCounts(row)
	for _, source := range r.Next.Sources {
		line := fmt.Sprintf("gave %d, %d listed, %d known only to it", source.Gave, source.Listed, source.Unique)
		if source.Witness {
			line += fmt.Sprintf("; a witness, and the only one to reach %d", source.Witnessed)
		}
		if source.Error != "" {
			line += "; error: " + source.Error
		}
		row("source", "%s: %s", source.Name, line)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Next.Lists)) {
		row("list", "%s: %s", name, phrase.Count(r.Next.Lists[name], "server"))
	}
	for _, c := range r.countBlocks() {
		row("block", "%s: removed %d, of which %d were listed until now", c.Label, c.servers, c.unlisted)
	}
	for _, entry := range r.Ended {
		row("ended", "%s", entry)
	}
	r.printChanges(row)
	r.printWaiting(row)
}

type printRow func(label, format string, args ...any)

func (r *Summary) printCounts(row printRow) {
	var (
		s                        = r.Next
		named, answered, players int
		kept, leftOut, signs     = phrase.Tally{}, phrase.Tally{}, phrase.Tally{}
		modes, countries         = phrase.Tally{}, phrase.Tally{}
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
		for _, sign := range server.Signs() {
			signs[string(sign.Code)]++
		}
	}
	row("answered", "%d of %s", answered, phrase.Count(named, "address"))
	row("sent", "%s", phrase.Count(r.Datagrams, "datagram"))
	row("listed", "%d (%s), with %s", countListed(s), kept, phrase.Count(players, "player"))
	row("signs", "%s", signs)
	row("left out", "%s", leftOut)
	row("modes", "%s", modes)
	row("countries", "%s", countries)
}

func countListed(s *snapshot.Snapshot) (listed int) {
	for i := range s.Servers {
		if s.Servers[i].Listed {
			listed++
		}
	}
	return listed
}

func (r *Summary) printChanges(row printRow) {
	if r.Before == nil {
		row("changes", "this is the first crawl, so all %d are newly listed", countListed(r.Next))
		return
	}
	changes := Compare(r.Before, r.Next)
	kinds := []struct {
		name     string
		sections []Section
	}{
		{"dropped", ByReason(changes.Dropped)},
		{"fallen silent", ByReason(changes.FallenSilent)},
		{"newly listed", ByReason(changes.NewlyListed)},
		{"moved with a host name", ByReason(changes.Moved)},
	}
	row("changes", "since %s: %d newly listed, %d dropped, %d fallen silent, %d with another mode",
		phrase.Time(r.Before.GeneratedAt),
		len(changes.NewlyListed), len(changes.Dropped), len(changes.FallenSilent), changes.OtherModes())

	for _, kind := range kinds {
		for _, section := range kind.sections {
			row.groups(fmt.Sprintf("%s (%s)", kind.name, section.Reason), section.Servers, section.Groups)
		}
	}
	for _, change := range changes.Modes {
		heading := fmt.Sprintf("mode %s -> %s", cmp.Or(change.From, "unknown"), cmp.Or(change.To, "unknown"))
		row.groups(heading, len(change.Servers), Groups(change.Servers))
	}
}

// printWaiting names the servers whose removal is not sure, by the time at which they leave.
func (r *Summary) printWaiting(row printRow) {
	waiting, count := map[string][]*snapshot.Server{}, 0
	for _, s := range All(r.Next) {
		if s.Listed && !s.UnnamedSince.IsZero() {
			until := phrase.Time(s.UnnamedSince.Add(snapshot.RemovalWait))
			waiting[until], count = append(waiting[until], s), count+1
		}
	}
	if count > 0 {
		row("waiting", "no source names %s, which may be a slip; --force removes them", phrase.Count(count, "server"))
	}
	for _, until := range slices.Sorted(maps.Keys(waiting)) {
		row.groups("listed until "+until, len(waiting[until]), Groups(waiting[until]))
	}
}

// groups prints a heading with its count, and the first groups below it.
func (row printRow) groups(heading string, servers int, groups []Group) {
	row("", "%s: %d", heading, servers)
	for _, group := range groups[:min(len(groups), shownGroups)] {
		row("", "  %s", describeGroup(group))
	}
	if rest := groups[min(len(groups), shownGroups):]; len(rest) > 0 {
		row("", "  and %s more", phrase.Count(len(rest), "group"))
	}
}

// describeGroup returns a line such as "6 on 203.0.113.5, listed for 12d: 203.0.113.5:27015, ... and 3 more".
func describeGroup(group Group) string {
	var addresses []string
	for _, s := range group.Servers[:min(len(group.Servers), shownAddresses)] {
		addresses = append(addresses, s.Address.String())
	}
	line := strings.Join(addresses, ", ")
	if rest := len(group.Servers) - len(addresses); rest > 0 {
		line += fmt.Sprintf(" and %d more", rest)
	}
	if len(group.Servers) > 1 || group.Original.IsValid() {
		line = GroupTitle(group) + ": " + line
	}
	if span, _ := ListedFor(group.Servers[0]); span >= time.Minute {
		line += " (listed for " + phrase.Roughly(span) + ")"
	}
	return line
}
