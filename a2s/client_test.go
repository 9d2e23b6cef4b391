package a2s

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

func TestMain(m *testing.M) { testkit.RunSideBySide(m) }

const (
	plainInfo   = wholeHeader + "TSource Engine Query\x00"
	placeholder = "\xff\xff\xff\xff"
	// patient is a timeout that no test waits for, and brief one that tests do.
	patient, brief = 20 * time.Second, 300 * time.Millisecond
)

var everything = Ask{Players: true, Rules: true}

func newClient(t *testing.T, options Options) *Client {
	client := must(NewClient(options))
	t.Cleanup(client.Close)
	return client
}

// A stage is a server that records its requests. It behaves like honest, except where its script says otherwise.
type stage struct {
	honest  *fleet.Server
	address netip.AddrPort

	mu       sync.Mutex
	requests []string
}

// A script gets a request and how many came before it. It returns false to let the honest server answer.
type script func(s *stage, request string, n int) (datagrams [][]byte, handled bool)

func newStage(t *testing.T, play script) *stage {
	s := &stage{honest: fleet.NewInventor(1, time.Now()).Server(3)}
	server := &fleet.Server{Script: func(request []byte) [][]byte {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.requests = append(s.requests, string(request))
		if datagrams, handled := play(s, string(request), len(s.requests)-1); handled {
			return datagrams
		}
		return s.honest.Respond(request, time.Now())
	}}
	testkit.StartFleet(t, 1, server)
	s.address = server.Address
	return s
}

func (s *stage) seen(prefix string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r string) bool { return !strings.HasPrefix(r, prefix) })
}

func send(datagrams ...[]byte) ([][]byte, bool) { return datagrams, true }

func challenge(value string) []byte { return []byte(wholeHeader + "A" + value) }

func onInfo(datagrams func(*fleet.Server) [][]byte) script {
	return func(s *stage, request string, _ int) ([][]byte, bool) {
		return datagrams(s.honest), strings.HasPrefix(request, plainInfo)
	}
}

// Each of these servers must give its info, its three players and its 95 rules.
func TestQuirkyServers(t *testing.T) {
	for name, play := range map[string]script{
		"both forms": onInfo(func(s *fleet.Server) [][]byte { return [][]byte{s.LegacyInfoReply(), s.InfoReply()} }),
		"both forms, the newer first": onInfo(func(s *fleet.Server) [][]byte {
			return [][]byte{s.InfoReply(), s.LegacyInfoReply(), []byte(wholeHeader + "D\x00")}
		}),
		"an empty roster unasked": onInfo(func(s *fleet.Server) [][]byte {
			return [][]byte{s.LegacyInfoReply(), []byte(wholeHeader + "D\x00"), s.InfoReply()}
		}),
		"fails on more than 25 bytes": func(_ *stage, request string, _ int) ([][]byte, bool) {
			return nil, len(request) > 25
		},
		"a spare challenge": onInfo(func(s *fleet.Server) [][]byte {
			return [][]byte{s.LegacyInfoReply(), challenge("junk"), s.InfoReply(), challenge("more")}
		}),
		"a challenge of one byte": func(s *stage, request string, _ int) ([][]byte, bool) {
			return append([][]byte{challenge("x")}, s.honest.Respond([]byte(request), time.Now())...), true
		},
		"zeros for an answer": func(_ *stage, _ string, n int) ([][]byte, bool) {
			return [][]byte{make([]byte, 64)}, n == 0
		},
		"a cut info, then a whole one": onInfo(func(s *fleet.Server) [][]byte { return [][]byte{s.InfoReply()[:12], nil, s.InfoReply()} }),
		"a split info":                 onInfo(func(s *fleet.Server) [][]byte { return fleet.Split(s.InfoReply(), fleet.SplitSource, 1, 30) }),
		"a lost fragment": func(s *stage, request string, _ int) ([][]byte, bool) {
			datagrams := s.honest.Respond([]byte(request), time.Now())
			if len(datagrams) == 2 && !slices.Contains(s.requests[:len(s.requests)-1], request) {
				return send(datagrams[1])
			}
			return send(datagrams...)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, client := newStage(t, play), newClient(t, Options{Timeout: brief, Attempts: 20})
			info, _, err := client.Info(t.Context(), s.address)
			if err != nil || info.Legacy || info.Name != s.honest.Name {
				t.Fatalf("Info() = %+v, %v", info, err)
			}
			d := client.Details(t.Context(), s.address, everything)
			equal(t, "players and rules", []int{len(d.Players), len(d.Rules)}, []int{3, 95})
		})
	}
}

func TestALegacyReplyAloneIsEnough(t *testing.T) {
	s := newStage(t, onInfo(func(s *fleet.Server) [][]byte { return [][]byte{s.LegacyInfoReply()} }))
	info, _, err := newClient(t, Options{Timeout: patient}).Info(t.Context(), s.address)
	if err != nil || !info.Legacy || info.Protocol != 47 {
		t.Fatalf("Info() = %+v, %v", info, err)
	}
	equal(t, "requests", s.seen(""), []string{plainInfo})
}

