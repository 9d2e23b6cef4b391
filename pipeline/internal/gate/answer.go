package gate

import (
	"cmp"
	"strings"

	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
	"github.com/rollcall-list/rollcall/snapshot/findings"
)

const (
	gameFolder   = "cstrike"
	gameAppID    = 10
	gameProtocol = 48
	// ReUnion and dproto write this in the legacy form, although they speak gameProtocol.
	legacyProtocol = 47
	xashProtocol   = 49
	firstProtocol  = 36 // of GoldSrc
	sourceAppID    = 240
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
	kind := "other-engine"
	switch {
	// When Steam's library answers for HLTV, only the description gives it away.
	case info.Proxy || strings.EqualFold(info.Description, "hltv"):
		return &Bar{Reason: snapshot.ReasonProxy, Evidence: "It is an HLTV relay, where nobody can play."}
	case info.AppID == sourceAppID:
		kind = "source"
	case !strings.EqualFold(info.Folder, gameFolder) && !Flooded(info), info.AppID != gameAppID && info.AppID != 0:
		kind = "other-game"
	case info.Protocol == xashProtocol || info.AppID == 0 && strings.HasPrefix(info.Version, "0."):
		kind = "xash3d"
	case info.Protocol == gameProtocol || info.Legacy && info.Protocol == legacyProtocol:
		return nil
	case info.Protocol >= firstProtocol && info.Protocol < gameProtocol:
		kind = "old-engine"
	}
	return &Bar{Reason: snapshot.ReasonWrongGame, Evidence: findings.Game(kind, info.Folder, info.AppID, info.Protocol)}
}

// Flooded reports whether info is the answer without folder and description that ReUnion gives under a flood.
func Flooded(info *observation.Info) bool { return info.Folder == "" && info.AppID == gameAppID }
