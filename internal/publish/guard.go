package publish

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/snapshot"
)

// longestRefusal is how long a published server is defended against crawls that do not ask it. Without an end, an
// outside source that has shrunk for good would freeze the list for ever.
const longestRefusal = 14 * 24 * time.Hour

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

// losesHistory objects if the edition does not continue what a target has published.
func losesHistory(e *edition, published storedSnapshot) *objection {
	ours, theirs := e.snapshot, published.snapshot
	switch {
	case published.absent(), bytes.Equal(published.raw, e.file(outdir.SnapshotName)):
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

// losesUnasked objects if more than half of a published list would go only because our crawl did not ask them.
func losesUnasked(ours, theirs *snapshot.Snapshot, forgetAfter time.Duration) *objection {
	if theirs == nil {
		return nil
	}
	unasked, listed := countUnasked(ours, theirs, forgetAfter), len(theirs.Listed())
	if 2*unasked <= listed {
		return nil
	}
	reason := fmt.Sprintf("%d of the %d published servers would go only because this crawl did not ask them",
		unasked, listed)
	return objectWithChoice(reason, theirs, ours, "crawl again with the seeds that name them")
}

// countUnasked counts the published servers that our crawl did not ask. It leaves out two kinds, which would stop a
// job that nobody watches: a server that has moved to another IP address, as one behind a host name does, and one that
// was last seen too long ago to be worth a refusal.
func countUnasked(ours, theirs *snapshot.Snapshot, forgetAfter time.Duration) (unasked int) {
	listed, wasListed := theirs.Listed(), map[netip.AddrPort]bool{}
	for i := range listed {
		wasListed[listed[i].Address] = true
	}
	reasons, newcomers := map[netip.AddrPort]snapshot.Reason{}, map[identity]int{}
	for i := range ours.Servers {
		if server := &ours.Servers[i]; wasListed[server.Address] {
			reasons[server.Address] = server.Reason
		} else if server.Listed && server.Answered() {
			newcomers[identityOf(server)]++
		}
	}
	for i := range listed {
		server := &listed[i]
		reason, remembered := reasons[server.Address]
		unseen := ours.GeneratedAt.Sub(cmp.Or(server.LastSeen, theirs.GeneratedAt))
		switch {
		case remembered && reason != snapshot.ReasonNotAsked:
		case unseen >= longestRefusal, !remembered && unseen >= forgetAfter:
		case server.Answered() && newcomers[identityOf(server)] > 0:
			newcomers[identityOf(server)]--
		default:
			unasked++
		}
	}
	return unasked
}

// An identity is what stays the same when a server gets another IP address.
type identity struct {
	name string
	port uint16
}

func identityOf(server *snapshot.Server) identity {
	return identity{server.Name, server.Address.Port()}
}
