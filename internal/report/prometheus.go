package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/snapshot"
)

// WritePrometheus writes a status in the text format that node_exporter's textfile collector reads.
func WritePrometheus(w io.Writer, status *snapshot.Status) error {
	reasons, problems, failing, entries := samples{}, samples{}, samples{}, samples{}
	for reason, count := range status.Reasons {
		reasons[label("reason", string(reason))] += int64(count)
	}
	for _, problem := range status.Problems {
		problems[label("code", string(problem.Code))] = problem.Since.Unix()
	}
	// Two URLs on one host have one name. They are added up, because a repeated series would spoil the whole file.
	for _, source := range status.Sources {
		labels := label("kind", string(source.Kind)) + "," + label("name", source.Name)
		entries[labels] += int64(source.Entries)
		if !source.OK {
			failing[labels] = 1
		} else if _, known := failing[labels]; !known {
			failing[labels] = 0
		}
	}

	var text strings.Builder
	for _, g := range []gauge{
		{"crawl_timestamp_seconds", "When the crawl was made.", samples{"": status.GeneratedAt.Unix()}},
		{"listed_servers", "Servers in the list.", samples{"": int64(status.Listed)}},
		{"answering_servers", "Listed servers that answered.", samples{"": int64(status.Answering)}},
		{"players", "People on the listed servers.", samples{"": int64(status.Players)}},
		{"addresses", "Known addresses, by the reason why they are or are not listed.", reasons},
		{"source_failing", "1 if a source, witness or block list fails, else 0.", failing},
		{"source_entries", "Addresses that a source gave, or entries of a block list.", entries},
		{"problems", "Problems that need a person if they last.", samples{"": int64(len(status.Problems))}},
		{"problem_start_timestamp_seconds", "When each present problem began.", problems},
	} {
		g.write(&text)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// samples holds a gauge's values by their labels, as those are written between braces.
type samples map[string]int64

type gauge struct {
	name, help string
	samples    samples
}

func (g gauge) write(text *strings.Builder) {
	fmt.Fprintf(text, "# HELP rollcall_%s %s\n# TYPE rollcall_%[1]s gauge\n", g.name, g.help)
	for _, labels := range slices.Sorted(maps.Keys(g.samples)) {
		series := g.name
		if labels != "" {
			series += "{" + labels + "}"
		}
		fmt.Fprintf(text, "rollcall_%s %d\n", series, g.samples[labels])
	}
}

func label(name, value string) string {
	return name + `="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(phrase.Printable(value)) + `"`
}
