package target

import (
	"bytes"
	"context"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/outdir"
)

const (
	// noJekyll makes Pages serve the files as they are.
	noJekyll = ".nojekyll"

	fetchedRef = "refs/rollcall/fetched"
	newRef     = "refs/rollcall/new"
)

// A branch is a target in a git remote. A change is one parentless commit, pushed with a lease: all or nothing.
type branch struct {
	repo   *scratch
	ref    string
	commit string            // what the remote had; "" if it has no such branch
	blobs  map[string]string // that commit's object for each name
	// hasHistory is set if that commit has a parent, which none of ours has.
	hasHistory bool
}

func openBranch(ctx context.Context, place config.Place) (Store, error) {
	repo, err := newScratch(ctx, place.Remote)
	if err != nil {
		return nil, err
	}
	b := &branch{repo: repo, ref: "refs/heads/" + place.Branch, blobs: map[string]string{}}
	if err := b.fetch(ctx); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

func (b *branch) fetch(ctx context.Context) error {
	tip, defaultRef, err := b.look(ctx)
	if err != nil {
		return err
	}
	if tip == "" && defaultRef == "" {
		defaultRef = b.unbornDefault(ctx)
	}
	if defaultRef == b.ref {
		return cli.Refusef("%s is the remote's default branch, and publishing would erase its history; "+
			"--force does not change that: name another branch after a #", strings.TrimPrefix(b.ref, "refs/heads/"))
	}
	if tip == "" {
		return nil
	}
	refspec := "+" + b.ref + ":" + fetchedRef
	_, err = b.repo.git(ctx, nil, "fetch", "--quiet", "--no-tags", "--depth=1", "--", b.repo.url, refspec)
	if err != nil {
		return fmt.Errorf("cannot fetch the branch: %w", err)
	}
	if b.commit, err = b.resolve(ctx, fetchedRef); err != nil {
		return err
	}
	commit, err := b.repo.git(ctx, nil, "cat-file", "commit", b.commit)
	if err != nil {
		return err
	}
	header, _, _ := bytes.Cut(commit, []byte("\n\n"))
	b.hasHistory = bytes.Contains(header, []byte("\nparent "))
	tree, err := b.repo.git(ctx, nil, "ls-tree", "-r", "-z", "--full-tree", b.commit)
	for entry := range strings.SplitSeq(string(tree), "\x00") {
		if about, name, ok := strings.Cut(entry, "\t"); ok {
			b.blobs[name] = about[strings.LastIndexByte(about, ' ')+1:]
		}
	}
	return err
}

// look asks the remote for the branch's commit and for its default branch.
func (b *branch) look(ctx context.Context) (tip, defaultRef string, err error) {
	refs, err := b.repo.git(ctx, nil, "ls-remote", "--symref", "--", b.repo.url, "HEAD", b.ref)
	if err != nil {
		return "", "", fmt.Errorf("cannot reach the remote; check its address and git's credentials for it: %w", err)
	}
	for line := range strings.Lines(string(refs)) {
		value, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if pointsTo, symbolic := strings.CutPrefix(value, "ref: "); symbolic && name == "HEAD" {
			defaultRef = pointsTo
		} else if name == b.ref {
			tip = value
		}
	}
	return tip, defaultRef, nil
}

// unbornDefault returns a default branch that has no commit yet, or "". Only a clone is told its name.
func (b *branch) unbornDefault(ctx context.Context) string {
	clone := filepath.Join(b.repo.temp.Path, "clone")
	_, _ = b.repo.run(ctx, nil, "-c", "init.defaultBranch=rollcall/unknown",
		"clone", "--quiet", "--bare", "--template=", "--no-local", "--depth=1", "--", b.repo.url, clone)
	head, _ := b.repo.run(ctx, nil, "--git-dir", clone, "symbolic-ref", "HEAD")
	return strings.TrimSpace(string(head))
}

func (b *branch) resolve(ctx context.Context, revision string) (string, error) {
	id, err := b.repo.git(ctx, nil, "rev-parse", "--verify", revision)
	return strings.TrimSpace(string(id)), err
}

func (b *branch) Snapshot(ctx context.Context, _ []byte) ([]byte, error) {
	return b.Read(ctx, outdir.SnapshotName)
}

func (b *branch) Read(ctx context.Context, name string) ([]byte, error) {
	blob, ok := b.blobs[name]
	if !ok {
		return nil, ErrAbsent
	}
	return b.repo.git(ctx, nil, "cat-file", "blob", blob)
}

func (b *branch) Compare(_ context.Context, files []outdir.File) (map[string]State, error) {
	states := map[string]State{}
	for _, file := range files {
		switch blob, ok := b.blobs[file.Name]; {
		case !ok:
			states[file.Name] = Missing
		case blob == blobID(file.Data), file.Name == noJekyll:
			states[file.Name] = Same
		default:
			states[file.Name] = Different
		}
	}
	return states, nil
}

func blobID(data []byte) string {
	hash := sha1.New()
	fmt.Fprintf(hash, "blob %d\x00", len(data))
	hash.Write(data)
	return hex.EncodeToString(hash.Sum(nil))
}

func (b *branch) Apply(ctx context.Context, files []outdir.File, stale []string) error {
	if len(files) == 0 {
		return nil
	}
	commit, err := b.write(ctx, files, stale)
	if err != nil {
		return fmt.Errorf("cannot make the commit: %w", err)
	}
	_, err = b.repo.git(ctx, nil, "push", "--quiet", "--no-verify", "--no-signed", "--no-follow-tags",
		"--recurse-submodules=no", "--force-with-lease="+b.ref+":"+b.commit, "--", b.repo.url, commit+":"+b.ref)
	if err == nil {
		return nil
	}
	// Where the branch stands now says more than git's wording, and a push can land although its answer is lost.
	switch tip, _, lookErr := b.look(ctx); {
	case lookErr == nil && tip == commit:
		return nil
	case lookErr == nil && tip != b.commit:
		return ErrConflict
	}
	return fmt.Errorf("cannot push; the credentials must allow writing (contents: write in a workflow), "+
		"and the branch forced pushes: %w", err)
}

// write makes the commit with fast-import, which needs no identity and no index, and applies no filter or line ending.
func (b *branch) write(ctx context.Context, files []outdir.File, stale []string) (string, error) {
	const message = "Publish the server list\n"
	quoted := func(name string) string { return `"` + strings.ReplaceAll(name, `"`, `\"`) + `"` }

	var stream bytes.Buffer
	fmt.Fprintf(&stream, "commit %s\ncommitter Rollcall <rollcall@invalid> %d +0000\ndata %d\n%s",
		newRef, time.Now().Unix(), len(message), message)
	if b.commit != "" {
		tree, err := b.resolve(ctx, b.commit+"^{tree}")
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&stream, "M 040000 %s \"\"\n", tree)
	}
	for _, name := range stale {
		// For a directory's name, D would take all that is in it.
		if _, isFile := b.blobs[name]; isFile {
			fmt.Fprintf(&stream, "D %s\n", quoted(name))
		}
	}
	for _, file := range files {
		fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s\n", quoted(file.Name), len(file.Data), file.Data)
	}
	if _, err := b.repo.git(ctx, &stream, "-c", "core.ignoreCase=false", "fast-import", "--quiet"); err != nil {
		return "", err
	}
	return b.resolve(ctx, newRef)
}

func (b *branch) Close() { b.repo.temp.Remove() }
