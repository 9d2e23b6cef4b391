// Package config is the settings of both programs, from the YAML file and from flags.
//
// A setting is one field, here or in package policy. Its tags give its key (yaml), the least and the most that it may
// be (range), whether it is a path, a target, a pattern or text for people (is), and its flag's help. [Default]
// gives its default. config.example.yaml documents every key.
package config

import (
	"cmp"
	"errors"
	"os"
	"time"

	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/policy"
)

// A Config holds every setting. It is also the grammar of crawl's flags: a flag is its key with dashes.
type Config struct {
	Out string `yaml:"out" is:"path" placeholder:"DIR" help:"Where the lists and the snapshot go."`

	Sources       `yaml:",inline" group:"Sources"`
	Probing       `yaml:",inline" group:"Probing"`
	policy.Policy `yaml:",inline" group:"Who is asked and listed"`
	Labels        `yaml:",inline" group:"Modes and countries"`
	Fakes         Fakes `yaml:"fakes" embed:"" group:"Who is asked and listed"`

	Block   []Block         `yaml:"block" kong:"-"`
	Servers []Server        `yaml:"servers" kong:"-"`
	Lists   map[string]List `yaml:"lists" kong:"-"`
	Site    Site            `yaml:"site" kong:"-"`

	Publishing `yaml:",inline" kong:"-"`

	// Path is the file that was read, or empty.
	Path string `yaml:"-" kong:"-"`
}

// Publishing is what only publish uses.
type Publishing struct {
	Targets    []Target      `yaml:"targets" is:"target"`
	MaxAge     time.Duration `yaml:"max_age" range:"0s 3650d"`
	MinServers int           `yaml:"min_servers" range:"0 1000000"`
	DryRun     bool          `yaml:"-"`
}

// Sources are where crawl finds addresses.
type Sources struct {
	Seeds []string `yaml:"seeds" is:"path" placeholder:"FILE|URL|-" help:"A list of addresses. Repeatable."`

	Masters []string `yaml:"masters" name:"master" placeholder:"HOST:PORT" help:"A UDP master. Repeatable."`

	MasterFilter string `yaml:"master_filter" placeholder:"FILTER" help:"What to ask masters for."`

	Steam bool `yaml:"steam" help:"Ask Steam's Web API, with the key in STEAM_API_KEY."`

	Issues *Issues `yaml:"issues" kong:"-"`

	Witnesses []string `yaml:"witnesses" is:"path" name:"witness" placeholder:"URL|FILE" help:"A Rollcall you trust."`

	SourceTimeout time.Duration `yaml:"source_timeout" range:"0s 1h" help:"One deadline for every source."`
}

// Probing is how crawl sends its queries.
type Probing struct {
	Rate int `yaml:"rate" range:"0 10000000" help:"Datagrams a second in all; 0 is no limit."`

	HostRate int `yaml:"host_rate" range:"0 10000000" help:"The same for one IP address."`

	Timeout time.Duration `yaml:"timeout" range:"1ms 10m" help:"The wait for each attempt."`

	Attempts int `yaml:"attempts" range:"1 100" help:"Attempts before a server counts as silent."`

	SocketBuffer int `yaml:"socket_buffer" range:"65536 268435456" help:"Bytes of receive buffer for each socket."`
}

// Labels are where modes and countries come from.
type Labels struct {
	Rules      string `yaml:"rules" is:"path" placeholder:"FILE" help:"Game mode rules in place of the embedded ones."`
	ExtraRules string `yaml:"extra_rules" is:"path" placeholder:"FILE" help:"Mode rules that win where they match."`
	Cvars      *bool  `yaml:"cvars" negatable:"" help:"Let cvars name a mode. Default: on, unless --rules is given."`
	CvarRules  string `yaml:"cvar_rules" is:"path" placeholder:"FILE" help:"Cvar rules in place of the embedded ones."`
	Geo        string `yaml:"geo" is:"path" placeholder:"FILE|URL" help:"A country database in MaxMind's format."`
	CacheDir   string `yaml:"cache_dir" is:"path" placeholder:"DIR" help:"Where a downloaded database is kept."`
}

