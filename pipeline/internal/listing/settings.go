// Package listing decides a crawl: from an observation and the settings to the next snapshot. It also tells the
// observing half what is worth asking. Every function gives equal results for equal input, and none uses the network,
// the disk or the clock.
package listing

import (
	"net/netip"
	"time"

	"github.com/rollcall-list/rollcall/pipeline/internal/judge"
	"github.com/rollcall-list/rollcall/rules"
	"github.com/rollcall-list/rollcall/snapshot"
)

const day = 24 * time.Hour

// Settings are the part of pipeline.Options that decides, which documents them.
type Settings struct {
	OnlySeeds, AllowPrivate, InfoOnly bool

	Modes *rules.Set
	Cvars *rules.Cvars
	// Country is nil without a country database.
	Country   func(netip.Addr) string
	GeoCredit snapshot.Credit

	Blocks      []Block
	UnreadLists []string
	Overrides   map[netip.AddrPort]Override
	Fakes       *judge.Thresholds

	Grace, ForgetAfter time.Duration
	GuardRatio         float64
	Force              bool
}

// A Block is a pipeline.Block.
type Block struct {
	Prefix netip.Prefix
	Port   uint16
	Name   string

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
