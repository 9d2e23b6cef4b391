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
	"github.com/rollcall-list/rollcall/internal/report"
	"github.com/rollcall-list/rollcall/internal/source"
	"github.com/rollcall-list/rollcall/internal/web"
	"github.com/rollcall-list/rollcall/pipeline"
	"github.com/rollcall-list/rollcall/snapshot"
)

// wiring turns settings into the pipeline's inputs. A fault in a setting, or in a file that one names, is a usage
// error.
type wiring struct {
	cfg     *config.Config
	console cli.Console
	env     source.Env
	lookups *lookups
	// now decides which entries have ended. In a replay it is the time of the recorded crawl.
	now time.Time

	// setUp fills in the rest. options has no source but the operator's pins and top places.
	options      pipeline.Options
	blockEntries []report.BlockEntry
}

func newWiring(cfg *config.Config, console cli.Console) *wiring {
	var mu sync.Mutex

	lookups := newLookups()
	env := source.Env{
		Resolver:     net.DefaultResolver,
		Hosts:        &source.HostBook{Resolver: lookups, AllowPrivate: cfg.AllowPrivate},
		Timeout:      cfg.SourceTimeout,
		AllowPrivate: cfg.AllowPrivate,
		Warn: func(err error) {
			mu.Lock()
			defer mu.Unlock()
			console.Warn(errors.New(phrase.Printable(err.Error())))
		},
	}
	return &wiring{cfg: cfg, console: console, env: env, lookups: lookups, now: time.Now()}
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
			return nil, cli.Usagef("cannot use the seeds in %s: %w", phrase.Source(location), input.WithoutPath(err))
		}
		sources = append(sources, seeds)
	}
	for _, master := range w.cfg.Masters {
		sources = append(sources, w.env.Master(master, w.cfg.MasterFilter))
	}
	if issues := w.cfg.Issues; issues != nil {
		sources = append(sources, w.env.Issues(source.Issues{
			API: os.Getenv("GITHUB_API_URL"), Token: os.Getenv("GITHUB_TOKEN"),
			Repository: issues.Name(), Label: issues.Label,
		}))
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
		return w.env.ReadSeeds("standard input", location, w.console.Stdin)
	}
	f, err := os.Open(location)
	a, notAddress := address.Parse(filepath.Base(location))
	if err != nil && notAddress == nil && (a.IP.IsValid() || a.Port != 0) {
		return nil, errors.New("seeds are files and URLs; put this address into a file, or give it as an argument")
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return w.env.ReadSeeds(filepath.Base(location), location, f)
}

// setUp loads all that deciding needs. The last snapshot may be nil.
func (w *wiring) setUp(ctx context.Context, previous *snapshot.Snapshot) error {
	w.options = pipeline.DefaultOptions()
	o := &w.options
	o.Policy, o.Previous, o.Warn, o.Fakes = w.cfg.Policy, previous, w.env.Warn, nil
	if w.cfg.Fakes.Enabled {
		o.Fakes = &w.cfg.Fakes.Thresholds
	}
	if previous != nil {
		w.env.Hosts.Last = previous.Hosts
	}
	if err := w.loadRules(o); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return w.loadBlocks(ctx) })
	group.Go(func() error {
		w.loadOverrides(ctx)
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
	return err
}

func (w *wiring) newClient() (*a2s.Client, error) {
	return a2s.NewClient(a2s.Options{
		Timeout: w.cfg.Timeout, Attempts: w.cfg.Attempts,
		Rate: w.cfg.Rate, HostRate: w.cfg.HostRate, ReadBuffer: w.cfg.SocketBuffer,
	})
}
