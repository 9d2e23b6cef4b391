package publish

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A storedSnapshot is the snapshot.json at a target or in out/. It has a snapshot, or the reason why it is unreadable.
// All its fields are nil if there is no such file.
type storedSnapshot struct {
	raw        []byte
	snapshot   *snapshot.Snapshot
	unreadable error
	// status is the one beside an unreadable snapshot, or nil.
	status *snapshot.Status
}

func parseStored(raw []byte) storedSnapshot {
	s, err := snapshot.Parse(raw)
	return storedSnapshot{raw: raw, snapshot: s, unreadable: err}
}

func (s storedSnapshot) absent() bool { return s.snapshot == nil && s.unreadable == nil }

// replaceableBy reports whether a snapshot is damaged, and ours loses nothing of it: the status beside it is of our
// history, or else the file is empty. Ours may be nil.
func (s storedSnapshot) replaceableBy(ours *snapshot.Snapshot) bool {
	switch {
	case ours == nil || s.unreadable == nil || errors.Is(s.unreadable, snapshot.ErrNewerVersion):
		return false
	case s.status != nil:
		return s.status.Lineage.Equal(ours.Lineage) && s.status.Sequence <= ours.Sequence
	}
	return len(s.raw) == 0
}

func sameLineage(a, b *snapshot.Snapshot) bool { return a.Lineage.Equal(b.Lineage) }

// descends reports whether s is known to have been crawled on from an earlier snapshot. A higher sequence does not
// show that, because two machines can each go on from one pulled snapshot.
func descends(s, earlier *snapshot.Snapshot) bool {
	i := len(s.Ancestors) - (s.Sequence - earlier.Sequence)
	return i >= 0 && i < len(s.Ancestors) && s.Ancestors[i].Equal(earlier.GeneratedAt)
}

// isNewer compares two crawls of one lineage. The sequence decides, because a clock can be wrong. Where s is not known
// to descend from the other crawl, its date must agree too, unless the other's date is in the future and so is wrong.
func isNewer(s, other *snapshot.Snapshot) bool {
	return s.Sequence > other.Sequence &&
		(descends(s, other) || !s.GeneratedAt.Before(other.GeneratedAt) || other.GeneratedAt.After(time.Now()))
}

// lastOfLineage returns, of those snapshots that share the lineage of s, the one with the highest sequence, or nil.
// A new crawl from that one can replace them all.
func lastOfLineage(s *snapshot.Snapshot, all []*snapshot.Snapshot) *snapshot.Snapshot {
	kin := slices.DeleteFunc(slices.Clone(all), func(other *snapshot.Snapshot) bool { return !sameLineage(s, other) })
	if len(kin) == 0 {
		return nil
	}
	return slices.MaxFunc(kin, func(a, b *snapshot.Snapshot) int {
		return cmp.Or(cmp.Compare(a.Sequence, b.Sequence), a.GeneratedAt.Compare(b.GeneratedAt))
	})
}

func crawlName(sequence int, at time.Time) string {
	return fmt.Sprintf("crawl %d of %s", sequence, at.UTC().Format(time.RFC3339))
}

func describe(s *snapshot.Snapshot) string { return crawlName(s.Sequence, s.GeneratedAt) }

// choice shows the operator two lists, of which only one can stay, and how to keep each.
func choice(published, local *snapshot.Snapshot, keepPublished, keepLocal string) string {
	side := func(s *snapshot.Snapshot) string {
		return fmt.Sprintf("%s, made %s ago (%s), with %s of history", phrase.Count(len(s.Listed()), "server"),
			phrase.Roughly(time.Since(s.GeneratedAt)), describe(s), phrase.Roughly(s.GeneratedAt.Sub(s.Lineage)))
	}
	return fmt.Sprintf("\n    published: %s\n    local:     %s"+
		"\n    To keep the published list, %s.\n    To keep the local list, %s.",
		side(published), side(local), keepPublished, keepLocal)
}
