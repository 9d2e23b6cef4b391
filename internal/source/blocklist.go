package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/defaults"
	"github.com/rollcall-list/rollcall/internal/input"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/redact"
	"github.com/rollcall-list/rollcall/internal/web"
	"github.com/rollcall-list/rollcall/pipeline"
)

const (
	maxBlocks = 250_000
	// maxPatterns is lower, because each pattern is tried on each server.
	maxPatterns = 1000
)

// ReadBlocks reads the operator's own block list. A line's own words are its reason, or else the one given.
// Host names are returned apart, for the caller to look up.
func (e Env) ReadBlocks(path, reason string) ([]pipeline.Block, []HostBlock, error) {
	data, err := input.ReadFile(path, maxListBytes)
	if err != nil {
		return nil, nil, err
	}
	list := blockList{model: pipeline.Block{Reason: reason}, bad: complaints{input: path}}
	err = list.read(string(input.Decode(data)))
	list.bad.report(e.Warn)
	return list.blocks, list.hosts, err
}

// FetchBlocks reads a block list on the web. With an error it returns what it did get.
func (e Env) FetchBlocks(ctx context.Context, url, reason string) ([]pipeline.Block, error) {
	name := redact.URL(url)
	list := blockList{model: pipeline.Block{Reason: reason, List: name, Remote: true}, bad: complaints{input: name, discreet: true}}
	err := e.within(ctx, defaults.ListTimeout, func(ctx context.Context) error {
		content, _, err := e.download(ctx, web.Request{URL: url})
		return cmp.Or(list.read(content), err)
	})
	if err == nil {
		list.bad.report(e.Warn)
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
	resolved, err := host.Address.Resolve(ctx, e.Resolver, 0)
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

func (l *blockList) read(content string) error {
	for number, line := range lines(content) {
		if err := l.readLine(phrase.Cut(line, maxLineBytes)); err != nil {
			if err := l.bad.add(number, err); err != nil {
				return err
			}
		}
		if len(l.blocks) > maxBlocks || l.patterns > maxPatterns || len(l.hosts) > maxHostNames {
			return fmt.Errorf("%w of %d blocks, %d name patterns or %d host names", errTooMany, maxBlocks, maxPatterns, maxHostNames)
		}
	}
	// An error page is not an empty list.
	if len(l.blocks)+len(l.hosts) == 0 && l.bad.count > 0 {
		return errors.New("none of its lines is an address, a CIDR range or a name: pattern")
	}
	return nil
}

func (l *blockList) readLine(line string) error {
	block := l.model
	if pattern, ok := strings.CutPrefix(line, "name:"); ok {
		pattern, reason, _ := strings.Cut(pattern, " # ")
		if block.Name = strings.TrimSpace(pattern); block.Name == "" {
			return errors.New("name: needs a pattern")
		}
		block.Reason = cmp.Or(strings.TrimSpace(reason), block.Reason)
		l.blocks, l.patterns = append(l.blocks, block), l.patterns+1
		return nil
	}

	isEnd := func(r rune) bool { return isSeparator(r) || r == '#' }
	token, rest := strings.TrimLeftFunc(line, isSeparator), ""
	if end := strings.IndexFunc(token, isEnd); end >= 0 {
		token, rest = token[:end], token[end:]
	}
	r, err := address.ParseRange(token)
	if err != nil {
		return err
	}
	r.Address = withPortColumn(r.Address, rest)
	block.Reason = cmp.Or(strings.Trim(rest, " \t,;|#/\""), block.Reason)
	switch {
	case r.Host == "":
		where := AddressBlock(r, "")
		block.Prefix, block.Port = where.Prefix, where.Port
		l.blocks = append(l.blocks, block)
	case block.Remote || !surelyAddress(r.Address, true, true):
		return errNoAddress
	default:
		l.hosts = append(l.hosts, HostBlock{r.Address, block.Reason})
	}
	return nil
}
