package observation

import (
	"cmp"
	"net/netip"
	"time"

	"github.com/rollcall-list/rollcall/rules"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A Server is all that one address answered.
type Server struct {
	Address netip.AddrPort `json:"address"`
	// Info is nil if it was silent.
	Info      *Info         `json:"info,omitzero"`
	RoundTrip time.Duration `json:"round_trip,omitzero"`
	// Banned is set if all that it said was that the crawler is banned. Fault describes any other unusual silence.
	Banned bool   `json:"banned,omitzero"`
	Fault  string `json:"fault,omitempty"`

	// Roster is nil if its players are unknown. If AskedTwice is set, SecondRoster is the answer of a second later.
	Roster       *Roster `json:"roster,omitzero"`
	SecondRoster *Roster `json:"second_roster,omitzero"`
	AskedTwice   bool    `json:"asked_twice,omitzero"`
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
func (s *Server) Answered() bool { return s != nil && s.Info != nil }

// Challenge returns the serial number of the server's challenge, or 0 if it gave none.
func (s *Server) Challenge() uint32 {
	for _, h := range s.Handshakes {
		if h.Challenge != 0 {
			return h.Challenge
		}
	}
	return 0
}

// Redirects counts the handshakes that it answered with a redirect, and those that it answered with a challenge alone.
func (s *Server) Redirects() (redirected, accepted int) {
	for _, h := range s.Handshakes {
		if h.Redirects {
			redirected++
		} else if h.Challenge != 0 {
			accepted++
		}
	}
	return redirected, accepted
}

// Handshake sums its handshakes up. dproto shows itself by the old form of A2S_INFO, and ReUnion by the Steam id 1.
func (s *Server) Handshake() (kind snapshot.Handshake) {
	for _, h := range s.Handshakes {
		switch {
		case h.Redirects:
			return snapshot.HandshakeRedirect
		case h.Challenge != 0 && (h.SteamID == 1 || s.Info.Legacy):
			kind = snapshot.HandshakeEmulated
		case h.Challenge != 0 && isSteamLogon(h.SteamID):
			kind = snapshot.HandshakeSteam
		case h.Challenge != 0:
			kind = snapshot.HandshakeOther
		case h.Refused:
			kind = snapshot.HandshakeBanned
		default:
			kind = cmp.Or(kind, snapshot.HandshakeSilent)
		}
	}
	return kind
}

func isSteamLogon(id uint64) bool {
	const publicUniverse, gameServer, anonymousGameServer = 1, 3, 4
	kind := id >> 52 & 0xF
	return id>>56 == publicUniverse && (kind == gameServer || kind == anonymousGameServer) && uint32(id) != 0
}

// Info is a reply to A2S_INFO.
type Info struct {
	snapshot.Info
	// Raw is set if some text was not UTF-8. Mode rules match the bytes as they were sent.
	Raw *RawText `json:"raw,omitzero"`

	Legacy     bool   `json:"legacy,omitzero"`
	Proxy      bool   `json:"proxy,omitzero"`
	Version    string `json:"version,omitempty"`
	GamePort   uint16 `json:"game_port,omitzero"`
	SteamID    uint64 `json:"steam_id,omitzero"`
	Challenged bool   `json:"challenged,omitzero"`
	// Tags have no time yet.
	Tags *snapshot.Tags `json:"tags,omitzero"`
}

// Text returns the name, the map and the description as they were sent.
func (info *Info) Text() rules.Server {
	if raw := info.Raw; raw != nil {
		return rules.Server{Name: string(raw.Name), Map: string(raw.Map), Description: string(raw.Description)}
	}
	return rules.Server{Name: info.Name, Map: info.Map, Description: info.Description}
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
	// Cut is set if the list ends in the middle, as some caches leave it.
	Cut bool `json:"cut,omitzero"`
	// NamesCheck is 12 bits of a hash of all its nicknames, or 0 if there is only one.
	NamesCheck uint16 `json:"names_check,omitzero"`
	// Seats holds the players that have a usable time, the longest connected first.
	Seats []Seat `json:"seats,omitempty"`
}

// A Seat is one player of a roster.
type Seat struct {
	Connected time.Duration `json:"t"`
	// Name is the nickname's serial number. Check is eight bits of its hash, which mean the same in the next crawl.
	Name  uint32 `json:"n"`
	Check uint8  `json:"c,omitzero"`
	Score int32  `json:"score,omitzero"`
	// Blank is set if it has no nickname, HLTV if the nickname is a relay's, and FlaggedBot if ReUnion calls it a bot.
	Blank      bool `json:"blank,omitzero"`
	HLTV       bool `json:"hltv,omitzero"`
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