func TestNewestChallengeIsAnswered(t *testing.T) {
	s := newStage(t, func(_ *stage, _ string, n int) ([][]byte, bool) {
		return [][]byte{challenge(fmt.Sprint("key", n))}, n < 2
	})
	if _, _, err := newClient(t, Options{Timeout: patient, Attempts: 1}).Info(t.Context(), s.address); err != nil {
		t.Fatal(err)
	}
	equal(t, "requests", s.seen(""), []string{plainInfo, plainInfo + "key0", plainInfo + "key1"})
}

func TestEndlessChallengesEnd(t *testing.T) {
	t.Parallel()
	s := newStage(t, func(_ *stage, _ string, n int) ([][]byte, bool) { return send(challenge(fmt.Sprintf("%04d", n))) })
	_, _, err := newClient(t, Options{Timeout: brief, Attempts: 2}).Info(t.Context(), s.address)
	if n := len(s.seen("")); !errors.Is(err, ErrNoReply) || n > maxChallenges+2*2 {
		t.Errorf("%d requests, and %v", n, err)
	}
}

func TestDataWithoutAChallengeIsTaken(t *testing.T) {
	s := newStage(t, func(*stage, string, int) ([][]byte, bool) { return send([]byte(wholeHeader + "E\x00\x00")) })
	d := newClient(t, Options{Timeout: patient}).Details(t.Context(), s.address, Ask{Rules: true})
	equal(t, "details", d, Details{Rules: []Rule{}})
}

func TestEachQueryGetsItsOwnChallenge(t *testing.T) {
	s := newStage(t, func(*stage, string, int) ([][]byte, bool) { return nil, false })
	newClient(t, Options{Timeout: patient}).Details(t.Context(), s.address, everything)
	for _, query := range []string{"U", "V"} {
		equal(t, "requests", s.seen(wholeHeader+query), []string{wholeHeader + query + placeholder, wholeHeader + query + query + "\x5a\x00\x11"})
	}
}

func TestAKnownChallengeSavesADatagram(t *testing.T) {
	const expired = 0x01020304
	s := newStage(t, func(_ *stage, request string, _ int) ([][]byte, bool) {
		return nil, strings.HasSuffix(request, "\x04\x03\x02\x01")
	})
	client := newClient(t, Options{Timeout: brief})
	first := client.Details(t.Context(), s.address, Ask{Players: true})
	for challenge, want := range map[uint32]int{first.PlayersChallenge: 1, expired: 3} {
		before := client.Sent()
		again := client.Details(t.Context(), s.address, Ask{Players: true, PlayersChallenge: challenge})
		if sent := len(s.seen("")) - before; len(again.Players) != 3 || again.PlayersCut || sent != want {
			t.Errorf("with %#x: %+v after %d datagrams, want %d", challenge, again, sent, want)
		}
	}
}

func TestEverySplitFormOverTheWire(t *testing.T) {
	for form, fragments := range everyForm(100) {
		slices.Reverse(fragments)
		s := newStage(t, func(*stage, string, int) ([][]byte, bool) { return send(append(fragments[:1:1], fragments...)...) })
		d := newClient(t, Options{Timeout: patient}).Details(t.Context(), s.address, Ask{Rules: true})
		equal(t, form, d.Rules, must(ParseRules(squares())))
	}
}

func TestALargeDatagramIsReadWhole(t *testing.T) {
	big := fleet.Server{Players: slices.Repeat([]fleet.Player{{Name: strings.Repeat("n", 26)}}, 250)}
	s := newStage(t, func(*stage, string, int) ([][]byte, bool) { return send(big.PlayersReply(time.Now())) })
	d := newClient(t, Options{Timeout: patient}).Details(t.Context(), s.address, Ask{Players: true})
	equal(t, "players", len(d.Players), 250)
}

func TestLostPlayersCostNothingElse(t *testing.T) {
	t.Parallel()
	s := newStage(t, func(_ *stage, request string, _ int) ([][]byte, bool) { return nil, request[4] == 'U' })
	d := newClient(t, Options{Timeout: brief, Attempts: 4}).Details(t.Context(), s.address, everything)
	if d.Players != nil || !errors.Is(d.PlayersErr, ErrNoReply) || len(d.Rules) != 95 {
		t.Errorf("%d players (%v), %d rules (%v)", len(d.Players), d.PlayersErr, len(d.Rules), d.RulesErr)
	}
	equal(t, "attempts", len(s.seen(wholeHeader+"U")), 4)
}

