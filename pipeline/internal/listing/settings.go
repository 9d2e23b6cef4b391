// Package listing decides a crawl: from an observation and the settings to the next snapshot. It also tells the
// observing half what is worth asking. Every function gives equal results for equal input, and none uses the network,
// the disk or the clock.
package listing

import (
	"cmp"
	"net/netip"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/pipeline/internal/judge"
	"github.com/rollcall-list/rollcall/rules"
	"github.com/rollcall-list/rollcall/snapshot"
)

const day = 24 * time.Hour

// Settings are the part of pipeline.Options that decides, which documents them.
type Settings struct {
	OnlySeeds, AllowPrivate, InfoOnly, AskAll bool
	WitnessMaxAge                             time.Duration

	Modes, ExtraModes *rules.Set
	Cvars             *rules.Cvars
	// Country is nil without a country database.
	Country         func(netip.Addr) string
	GeoCredit       snapshot.Credit
	CountriesUnread bool

	Blocks           []Block
	UnreadLists      []string
	Overrides        map[netip.AddrPort]Override
	NetworkOverrides map[netip.Prefix]Override
	Fakes            *judge.Thresholds
	SeedOrder        bool

	Grace, ForgetAfter time.Duration
	GuardRatio         float64
	Force              bool
}

// A Block is a pipeline.Block.
type Block struct {
	Prefix                  netip.Prefix
	Port                    uint16
	Name, Description, Cvar string

	Reason string
	List   string
	Remote bool
}

// An Override is a pipeline.Override.
type Override struct {
	Pin, Exempt       bool
	Country, GameMode string
}

func (o Override) exempt() bool { return o.Exempt || o.Pin }

// override returns the operator's word on an address. The narrowest entry that gives a country or a mode wins.
func (r *Roll) override(address netip.AddrPort) Override {
	o := r.Overrides[address]
	for _, bits := range r.networkLengths {
		network, _ := address.Addr().Prefix(bits)
		wider := r.NetworkOverrides[network]
		o.Exempt, o.Country, o.GameMode = o.Exempt || wider.Exempt, cmp.Or(o.Country, wider.Country), cmp.Or(o.GameMode, wider.GameMode)
	}
	return o
}

// networkLengths returns the lengths of the networks that have an override, the longest first.
func networkLengths(overrides map[netip.Prefix]Override) (lengths []int) {
	for network := range overrides {
		lengths = append(lengths, network.Bits())
	}
	slices.Sort(lengths)
	slices.Reverse(lengths)
	return slices.Compact(lengths)
}
