package crawl

import (
	"bufio"
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/report"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A ReportQuery is what crawl report is asked.
type ReportQuery struct {
	// Snapshot is a URL, a file or a directory to use in place of cfg.Out.
	Snapshot string
	// Reasons and Changed narrow the servers down, unless they are zero.
	Reasons []snapshot.Reason
	Changed time.Duration
	Format  ReportFormat
}

// A ReportFormat is a value of --format.
type ReportFormat string

// The formats besides the table.
const (
	formatCSV  ReportFormat = "csv"
	formatJSON ReportFormat = "json"
)

// Report prints a snapshot's servers by reason, the likeliest mistakes first. It asks no server.
func Report(ctx context.Context, cfg *config.Config, query ReportQuery, console cli.Console) error {
	if query.Snapshot == "" && !hasSnapshot(cfg.Out) {
		return fmt.Errorf("there is no snapshot in %s; run crawl first, or name one with --snapshot", cfg.Out)
	}
	s, err := readSnapshotAt(ctx, cfg, cmp.Or(query.Snapshot, cfg.Out))
	if err != nil {
		return err
	}
	if query.Format == "prometheus" {
		return report.WritePrometheus(console.Stdout, s.Status())
	}
	servers := report.All(s)
	for _, reason := range query.Reasons {
		// A snapshot of a newer release may have reasons of its own.
		if !slices.Contains(report.Reasons(), reason) && !slices.ContainsFunc(servers, func(s *snapshot.Server) bool { return s.Reason == reason }) {
			return cli.Usagef("--reason %.40q is none of %s", reason, strings.Trim(fmt.Sprint(report.Reasons()), "[]"))
		}
	}
	if query.Changed > 0 {
		servers = report.ChangedWithin(s, query.Changed)
	}
	if len(query.Reasons) > 0 {
		servers = slices.DeleteFunc(servers, func(s *snapshot.Server) bool { return !slices.Contains(query.Reasons, s.Reason) })
	}

	sections, out := report.ByReason(servers), bufio.NewWriter(console.Stdout)
	switch query.Format {
	case formatCSV:
		err = writeCSV(out, inOrder(sections))
	case formatJSON:
		err = writeJSON(out, inOrder(sections))
	default:
		console.Stdout = out
		console.Printf("%d of the %s in the crawl of %s", len(servers), phrase.Count(len(s.Servers), "address"), phrase.Time(s.GeneratedAt))
		printTable(console, sections)
	}
	return cmp.Or(err, out.Flush())
}

func inOrder(sections []report.Section) []*snapshot.Server {
	servers := []*snapshot.Server{}
	for _, section := range sections {
		for _, group := range section.Groups {
			servers = append(servers, group.Servers...)
		}
	}
	return servers
}

// printTable gives a line to each server, and one to its evidence where that differs from the line above.
func printTable(console cli.Console, sections []report.Section) {
	for _, section := range sections {
		console.Printf("\n%s: %s", phrase.Printable(string(section.Reason)), phrase.Count(section.Servers, "server"))
		evidence := ""
		for _, group := range section.Groups {
			indent := "  "
			if len(group.Servers) > 1 || group.Original.IsValid() {
				console.Printf("  %s", groupTitle(group))
				indent = "    "
			}
			for _, s := range group.Servers {
				line := fmt.Sprintf("%s%-*s %s", indent, 25-len(indent), s.Address, history(s))
				if s.Answer != nil {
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
	if span, ever := report.ListedFor(s); ever && !s.Listed {
		parts = append(parts, "listed for "+phrase.Roughly(span))
	}
	return strings.Join(parts, ", ")
}

// A spreadsheet takes a cell for a formula if it starts like one. Where it splits at semicolons, each can start a cell.
var formulaStart = regexp.MustCompile(`^(\s*[=+@-])|(;)(\s*[=+@-])`)

func writeCSV(w io.Writer, servers []*snapshot.Server) error {
	// Excel reads UTF-8 only after a byte order mark.
	if _, err := io.WriteString(w, "\uFEFF"); err != nil {
		return err
	}
	table := csv.NewWriter(w)
	table.UseCRLF = true
	// The writer keeps its first error for the end.
	_ = table.Write([]string{
		"address", "reason", "name", "listed", "since", "was", "first_seen", "last_ok", "host", "original",
		"map", "game_mode", "country", "players", "max_players", "bots", "humans", "signals", "evidence",
	})
	for _, s := range servers {
		row := csvRow(s)
		for i := range row {
			row[i] = formulaStart.ReplaceAllString(phrase.Printable(row[i]), "$2'$1$3")
		}
		_ = table.Write(row)
	}
	table.Flush()
	return table.Error()
}

func csvRow(s *snapshot.Server) []string {
	when := func(t time.Time) string {
		if t.IsZero() {
			return ""
		}
		return t.UTC().Format(time.DateTime)
	}
	var (
		answer   snapshot.Answer
		counts   [4]string
		original string
		codes    []string
	)
	if s.Answer != nil {
		answer = *s.Answer
		for i, count := range [...]int{s.Players, s.MaxPlayers, s.Bots, s.Humans} {
			counts[i] = strconv.Itoa(count)
		}
	}
	if s.Fake != nil && s.Fake.Original.IsValid() {
		original = s.Fake.Original.String()
	}
	for _, signal := range s.Signals {
		codes = append(codes, string(signal.Code))
	}
	return []string{
		s.Address.String(), string(s.Reason), answer.Name, strconv.FormatBool(s.Listed), when(s.Since), string(s.Was),
		when(s.FirstSeen), when(s.LastOK), s.Address.Addr().String(), original,
		answer.Map, s.GameMode, s.Country, counts[0], counts[1], counts[2], counts[3], strings.Join(codes, " "), s.Evidence,
	}
}
