package report

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/rollcall-list/rollcall/snapshot"
)

// Changes are what one snapshot has that an earlier one had not. A server is in at most one of them.
type Changes struct {
	NewlyListed []*snapshot.Server
	// FallenSilent were listed on their own answer and now give none. Grace may keep them listed.
	FallenSilent []*snapshot.Server
	// Dropped are the other servers that have left the list.
	Dropped []*snapshot.Server
	// Moved have followed their host name to another address.
	Moved []*snapshot.Server
	// Modes has the commonest change first.
	Modes []ModeChange
}

// A ModeChange is the listed servers that went from one mode to another.
type ModeChange struct {
	From, To string
	Servers  []*snapshot.Server
}

// OtherModes counts the servers that were given another mode.
func (c *Changes) OtherModes() (servers int) {
	for _, change := range c.Modes {
		servers += len(change.Servers)
	}
	return servers
}

// Compare returns the changes from one snapshot to the next.
func Compare(before, next *snapshot.Snapshot) *Changes {
	listed := map[netip.AddrPort]*snapshot.Server{}
	for i := range before.Servers {
		if s := &before.Servers[i]; s.Listed {
			listed[s.Address] = s
		}
	}
	c, modes := &Changes{}, map[[2]string][]*snapshot.Server{}
	var arrived []*snapshot.Server
	for i := range next.Servers {
		s := &next.Servers[i]
		was := listed[s.Address]
		delete(listed, s.Address)
		switch {
		case was == nil && s.Listed:
			arrived = append(arrived, s)
		case was == nil:
		case was.Reason == snapshot.ReasonOK && s.Reason.IsSilent():
			c.FallenSilent = append(c.FallenSilent, s)
		case !s.Listed:
			c.Dropped = append(c.Dropped, s)
		case was.GameMode != s.GameMode:
			key := [2]string{was.GameMode, s.GameMode}
			modes[key] = append(modes[key], s)
		}
	}
	left := map[string][]netip.AddrPort{}
	for address, was := range listed {
		if was.HostKey != "" {
			left[was.HostKey] = append(left[was.HostKey], address)
		}
	}
	for _, s := range arrived {
		wasIt := func(a netip.AddrPort) bool { return listed[a] != nil && a.Port() == s.Address.Port() }
		if i := slices.IndexFunc(left[s.HostKey], wasIt); i >= 0 {
			c.Moved = append(c.Moved, s)
			delete(listed, left[s.HostKey][i])
		} else {
			c.NewlyListed = append(c.NewlyListed, s)
		}
	}
	// The rest have no entry at all in the next snapshot, as when an older crawl is replayed.
	for _, was := range listed {
		gone := *was
		gone.Listed, gone.Reason = false, snapshot.ReasonNotAsked
		c.Dropped = append(c.Dropped, &gone)
	}
	for key, servers := range modes {
		c.Modes = append(c.Modes, ModeChange{key[0], key[1], servers})
	}
	slices.SortFunc(c.Modes, func(a, b ModeChange) int {
		return cmp.Or(len(b.Servers)-len(a.Servers), cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
	})
	return c
}

// KnownReasons returns every reason that this release gives.
func KnownReasons() []snapshot.Reason {
	return []snapshot.Reason{
		snapshot.ReasonOK, snapshot.ReasonWitnessed, snapshot.ReasonGrace, snapshot.ReasonPinned,
		snapshot.ReasonSilent, snapshot.ReasonNotAsked, snapshot.ReasonWrongGame, snapshot.ReasonProxy,
		snapshot.ReasonBlocked, snapshot.ReasonNotPublic, snapshot.ReasonLowPort, snapshot.ReasonTooManyPorts,
		snapshot.ReasonImpossible, snapshot.ReasonRedirect, snapshot.ReasonMirror, snapshot.ReasonFarm,
		snapshot.ReasonFake, snapshot.ReasonOverflow, snapshot.ReasonOptedOut,
	}
}
