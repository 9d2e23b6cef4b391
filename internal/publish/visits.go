package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/order"
	"github.com/rollcall-list/rollcall/internal/publish/target"
)

const (
	maxTargets     = 20
	defaultTimeout = 10 * time.Minute
)

// A visit is the work on one target, and its outcome.
type visit struct {
	config.Target
	published *storedSnapshot // nil if there is nothing
	plan      *plan
	warnings  []error
	err       error
}

func (v *visit) warn(err error) { v.warnings = append(v.warnings, err) }

// visitsFor checks the configured targets, and drops repeats, which would only race each other.
func visitsFor(cfg *config.Config) ([]*visit, error) {
	if len(cfg.Targets) == 0 {
		return nil, cli.Usagef("there is no target. Give --target %s, or add one to %s:\n\n  targets:\n    - public",
			config.TargetForms, cmp.Or(cfg.Path, config.DefaultPath))
	}
	if len(cfg.Targets) > maxTargets {
		return nil, cli.Usagef("there are %d targets, and the limit is %d", len(cfg.Targets), maxTargets)
	}
	var visits []*visit
	for _, t := range cfg.Targets {
		place, err := t.Place()
		if err != nil {
			return nil, cli.Usagef("target %s: %w", t, err)
		}
		if sameDir(place.Dir, cfg.Out) {
			return nil, cli.Usagef("the target %s is the directory that crawl writes; publish to another one, or let the web server serve this one and run only crawl", t)
		}
		if !slices.ContainsFunc(visits, func(v *visit) bool {
			return samePlace(v.Target, t) && v.Endpoint == t.Endpoint && v.Profile == t.Profile
		}) {
			visits = append(visits, &visit{Target: t})
		}
	}
	return visits, nil
}

// Choose returns the targets for URLs from the command line. One that is also configured keeps its settings.
// publicURLs is empty, or has a public URL for each; an empty one changes nothing.
func Choose(urls, publicURLs []string, configured []config.Target) ([]config.Target, error) {
	if len(publicURLs) > 0 && len(publicURLs) != len(urls) {
		return nil, cli.Usagef(`give one --public-url for each --target, in the same order; "" stands for none`)
	}
	var chosen []config.Target
	for i, url := range urls {
		named := config.Target{URL: url}
		known := order.Filter(configured, func(t config.Target) bool { return samePlace(t, named) })
		if len(known) == 0 {
			known = append(known, named)
		}
		for _, t := range known {
			if len(publicURLs) > 0 && publicURLs[i] != "" {
				if err := t.SetPublicURL(publicURLs[i]); err != nil {
					return nil, cli.Usagef("--public-url %w", err)
				}
			}
			chosen = append(chosen, t)
		}
	}
	return chosen, nil
}

func samePlace(a, b config.Target) bool {
	placeA, errA := a.Place()
	placeB, errB := b.Place()
	return errA == nil && errB == nil && (placeA == placeB || sameDir(placeA.Dir, placeB.Dir))
}

func sameDir(a, b string) bool {
	if a == "" || b == "" {
		return false
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB)
	}
	a, errA = filepath.Abs(a)
	b, errB = filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}

// visitAll reads what each target has published and then does work there. It serves all at once, so that one which
// hangs holds up no other. It leaves each outcome in its visit, and prints the warnings.
func visitAll(ctx context.Context, visits []*visit, console cli.Console, work func(context.Context, *visit, target.Store) error) {
	var group sync.WaitGroup
	for _, v := range visits {
		group.Go(func() {
			timeout := cmp.Or(v.Timeout, defaultTimeout)
			ctx, cancel := context.WithTimeout(ctx, timeout)
			defer cancel()
			v.err = v.run(ctx, work)
			if v.err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
				v.err = fmt.Errorf("gave up after %v; check the network, or raise the target's timeout", timeout)
			}
		})
	}
	group.Wait()
	for _, v := range visits {
		for _, warning := range v.warnings {
			console.Warn(fmt.Errorf("%s: %w", v, warning))
		}
	}
}

func (v *visit) run(ctx context.Context, work func(context.Context, *visit, target.Store) error) error {
	store, err := target.Open(ctx, v.Target, v.warn)
	if err != nil {
		return err
	}
	defer store.Close()
	if v.published, err = readPublished(ctx, store); err != nil {
		return err
	}
	return work(ctx, v, store)
}

// failure reports every target's error. It is a refusal only if all of them are: a script that tolerates exit status 3
// must not miss a target that is broken.
func failure(visits []*visit) error {
	var lines []string
	refused := true
	for _, v := range visits {
		if v.err != nil {
			lines = append(lines, fmt.Sprintf("%s: %v", v, v.err))
			refused = refused && cli.Status(v.err) == cli.StatusRefused
		}
	}
	if len(lines) == 0 {
		return nil
	}
	if len(visits) > 1 {
		lines = slices.Insert(lines, 0, fmt.Sprintf("%d of %d targets failed:", len(lines), len(visits)))
	}
	message := strings.Join(lines, "\n  ")
	if refused {
		return cli.Refusef("%s", message)
	}
	return errors.New(message)
}
