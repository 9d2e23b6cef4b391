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
	"time"
	"unique"

	"github.com/rollcall-list/rollcall/a2s"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/pipeline/internal/gate"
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
	// longestWaitForOthers is how long after the players a server's other answers can come.
	longestWaitForOthers = 5 * time.Minute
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

func (p *prober) addDetails(seen *observation.Server, asked gate.Questions, d *a2s.Details) {
	if asked.Players {
		seen.Roster, seen.RosterLost = p.newRoster(d), d.Players == nil
		seen.CannedChallenge = seen.CannedChallenge || cannedPlayersChallenge(d.PlayersChallenge)
	}
	if asked.Rules {
		seen.Rules, seen.RulesLost = p.newRules(d.Rules), d.Rules == nil
	}
}

// arrival returns when the players arrived, by the crawl's clock. That need not be the prober's, which is the real one.
func (p *prober) arrival(d *a2s.Details) time.Time {
	at := p.Now().UTC()
	if age := time.Since(d.PlayersAt); age > 0 && age < longestWaitForOthers {
		return at.Add(-age)
	}
	return at
}

func (p *prober) addHandshake(seen *observation.Server, h *a2s.Handshake, err error) {
	kept := observation.Handshake{At: p.Now().UTC(), Silent: err != nil}
	if err == nil {
		kept.SteamID, kept.Refused = h.SteamID, h.Refused
		kept.Redirects, kept.RedirectTo = h.Redirects, strings.Clone(phrase.Cut(h.RedirectTo, maxRedirectBytes))
		if h.HasChallenge {
			kept.Challenge = p.challenges.of(strconv.FormatUint(uint64(h.Challenge), 10))
			seen.CannedChallenge = seen.CannedChallenge || cannedChallenge(h.Challenge, seen.Address.Addr())
		}
	}
	seen.Handshakes = append(seen.Handshakes, kept)
}

// cannedChallenge knows what public fake server programs answer to the handshake: one number, or their own address.
func cannedChallenge(challenge uint32, server netip.Addr) bool {
	ip := server.As4()
	return challenge == 466639471 ||
		challenge == binary.BigEndian.Uint32(ip[:]) || challenge == binary.LittleEndian.Uint32(ip[:])
}

// cannedPlayersChallenge knows the same programs' fixed challenges to A2S_PLAYER.
func cannedPlayersChallenge(challenge uint32) bool {
	return challenge == 123456 || challenge == 0xFBDBB60D
}

func newInfo(info *a2s.Info) *observation.Info {
	kept := &observation.Info{
		Info: snapshot.Info{
			Name: info.Name, Map: info.Map, Description: info.Description,
			Players: info.Players, MaxPlayers: info.MaxPlayers, Bots: info.Bots, Password: info.Password,
			Folder: info.Folder, Protocol: info.Protocol, AppID: info.AppID,
		},
		Legacy: info.Legacy, Proxy: info.Proxy, Version: info.Version,
		GamePort: info.GamePort, SteamID: info.SteamID, Challenged: info.Challenged, Tags: parseTags(info.Tags),
	}
	name, mapName := cmp.Or(info.RawName, info.Name), cmp.Or(info.RawMap, info.Map)
	description := cmp.Or(info.RawDescription, info.Description)
	if name != info.Name || mapName != info.Map || description != info.Description {
		kept.Raw = &observation.RawText{Name: []byte(name), Map: []byte(mapName), Description: []byte(description)}
	}
	return kept
}

// newRoster returns nil if the players are unknown.
func (p *prober) newRoster(d *a2s.Details) *observation.Roster {
	all := d.Players
	if all == nil {
		return nil
	}
	players := all[:min(len(all), observation.MaxSeats)]
	r := &observation.Roster{At: p.arrival(d), Size: len(all), Cut: d.PlayersCut}
	r.Seats = make([]observation.Seat, 0, len(players))
	for _, player := range players {
		hash := crc32.ChecksumIEEE([]byte(player.Name))
		if len(players) > 1 {
			// A sum does not depend on the order.
			r.NamesCheck = (r.NamesCheck + uint16(hash)) % (1 << 12)
		}
		if player.Connected >= 0 {
			r.Seats = append(r.Seats, observation.Seat{
				Connected: player.Connected, Score: int32(player.Score),
				Name: p.nicknames.of(player.Name), Check: uint8(hash),
				Blank:      strings.TrimFunc(player.Name, func(r rune) bool { return r <= ' ' }) == "",
				HLTV:       strings.Contains(strings.ToUpper(player.Name), "HLTV"),
				FlaggedBot: player.Index >= botIndex,
			})
		}
	}
	slices.SortStableFunc(r.Seats, func(a, b observation.Seat) int { return cmp.Compare(b.Connected, a.Connected) })
	return r
}

// newRules keeps the cvars that matter with today's options, and with AskAll the others too, as far as there is room.
// It returns nil if the rules are unknown.
func (p *prober) newRules(all []a2s.Rule) *observation.Rules {
	if all == nil {
		return nil
	}
	kept, room := &observation.Rules{}, maxCvarBytes
	keep := func(wanted bool) {
		for _, rule := range all {
			cvar := snapshot.Cvar{
				Name: phrase.Cut(rule.Name, maxTextBytes), Value: phrase.Cut(rule.Value, maxTextBytes),
			}
			size := len(cvar.Name) + len(cvar.Value)
			if size > room || len(kept.Cvars) == observation.MaxCvars || p.roll.WantsCvar(cvar) != wanted {
				continue
			}
			// Most servers have the same names and values, which are then stored once.
			cvar = p.roll.WithoutSecret(cvar)
			cvar.Name, cvar.Value = unique.Make(cvar.Name).Value(), unique.Make(cvar.Value).Value()
			kept.Cvars, room = append(kept.Cvars, cvar), room-size
		}
	}
	if keep(true); p.AskAll {
		keep(false)
	}
	return kept
}
