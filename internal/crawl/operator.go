package crawl

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/input"
	"github.com/rollcall-list/rollcall/internal/redact"
	"github.com/rollcall-list/rollcall/internal/source"
	"github.com/rollcall-list/rollcall/internal/web"
	"github.com/rollcall-list/rollcall/pipeline"
)

// blocks returns the operator's blocks, and the names of the lists and hosts that could not be read today.
func (w *wiring) blocks(ctx context.Context) (blocks []pipeline.Block, unread []string, err error) {
	type lookup struct {
		name  string
		fetch func() ([]pipeline.Block, error)
	}
	var (
		lookups []lookup
		hosts   []source.HostBlock
	)
	for _, entry := range w.cfg.Block {
		switch {
		case entry.Name != "":
			blocks = append(blocks, pipeline.Block{Name: entry.Name, Reason: entry.Reason})
		case web.IsURL(entry.List):
			lookups = append(lookups, lookup{redact.URL(entry.List), func() ([]pipeline.Block, error) {
				return w.env.FetchBlocks(ctx, entry.List, entry.Reason)
			}})
		case entry.List != "":
			listed, named, err := w.env.ReadBlocks(entry.List, entry.Reason)
			if err != nil {
				return nil, nil, cli.Usagef("cannot use the block list %s: %w", entry.List, input.WithoutPath(err))
			}
			blocks, hosts = append(blocks, listed...), append(hosts, named...)
		default:
			// The configuration has checked it.
			if r, _ := address.ParseRange(entry.Address); r.Host != "" {
				hosts = append(hosts, source.HostBlock{Address: r.Address, Reason: entry.Reason})
			} else {
				blocks = append(blocks, source.AddressBlock(r, entry.Reason))
			}
		}
	}
	for _, host := range hosts {
		lookups = append(lookups, lookup{host.Address.Host, func() ([]pipeline.Block, error) { return w.env.ResolveBlock(ctx, host) }})
	}

	found, errs := source.InParallel(lookups, func(l lookup) ([]pipeline.Block, error) { return l.fetch() })
	for i, l := range lookups {
		blocks = append(blocks, found[i]...)
		if errs[i] != nil && ctx.Err() == nil {
			unread = append(unread, l.name)
			w.env.Warn(fmt.Errorf("block %s: %w; what it blocked last time stays blocked", l.name, errs[i]))
		}
	}
	return blocks, unread, nil
}

func (w *wiring) hasPins() bool {
	return slices.ContainsFunc(w.cfg.Servers, func(s config.Server) bool { return s.Pin })
}

// overrides returns the per-server entries, and a source that names the pinned ones if there are any.
func (w *wiring) overrides(ctx context.Context) (map[netip.AddrPort]pipeline.Override, []pipeline.Source) {
	resolved, errs := source.InParallel(w.cfg.Servers, func(s config.Server) ([]netip.AddrPort, error) {
		// The configuration has checked it.
		parsed, _ := address.Parse(s.Address)
		return parsed.Resolve(ctx, w.env.Resolver, address.GamePort)
	})
	var (
		overrides = map[netip.AddrPort]pipeline.Override{}
		pinned    pins
	)
	for i, entry := range w.cfg.Servers {
		if entry.Pin {
			pinned.addresses, pinned.err = append(pinned.addresses, resolved[i]...), cmp.Or(pinned.err, errs[i])
		} else if errs[i] != nil {
			w.env.Warn(fmt.Errorf("the entry for %s does not apply today: %w", entry.Address, errs[i]))
		}
		for _, a := range resolved[i] {
			earlier := overrides[a]
			overrides[a] = pipeline.Override{
				Pin:      entry.Pin || earlier.Pin,
				Exempt:   entry.Exempt || earlier.Exempt,
				Country:  cmp.Or(strings.ToUpper(entry.Country), earlier.Country),
				GameMode: cmp.Or(entry.GameMode, earlier.GameMode),
			}
		}
	}
	if !w.hasPins() {
		return overrides, nil
	}
	return overrides, []pipeline.Source{pinned}
}

type pins struct {
	addresses []netip.AddrPort
	err       error
}

func (pins) Name() string { return "pinned" }

func (p pins) Fetch(context.Context) (pipeline.Harvest, error) {
	return pipeline.Harvest{Addresses: p.addresses, Origin: pipeline.OriginOperator}, p.err
}
