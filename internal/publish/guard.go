package publish

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/report"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A storedSnapshot is the snapshot.json found at a target or in out/. It has either a snapshot or the reason why it is unreadable.
type storedSnapshot struct {
	raw        []byte
	snapshot   *snapshot.Snapshot
	unreadable error
}

func parseStored(raw []byte) *storedSnapshot {
	// Read would say the same, but only after copying it all.
	if len(raw) > snapshot.MaxBytes {
		return &storedSnapshot{raw: raw, unreadable: fmt.Errorf("it is larger than %d MiB", snapshot.MaxBytes>>20)}
	}
	s, err := snapshot.Read(bytes.NewReader(raw))
	return &storedSnapshot{raw, s, err}
}

// otherThan returns the stored snapshot, or nil if there is none, or it is unreadable, or it is the edition's own.
func (s *storedSnapshot) otherThan(e *edition) *snapshot.Snapshot {
	if s == nil || bytes.Equal(s.raw, e.file(outdir.SnapshotName)) {
		return nil
	}
	return s.snapshot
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
	const rejoin = "to continue the published history, run publish pull --force and crawl"
	ours, theirs := e.snapshot, published.otherThan(e)
	switch {
	case published == nil:
	case errors.Is(published.unreadable, snapshot.ErrNewerVersion):
		return &objection{"the published snapshot cannot be compared, because " + published.unreadable.Error(), "upgrade Rollcall here"}
	case published.unreadable != nil:
		return &objection{"the published snapshot cannot be compared, because " + published.unreadable.Error(), "check that the target is the right one"}
	case theirs == nil:
		// Ours is published already.
	case sameLineage(ours, theirs) && ours.Sequence <= theirs.Sequence:
		return &objection{fmt.Sprintf("%s is published, and ours, %s, is no later in sequence", describe(theirs), describe(ours)), "run publish pull and crawl first"}
	case descentOf(ours, theirs) == proven, leftBehind(theirs, ours):
		// The guard of crawl has judged every step from theirs to ours.
	case !continues(ours, theirs) && ours.GeneratedAt.Before(theirs.GeneratedAt):
		return &objection{fmt.Sprintf("%s is published, and ours, %s, is older and %s", describe(theirs), describe(ours), howItStands(ours, theirs)),
			"check the clock, and " + rejoin}
	case report.Collapsed(theirs.AnsweringHosts(), ours.AnsweringHosts(), cfg.GuardRatio):
		return &objection{fmt.Sprintf("the list would collapse from %d answering hosts to %d, and it %s",
			theirs.AnsweringHosts(), ours.AnsweringHosts(), howItStands(ours, theirs)), rejoin}
	}
	return nil
}

// leftBehind reports whether a target has been out of reach for longer than our snapshot's ancestors go back. The list
// may have shrunk honestly since. Many crawls alone do not show that, because a laptop can make them in minutes.
func leftBehind(theirs, ours *snapshot.Snapshot) bool {
	const crawls, span = 100, 24 * time.Hour
	return descentOf(ours, theirs) == unproven && ours.Sequence-theirs.Sequence > crawls && ours.GeneratedAt.Sub(theirs.GeneratedAt) > span
}
