package snapshot

import (
	"net/netip"
	"slices"
	"time"
)

const (
	// RemovalWait is how long a server stays listed when it is not sure that it was taken out of the seeds on purpose.
	RemovalWait = 48 * time.Hour
	// UnknownHostKey says that it is not known whether a host name gave a server.
	UnknownHostKey = "?"
)

// A Server is one address and its verdict.
type Server struct {
	Address netip.AddrPort `json:"address"`
	Listed  bool           `json:"listed"`
	Reason  Reason         `json:"reason"`
	// Evidence is a sentence for people. Its wording is not promised.
	Evidence string `json:"evidence"`
	// Since is when the present Reason began, and Was is the reason before it, if there was one.
	// Only a server that is listed, or has answered some crawl, has them.
	Since time.Time `json:"since,omitzero"`
	Was   Reason    `json:"was,omitempty"`
	// Earlier holds the changes of the last day before the one at Since, oldest first.
	Earlier []Change `json:"earlier,omitempty"`

	// Signals are the proof that drops it, or else its signs.
	Signals []Signal `json:"signals,omitempty"`
	// Doubted marks a listed server with a sign. It counts no people, and ranks behind the others that answer.
	Doubted bool `json:"doubted,omitzero"`
	// DoubtedSince is when that began. It is zero for a sign that an older release found.
	DoubtedSince time.Time `json:"doubted_since,omitzero"`
	// Exempt is set if the operator has exempted or pinned it, so that its signals cost it nothing.
	Exempt bool `json:"exempt,omitzero"`
	// Placement is set if a rule, and not its Popularity, gave a listed server its place.
	Placement Placement `json:"placement,omitempty"`
	// Banned is set if it replied to this crawl only that the crawler's address is banned.
	Banned bool `json:"banned,omitzero"`
	// GraceUntil is when a server on grace leaves the list. It is zero while most of the list is silent.
	GraceUntil time.Time `json:"grace_until,omitzero"`

	// Info is what the server said at LastSeen. It is zero if the server never answered, has opted out, or is
	// blocked by its address.
	Info
	// Humans is how many people play there now, as far as they are believed.
	Humans int `json:"humans,omitzero"`
	// Popularity is the average of Humans over this crawl and recent ones, in tenths of a person. It orders the list.
	Popularity int `json:"popularity,omitzero"`
	// Busy is nil for a server that has never been listed on an answer, or if a full snapshot had no room for it.
	Busy *Hours `json:"busy,omitzero"`
	// Handshake is how it met the first step of joining at LastSeen. It is empty if that was not tried.
	Handshake Handshake `json:"handshake,omitempty"`
	// ChallengesInfo is set if it answers A2S_INFO only after a challenge.
	ChallengesInfo bool `json:"challenges_info,omitzero"`

	GameMode string `json:"game_mode,omitempty"`
	Country  string `json:"country,omitempty"`
	// Tags is nil unless its sv_tags speak to the list.
	Tags *Tags `json:"tags,omitzero"`

	// FirstSeen and LastSeen are the times of the first and the latest crawl that it answered, here or at a witness.
	FirstSeen time.Time `json:"first_seen,omitzero"`
	LastSeen  time.Time `json:"last_seen,omitzero"`
	// MissingSince is the time of the first crawl after LastSeen.
	MissingSince time.Time `json:"missing_since,omitzero"`
	// LastOK is the time of the latest crawl that listed it on its own answer.
	LastOK time.Time `json:"last_ok,omitzero"`
	// UnlistedSeconds is how much of the time from FirstSeen on it spent off the list, up to its latest return.
	UnlistedSeconds int64  `json:"unlisted,omitzero"`
	Uptime          Uptime `json:"uptime,omitzero"`

	// Sources names the sources that give it, or that gave it before they failed or its removal began to wait.
	// A server that never answered has only the first.
	Sources []string `json:"sources,omitempty"`
	// HostKey is the key in [Snapshot.Hosts] of the operator's host name for it, if it has only ever been known by that
	// name. The entry then moves with the name. It is [UnknownHostKey] if an older release has stored the entry.
	HostKey string `json:"host_key,omitempty"`
	// UnnamedSince is the first crawl in which no source named it, if its removal is not sure. It stays listed for
	// [RemovalWait]. After that it keeps the time only if a source has left it out, and not the operator.
	UnnamedSince time.Time `json:"unnamed_since,omitzero"`
	// BlockedBy names the block list or the entry of the configuration that blocks it.
	BlockedBy string `json:"blocked_by,omitempty"`
	// BlockReason is the reason that the block gives, if any.
	BlockReason string `json:"block_reason,omitempty"`
	// Fake is the fake verdict that stands against it, if any.
	Fake *Verdict `json:"fake,omitzero"`
	// HadPeople is set once it has shown people of its own. Nothing that other servers show can then count against it.
	HadPeople bool `json:"had_people,omitzero"`
	// CopyOf is the finding that it copies another server. It stays until that one is gone, or their players differ.
	CopyOf *Signal `json:"copy_of,omitzero"`
	// Answer is nil if the server never answered.
	Answer *Answer `json:"memory,omitzero"`
}

