package judge

import (
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	// proofLife is how long a proof stands while nothing confirms or refutes it.
	proofLife = 24 * time.Hour
	// frozenAfter is longer than any query cache keeps a player list.
	frozenAfter = 10 * time.Minute
)

// reasonOf returns the reason for which a proof drops a server, or "" if the code is no proof.
func reasonOf(code snapshot.SignalCode) snapshot.Reason {
	switch code {
	case snapshot.SignalImpossibleCount:
		return snapshot.ReasonImpossible
	case snapshot.SignalRedirect:
		return snapshot.ReasonRedirect
	case snapshot.SignalCannedChallenge, snapshot.SignalFrozenRoster:
		return snapshot.ReasonFake
	case snapshot.SignalFarm, snapshot.SignalSortTrickHost:
		return snapshot.ReasonFarm
	case snapshot.SignalSameEngine, snapshot.SignalCopiedPlayers:
		return snapshot.ReasonMirror
	}
	return ""
}

// convict drops a server, unless it is exempt or an earlier proof has dropped it.
func (c *court) convict(s *suspect, proof snapshot.Signal) {
	switch {
	case s.Override.Exempt:
		s.Signals = append(s.Signals, proof)
	case s.Fake == nil:
		finding, _ := proof.Words()
		s.Signals = []snapshot.Signal{proof}
		s.Fake = &snapshot.Verdict{
			Reason: reasonOf(proof.Code), Evidence: finding, Grounds: []snapshot.SignalCode{proof.Code},
			Original: proof.Original, ConfirmedAt: c.now,
		}
	}
}

// lastProof returns the proof that dropped a server in the last crawl, if it can still stand.
func (c *court) lastProof(s *suspect) (proof snapshot.Signal) {
	last, signals := s.Before.Fake, s.Before.Signals
	if last == nil || len(signals) != 1 || last.Reason != reasonOf(signals[0].Code) ||
		c.now.Sub(last.ConfirmedAt).Abs() >= proofLife {
		return proof
	}
	return signals[0]
}

// uphold keeps the last crawl's verdict if it rests on one of the codes, which today neither shows nor refutes.
func (c *court) uphold(s *suspect, codes ...snapshot.SignalCode) {
	if proof := c.lastProof(s); slices.Contains(codes, proof.Code) && s.Fake == nil && !s.Override.Exempt {
		s.Fake, s.Signals = s.Before.Fake, []snapshot.Signal{proof}
	}
}

// findProofs finds those that need no comparison with another host.
func (c *court) findProofs() {
	for _, host := range c.hosts {
		for _, s := range filter(host, (*suspect).undropped) {
			c.findImpossibleCount(s)
		}
		c.findFarm(host)
	}
	for _, s := range c.suspects {
		if s.undropped() {
			c.findRedirect(s)
			c.findCannedChallenge(s)
			c.findFrozenRoster(s)
		} else if !s.Playable() {
			c.uphold(s, snapshot.SignalImpossibleCount, snapshot.SignalRedirect, snapshot.SignalCannedChallenge,
				snapshot.SignalFrozenRoster, snapshot.SignalFarm, snapshot.SignalSortTrickHost)
		}
	}
}

func (c *court) findImpossibleCount(s *suspect) {
	players := s.Seen.Info.Players
	if s.roster != nil {
		players = max(players, s.roster.Size)
	}
	if players > observation.MaxSeats {
		c.convict(s, snapshot.Signal{Code: snapshot.SignalImpossibleCount, Count: players, Of: observation.MaxSeats})
	}
}

// findFarm drops the servers of an IP address that has FarmPorts of them. It spares those that have had people, because
// a neighbour on a shared address can open the other ports.
func (c *court) findFarm(host []*suspect) {
	if len(host) < c.FarmPorts {
		return
	}
	// Ports that are silent for the first time still count, in case packets were lost, unless they are the majority.
	answering := filter(host, func(s *suspect) bool { return s.undropped() && !s.HadPeople })
	ports := count(host, (*suspect).Playable)
	wasFarm := func(s *suspect) bool { return !s.Playable() && s.Before.Fake != nil && s.Before.MissingSince.IsZero() }
	lost := count(host, func(s *suspect) bool { return wasFarm(s) && s.Seen != nil })
	notAsked := count(host, func(s *suspect) bool { return wasFarm(s) && s.Seen == nil })
	if lost < ports {
		ports += lost
	}
	if ports += notAsked; ports >= c.FarmPorts {
		for _, s := range answering {
			c.convict(s, snapshot.Signal{Code: snapshot.SignalFarm, Count: ports})
		}
	}
}

// findRedirect needs two answers to prove a redirect, since one may be a stray, and two to refute it, since a redirect
// that follows a challenge can be lost alone. The last crawl's redirect counts as one.
func (c *court) findRedirect(s *suspect) {
	redirected, accepted := s.Seen.Redirects()
	if redirected == 0 || redirected == 1 && s.Before.Handshake != snapshot.HandshakeRedirect {
		if accepted < 2 {
			c.uphold(s, snapshot.SignalRedirect)
		}
		return
	}
	i := slices.IndexFunc(s.Seen.Handshakes, func(h observation.Handshake) bool { return h.Redirects })
	target := s.Seen.Handshakes[i].RedirectTo
	proof := snapshot.Signal{Code: snapshot.SignalRedirect, Count: redirected, Of: len(s.Seen.Handshakes)}
	if parsed, err := netip.ParseAddrPort(target); err == nil && parsed.Addr().Is4() {
		proof.Original = parsed
	}
	if c.convict(s, proof); s.Fake != nil {
		s.Fake.Evidence += fmt.Sprintf(" It names %q.", target)
	}
}

func (c *court) findCannedChallenge(s *suspect) {
	if s.Seen.CannedChallenge {
		c.convict(s, snapshot.Signal{Code: snapshot.SignalCannedChallenge, Count: 1})
	} else if s.Seen.Challenge() == 0 || s.lostRoster() {
		c.uphold(s, snapshot.SignalCannedChallenge)
	}
}

// findFrozenRoster finds people whose connection times have not moved since an earlier crawl.
func (c *court) findFrozenRoster(s *suspect) {
	if s.rosterUnknown() {
		c.uphold(s, snapshot.SignalFrozenRoster)
		return
	}
	stood := c.now.Sub(s.Answer.RosterSince)
	// Two crawls can each come the same few seconds after a map change, which also gives equal times.
	newMap := s.loading() && s.Before.Map != s.Seen.Info.Map
	if len(s.people) >= 2 && stood >= frozenAfter && !newMap {
		c.convict(s, snapshot.Signal{Code: snapshot.SignalFrozenRoster, Count: len(s.people), Of: int(stood.Minutes())})
	}
}
