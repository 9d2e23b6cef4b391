package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/pipeline"
	"github.com/rollcall-list/rollcall/snapshot"
)

// An Inspection is the output of crawl inspect. Its JSON members are promised. A list is null if it is unknown.
type Inspection struct {
	Verdict snapshot.Server `json:"verdict"`
	ModeWhy string          `json:"mode_why,omitempty"`
	Remedy  string          `json:"remedy,omitempty"`
	// Unchecked says what a listed server could not be checked for.
	Unchecked string `json:"unchecked,omitempty"`

	Info      *inspectedInfo      `json:"info"`
	Players   []inspectedPlayer   `json:"players"`
	Rules     []inspectedRule     `json:"rules"`
	Handshake *inspectedHandshake `json:"handshake"`

	// InSnapshot is the server's entry in the snapshot of SnapshotAt, and Difference explains another verdict there.
	SnapshotAt time.Time        `json:"snapshot_at,omitzero"`
	InSnapshot *snapshot.Server `json:"in_snapshot,omitzero"`
	Difference string           `json:"difference,omitempty"`
}

type inspectedInfo struct {
	snapshot.Info
	Legacy      bool    `json:"legacy"`
	Secure      bool    `json:"secure"`
	Version     string  `json:"version"`
	RoundTripMS float64 `json:"round_trip_ms"`
}

type inspectedPlayer struct {
	Name    string   `json:"name"`
	Score   int      `json:"score"`
	Seconds *float64 `json:"seconds"`
}

type inspectedRule struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type inspectedHandshake struct {
	Challenge *uint32 `json:"challenge"`
	// SteamID is text, because JSON readers round numbers of its size.
	SteamID  uint64  `json:"steam_id,string"`
	Redirect *string `json:"redirect"`
	Message  string  `json:"message,omitempty"`
}

// NewInspection sets a server beside its entry in a snapshot, which may be nil. judged is unset if detection is off.
func NewInspection(in *pipeline.Inspection, previous *snapshot.Snapshot, judged bool) *Inspection {
	r := &Inspection{Verdict: in.Verdict, Remedy: remedy(&in.Verdict)}
	if in.Verdict.GameMode != "" {
		r.ModeWhy = in.ModeWhy
	}
	if in.Info != nil {
		roundTrip := float64(in.RoundTrip.Microseconds()) / 1000
		r.Info = &inspectedInfo{in.Verdict.Info, in.Info.Legacy, in.Info.Secure, in.Info.Version, roundTrip}
		if in.Details.Players != nil || in.Info.Players == 0 {
			r.Players = []inspectedPlayer{}
		}
	}
	for _, player := range in.Details.Players {
		entry := inspectedPlayer{Name: player.Name, Score: player.Score}
		if player.Connected >= 0 {
			entry.Seconds = new(player.Connected.Round(time.Millisecond).Seconds())
		}
		r.Players = append(r.Players, entry)
	}
	if in.Details.Rules != nil {
		r.Rules = make([]inspectedRule, len(in.Details.Rules))
		for i, rule := range in.Details.Rules {
			r.Rules[i] = inspectedRule(rule)
		}
	}
	if h := in.Handshake; h != nil {
		r.Handshake = &inspectedHandshake{SteamID: h.SteamID, Message: h.Message}
		if h.HasChallenge {
			r.Handshake.Challenge = &h.Challenge
		}
		if h.Redirects {
			r.Handshake.Redirect = &h.RedirectTo
		}
	}
	if previous != nil {
		r.SnapshotAt = previous.GeneratedAt
		isIt := func(s snapshot.Server) bool { return s.Address == r.Verdict.Address }
		if i := slices.IndexFunc(previous.Servers, isIt); i >= 0 {
			r.InSnapshot = &previous.Servers[i]
		}
		r.Difference = r.difference()
	}
	if judged && in.Verdict.Reason == snapshot.ReasonOK && !r.InSnapshot.Answered() {
		r.Unchecked = "Farms and mirrors were not checked. They show only beside other servers, " +
			"so that takes a snapshot that knows this one: crawl first, or name a list with --snapshot."
	}
	return r
}

