// Crawl finds Counter-Strike 1.6 servers, probes them, drops the fakes and writes NextClient's lists.
package main

import (
	"context"
	"os"
	"runtime/debug"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/crawl"
	"github.com/rollcall-list/rollcall/snapshot"
)

const description = `Find Counter-Strike 1.6 servers, probe them, drop the fakes and write NextClient's lists.

Examples:

	crawl init
	crawl 203.0.113.5:27015 cs.example.org
	crawl --seeds seeds.txt --master master.example.org:27010 && publish --target /var/www/servers
	crawl --dry-run --record today.rec
	crawl --replay today.rec --config stricter.yaml
	crawl report --reason farm --changed 24h
	crawl inspect 203.0.113.5:27015 --snapshot https://example.org/snapshot.json

Exit status: 0 done, 1 failed, 2 wrong flags or configuration, 3 refused by a guard.`

type flags struct {
	Config  string           `placeholder:"FILE" help:"The settings; a flag wins over them. Default: config.yaml, if it exists."`
	Out     *string          `placeholder:"DIR" help:"Where the lists and the snapshot go. Default: ${out}."`
	Force   *bool            `help:"Write even if the guard refuses, and start a new baseline."`
	Version kong.VersionFlag `help:"Print the version."`

	DryRun bool   `group:"Trying things" help:"Crawl and print the summary, but write nothing to --out."`
	Record string `group:"Trying things" placeholder:"FILE" help:"Also save all that was seen, even if the guard refuses."`
	Replay string `group:"Trying things" placeholder:"FILE" help:"Decide a recorded crawl again with today's settings, and send nothing. It writes only to an --out that has no snapshot."`

	Seeds         []string         `group:"Sources" placeholder:"FILE|URL|-" sep:"none" help:"A list of addresses. Repeatable."`
	Master        []string         `group:"Sources" placeholder:"HOST:PORT" sep:"none" help:"A UDP master. Repeatable."`
	MasterFilter  *string          `group:"Sources" placeholder:"FILTER" help:"What to ask masters for. Default: NextClient's filter."`
	Steam         *bool            `group:"Sources" help:"Ask Steam's Web API, with the key in STEAM_API_KEY."`
	SourceTimeout *config.Duration `group:"Sources" placeholder:"D" help:"Each source's deadline. Default: ${list_timeout} for a list, ${master_timeout} for a master, ${steam_timeout} for Steam."`
	OnlySeeds     *bool            `group:"Sources" help:"Probe only what is named today; the last snapshot gives history but no addresses."`
	AllowPrivate  *bool            `group:"Sources" help:"Also probe loopback, private and link-local addresses."`
	Witness       []string         `group:"Sources" placeholder:"URL|FILE" sep:"none" help:"Another Rollcall, trusted for servers that are silent from here. Repeatable."`
	WitnessMaxAge *config.Duration `group:"Sources" placeholder:"D" help:"How old a witness's last crawl may be. Default: ${witness_max_age}."`

	Rate         *int             `group:"Probing" placeholder:"N" help:"Datagrams a second in all; 0 is no limit. Default: ${rate}."`
	HostRate     *int             `group:"Probing" placeholder:"N" help:"The same for one IP address. Default: ${host_rate}."`
	Concurrency  *int             `group:"Probing" placeholder:"N" help:"Servers being asked at one time. Default: ${concurrency}."`
	Timeout      *config.Duration `group:"Probing" placeholder:"D" help:"The wait for each attempt. Default: ${timeout}."`
	Attempts     *int             `group:"Probing" placeholder:"N" help:"Attempts before a server counts as silent. Default: ${attempts}."`
	InfoOnly     *bool            `group:"Probing" help:"A2S_INFO alone: no players, no rules, no handshake."`
	AskAll       *bool            `group:"Probing" help:"Skip no query to save datagrams."`
	SocketBuffer *int             `group:"Probing" placeholder:"BYTES" help:"The receive buffer to ask for each socket. Default: ${socket_buffer}."`

	Rules       *string          `group:"The list" placeholder:"FILE" help:"Game mode rules in the client's format, in place of the embedded ones."`
	ExtraRules  *string          `group:"The list" placeholder:"FILE" help:"Game mode rules that win where they match, on top of the others."`
	Cvars       *bool            `group:"The list" negatable:"" help:"Let cvars name a mode where the rules do not. Default: on, unless --rules is given."`
	CvarRules   *string          `group:"The list" placeholder:"FILE" help:"Which cvars name which mode, in place of the embedded file."`
	Geo         *string          `group:"The list" placeholder:"FILE|URL" help:"A MaxMind DB file. Without one, the client finds countries itself."`
	CacheDir    *string          `group:"The list" placeholder:"DIR" help:"Where a downloaded database is kept. Default: the user's cache directory."`
	Judge       *bool            `group:"The list" negatable:"" help:"Detect fakes and drop them. Default: on."`
	Grace       *config.Duration `group:"The list" placeholder:"D" help:"How long a server stays listed from its first miss. Default: ${grace}."`
	ForgetAfter *config.Duration `group:"The list" placeholder:"D" help:"How long it is remembered from its first miss. Default: ${forget_after}."`
	Order       *config.Order    `group:"The list" placeholder:"players|seeds" help:"Order by people playing, or as in your own seeds. Default: players."`
	Repository  *string          `group:"The list" placeholder:"URL" help:"The repository where owners can add a server by pull request, for the page."`

	Run struct {
		Address []string `arg:"" optional:"" sep:"none" help:"Servers to probe, besides those that the sources name."`
	} `cmd:"" default:"withargs" help:"Crawl. This is what happens without a command."`
	Init    struct{} `cmd:"" help:"Write a starting config.yaml and seeds.txt."`
	Inspect struct {
		Address  string `arg:"" help:"Any game's A2S server."`
		Snapshot string `placeholder:"URL|FILE" help:"A published snapshot to compare with, in place of the one in --out."`
		JSON     bool   `help:"Print JSON."`
	} `cmd:"" help:"Show one server's answers, and why it gets its mode, country and verdict."`
	Report struct {
		Snapshot string             `placeholder:"URL|FILE" help:"A snapshot, or any URL of a published list, in place of the one in --out."`
		Reason   []snapshot.Reason  `placeholder:"REASON" help:"Only servers with this reason, such as farm or mirror. Repeatable."`
		Changed  config.Duration    `placeholder:"D" help:"Only servers whose reason changed this recently before the crawl, such as 24h."`
		Format   crawl.ReportFormat `enum:"table,csv,json" default:"table" help:"One of ${enum}."`
	} `cmd:"" help:"Show a snapshot's servers by reason, the likeliest mistakes first."`
	PrintRules struct {
		File string `arg:"" optional:"" enum:"modes,cvars" default:"modes" help:"Which file: modes for --rules and --extra-rules, or cvars for --cvar-rules."`
	} `cmd:"" name:"rules" help:"Print an embedded rule file."`
}

