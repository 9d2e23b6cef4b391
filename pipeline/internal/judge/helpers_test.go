package judge

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/policy"
	"github.com/rollcall-list/rollcall/pipeline/internal/gate"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A player has been connected for so long at the first crawl.
type player struct {
	name      string
	connected time.Duration
	score     int32
}

// team returns n players with names of their own, who joined minutes apart. The first has been there for 50 minutes.
func team(name string, n int) (players []player) {
	for i := range n {
		gap := time.Duration(i*97_300+i*i*700+len(name)*11_000) * time.Millisecond
		players = append(players, player{fmt.Sprint(name, i), 50*time.Minute - gap, int32(i + 1)})
	}
	return players
}

// shifted returns the players with more time.
func shifted(players []player, by time.Duration) []player {
	players = slices.Clone(players)
	for i := range players {
		players[i].connected += by
	}
	return players
}

// An answer is what one server says in one crawl. The zero value is an empty server with a challenge of its own.
type answer struct {
	host, name string
	// again is its second answer, if that is not its players a second later.
	players, again  []player
	roundTrip       time.Duration
	cut, secondLost bool
	// claim is its count, if that is not the number of its players.
	claim, bots int
	challenge   uint32
	gamePort    uint16
	// handshakes has a letter for each: c for a challenge, r for a redirect, b for a ban, and - for silence.
	handshakes string

	silent, rosterLost, infoOnly, canned bool
	seeded, exempt                       bool
}

func ports(n int, a answer) []answer { return slices.Repeat([]answer{a}, n) }

func (a answer) seen(place int, at time.Time, sinceFirst time.Duration) *observation.Server {
	if a.silent {
		return &observation.Server{}
	}
	info := observation.Info{GamePort: a.gamePort}
	info.Name, info.Players, info.Bots = cmp.Or(a.name, fmt.Sprint("Den ", place)), cmp.Or(a.claim, len(a.players)), a.bots
	if valid := strings.ToValidUTF8(info.Name, "\uFFFD"); valid != info.Name {
		info.Name, info.Raw = valid, &observation.RawText{Name: []byte(info.Name)}
	}
	s := &observation.Server{Info: &info, RoundTrip: a.roundTrip, RosterLost: a.rosterLost, CannedChallenge: a.canned}
	if a.infoOnly {
		return s
	}
	for _, kind := range cmp.Or(a.handshakes, "c") {
		h := observation.Handshake{Silent: kind == '-', Redirects: kind == 'r', Refused: kind == 'b'}
		if kind == 'c' {
			h.Challenge = cmp.Or(a.challenge, uint32(1000+place))
		}
		s.Handshakes = append(s.Handshakes, h)
	}
	if info.Players > 0 && !a.rosterLost {
		s.Roster, s.AskedTwice = rosterOf(shifted(a.players, sinceFirst), at), true
		s.Roster.Cut = a.cut
		if a.again == nil {
			a.again = shifted(a.players, time.Second)
		}
		if !a.secondLost {
			s.SecondRoster = rosterOf(shifted(a.again, sinceFirst), at.Add(time.Second))
		}
	}
	return s
}

func rosterOf(players []player, at time.Time) *observation.Roster {
	r := &observation.Roster{At: at, Size: len(players)}
	slices.SortStableFunc(players, func(a, b player) int { return cmp.Compare(b.connected, a.connected) })
	for _, p := range players[:min(len(players), observation.MaxSeats)] {
		hash := crc32.ChecksumIEEE([]byte(p.name))
		r.NamesCheck += uint16(hash) >> 8
		r.Seats = append(r.Seats, observation.Seat{
			Connected: p.connected, Name: hash, Check: uint8(hash), Score: p.score, Blank: p.name == "", HLTV: p.name == "HLTV",
		})
	}
	return r
}

// A story is hourly crawls of the same servers, and the verdicts that the last one should give.
// A verdict is written as its people, its signs, or "out:" and its proof. "3*x" stands for x three times.
type story struct {
	crawls [][]answer
	want   string
	// clockError is added to the crawler's clock in the last crawl.
	clockError time.Duration
}

func tell(t *testing.T, stories map[string]story) {
	for name, s := range stories {
		t.Run(name, func(t *testing.T) {
			if got := s.verdicts(); got != s.want {
				t.Errorf("got  %s\nwant %s", got, s.want)
			}
		})
	}
}

func (s story) verdicts() string {
	var (
		start   = time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC)
		entries = slices.Repeat([]*snapshot.Server{{}}, len(s.crawls[0]))
		written = make([]string, len(entries))
	)
	for hour, answers := range s.crawls {
		sinceFirst := time.Duration(hour) * time.Hour
		now := start.Add(sinceFirst)
		if hour == len(s.crawls)-1 {
			now = now.Add(s.clockError)
		}
		candidates := make([]gate.Candidate, len(answers))
		for i, a := range answers {
			ip := netip.MustParseAddr(cmp.Or(a.host, fmt.Sprint("12.0.0.", i)))
			candidates[i] = gate.Candidate{
				Address: netip.AddrPortFrom(ip, uint16(27015+i)), Before: entries[i],
				Seen: a.seen(i, now, sinceFirst), Override: &gate.Override{Exempt: a.exempt},
			}
			if a.seeded {
				candidates[i].Origin = observation.OriginOperator
			}
		}
		verdicts, _ := Judge(candidates, new(policy.Thresholds{}.WithDefaults()), now)
		for i, v := range verdicts {
			entries[i], written[i] = nextEntry(&candidates[i], v, now), write(v, answers[i].exempt)
		}
	}
	return compact(written)
}

// nextEntry stands in for package listing.
func nextEntry(c *gate.Candidate, v *Verdict, now time.Time) *snapshot.Server {
	s := *c.Before
	s.Signals, s.Fake, s.Humans, s.MissingSince = v.Signals, v.Fake, v.Humans, now
	s.Address, s.HadPeople, s.CopyOf = c.Address, v.HadPeople, v.CopyOf
	if c.Seen.Answered() {
		s.Info, s.Answer, s.Handshake = c.Seen.Info.Info, &v.Answer, c.Seen.Handshake()
		s.Listed, s.Reason, s.LastSeen, s.MissingSince = true, snapshot.ReasonOK, now, time.Time{}
		s.FirstSeen = cmp.Or(s.FirstSeen, now)
	}
	if v.Fake != nil {
		s.Listed, s.Reason = false, v.Fake.Reason
	} else if c.Seen.Answered() {
		s.LastOK = now
	}
	return &s
}

func write(v *Verdict, exempt bool) string {
	var codes []string
	for _, signal := range v.Signals {
		codes = append(codes, string(signal.Code))
	}
	switch {
	case v.Fake != nil:
		return "out:" + codes[0]
	case len(codes) == 0 || exempt || v.Humans > 0:
		return fmt.Sprint(v.Humans)
	}
	return strings.Join(codes, "+")
}

func compact(words []string) string {
	var runs []string
	for len(words) > 0 {
		n := 1
		for n < len(words) && words[n] == words[0] {
			n++
		}
		if runs = append(runs, words[0]); n > 2 {
			runs[len(runs)-1], words = fmt.Sprintf("%d*%s", n, words[0]), words[n-1:]
		}
		words = words[1:]
	}
	return strings.Join(runs, " ")
}
