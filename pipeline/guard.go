package pipeline

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/review"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	guardWindow = 48 * time.Hour
	// staleRatio is enough once the snapshot is older than guardWindow, so that a real change cannot wedge a job for good.
	staleRatio = 0.1
)

// refuseEmpty holds even against Force: an empty list wipes the players' own cached one.
func refuseEmpty(records []*record) error {
	if slices.ContainsFunc(records, func(r *record) bool { return r.Listed }) {
		return nil
	}
	asked := slices.ContainsFunc(records, func(r *record) bool { return r.answered() || r.silence != nil })
	switch {
	case len(records) == 0:
		return fmt.Errorf("%w: no source gave an address; see the warnings above", ErrEmpty)
	case !asked:
		return fmt.Errorf("%w: no address may be probed (%s); for servers on this machine or your own network, pass --allow-private",
			ErrEmpty, tallyReasons(records))
	}
	return fmt.Errorf("%w (%s): %s", ErrEmpty, tallyReasons(records), likelyCause(records))
}

// guard refuses a crawl that finds far fewer hosts than recent ones did, and otherwise sets next's baseline.
func guard(next *snapshot.Snapshot, records []*record, takenOut []*snapshot.Server, o *Options) error {
	now := next.GeneratedAt
	today := snapshot.Mark{At: now, Hosts: next.AnsweringHosts()}
	next.Baseline = []snapshot.Mark{today}
	if o.Previous == nil || o.Force {
		return nil
	}
	marks := recentMarks(o.Previous, now)
	discount(marks, records, takenOut)
	best := slices.MaxFunc(marks, func(a, b snapshot.Mark) int { return cmp.Compare(a.Hosts, b.Hosts) })
	// A snapshot from far in the future means that the clock jumped back. Waiting for it to grow old would take too long.
	stale := now.Sub(o.Previous.GeneratedAt).Abs() > guardWindow

	if review.Collapsed(best.Hosts, today.Hosts, o.GuardRatio) {
		counts := fmt.Sprintf("%s listed on their own answer, against %d at %s",
			phrase.Count(today.Hosts, "IP address"), best.Hosts, phrase.Time(best.At))
		if !stale || float64(today.Hosts) <= staleRatio*float64(best.Hosts) {
			return fmt.Errorf("%w: %s (%s): %s", ErrCollapsed, counts, tallyReasons(records), likelyCause(records))
		}
		o.Warn(fmt.Errorf("the list has shrunk: %s; that is accepted because the last snapshot is not from the last %.0f hours", counts, guardWindow.Hours()))
	}
	if !stale {
		next.Baseline = appendMark(marks, today)
	}
	return nil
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
func takenOutByOperator(records []*record, departed []*snapshot.Server, harvests []harvest, o *Options) (takenOut []*snapshot.Server) {
	for _, r := range records {
		if r.blockedLocally && r.known() {
			takenOut = append(takenOut, r.before)
		}
	}
	if !o.OnlySeeds || o.Previous == nil {
		return takenOut
	}
	var mayHaveLost []string
	for _, h := range harvests {
		// A host name that was dead last time too has lost nothing since.
		sameFault := func(s snapshot.Source) bool { return s.Name == h.name && s.Error == h.publicError() }
		if h.Origin != OriginOperator || h.err != nil && !slices.ContainsFunc(o.Previous.Sources, sameFault) {
			mayHaveLost = append(mayHaveLost, h.name)
		}
	}
	for _, s := range departed {
		if !slices.ContainsFunc(s.Sources, func(name string) bool { return slices.Contains(mayHaveLost, name) }) {
			takenOut = append(takenOut, s)
		}
	}
	return takenOut
}

// discount takes from each mark the hosts that counted then only through servers that are taken out now.
func discount(marks []snapshot.Mark, records []*record, takenOut []*snapshot.Server) {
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
		for _, r := range records {
			if r.known() && !r.blockedLocally && counted(r.before) {
				delete(gone, r.Address.Addr())
			}
		}
		marks[i].Hosts = max(mark.Hosts-len(gone), 0)
	}
}

func tallyReasons(records []*record) string {
	tally := phrase.Tally{}
	for _, r := range records {
		tally[string(r.Reason)]++
	}
	return tally.String()
}

// likelyCause goes by what became of the servers that were listed last time, or else of all.
func likelyCause(records []*record) string {
	all, lost := phrase.Tally{}, phrase.Tally{}
	for _, r := range records {
		if r.Reason != snapshot.ReasonOK {
			all[string(r.Reason)]++
			if r.known() && r.before.Reason == snapshot.ReasonOK {
				lost[string(r.Reason)]++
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
