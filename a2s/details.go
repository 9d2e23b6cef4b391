package a2s

import (
	"errors"
	"math"
	"strings"
	"time"
)

// A Player is one record of a reply to A2S_PLAYER.
type Player struct {
	// Index means little: servers count from 0, from 1 or not at all, and ReUnion adds 128 for a bot.
	Index int
	Name  string
	Score int
	// Connected is negative if the server gave no usable time.
	Connected time.Duration
}

// A Rule is one public cvar of a reply to A2S_RULES.
type Rule struct{ Name, Value string }

const (
	maxRules = 4096
	// maxSeconds is ten years, far inside what a time.Duration holds.
	maxSeconds = 10 * 365 * 24 * 3600
)

// ParsePlayers reads a whole reply to A2S_PLAYER. Of one that is cut short it keeps the complete records.
func ParsePlayers(reply []byte) ([]Player, error) {
	kind, r := open(reply)
	count := int(r.uint8())
	if kind != typePlayers || r.short {
		return nil, errors.New("a2s: not a reply to A2S_PLAYER")
	}
	players := make([]Player, 0, min(count, len(r.rest)))
	for len(players) < count {
		player := Player{Index: int(r.uint8()), Name: r.text(), Score: int(int32(r.uint32())), Connected: -time.Second}
		// NaN fails both comparisons.
		if seconds := float64(math.Float32frombits(r.uint32())); seconds >= 0 && seconds <= maxSeconds {
			player.Connected = time.Duration(seconds * float64(time.Second))
		}
		if r.short {
			break
		}
		players = append(players, player)
	}
	return players, nil
}

// ReadPlayers sets Players, PlayersCut and PlayersErr from a whole reply to A2S_PLAYER.
func (d *Details) ReadPlayers(reply []byte) {
	d.Players, d.PlayersErr = ParsePlayers(reply)
	_, r := open(reply)
	d.PlayersCut = len(d.Players) > 0 && len(d.Players) < int(r.uint8())
}

// ParseRules reads a whole reply to A2S_RULES. Of one that is cut short it keeps the complete pairs.
// The strings share one allocation, so clone those that are kept for long.
func ParseRules(reply []byte) ([]Rule, error) {
	kind, r := open(reply)
	count := int(r.uint16())
	if kind != typeRules || r.short {
		return nil, errors.New("a2s: not a reply to A2S_RULES")
	}
	rest := validText(string(r.rest))
	count = min(count, maxRules, strings.Count(rest, "\x00")/2)
	rules := make([]Rule, count)
	for i := range rules {
		rules[i].Name, rest, _ = strings.Cut(rest, "\x00")
		rules[i].Value, rest, _ = strings.Cut(rest, "\x00")
	}
	return rules, nil
}
