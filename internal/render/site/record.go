package site

import (
	"net/netip"
	"time"

	"github.com/rollcall-list/rollcall/internal/report"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A record is what the page knows about one address. Each file fills only the fields that its view shows, and toServer
// in assets/js/data.js reads them. Times of type int64 are in Unix seconds.
type record struct {
	Address   netip.AddrPort     `json:"address"`
	Name      string             `json:"name,omitzero"`
	Reason    snapshot.Reason    `json:"reason"`
	Doubted   bool               `json:"doubted,omitzero"`
	Placement snapshot.Placement `json:"placement,omitzero"`

	// A row of the players' table has these.
	Map      string `json:"map,omitzero"`
	Mode     string `json:"mode,omitzero"`
	Country  string `json:"country,omitzero"`
	Slots    int    `json:"slots,omitzero"`
	Bots     int    `json:"bots,omitzero"`
	Password bool   `json:"password,omitzero"`
	Humans   *int   `json:"humans,omitzero"`
	// Uptime is in thousandths.
	Uptime *int `json:"uptime,omitzero"`
	// Lists names the filtered lists that have it, and Xash3D says whether that engine's list has it.
	Lists  []string `json:"lists,omitzero"`
	Xash3D bool     `json:"xash3d,omitzero"`

	// A verdict has these.
	Evidence    string            `json:"evidence,omitzero"`
	Signals     []snapshot.Signal `json:"signals,omitzero"`
	Banned      bool              `json:"banned,omitzero"`
	GraceUntil  int64             `json:"graceUntil,omitzero"`
	BlockedBy   string            `json:"blockedBy,omitzero"`
	BlockReason string            `json:"blockReason,omitzero"`
	Game        *game             `json:"game,omitzero"`
	LastSeen    int64             `json:"lastSeen,omitzero"`
	Changes     []snapshot.Change `json:"changes,omitzero"`
	// ListedFor is in seconds. It is nil if the server was never listed.
	ListedFor *int `json:"listedFor,omitzero"`

	// Only a server's card has these. Place counts from 1, and is 0 for a server that is left out.
	Place       int                `json:"place,omitzero"`
	Players     int                `json:"players,omitzero"`
	RemovedAt   int64              `json:"removedAt,omitzero"`
	Popularity  int                `json:"popularity,omitzero"`
	Tags        *snapshot.Tags     `json:"tags,omitzero"`
	Change      changeKind         `json:"change,omitzero"`
	Exempt      bool               `json:"exempt,omitzero"`
	FirstSeen   int64              `json:"firstSeen,omitzero"`
	Confirmed   int64              `json:"confirmed,omitzero"`
	Handshake   snapshot.Handshake `json:"handshake,omitzero"`
	Sources     []string           `json:"sources,omitzero"`
	Busy        *snapshot.Hours    `json:"busy,omitzero"`
	Mirrors     []netip.AddrPort   `json:"mirrors,omitzero"`
	MirrorCount int                `json:"mirrorCount,omitzero"`
}

// A game is what a server of another game or engine says that it runs.
type game struct {
	Folder   string `json:"folder"`
	AppID    int    `json:"appID"`
	Protocol int    `json:"protocol"`
}

// maxNamedMirrors is how many of its mirrors an original's card names. The view of the reason has all of them.
const maxNamedMirrors = 20

func newRecord(s *snapshot.Server) record {
	return record{Address: s.Address, Name: s.Name, Reason: s.Reason, Doubted: s.Doubted, Placement: s.Placement}
}

// withRow adds what the players' table shows.
func (r record) withRow(s *snapshot.Server) record {
	r.Mode, r.Country = s.GameMode, s.Country
	r.Map, r.Slots, r.Bots, r.Password = s.Map, s.MaxPlayers, s.Bots, s.Password
	if countsPeople(s) {
		r.Humans = new(s.Humans)
	}
	if ratio, ok := s.Uptime.Ratio(); ok {
		r.Uptime = new(int(ratio * 1000))
	}
	return r
}

// withVerdict adds the evidence and the changes: what the view of a reason shows.
func (r record) withVerdict(s *snapshot.Server) record {
	r.Evidence, r.Signals, r.LastSeen, r.Changes = s.Evidence, s.Signals, unix(s.LastSeen), s.Changes()
	r.BlockedBy, r.BlockReason, r.Banned, r.GraceUntil = s.BlockedBy, s.BlockReason, s.Banned, unix(s.GraceUntil)
	if s.Reason == snapshot.ReasonWrongGame {
		r.Game = &game{s.Folder, s.AppID, s.Protocol}
	}
	if span, ever := report.ListedFor(s); ever {
		r.ListedFor = new(int(span / time.Second))
	}
	return r
}

// withCard adds the rest of what a server's card shows.
func (r record) withCard(s *snapshot.Server, mirrors []netip.AddrPort) record {
	r.Players, r.Exempt, r.FirstSeen = s.Players, s.Exempt, unix(s.FirstSeen)
	r.Handshake, r.Sources, r.Tags = s.Handshake, s.Sources, s.Tags
	r.Mirrors, r.MirrorCount = mirrors[:min(len(mirrors), maxNamedMirrors)], len(mirrors)
	if s.Listed && !s.UnnamedSince.IsZero() {
		r.RemovedAt = s.UnnamedSince.Add(snapshot.RemovalWait).Unix()
	}
	if s.Listed && !s.Doubted {
		r.Busy, r.Popularity = s.Busy, s.Popularity
	}
	if s.Fake != nil && s.Reason.IsFake() {
		r.Confirmed = unix(s.Fake.ConfirmedAt)
	}
	return r
}

// countsPeople reports whether a server is listed on an answer in this crawl, with people who are believed.
func countsPeople(s *snapshot.Server) bool { return s.Reason.IsAnswering() && !s.Doubted }
