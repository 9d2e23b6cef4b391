package pipeline

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"hash/maphash"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unique"

	"github.com/rollcall-list/rollcall/a2s"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/pipeline/internal/listing"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	// botIndex is what ReUnion adds to a bot's index.
	botIndex = 128
	// maxRedirectBytes holds any host name that is in use.
	maxRedirectBytes = 64
	// maxCvarBytes bounds what is kept of one server's cvars. A real server's rules have about 2 KiB in all.
	maxCvarBytes = 8 << 10
)

// serials numbers values from 1 in the order that they are met, so that they can be compared but not recovered.
// It is safe for concurrent use.
type serials struct {
	mu      sync.Mutex
	seed    maphash.Seed
	numbers map[uint64]uint32
}

func newSerials() *serials { return &serials{seed: maphash.MakeSeed(), numbers: map[uint64]uint32{}} }

func (s *serials) of(value string) uint32 {
	hash := maphash.String(s.seed, value)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.numbers[hash] == 0 {
		s.numbers[hash] = uint32(len(s.numbers) + 1)
	}
	return s.numbers[hash]
}

// The add methods turn an answer into plain data, leaving out nicknames and challenges.

func (p *probe) addLook(v *visit, info *a2s.Info) {
	v.lookedAt = p.Now().UTC()
	v.Looks = append(v.Looks, observation.Look{At: v.lookedAt, Info: newInfo(info)})
}

func (p *probe) addDetails(v *visit, asked listing.Questions, d *a2s.Details) {
	if asked.Players {
		v.lookedAt, v.Looks[len(v.Looks)-1].Roster = p.Now(), newRoster(d, p.nicknames)
		v.RosterLost = v.RosterLost || d.Players == nil
		v.CannedChallenge = v.CannedChallenge || cannedPlayersChallenge(d.PlayersChallenge)
	}
	if asked.Rules {
		v.Rules, v.RulesLost = p.newRules(d.Rules), d.Rules == nil
	}
}

func (p *probe) addHandshake(v *visit, h *a2s.Handshake, err error) {
	kept := observation.Handshake{At: p.Now().UTC(), Silent: err != nil}
	if err == nil {
		kept.SteamID, kept.Refused = h.SteamID, h.Refused
		kept.Redirects, kept.RedirectTo = h.Redirects, strings.Clone(phrase.Cut(h.RedirectTo, maxRedirectBytes))
		if h.HasChallenge {
			kept.Challenge = p.challenges.of(strconv.FormatUint(uint64(h.Challenge), 10))
			v.CannedChallenge = v.CannedChallenge || cannedChallenge(h.Challenge, v.Address.Addr())
		}
	}
	v.Handshakes = append(v.Handshakes, kept)
}

// cannedChallenge knows what public fake server programs answer to the handshake: one fixed number, or their own address.
func cannedChallenge(challenge uint32, server netip.Addr) bool {
	ip := server.As4()
	return challenge == 466639471 || challenge == binary.BigEndian.Uint32(ip[:]) || challenge == binary.LittleEndian.Uint32(ip[:])
}

// cannedPlayersChallenge knows the same programs' fixed challenges to A2S_PLAYER.
func cannedPlayersChallenge(challenge uint32) bool {
	return challenge == 123456 || challenge == 0xFBDBB60D
}

func newInfo(info *a2s.Info) observation.Info {
	kept := observation.Info{
		Answer: snapshot.Answer{
			Name: info.Name, Map: info.Map, Description: info.Description,
			Players: info.Players, MaxPlayers: info.MaxPlayers, Bots: info.Bots, Password: info.Password,
			Folder: info.Folder, Protocol: info.Protocol, AppID: info.AppID,
		},
		Legacy: info.Legacy, Proxy: info.Proxy, Version: info.Version, GamePort: info.GamePort, SteamID: info.SteamID, Challenged: info.Challenged,
	}
	name, mapName, description := cmp.Or(info.RawName, info.Name), cmp.Or(info.RawMap, info.Map), cmp.Or(info.RawDescription, info.Description)
	if name != info.Name || mapName != info.Map || description != info.Description {
		kept.Raw = &observation.RawText{Name: []byte(name), Map: []byte(mapName), Description: []byte(description)}
	}
	return kept
}

// newRoster returns nil if the players are unknown.
func newRoster(d *a2s.Details, nicknames *serials) *observation.Roster {
	if d.Players == nil {
		return nil
	}
	players := d.Players[:min(len(d.Players), observation.MaxSeats)]
	r := &observation.Roster{At: d.PlayersAt.UTC(), Size: len(d.Players), Seats: make([]observation.Seat, 0, len(players))}
	for _, player := range players {
		if len(players) > 1 {
			// A sum does not depend on the order.
			r.NamesCheck = (r.NamesCheck + uint16(crc32.ChecksumIEEE([]byte(player.Name)))) % (1 << 12)
		}
		if player.Connected >= 0 {
			r.Seats = append(r.Seats, observation.Seat{
				Name: nicknames.of(player.Name), Connected: player.Connected, Score: int32(player.Score),
				Common: commonNickname(player.Name), StockBot: stockBotName(player.Name), FlaggedBot: player.Index >= botIndex,
			})
		}
	}
	slices.SortStableFunc(r.Seats, func(a, b observation.Seat) int { return cmp.Compare(b.Connected, a.Connected) })
	return r
}

// newRules keeps the cvars that matter with today's options, and with AskAll the others too, as far as there is room.
// It returns nil if the rules are unknown.
func (p *probe) newRules(all []a2s.Rule) *observation.Rules {
	if all == nil {
		return nil
	}
	kept, room := &observation.Rules{}, maxCvarBytes
	keep := func(wanted bool) {
		for _, rule := range all {
			cvar := snapshot.Cvar{Name: phrase.Cut(rule.Name, maxTextBytes), Value: phrase.Cut(rule.Value, maxTextBytes)}
			if size := len(cvar.Name) + len(cvar.Value); size <= room && len(kept.Cvars) < observation.MaxCvars && p.roll.WantsCvar(cvar) == wanted {
				// Most servers have the same names and values, which are then stored once.
				kept.Cvars, room = append(kept.Cvars, snapshot.Cvar{Name: unique.Make(cvar.Name).Value(), Value: unique.Make(cvar.Value).Value()}), room-size
			}
		}
	}
	if keep(true); p.AskAll {
		keep(false)
	}
	return kept
}