func main() { os.Exit(cli.Main("crawl", run)) }

func run(ctx context.Context, console cli.Console) error {
	var f flags
	command, err := console.Parse(&f, description, os.Args[1:])
	if err != nil {
		return err
	}
	command, _, _ = strings.Cut(command, " ")
	if command != "run" && (f.DryRun || f.Record != "" || f.Replay != "") {
		return cli.Usagef("--dry-run, --record and --replay are for a crawl, not for crawl %s", command)
	}
	switch command {
	case "init":
		return crawl.Init(console)
	case "rules":
		return crawl.PrintRules(f.PrintRules.File == "cvars", console)
	}
	cfg, err := config.Load(f.Config)
	if err != nil {
		return err
	}
	f.override(cfg)
	if err := cfg.CheckFlags(); err != nil {
		return err
	}
	switch command {
	case "inspect":
		return crawl.Inspect(ctx, cfg, crawl.Inquiry(f.Inspect), console)
	case "report":
		r := f.Report
		if r.Changed.Duration < 0 {
			return cli.Usagef("--changed must be a span back from the crawl, such as 24h")
		}
		return crawl.Report(ctx, cfg, crawl.ReportQuery{Snapshot: r.Snapshot, Reasons: r.Reason, Changed: r.Changed.Duration, Format: r.Format}, console)
	}
	// The stacks of 20,000 goroutines count towards the heap's growth, which would otherwise double the memory.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
	return crawl.Run(ctx, cfg, crawl.Job{Addresses: f.Run.Address, DryRun: f.DryRun, Record: f.Record, Replay: f.Replay}, console)
}

func (f *flags) override(cfg *config.Config) {
	cli.Override(&cfg.Out, f.Out)
	cli.Override(&cfg.Force, f.Force)

	if f.Seeds != nil {
		cfg.Seeds = f.Seeds
	}
	if f.Master != nil {
		cfg.Masters = f.Master
	}
	cli.Override(&cfg.MasterFilter, f.MasterFilter)
	cli.Override(&cfg.Steam, f.Steam)
	cli.Override(&cfg.SourceTimeout, f.SourceTimeout)
	cli.Override(&cfg.OnlySeeds, f.OnlySeeds)
	cli.Override(&cfg.AllowPrivate, f.AllowPrivate)
	if f.Witness != nil {
		cfg.Witnesses = f.Witness
	}
	cli.Override(&cfg.WitnessMaxAge, f.WitnessMaxAge)

	cli.Override(&cfg.Rate, f.Rate)
	cli.Override(&cfg.HostRate, f.HostRate)
	cli.Override(&cfg.Concurrency, f.Concurrency)
	cli.Override(&cfg.Timeout, f.Timeout)
	cli.Override(&cfg.Attempts, f.Attempts)
	cli.Override(&cfg.InfoOnly, f.InfoOnly)
	cli.Override(&cfg.AskAll, f.AskAll)
	cli.Override(&cfg.SocketBuffer, f.SocketBuffer)

	cli.Override(&cfg.Rules, f.Rules)
	cli.Override(&cfg.ExtraRules, f.ExtraRules)
	cli.Override(&cfg.Order, f.Order)
	if f.Cvars != nil {
		cfg.Cvars = f.Cvars
	}
	cli.Override(&cfg.CvarRules, f.CvarRules)
	cli.Override(&cfg.Geo, f.Geo)
	cli.Override(&cfg.CacheDir, f.CacheDir)
	cli.Override(&cfg.Fakes.Enabled, f.Judge)
	cli.Override(&cfg.Grace, f.Grace)
	cli.Override(&cfg.ForgetAfter, f.ForgetAfter)
	cli.Override(&cfg.Site.Repository, f.Repository)
}
