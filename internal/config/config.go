// Package config is the YAML file that both programs read. config.example.yaml documents every key.
package config

import (
	"github.com/rollcall-list/rollcall/internal/defaults"
	"github.com/rollcall-list/rollcall/internal/outdir"
)

// A Config holds every setting. A key is its flag's name with underscores.
type Config struct {
	Out   string `yaml:"out"`
	Force bool   `yaml:"force"`

	Seeds         OneOrMore[string] `yaml:"seeds"`
	Masters       OneOrMore[string] `yaml:"masters"`
	MasterFilter  string            `yaml:"master_filter"`
	Steam         bool              `yaml:"steam"`
	SourceTimeout Duration          `yaml:"source_timeout"`
	OnlySeeds     bool              `yaml:"only_seeds"`
	AllowPrivate  bool              `yaml:"allow_private"`
	Witnesses     OneOrMore[string] `yaml:"witnesses"`
	WitnessMaxAge Duration          `yaml:"witness_max_age"`

	Rate         int      `yaml:"rate"`
	HostRate     int      `yaml:"host_rate"`
	Concurrency  int      `yaml:"concurrency"`
	Timeout      Duration `yaml:"timeout"`
	Attempts     int      `yaml:"attempts"`
	InfoOnly     bool     `yaml:"info_only"`
	AskAll       bool     `yaml:"ask_all"`
	SocketBuffer int      `yaml:"socket_buffer"`

	Rules      string `yaml:"rules"`
	ExtraRules string `yaml:"extra_rules"`
	Cvars      *bool  `yaml:"cvars"`
	CvarRules  string `yaml:"cvar_rules"`
	Geo        string `yaml:"geo"`
	CacheDir   string `yaml:"cache_dir"`

	Grace       Duration `yaml:"grace"`
	ForgetAfter Duration `yaml:"forget_after"`
	GuardRatio  float64  `yaml:"guard_ratio"`

	Fakes   Fakes           `yaml:"fakes"`
	Block   []Block         `yaml:"block"`
	Servers []Server        `yaml:"servers"`
	Order   Order           `yaml:"order"`
	Lists   map[string]List `yaml:"lists"`
	Site    Site            `yaml:"site"`

	Targets    OneOrMore[Target] `yaml:"targets"`
	DryRun     bool              `yaml:"dry_run"`
	MaxAge     Duration          `yaml:"max_age"`
	MinServers int               `yaml:"min_servers"`

	// Path is the file that was read, or empty.
	Path string `yaml:"-"`
}

// An Order is a way to order the list.
type Order string

// The orders.
const (
	OrderPlayers Order = "players"
	OrderSeeds   Order = "seeds"
)

// Fakes holds the thresholds of fake detection.
type Fakes struct {
	Enabled      bool     `yaml:"enabled"`
	FarmPorts    int      `yaml:"farm_ports"`
	CrowdedPorts int      `yaml:"crowded_ports"`
	Namesakes    int      `yaml:"namesakes"`
	MaxSlots     int      `yaml:"max_slots"`
	MirrorLag    Duration `yaml:"mirror_lag"`
	RecheckAfter Duration `yaml:"recheck_after"`
}

// A Block keeps servers out by exactly one of an address, a pattern for a name or a description, a cvar, or a file or
// URL that lists addresses and names.
type Block struct {
	Address     string `yaml:"address"`
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	Cvar        string `yaml:"cvar"`
	List        string `yaml:"list"`
	Reason      string `yaml:"reason"`
}

// A Server is the operator's word on one server, or on all of a network.
type Server struct {
	Address  string `yaml:"address"`
	Pin      bool   `yaml:"pin"`
	Exempt   bool   `yaml:"exempt"`
	Country  string `yaml:"country"`
	GameMode string `yaml:"game_mode"`
}

// A List is a filter for lists/NAME.txt and lists/NAME.json. Its zero value takes every listed server.
type List struct {
	Countries  OneOrMore[string] `yaml:"countries"`
	Modes      OneOrMore[string] `yaml:"modes"`
	MinPlayers int               `yaml:"min_players"`
	Password   *bool             `yaml:"password"`
	Limit      int               `yaml:"limit"`
}

// Site is what the page says about the list.
type Site struct {
	Title   string `yaml:"title"`
	Contact string `yaml:"contact"`
	// Repository is the web address of the repository that takes pull requests for its seeds.txt.
	Repository string   `yaml:"repository"`
	PublicURL  string   `yaml:"public_url"`
	StaleAfter Duration `yaml:"stale_after"`
}

// Default returns the settings that hold without a file or a flag.
func Default() *Config {
	return &Config{
		Out:           defaults.Out,
		MasterFilter:  defaults.MasterFilter,
		WitnessMaxAge: Duration{defaults.WitnessMaxAge},
		Order:         OrderPlayers,
		Rate:          defaults.Rate,
		HostRate:      defaults.HostRate,
		Concurrency:   defaults.Concurrency,
		Timeout:       Duration{defaults.Timeout},
		Attempts:      defaults.Attempts,
		SocketBuffer:  defaults.SocketBuffer,
		Grace:         Duration{defaults.Grace},
		ForgetAfter:   Duration{defaults.ForgetAfter},
		GuardRatio:    defaults.GuardRatio,
		Fakes: Fakes{
			Enabled:      true,
			FarmPorts:    defaults.FarmPorts,
			CrowdedPorts: defaults.CrowdedPorts,
			Namesakes:    defaults.Namesakes,
			MaxSlots:     defaults.MaxSlots,
			MirrorLag:    Duration{defaults.MirrorLag},
			RecheckAfter: Duration{defaults.RecheckAfter},
		},
		Site: Site{Title: defaults.Title, StaleAfter: Duration{defaults.StaleAfter}},
	}
}

// PublicURL returns the published directory as the page should show it, or "" for the page's own address.
// All targets serve one page, so a target's address stands in only if there is no other.
func (c *Config) PublicURL() string {
	url := c.Site.PublicURL
	if url == "" && len(c.Targets) == 1 {
		url = c.Targets[0].PublicURL
	}
	if url == "" {
		return ""
	}
	return outdir.DirectoryURL(url)
}
