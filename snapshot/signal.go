package snapshot

import (
	"fmt"
	"net/netip"
)

// A Signal is a proof or a sign against a server. [Signal.Words] shows what its numbers count.
type Signal struct {
	Code  SignalCode `json:"code"`
	Count int        `json:"count"`
	Of    int        `json:"of,omitzero"`
	// Original is the other server, for a signal that it copies one or redirects to one.
	Original netip.AddrPort `json:"original,omitzero"`
}

// A SignalCode is a stable word for a kind of [Signal]. docs/fakes.md gives each one's rule.
type SignalCode string

// The proofs, which drop a server.
const (
	SignalImpossibleCount SignalCode = "impossible-count"
	SignalRedirect        SignalCode = "redirect"
	SignalCannedChallenge SignalCode = "canned-challenge"
	SignalFrozenRoster    SignalCode = "frozen-roster"
	SignalFarm            SignalCode = "farm"
	SignalSameEngine      SignalCode = "same-engine"
)

// The signs, for which a server's people are not believed.
const (
	SignalInventedPlayers SignalCode = "invented-players"
	SignalBlankNames      SignalCode = "blank-names"
	SignalUnlistedPlayers SignalCode = "unlisted-players"
	SignalNoHandshake     SignalCode = "no-handshake"
	SignalRepeatedNames   SignalCode = "repeated-names"
	// SignalCopiedPlayers can also keep out an address that was never listed.
	SignalCopiedPlayers SignalCode = "copied-players"
	// SignalSortTrickHost becomes a proof when a second crawl finds it.
	SignalSortTrickHost SignalCode = "sort-trick-host"
)

// Words returns a sentence that says what was found and, for a sign, one that says how an owner clears it.
// The wording is not promised. Both are empty for a code that this release does not know.
func (s Signal) Words() (finding, remedy string) {
	switch s.Code {
	case SignalImpossibleCount:
		finding = fmt.Sprintf("It reports %d players, and the engine holds %d.", s.Count, s.Of)
	case SignalRedirect:
		finding = "It answers a join by sending the player elsewhere."
	case SignalCannedChallenge:
		finding = "It gives the fixed challenge of a known fake server program."
	case SignalFrozenRoster:
		finding = fmt.Sprintf("It has given its %d players the same connection times for %d minutes.", s.Count, s.Of)
	case SignalFarm:
		finding = fmt.Sprintf("It is one of %d servers on one IP address.", s.Count)
	case SignalSameEngine:
		finding = fmt.Sprintf("It is a second address of %s: both have one challenge, name, map and count.", s.Original)

	case SignalInventedPlayers:
		finding = fmt.Sprintf("Of its %d players who say that they were there at the last crawl, %d were not.",
			s.Of, s.Count)
		remedy = "Remove what invents players or changes their connection times."
	case SignalBlankNames:
		finding = fmt.Sprintf("Of its %d players, %d have no name.", s.Of, s.Count)
		remedy = "Remove what adds nameless players or hides their names."
	case SignalUnlistedPlayers:
		finding = fmt.Sprintf("It claims %d players and lists %d.", s.Of, s.Count)
		remedy = "Let the player list through the firewall, and remove what inflates the count."
	case SignalNoHandshake:
		finding = "It answers queries, but not the first step of joining."
		remedy = "Let getchallenge through the firewall."
	case SignalRepeatedNames:
		finding = fmt.Sprintf("It is one of %d servers on one IP address that share a few names (%d in all), "+
			"and shows no people and no challenge of its own.", s.Count, s.Of)
		remedy = "Give it a name of its own."
	case SignalCopiedPlayers:
		finding = fmt.Sprintf("Of its %d people, %d are those of %s.", s.Of, s.Count, s.Original)
		remedy = "That ends when it shows people of its own. If the other is the copy, ask the operator to block it."
	case SignalSortTrickHost:
		finding = fmt.Sprintf("It is one of %d among %d servers on one IP address whose names start with a control "+
			"character, and shows no people and no challenge of its own.", s.Count, s.Of)
		remedy = "Take that character out of the name."
	}
	return finding, remedy
}
