package a2s

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

const handshakeRequest = wholeHeader + "getchallenge steam\n"

var handshakeForms = map[string]*Handshake{
	"A00000000 46242221 3 90071992547409920 1\n\x00":     {HasChallenge: true, Challenge: 46242221, SteamID: 90071992547409920},
	"A00000000 1016521921 3 1 0\n\x00":                   {HasChallenge: true, Challenge: 1016521921, SteamID: 1},
	"A00000000 77 3 90071992547409921m 1\n\x00":          {HasChallenge: true, Challenge: 77, SteamID: 90071992547409921},
	"A00000000 77 2\n\x00":                               {HasChallenge: true, Challenge: 77},
	"A00000000 466639471 3 90088733891036162 1":          {HasChallenge: true, Challenge: 466639471, SteamID: 90088733891036162},
	"A00000000 3405803781 3 1m 1 30819d300d06092a\n\x00": {HasChallenge: true, Challenge: 3405803781, SteamID: 1},
	"A00000000 -2 3 1 0\n":                               {HasChallenge: true, Challenge: 1<<32 - 2, SteamID: 1},
	"A00000000 0 3 99999999999999999999999 0\n":          {HasChallenge: true},
	"A 00000000 12345 3 5 0\n":                           {HasChallenge: true, Challenge: 12345, SteamID: 5},
	"A 123456789 3 5 0\n":                                {HasChallenge: true, Challenge: 123456789, SteamID: 5},
	"challenge 12345 0":                                  {HasChallenge: true, Challenge: 12345},
	"challenge -7 1\n":                                   {HasChallenge: true, Challenge: 1<<32 - 7},
	"L203.0.113.5:27015\x00":                             {Redirects: true, RedirectTo: "203.0.113.5:27015"},
	"Lcs.example.org\xff":                                {Redirects: true, RedirectTo: "cs.example.org\uFFFD"},
	"lYou have been banned from this server.\n\x00":      {Refused: true, Message: "You have been banned from this server."},
	"A1234":                        nil,
	"A\xc1\xe4\x96<":               nil,
	"A00000000\n":                  nil,
	"A00000000 4294967296 3 1 0\n": nil,
	"connect 5":                    nil,
	"j\x00":                        nil,
}

func TestHandshakeForms(t *testing.T) {
	for reply, want := range handshakeForms {
		got, err := ParseHandshake([]byte(wholeHeader + reply))
		equal(t, reply, got, want)
		equal(t, reply+" is an error", err != nil, want == nil)
	}
}

func FuzzParseHandshake(f *testing.F) {
	for reply := range handshakeForms {
		f.Add([]byte(wholeHeader + reply))
	}
	f.Fuzz(func(t *testing.T, reply []byte) {
		h, err := ParseHandshake(reply)
		if err != nil {
			return
		}
		text := h.RedirectTo + h.Message
		if !h.HasChallenge && !h.Redirects && !h.Refused || text != validText(text) || len(text) > 3*maxTextBytes {
			t.Errorf("%+v", h)
		}
	})
}

func TestARedirectIsSeenOnEitherSideOfTheChallenge(t *testing.T) {
	t.Parallel()
	for _, join := range []fleet.Join{fleet.JoinRedirectThenAccept, fleet.JoinAcceptThenRedirect} {
		server := &fleet.Server{Join: join, Engine: 7}
		testkit.StartFleet(t, 1, server)
		got, err := newClient(t, Options{Timeout: patient}).Handshake(t.Context(), server.Address)
		equal(t, "the error", err, nil)
		equal(t, "the handshake", got, &Handshake{HasChallenge: true, Challenge: 7, SteamID: 1, Redirects: true, RedirectTo: fleet.RedirectTarget})
	}
}

