package judge

import (
	"slices"

	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// findSigns finds the signs in a server's own answers.
func (c *court) findSigns() {
	for _, s := range c.suspects {
		note := func(sign snapshot.Signal, found bool) {
			if found {
				s.Signals = append(s.Signals, sign)
			}
		}
		switch {
		case s.Fake != nil:
		case !s.Playable():
			// A silent server keeps its signs. keepCopies handles those that name an original.
			for _, sign := range s.Before.Signals {
				_, remedy := sign.Words()
				note(sign, remedy != "" && s.Before.Listed && !sign.Original.IsValid())
			}
		default:
			if s.lostRoster() {
				note(signal(s.Before.Signals, snapshot.SignalBlankNames))
			} else if s.roster != nil {
				s.compareCrawls(c.now)
				note(s.compareLooks())
				note(blankNames(s.roster))
			}
			note(c.unlistedPlayers(s))
			note(c.noHandshake(s))
		}
	}
}

func blankNames(roster *observation.Roster) (snapshot.Signal, bool) {
	named := slices.DeleteFunc(slices.Clone(roster.Seats), func(seat observation.Seat) bool { return seat.Blank })
	blank := len(roster.Seats) - len(named)
	sign := snapshot.Signal{Code: snapshot.SignalBlankNames, Count: blank, Of: roster.Size}
	return sign, blank >= 2 && blank > len(named)
}

// shortRoster reports whether a server lists far fewer players than it claims, and is not filling up after a new map.
func (s *suspect) shortRoster() bool {
	const leastClaim, leastGap = 3, 8
	return s.roster != nil && !s.roster.Cut && !s.loading() &&
		(s.claim()-s.roster.Size >= leastGap || s.roster.Size == 0 && s.claim() >= leastClaim)
}

// unlistedPlayers takes two crawls in a row, because a map change or a lost packet can cause it once.
func (c *court) unlistedPlayers(s *suspect) (snapshot.Signal, bool) {
	sign := snapshot.Signal{Code: snapshot.SignalUnlistedPlayers, Of: s.claim()}
	if s.roster != nil {
		sign.Count = s.roster.Size
	}
	withheld := s.lostRoster() && s.claim() > 0 && !c.rosters.nearlyAllSilent()
	return sign, s.last.ShortRoster && (s.shortRoster() || withheld)
}

// noHandshake finds a server that players probably cannot join. If it answered the last crawl's handshake, a lost
// packet is the likelier cause.
func (c *court) noHandshake(s *suspect) (snapshot.Signal, bool) {
	answeredBefore := s.Before.Handshake != "" && s.Before.Handshake != snapshot.HandshakeSilent
	return snapshot.Signal{Code: snapshot.SignalNoHandshake, Count: 1},
		s.silentToHandshake() && !answeredBefore && !c.handshakes.nearlyAllSilent()
}
