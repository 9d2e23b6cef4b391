package publish

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/publish/target"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A plan is what would make one target hold an output.
type plan struct {
	write     []outdir.File
	remove    []string
	unchanged []string
	// foreign names the files that would be overwritten, and that we have never published.
	foreign       []string
	erasesCommits bool
}

func makePlan(ctx context.Context, store target.Store, files []outdir.File, published storedSnapshot) (*plan, error) {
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

	recorded, first := map[string]bool{}, published.snapshot == nil && published.status == nil
	for _, record := range cmp.Or(published.snapshot, &snapshot.Snapshot{}).Files {
		recorded[record.Name] = true
		if _, kept := states[record.Name]; !kept {
			p.remove = append(p.remove, record.Name)
		}
	}
	marked := slices.ContainsFunc(p.unchanged, outdir.IsMark)
	for _, file := range p.write {
		// People write these two by hand, and ours are the same in every crawl.
		handMade := file.Name == outdir.PageName && first || file.Name == outdir.VDFName && !recorded[file.Name]
		if file.Name == outdir.DetailsName && !recorded[file.Name] && states[file.Name] == target.Different && !first {
			// A list that is older than this file may have somebody else's, or that of an interrupted run.
			stored, err := store.Read(ctx, file.Name)
			if err != nil {
				return nil, err
			}
			handMade = !bytes.HasPrefix(stored, []byte(`{"generated_at":`))
		}
		if states[file.Name] == target.Different && (handMade || first && !marked) {
			p.foreign = append(p.foreign, file.Name)
		}
	}
	p.erasesCommits = first && target.ErasesHistory(store)
	return p, nil
}

// trespass objects if the plan would destroy somebody's files.
func (p *plan) trespass() *objection {
	switch {
	case p.erasesCommits:
		return objectWithRemedy(
			"the branch has commits that Rollcall did not make, and publishing would erase their history",
			"name a branch for the list alone after a #")
	case len(p.foreign) > 0:
		return objectWithRemedy(
			"it already holds "+strings.Join(p.foreign, " and ")+", which Rollcall did not publish",
			"choose a directory, prefix or branch for the list alone")
	}
	return nil
}

// steps lists the plan in the order in which it is applied, and then what it skips.
func (p *plan) steps() []string {
	var steps, removals []string
	for _, file := range p.write {
		steps = append(steps, fmt.Sprintf("write   %s (%d bytes)", file.Name, len(file.Data)))
	}
	for _, name := range p.remove {
		removals = append(removals, "remove  "+name)
	}
	steps = slices.Insert(steps, max(len(steps)-1, 0), removals...)
	for _, name := range p.unchanged {
		steps = append(steps, "skip    "+name+" (unchanged)")
	}
	return steps
}
