// Package fleet simulates game servers on loopback, for the demo, the benchmark and the tests.
//
// It writes the wire format by itself, without package a2s, so that the two check each other.
package fleet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"net/netip"
	"sync/atomic"
	"time"
)

// A Server is one simulated server. The zero value is an empty, well-behaved Counter-Strike 1.6 server on
// 127.0.0.1. Do not change its fields once it is started.
type Server struct {
	// Address may lack its port, or be zero. Start completes it.
	Address netip.AddrPort

	Name, Map, Description, Folder string
	Tags                           string
	Protocol, AppID                int
	MaxPlayers, Bots               int
	Password, Proxy                bool
	// Flooded leaves the folder and the description out, as ReUnion does under a flood.
	Flooded bool
	Players []Player
	// Claim is the count that it announces, if that is not the number of its Players.
	Claim int
	// GamePort is the port that it announces, if not its own.
	GamePort uint16
	Rules    [][2]string

	Form          InfoForm
	ChallengeInfo bool
	// InfoOnly ignores the queries for players and rules.
	InfoOnly bool
	// Join is how it meets the handshake. Engine is its challenge there, if not one of its own.
	// SteamID is its id, if not ReUnion's 1.
	Join    Join
	Engine  uint32
	SteamID uint64
	// PlayersChallenge is the challenge for its players, if that is fixed.
	PlayersChallenge string

	// Cache is how long it serves one roster. The first is CacheAge old when it is asked for.
	// Frozen serves that one for ever.
	Cache, CacheAge time.Duration
	Frozen          bool
	// CutAt, if set, is how many bytes of its player list a cache passes on.
	CutAt int
	// Turnover has people leave, and others take their seats. Renames is then how long one keeps a name, on average.
	Turnover bool
	Renames  time.Duration
	// Clock, if set, changes each connection time before it is given.
	Clock func(time.Duration) time.Duration
	// Act is called before it gives its info or its players, and may change the server's other fields.
	Act func(now time.Time)
	// Now is its clock, if not the real one.
	Now func() time.Time
	// Script replaces all of the above.
	Script func(request []byte) [][]byte

	RoundTrip time.Duration
	// Loss is the chance that a request is lost, and again that each datagram of a reply is.
	Loss float64
	// Down makes it silent. It may be set at any time. It is silent before Opens, too.
	Down  atomic.Bool
	Opens time.Time

	replies  int
	cachedAt time.Time
}

// IsUp reports whether it answers at all.
func (s *Server) IsUp(now time.Time) bool { return !s.Down.Load() && !now.Before(s.Opens) }

// An InfoForm is how a server answers A2S_INFO.
type InfoForm int

// The forms.
const (
	FormModern InfoForm = iota
	FormLegacy          // ReUnion's "m" alone
	FormDproto          // "m", an unrequested player list, then "I"
)

// A Join is how a server answers the handshake.
type Join int

// The answers.
const (
	JoinChallenge          Join = iota
	JoinSilent                  // nothing
	JoinBanned                  // a message
	JoinRedirect                // another address
	JoinRedirectThenAccept      // that, then a challenge
	JoinAcceptThenRedirect      // the same two, the other way round
)

// RedirectTarget is where redirects point. It is on loopback, and nothing listens there.
const RedirectTarget = "127.250.0.1:27015"

// Header starts every whole datagram.
const Header = "\xff\xff\xff\xff"

// Respond returns the datagrams that answer a request. One goroutine at a time may call it.
func (s *Server) Respond(request []byte, now time.Time) [][]byte {
	if s.Script != nil {
		return s.Script(request)
	}
	body, ok := bytes.CutPrefix(request, []byte(Header))
	if !ok || len(body) == 0 {
		return nil
	}
	if string(body) == "getchallenge steam\n" {
		return s.HandshakeReplies()
	}
	// Each query has a challenge of its own, which is the stricter case.
	challenge := []byte{body[0], 0x5a, byte(s.Address.Port()), 0x11}
	if body[0] == 'U' && s.PlayersChallenge != "" {
		challenge = []byte(s.PlayersChallenge)
	}
	askAgain := [][]byte{append([]byte(Header+"A"), challenge...)}
	if given, ok := bytes.CutPrefix(body, []byte("TSource Engine Query\x00")); ok {
		if s.ChallengeInfo && !bytes.Equal(given, challenge) {
			return askAgain
		}
		return s.InfoReplies(now)
	}
	switch {
	case s.InfoOnly || len(body) != 5 || body[0] != 'U' && body[0] != 'V':
		return nil
	case !bytes.Equal(body[1:], challenge):
		return askAgain
	case body[0] == 'U':
		return s.split(s.PlayersReply(now))
	}
	return s.split(s.RulesReply())
}

// Challenge returns the number in its reply to the handshake.
func (s *Server) Challenge() uint32 {
	return cmp.Or(s.Engine, crc32.ChecksumIEEE([]byte(s.Address.String()))>>1)
}

// HandshakeReplies returns the datagrams that answer getchallenge.
func (s *Server) HandshakeReplies() [][]byte {
	accept := fmt.Appendf(nil, "%sA00000000 %d 3 %d 1\n\x00", Header, s.Challenge(), cmp.Or(s.SteamID, 1))
	redirect := []byte(Header + "L" + RedirectTarget + "\x00")
	switch s.Join {
	case JoinSilent:
		return nil
	case JoinBanned:
		return [][]byte{[]byte(Header + "lYou have been banned from this server.\n\x00")}
	case JoinRedirect:
		return [][]byte{redirect}
	case JoinRedirectThenAccept:
		return [][]byte{redirect, accept}
	case JoinAcceptThenRedirect:
		return [][]byte{accept, redirect}
	}
	return [][]byte{accept}
}