func TestInfoWaits300msAfterAHandshake(t *testing.T) {
	t.Parallel()
	s := newStage(t, func(_ *stage, request string, _ int) ([][]byte, bool) { return nil, request == handshakeRequest })
	client, start := newClient(t, Options{Timeout: time.Millisecond, Attempts: 1}), time.Now()
	if _, err := client.Handshake(t.Context(), s.address); !errors.Is(err, ErrNoReply) {
		t.Errorf("a silent handshake gave %v", err)
	}
	_, _, _ = client.Info(t.Context(), s.address)
	// Only a lower bound, which a busy machine cannot break.
	if took := time.Since(start); took < 300*time.Millisecond {
		t.Errorf("both took %v", took)
	}
	equal(t, "datagrams", client.Sent(), 2)
}

func TestALateHandshakeIsNoChallengeToAQuery(t *testing.T) {
	s := newStage(t, onInfo(func(s *fleet.Server) [][]byte { return append(s.HandshakeReplies(), s.InfoReply()) }))
	info, _, err := newClient(t, Options{Timeout: patient}).Info(t.Context(), s.address)
	if err != nil || info.Challenged {
		t.Errorf("Info() = %+v, %v", info, err)
	}
}

// replayEngine answers exactly the requests that a real engine was sent, with what it replied.
func replayEngine(t *testing.T, name string) *fleet.Server {
	var recordings map[string]struct {
		Exchanges []struct {
			Request string
			Replies []string
		}
	}
	if err := json.Unmarshal(must(os.ReadFile("testdata/engine-recordings.json")), &recordings); err != nil {
		t.Fatal(err)
	}
	replies := map[string][][]byte{}
	for _, exchange := range recordings[name].Exchanges {
		request := string(must(hex.DecodeString(exchange.Request)))
		for _, reply := range exchange.Replies {
			replies[request] = append(replies[request], must(hex.DecodeString(reply)))
		}
	}
	// The recording asked for a challenge once, and the engine gives the same one for rules.
	replies[wholeHeader+"V"+placeholder] = replies[wholeHeader+"U"+placeholder]
	server := &fleet.Server{Script: func(request []byte) [][]byte { return replies[string(request)] }}
	testkit.StartFleet(t, 1, server)
	return server
}

func TestARealEngineOverUDP(t *testing.T) {
	type answers struct {
		Legacy, Password, Banned bool
		Slots, Bots, Rules       int
		Players                  string
		Challenge                uint32
	}
	const bots = "Alpha Bravo Charlie"
	for name, want := range map[string]answers{
		"empty":      {Slots: 16, Rules: 36, Challenge: 1016521921},
		"bots":       {Slots: 16, Rules: 36, Bots: 3, Players: bots, Challenge: 915122813},
		"old-style":  {Slots: 16, Rules: 36, Bots: 3, Players: bots, Challenge: 893683318, Legacy: true},
		"hybrid":     {Slots: 16, Rules: 36, Bots: 3, Players: bots, Challenge: 1533695693},
		"many-rules": {Slots: 16, Rules: 135, Challenge: 721367080},
		"password":   {Slots: 10, Rules: 36, Challenge: 1547154493, Password: true},
		"banned":     {Slots: 16, Rules: 36, Banned: true},
		"no-reunion": {Challenge: 46242221},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			address, client := replayEngine(t, name).Address, newClient(t, Options{Timeout: patient})
			h := must(client.Handshake(t.Context(), address))
			got := answers{Banned: h.Refused, Challenge: h.Challenge}
			// Without ReUnion, queries go to Steam's library, which was a stand-in.
			if name != "no-reunion" {
				info, _, err := client.Info(t.Context(), address)
				if err != nil || info.Name != "Test server #1" || info.Map != "de_plane" {
					t.Fatalf("Info() = %+v, %v", info, err)
				}
				d := client.Details(t.Context(), address, everything)
				var names []string
				for _, player := range d.Players {
					names = append(names, player.Name)
				}
				got.Legacy, got.Password, got.Slots, got.Bots = info.Legacy, info.Password, info.MaxPlayers, info.Bots
				got.Players, got.Rules = strings.Join(names, " "), len(d.Rules)
				if h.HasChallenge {
					equal(t, "the challenge for players", d.PlayersChallenge, h.Challenge)
				}
			}
			equal(t, "the answers", got, want)
		})
	}
}
