// Crawl finds Counter-Strike 1.6 servers, probes them, drops the fakes and writes NextClient's lists.
package main

import (
	"context"
	"errors"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/crawl"
	"github.com/rollcall-list/rollcall/internal/crawl/starter"
	"github.com/rollcall-list/rollcall/snapshot"
)

const description = `Find Counter-Strike 1.6 servers, probe them, drop the fakes and write NextClient's lists.

Examples:

	crawl init
	crawl init --github
	crawl 203.0.113.5:27015 cs.example.org
	crawl --seeds seeds.txt --master master.example.org:27010 && publish --target /var/www/servers
	crawl --dry-run --record today.rec
	crawl --replay today.rec --config stricter.yaml
	crawl report --reason farm --changed 24h
	crawl inspect 203.0.113.5:27015 --snapshot https://example.org/snapshot.json

Exit status: 0 done, 1 failed, 2 wrong flags or configuration, 3 refused by a guard.`

type flags struct {
	ConfigFile string           `name:"config" placeholder:"FILE" help:"Settings; a flag wins. Default: config.yaml."`
	Quiet      bool             `help:"Print only warnings and errors, as suits cron."`
	Version    kong.VersionFlag `help:"Print the version."`

	Trying tryingFlags `embed:"" group:"Trying things"`

	config.Config
	Repository *string `placeholder:"URL" help:"The repository where owners can add a server, for the page."`

	Run        runFlags     `cmd:"" default:"withargs" help:"Crawl. This is what happens without a command."`
	Init       initFlags    `cmd:"" help:"Write a starting config.yaml and seeds.txt."`
	Inspect    inspectFlags `cmd:"" help:"Show one server's answers, and why it gets its mode, country and verdict."`
	Report     reportFlags  `cmd:"" help:"Show a snapshot's servers by reason, the likeliest mistakes first."`
	PrintRules rulesFlags   `cmd:"" name:"rules" help:"Print an embedded rule file."`
}

type tryingFlags struct {
	DryRun bool   `help:"Crawl and print the summary, but write nothing to --out."`
	Record string `placeholder:"FILE" help:"Also save all that was seen, even if no list is written."`
	Replay string `placeholder:"FILE" help:"Decide a recording again. It writes only to an empty --out."`
}

type runFlags struct {
	Address []string `arg:"" optional:"" help:"Servers to probe, besides those that the sources name."`
}

type initFlags struct {
	GitHub bool `name:"github" help:"Also write a workflow that publishes the list on GitHub Pages every hour."`

	From string `placeholder:"OWNER/REPOSITORY[@REF]" help:"Where that workflow finds Rollcall. Default: this build."`
}

type inspectFlags struct {
	Address  string `arg:"" help:"Any game's A2S server."`
	Snapshot string `placeholder:"URL|FILE" help:"A published snapshot to compare with, in place of the one in --out."`
	JSON     bool   `help:"Print JSON."`
}

type reportFlags struct {
	Snapshot string `placeholder:"URL|FILE" help:"A snapshot, or any URL of a published list. Default: that in --out."`

	Reasons []snapshot.Reason `name:"reason" placeholder:"REASON" help:"Only servers with this reason. Repeatable."`

	Changed time.Duration `help:"Only servers whose reason changed this recently before the crawl, such as 24h."`

	Format crawl.ReportFormat `enum:"table,csv,json,prometheus" default:"table" help:"One of ${enum}."`
}

type rulesFlags struct {
	File string `arg:"" optional:"" enum:"modes,cvars" default:"modes" help:"modes, or cvars for --cvar-rules."`
}

func main() { os.Exit(cli.Main("crawl", run)) }

func run(ctx context.Context, console cli.Console) error {
	f := flags{Config: *config.Default()}
	parsed, err := console.Parse(&f, description, os.Args[1:])
	if err != nil {
		return err
	}
	command, _, _ := strings.Cut(parsed.Command, " ")
	if command != "run" && f.Trying != (tryingFlags{}) {
		return cli.Usagef("--dry-run, --record and --replay are for a crawl, not for crawl %s", command)
	}
	// The other commands exist to print something, which a cron job may send to a file.
	if f.Quiet && (command == "run" || command == "init") {
		console = console.Quiet()
	}
	switch command {
	case "init":
		return starter.Write(console, f.Init.GitHub, f.Init.From)
	case "rules":
		return crawl.PrintRules(f.PrintRules.File == "cvars", console)
	}
	cfg, err := config.Load(f.ConfigFile)
	if err != nil {
		return err
	}
	f.Config, cfg = *cfg, &f.Config
	parsed.SetAgain()
	cli.Override(&cfg.Site.Repository, f.Repository)
	if err := cfg.CheckFlags(); err != nil {
		return err
	}
	switch command {
	case "inspect":
		return crawl.Inspect(ctx, cfg, crawl.Inquiry(f.Inspect), console)
	case "report":
		return crawl.Report(ctx, cfg, crawl.ReportQuery(f.Report), console)
	}
	// The collector counts the stacks of thousands of goroutines as live memory, and by default lets that double.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(25)
	}
	try := f.Trying
	job := crawl.Job{Addresses: f.Run.Address, DryRun: try.DryRun, Record: try.Record, Replay: try.Replay}
	return crawl.Run(ctx, cfg, job, console)
}

// Validate is called by the parser of flags.
func (f reportFlags) Validate() error {
	switch {
	case f.Changed < 0:
		return errors.New("--changed must be a span back from the crawl, such as 24h")
	case f.Format == "prometheus" && (f.Changed > 0 || len(f.Reasons) > 0):
		return errors.New("--format prometheus describes the whole list, so it takes no --reason or --changed")
	}
	return nil
}