// InfoReplies returns the datagrams that answer A2S_INFO.
func (s *Server) InfoReplies(now time.Time) [][]byte {
	if s.Act != nil {
		s.Act(now)
	}
	switch s.Form {
	case FormLegacy:
		return [][]byte{s.LegacyInfoReply()}
	case FormDproto:
		return [][]byte{s.LegacyInfoReply(), s.PlayersReply(now), s.InfoReply()}
	}
	return [][]byte{s.InfoReply()}
}

func (s *Server) split(reply []byte) [][]byte {
	const goldSrcPayload = 1391
	if len(reply) <= goldSrcPayload {
		return [][]byte{reply}
	}
	s.replies++
	return Split(reply, SplitGoldSrc, uint32(s.replies), goldSrcPayload)
}

func appendTexts(b []byte, texts ...string) []byte {
	for _, text := range texts {
		b = append(append(b, text...), 0)
	}
	return b
}

func (s *Server) appendIdentity(b []byte) []byte {
	name, mapName := s.Name, cmp.Or(s.Map, "de_dust2")
	if s.Flooded {
		return appendTexts(b, name, mapName, "", "")
	}
	return appendTexts(b, name, mapName, cmp.Or(s.Folder, "cstrike"), cmp.Or(s.Description, "Counter-Strike"))
}

func (s *Server) counts() (players, slots byte) {
	return byte(cmp.Or(s.Claim, len(s.Players))), byte(cmp.Or(s.MaxPlayers, 32))
}

func (s *Server) appendAccess(b []byte) []byte {
	serverType, password := byte('d'), byte(0)
	if s.Proxy {
		serverType = 'p'
	}
	if s.Password {
		password = 1
	}
	return append(b, serverType, 'l', password)
}

// InfoReply returns the "I" form.
func (s *Server) InfoReply() []byte {
	players, slots := s.counts()
	b := s.appendIdentity(append([]byte(Header+"I"), byte(cmp.Or(s.Protocol, 48))))
	b = binary.LittleEndian.AppendUint16(b, uint16(cmp.Or(s.AppID, 10)))
	b = append(s.appendAccess(append(b, players, slots, byte(s.Bots))), 1)
	const portAndTags = 0xA0
	b = append(appendTexts(b, "1.1.2.7/Stdio"), portAndTags)
	return appendTexts(binary.LittleEndian.AppendUint16(b, cmp.Or(s.GamePort, s.Address.Port())), s.Tags)
}

// LegacyInfoReply returns the "m" form.
func (s *Server) LegacyInfoReply() []byte {
	players, slots := s.counts()
	b := s.appendIdentity(appendTexts([]byte(Header+"m"), "127.0.0.1:27015"))
	b = s.appendAccess(append(b, players, slots, byte(cmp.Or(s.Protocol, 47))))
	return append(b, 0, 1, byte(s.Bots))
}

// PlayersReply returns the whole reply to A2S_PLAYER.
func (s *Server) PlayersReply(now time.Time) []byte {
	if s.Act != nil {
		s.Act(now)
	}
	switch age := now.Sub(s.cachedAt); {
	case s.cachedAt.IsZero(), !s.Frozen && age >= 2*s.Cache:
		// Somebody else has filled the cache since it was last asked from here.
		s.cachedAt = now.Add(-s.CacheAge)
	case !s.Frozen && age >= s.Cache:
		s.cachedAt = now
	}
	b := append([]byte(Header+"D"), byte(len(s.Players)))
	for i, player := range s.Players {
		if s.Turnover && !player.Stays {
			player = player.successor(s.cachedAt, s.Renames)
		}
		connected := s.cachedAt.Sub(player.Joined)
		if s.Clock != nil {
			connected = s.Clock(connected)
		}
		b = appendTexts(append(b, byte(i)), player.Name)
		b = binary.LittleEndian.AppendUint32(b, uint32(player.Score))
		b = binary.LittleEndian.AppendUint32(b, math.Float32bits(float32(connected.Seconds())))
	}
	return b[:min(len(b), cmp.Or(s.CutAt, len(b)))]
}

// RulesReply returns the whole reply to A2S_RULES.
func (s *Server) RulesReply() []byte {
	b := binary.LittleEndian.AppendUint16(append(make([]byte, 0, 2048), Header+"E"...), uint16(len(s.Rules)))
	for _, rule := range s.Rules {
		b = appendTexts(b, rule[0], rule[1])
	}
	return b
}

// A SplitForm is a layout of the fragment header.
type SplitForm int

// The forms. With bzip2 they differ only in the id's top bit and the payload.
const (
	SplitGoldSrc SplitForm = iota
	SplitOldSource
	SplitSource
)

// Split cuts a payload into fragments that carry size bytes of it each.
func Split(payload []byte, form SplitForm, id uint32, size int) (fragments [][]byte) {
	total := (len(payload) + size - 1) / size
	for index := range total {
		b := binary.LittleEndian.AppendUint32([]byte("\xfe\xff\xff\xff"), id)
		switch form {
		case SplitGoldSrc:
			b = append(b, byte(index<<4|total))
		case SplitOldSource:
			b = append(b, byte(total), byte(index))
		case SplitSource:
			b = binary.LittleEndian.AppendUint16(append(b, byte(total), byte(index)), uint16(size))
		}
		fragments = append(fragments, append(b, payload[index*size:min((index+1)*size, len(payload))]...))
	}
	return fragments
}
