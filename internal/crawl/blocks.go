package crawl

import (
	"context"
	"errors"
	"fmt"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/input"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/report"
	"github.com/rollcall-list/rollcall/internal/source"
	"github.com/rollcall-list/rollcall/internal/web"
	"github.com/rollcall-list/rollcall/pipeline"
)

// A pendingList is a block list whose blocks may still have to be fetched.
type pendingList struct {
	pipeline.BlockList
	// fetch is nil if the list is complete. It is given the list's final name.
	fetch func(name string) ([]pipeline.Block, error)
}

// loadBlocks reads the files that the entries under block: name, and then fetches their URLs and host names.
func (w *wiring) loadBlocks(ctx context.Context) error {
	var all []pendingList
	names := phrase.Names{}
	for i, written := range w.cfg.Block {
		lists, err := w.listsOf(ctx, written, fmt.Sprint("entry ", i+1))
		if err != nil {
			return err
		}
		entry := report.BlockEntry{Label: labelOf(written), Remote: web.IsURL(written.List)}
		for _, list := range lists {
			list.Name = names.Next(list.Name)
			all, entry.Lists = append(all, list), append(entry.Lists, list.Name)
		}
		w.blockEntries = append(w.blockEntries, entry)
	}
	w.options.BlockLists, _ = source.InParallel(all, func(list pendingList) (pipeline.BlockList, error) {
		if list.fetch != nil {
			list.Blocks, list.Err = list.fetch(list.Name)
		}
		return list.BlockList, nil
	})
	return ctx.Err()
}

// listsOf returns the lists that one entry stands for. Each host name is a list, because each can fail by itself.
func (w *wiring) listsOf(ctx context.Context, written config.Block, entryName string) ([]pendingList, error) {
	env := w.env
	env.Resolver = w.lookups
	ofHost := func(host source.HostBlock) pendingList {
		return pendingList{
			pipeline.BlockList{Name: host.Address.Host, Kind: pipeline.OwnList},
			func(string) ([]pipeline.Block, error) { return env.ResolveBlock(ctx, host) },
		}
	}
	ofEntry := func(block pipeline.Block) []pendingList {
		return []pendingList{{BlockList: pipeline.BlockList{Name: entryName, Blocks: []pipeline.Block{block}}}}
	}
	name := phrase.Source(written.List)
	switch {
	case web.IsURL(written.List):
		download := func() ([]pipeline.Block, error) { return env.FetchBlocks(ctx, written.List, written.Reason) }
		return []pendingList{{
			pipeline.BlockList{Name: name, Kind: pipeline.RemoteList},
			func(name string) ([]pipeline.Block, error) { return w.lookups.blockList(name, written.List, download) },
		}}, nil
	case written.List != "":
		blocks, hosts, err := env.ReadBlocks(written.List, written.Reason)
		if err != nil && !errors.Is(err, source.ErrBadLines) {
			return nil, cli.Usagef("cannot use the block list %s: %w", name, input.WithoutPath(err))
		}
		file := pipeline.BlockList{Name: name, Kind: pipeline.OwnList, Blocks: blocks, Err: err}
		lists := []pendingList{{BlockList: file}}
		for _, host := range hosts {
			lists = append(lists, ofHost(host))
		}
		return lists, nil
	case written.Address != "":
		// The configuration has checked it.
		r, _ := address.ParseRange(written.Address)
		if r.Host != "" {
			return []pendingList{ofHost(source.HostBlock{Address: r.Address, Reason: written.Reason})}, nil
		}
		return ofEntry(source.AddressBlock(r, written.Reason)), nil
	}
	return ofEntry(pipeline.Block{
		Name: written.Name, Description: written.Description, Cvar: written.Cvar, Reason: written.Reason,
	}), nil
}

// labelOf returns an entry for the summary, which is public.
func labelOf(written config.Block) string {
	switch {
	case written.List != "":
		return "list " + phrase.Source(written.List)
	case written.Name != "":
		return fmt.Sprintf("name %q", written.Name)
	case written.Description != "":
		return fmt.Sprintf("description %q", written.Description)
	case written.Cvar != "":
		return fmt.Sprintf("cvar %q", written.Cvar)
	}
	return written.Address
}
