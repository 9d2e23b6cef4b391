package publish

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/snapshot"
)

// An objection is a reason to refuse a publish, which --force overrides.
type objection struct {
	reason string
	// advice follows the reason, and starts with its own punctuation.
	advice string
}

func objectWithRemedy(reason, remedy string) *objection {
	return &objection{reason, fmt.Sprintf("; %s. To replace it all the same, %s", remedy, cli.HowToForce())}
}

func objectWithChoice(reason string, published, ours *snapshot.Snapshot, keepPublished string) *objection {
	return &objection{reason, "." + choice(published, ours, keepPublished, cli.HowToForce())}
}

// losesHistory objects if the output does not continue what a target has published.
func losesHistory(out *output, published storedSnapshot) *objection {
	ours, theirs := out.snapshot, published.snapshot
	switch {
	case published.absent(), published.replaceableBy(ours), bytes.Equal(published.raw, out.file(outdir.SnapshotName)):
		return nil
	case published.unreadable != nil:
		remedy := "check that the target is the right one"
		if errors.Is(published.unreadable, snapshot.ErrNewerVersion) {
			remedy = "upgrade Rollcall here"
		}
		return objectWithRemedy("the published snapshot cannot be read, because "+published.unreadable.Error(), remedy)
	case !sameLineage(ours, theirs):
		return objectWithChoice("the published list has another history (lineage), which would be lost",
			theirs, ours, "run publish pull --force and crawl")
	case !isNewer(ours, theirs):
		return objectWithChoice("the local crawl is not newer than the published one",
			theirs, ours, "run publish pull and crawl")
	}
	return nil
}
