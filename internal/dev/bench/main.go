//go:build linux

// Bench times whole runs of crawl, and of qstat, against a simulated fleet in a process of its own.
// docs/performance.md has its figures. Run it from the repository's root: go run ./internal/dev/bench
package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/dev/fleet"
)

type flags struct {
	Cases  []string `arg:"" optional:"" help:"Cases to run. Default: all but large and lists, which are very heavy."`
	Runs   int      `default:"5" help:"How often to repeat the short cases. The median is reported."`
	Loss   float64  `default:"0.02" help:"The share of round trips that is lost."`
	Buffer int      `default:"212992" help:"crawl's --socket-buffer. A stock Linux grants no more."`
	Crawl  string   `type:"existingfile" help:"A crawl program to measure, in place of one built from this checkout."`

	Fleet string `hidden:"" help:"Be the fleet's process, for this plan in JSON."`
}

const (
	addresses = 20_000
	// floor is attempts times timeout, and pacedFloor the same for the defaults.
	floor, pacedFloor = 1500 * time.Millisecond, 3 * time.Second
	memoryCapKiB      = 1 << 20
)

var unpaced = []string{"--rate", "0", "--timeout", "500ms", "--attempts", "3"}

func main() { os.Exit(cli.Main("bench", run)) }

type bench struct {
	flags
	ctx     context.Context
	console cli.Console
	dir     string
	// full is the result that the peer and the large fleet are compared with.
	full *measurement
}

func run(ctx context.Context, console cli.Console) error {
	b := bench{ctx: ctx, console: console}
	_, err := console.Parse(&b.flags, "Time crawl against a simulated fleet on loopback.", os.Args[1:])
	if err != nil {
		return err
	}
	if b.Fleet != "" {
		return serveFleet(b.Fleet, console)
	}
	if b.dir, err = os.MkdirTemp("", "rollcall-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if b.Crawl == "" {
		b.Crawl = filepath.Join(b.dir, "crawl")
		build := exec.CommandContext(ctx, "go", "build", "-o", b.Crawl, "./cmd/crawl")
		if output, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("go build: %w\n%s", err, output)
		}
	}
	cases := map[string]func() error{
		"info": b.infoOnly, "full": b.everything, "qstat": b.peer, "large": b.large, "paced": b.paced,
		"hostile": b.hostile, "census": b.census, "lists": b.lists,
	}
	if len(b.Cases) == 0 {
		b.Cases = []string{"info", "full", "qstat", "paced", "hostile", "census"}
	}
	for _, name := range b.Cases {
		if cases[name] == nil {
			return cli.Usagef("%q is none of the cases %v", name, slices.Sorted(maps.Keys(cases)))
		}
		if err := cases[name](); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// median crawls a fresh fleet several times, and returns the run of the middle time with the worst count and memory.
func (b *bench) median(args ...string) (measurement, error) {
	var runs []measurement
	for seed := range uint64(max(b.Runs, 1)) {
		m, err := b.crawl(usual(seed, addresses), "", slices.Concat(unpaced, args)...)
		if err != nil {
			return m, err
		}
		b.console.Notef("%s", m)
		runs = append(runs, m)
	}
	slices.SortFunc(runs, func(a, b measurement) int { return int(a.wall - b.wall) })
	middle := runs[len(runs)/2]
	for _, m := range runs {
		middle.found, middle.peakMiB = min(middle.found, m.found), max(middle.peakMiB, m.peakMiB)
	}
	return middle, nil
}

func (b *bench) infoOnly() error {
	m, err := b.median("--info-only")
	if err == nil {
		b.console.Printf("info     %s; %.2f x the floor", m, m.wall.Seconds()/floor.Seconds())
	}
	return err
}

func (b *bench) everything() error {
	if b.full != nil {
		return nil
	}
	m, err := b.median()
	if err == nil {
		b.full = &m
		b.console.Printf("full     %s", m)
	}
	return err
}

func (b *bench) peer() error {
	if err := b.everything(); err != nil {
		return err
	}
	f, err := b.start(usual(0, addresses))
	if err != nil {
		return err
	}
	defer f.stop()
	m, err := b.qstat(f)
	if err == nil {
		b.console.Printf("qstat    %s; crawl is %.1f x as fast", m, m.wall.Seconds()/b.full.wall.Seconds())
	}
	return err
}

func (b *bench) large() error {
	if err := b.everything(); err != nil {
		return err
	}
	m, err := b.crawl(usual(0, 10*addresses), "", unpaced...)
	if err == nil {
		b.console.Printf("large    %s; %.1f x the CPU time of full", m, m.cpu.Seconds()/b.full.cpu.Seconds())
	}
	return err
}

func (b *bench) paced() error {
	const defaultRate = 2000
	p := usual(0, addresses)
	p.CrowdedHosts = 2
	m, err := b.crawl(p, "ulimit -n 256")
	if err == nil {
		least := time.Duration(m.Datagrams) * time.Second / defaultRate
		b.console.Printf("paced    %s; %d datagrams, at most %d in a second and %d to one IP; "+
			"%.2f x (datagrams / rate + floor)",
			m, m.Datagrams, m.BusiestSecond, m.BusiestHostSecond, m.wall.Seconds()/(least+pacedFloor).Seconds())
	}
	return err
}

func (b *bench) hostile() error {
	web := httptest.NewServer(fleet.HostileWeb())
	defer web.Close()
	args := []string{"--source-timeout", "5s"}
	for _, path := range fleet.HostilePaths {
		args = append(args, "--seeds", web.URL+path)
	}
	p := usual(0, 3000)
	p.Hostile = 6000
	m, err := b.crawl(p, "ulimit -d "+strconv.Itoa(memoryCapKiB), args...)
	if err == nil {
		b.console.Printf("hostile  %s; among 6000 hostile servers and %d hostile sources, under a cap of %d MiB",
			m, len(fleet.HostilePaths), memoryCapKiB>>10)
	}
	return err
}

// usual is a fleet of which 30% is dead.
func usual(seed uint64, addresses int) plan {
	return plan{Seed: seed, Addresses: addresses, Dead: addresses * 3 / 10}
}

// crawl measures a first crawl of a new fleet.
func (b *bench) crawl(p plan, limits string, args ...string) (measurement, error) {
	f, err := b.start(p)
	if err != nil {
		return measurement{}, err
	}
	defer f.stop()
	return b.crawlOf(f, limits, append([]string{"--seeds", "seeds.txt"}, args...)...)
}

func (b *bench) crawlOf(f *runningFleet, limits string, args ...string) (measurement, error) {
	crawl := []string{b.Crawl, "--allow-private", "--socket-buffer", strconv.Itoa(b.Buffer)}
	return b.measure(f, limits, countListed, append(crawl, args...)...)
}

func (b *bench) qstat(f *runningFleet) (measurement, error) {
	if _, err := exec.LookPath("quakestat"); err != nil {
		return measurement{}, errors.New("quakestat is not installed; Debian's package is qstat")
	}
	return b.measure(f, "", countQstat, "quakestat", "-default", "a2s", "-f", "seeds.txt",
		"-maxsim", "1000", "-sendinterval", "0", "-R", "-P", "-raw", "|")
}
