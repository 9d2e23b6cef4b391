package listing

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/report"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	guardWindow = 48 * time.Hour
	// staleRatio is enough once the snapshot is older than guardWindow, so that a real change cannot wedge a job for good.
	staleRatio = 0.1
)

// A Decision's refusal wraps one of these.
var (
	ErrEmpty     = errors.New("the list would be empty")
	ErrCollapsed = errors.New("the list has collapsed")
)

// refuseEmpty holds even against Force: an empty list wipes the players' own cached one.
func (c *crawl) refuseEmpty(next *snapshot.Snapshot) error {
	switch {
	case len(next.Servers) > 0 && next.Servers[0].Listed:
		return nil
	case len(c.entries) == 0:
		return fmt.Errorf("%w: no source gave an address", ErrEmpty)
	}
	return fmt.Errorf("%w (%s): %s", ErrEmpty, tallyReasons(next), c.likelyCause(next))
}

// guard refuses a crawl that finds far fewer hosts than the recent ones in marks did. Otherwise it returns next's baseline.
func (c *crawl) guard(next *snapshot.Snapshot, marks []snapshot.Mark) (baseline []snapshot.Mark, warning, refusal error) {
	today := markOf(next)
	if c.previous == nil || c.Force {
		return []snapshot.Mark{today}, nil, nil
	}
	best, established := marks[0], 0
	for _, mark := range marks {
		if established = max(established, mark.Established); mark.Hosts > best.Hosts {
			best = mark
		}
	}
	// A snapshot from far in the future means that the clock jumped back. Waiting for it to grow old would take too long.
	stale := c.now.Sub(c.previous.GeneratedAt).Abs() > guardWindow

	counts := fmt.Sprintf("%s listed on their own answer, against %d at %s", phrase.Count(today.Hosts, "IP address"), best.Hosts, phrase.Time(best.At))
	// A block list or a broken seed file can take newcomers too, and a few established servers must not vouch for that.
	loss := report.MainLoss(next)
	lostByInput := loss == snapshot.ReasonBlocked || loss == snapshot.ReasonNotAsked
	switch {
	case !report.Collapsed(best.Hosts, today.Hosts, c.GuardRatio):
	case !lostByInput && established > 0 && float64(today.Established) >= c.GuardRatio*float64(established):
		warning = fmt.Errorf("the list has shrunk: %s; that is accepted because the established servers still answer, and it lost newcomers", counts)
		marks = slices.Clone(marks)
		for i := range marks {
			marks[i].Hosts = marks[i].Established
		}
	case stale && float64(today.Hosts) > staleRatio*float64(best.Hosts):
		warning = fmt.Errorf("the list has shrunk: %s; that is accepted because the last snapshot is not from the last %.0f hours", counts, guardWindow.Hours())
	default:
		return nil, nil, fmt.Errorf("%w: %s (%s): %s", ErrCollapsed, counts, tallyReasons(next), c.likelyCause(next))
	}
	if stale {
		marks = nil
	}
	return appendMark(marks, today), warning, nil
}

// established reports whether a server was no newcomer at some time. Those of a history's first crawl never are.
func established(s *snapshot.Server, lineage, at time.Time) bool {
	return !s.FirstSeen.After(lineage) || at.Sub(s.FirstSeen) >= newcomerAge
}

func markOf(s *snapshot.Snapshot) snapshot.Mark {
	hosts := map[netip.Addr]bool{}
	for i := range s.Servers {
		if server := &s.Servers[i]; server.Reason == snapshot.ReasonOK && established(server, s.Lineage, s.GeneratedAt) {
			hosts[server.Address.Addr()] = true
		}
	}
	return snapshot.Mark{At: s.GeneratedAt, Hosts: s.AnsweringHosts(), Established: len(hosts)}
}

// recentMarks returns the marks within the window, or else the last one, less the hosts whose loss is excused today.
// The servers are in the order of the entries.
func (c *crawl) recentMarks(servers []snapshot.Server) []snapshot.Mark {
	if c.previous == nil {
		return nil
	}
	marks := slices.Clone(c.previous.Baseline)
	if len(marks) == 0 {
		marks = []snapshot.Mark{markOf(c.previous)}
	}
	// The first release did not count the established.
	if last := &marks[len(marks)-1]; last.Established == 0 {
		last.Established = min(markOf(c.previous).Established, last.Hosts)
	}
	last := marks[len(marks)-1]
	marks = slices.DeleteFunc(marks, func(m snapshot.Mark) bool { return m != last && c.now.Sub(m.At) > guardWindow })

	var excused, others []*snapshot.Server
	for i := range c.entries {
		switch e := &c.entries[i]; {
		case !e.known() || e.before.Memory.Excused:
		case servers[i].Memory.Excused:
			excused = append(excused, e.before)
		default:
			others = append(others, e.before)
		}
	}
	for i := 0; i < len(marks) && len(excused) > 0; i++ {
		m := &marks[i]
		counted := func(s *snapshot.Server) bool { return !s.FirstSeen.After(m.At) && !s.LastOK.Before(m.At) }
		m.Hosts = max(m.Hosts-hostsOnlyIn(excused, others, counted), 0)
		m.Established = max(m.Established-hostsOnlyIn(excused, others, func(s *snapshot.Server) bool {
			return counted(s) && established(s, c.previous.Lineage, m.At)
		}), 0)
	}
	return marks
}

