package snapshot

// A Reason is a stable word for why a server is or is not listed.
type Reason string

// The reasons of listed servers.
const (
	ReasonOK        Reason = "ok"        // it answered as a Counter-Strike 1.6 server
	ReasonWitnessed Reason = "witnessed" // it is silent here, and answered a witness
	ReasonGrace     Reason = "grace"     // it is silent, and its time has not run out
	ReasonPinned    Reason = "pinned"    // it is silent, and the operator vouches for it
)

// The reasons of servers that are left out.
const (
	ReasonSilent       Reason = "silent"         // it did not answer
	ReasonNotAsked     Reason = "not-asked"      // it has left the seeds, or a replayed crawl did not ask it
	ReasonWrongGame    Reason = "wrong-game"     // a protocol 48 Counter-Strike client cannot join it
	ReasonProxy        Reason = "proxy"          // it is HLTV
	ReasonBlocked      Reason = "blocked"        // the operator or a block list says so
	ReasonOptedOut     Reason = "opted-out"      // its owner has put "unlisted" into sv_tags
	ReasonNotPublic    Reason = "not-public"     // its address is not on the public Internet
	ReasonLowPort      Reason = "low-port"       // an outside source named a port below 1024
	ReasonTooManyPorts Reason = "too-many-ports" // outside sources named too many ports of its IP address
	ReasonImpossible   Reason = "impossible"     // it claims more players than the engine holds
	ReasonRedirect     Reason = "redirect"       // it answers a join by sending the player elsewhere
	ReasonMirror       Reason = "mirror"         // it copies a listed server, or is a second address of one
	ReasonFarm         Reason = "farm"           // it is one of many fakes on one IP address
	ReasonFake         Reason = "fake"           // its answers are invented
	ReasonOverflow     Reason = "overflow"       // the list would be too large for the client
)

// IsListed reports whether a server with this reason is in the list.
func (r Reason) IsListed() bool {
	return r == ReasonOK || r == ReasonWitnessed || r == ReasonGrace || r == ReasonPinned
}

// IsAnswering reports whether a server is listed on an answer, to the crawler or to a witness.
func (r Reason) IsAnswering() bool { return r == ReasonOK || r == ReasonWitnessed }

// IsFake reports whether the reason is a verdict of fake detection.
func (r Reason) IsFake() bool {
	return r == ReasonImpossible || r == ReasonRedirect || r == ReasonMirror || r == ReasonFarm || r == ReasonFake
}

// IsSilent reports whether the server did not answer the crawler. Such a server may still be listed.
func (r Reason) IsSilent() bool {
	return r == ReasonSilent || r == ReasonWitnessed || r == ReasonGrace || r == ReasonPinned
}
