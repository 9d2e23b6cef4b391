// Publish sends what crawl wrote to directories, S3 buckets and GitHub Pages, and checks that the game can read it.
package main

import (
	"context"
	"os"
	"time"

	"github.com/alecthomas/kong"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/publish"
)

const description = `Publish the list that crawl wrote, and check that the game can read it.

Examples:

	publish --target /var/www/servers
	publish --target s3://my-bucket/cs --target pages:origin --dry-run
	publish pull && crawl && publish
	publish verify https://example.org/servers.txt --max-age 6h --strict

Exit status: 0 done, 1 failed, 2 wrong flags or configuration, 3 refused by a guard.`

type flags struct {
	Config string  `placeholder:"FILE" help:"Settings; a flag wins. Default: config.yaml."`
	Out    *string `placeholder:"DIR" help:"The directory that crawl writes. Default: out."`

	Target    []string `placeholder:"T" help:"s3://BUCKET[/PREFIX], pages:REMOTE[#BRANCH] or a directory. Repeatable."`
	PublicURL []string `placeholder:"URL" help:"Where players reach a --target. One for each, in the same order."`
	NoVerify  bool     `help:"Do not read the list back from the targets' public URLs."`

	DryRun bool `help:"Print the plan and change nothing."`
	Force  bool `help:"Replace the published list whatever is lost. With pull: replace the local snapshot."`
	Quiet  bool `help:"Print only warnings and errors, as suits cron."`

	Version kong.VersionFlag `help:"Print the version."`

	Send   struct{}    `cmd:"" default:"1" hidden:""`
	Pull   struct{}    `cmd:"" help:"Fetch the published snapshot, for a machine that keeps nothing."`
	Verify verifyFlags `cmd:"" help:"Fetch a list exactly as the client does, and say what a player would get."`
}

type verifyFlags struct {
	URL string `arg:"" optional:"" help:"A list's URL. Without it, each target must serve what is in --out."`

	MaxAge     *time.Duration `placeholder:"D" help:"Fail if the list is older than this, such as 6h."`
	MinServers *int           `placeholder:"N" help:"Fail if the list has fewer servers than this."`
	Strict     bool           `help:"Fail if the list's status has a problem."`
	Wait       time.Duration  `placeholder:"D" help:"Fail unless the list in --out is served within this time."`
}

func main() { os.Exit(cli.Main("publish", run)) }

func run(ctx context.Context, console cli.Console) error {
	var f flags
	parsed, err := console.Parse(&f, description, os.Args[1:])
	if err != nil {
		return err
	}
	cfg, err := config.Load(f.Config)
	if err != nil {
		return err
	}
	cli.Override(&cfg.Out, f.Out)
	cfg.DryRun, cfg.Force = f.DryRun, f.Force
	cli.Override(&cfg.MaxAge, f.Verify.MaxAge)
	cli.Override(&cfg.MinServers, f.Verify.MinServers)
	if len(f.Target)+len(f.PublicURL) > 0 {
		if cfg.Targets, err = publish.Choose(f.Target, f.PublicURL, cfg.Targets); err != nil {
			return err
		}
	}
	if f.NoVerify {
		for i := range cfg.Targets {
			cfg.Targets[i].PublicURL = ""
		}
	}
	if err := cfg.CheckFlags(); err != nil {
		return err
	}

	if f.Quiet {
		console = console.Quiet()
	}
	checks := publish.Checks{
		MaxAge: cfg.MaxAge, MinServers: cfg.MinServers, Strict: f.Verify.Strict, Wait: f.Verify.Wait,
	}
	switch parsed.Command {
	case "pull":
		return publish.Pull(ctx, cfg, console)
	case "verify":
		return publish.VerifyTargets(ctx, cfg, console, checks)
	case "verify <url>":
		return publish.Verify(ctx, cfg, console, f.Verify.URL, checks)
	}
	return publish.Run(ctx, cfg, console)
}