// hostsOnlyIn counts the hosts that have a counted server among some, and none among the others.
func hostsOnlyIn(some, others []*snapshot.Server, counted func(*snapshot.Server) bool) int {
	hosts := map[netip.Addr]bool{}
	for _, s := range some {
		if counted(s) {
			hosts[s.Address.Addr()] = true
		}
	}
	for _, s := range others {
		if counted(s) {
			delete(hosts, s.Address.Addr())
		}
	}
	return len(hosts)
}

// excuses reports whether the loss of a known server says nothing about the crawler's health. s is its verdict today.
func (c *crawl) excuses(e *entry, s *snapshot.Server) bool {
	switch {
	case e.blockedByOperator():
		return true
	case s.Reason == snapshot.ReasonNotAsked:
		return !e.named && e.before.Reason != snapshot.ReasonNotAsked && !slices.ContainsFunc(e.before.Sources, c.mayHaveLostAddresses)
	case s.Reason.IsFake():
		return e.before.LastOK.Sub(e.before.FirstSeen) < newcomerAge && mayPassOneCrawl(s)
	}
	return false
}

// mayPassOneCrawl reports whether a fake's verdict rests on something that it could hide from an earlier crawl, or that
// had to be confirmed. Its ports and slots are known at once, so a new verdict on those alone comes from a changed threshold.
func mayPassOneCrawl(s *snapshot.Server) bool {
	return s.Reason == snapshot.ReasonImpossible || slices.ContainsFunc(s.Memory.Sightings, func(seen snapshot.Sighting) bool {
		return slices.Contains(s.Fake.Grounds, seen.Code)
	})
}

// mayHaveLostAddresses reports whether an address that a source no longer gives is lost, and not removed by the operator:
// the source is a stranger's, or has a new fault, such as an unreadable line or a host name that failed.
func (c *crawl) mayHaveLostAddresses(name string) bool {
	i := slices.IndexFunc(c.sources, func(s observation.Source) bool { return s.Name == name })
	if i < 0 {
		return false
	}
	source := c.sources[i]
	sameFault := func(last snapshot.Source) bool { return last.Name == name && last.Error == source.Error }
	return source.Origin != observation.OriginOperator || source.Error != "" && !slices.ContainsFunc(c.previous.Sources, sameFault)
}

// appendMark keeps only the marks that can yet be the best, at most one an hour, and today's.
func appendMark(marks []snapshot.Mark, today snapshot.Mark) (kept []snapshot.Mark) {
	for _, m := range marks {
		m.At = order.NotAfter(m.At, today.At)
		sameHour := len(kept) > 0 && m.At.Sub(kept[len(kept)-1].At) < time.Hour
		if (m.Hosts > today.Hosts || m.Established > today.Established) && today.At.Sub(m.At) <= guardWindow && !sameHour {
			kept = append(kept, m)
		}
	}
	return append(kept, today)
}

func tallyReasons(s *snapshot.Snapshot) string {
	tally := phrase.Tally{}
	for i := range s.Servers {
		tally[string(s.Servers[i].Reason)]++
	}
	return tally.String()
}

func (c *crawl) likelyCause(next *snapshot.Snapshot) string {
	switch reason := report.MainLoss(next); {
	case reason == "", reason == snapshot.ReasonNotAsked:
		return "a source probably failed, shrank or has unreadable lines"
	case reason == snapshot.ReasonBlocked:
		return "a block or a block list is probably too wide"
	case reason == snapshot.ReasonNotPublic:
		return "the addresses are not on the public Internet, and private ones are not allowed"
	case reason == snapshot.ReasonLowPort, reason == snapshot.ReasonTooManyPorts:
		return "the addresses may not be probed on the word of an outside source"
	case reason == snapshot.ReasonWrongGame, reason == snapshot.ReasonProxy:
		return "the addresses are probably those of another game"
	case reason.IsFake():
		return "a threshold of fake detection is probably too strict"
	}
	return "this machine's network or a firewall probably drops UDP, the rate is too high for it, or the sources or addresses are out of date"
}