// Answered reports whether the server has ever answered, here or at a witness. It may be called on nil.
func (s *Server) Answered() bool { return s != nil && s.Answer != nil }

// Signs returns the signals for which a listed server's people are not believed.
func (s *Server) Signs() []Signal {
	if !s.Doubted {
		return nil
	}
	return s.Signals
}

// Tags are what a server's owner says to the list, through the cvar sv_tags.
type Tags struct {
	// At is the latest crawl that heard them.
	At time.Time `json:"at,omitzero"`
	// Mode and Country replace what would be found, unless the operator has set them.
	Mode    string `json:"mode,omitempty"`
	Country string `json:"country,omitempty"`
	// Unlisted takes the server off every list.
	Unlisted bool `json:"unlisted,omitzero"`
	// UnknownMode and UnknownCountry are values that changed nothing, as the server sent them.
	UnknownMode    string `json:"unknown_mode,omitempty"`
	UnknownCountry string `json:"unknown_country,omitempty"`
}

// A Placement is a stable word for a rule that moves a server in the list.
type Placement string

// The placements.
const (
	PlacementTop       Placement = "top"        // the operator has put it first
	PlacementSeeds     Placement = "seeds"      // the list has the order of the operator's seeds
	PlacementPassword  Placement = "password"   // it has people, but follows the open servers that have some
	PlacementHostLimit Placement = "host-limit" // its IP address has three better servers in the first 50 places
)

// A Change is a server's passing from one reason to another. From is empty if the server was new.
type Change struct {
	At   time.Time `json:"at"`
	From Reason    `json:"from,omitempty"`
	To   Reason    `json:"to"`
}

// Changes returns the server's latest change however old it is, after the others of the last day.
func (s *Server) Changes() []Change {
	if s.Since.IsZero() {
		return nil
	}
	return append(slices.Clip(s.Earlier), Change{s.Since, s.Was, s.Reason})
}

// Hours holds the usual number of people on a server for each hour of the day, from 00:00 UTC on, in tenths of a
// person. An hour that no crawl has seen is -1. Each value follows the last four days or so.
type Hours [24]int16

// A Verdict is a finding that a server is fake.
type Verdict struct {
	Reason   Reason `json:"reason"`
	Evidence string `json:"evidence"`
	// Grounds holds the proof that it rests on.
	Grounds []SignalCode `json:"grounds"`
	// Original is the server that a mirror copies, or that a redirect names.
	Original netip.AddrPort `json:"original,omitzero"`
	// ConfirmedAt is the time of the latest crawl with evidence for it.
	ConfirmedAt time.Time `json:"confirmed_at"`
}

// Uptime is how long a server was watched, and how much of that time it answered. Both fade with a half-life of a
// week, so the record has a fixed size and old outages are forgiven.
type Uptime struct {
	UpSeconds      int64 `json:"up"`
	WatchedSeconds int64 `json:"watched"`
}

// Ratio returns the share of the watched time that the server answered, and false if it has not been watched yet.
func (u Uptime) Ratio() (float64, bool) {
	if u.WatchedSeconds <= 0 {
		return 0, false
	}
	return float64(u.UpSeconds) / float64(u.WatchedSeconds), true
}
