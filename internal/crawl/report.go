package crawl

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/pipeline"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A report is the output of crawl inspect. Its JSON members are promised. A list is null if it is unknown.
type report struct {
	Verdict snapshot.Server `json:"verdict"`
	ModeWhy string          `json:"mode_why,omitempty"`
	Remedy  string          `json:"remedy,omitempty"`

	Info    *reportInfo    `json:"info"`
	Players []reportPlayer `json:"players"`
	Rules   []reportRule   `json:"rules"`

	// InSnapshot is the server's entry in the snapshot of SnapshotAt, and Difference explains another verdict there.
	SnapshotAt time.Time        `json:"snapshot_at,omitzero"`
	InSnapshot *snapshot.Server `json:"in_snapshot,omitzero"`
	Difference string           `json:"difference,omitempty"`
}

type reportInfo struct {
	snapshot.Answer
	Legacy      bool    `json:"legacy"`
	Secure      bool    `json:"secure"`
	Version     string  `json:"version"`
	RoundTripMS float64 `json:"round_trip_ms"`
}

type reportPlayer struct {
	Name    string   `json:"name"`
	Score   int      `json:"score"`
	Seconds *float64 `json:"seconds"`
}

type reportRule struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func newReport(in *pipeline.Inspection, previous *snapshot.Snapshot) *report {
	r := &report{Verdict: in.Verdict, Remedy: remedy(&in.Verdict)}
	if in.Verdict.GameMode != "" {
		r.ModeWhy = in.ModeWhy
	}
	if in.Info != nil {
		r.Info = &reportInfo{*in.Verdict.Answer, in.Info.Legacy, in.Info.Secure, in.Info.Version, float64(in.RoundTrip.Microseconds()) / 1000}
		if in.Details.Players != nil || in.Info.Players == 0 {
			r.Players = []reportPlayer{}
		}
	}
	for _, player := range in.Details.Players {
		entry := reportPlayer{Name: player.Name, Score: player.Score}
		if player.Connected >= 0 {
			entry.Seconds = new(player.Connected.Round(time.Millisecond).Seconds())
		}
		r.Players = append(r.Players, entry)
	}
	if in.Details.Rules != nil {
		r.Rules = make([]reportRule, len(in.Details.Rules))
		for i, rule := range in.Details.Rules {
			r.Rules[i] = reportRule(rule)
		}
	}
	if previous != nil {
		r.SnapshotAt = previous.GeneratedAt
		if i := slices.IndexFunc(previous.Servers, func(s snapshot.Server) bool { return s.Address == r.Verdict.Address }); i >= 0 {
			r.InSnapshot = &previous.Servers[i]
		}
		r.Difference = r.difference()
	}
	return r
}

// remedy names the setting that would change a verdict.
func remedy(s *snapshot.Server) string {
	entry := func(key string) string {
		return fmt.Sprintf("add {address: %q, %s: true} under servers: in the configuration.", s.Address, key)
	}
	switch s.Reason {
	case snapshot.ReasonSilent, snapshot.ReasonGrace:
		return "Check the port, and that the firewall lets UDP queries in. To list it unreached, the operator can " + entry("pin")
	case snapshot.ReasonImpossible, snapshot.ReasonMirror, snapshot.ReasonFarm, snapshot.ReasonFake:
		return "If the server is real, the operator can " + entry("exempt")
	case snapshot.ReasonBlocked:
		return "Only the operator can lift a block, by changing block: in the configuration. A pin does not beat it."
	case snapshot.ReasonNotPublic:
		return "Give the server's public address, or pass --allow-private."
	case snapshot.ReasonWrongGame, snapshot.ReasonProxy:
		return "No setting lists it: the list is only for servers that the Counter-Strike 1.6 client can join."
	case snapshot.ReasonLowPort, snapshot.ReasonTooManyPorts:
		return "Ask the operator to add it to the seeds."
	}
	return ""
}

