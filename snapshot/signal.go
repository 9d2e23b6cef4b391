package snapshot

import (
	"net/netip"

	"github.com/rollcall-list/rollcall/snapshot/findings"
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
)

// The signs, for which a server's people are not believed.
const (
	SignalInventedPlayers SignalCode = "invented-players"
	SignalBlankNames      SignalCode = "blank-names"
	SignalUnlistedPlayers SignalCode = "unlisted-players"
	SignalNoHandshake     SignalCode = "no-handshake"
	SignalRepeatedNames   SignalCode = "repeated-names"
	// These two can also keep out an address that was never listed.
	SignalCopiedPlayers SignalCode = "copied-players"
	SignalSameEngine    SignalCode = "same-engine"
	// SignalSortTrickHost becomes a proof when a second crawl finds it.
	SignalSortTrickHost SignalCode = "sort-trick-host"
)

// Words returns a sentence that says what was found and, for a sign, one that says how an owner clears it.
// The wording is not promised. Both are empty for a code that this release does not know.
func (s Signal) Words() (finding, remedy string) {
	return findings.Signal(string(s.Code), s.Count, s.Of, s.Original)
}
