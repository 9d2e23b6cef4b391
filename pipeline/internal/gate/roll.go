// Package gate decides which addresses a crawl asks, and what it asks them. It also applies the operator's word:
// blocks and overrides. It uses no network, disk or clock, and changes nothing that it is given.
package gate

import (
	"cmp"
	"iter"
	"net/netip"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/policy"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// Settings are the options that the gate and the later stages use. pipeline.Options documents them.
type Settings struct {
	policy.Policy
	Fakes      *policy.Thresholds
	Modes      Modes
	BlockLists []BlockList
	Overrides  []Override
}

// A Roll is every address of one crawl, with what is known of each before it is asked.
type Roll struct {
	Settings
	// Previous is the last snapshot. Before a first crawl it is empty.
	Previous *snapshot.Snapshot
	// Sources are the observation's, with an error for each witness whose age is wrong.
	Sources []observation.Source
	// Blocking is the account of the block lists, without their FailingSince.
	Blocking []snapshot.BlockList
	// Candidates are in order of address.
	Candidates []Candidate
	// CvarsWanted is a digest of the settings that choose which cvars are kept.
	CvarsWanted string
	Warnings    []error

	started time.Time
	// The true time of the start is from earliest to latest.
	earliest, latest time.Time
	hosts            map[hostPort][]netip.AddrPort
	blocks           *blocker
}

// A Candidate is one address on the roll.
type Candidate struct {
	Address netip.AddrPort
	// Before is its entry in the last snapshot, where it had another address if its host name has moved.
	// It is never nil, but it is empty if there is nothing to remember.
	Before *snapshot.Server
	// Sources holds the place in [Roll.Sources] of each source that gives it, or gave it before it failed.
	Sources []uint16
	// Origin is that of the most trusted of those.
	Origin observation.Origin
	// SeedPlace is its place in the operator's own sources, from 1, or 0 if they do not name it.
	// OwnSources counts those that do.
	SeedPlace, OwnSources int
	// HostKey and UnnamedSince are those of its next entry.
	HostKey      string
	UnnamedSince time.Time
	// Waits is set if it stays only because its removal is not sure. removed is set if it has left the seeds.
	Waits, removed bool
	// Override is the operator's word on it. It is never nil.
	Override *Override
	// Bar is nil unless the server stays off the list whatever the judge says.
	Bar *Bar

	// [Roll.WithAnswers] sets the rest. Seen is nil if it was not asked.
	Seen *observation.Server
	// Witnessed is nil unless it gave no answer here and a witness lists it.
	Witnessed *Witnessed
}

// A Bar keeps a server off the list: its address, a block, or the game that it runs.
type Bar struct {
	Reason   snapshot.Reason
	Evidence string
	// BlockedBy and BlockReason are set for a block.
	BlockedBy, BlockReason string
	// Anonymous is set if nothing that the server has said may be published, because its owner may have asked to go.
	Anonymous bool
	byCvar    bool
}

// Playable reports whether the server has answered today, as one that may be listed.
func (c *Candidate) Playable() bool { return c.Bar == nil && c.Seen.Answered() }

// Admit makes the roll from the sources and the last snapshot, and bars the addresses that must not be asked.
func Admit(gathered *observation.Observation, settings Settings) *Roll {
	r := &Roll{Settings: settings, Previous: cmp.Or(gathered.Previous, &snapshot.Snapshot{}), started: gathered.Started}
	r.Sources, r.Warnings = withoutOldWitnesses(gathered.Sources, r.WitnessMaxAge, r.started)
	r.earliest, r.latest = r.ClockRange(r.started)
	r.hosts = hostAddresses(r.Sources)
	r.acceptBlockLists()
	r.CvarsWanted = r.digestWantedCvars()
	r.enrol()
	overrides := indexOverrides(r.Overrides)
	for i := range r.Candidates {
		c := &r.Candidates[i]
		c.Override, c.Bar = overrides.merged(c.Address), r.barAddress(c)
	}
	for ports := range ByHost(r.Candidates) {
		r.limitPorts(ports)
	}
	return r
}

// ByHost cuts candidates, which are in order of address, into the ports of each IP address. The parts are not copies.
func ByHost(candidates []Candidate) iter.Seq[[]Candidate] {
	return func(yield func([]Candidate) bool) {
		for len(candidates) > 0 {
			end := 1
			for end < len(candidates) && candidates[end].Address.Addr() == candidates[0].Address.Addr() {
				end++
			}
			if !yield(candidates[:end]) {
				return
			}
			candidates = candidates[end:]
		}
	}
}

// WithAnswers returns a copy of the candidates, each with what it answered or what a witness says of it.
// It leaves out those that are now forgotten. The servers are in order of address.
func (r *Roll) WithAnswers(servers []*observation.Server) []Candidate {
	candidates, witnessed := slices.Clone(r.Candidates), r.witnessed()
	for i := range candidates {
		c := &candidates[i]
		for len(servers) > 0 && servers[0].Address.Compare(c.Address) < 0 {
			servers = servers[1:]
		}
		// A replay can have answers from an address that is barred today.
		if c.Bar != nil {
			continue
		}
		if len(servers) > 0 && servers[0].Address == c.Address {
			c.Seen = servers[0]
		}
		if !c.Seen.Answered() {
			c.Witnessed = witnessed[c.Address]
		}
		c.Bar = r.barAnswer(c)
	}
	return r.forget(candidates)
}

// Info returns the latest that is known of a server: today's answer, a witness's word, or else its last answer.
func (c *Candidate) Info() snapshot.Info {
	switch {
	case c.Witnessed != nil:
		return c.Witnessed.Info
	case !c.Seen.Answered():
		return c.Before.Info
	}
	info := c.Seen.Info.Info
	// A flood must not get a server round a block of its description.
	if Flooded(c.Seen.Info) {
		info.Description = cmp.Or(info.Description, c.Before.Description)
	}
	return info
}
