package listing

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/review"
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
func (r *Roll) refuseEmpty(next *snapshot.Snapshot, entries []entry) error {
	if len(next.Servers) > 0 && next.Servers[0].Listed {
		return nil
	}
	asked := slices.ContainsFunc(entries, func(e entry) bool { return e.seen != nil })
	switch {
	case len(entries) == 0:
		return fmt.Errorf("%w: no source gave an address; see the warnings above", ErrEmpty)
	case !asked:
		return fmt.Errorf("%w: no address may be probed (%s); for servers on this machine or your own network, pass --allow-private",
			ErrEmpty, tallyReasons(next))
	}
	return fmt.Errorf("%w (%s): %s", ErrEmpty, tallyReasons(next), r.likelyCause(next))
}

// guard refuses a crawl that finds far fewer hosts than recent ones did, and otherwise returns next's baseline.
func (r *Roll) guard(next *snapshot.Snapshot, entries []entry) (baseline []snapshot.Mark, warnings []error, refusal error) {
	now := next.GeneratedAt
	today := snapshot.Mark{At: now, Hosts: next.AnsweringHosts()}
	baseline = []snapshot.Mark{today}
	if r.previous == nil || r.Force {
		return baseline, nil, nil
	}
	marks := recentMarks(r.previous, now)
	discount(marks, entries, r.takenOutByOperator(entries))
	best := slices.MaxFunc(marks, func(a, b snapshot.Mark) int { return cmp.Compare(a.Hosts, b.Hosts) })
	// A snapshot from far in the future means that the clock jumped back. Waiting for it to grow old would take too long.
	stale := now.Sub(r.previous.GeneratedAt).Abs() > guardWindow

	if review.Collapsed(best.Hosts, today.Hosts, r.GuardRatio) {
		counts := fmt.Sprintf("%s listed on their own answer, against %d at %s",
			phrase.Count(today.Hosts, "IP address"), best.Hosts, phrase.Time(best.At))
		if !stale || float64(today.Hosts) <= staleRatio*float64(best.Hosts) {
			return nil, nil, fmt.Errorf("%w: %s (%s): %s", ErrCollapsed, counts, tallyReasons(next), r.likelyCause(next))
		}
		warnings = append(warnings, fmt.Errorf("the list has shrunk: %s; that is accepted because the last snapshot is not from the last %.0f hours", counts, guardWindow.Hours()))
	}
	if !stale {
		baseline = appendMark(marks, today)
	}
	return baseline, warnings, nil
}

// recentMarks returns a copy of the marks within the window, or else of the last one.
func recentMarks(previous *snapshot.Snapshot, now time.Time) []snapshot.Mark {
	if len(previous.Baseline) == 0 {
		return []snapshot.Mark{{At: previous.GeneratedAt, Hosts: previous.AnsweringHosts()}}
	}
	last := previous.Baseline[len(previous.Baseline)-1]
	return slices.DeleteFunc(slices.Clone(previous.Baseline), func(m snapshot.Mark) bool { return m != last && now.Sub(m.At) > guardWindow })
}

// appendMark keeps only the marks that can yet be the best, at most one an hour, and today's.
func appendMark(marks []snapshot.Mark, today snapshot.Mark) (kept []snapshot.Mark) {
	for _, m := range marks {
		m.At = notAfter(m.At, today.At)
		sameHour := len(kept) > 0 && m.At.Sub(kept[len(kept)-1].At) < time.Hour
		if m.Hosts > today.Hosts && today.At.Sub(m.At) <= guardWindow && !sameHour {
			kept = append(kept, m)
		}
	}
	return append(kept, today)
}

// takenOutByOperator returns the last snapshot's entries for the servers that the operator has blocked or, with OnlySeeds,
// removed. An address that an outside source or a failed look-up no longer gives is lost, not removed.
func (r *Roll) takenOutByOperator(entries []entry) (takenOut []*snapshot.Server) {
	for _, e := range entries {
		if e.blockedByOperator() && e.known() {
			takenOut = append(takenOut, e.before)
		}
	}
	if !r.OnlySeeds || r.previous == nil {
		return takenOut
	}
	var mayHaveLost []string
	for _, h := range r.sources {
		// A host name that was dead last time too has lost nothing since.
		sameFault := func(s snapshot.Source) bool { return s.Name == h.Name && s.Error == h.Error }
		if h.Origin != observation.OriginOperator || h.Error != "" && !slices.ContainsFunc(r.previous.Sources, sameFault) {
			mayHaveLost = append(mayHaveLost, h.Name)
		}
	}
	for _, s := range r.departed {
		if !slices.ContainsFunc(s.Sources, func(name string) bool { return slices.Contains(mayHaveLost, name) }) {
			takenOut = append(takenOut, s)
		}
	}
	return takenOut
}

// discount takes from each mark the hosts that counted then only through servers that are taken out now.
func discount(marks []snapshot.Mark, entries []entry, takenOut []*snapshot.Server) {
	if len(takenOut) == 0 {
		return
	}
	for i, mark := range marks {
		counted := func(s *snapshot.Server) bool { return !s.FirstSeen.After(mark.At) && !s.LastOK.Before(mark.At) }
		gone := map[netip.Addr]bool{}
		for _, s := range takenOut {
			if counted(s) {
				gone[s.Address.Addr()] = true
			}
		}
		for _, e := range entries {
			if e.known() && !e.blockedByOperator() && counted(e.before) {
				delete(gone, e.address.Addr())
			}
		}
		marks[i].Hosts = max(mark.Hosts-len(gone), 0)
	}
}

func tallyReasons(next *snapshot.Snapshot) string {
	tally := phrase.Tally{}
	for i := range next.Servers {
		tally[string(next.Servers[i].Reason)]++
	}
	return tally.String()
}

// likelyCause goes by what became of the servers that were listed last time, or else of all.
func (r *Roll) likelyCause(next *snapshot.Snapshot) string {
	all, lost := phrase.Tally{}, phrase.Tally{}
	for i := range next.Servers {
		if s := &next.Servers[i]; s.Reason != snapshot.ReasonOK {
			all[string(s.Reason)]++
			if c := r.find(s.Address); c.known() && c.before.Reason == snapshot.ReasonOK {
				lost[string(s.Reason)]++
			}
		}
	}
	switch snapshot.Reason(cmp.Or(lost.Commonest(), all.Commonest())) {
	case "":
		return "a source probably failed or shrank"
	case snapshot.ReasonBlocked:
		return "a block or a block list is probably too wide"
	case snapshot.ReasonNotPublic:
		return "servers on this machine or your own network need --allow-private"
	case snapshot.ReasonWrongGame, snapshot.ReasonProxy:
		return "the addresses are probably those of another game; crawl inspect ADDRESS shows what one answers"
	case snapshot.ReasonImpossible, snapshot.ReasonMirror, snapshot.ReasonFarm, snapshot.ReasonFake:
		return "a threshold of fake detection is probably too strict; crawl inspect ADDRESS shows a server's evidence"
	}
	return "this machine's network or a firewall probably drops UDP, --rate is too high for it, or the sources or addresses are out of date"
}