// Fakes is fake detection.
type Fakes struct {
	Enabled bool `yaml:"enabled" name:"judge" negatable:"" help:"Detect fakes. Default: on."`

	policy.Thresholds `yaml:",inline" kong:"-"`
}

// A Block keeps servers out by exactly one of an address, a pattern for a name or a description, a cvar, or a file or
// URL that lists addresses and names.
type Block struct {
	Address     string `yaml:"address"`
	Name        string `yaml:"name" is:"pattern"`
	Description string `yaml:"description" is:"pattern"`
	Cvar        string `yaml:"cvar" is:"pattern"`
	List        string `yaml:"list" is:"path"`
	Reason      string `yaml:"reason" is:"text"`
	Until       Date   `yaml:"until"`
}

// A Server overrides what a crawl finds for one server, or for all of a network.
type Server struct {
	Address  string `yaml:"address"`
	Pin      bool   `yaml:"pin"`
	Top      bool   `yaml:"top"`
	Exempt   bool   `yaml:"exempt"`
	Country  string `yaml:"country"`
	GameMode string `yaml:"game_mode"`
	Until    Date   `yaml:"until"`
}

// NamesServer reports whether the entry has its address probed, as a seed would.
func (s Server) NamesServer() bool { return s.Pin || s.Top }

// A Date is the last day on which an entry counts, in UTC. The zero Date never ends.
type Date struct{ time.Time }

// UnmarshalText takes only the one form that no country reads otherwise.
func (d *Date) UnmarshalText(text []byte) (err error) {
	if d.Time, err = time.Parse("2006-1-2", string(text)); err != nil {
		return errors.New("write a day that exists as year-month-day, such as 2027-01-31")
	}
	return nil
}

// Ended reports whether the day is over.
func (d Date) Ended(now time.Time) bool { return !d.IsZero() && !now.Before(d.AddDate(0, 0, 1)) }

// Issues is the GitHub repository in whose open issues owners sign up.
type Issues struct {
	Repository string `yaml:"repository"`
	// Label is empty if a sign-up needs no approval.
	Label string `yaml:"label" is:"text"`
}

// Name returns OWNER/NAME, or "" if neither the settings nor a workflow's environment give it.
func (i *Issues) Name() string { return cmp.Or(i.Repository, os.Getenv("GITHUB_REPOSITORY")) }

// URL returns the repository's web address.
func (i *Issues) URL() string {
	return cmp.Or(os.Getenv("GITHUB_SERVER_URL"), "https://github.com") + "/" + i.Name()
}

// A List is a filter for lists/NAME.txt and lists/NAME.json. Its zero value takes every listed server.
type List struct {
	Countries  []string `yaml:"countries"`
	Modes      []string `yaml:"modes"`
	MinPlayers int      `yaml:"min_players" range:"0 32"`
	Password   *bool    `yaml:"password"`
	// Signs is false to leave out the servers that have a sign.
	Signs *bool `yaml:"signs"`
	Limit int   `yaml:"limit" range:"0 1000000"`
}

// Site is what the page says about the list.
type Site struct {
	Title   string `yaml:"title" is:"text"`
	Contact string `yaml:"contact" is:"text"`
	Message string `yaml:"message" is:"text"`
	// SignUp is the URL of a form for owners.
	SignUp string `yaml:"sign_up"`
	// Repository is the web address of the repository that takes pull requests for its seeds.txt.
	Repository string        `yaml:"repository"`
	PublicURL  string        `yaml:"public_url"`
	StaleAfter time.Duration `yaml:"stale_after" range:"1m 365d"`
}

// Default returns the settings that hold without a file or a flag.
func Default() *Config {
	return &Config{
		Out:     "out",
		Policy:  policy.Default(),
		Sources: Sources{MasterFilter: `\appid\10\gamedir\cstrike`},
		Probing: Probing{Rate: 2000, HostRate: 100, Timeout: time.Second, Attempts: 3, SocketBuffer: 4 << 20},
		Fakes:   Fakes{Enabled: true, Thresholds: policy.Thresholds{}.WithDefaults()},
		Site:    Site{Title: "Rollcall", StaleAfter: 12 * time.Hour},
	}
}

// PublicURL returns the published directory as the page should show it, or "" for the page's own address.
// Every target gets the same page, so a target's own URL is used only when it is the only target.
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