// remedy names the setting that would change a verdict.
func remedy(s *snapshot.Server) string {
	entry := func(address fmt.Stringer, key string) string {
		return fmt.Sprintf("add {address: %q, %s: true} under servers: in the configuration.", address, key)
	}
	if s.Reason.IsFake() && s.Reason != snapshot.ReasonFarm {
		return "If the server is real, the operator can " + entry(s.Address, "exempt")
	}
	switch s.Reason {
	case snapshot.ReasonFarm:
		return "If the host's servers are real, the operator can " + entry(s.Address.Addr(), "exempt")
	case snapshot.ReasonSilent, snapshot.ReasonGrace:
		return "Check the port, and that the firewall lets UDP queries in. To list it unreached, " +
			"the operator can " + entry(s.Address, "pin")
	case snapshot.ReasonBlocked:
		return "Only the operator can lift a block, by changing block: in the configuration. A pin does not beat it."
	case snapshot.ReasonNotPublic:
		return "Give the server's public address, or pass --allow-private."
	case snapshot.ReasonWrongGame, snapshot.ReasonProxy:
		return "No setting lists it: the list is only for servers that the Counter-Strike 1.6 client can join."
	case snapshot.ReasonLowPort, snapshot.ReasonTooManyPorts, snapshot.ReasonNotAsked:
		return "Ask the operator to add it to the seeds."
	}
	return ""
}

func (r *Inspection) difference() string {
	then := r.InSnapshot
	switch {
	case then == nil:
		return "The crawler does not know this address: no source names it. Ask the operator to add it to the seeds."
	case then.Reason == r.Verdict.Reason:
		return ""
	case r.Info != nil && then.Reason.IsSilent():
		return "It answers you, but did not answer the crawler. It was down then, " +
			"or a firewall drops the crawler's queries; if that lasts, ask the operator to pin it."
	case r.Verdict.Reason.IsSilent() && then.LastSeen.Equal(r.SnapshotAt):
		return "It answered the crawler, but does not answer you. It has gone down since, " +
			"or something between you and it drops UDP."
	}
	return strings.TrimSpace("The crawler's verdict differs, because the answers have changed since " +
		"or it has other settings. " + remedy(then))
}

// Print writes it for people.
func (r *Inspection) Print(console cli.Console) {
	row := func(label, format string, args ...any) {
		console.Printf("%-12s%s", label, phrase.Printable(fmt.Sprintf(format, args...)))
	}
	verdict := func(label string, s *snapshot.Server) {
		row(label, "%s (%s). %s", map[bool]string{true: "listed", false: "left out"}[s.Listed], s.Reason, s.Evidence)
	}

	row("address", "%s", r.Verdict.Address)
	if r.Unchecked == "" {
		verdict("verdict", &r.Verdict)
	} else {
		row("verdict", "would be listed, on its own answers alone (%s). %s", r.Verdict.Reason, r.Verdict.Evidence)
		row("unchecked", "%s", r.Unchecked)
	}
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
	row("game", "%s (folder %q, app %d, protocol %d, version %q)",
		info.Description, info.Folder, info.AppID, info.Protocol, info.Version)
	row("slots", "%d of %d taken, %s; password: %t",
		info.Players, info.MaxPlayers, phrase.Count(info.Bots, "bot"), info.Password)
	row("handshake", "%s", r.handshake())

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

func (r *Inspection) handshake() string {
	h := r.Handshake
	switch {
	case h == nil && r.Verdict.Handshake == "":
		return "not sent"
	case h == nil:
		return "no answer to getchallenge, so players probably cannot join"
	}
	var parts []string
	if h.Redirect != nil {
		parts = append(parts, fmt.Sprintf("a redirect to %q", *h.Redirect))
	}
	if h.Challenge != nil {
		parts = append(parts, fmt.Sprintf("the challenge %d, with the Steam id %d", *h.Challenge, h.SteamID))
	}
	if h.Message != "" || len(parts) == 0 {
		parts = append(parts, fmt.Sprintf("the message %q", h.Message))
	}
	return strings.Join(parts, "; ")
}

func countOrUnknown[T any](list []T) string {
	if list == nil {
		return "unknown: not asked, or not answered"
	}
	return fmt.Sprint(len(list))
}
