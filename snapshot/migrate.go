package snapshot

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// This file is the one place that mends what older releases stored.

// migrate works out the members that a file from before [Revision] lacks.
func (s *Snapshot) migrate() {
	if s.Revision >= Revision {
		return
	}
	s.Revision, s.Lineage = Revision, cmp.Or(s.Lineage, s.GeneratedAt)
	for i := range s.History {
		s.History[i].Answering = cmp.Or(s.History[i].Answering, s.History[i].Listed)
	}
	s.nameURLsByHost()
	s.countBlockLists()
	for i := range s.Servers {
		if server := &s.Servers[i]; server.Answered() {
			server.migrate()
		}
	}
}

// restoreAnswer puts back an empty Answer, which the first releases left out.
func (s *Server) restoreAnswer() {
	if s.Answer == nil && (!s.LastSeen.IsZero() || s.Info != Info{}) {
		s.Answer = &Answer{}
	}
}

func (s *Server) migrate() {
	// Without an estimate of Since, an upgrade would look like a change of every server.
	switch {
	case s.Reason == ReasonOK:
		s.Since = cmp.Or(s.Since, s.FirstSeen)
	case s.Reason.IsSilent():
		s.Since = cmp.Or(s.Since, s.MissingSince, s.LastSeen)
	default:
		s.Since = cmp.Or(s.Since, s.LastOK, s.FirstSeen)
	}
	for _, signal := range s.Signals {
		if (signal.Code == SignalCopiedPlayers || signal.Code == SignalSameEngine) && signal.Original.IsValid() {
			s.CopyOf = &signal
		}
	}
	// Two people, now or usually at some hour, were what gave a server its standing.
	// A farm may have been its neighbour's.
	believed := s.Fake == nil || s.Fake.Reason == ReasonFarm
	s.HadPeople = believed && s.CopyOf == nil && (s.Humans >= 2 || s.Busy != nil && slices.Max(s.Busy[:]) >= 20)
	s.Popularity = 10 * s.Humans
	if len(s.Sources) > 0 {
		s.HostKey = UnknownHostKey
	}
}

// nameURLsByHost renames the sources and block lists that are named by a whole URL, whose path may be a secret.
func (s *Snapshot) nameURLsByHost() {
	hostOf := func(name string) string {
		if _, rest, isURL := strings.Cut(name, "://"); isURL {
			name, _, _ = strings.Cut(rest, "/")
		}
		return name
	}
	taken, renamed := map[string]int{}, map[string]string{}
	for i, source := range s.Sources {
		name := hostOf(source.Name)
		if taken[name]++; taken[name] > 1 {
			name = fmt.Sprintf("%s (%d)", name, taken[name])
		}
		s.Sources[i].Name, renamed[source.Name] = name, name
	}
	for i := range s.Servers {
		server := &s.Servers[i]
		server.BlockedBy = hostOf(server.BlockedBy)
		for n, name := range server.Sources {
			server.Sources[n] = cmp.Or(renamed[name], hostOf(name))
		}
	}
}

// countBlockLists gives a snapshot that has no BlockLists one for each name that blocks a server.
func (s *Snapshot) countBlockLists() {
	if s.BlockLists != nil {
		return
	}
	blocked := map[string]int{}
	for i := range s.Servers {
		if name := s.Servers[i].BlockedBy; name != "" {
			blocked[name]++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(blocked)) {
		s.BlockLists = append(s.BlockLists, BlockList{Name: name, Entries: blocked[name]})
	}
}
