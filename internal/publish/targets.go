package publish

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
)

const maxTargets = 20

// distinctTargets checks the configured targets, and drops repeats, which would only race each other.
func distinctTargets(cfg *config.Config) (targets []config.Target, err error) {
	if len(cfg.Targets) == 0 {
		return nil, cli.Usagef("there is no target. Give --target %s, or add one to %s:\n\n  targets:\n    - public",
			config.TargetForms, cmp.Or(cfg.Path, config.DefaultPath))
	}
	if len(cfg.Targets) > maxTargets {
		return nil, cli.Usagef("there are %d targets, and the limit is %d", len(cfg.Targets), maxTargets)
	}
	for _, t := range cfg.Targets {
		place, err := t.Place()
		if err != nil {
			return nil, cli.Usagef("target %s: %w", t, err)
		}
		if sameDir(place.Dir, cfg.Out) {
			return nil, cli.Usagef("the target %s is the directory that crawl writes; "+
				"publish to another one, or let the web server serve this one and run only crawl", t)
		}
		repeats := func(other config.Target) bool {
			return samePlace(other, t) && other.Endpoint == t.Endpoint && other.Profile == t.Profile
		}
		if !slices.ContainsFunc(targets, repeats) {
			targets = append(targets, t)
		}
	}
	return targets, nil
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
		known := slices.DeleteFunc(slices.Clone(configured), func(t config.Target) bool { return !samePlace(t, named) })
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
