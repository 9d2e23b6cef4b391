package listing

import (
	"net/netip"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A Roll is every address of one crawl, with what is known of each before it is asked. It never changes once made.
type Roll struct {
	*Settings
	previous *snapshot.Snapshot
	// sources end with the last snapshot, if that gives addresses.
	sources []observation.Source
	blocks  *blocker
	// candidates are in order of address.
	candidates []candidate
	// departed are the last snapshot's servers that no source names today.
	departed []*snapshot.Server
}

// A candidate is one address on the roll.
type candidate struct {
	address netip.AddrPort
	// before is its entry in the last snapshot, or nil.
	before *snapshot.Server
	// origin is that of the most trusted source that names it.
	origin observation.Origin
	// bar is nil unless the gate keeps it from being asked.
	bar *bar
}

// A bar keeps a server off the list whatever it answers.
type bar struct {
	reason   snapshot.Reason
	evidence string
	// list is the block list or host name that blocks it, and byOperator is set if the block is the operator's own.
	list       string
	byOperator bool
}

// known reports whether it answered an earlier crawl.
func (c *candidate) known() bool { return c.before != nil && !c.before.LastSeen.IsZero() }

// NewRoll needs only the observation's start, sources and last snapshot.
func NewRoll(seen *observation.Observation, settings *Settings) *Roll {
	r := &Roll{Settings: settings, previous: seen.Previous, sources: seen.Sources, blocks: newBlocker(settings.Blocks, settings.UnreadLists)}
	if r.previous != nil && !r.OnlySeeds {
		r.sources = append(slices.Clip(r.sources), r.memorySource(seen.Started))
	}
	r.candidates = enrol(r.sources)
	if r.previous != nil {
		for i := range r.previous.Servers {
			before := &r.previous.Servers[i]
			switch c := r.find(before.Address); {
			case c == nil:
				r.departed = append(r.departed, before)
			case r.forgotten(before, seen.Started):
				c.before = &snapshot.Server{BlockedBy: before.BlockedBy, Evidence: before.Evidence}
			default:
				c.before = before
			}
		}
	}
	r.gate()
	return r
}

// memorySource names the servers that once answered. A snapshot may have come from anywhere, so it is trusted no
// further than a source.
func (r *Roll) memorySource(now time.Time) observation.Source {
	memory := observation.Source{Name: observation.MemorySource, Origin: observation.OriginPrivate}
	for i := range r.previous.Servers {
		s := &r.previous.Servers[i]
		if address, ok := observation.Pack(s.Address); ok && !s.LastSeen.IsZero() && !r.forgotten(s, now) {
			memory.Addresses = append(memory.Addresses, address)
		}
	}
	return memory
}

func (r *Roll) forgotten(s *snapshot.Server, now time.Time) bool {
	return !s.MissingSince.IsZero() && now.Sub(s.MissingSince) >= max(r.ForgetAfter, r.Grace)
}

func enrol(sources []observation.Source) []candidate {
	origins := map[observation.Address]observation.Origin{}
	for _, source := range sources {
		for _, address := range source.Addresses {
			origins[address] = max(origins[address], source.Origin)
		}
	}
	candidates := make([]candidate, 0, len(origins))
	for address, origin := range origins {
		candidates = append(candidates, candidate{address: address.AddrPort(), origin: origin})
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return a.address.Compare(b.address) })
	return candidates
}

// index returns an address's place among the candidates, or -1.
func (r *Roll) index(address netip.AddrPort) int {
	i, found := slices.BinarySearchFunc(r.candidates, address, func(c candidate, a netip.AddrPort) int { return c.address.Compare(a) })
	if !found {
		return -1
	}
	return i
}

func (r *Roll) find(address netip.AddrPort) *candidate {
	if i := r.index(address); i >= 0 {
		return &r.candidates[i]
	}
	return nil
}

// An entry is a candidate with today's answers.
type entry struct {
	candidate
	// seen is nil if it was not asked.
	seen *observation.Server
	// fit is set if it answered as a server that the client can join.
	fit bool
}

// join sets the servers that were asked beside their candidates. Answers from an address that is barred today are ignored.
func (r *Roll) join(servers []*observation.Server) []entry {
	entries := make([]entry, len(r.candidates))
	for i, c := range r.candidates {
		for len(servers) > 0 && servers[0].Address.Compare(c.address) < 0 {
			servers = servers[1:]
		}
		var seen *observation.Server
		if len(servers) > 0 && servers[0].Address == c.address && c.bar == nil {
			seen = servers[0]
		}
		entries[i] = r.newEntry(c, seen)
	}
	return entries
}

func (r *Roll) newEntry(c candidate, seen *observation.Server) entry {
	e := entry{candidate: c, seen: seen}
	if seen.Answered() {
		reason, _ := unfit(seen.Info())
		e.fit = reason == ""
	}
	if answer := e.lastAnswer(); e.bar == nil && answer != nil {
		e.bar = r.blocks.barAnswer(answer)
	}
	return e
}

// lastAnswer returns today's answer, or else the remembered one, or nil.
func (e *entry) lastAnswer() *snapshot.Answer {
	switch {
	case e.seen.Answered():
		return &e.seen.Info().Answer
	case e.known():
		return e.before.Answer
	}
	return nil
}

func (e *entry) blockedByOperator() bool { return e.bar != nil && e.bar.byOperator }
