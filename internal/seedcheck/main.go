// Seedcheck is the check on a pull request that changes seeds.txt. It probes the addresses that crawl would read from the
// proposed file and not from the present one.
//
//	seedcheck PRESENT PROPOSED >>"$GITHUB_STEP_SUMMARY"
//
// Standard output is Markdown, and standard error is the workflow's log. The proposed file and whatever its servers say
// are a stranger's text, which goes only into indented blocks of the Markdown.
package main

import (
	"context"
	"errors"
	"net"
	"os"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
)

func main() { os.Exit(cli.Main("seedcheck", run)) }

func run(ctx context.Context, console cli.Console) error {
	if len(os.Args) != 3 {
		return cli.Usagef("it needs two seed files: the present one and the proposed one")
	}
	cfg, err := config.Load("")
	if err != nil {
		return err
	}
	// Whatever config.yaml says, a stranger does not get to probe the runner's own network.
	cfg.AllowPrivate = false
	c := check{cfg: cfg, resolver: net.DefaultResolver, summary: console.Stdout, log: console.Stderr}
	if err := c.run(ctx, os.Args[1], os.Args[2]); err != nil {
		c.say(err.Error())
		c.annotate("error", err.Error())
		return errors.New("the check failed")
	}
	return nil
}
