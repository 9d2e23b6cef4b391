package crawl

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall-list/rollcall/a2s"
	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/geodb"
	"github.com/rollcall-list/rollcall/internal/input"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/redact"
	"github.com/rollcall-list/rollcall/internal/source"
	"github.com/rollcall-list/rollcall/internal/web"
	"github.com/rollcall-list/rollcall/pipeline"
	"github.com/rollcall-list/rollcall/rules"
)

const maxRuleBytes = 1 << 20

// wiring turns settings into the pipeline's inputs. A fault in a setting, or in a file that one names, is a usage error.
type wiring struct {
	cfg     *config.Config
	console cli.Console
	env     source.Env
}

func newWiring(cfg *config.Config, console cli.Console) *wiring {
	var mu sync.Mutex
	return &wiring{cfg, console, source.Env{
		Resolver:     net.DefaultResolver,
		Timeout:      cfg.SourceTimeout.Duration,
		AllowPrivate: cfg.AllowPrivate,
		Warn: func(err error) {
			mu.Lock()
			defer mu.Unlock()
			console.Warn(errors.New(phrase.Printable(err.Error())))
		},
	}}
}

func (w *wiring) sources(addresses []string) (sources []pipeline.Source, err error) {
	if len(addresses) > 0 {
		arguments, err := w.env.Arguments(addresses)
		if err != nil {
			return nil, cli.Usagef("%w", err)
		}
		sources = append(sources, arguments)
	}
	for _, location := range w.cfg.Seeds {
		seeds, err := w.seeds(location)
		if err != nil {
			return nil, cli.Usagef("cannot use the seeds in %s: %w", redact.URL(location), input.WithoutPath(err))
		}
		sources = append(sources, seeds)
	}
	for _, master := range w.cfg.Masters {
		sources = append(sources, w.env.Master(master, w.cfg.MasterFilter))
	}
	if w.cfg.Steam {
		steam, err := w.env.Steam(os.Getenv("STEAM_API_URL"), os.Getenv("STEAM_API_KEY"))
		if err != nil {
			return nil, cli.Usagef("%w", err)
		}
		sources = append(sources, steam)
	}
	return sources, nil
}

func (w *wiring) seeds(location string) (pipeline.Source, error) {
	switch {
	case web.IsURL(location):
		return w.env.List(location), nil
	case location == "-":
		return w.env.ReadSeeds("standard input", "standard input", w.console.Stdin)
	}
	f, err := os.Open(location)
	if a, notAddress := address.Parse(filepath.Base(location)); err != nil && notAddress == nil && (a.IP.IsValid() || a.Port != 0) {
		return nil, errors.New("seeds are files and URLs; put this address into a seed file, or give it as an argument")
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return w.env.ReadSeeds(filepath.Base(location), location, f)
}

// options returns all that a crawl and an inspection share. Its only source is the operator's pins.
func (w *wiring) options(ctx context.Context) (o pipeline.Options, closeProber func(), err error) {
	o = settings(w.cfg)
	o.Warn = w.env.Warn
	if err := w.loadRules(&o); err != nil {
		return o, nil, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		o.Blocks, o.UnreadLists, err = w.blocks(ctx)
		return err
	})
	group.Go(func() error {
		o.Overrides, o.Sources = w.overrides(ctx)
		return nil
	})
	if w.cfg.Geo != "" {
		group.Go(func() (err error) {
			if o.Countries, err = geodb.Load(ctx, w.cfg.Geo, w.cfg.CacheDir, time.Now(), w.env.Warn); err != nil {
				return cli.Usagef("%w", err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return o, nil, err
	}

	client, err := a2s.NewClient(a2s.Options{
		Timeout: w.cfg.Timeout.Duration, Attempts: w.cfg.Attempts,
		Rate: w.cfg.Rate, HostRate: w.cfg.HostRate, ReadBuffer: w.cfg.SocketBuffer,
	})
	if err != nil {
		return o, nil, err
	}
	o.Prober = client
	return o, client.Close, nil
}

func settings(cfg *config.Config) pipeline.Options {
	o := pipeline.DefaultOptions()
	o.OnlySeeds, o.AllowPrivate, o.InfoOnly, o.Concurrency = cfg.OnlySeeds, cfg.AllowPrivate, cfg.InfoOnly, cfg.Concurrency
	o.Grace, o.ForgetAfter, o.GuardRatio, o.Force = cfg.Grace.Duration, cfg.ForgetAfter.Duration, cfg.GuardRatio, cfg.Force
	o.Fakes = nil
	if fakes := cfg.Fakes; fakes.Enabled {
		o.Fakes = &pipeline.Thresholds{
			FarmPorts: fakes.FarmPorts, CrowdedPorts: fakes.CrowdedPorts, Namesakes: fakes.Namesakes, MaxSlots: fakes.MaxSlots,
			MirrorLag: fakes.MirrorLag.Duration, RecheckAfter: fakes.RecheckAfter.Duration,
		}
	}
	return o
}

func (w *wiring) loadRules(o *pipeline.Options) error {
	if path := w.cfg.Rules; path != "" {
		var warnings []string
		data, err := input.ReadFile(path, maxRuleBytes)
		if err == nil {
			o.Modes, warnings, err = rules.Parse(data)
		}
		if err != nil {
			return cli.Usagef("cannot use the rules in %s: %w", path, input.WithoutPath(err))
		}
		for _, warning := range warnings {
			w.env.Warn(fmt.Errorf("%s: %s", path, warning))
		}
	}

	// With rules of the operator's own, the answer is exactly the client's unless cvars are asked for.
	useCvars := w.cfg.Rules == "" || w.cfg.CvarRules != ""
	cli.Override(&useCvars, w.cfg.Cvars)
	if path := w.cfg.CvarRules; !useCvars {
		o.Cvars = nil
	} else if path != "" {
		data, err := input.ReadFile(path, maxRuleBytes)
		if err == nil {
			o.Cvars, err = rules.ParseCvars(data)
		}
		if err != nil {
			return cli.Usagef("cannot use the cvar rules in %s: %w", path, input.WithoutPath(err))
		}
	}
	return nil
}
