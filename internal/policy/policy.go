// Package policy declares the settings that steer the pipeline, with their keys, flags, ranges and defaults.
// pipeline.Options and the configuration both embed them. Package config explains the tags.
package policy

import "time"

// A Policy says whom a crawl asks, and who stays listed.
type Policy struct {
	// OnlySeeds takes history from the last snapshot, but no addresses.
	OnlySeeds bool `yaml:"only_seeds" help:"Probe only what the sources name today."`
	// AllowPrivate does not apply to an address that only public sources name.
	AllowPrivate bool `yaml:"allow_private" help:"Also probe loopback, private and link-local addresses."`
	// WitnessMaxAge is the age at which a witness's last crawl no longer counts.
	WitnessMaxAge time.Duration `yaml:"witness_max_age" range:"1s 30d" help:"How old a witness's crawl may be."`

	// Concurrency is the limit of the probe's errgroup.
	Concurrency int `yaml:"concurrency" range:"1 1000000" help:"Servers being asked at one time."`
	// InfoOnly lets most fakes pass.
	InfoOnly bool `yaml:"info_only" help:"A2S_INFO alone: no players, no rules, no handshake."`
	// AskAll also keeps every cvar in the recording.
	AskAll bool `yaml:"ask_all" help:"Skip no query to save datagrams."`

	// Grace counts from a server's first miss, and so does ForgetAfter.
	Grace time.Duration `yaml:"grace" range:"0s 365d" help:"The longest that a silent server stays listed."`

	ForgetAfter time.Duration `yaml:"forget_after" range:"0s 365d" help:"How long a silent server is remembered."`
	// GuardRatio is the share of the listed servers that must answer. Below it, no silent server's time runs out.
	GuardRatio float64 `yaml:"guard_ratio" range:"0 1" kong:"-"`
	// Force has no key, because a key would switch the guards off for ever.
	Force bool `yaml:"-" help:"Accept that most of the list is silent, or that a block list has changed much."`

	Order Order `yaml:"order" placeholder:"players|seeds" help:"Order by people playing, or as in your own seeds."`
}

// An Order is a way to order the list.
type Order string

// The orders.
const (
	OrderPlayers Order = "players"
	OrderSeeds   Order = "seeds"
)

// Default returns the policy that holds unless the operator changes it.
func Default() Policy {
	return Policy{
		WitnessMaxAge: 3 * time.Hour,
		Concurrency:   16_000,
		Grace:         48 * time.Hour,
		ForgetAfter:   14 * 24 * time.Hour,
		GuardRatio:    0.5,
		Order:         OrderPlayers,
	}
}
