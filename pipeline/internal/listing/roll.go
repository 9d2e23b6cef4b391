package listing

import (
	"net/netip"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A Roll is every address of one crawl, with what is known of each before it is asked. It never changes once made.
type Roll struct {
	*Settings
	previous *snapshot.Snapshot
	started  time.Time
	// sources end with the last snapshot, if that gives addresses. A witness that is too old has an error and no addresses.
	sources        []observation.Source
	blocks         *blocker
	networkLengths []int
	// cvarsWanted is a digest of the settings that choose which cvars are kept.
	cvarsWanted string
	// candidates are in order of address.
	candidates []candidate
}

// A candidate is one address on the roll.
type candidate struct {
	address netip.AddrPort
	// before is its entry in the last snapshot, or nil.
	before *snapshot.Server
	// origin is that of the most trusted source that names it.
	origin observation.Origin
	// seedPlace is its place in the operator's own sources, from 1, or 0 if they do not name it.
	seedPlace int32
	// named is unset if only the last snapshot knows it.
	named bool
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
	// block is the one that it comes from, if that was read today.
	block *indexedBlock
}

// known reports whether it answered an earlier crawl.
func (c *candidate) known() bool { return c.before != nil && !c.before.LastSeen.IsZero() }

// NewRoll needs only the observation's start, sources and last snapshot.
func NewRoll(seen *observation.Observation, settings *Settings) *Roll {
	r := &Roll{
		Settings: settings, previous: seen.Previous, started: seen.Started,
		sources: withoutOldWitnesses(seen.Sources, settings.WitnessMaxAge, seen.Started),
		blocks:  newBlocker(settings.Blocks, settings.UnreadLists), networkLengths: networkLengths(settings.NetworkOverrides),
	}
	r.cvarsWanted = r.digestWantedCvars()
	memory := settings.memorySource(seen)
	r.candidates = enrol(r.sources, memory)
	if r.previous != nil {
		if !r.OnlySeeds {
			r.sources = append(r.sources, memory)
		}
		for i := range r.previous.Servers {
			before := &r.previous.Servers[i]
			switch c := r.find(before.Address); {
			case c == nil:
			case r.forgotten(before, seen):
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
func (s *Settings) memorySource(seen *observation.Observation) observation.Source {
	memory := observation.Source{Name: observation.MemorySource, Origin: observation.OriginPrivate}
	if seen.Previous == nil {
		return memory
	}
	for i := range seen.Previous.Servers {
		before := &seen.Previous.Servers[i]
		if address, ok := address.Pack(before.Address); ok && !before.LastSeen.IsZero() && !s.forgotten(before, seen) {
			memory.Addresses = append(memory.Addresses, address)
		}
	}
	return memory
}

// forgotten reports whether a server of the last snapshot has been missing for too long. None is while the clock is half
// a year from the last crawl's, which is more likely a wrong clock than a pause.
func (s *Settings) forgotten(server *snapshot.Server, seen *observation.Observation) bool {
	return !server.MissingSince.IsZero() && seen.Started.Sub(server.MissingSince) >= max(s.ForgetAfter, s.Grace) &&
		seen.Started.Sub(seen.Previous.GeneratedAt).Abs() < 180*day
}

func enrol(sources []observation.Source, memory observation.Source) []candidate {
	type naming struct {
		origin    observation.Origin
		seedPlace int32
		named     bool
	}
	namings, seeds := map[address.Packed]naming{}, int32(0)
	for _, source := range sources {
		for _, address := range source.Addresses {
			n := namings[address]
			if source.Origin == observation.OriginOperator && n.seedPlace == 0 {
				seeds++
				n.seedPlace = seeds
			}
			namings[address] = naming{max(n.origin, source.Origin), n.seedPlace, true}
		}
	}
	for _, address := range memory.Addresses {
		if _, ok := namings[address]; !ok {
			namings[address] = naming{origin: memory.Origin}
		}
	}
	candidates := make([]candidate, 0, len(namings))
	for address, n := range namings {
		candidates = append(candidates, candidate{address: address.AddrPort(), origin: n.origin, seedPlace: n.seedPlace, named: n.named})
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
