package crawl

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"slices"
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
	servers, known := report.All(s), report.KnownReasons()
	for _, reason := range query.Reasons {
		// A snapshot of a newer release may have reasons of its own.
		hasIt := func(s *snapshot.Server) bool { return s.Reason == reason }
		if !slices.Contains(known, reason) && !slices.ContainsFunc(servers, hasIt) {
			return cli.Usagef("--reason %.40q is none of %s", reason, strings.Trim(fmt.Sprint(known), "[]"))
		}
	}
	if query.Changed > 0 {
		servers = report.ChangedWithin(s, query.Changed)
	}
	if len(query.Reasons) > 0 {
		unwanted := func(s *snapshot.Server) bool { return !slices.Contains(query.Reasons, s.Reason) }
		servers = slices.DeleteFunc(servers, unwanted)
	}

	sections, out := report.ByReason(servers), bufio.NewWriter(console.Stdout)
	switch query.Format {
	case formatCSV:
		err = report.WriteCSV(out, report.InOrder(sections))
	case formatJSON:
		err = report.WriteJSON(out, report.InOrder(sections))
	default:
		console.Stdout = out
		console.Printf("%d of the %s in the crawl of %s",
			len(servers), phrase.Count(len(s.Servers), "address"), phrase.Time(s.GeneratedAt))
		report.PrintTable(console, sections)
	}
	return cmp.Or(err, out.Flush())
}
