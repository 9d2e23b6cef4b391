package crawl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/input"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/source"
	"github.com/rollcall-list/rollcall/internal/web"
	"github.com/rollcall-list/rollcall/pipeline"
)

// A blockEntry is one entry under block:, with the blocks that it stands for today.
type blockEntry struct {
	config.Block
	blocks []pipeline.Block
	// unread names its lists and hosts that could not be read.
	unread []string
}

// blocks reads the files that the entries under block: name, and then looks up their URLs and host names.
func (w *wiring) blocks(ctx context.Context) ([]blockEntry, error) {
	type lookup struct {
		entry *blockEntry
		name  string
		fetch func() ([]pipeline.Block, error)
	}
	var (
		entries = make([]blockEntry, len(w.cfg.Block))
		pending []lookup
		env     = w.env
		// listsNamed counts the remote lists by their published names.
		listsNamed = map[string]int{}
	)
	env.Resolver = w.lookups
	for i, written := range w.cfg.Block {
		var (
			entry = &entries[i]
			hosts []source.HostBlock
			err   error
		)
		switch entry.Block = written; {
		case web.IsURL(written.List):
			name := phrase.URL(written.List)
			listsNamed[name]++
			place := listsNamed[name]
			pending = append(pending, lookup{entry, name, func() ([]pipeline.Block, error) {
				return w.lookups.blockList(name, place, func() ([]pipeline.Block, error) {
					blocks, err := env.FetchBlocks(ctx, written.List, written.Reason)
					for i := range blocks {
						blocks[i].List, blocks[i].Remote = name, true
					}
					return blocks, err
				})
			}})
		case written.List != "":
			entry.blocks, hosts, err = env.ReadBlocks(written.List, written.Reason)
			if errors.Is(err, source.ErrBadLines) {
				w.env.Warn(fmt.Errorf("block %s: %w", phrase.Source(written.List), err))
			} else if err != nil {
				return nil, cli.Usagef("cannot use the block list %s: %w", phrase.Source(written.List), input.WithoutPath(err))
			}
		case written.Address != "":
			// The configuration has checked it.
			if r, _ := address.ParseRange(written.Address); r.Host != "" {
				hosts = []source.HostBlock{{Address: r.Address, Reason: written.Reason}}
			} else {
				entry.blocks = []pipeline.Block{source.AddressBlock(r, written.Reason)}
			}
		default:
			entry.blocks = []pipeline.Block{{Name: written.Name, Description: written.Description, Cvar: written.Cvar, Reason: written.Reason}}
		}
		for _, host := range hosts {
			pending = append(pending, lookup{entry, host.Address.Host, func() ([]pipeline.Block, error) {
				blocks, err := env.ResolveBlock(ctx, host)
				for i := range blocks {
					blocks[i].List = host.Address.Host
				}
				return blocks, err
			}})
		}
	}

	found, errs := source.InParallel(pending, func(l lookup) ([]pipeline.Block, error) { return l.fetch() })
	for i, l := range pending {
		l.entry.blocks = append(l.entry.blocks, found[i]...)
		if errs[i] != nil && ctx.Err() == nil {
			l.entry.unread = append(l.entry.unread, l.name)
			w.env.Warn(fmt.Errorf("block %s: %w; what it blocked last time stays blocked", l.name, errs[i]))
		}
	}
	return entries, nil
}

func (w *wiring) hasPins() bool {
	return slices.ContainsFunc(w.cfg.Servers, func(s config.Server) bool { return s.Pin })
}

// overrides are the entries under servers:, by what they apply to.
type overrides struct {
	addresses map[netip.AddrPort]pipeline.Override
	networks  map[netip.Prefix]pipeline.Override
	pinned    pins
}

func (w *wiring) overrides(ctx context.Context) overrides {
	// The configuration has checked them.
	rangeOf := func(s config.Server) address.Range { r, _ := address.ParseRange(s.Address); return r }
	resolved, errs := source.InParallel(w.cfg.Servers, func(s config.Server) ([]netip.AddrPort, error) {
		if r := rangeOf(s); !r.Prefix.IsValid() {
			return source.Resolve(ctx, w.lookups, r.Address, address.GamePort)
		}
		return nil, nil
	})
	o := overrides{addresses: map[netip.AddrPort]pipeline.Override{}, networks: map[netip.Prefix]pipeline.Override{}}
	for i, entry := range w.cfg.Servers {
		if entry.Pin {
			o.pinned.addresses, o.pinned.err = append(o.pinned.addresses, resolved[i]...), cmp.Or(o.pinned.err, errs[i])
		} else if errs[i] != nil {
			w.env.Warn(fmt.Errorf("the entry for %s does not apply today: %w", entry.Address, errs[i]))
		}
		if network := rangeOf(entry).Prefix; network.IsValid() {
			o.networks[network] = withEntry(o.networks[network], entry)
		}
		for _, a := range resolved[i] {
			o.addresses[a] = withEntry(o.addresses[a], entry)
		}
	}
	return o
}

func withEntry(earlier pipeline.Override, entry config.Server) pipeline.Override {
	return pipeline.Override{
		Pin:      entry.Pin || earlier.Pin,
		Exempt:   entry.Exempt || earlier.Exempt,
		Country:  cmp.Or(strings.ToUpper(entry.Country), earlier.Country),
		GameMode: cmp.Or(entry.GameMode, earlier.GameMode),
	}
}

// pins is the source that names the pinned servers.
type pins struct {
	addresses []netip.AddrPort
	err       error
}

func (pins) Name() string { return "pinned" }

func (p pins) Fetch(context.Context) (pipeline.Harvest, error) {
	return pipeline.Harvest{Addresses: p.addresses, Origin: pipeline.OriginOperator}, p.err
}
