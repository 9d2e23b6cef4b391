package snapshot

import "time"

// Info is a server's reply to A2S_INFO.
type Info struct {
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

// An Answer is what a server last said besides its [Info], as far as the next crawl must compare with it.
// It holds no nickname and no challenge.
type Answer struct {
	// RawName is the name as it was sent, if that was not UTF-8.
	RawName []byte `json:"raw_name,omitempty"`

	// Roster is a digest of its player list. RosterSince is the first crawl that saw that digest.
	Roster      string    `json:"roster,omitempty"`
	RosterSince time.Time `json:"roster_since,omitzero"`
	// Seats has four bytes for each player at [Server.LastSeen]: the connection time, and eight bits of a hash of the
	// nickname, which are too few to find it. It is empty if the player list is unknown.
	Seats []byte `json:"seats,omitempty"`
	// ShortRoster is set if its player list was not answered, or was much shorter than its claim.
	ShortRoster bool `json:"short_roster,omitzero"`
	// Cvars are those of its public cvars that name a mode or that a block matched.
	// CvarsAt is when it gave them, or zero if they are to be asked for again.
	Cvars   []Cvar    `json:"cvars,omitempty"`
	CvarsAt time.Time `json:"cvars_at,omitzero"`
}

// A Cvar is one of a server's public settings.
type Cvar struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// A Handshake is a stable word for how a server answered getchallenge, the first step of joining.
type Handshake string

// The answers.
const (
	HandshakeEmulated Handshake = "emulated" // a challenge, from ReUnion or dproto, which need no Steam
	HandshakeSteam    Handshake = "steam"    // a challenge, with the id of a Steam logon
	HandshakeOther    Handshake = "other"    // a challenge that shows neither
	HandshakeRedirect Handshake = "redirect" // another address to go to
	HandshakeBanned   Handshake = "banned"   // a message that the crawler's address is banned
	HandshakeSilent   Handshake = "silent"   // nothing
)
