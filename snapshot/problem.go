package snapshot

import "time"

// A Problem is something that a person should look at if it lasts. A snapshot has at most one of each code.
type Problem struct {
	Code ProblemCode `json:"code"`
	// Since is the time of the first crawl in the unbroken run of crawls that had it.
	Since time.Time `json:"since"`
	// Message says what is wrong and what to do, in at most 400 bytes. Its wording is not promised.
	Message string `json:"message"`
}

// A ProblemCode is a stable word for a kind of [Problem].
type ProblemCode string

// The problems.
const (
	ProblemSourceFails    ProblemCode = "source-fails"     // one of [Snapshot.Sources] has an error
	ProblemWitnessFails   ProblemCode = "witness-fails"    // a witness among them has one
	ProblemBlockListFails ProblemCode = "block-list-fails" // one of [Snapshot.BlockLists] has one
	ProblemMostlySilent   ProblemCode = "mostly-silent"    // most listed servers do not answer, so all are kept
	ProblemFewerServers   ProblemCode = "fewer-servers"    // a third fewer servers answer than a week ago
)
