package publish

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/review"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A storedSnapshot is the snapshot.json found at a target or in out/. It has either a snapshot or the reason why it is unreadable.
type storedSnapshot struct {
	raw        []byte
	snapshot   *snapshot.Snapshot
	unreadable error
}

func parseStored(raw []byte) *storedSnapshot {
	s, err := snapshot.Read(bytes.NewReader(raw))
	return &storedSnapshot{raw, s, err}
}

func sameLineage(a, b *snapshot.Snapshot) bool {
	return !a.Lineage.IsZero() && a.Lineage.Equal(b.Lineage)
}

// newer reports whether a came after b. Within a lineage the sequence decides, so a clock may jump.
func newer(a, b *snapshot.Snapshot) bool {
	if sameLineage(a, b) && a.Sequence != b.Sequence {
		return a.Sequence > b.Sequence
	}
	return a.GeneratedAt.After(b.GeneratedAt)
}

func describe(s *snapshot.Snapshot) string {
	return fmt.Sprintf("crawl %d of %s", s.Sequence, s.GeneratedAt.UTC().Format(time.RFC3339))
}

// An objection is a guard's reason to refuse, with the way to remove it.
type objection struct{ reason, remedy string }

func (o *objection) refusal() error {
	return cli.Refusef("refused: %s; %s. To replace it all the same, %s", o.reason, o.remedy, cli.HowToForce())
}

// stepBack returns why an edition must not replace what is published, or nil.
func stepBack(cfg *config.Config, e *edition, published *storedSnapshot) *objection {
	if published == nil || bytes.Equal(published.raw, e.file(outdir.SnapshotName)) {
		return nil
	}
	ours, theirs := e.snapshot, published.snapshot
	rejoin := fmt.Sprintf("to continue the published history, delete %s, then run publish pull and crawl", filepath.Join(cfg.Out, outdir.SnapshotName))
	switch {
	case errors.Is(published.unreadable, snapshot.ErrNewerVersion):
		return &objection{"the published snapshot cannot be compared, because " + published.unreadable.Error(), "upgrade Rollcall here"}
	case published.unreadable != nil:
		return &objection{"the published snapshot cannot be compared, because " + published.unreadable.Error(), "check that the target is the right one"}
	case sameLineage(ours, theirs):
		if ours.Sequence <= theirs.Sequence {
			return &objection{fmt.Sprintf("%s is published, and ours, %s, is no later in sequence", describe(theirs), describe(ours)), "run publish pull and crawl first"}
		}
	case ours.GeneratedAt.Before(theirs.GeneratedAt):
		return &objection{fmt.Sprintf("%s is published, and ours, %s, is older and of another history", describe(theirs), describe(ours)), "check the clock, and " + rejoin}
	case review.Collapsed(theirs.AnsweringHosts(), ours.AnsweringHosts(), cfg.GuardRatio):
		return &objection{fmt.Sprintf("the list would collapse from %d answering hosts to %d, and it is of another history than the published one",
			theirs.AnsweringHosts(), ours.AnsweringHosts()), rejoin}
	}
	return nil
}
