package pipeline

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"github.com/rollcall-list/rollcall/a2s"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/rules"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	// botIndex is what ReUnion adds to a bot's index.
	botIndex = 128

	// Of a server's rules, only this much is kept.
	maxKeptCvars     = 32
	maxKeptCvarBytes = 64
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

func newInfo(info *a2s.Info) observation.Info {
	kept := observation.Info{
		Answer: snapshot.Answer{
			Name: info.Name, Map: info.Map, Description: info.Description,
			Players: info.Players, MaxPlayers: info.MaxPlayers, Bots: info.Bots, Password: info.Password,
			Folder: info.Folder, Protocol: info.Protocol, AppID: info.AppID,
		},
		Legacy: info.Legacy, Proxy: info.Proxy, Version: info.Version, GamePort: info.GamePort,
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
		if player.Index >= botIndex {
			r.FlaggedBots++
		}
		if player.Connected >= 0 {
			r.Seats = append(r.Seats, observation.Seat{
				Name: nicknames.of(player.Name), Connected: player.Connected,
				Common: commonNickname(player.Name), StockBot: stockBotName(player.Name),
			})
		}
	}
	slices.SortStableFunc(r.Seats, func(a, b observation.Seat) int { return cmp.Compare(b.Connected, a.Connected) })
	return r
}

// newRules returns nil if the rules are unknown.
func newRules(all []a2s.Rule, wanted *rules.Cvars) *observation.Rules {
	if all == nil {
		return nil
	}
	kept := &observation.Rules{}
	for _, rule := range all {
		if wanted != nil && len(kept.Cvars) < maxKeptCvars && wanted.Wants(rule.Name) {
			kept.Cvars = append(kept.Cvars, snapshot.Cvar{Name: strings.Clone(rule.Name), Value: strings.Clone(phrase.Cut(rule.Value, maxKeptCvarBytes))})
		}
	}
	return kept
}
