package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/publish/target"
)

// A plan is what would make one target hold an edition.
type plan struct {
	write     []outdir.File
	remove    []string
	unchanged []string
	// foreign names the files that would be overwritten in a place where we have never published.
	foreign       []string
	erasesHistory bool
}

// readPublished returns nil, nil only if the store says that nothing is published.
func readPublished(ctx context.Context, store target.Store) (*storedSnapshot, error) {
	raw, err := store.Snapshot(ctx)
	if errors.Is(err, target.ErrAbsent) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return parseStored(raw), nil
}

func makePlan(ctx context.Context, store target.Store, files []outdir.File, published *storedSnapshot) (*plan, error) {
	states, err := store.Compare(ctx, files)
	if err != nil {
		return nil, err
	}
	p := &plan{}
	for _, file := range files {
		if states[file.Name] == target.Same {
			p.unchanged = append(p.unchanged, file.Name)
		} else {
			p.write = append(p.write, file)
		}
	}

	switch {
	case published != nil && published.snapshot != nil:
		for _, record := range recorded(published.snapshot) {
			if _, kept := states[record.Name]; !kept {
				p.remove = append(p.remove, record.Name)
			}
		}
	case published == nil:
		// A first publish that was interrupted has left servers.txt, and no index.html but the one that every crawl writes.
		for _, file := range p.write {
			if states[file.Name] == target.Different && (states[outdir.TextName] == target.Missing || file.Name == outdir.PageName) {
				p.foreign = append(p.foreign, file.Name)
			}
		}
		p.erasesHistory = target.ErasesHistory(store)
	}
	return p, nil
}

// trespass returns why the plan would destroy somebody's files, or nil.
func (p *plan) trespass() *objection {
	if p.erasesHistory {
		return &objection{"the branch has commits that Rollcall did not make, and publishing would erase their history", "name a branch for the list alone after a #"}
	}
	if len(p.foreign) == 0 {
		return nil
	}
	return &objection{"it already holds " + strings.Join(p.foreign, " and ") + ", which Rollcall did not publish", "choose a directory, prefix or branch for the list alone"}
}

// steps lists the plan in the order in which it is applied.
func (p *plan) steps() []string {
	var steps, removals []string
	for _, file := range p.write {
		steps = append(steps, fmt.Sprintf("write   %s (%d bytes)", file.Name, len(file.Data)))
	}
	for _, name := range p.remove {
		removals = append(removals, "remove  "+name)
	}
	return slices.Insert(steps, max(len(steps)-1, 0), removals...)
}
