package site

import (
	"net/netip"
	"time"

	"github.com/rollcall-list/rollcall/internal/report"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A record is what the page knows about one address. Each file fills only the fields that its view shows, and toServer
// in assets/js/data.js reads them. Times are in Unix seconds.
type record struct {
	Address netip.AddrPort  `json:"address"`
	Name    string          `json:"name,omitzero"`
	Reason  snapshot.Reason `json:"reason"`
	Doubted bool            `json:"doubted,omitzero"`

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
	Evidence    string                `json:"evidence,omitzero"`
	Signals     []snapshot.Signal     `json:"signals,omitzero"`
	Grounds     []snapshot.SignalCode `json:"grounds,omitzero"`
	Original    netip.AddrPort        `json:"original,omitzero"`
	BlockedBy   string                `json:"blockedBy,omitzero"`
	BlockReason string                `json:"blockReason,omitzero"`
	Game        *game                 `json:"game,omitzero"`
	LastSeen    int64                 `json:"lastSeen,omitzero"`
	Changes     []change              `json:"changes,omitzero"`
	// ListedFor is in seconds. It is nil if the server was never listed.
	ListedFor *int `json:"listedFor,omitzero"`

	// Only a server's card has these. Place counts from 1.
	Place       int                `json:"place,omitzero"`
	Players     int                `json:"players,omitzero"`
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

type change struct {
	At   int64           `json:"at"`
	From snapshot.Reason `json:"from,omitzero"`
	To   snapshot.Reason `json:"to"`
}

// maxNamedMirrors is how many of its mirrors an original's card names. The view of the reason has all of them.
const maxNamedMirrors = 20

func newRecord(s *snapshot.Server) record {
	r := record{Address: s.Address, Reason: s.Reason, Doubted: s.Doubted}
	if s.Answered() {
		r.Name = s.Name
	}
	return r
}

// withRow adds what the players' table shows.
func (r record) withRow(s *snapshot.Server) record {
	r.Mode, r.Country = s.GameMode, s.Country
	if s.Answered() {
		r.Map, r.Slots, r.Bots, r.Password = s.Map, s.MaxPlayers, s.Bots, s.Password
	}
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
	r.Evidence, r.Signals, r.LastSeen = s.Evidence, s.Signals, unix(s.LastSeen)
	r.BlockedBy, r.BlockReason = s.BlockedBy, s.BlockReason
	if s.Fake != nil && s.Reason.IsFake() {
		r.Grounds, r.Original = s.Fake.Grounds, s.Fake.Original
	}
	if s.Answered() && s.Reason == snapshot.ReasonWrongGame {
		r.Game = &game{s.Folder, s.AppID, s.Protocol}
	}
	for _, c := range s.Changes() {
		r.Changes = append(r.Changes, change{c.At.Unix(), c.From, c.To})
	}
	if span, ever := report.ListedFor(s); ever {
		r.ListedFor = new(int(span / time.Second))
	}
	return r
}

// cardRecord returns all that a server's card shows. place is 0 for a server that is left out.
func cardRecord(s *snapshot.Server, place int, mirrors []netip.AddrPort) record {
	r := newRecord(s).withRow(s).withVerdict(s)
	r.Place, r.Exempt, r.FirstSeen = place, s.Exempt, unix(s.FirstSeen)
	r.Handshake, r.Sources = s.Handshake, s.Sources
	r.Mirrors, r.MirrorCount = mirrors[:min(len(mirrors), maxNamedMirrors)], len(mirrors)
	if s.Answered() {
		r.Players = s.Players
	}
	if s.Listed {
		r.Busy = s.Busy
	}
	if s.Fake != nil && s.Reason.IsFake() {
		r.Confirmed = unix(s.Fake.ConfirmedAt)
	}
	return r
}

// countsPeople reports whether a server is listed on an answer in this crawl, with people who are believed.
func countsPeople(s *snapshot.Server) bool {
	return s.Listed && !s.Doubted && (s.Reason == snapshot.ReasonOK || s.Reason == snapshot.ReasonWitnessed)
}
