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
	// Tags says what its sv_tags decide, and how to set them.
	Tags string `json:"tags,omitempty"`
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
	// Place is its place in that snapshot's list, from 1, and PlaceWhy says what put it there.
	Place    int    `json:"place,omitzero"`
	PlaceWhy string `json:"place_why,omitempty"`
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
		r.Tags = describeTags(&in.Verdict)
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
			if r.InSnapshot = &previous.Servers[i]; r.InSnapshot.Listed {
				r.Place, r.PlaceWhy = i+1, placeWhy(r.InSnapshot)
			}
		}
		r.Difference = r.difference()
	}
	if judged && in.Verdict.Reason == snapshot.ReasonOK && !r.InSnapshot.Answered() {
		r.Unchecked = "Farms and mirrors were not checked. They show only beside other servers, " +
			"so that takes a snapshot that knows this one: crawl first, or name a list with --snapshot."
	}
	return r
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
	if r.Place > 0 {
		row("place", "%d. %s", r.Place, r.PlaceWhy)
	}
	if r.Difference != "" {
		row("difference", "%s", r.Difference)
	}
	if r.Verdict.GameMode != "" {
		row("mode", "%s: %s", r.Verdict.GameMode, r.ModeWhy)
	}
	if r.Info == nil || r.Verdict.Reason == snapshot.ReasonOptedOut {
		return
	}
	info := r.Info
	row("country", "%s", cmp.Or(r.Verdict.Country, "unknown (--geo names a database)"))
	row("tags", "%s", r.Tags)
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
