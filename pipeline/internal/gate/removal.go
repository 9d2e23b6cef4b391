package gate

import (
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// weighRemoval decides on a remembered server that no source gives today. With OnlySeeds it leaves at once if that is
// surely meant, and otherwise after snapshot.RemovalWait.
func (r *Roll) weighRemoval(c *Candidate) {
	if !r.OnlySeeds {
		return
	}
	before := c.Before
	// A source that fails keeps the server, but does not start its wait anew.
	if c.UnnamedSince, c.removed = before.UnnamedSince, len(c.Sources) == 0; !c.removed || !before.Listed {
		return
	}
	// A clock that has jumped ahead must neither leave the start in the future nor end the wait.
	if c.UnnamedSince.IsZero() || c.UnnamedSince.After(r.latest) {
		c.UnnamedSince = r.latest
	}
	now := r.started
	if now.Sub(r.earliest) > longestBreak {
		now = r.earliest
	}
	switch leftOut, missing := r.doubtRemoval(before); {
	case r.Force || !leftOut && !missing:
		c.UnnamedSince = time.Time{}
	case now.Sub(c.UnnamedSince) < snapshot.RemovalWait:
		c.removed, c.Waits = false, true
	case !leftOut:
		c.UnnamedSince = time.Time{}
	}
}

// doubtRemoval looks at the sources that gave a server last. One may have left it out by mistake, or be missing from
// this run's settings. The last snapshot is a missing source for a server that no other gave.
func (r *Roll) doubtRemoval(before *snapshot.Server) (leftOut, missing bool) {
	for _, name := range before.Sources {
		i := slices.IndexFunc(r.Sources, func(s observation.Source) bool { return s.Name == name })
		if i < 0 || r.lostNamesake(name) {
			missing = true
			continue
		}
		source := &r.Sources[i]
		// A name that cannot be looked up may be the one that gave the server, or the slip that began its wait.
		leftOut = leftOut || source.Origin != observation.OriginOperator || source.Unsure ||
			source.Fault != "" && (before.HostKey == snapshot.UnknownHostKey || !before.UnnamedSince.IsZero())
	}
	return leftOut, missing || len(before.Sources) == 0
}

// lostNamesake reports whether one of the files with this name has left the settings. They differ only in a number,
// so today's may be another than last time's.
func (r *Roll) lostNamesake(name string) bool {
	return slices.ContainsFunc(r.Previous.Sources, func(last snapshot.Source) bool {
		return namesakes(last.Name, name) &&
			!slices.ContainsFunc(r.Sources, func(s observation.Source) bool { return s.Name == last.Name })
	})
}
