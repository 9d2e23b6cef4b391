package judge

import (
	"cmp"
	"time"

	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
)

// newcomer reports whether a server has never been listed.
func (s *suspect) newcomer() bool { return !s.Before.Listed && s.Before.LastOK.IsZero() }

// seeded reports whether the operator vouches for a server. A top place alone does not: it may have been paid for.
func (s *suspect) seeded() bool {
	return s.Origin == observation.OriginOperator && (s.Override.Top == 0 || s.Override.Pin || s.OwnSources > 1)
}

// switched reports whether a server's long stayers are all new to it, as when it has just begun to copy another.
func (s *suspect) switched() bool { return s.stayed == 0 && s.doubted.size() >= leastPeople }

// mayBeCopyOf reports whether s can be taken for a copy of another server. A server that has had people never is.
// A listed server can only be the copy of one that is as old, or else a newer stranger could take its first people.
func (s *suspect) mayBeCopyOf(original *suspect) bool {
	return !s.HadPeople && (!s.Before.Listed || s.Before.CopyOf != nil || s.doubted != 0 ||
		original.Before.Answered() && !original.Before.FirstSeen.After(s.Before.FirstSeen))
}

// byClaim puts first the one of two servers that has the better claim to the people whom both show.
func byClaim(a, b *suspect) int {
	return cmp.Or(
		trueFirst(a.seeded(), b.seeded()),
		trueFirst(!a.switched(), !b.switched()),
		trueFirst(a.HadPeople, b.HadPeople),
		trueFirst(a.doubted == 0, b.doubted == 0),
		trueFirst(a.Before.CopyOf == nil, b.Before.CopyOf == nil),
		trueFirst(a.Before.Listed, b.Before.Listed),
		// Exempt servers sort last, because being taken for a copy costs them nothing.
		trueFirst(!a.Override.Exempt, !b.Override.Exempt),
		trueFirst(!a.relayed(), !b.relayed()),
		cmp.Compare(len(a.Signals), len(b.Signals)),
	)
}

// byPrecedence is byClaim without ties. A copy appears after its original, and a relay takes longer to answer.
func byPrecedence(a, b *suspect) int {
	return cmp.Or(byClaim(a, b), a.Before.FirstSeen.Compare(b.Before.FirstSeen),
		cmp.Compare(a.Seen.RoundTrip, b.Seen.RoundTrip), a.Address.Compare(b.Address))
}

// relayed reports whether a server announces another port than it was asked on. A relay passes on its original's.
func (s *suspect) relayed() bool {
	port := s.Seen.Info.GamePort
	return port != 0 && port != s.Address.Port()
}

// clearlyWorse reports whether s is staler or slower than another server, or alone is relayed.
// lag is how much older its roster is.
func (s *suspect) clearlyWorse(other *suspect, lag time.Duration) bool {
	const slower = 50 * time.Millisecond
	ours, theirs := s.Seen.RoundTrip, other.Seen.RoundTrip
	return lag > promptLag || ours > theirs+max(theirs/2, slower) || s.relayed() && !other.relayed()
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
