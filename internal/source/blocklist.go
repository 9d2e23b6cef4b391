package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"slices"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/defaults"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/web"
	"github.com/rollcall-list/rollcall/pipeline"
)

const (
	maxBlocks = 250_000
	// maxPatterns is lower, because each pattern is tried on each server.
	maxPatterns = 1000
)

// ErrBadLines is wrapped when a block list was read to its end, but some of its lines were not understood.
// The entries that were understood come with it.
var ErrBadLines = errors.New("it has unreadable lines")

// ReadBlocks reads the operator's own block list. A line's own words are its reason, or else the one given.
// Host names are returned apart, for the caller to look up.
func (e Env) ReadBlocks(path, reason string) ([]pipeline.Block, []HostBlock, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	list := blockList{model: pipeline.Block{Reason: reason}, bad: complaints{input: path}}
	err = list.read(f)
	list.bad.warnOfAll(e.Warn)
	return list.blocks, list.hosts, err
}

// FetchBlocks reads a block list on the web. With an error it returns what it did get.
func (e Env) FetchBlocks(ctx context.Context, url, reason string) ([]pipeline.Block, error) {
	name := phrase.URL(url)
	list := blockList{model: pipeline.Block{Reason: reason, List: name, Remote: true}, bad: complaints{input: name, discreet: true}}
	err := e.within(ctx, defaults.ListTimeout, func(ctx context.Context) error {
		_, err := e.download(ctx, web.Request{URL: url}, list.read)
		return err
	})
	if err == nil {
		list.bad.warnOfAll(e.Warn)
	}
	return list.blocks, err
}

// A HostBlock blocks whatever a host name points to, on one port or (0) on all.
type HostBlock struct {
	Address address.Address
	Reason  string
}

// ResolveBlock looks a blocked host name up.
func (e Env) ResolveBlock(ctx context.Context, host HostBlock) (blocks []pipeline.Block, err error) {
	resolved, err := Resolve(ctx, e.Resolver, host.Address, 0)
	for _, a := range resolved {
		blocks = append(blocks, pipeline.Block{Prefix: netip.PrefixFrom(a.Addr(), 32), Port: a.Port(), Reason: host.Reason, List: host.Address.Host})
	}
	return blocks, err
}

// AddressBlock returns the block for a range that holds no host name.
func AddressBlock(r address.Range, reason string) pipeline.Block {
	if r.Prefix.IsValid() {
		return pipeline.Block{Prefix: r.Prefix, Reason: reason}
	}
	return pipeline.Block{Prefix: netip.PrefixFrom(r.IP, 32), Port: r.Port, Reason: reason}
}

type blockList struct {
	model    pipeline.Block
	blocks   []pipeline.Block
	hosts    []HostBlock
	patterns int
	bad      complaints
}

func (l *blockList) read(content io.Reader) error {
	r := reader{text: newText(content, maxListBytes), parse: l.parse, take: l.add, bad: &l.bad}
	if err := r.read(); err != nil {
		return err
	}
	// An error page is not an empty list.
	if r.given == 0 && l.bad.count > 0 {
		return errors.New("none of its lines is an address, a CIDR range or a name: pattern")
	}
	return nil
}

// parse refuses a remote list's host names, so that a stranger cannot make the crawler look them up.
func (l *blockList) parse(found []entry, written string) ([]entry, error) {
	found, err := parseBlockLine(found, written)
	if isHost := func(e entry) bool { return e.Host != "" }; l.model.Remote && slices.ContainsFunc(found, isHost) {
		return slices.DeleteFunc(found, isHost), errNoAddress
	}
	return found, err
}

func (l *blockList) add(e entry) error {
	block := l.model
	block.Reason = cmp.Or(e.reason, block.Reason)
	switch {
	case e.Host != "":
		l.hosts = append(l.hosts, HostBlock{e.Address, block.Reason})
	case e.pattern != "":
		block.Name = e.pattern
		l.blocks, l.patterns = append(l.blocks, block), l.patterns+1
	default:
		where := AddressBlock(e.Range, "")
		block.Prefix, block.Port = where.Prefix, where.Port
		l.blocks = append(l.blocks, block)
	}
	if len(l.blocks) > maxBlocks || l.patterns > maxPatterns || len(l.hosts) > maxHostNames {
		return fmt.Errorf("%w of %d blocks, %d name patterns or %d host names", errTooMany, maxBlocks, maxPatterns, maxHostNames)
	}
	return nil
}
