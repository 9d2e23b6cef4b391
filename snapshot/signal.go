package snapshot

import "net/netip"

// A Signal is one finding that speaks against a server. Its code says what the numbers count.
type Signal struct {
	Code  SignalCode `json:"code"`
	Count int        `json:"count"`
	Of    int        `json:"of,omitzero"`
	// Original is the other server, for a signal that it copies one.
	Original netip.AddrPort `json:"original,omitzero"`
}

// A SignalCode is a stable word for a kind of [Signal]. docs/fakes.md gives each one's rule and weight.
type SignalCode string

// The signals in a server's own answers.
const (
	SignalImpossibleCount SignalCode = "impossible-count" // it reports Count players, and the engine holds Of
	SignalRedirect        SignalCode = "redirect"         // it sent the player elsewhere in Count of Of handshakes
	SignalCannedChallenge SignalCode = "canned-challenge" // it gives the fixed challenge of a known fake program
	SignalFrozenRoster    SignalCode = "frozen-roster"    // the times of its Count players have not moved for Of minutes
	SignalUnlistedPlayers SignalCode = "unlisted-players" // it lists Count players and claims Of
	SignalInventedPlayers SignalCode = "invented-players" // Count of its Of long stayers were not there in the last crawl
	SignalBlankNames      SignalCode = "blank-names"      // Count of its Of players have no name
	SignalCopiedPlayers   SignalCode = "copied-players"   // Count of its Of people are those of Original
	SignalSameTimes       SignalCode = "same-times"       // Count of its Of players have one connection time
	SignalFrozenTimes     SignalCode = "frozen-times"     // the times of Count of its Of players stood still for seconds
	SignalChanging        SignalCode = "changing"         // its name or map changed in Count of Of queries seconds apart
	SignalManySlots       SignalCode = "many-slots"       // it shows Count slots, and the engine has Of
	SignalNoHandshake     SignalCode = "no-handshake"     // it answers queries, but not the first step of joining
	SignalRoundTimes      SignalCode = "round-times"      // Count of its Of players have a time in whole seconds
	SignalSortTrick       SignalCode = "sort-trick"       // its name starts with the control character Count
	SignalSignpost        SignalCode = "signpost"         // its name points to another IP address
	SignalOverfull        SignalCode = "overfull"         // it has Count players in Of slots
)

// The signals that show only beside other servers.
const (
	SignalMirror        SignalCode = "mirror"          // it shows Count of the Of players of another server
	SignalSameEngine    SignalCode = "same-engine"     // it is one of Count addresses of one server
	SignalFarm          SignalCode = "farm"            // its IP address has Count servers, more than honest hosts run
	SignalCrowdedHost   SignalCode = "crowded-host"    // its IP address has Count servers
	SignalSharedName    SignalCode = "shared-name"     // Count servers have its name
	SignalSameFreeSlots SignalCode = "same-free-slots" // Count of the Of servers on its IP address have as many slots free
	SignalRepeatedNames SignalCode = "repeated-names"  // Count servers on its IP address share Of names
	SignalSortTrickHost SignalCode = "sort-trick-host" // Count of the Of servers on its IP address use the sorting trick
	SignalConvictedHost SignalCode = "convicted-host"  // Count of the Of servers on its IP address are fakes
	SignalNoLife        SignalCode = "no-life"         // on a crowded host, it shows no people and no challenge of its own
)
