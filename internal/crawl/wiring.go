package crawl

import (
	"context"
	"errors"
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
	"github.com/rollcall-list/rollcall/internal/policy"
	"github.com/rollcall-list/rollcall/internal/source"
	"github.com/rollcall-list/rollcall/internal/web"
	"github.com/rollcall-list/rollcall/pipeline"
)

// wiring turns settings into the pipeline's inputs. A fault in a setting, or in a file that one names, is a usage error.
type wiring struct {
	cfg     *config.Config
	console cli.Console
	env     source.Env
	lookups *lookups
}

func newWiring(cfg *config.Config, console cli.Console) *wiring {
	var mu sync.Mutex
	return &wiring{cfg, console, source.Env{
		Resolver:     net.DefaultResolver,
		Timeout:      cfg.SourceTimeout,
		AllowPrivate: cfg.AllowPrivate,
		Warn: func(err error) {
			mu.Lock()
			defer mu.Unlock()
			console.Warn(errors.New(phrase.Printable(err.Error())))
		},
	}, newLookups(net.DefaultResolver)}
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
			return nil, cli.Usagef("cannot use the seeds in %s: %w", phrase.URL(location), input.WithoutPath(err))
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

// A setup is the options that deciding needs, with the entries that its blocks came from.
type setup struct {
	// options has no source but the operator's pins.
	options      pipeline.Options
	blockEntries []blockEntry
}

func (w *wiring) setUp(ctx context.Context) (*setup, error) {
	s := &setup{options: settings(w.cfg)}
	o := &s.options
	o.Warn = w.env.Warn
	if err := w.loadRules(o); err != nil {
		return nil, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		s.blockEntries, err = w.blocks(ctx)
		for _, entry := range s.blockEntries {
			o.Blocks, o.UnreadLists = append(o.Blocks, entry.blocks...), append(o.UnreadLists, entry.unread...)
		}
		return err
	})
	group.Go(func() error {
		overrides := w.overrides(ctx)
		if o.Overrides, o.NetworkOverrides = overrides.addresses, overrides.networks; w.hasPins() {
			o.Sources = []pipeline.Source{overrides.pinned}
		}
		return nil
	})
	// A replay downloads nothing: the recording has the countries.
	if w.cfg.Geo != "" && (!w.lookups.replaying || !web.IsURL(w.cfg.Geo)) {
		group.Go(func() (err error) {
			if o.Countries, err = geodb.Load(ctx, w.cfg.Geo, w.cfg.CacheDir, time.Now(), w.env.Warn); err != nil {
				return cli.Usagef("%w", err)
			}
			return nil
		})
	}
	err := group.Wait()
	o.CountriesUnread = w.cfg.Geo != "" && o.Countries == nil
	return s, err
}

func (w *wiring) newClient() (*a2s.Client, error) {
	return a2s.NewClient(a2s.Options{
		Timeout: w.cfg.Timeout, Attempts: w.cfg.Attempts,
		Rate: w.cfg.Rate, HostRate: w.cfg.HostRate, ReadBuffer: w.cfg.SocketBuffer,
	})
}

func settings(cfg *config.Config) pipeline.Options {
	o := pipeline.DefaultOptions()
	o.OnlySeeds, o.AllowPrivate, o.InfoOnly, o.Concurrency = cfg.OnlySeeds, cfg.AllowPrivate, cfg.InfoOnly, cfg.Concurrency
	o.Grace, o.ForgetAfter, o.GuardRatio, o.Force = cfg.Grace, cfg.ForgetAfter, cfg.GuardRatio, cfg.Force
	o.AskAll, o.WitnessMaxAge, o.SeedOrder = cfg.AskAll, cfg.WitnessMaxAge, cfg.Order == policy.OrderSeeds
	o.Fakes.FarmPorts, o.Fakes.CrowdedPorts, o.Fakes.MirrorLag = cfg.Fakes.FarmPorts, cfg.Fakes.CrowdedPorts, cfg.Fakes.MirrorLag
	if !cfg.Fakes.Enabled {
		o.Fakes = nil
	}
	return o
}
