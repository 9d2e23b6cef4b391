package crawl

import (
	"context"
	"errors"
	"fmt"
	"sync"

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

// loadBlocks reads the files that the entries under block: name, and then fetches their URLs and host names.
func (w *wiring) loadBlocks(ctx context.Context) error {
	var (
		entries = w.cfg.Block
		lists   = make([]pipeline.BlockList, len(entries))
		hosts   = make([][]source.HostBlock, len(entries))
		names   = phrase.Names{}
		fetches sync.WaitGroup
		err     error
	)
	for i, written := range entries {
		if written.Until.Ended(w.now) {
			continue
		}
		if lists[i], hosts[i], err = w.readBlocks(written, fmt.Sprint("entry ", i+1)); err != nil {
			return err
		}
		lists[i].Name = names.Next(lists[i].Name)
		w.blockEntries = append(w.blockEntries, report.BlockEntry{
			Label: labelOf(written, lists[i]), Remote: lists[i].Kind == pipeline.RemoteList, List: lists[i].Name,
		})
	}
	for i, written := range entries {
		if list := &lists[i]; list.Kind == pipeline.RemoteList {
			fetches.Go(func() {
				list.Blocks, list.Err = w.lookups.blockList(list.Name, written.List, func() ([]pipeline.Block, error) {
					return w.env.FetchBlocks(ctx, written.List, written.Reason)
				})
			})
		}
	}
	resolved, faults := w.env.ResolveBlocks(ctx, hosts)
	fetches.Wait()
	for i := range lists {
		lists[i].Blocks, lists[i].Fault = append(lists[i].Blocks, resolved[i]...), faults[i]
	}
	w.options.BlockLists = lists
	return ctx.Err()
}

// readBlocks returns what one entry blocks without the network, and the host names that it blocks.
func (w *wiring) readBlocks(written config.Block, entryName string) (pipeline.BlockList, []source.HostBlock, error) {
	block := pipeline.Block{
		Name: written.Name, Description: written.Description, Cvar: written.Cvar, Reason: written.Reason,
	}
	switch name := phrase.Source(written.List); {
	case web.IsURL(written.List):
		return pipeline.BlockList{Name: name, Kind: pipeline.RemoteList}, nil, nil
	case written.List != "":
		blocks, hosts, err := w.env.ReadBlocks(written.List, written.Reason)
		if err != nil && !errors.Is(err, source.ErrBadLines) {
			err = cli.Usagef("cannot use the block list %s: %w", name, input.WithoutPath(err))
			return pipeline.BlockList{}, nil, err
		}
		return pipeline.BlockList{Name: name, Kind: pipeline.OwnList, Blocks: blocks, Err: err}, hosts, nil
	case written.Address != "":
		// The configuration has checked it.
		r, _ := address.ParseRange(written.Address)
		if r.Host != "" {
			host := source.HostBlock{Address: r.Address, Reason: written.Reason, Place: "in it"}
			return pipeline.BlockList{Name: entryName, Kind: pipeline.OwnList}, []source.HostBlock{host}, nil
		}
		block = source.AddressBlock(r, written.Reason)
	}
	return pipeline.BlockList{Name: entryName, Blocks: []pipeline.Block{block}}, nil, nil
}

// labelOf returns an entry for the summary, which is public.
func labelOf(written config.Block, list pipeline.BlockList) string {
	switch {
	case written.List != "":
		return "list " + phrase.Source(written.List)
	case list.Kind == pipeline.OwnList:
		return list.Name + ", a host name"
	case written.Name != "":
		return fmt.Sprintf("name %q", written.Name)
	case written.Description != "":
		return fmt.Sprintf("description %q", written.Description)
	case written.Cvar != "":
		return fmt.Sprintf("cvar %q", written.Cvar)
	}
	return written.Address
}
