package report

import (
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A spreadsheet takes a cell for a formula if it starts like one. Where it splits at semicolons, each can start a cell.
var formulaStart = regexp.MustCompile(`^(\s*[=+@-])|(;)(\s*[=+@-])`)

// WriteCSV writes a table that a spreadsheet opens safely.
func WriteCSV(w io.Writer, servers []*snapshot.Server) error {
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
		counts   [4]string
		original string
		codes    []string
	)
	if s.Answered() {
		for i, count := range [...]int{s.Players, s.MaxPlayers, s.Bots, s.Humans} {
			counts[i] = strconv.Itoa(count)
		}
	}
	if s.Fake != nil && s.Fake.Original.IsValid() {
		original = s.Fake.Original.String()
	}
	for _, signal := range s.Signals {
		if codes = append(codes, string(signal.Code)); signal.Original.IsValid() {
			original = signal.Original.String()
		}
	}
	return []string{
		s.Address.String(), string(s.Reason), s.Name, strconv.FormatBool(s.Listed), when(s.Since), string(s.Was),
		when(s.FirstSeen), when(s.LastOK), s.Address.Addr().String(), original,
		s.Map, s.GameMode, s.Country, counts[0], counts[1], counts[2], counts[3],
		strings.Join(codes, " "), s.Evidence,
	}
}
