package listing

import (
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

// unfit says why a protocol 48 Counter-Strike client cannot play on a server. The reason is empty if it can.
func unfit(info *observation.Info) (reason snapshot.Reason, evidence string) {
	wrongGame := func(format string, args ...any) (snapshot.Reason, string) {
		return snapshot.ReasonWrongGame, fmt.Sprintf(format, args...)
	}
	switch {
	// When Steam's library answers for HLTV, only the description gives it away.
	case info.Proxy || strings.EqualFold(info.Description, "hltv"):
		return snapshot.ReasonProxy, "It is an HLTV relay, where nobody can play."
	case !strings.EqualFold(info.Folder, gameFolder) && !flooded(info):
		return wrongGame("It runs the game in the folder %.40q, not %q.", info.Folder, gameFolder)
	case info.AppID != gameAppID && info.AppID != 0:
		return wrongGame("It runs Steam app %d, and Counter-Strike 1.6 is app %d.", info.AppID, gameAppID)
	case info.Protocol == xashProtocol || info.AppID == 0 && strings.HasPrefix(info.Version, "0."):
		return wrongGame("It runs on the Xash3D engine, which the client cannot join.")
	case info.Protocol != gameProtocol && (!info.Legacy || info.Protocol != legacyProtocol):
		return wrongGame("It speaks protocol %d, and the client speaks %d.", info.Protocol, gameProtocol)
	}
	return "", ""
}

// flooded reports whether info is the short answer, without folder and description, that ReUnion gives under a flood.
func flooded(info *observation.Info) bool { return info.Folder == "" && info.AppID == gameAppID }