func (r *report) difference() string {
	then := r.InSnapshot
	switch {
	case then == nil:
		return "The crawler does not know this address: no source names it. Ask the operator to add it to the seeds."
	case then.Reason == r.Verdict.Reason:
		return ""
	case r.Info != nil && slices.Contains([]snapshot.Reason{snapshot.ReasonSilent, snapshot.ReasonGrace, snapshot.ReasonPinned}, then.Reason):
		return "It answers you, but did not answer the crawler. It was down then, or a firewall drops the crawler's queries; " +
			"if that lasts, ask the operator to pin it."
	case r.Verdict.Reason == snapshot.ReasonSilent || r.Verdict.Reason == snapshot.ReasonGrace:
		if then.LastSeen.Equal(r.SnapshotAt) {
			return "It answered the crawler, but does not answer you. It has gone down since, or something between you and it drops UDP."
		}
	}
	return strings.TrimSpace("The crawler's verdict differs, because the answers have changed since or it has other settings. " + remedy(then))
}

func (r *report) writeJSON(w io.Writer) error {
	data, err := json.Marshal(r, jsontext.WithIndent("  "), json.FormatNilSliceAsNull(true))
	if err != nil {
		return err
	}
	// JSON lets the controls above ASCII stand bare, and a terminal obeys some of them.
	var b strings.Builder
	for _, c := range string(data) {
		if c >= unicode.MaxASCII && phrase.Printable(string(c)) != string(c) {
			fmt.Fprintf(&b, `\u%04x`, c)
		} else {
			b.WriteRune(c)
		}
	}
	_, err = fmt.Fprintln(w, b.String())
	return err
}

func (r *report) print(console cli.Console) {
	row := func(label, format string, args ...any) {
		console.Printf("%-12s%s", label, phrase.Printable(fmt.Sprintf(format, args...)))
	}
	verdict := func(label string, s *snapshot.Server) {
		row(label, "%s (%s). %s", map[bool]string{true: "listed", false: "left out"}[s.Listed], s.Reason, s.Evidence)
	}

	row("address", "%s", r.Verdict.Address)
	verdict("verdict", &r.Verdict)
	if r.Remedy != "" {
		row("remedy", "%s", r.Remedy)
	}
	if r.InSnapshot != nil {
		verdict("snapshot", r.InSnapshot)
		row("", "That crawl ran at %s.", phrase.Time(r.SnapshotAt))
	}
	if r.Difference != "" {
		row("difference", "%s", r.Difference)
	}
	if r.Verdict.GameMode != "" {
		row("mode", "%s: %s", r.Verdict.GameMode, r.ModeWhy)
	}
	if r.Info == nil {
		return
	}
	info := r.Info
	row("country", "%s", cmp.Or(r.Verdict.Country, "unknown (--geo names a database)"))
	row("round trip", "%.1f ms", info.RoundTripMS)
	row("name", "%s", info.Name)
	row("map", "%s", info.Map)
	row("game", "%s (folder %q, app %d, protocol %d, version %q)", info.Description, info.Folder, info.AppID, info.Protocol, info.Version)
	row("slots", "%d of %d taken, %s; password: %t", info.Players, info.MaxPlayers, phrase.Count(info.Bots, "bot"), info.Password)

	row("players", "%s", countOrUnknown(r.Players))
	for _, player := range r.Players {
		connected := "?"
		if player.Seconds != nil {
			connected = (time.Duration(*player.Seconds) * time.Second).String()
		}
		row("", "%10s %6d  %s", connected, player.Score, player.Name)
	}
	row("rules", "%s", countOrUnknown(r.Rules))
	for _, rule := range r.Rules {
		row("", "%s = %s", rule.Name, rule.Value)
	}
}

func countOrUnknown[T any](list []T) string {
	if list == nil {
		return "unknown: not asked, or not answered"
	}
	return fmt.Sprint(len(list))
}