func TestBanEndsTheQuery(t *testing.T) {
	s := newStage(t, func(*stage, string, int) ([][]byte, bool) {
		return send([]byte(wholeHeader + "lYou have been banned from this server.\n\x00"))
	})
	if _, _, err := newClient(t, Options{Timeout: patient}).Info(t.Context(), s.address); !errors.Is(err, ErrBanned) {
		t.Errorf("got %v", err)
	}
}

func listen(t *testing.T) (*net.UDPConn, netip.AddrPort) {
	conn := must(net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	t.Cleanup(func() { conn.Close() })
	return conn, conn.LocalAddr().(*net.UDPAddr).AddrPort()
}

func read(conn *net.UDPConn) netip.AddrPort {
	_, asker, _ := conn.ReadFromUDPAddrPort(make([]byte, 64))
	return asker
}

func TestLateReplyCountsAndAStrangersDoesNot(t *testing.T) {
	server, address := listen(t)
	stranger, _ := listen(t)
	go func() {
		first := read(server)
		_, _ = stranger.WriteToUDPAddrPort((&fleet.Server{Name: "forged"}).InfoReply(), first)
		read(server)
		_, _ = server.WriteToUDPAddrPort((&fleet.Server{Name: "late"}).InfoReply(), first)
	}()
	info, _, err := newClient(t, Options{Timeout: brief, Attempts: 20}).Info(t.Context(), address)
	if err != nil || info.Name != "late" {
		t.Errorf("Info() = %+v, %v", info, err)
	}
}

func TestOthersFailuresTouchNobody(t *testing.T) {
	t.Parallel()
	closed, closedAddress := listen(t)
	closed.Close()
	honest := &fleet.Server{Name: "honest", RoundTrip: 50 * time.Millisecond}
	testkit.StartFleet(t, 1, honest)
	client := newClient(t, Options{Timeout: brief, Attempts: 5})
	var others sync.WaitGroup
	// The system refuses to send to port 0.
	for _, address := range []netip.AddrPort{closedAddress, fleet.IP(0, 0, 1), netip.MustParseAddrPort("[::1]:27015")} {
		others.Go(func() {
			if _, _, err := client.Info(t.Context(), address); err == nil {
				t.Errorf("%s answered", address)
			}
		})
	}
	for range 3 {
		others.Go(func() {
			if _, _, err := client.Info(t.Context(), honest.Address); err != nil {
				t.Error(err)
			}
		})
	}
	others.Wait()
}

func TestCancelAndClose(t *testing.T) {
	server, address := listen(t)
	client := newClient(t, Options{Timeout: time.Hour})
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		read(server)
		cancel()
		read(server)
		client.Close()
	}()
	if _, _, err := client.Info(ctx, address); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancel: %v", err)
	}
	for range 2 {
		if _, _, err := client.Info(t.Context(), address); !errors.Is(err, net.ErrClosed) {
			t.Errorf("after Close: %v", err)
		}
	}
}

func TestPackedReplyLimit(t *testing.T) {
	// What follows a bzip2 stream is not read, so the padding changes nothing but the size.
	for size, fits := range map[int]bool{maxPackedBytes: true, maxPackedBytes + 1: false} {
		padded := make([]byte, size)
		copy(padded, packedSquares())
		fragments := fleet.Split(padded, fleet.SplitSource, packedBit|7, 30000)
		s := newStage(t, func(*stage, string, int) ([][]byte, bool) { return send(fragments...) })
		options := Options{Timeout: brief, Attempts: 1}
		if fits {
			options.Timeout = patient
		}
		d := newClient(t, options).Details(t.Context(), s.address, Ask{Rules: true})
		equal(t, fmt.Sprint("rules out of ", size, " bytes"), d.RulesErr == nil, fits)
	}
}

func TestMemoryLimits(t *testing.T) {
	client := newClient(t, Options{})
	flood := func(size int) *exchange {
		e := &exchange{query: queryRules, done: make(chan struct{})}
		fragment := fleet.Split(make([]byte, 2*size), fleet.SplitGoldSrc, 0, size)[1]
		for id := range uint32(min(maxFragments, maxReplyBytes/size) + 5) {
			binary.LittleEndian.PutUint32(fragment[len(splitHeader):], id)
			client.takeFragment(e, slices.Clone(fragment), time.Now())
		}
		return e
	}
	equal(t, "small fragments held", len(flood(10).parts.fragments), maxFragments)
	equal(t, "large fragments held", len(flood(60000).parts.fragments), maxReplyBytes/60009)
	client.heldBytes = sharedBytes - 10000
	flood(1000)
	equal(t, "large fragments held once the shared budget is spent", len(flood(60000).parts.fragments), 0)

	honest := &exchange{query: queryRules, done: make(chan struct{})}
	for _, fragment := range fleet.Split(fleet.NewInventor(1, time.Now()).Server(0).RulesReply(), fleet.SplitGoldSrc, 1, 1391) {
		client.takeFragment(honest, fragment, time.Now())
	}
	equal(t, "an honest server's rules", len(must(ParseRules(honest.reply))), 95)
}
