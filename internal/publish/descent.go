package publish

import (
	"time"

	"github.com/rollcall-list/rollcall/snapshot"
)

// A descent says whether one snapshot was made by crawling on from another. A higher sequence does not show that:
// two machines can each go on from one pulled snapshot.
type descent int

const (
	// unrelated is another lineage, a sequence that is no higher, or a fork.
	unrelated descent = iota
	// unproven is a higher sequence whose ancestors do not reach back far enough, or were not recorded.
	unproven
	proven
)

func sameLineage(a, b *snapshot.Snapshot) bool {
	return !a.Lineage.IsZero() && a.Lineage.Equal(b.Lineage)
}

func descentOf(s, from *snapshot.Snapshot) descent {
	generations := s.Sequence - from.Sequence
	switch {
	case !sameLineage(s, from), generations <= 0:
		return unrelated
	case generations > len(s.Ancestors):
		return unproven
	case s.Ancestors[len(s.Ancestors)-generations].Equal(from.GeneratedAt):
		return proven
	}
	return unrelated
}

// continues reports whether s is taken to descend from an earlier snapshot. Without proof, the dates must agree with
// the sequence, unless the earlier one is dated in the future and so shows that a clock has jumped.
func continues(s, earlier *snapshot.Snapshot) bool {
	if d := descentOf(s, earlier); d != unproven {
		return d == proven
	}
	return !s.GeneratedAt.Before(earlier.GeneratedAt) || earlier.GeneratedAt.After(time.Now())
}

// howItStands completes "it ..." for a snapshot that is not proven to descend from the published one.
func howItStands(s, published *snapshot.Snapshot) string {
	switch {
	case !sameLineage(s, published):
		return "is of another history than the published one"
	case descentOf(s, published) == unproven:
		return "is not known to descend from the published one"
	}
	return "does not descend from the published one"
}
