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
	// A clock that has jumped ahead must not leave the start in the future.
	if c.UnnamedSince.IsZero() || c.UnnamedSince.After(r.latest) {
		c.UnnamedSince = r.latest
	}
	switch leftOut, missing := r.doubtRemoval(before); {
	case r.Force || !leftOut && !missing:
		c.UnnamedSince = time.Time{}
	case r.started.Sub(c.UnnamedSince) < snapshot.RemovalWait:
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
		if i < 0 {
			missing = true
			continue
		}
		source := &r.Sources[i]
		// If it is not known which name gave the server, it may be one that cannot be looked up.
		leftOut = leftOut || source.Origin != observation.OriginOperator || source.Unsure ||
			source.Fault != "" && before.HostKey == snapshot.UnknownHostKey
	}
	return leftOut, missing || len(before.Sources) == 0
}
