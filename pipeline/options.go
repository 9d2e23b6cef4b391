package pipeline

import (
	"cmp"
	"errors"
	"time"

	"github.com/rollcall-list/rollcall/geo"
	"github.com/rollcall-list/rollcall/internal/policy"
	"github.com/rollcall-list/rollcall/pipeline/internal/gate"
	"github.com/rollcall-list/rollcall/pipeline/internal/listing"
	"github.com/rollcall-list/rollcall/rules"
	"github.com/rollcall-list/rollcall/snapshot"
)

// Options are the inputs of a crawl.
type Options struct {
	Sources   []Source
	Witnesses []Witness
	// Previous is the last crawl's snapshot, or nil for a first run. It is not changed.
	Previous *snapshot.Snapshot
	Prober   Prober

	// Policy has the settings that are also keys of the configuration: OnlySeeds, AllowPrivate, Grace and so on.
	Policy
	// Fakes is nil to switch fake detection off.
	Fakes      *Thresholds
	BlockLists []BlockList
	// Overrides apply to addresses that a source names or that are remembered.
	Overrides []Override

	// Modes, ExtraModes, Cvars and Countries may each be nil. ExtraModes win over Modes where they match.
	Modes, ExtraModes *rules.Set
	Cvars             *rules.Cvars
	Countries         *geo.DB
	// CountriesUnread says that Countries is nil only because the database could not be had. Servers then keep the
	// countries that the recording or the last snapshot has for them.
	CountriesUnread bool

	// Each of these may be nil, and is called by one goroutine at a time.
	Now  func() time.Time
	Warn func(error)
	// Progress starts again from 0 for each later round of queries.
	Progress func(done, total int)
	// Record is given what the crawl saw, even if that is then refused.
	Record func(*Recording)
}

type (
	// A Policy says whom a crawl asks, and who stays listed.
	Policy = policy.Policy
	// Thresholds tune fake detection. Zero stands for the default.
	Thresholds = policy.Thresholds
	// An Override is the operator's word on some servers: a pin, an exemption, a country or a mode.
	Override = gate.Override
	// A Block keeps servers off the list by their address, name, description or a cvar.
	Block = gate.Block
	// A BlockList is blocks that come from one place.
	BlockList = gate.BlockList
)

// The kinds of [BlockList].
const (
	ConfigEntry = gate.ConfigEntry
	OwnList     = gate.OwnList
	RemoteList  = gate.RemoteList
)

// DefaultOptions returns everything but the sources and the prober.
func DefaultOptions() Options {
	return Options{
		Policy: policy.Default(),
		Fakes:  new(Thresholds{}.WithDefaults()),
		Modes:  rules.Default(),
		Cvars:  rules.DefaultCvars(),
	}
}

// withDefaults fills in what a caller has left at zero, where zero could only be a slip.
func (o Options) withDefaults() *Options {
	usual := policy.Default()
	o.Concurrency = cmp.Or(max(o.Concurrency, 0), usual.Concurrency)
	o.WitnessMaxAge = cmp.Or(o.WitnessMaxAge, usual.WitnessMaxAge)
	if o.Fakes != nil {
		o.Fakes = new(o.Fakes.WithDefaults())
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Progress == nil {
		o.Progress = func(int, int) {}
	}
	if o.Record == nil {
		o.Record = func(*Recording) {}
	}
	return &o
}

func (o Options) forProbing() (*Options, error) {
	if o.Prober == nil {
		return nil, errors.New("pipeline: start from DefaultOptions and set a Prober")
	}
	return o.withDefaults(), nil
}

func (o *Options) warn(warnings ...error) {
	for _, warning := range warnings {
		if warning != nil && o.Warn != nil {
			o.Warn(warning)
		}
	}
}

func (o *Options) settings() gate.Settings {
	return gate.Settings{
		Policy: o.Policy, Fakes: o.Fakes, BlockLists: o.BlockLists, Overrides: o.Overrides,
		Modes: gate.Modes{Rules: o.Modes, Extra: o.ExtraModes, Cvars: o.Cvars},
	}
}

func (o *Options) countries() listing.Countries {
	countries := listing.Countries{Unread: o.CountriesUnread}
	if o.Countries != nil {
		countries.Lookup = o.Countries.Country
		countries.Credit.Text, countries.Credit.URL = o.Countries.Credit()
	}
	return countries
}
