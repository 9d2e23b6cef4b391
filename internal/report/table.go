package report

import (
	"fmt"
	"strings"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/snapshot"
)

// InOrder returns the servers of all sections.
func InOrder(sections []Section) []*snapshot.Server {
	servers := []*snapshot.Server{}
	for _, section := range sections {
		for _, group := range section.Groups {
			servers = append(servers, group.Servers...)
		}
	}
	return servers
}

// PrintTable gives a line to each server, and one to its evidence where that differs from the line above.
func PrintTable(console cli.Console, sections []Section) {
	for _, section := range sections {
		console.Printf("\n%s: %s", phrase.Printable(string(section.Reason)), phrase.Count(section.Servers, "server"))
		evidence := ""
		for _, group := range section.Groups {
			indent := "  "
			if len(group.Servers) > 1 || group.Original.IsValid() {
				console.Printf("  %s", GroupTitle(group))
				indent = "    "
			}
			for _, s := range group.Servers {
				line := fmt.Sprintf("%s%-*s %s", indent, 25-len(indent), s.Address, history(s))
				if s.Answered() {
					line = fmt.Sprintf("%-82s %2d/%-3d %s", line, s.Players, s.MaxPlayers, s.Name)
				}
				console.Printf("%s", phrase.Printable(strings.TrimRight(line, " ")))
				if s.Evidence != evidence {
					evidence = s.Evidence
					console.Printf("%s  %s", indent, phrase.Printable(evidence))
				}
			}
		}
	}
}

// history returns a phrase such as "since 2026-12-25 10:00 UTC, was ok, listed for 12d".
func history(s *snapshot.Server) string {
	var parts []string
	if !s.Since.IsZero() {
		parts = append(parts, "since "+phrase.Time(s.Since))
	}
	if s.Was != "" {
		parts = append(parts, "was "+string(s.Was))
	}
	if span, ever := ListedFor(s); ever && !s.Listed {
		parts = append(parts, "listed for "+phrase.Roughly(span))
	}
	return strings.Join(parts, ", ")
}

// GroupTitle says what the servers of a group have in common.
func GroupTitle(group Group) string {
	if group.Original.IsValid() {
		return fmt.Sprintf("%s of %s", phrase.Count(len(group.Servers), "mirror"), group.Original)
	}
	return fmt.Sprintf("%s on %s", phrase.Count(len(group.Servers), "server"), group.Host)
}
