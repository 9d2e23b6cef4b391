package pipeline

import (
	"errors"
	"net/netip"
	"time"

	"github.com/rollcall-list/rollcall/geo"
	"github.com/rollcall-list/rollcall/internal/defaults"
	"github.com/rollcall-list/rollcall/pipeline/internal/judge"
	"github.com/rollcall-list/rollcall/pipeline/internal/listing"
	"github.com/rollcall-list/rollcall/rules"
	"github.com/rollcall-list/rollcall/snapshot"
)

// Options are the inputs of a crawl.
type Options struct {
	Sources []Source
	// Witnesses count for nothing once their last crawl is older than WitnessMaxAge.
	Witnesses     []Witness
	WitnessMaxAge time.Duration
	// Previous is the last crawl's snapshot, or nil for a first run. It is not changed.
	Previous *snapshot.Snapshot
	// OnlySeeds takes history from Previous, but no addresses.
	OnlySeeds bool
	// AllowPrivate lets loopback, private and link-local addresses be probed, unless only public sources name them.
	AllowPrivate bool

	Prober Prober
	// Concurrency is how many servers are being asked at one time.
	Concurrency int
	// InfoOnly asks for neither players nor rules, and sends no handshake.
	InfoOnly bool
	// AskAll skips no query to save datagrams, and keeps every cvar in the observation.
	AskAll bool

	// Modes, ExtraModes, Cvars and Countries may each be nil. ExtraModes win over Modes where they match.
	Modes, ExtraModes *rules.Set
	Cvars             *rules.Cvars
	Countries         *geo.DB
	// CountriesUnread says that Countries is nil only because the database could not be had. Servers then keep the
	// countries that the observation or the last snapshot has for them.
	CountriesUnread bool

	Blocks []Block
	// UnreadLists names the block lists that could not be read whole. What they blocked last time stays blocked.
	UnreadLists []string
	// Overrides apply to addresses that a source names or that are remembered.
	Overrides map[netip.AddrPort]Override
	// NetworkOverrides apply to every port of every address in a network, which must be masked. Their Pin is ignored.
	NetworkOverrides map[netip.Prefix]Override
	// SeedOrder lists the answering servers that the operator's own sources name first, in the order of those.
	SeedOrder bool
	// Fakes is nil to switch fake detection off.
	Fakes *Thresholds

	// Grace and ForgetAfter are how long, from its first miss, a server stays listed and remembered.
	Grace, ForgetAfter time.Duration
	// GuardRatio is the share of the best recent crawl under which this one is refused. Force accepts it all the same.
	GuardRatio float64
	Force      bool

	Now func() time.Time
	// Warn and Progress are each called by one goroutine at a time. Progress starts again from 0 for each later round of queries.
	Warn     func(error)
	Progress func(done, total int)
}

// DefaultOptions returns everything but the sources and the prober.
func DefaultOptions() Options {
	return Options{
		WitnessMaxAge: defaults.WitnessMaxAge,
		Concurrency:   defaults.Concurrency,
		Modes:         rules.Default(),
		Cvars:         rules.DefaultCvars(),
		Fakes: &Thresholds{
			FarmPorts:    defaults.FarmPorts,
			CrowdedPorts: defaults.CrowdedPorts,
			Namesakes:    defaults.Namesakes,
			MaxSlots:     defaults.MaxSlots,
			MirrorLag:    defaults.MirrorLag,
			RecheckAfter: defaults.RecheckAfter,
		},
		Grace:       defaults.Grace,
		ForgetAfter: defaults.ForgetAfter,
		GuardRatio:  defaults.GuardRatio,
		Now:         time.Now,
		Warn:        func(error) {},
		Progress:    func(int, int) {},
	}
}

// An Override is the operator's word on one server. A block beats it.
type Override struct {
	// Pin lists the server even when it is silent, and implies Exempt.
	Pin bool
	// Exempt keeps fake detection from dropping it.
	Exempt bool
	// Country and GameMode replace what would be found, unless empty.
	Country, GameMode string
}

// A Block keeps servers off the list: those at some addresses, which are then not even probed, or else those
// with a name, a description or a cvar. Set one of the four.
type Block struct {
	// Prefix holds the addresses. A single one may be narrowed to a Port; 0 is every port.
	Prefix netip.Prefix
	Port   uint16
	// Name is a pattern for a server's whole name, in any letter case, where * stands for any text.
	Name string
	// Description is such a pattern for its game description.
	Description string
	// Cvar is the name of a public cvar, alone or followed by = and such a pattern for its value.
	Cvar string

	// Reason is published.
	Reason string
	// List is the published name of the list or host name that it came from, if reading that can fail.
	List string
	// Remote marks a stranger's word. The guard does not excuse what a remote block takes away.
	Remote bool
}

// Thresholds tune fake detection. docs/fakes.md explains the rules that use them.
type Thresholds struct {
	// FarmPorts answering on one IP address make a farm. From CrowdedPorts on, it takes a second signal.
	FarmPorts, CrowdedPorts int
	// Namesakes is how many addresses with one name are many.
	Namesakes int
	// MaxSlots is the most visible slots that raise no suspicion.
	MaxSlots int
	// MirrorLag is how old a copy of a roster can be and still be recognised.
	MirrorLag time.Duration
	// RecheckAfter is the wait before a suspect is asked again. Servers cache their answers, so give at least a second.
	RecheckAfter time.Duration
}

func (o *Options) check() error {
	if o.Prober == nil || o.Concurrency < 1 || o.Now == nil || o.Warn == nil || o.Progress == nil {
		return errors.New("pipeline: start from DefaultOptions and set a Prober")
	}
	return nil
}

func (o *Options) settings() *listing.Settings {
	s := &listing.Settings{
		OnlySeeds: o.OnlySeeds, AllowPrivate: o.AllowPrivate, InfoOnly: o.InfoOnly, AskAll: o.AskAll, WitnessMaxAge: o.WitnessMaxAge,
		Modes: o.Modes, ExtraModes: o.ExtraModes, Cvars: o.Cvars, CountriesUnread: o.CountriesUnread,
		Blocks: make([]listing.Block, len(o.Blocks)), UnreadLists: o.UnreadLists,
		Overrides: overridesOf(o.Overrides), NetworkOverrides: overridesOf(o.NetworkOverrides),
		Fakes: (*judge.Thresholds)(o.Fakes), SeedOrder: o.SeedOrder,
		Grace: o.Grace, ForgetAfter: o.ForgetAfter, GuardRatio: o.GuardRatio, Force: o.Force,
	}
	for i, block := range o.Blocks {
		s.Blocks[i] = listing.Block(block)
	}
	if o.Countries != nil {
		s.Country = o.Countries.Country
		s.GeoCredit.Text, s.GeoCredit.URL = o.Countries.Credit()
	}
	return s
}

func overridesOf[Key comparable](overrides map[Key]Override) map[Key]listing.Override {
	converted := make(map[Key]listing.Override, len(overrides))
	for key, override := range overrides {
		converted[key] = listing.Override(override)
	}
	return converted
}
