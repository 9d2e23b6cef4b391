package a2s

import (
	"bytes"
	"context"
	"errors"
	"net/netip"
	"strconv"
	"strings"
	"time"
)

// A Handshake is a server's reply to "getchallenge steam", the first step of joining. The step takes no slot and is
// not logged. A fake may send several of the parts, and a real engine sends one.
type Handshake struct {
	// Challenge is meaningful if HasChallenge is set. A real engine draws it for each process and each asker.
	HasChallenge bool
	Challenge    uint32
	// SteamID is 0 if the reply has none. ReUnion always sends 1.
	SteamID uint64

	// Redirects is set if the server sends the player to RedirectTo, which no game engine does at this step.
	Redirects  bool
	RedirectTo string

	// Refused is set if the server printed a Message, such as that the asker is banned.
	Refused bool
	Message string
}

// handshakeLinger is how long the first datagram of a handshake waits for others.
// A redirect may follow the challenge.
const handshakeLinger = 200 * time.Millisecond

// Handshake takes the first step of joining a server, and never the second. It may run beside [Client.Details].
func (c *Client) Handshake(ctx context.Context, server netip.AddrPort) (*Handshake, error) {
	e := c.begin(ctx, server, queryHandshake, 0)
	c.await(ctx, e)
	c.release(e)
	if e.err != nil {
		return nil, e.err
	}
	return e.handshake, nil
}

// takeHandshake is given a datagram that is part of a handshake.
func (c *Client) takeHandshake(d datagram) {
	d.key.handshake = true
	e := c.exchanges[d.key]
	if e == nil || e.sentAt.IsZero() {
		return
	}
	if e.state != stateLingering {
		e.handshake = &Handshake{}
		c.wait(e, stateLingering, d.at.Add(handshakeLinger))
	}
	e.handshake.read(d.data)
}

// ParseHandshake reads one datagram of a reply to "getchallenge steam": a challenge, a redirect or a message.
func ParseHandshake(reply []byte) (*Handshake, error) {
	var h Handshake
	if !h.read(reply) {
		return nil, errors.New("a2s: not a reply to getchallenge")
	}
	return &h, nil
}

// read adds one datagram to h, and reports whether it was part of a handshake.
func (h *Handshake) read(reply []byte) bool {
	kind, r := open(reply)
	text := func() string {
		text, _, _ := bytes.Cut(r.rest[:min(len(r.rest), maxTextBytes)], []byte{0})
		return strings.TrimSpace(string(text))
	}
	switch kind {
	case typeRedirect:
		if !h.Redirects {
			h.Redirects, h.RedirectTo = true, validText(text())
		}
	case typePrint:
		h.Refused, h.Message = true, validText(text())
	case typeChallenge:
		// The text is "00000000 CHALLENGE PROTOCOL STEAMID SECURE".
		// A query's challenge starts with the same letter, but has only four bytes.
		if len(r.rest) <= len(exchange{}.challenge) {
			return false
		}
		fields := strings.Fields(strings.TrimPrefix(text(), "00000000"))
		return len(fields) > 0 && len(text()) > len("0000") && h.readChallenge(fields[0], fields[min(len(fields), 2):])
	case typeXashChallenge:
		fields := strings.Fields(text())
		return len(fields) >= 2 && fields[0] == "hallenge" && h.readChallenge(fields[1], nil)
	default:
		return false
	}
	return true
}

func (h *Handshake) readChallenge(challenge string, idAndRest []string) bool {
	// Some engines print the number with a sign.
	number, err := strconv.ParseInt(challenge, 10, 64)
	if err != nil || number != int64(uint32(number)) && number != int64(int32(number)) {
		return false
	}
	h.HasChallenge, h.Challenge = true, uint32(number)
	if len(idAndRest) > 0 {
		// On Linux, Valve's engine puts an "m" after the id.
		id := idAndRest[0]
		id = id[:len(id)-len(strings.TrimLeft(id, "0123456789"))]
		if number, err := strconv.ParseUint(id, 10, 64); err == nil {
			h.SteamID = number
		}
	}
	return true
}
