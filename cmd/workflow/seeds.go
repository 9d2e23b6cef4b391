package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/input"
	"github.com/rollcall-list/rollcall/internal/source"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	fileName     = "seeds.txt"
	maxFileBytes = 64 << 20
	maxAdded     = 20
	probeTimeout = 30 * time.Second
)

// A check probes the addresses that crawl would read from a proposed seeds.txt and not from the present one. The
// proposed file and whatever its servers say are a stranger's text, which goes only into quotes in the summary.
type check struct {
	runPage
	cfg      *config.Config
	resolver source.Resolver
	// crawl is the program whose inspect command gives the verdicts.
	crawl        string
	allowPrivate bool
}

func checkSeeds(ctx context.Context, page runPage, presentPath, proposedPath string) error {
	cfg, err := config.Load("")
	if err != nil {
		return err
	}
	// Whatever config.yaml says, a stranger does not get to probe the runner's own network.
	c := check{runPage: page, cfg: cfg, resolver: net.DefaultResolver, crawl: "crawl", allowPrivate: false}
	return c.run(ctx, presentPath, proposedPath)
}

// run returns an error, which holds no stranger's text, if the pull request should not be merged as it is.
// A server that would not be listed is only a warning.
func (c check) run(ctx context.Context, presentPath, proposedPath string) error {
	proposedFile, err := input.ReadFile(proposedPath, maxFileBytes)
	if err != nil {
		return fmt.Errorf("the proposed %s cannot be read: %w", fileName, input.WithoutPath(err))
	}
	// Git takes a file with a zero byte for binary, and shows a reviewer no diff.
	if bytes.IndexByte(proposedFile, 0) >= 0 {
		return errors.New(fileName + " is not plain text; save it as UTF-8, so that the change can be reviewed")
	}
	presentFile, err := input.ReadFile(presentPath, maxFileBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// If the present file is broken, every address in the proposed one counts as added.
	present, _, _ := readSeeds(presentFile)
	proposed, complaints, err := readSeeds(proposedFile)
	if len(complaints) > 0 {
		c.say("## Lines that are not understood")
		c.quote(complaints...)
		c.annotate("warning", fileName+" has lines that are not understood. The summary names them.")
	}
	if err != nil {
		c.quote(err.Error())
		return errors.New("crawl would refuse this " + fileName + "; the summary says why")
	}
	isTheFile := func(seeds string) bool { return filepath.Base(seeds) == fileName }
	if c.cfg.Path != "" && !slices.ContainsFunc(c.cfg.Seeds, isTheFile) {
		c.annotate("warning", "config.yaml does not name "+fileName+" under seeds:, so this would list nothing.")
	}
	if removed := len(without(present, proposed)); removed > 0 {
		c.say(fmt.Sprintf("## Removed addresses: %d of %d", removed, len(without(present, nil))))
	}
	return c.probeAll(ctx, without(proposed, present))
}

func readSeeds(file []byte) (seeds []address.Address, complaints []string, err error) {
	env := source.Env{Warn: func(err error) { complaints = append(complaints, err.Error()) }}
	seeds, err = env.WrittenSeeds(fileName, bytes.NewReader(file))
	return seeds, complaints, err
}

// without returns those of all that are not in others, once each.
func without(all, others []address.Address) (rest []address.Address) {
	seen := map[address.Address]bool{}
	for _, a := range others {
		seen[a] = true
	}
	for _, a := range all {
		if !seen[a] {
			seen[a], rest = true, append(rest, a)
		}
	}
	return rest
}

// probeAll probes every address of a host name, because crawl would take them all.
func (c check) probeAll(ctx context.Context, added []address.Address) error {
	total, added := len(added), added[:min(len(added), maxAdded)]
	resolved, errs := source.InParallel(added, func(a address.Address) ([]netip.AddrPort, error) {
		return source.Resolve(ctx, c.resolver, a, address.GamePort)
	})
	for _, addresses := range resolved {
		total += max(0, len(addresses)-1)
	}
	if total > maxAdded {
		return fmt.Errorf("this adds %d addresses, and at most %d are probed; split the pull request", total, maxAdded)
	}

	c.say(fmt.Sprintf("## Added addresses: %d", total))
	missing := total
	for i, written := range added {
		if errs[i] != nil {
			c.quote(fmt.Sprint("an added host name ", errors.Unwrap(errs[i])))
		}
		for _, a := range resolved[i] {
			name := a.String()
			if written.Host != "" {
				name = "a host name at " + name
			}
			if c.probe(ctx, name, a) {
				missing--
			}
		}
	}
	if missing > 0 {
		c.annotate("warning",
			fmt.Sprintf("%d of %d added addresses would not be listed. The summary says why.", missing, total))
	}
	return nil
}

// probe adds the verdict on one address to the summary, and reports whether it would be listed.
func (c check) probe(ctx context.Context, name string, a netip.AddrPort) bool {
	if a.Port() < address.LowestPort {
		c.quote(fmt.Sprintf("%s: not probed, because its port is below %d", name, address.LowestPort))
		return false
	}
	verdict, err := c.inspect(ctx, a)
	if err != nil {
		c.quote(name+": no verdict", err.Error())
		return false
	}
	outcome := "would not be listed"
	if verdict.Listed {
		outcome = "would be listed"
	}
	lines := []string{fmt.Sprintf("%s: %s (%s)", name, outcome, verdict.Reason), verdict.Evidence}
	if verdict.Answered() {
		lines = append(lines,
			fmt.Sprintf("%s, on %s, %d of %d players", verdict.Name, verdict.Map, verdict.Players, verdict.MaxPlayers))
	}
	c.quote(lines...)
	return verdict.Listed
}

func (c check) inspect(ctx context.Context, a netip.AddrPort) (snapshot.Server, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var report struct{ Verdict snapshot.Server }
	private := fmt.Sprint("--allow-private=", c.allowPrivate)
	output, err := exec.CommandContext(ctx, c.crawl, "inspect", a.String(), "--json", private).Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		err = fmt.Errorf("%w: %s", err, bytes.TrimSpace(exit.Stderr))
	} else if err == nil {
		err = json.Unmarshal(output, &report)
	}
	return report.Verdict, err
}
