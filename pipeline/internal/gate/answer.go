package gate

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	gameFolder   = "cstrike"
	gameAppID    = 10
	gameProtocol = 48
	// ReUnion and dproto write this in the legacy form, although they speak gameProtocol.
	legacyProtocol = 47
	xashProtocol   = 49
)

// barAnswer returns nil unless what a server says keeps it off the list.
// The last answer known decides a block, so that neither silence nor grace gets round one.
func (r *Roll) barAnswer(c *Candidate) *Bar {
	if !c.Seen.Answered() && c.Witnessed == nil && !c.Before.Answered() {
		return nil
	}
	var cvars []snapshot.Cvar
	if r.BlocksByCvar() {
		cvars = r.Cvars(c)
	}
	if bar := cmp.Or(r.barOptedOut(c), r.blocks.barInfo(c.Info(), cvars)); bar != nil || !c.Seen.Answered() {
		return bar
	}
	return barGame(c.Seen.Info)
}

// barGame returns nil if a protocol 48 Counter-Strike client can play on a server.
func barGame(info *observation.Info) *Bar {
	wrongGame := func(format string, args ...any) *Bar {
		return &Bar{Reason: snapshot.ReasonWrongGame, Evidence: fmt.Sprintf(format, args...)}
	}
	switch {
	// When Steam's library answers for HLTV, only the description gives it away.
	case info.Proxy || strings.EqualFold(info.Description, "hltv"):
		return &Bar{Reason: snapshot.ReasonProxy, Evidence: "It is an HLTV relay, where nobody can play."}
	case !strings.EqualFold(info.Folder, gameFolder) && !Flooded(info):
		return wrongGame("It runs the game in the folder %.40q, not %q.", info.Folder, gameFolder)
	case info.AppID != gameAppID && info.AppID != 0:
		return wrongGame("It runs Steam app %d, and Counter-Strike 1.6 is app %d.", info.AppID, gameAppID)
	case info.Protocol == xashProtocol || info.AppID == 0 && strings.HasPrefix(info.Version, "0."):
		return wrongGame("It runs on the Xash3D engine, which the client cannot join.")
	case info.Protocol != gameProtocol && (!info.Legacy || info.Protocol != legacyProtocol):
		return wrongGame("It speaks protocol %d, and the client speaks %d.", info.Protocol, gameProtocol)
	}
	return nil
}

// Flooded reports whether info is the answer without folder and description that ReUnion gives under a flood.
func Flooded(info *observation.Info) bool { return info.Folder == "" && info.AppID == gameAppID }
