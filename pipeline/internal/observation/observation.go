// Package observation is what one crawl saw, as plain data, and the recording that holds it.
//
// An observation has no nickname and no challenge in it. Where deciding must compare those, each distinct one has a
// serial number, which means nothing outside its observation.
package observation

import (
	"net/netip"
	"time"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/snapshot"
)

// An Observation is all that deciding needs besides the settings.
type Observation struct {
	// Started is when the sources had answered, and Ended when the last server had.
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended"`

	// Datagrams is how many were sent, or 0 if the prober does not count them.
	Datagrams int `json:"datagrams,omitzero"`
	// HasCountries is set if there was a country database, which GeoCredit names.
	HasCountries bool            `json:"has_countries,omitzero"`
	GeoCredit    snapshot.Credit `json:"geo_credit,omitzero"`
	// CvarsWanted is a digest of the settings that chose which cvars were kept. AllCvars is set if the others were too.
	CvarsWanted string `json:"cvars_wanted,omitempty"`
	AllCvars    bool   `json:"all_cvars,omitzero"`
	// Attachment is the caller's own data.
	Attachment []byte `json:"attachment,omitempty"`

	// Previous is the snapshot that the crawl began from, or nil.
	Previous *snapshot.Snapshot `json:"-"`
	Sources  []Source           `json:"-"`
	// Servers are the addresses that were asked, in order.
	Servers []*Server `json:"-"`
}

// MemorySource is the name under which the last snapshot stands among the sources.
const MemorySource = "last snapshot"

// A Source is what one source gave.
type Source struct {
	Name   string `json:"name"`
	Origin Origin `json:"origin"`
	Error  string `json:"error,omitempty"`
	// Addresses are in the source's own order.
	Addresses []address.Packed `json:"addresses"`
	// Skipped counts the addresses that it gave beyond its share of the budget. They are not in Addresses.
	Skipped int `json:"skipped,omitzero"`
	// Witness is nil unless the source is another Rollcall.
	Witness *Witness `json:"witness,omitzero"`
}

// A Witness is what another Rollcall saw for itself in its crawl at GeneratedAt. That is zero if it could not be read.
type Witness struct {
	GeneratedAt time.Time   `json:"generated_at,omitzero"`
	Servers     []Testimony `json:"servers,omitempty"`
}

// A Testimony is a witness's word on one server that it lists on the server's own answer.
type Testimony struct {
	Address        netip.AddrPort     `json:"address"`
	Answer         snapshot.Answer    `json:"answer"`
	Humans         int                `json:"humans,omitzero"`
	GameMode       string             `json:"game_mode,omitempty"`
	Doubted        bool               `json:"doubted,omitzero"`
	Handshake      snapshot.Handshake `json:"handshake,omitempty"`
	ChallengesInfo bool               `json:"challenges_info,omitzero"`
}

// An Origin says how far a source is trusted. The values are those of pipeline.Origin.
type Origin int

// The origins, the least trusted first.
const (
	OriginPublic Origin = iota
	OriginPrivate
	OriginOperator
)

// A Server is all that one address answered.
type Server struct {
	Address netip.AddrPort `json:"address"`
	// Looks holds its answers, the first one first. There are none if it was silent.
	Looks     []Look        `json:"looks,omitempty"`
	RoundTrip time.Duration `json:"round_trip,omitzero"`
	// Banned is set if all that it said was that the crawler is banned. Fault describes any other unusual silence.
	Banned bool   `json:"banned,omitzero"`
	Fault  string `json:"fault,omitempty"`

	// Rules is nil unless the rules query was answered. RulesLost and RosterLost are set if a query was not.
	Rules      *Rules `json:"rules,omitzero"`
	RulesLost  bool   `json:"rules_lost,omitzero"`
	RosterLost bool   `json:"roster_lost,omitzero"`

	Handshakes []Handshake `json:"handshakes,omitempty"`
	// CannedChallenge is set if any of its challenges was the fixed one of a known fake program.
	CannedChallenge bool `json:"canned_challenge,omitzero"`

	// Country is what the country database said of its address.
	Country string `json:"country,omitempty"`
}

// Answered reports whether s was asked and answered A2S_INFO. It may be called on nil.
func (s *Server) Answered() bool { return s != nil && len(s.Looks) > 0 }

// Info returns the first answer of a server that answered.
func (s *Server) Info() *Info { return &s.Looks[0].Info }

// A Look is one answer to A2S_INFO, and the roster that was asked for with it. The roster is nil if it is unknown.
type Look struct {
	At     time.Time `json:"at"`
	Info   Info      `json:"info"`
	Roster *Roster   `json:"roster,omitzero"`
}

// Info is a reply to A2S_INFO.
type Info struct {
	snapshot.Answer
	// Raw is set if some text was not UTF-8. Mode rules match the bytes as they were sent.
	Raw *RawText `json:"raw,omitzero"`

	Legacy     bool   `json:"legacy,omitzero"`
	Proxy      bool   `json:"proxy,omitzero"`
	Version    string `json:"version,omitempty"`
	GamePort   uint16 `json:"game_port,omitzero"`
	SteamID    uint64 `json:"steam_id,omitzero"`
	Challenged bool   `json:"challenged,omitzero"`
}

// RawText is a server's name, map and description as it sent them.
type RawText struct {
	Name        []byte `json:"name"`
	Map         []byte `json:"map"`
	Description []byte `json:"description"`
}

// MaxSeats is how many players the engine holds, and so how many of a roster are kept.
const MaxSeats = 32

// A Roster is a reply to A2S_PLAYER.
type Roster struct {
	// At is when it arrived, which the connection times count back from.
	At time.Time `json:"at"`
	// Size counts all its players.
	Size int `json:"size"`
	// NamesCheck is 12 bits of a hash of all its nicknames, or 0 if there is only one. That is enough to tell other people
	// from the same ones in a later crawl, and too little to find a nickname.
	NamesCheck uint16 `json:"names_check,omitzero"`
	// Seats holds the players that have a usable time, the longest connected first.
	Seats []Seat `json:"seats,omitempty"`
}

// A Seat is one player of a roster.
type Seat struct {
	Connected time.Duration `json:"t"`
	// Name is the nickname's serial number.
	Name  uint32 `json:"n"`
	Score int32  `json:"score,omitzero"`
	// Common is set for a default nickname such as "Player", StockBot for one that the game gives its bots, and FlaggedBot
	// if ReUnion says that it is a bot.
	Common     bool `json:"common,omitzero"`
	StockBot   bool `json:"stock_bot,omitzero"`
	FlaggedBot bool `json:"bot,omitzero"`
}

// Rules is what was kept of a reply to A2S_RULES.
type Rules struct {
	Cvars []snapshot.Cvar `json:"cvars,omitempty"`
}

// A Handshake is one try at the first step of joining.
type Handshake struct {
	At     time.Time `json:"at"`
	Silent bool      `json:"silent,omitzero"`
	// Challenge is the challenge's serial number, or 0 if there was none.
	Challenge  uint32 `json:"challenge_serial,omitzero"`
	SteamID    uint64 `json:"steam_id,omitzero"`
	Redirects  bool   `json:"redirects,omitzero"`
	RedirectTo string `json:"redirect_to,omitempty"`
	// Refused is set if the server printed a message, such as that the crawler is banned.
	Refused bool `json:"refused,omitzero"`
}
