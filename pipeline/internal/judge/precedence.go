package judge

import (
	"cmp"
	"slices"

	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A standing is what the last snapshot says for a server. Where two show the same people, the lower one keeps them.
type standing int

const (
	// established is a listed server that has had people of its own. Nothing that others show can cost it those.
	established standing = iota
	listedWithoutPeople
	listedAsCopy
	notListed
	keptOutAsCopy
)

func (s *suspect) standing() standing {
	// One person is too few to tell whether that was a copy.
	const leastPeople = 2
	before := s.Before
	switch {
	case before.Reason == snapshot.ReasonMirror:
		return keptOutAsCopy
	case !before.Listed:
		return notListed
	case has(before.Signals, snapshot.SignalCopiedPlayers, snapshot.SignalInventedPlayers):
		return listedAsCopy
	case before.Humans >= leastPeople || before.Busy != nil && slices.Max(before.Busy[:]) >= 10*leastPeople:
		return established
	}
	return listedWithoutPeople
}

// mayYieldTo reports whether s can be taken for a copy of another server. A listed server that has had no people yet
// yields only to one that is as old, or else a stranger could come and take its first people.
func (s *suspect) mayYieldTo(original *suspect) bool {
	return s.standing() != listedWithoutPeople || !original.Before.FirstSeen.After(s.Before.FirstSeen)
}

func (s *suspect) seeded() bool { return s.Origin == observation.OriginOperator }

// byRight puts first the one of two servers that has the better right to their people.
func byRight(a, b *suspect) int {
	return cmp.Or(
		trueFirst(a.seeded(), b.seeded()),
		cmp.Compare(a.standing(), b.standing()),
		// An exempt server keeps its place either way, so both do if it comes second.
		trueFirst(!a.Override.Exempt, !b.Override.Exempt),
		// A relay passes on the port of its original.
		trueFirst(a.announcesOwnPort(), b.announcesOwnPort()),
		cmp.Compare(len(a.Signals), len(b.Signals)),
	)
}

// byPrecedence is byRight without ties. A copy comes after its original, and a relay takes longer to answer.
func byPrecedence(a, b *suspect) int {
	return cmp.Or(byRight(a, b), a.Before.FirstSeen.Compare(b.Before.FirstSeen),
		cmp.Compare(a.Seen.RoundTrip, b.Seen.RoundTrip), a.Address.Compare(b.Address))
}

func (s *suspect) announcesOwnPort() bool {
	port := s.Seen.Info().GamePort
	return port == 0 || port == s.Address.Port()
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
