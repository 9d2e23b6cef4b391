package snapshot

import (
	"net/netip"
	"slices"
	"time"
)

// A Server is one address and its verdict.
type Server struct {
	Address netip.AddrPort `json:"address"`
	Listed  bool           `json:"listed"`
	Reason  Reason         `json:"reason"`
	// Evidence is a sentence for people. Its wording is not promised.
	Evidence string `json:"evidence"`
	// Since is when the present Reason began, and Was is the reason before it, if there was one. Only a server that has
	// answered some crawl has them.
	Since time.Time `json:"since,omitzero"`
	Was   Reason    `json:"was,omitempty"`
	// Earlier holds the changes of the last day before the one at Since, oldest first.
	Earlier []Change `json:"earlier,omitempty"`

	Signals []Signal `json:"signals,omitempty"`
	// Doubted marks a listed server with signals that a cache, a map change or a lost packet could explain. It ranks
	// behind the others until a later crawl confirms or clears them.
	Doubted bool `json:"doubted,omitzero"`
	// Exempt is set if the operator has exempted or pinned it, so that its signals cost it nothing.
	Exempt bool `json:"exempt,omitzero"`

	// Answer is what the server said at LastSeen. It is nil if the server never answered, so check it before reading Name
	// or another of its fields.
	*Answer
	// Humans is how many people play there now: the claim less bots, and no more than a roster backs if there was one.
	Humans int `json:"humans,omitzero"`
	// Busy is nil for a server that has never been listed on an answer, or if a full snapshot had no room for it.
	Busy *Hours `json:"busy,omitzero"`
	// Handshake is how it met the first step of joining at LastSeen. It is empty if that was not tried.
	Handshake Handshake `json:"handshake,omitempty"`
	// ChallengesInfo is set if it answers A2S_INFO only after a challenge.
	ChallengesInfo bool `json:"challenges_info,omitzero"`

	GameMode string `json:"game_mode,omitempty"`
	// CvarMode is the mode that the server's cvars name, where its name and map do not decide.
	CvarMode string `json:"cvar_mode,omitempty"`
	Country  string `json:"country,omitempty"`

	// FirstSeen and LastSeen are the times of the first and the latest crawl that it answered, here or at a witness.
	FirstSeen time.Time `json:"first_seen,omitzero"`
	LastSeen  time.Time `json:"last_seen,omitzero"`
	// MissingSince is the time of the first crawl after LastSeen.
	MissingSince time.Time `json:"missing_since,omitzero"`
	// LastOK is the time of the latest crawl that listed it on its own answer.
	LastOK time.Time `json:"last_ok,omitzero"`
	// UnlistedSeconds is how much of the time from FirstSeen on it spent off the list, up to its latest return.
	UnlistedSeconds int64 `json:"unlisted,omitzero"`
	// SeniorSince is the time of its first valid answer, or of the last time that it copied a senior server.
	SeniorSince time.Time `json:"senior_since,omitzero"`
	Uptime      Uptime    `json:"uptime,omitzero"`

	// Sources names the sources that gave it in this crawl. It is kept only for servers that have answered.
	Sources []string `json:"sources,omitempty"`
	// BlockedBy names the remote block list or the host name that blocks it.
	BlockedBy string `json:"blocked_by,omitempty"`
	// BlockReason is the reason that the block gives, if any.
	BlockReason string `json:"block_reason,omitempty"`
	// Fake is the fake verdict that stands against it, if any.
	Fake   *Verdict `json:"fake,omitzero"`
	Memory Memory   `json:"memory,omitzero"`
}

// Answered reports whether the server has ever answered, here or at a witness.
func (s *Server) Answered() bool { return s.Answer != nil }

// Signs returns the signals for which a listed server's people are not believed.
func (s *Server) Signs() []Signal {
	if !s.Doubted {
		return nil
	}
	return s.Signals
}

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

// Hours holds the usual number of people on a server for each hour of the day, from 00:00 UTC on, in tenths of a person.
// An hour that no crawl has seen is -1. Each value follows the last four days or so.
type Hours [24]int16

// A Handshake is a stable word for how a server answered getchallenge, the first step of joining.
type Handshake string

// The answers.
const (
	HandshakeEmulated Handshake = "emulated" // a challenge, from a server that looks like ReUnion or dproto and so needs no Steam
	HandshakeSteam    Handshake = "steam"    // a challenge, with the id of a Steam logon
	HandshakeOther    Handshake = "other"    // a challenge that shows neither
	HandshakeRedirect Handshake = "redirect" // another address to go to
	HandshakeBanned   Handshake = "banned"   // a message that the crawler's address is banned
	HandshakeSilent   Handshake = "silent"   // nothing
)

// An Answer is a server's reply to A2S_INFO.
type Answer struct {
	Name        string `json:"name"`
	Map         string `json:"map"`
	Description string `json:"description"`
	Players     int    `json:"players"`
	MaxPlayers  int    `json:"max_players"`
	Bots        int    `json:"bots"`
	Password    bool   `json:"password,omitzero"`
	Folder      string `json:"folder,omitempty"`
	Protocol    int    `json:"protocol,omitzero"`
	AppID       int    `json:"app_id,omitzero"`
}

// A Verdict is a finding that a server is fake.
type Verdict struct {
	Reason   Reason `json:"reason"`
	Evidence string `json:"evidence"`
	// Grounds are the signals that it rests on.
	Grounds []SignalCode `json:"grounds"`
	// Original is the server that a mirror copies.
	Original netip.AddrPort `json:"original,omitzero"`
	// ConfirmedAt is the time of the latest crawl with evidence for it.
	ConfirmedAt time.Time `json:"confirmed_at"`
}

// Uptime is how long a server was watched, and how much of that time it answered. Both fade with a half-life of a week,
// so the record has a fixed size and old outages are forgiven.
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
