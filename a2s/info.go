package a2s

import (
	"errors"
)

// Info is a server's reply to A2S_INFO. Fields that its form does not have are zero.
type Info struct {
	// Legacy marks GoldSrc's old "m" form, which has no app id and no version.
	Legacy   bool
	Protocol int

	Name        string
	Map         string
	Folder      string
	Description string
	// RawName, RawMap and RawDescription are the bytes as sent, which the game client matches its mode rules against.
	RawName, RawMap, RawDescription string

	AppID int
	// Players includes Bots.
	Players    int
	MaxPlayers int
	Bots       int
	// Proxy marks HLTV or SourceTV that declares itself.
	Proxy    bool
	Password bool
	Secure   bool
	Version  string

	GamePort uint16
	SteamID  uint64
	Tags     string

	// Challenged is set by [Client.Info] if the server answered only after a challenge.
	Challenged bool
}

// The bits that announce the optional fields of the "I" form.
const (
	hasGamePort  = 0x80
	hasSteamID   = 0x10
	hasSpectator = 0x40
	hasTags      = 0x20
	hasGameID    = 0x01
)

const appTheShip = 2400

// ParseInfo reads a whole reply to A2S_INFO, in either form.
// The reply must reach as far as the player counts. What follows them may be missing.
func ParseInfo(reply []byte) (*Info, error) {
	var (
		info     Info
		complete bool
	)
	switch kind, r := open(reply); kind {
	case typeInfo:
		complete = info.read(&r)
	case typeLegacyInfo:
		complete = info.readLegacy(&r)
	default:
		return nil, errors.New("a2s: not a reply to A2S_INFO")
	}
	if !complete {
		return nil, errors.New("a2s: the reply to A2S_INFO is cut short")
	}
	return &info, nil
}

func (info *Info) read(r *reader) (complete bool) {
	info.Protocol = int(r.uint8())
	info.readTexts(r)
	// The 2004 description calls this 32 bits, but its own bytes hold 16.
	info.AppID = int(r.uint16())
	info.Players, info.MaxPlayers, info.Bots = int(r.uint8()), int(r.uint8()), int(r.uint8())
	if r.short {
		return false
	}
	info.readAccess(r)
	info.Secure = r.uint8() != 0
	if info.AppID == appTheShip {
		r.take(3)
	}
	info.Version = r.text()

	extras := r.uint8()
	if extras&hasGamePort != 0 {
		info.GamePort = r.uint16()
	}
	if extras&hasSteamID != 0 {
		info.SteamID = r.uint64()
	}
	if extras&hasSpectator != 0 {
		r.uint16()
		r.raw()
	}
	if extras&hasTags != 0 {
		info.Tags = r.text()
	}
	if extras&hasGameID != 0 {
		if fullID := int(r.uint64() & 0xFFFFFF); fullID != 0 {
			info.AppID = fullID
		}
	}
	return true
}

func (info *Info) readLegacy(r *reader) (complete bool) {
	info.Legacy = true
	r.raw() // The server's idea of its own address is often loopback.
	info.readTexts(r)
	info.Players, info.MaxPlayers, info.Protocol = int(r.uint8()), int(r.uint8()), int(r.uint8())
	if r.short {
		return false
	}
	info.readAccess(r)
	// Some servers announce the mod block and leave it out.
	if isMod := r.uint8() == 1; isMod && len(r.rest) > 2 {
		r.raw()
		r.raw()
		r.raw()
		r.take(10)
	}
	info.Secure = r.uint8() != 0
	// HLTV sends no bot count, but sometimes wider spectator counts in its place.
	if !info.Proxy {
		info.Bots = int(r.uint8())
	}
	return true
}

func (info *Info) readTexts(r *reader) {
	info.RawName, info.RawMap, info.Folder, info.RawDescription = r.raw(), r.raw(), r.text(), r.raw()
	info.Name, info.Map = validText(info.RawName), validText(info.RawMap)
	info.Description = validText(info.RawDescription)
}

func (info *Info) readAccess(r *reader) {
	serverType := r.uint8()
	info.Proxy = serverType == 'p' || serverType == 'P'
	r.uint8() // operating system
	info.Password = r.uint8() != 0
}
