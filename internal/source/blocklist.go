package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"slices"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/input"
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
// The entries that were understood come with it. No entry comes with any other error.
var ErrBadLines = errors.New("it has unreadable lines")

// ReadBlocks reads the operator's own block list. An entry without a reason of its own gets the one given.
// Host names are returned apart, for the caller to look up.
func (e Env) ReadBlocks(path, reason string) ([]pipeline.Block, []HostBlock, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, nil, input.WithoutPath(err)
	}
	defer f.Close()
	list, err := readBlockList(content{Reader: f}, false)
	if err != nil {
		return nil, nil, err
	}
	list.warn(phrase.Source(path)+":", e.Warn)
	return list.result(reason)
}

// FetchBlocks is [Env.ReadBlocks] for a list on the web. Its host names count as unreadable lines, so that a stranger
// cannot make the crawler look them up.
func (e Env) FetchBlocks(ctx context.Context, url, reason string) ([]pipeline.Block, error) {
	var list *blockList
	err := e.within(ctx, listTimeout, func(ctx context.Context) error {
		_, err := e.download(ctx, web.Request{URL: url}, func(body content) (err error) {
			list, err = readBlockList(body, true)
			return err
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	list.warn(phrase.Source(url)+", line ", e.Warn)
	blocks, _, err := list.result(reason)
	return blocks, err
}

// A HostBlock blocks whatever a host name points to, on one port or (0) on all.
type HostBlock struct {
	Address address.Address
	Reason  string
	// Place stands for the name in a message, as in "on line 3".
	Place string
}

// ResolveBlocks looks up the blocked host names of several lists, and returns each list's blocks and fault.
func (e Env) ResolveBlocks(ctx context.Context, lists [][]HostBlock) ([][]pipeline.Block, []error) {
	var names []address.Address
	for _, host := range slices.Concat(lists...) {
		names = append(names, host.Address)
	}
	ips, errs := e.Hosts.LookUp(ctx, names, true)
	blocks, failures := make([][]pipeline.Block, len(lists)), make([]error, len(lists))
	for n, hosts := range lists {
		var faults Faults
		for i, host := range hosts {
			e.Hosts.entry(ctx, host.Address.Host, true).blocked = true
			for _, ip := range ips[i] {
				blocks[n] = append(blocks[n], pipeline.Block{
					Prefix: netip.PrefixFrom(ip, 32), Port: host.Address.Port,
					HostKey: HostKey(host.Address.Host), Reason: host.Reason,
				})
			}
			faults.AddHost(host.Place, errs[i])
		}
		ips, errs, failures[n] = ips[len(hosts):], errs[len(hosts):], faults.Err()
	}
	return blocks, failures
}

// AddressBlock returns the block for a range that holds no host name.
func AddressBlock(r address.Range, reason string) pipeline.Block {
	if r.Prefix.IsValid() {
		return pipeline.Block{Prefix: r.Prefix, Reason: reason}
	}
	return pipeline.Block{Prefix: netip.PrefixFrom(r.IP, 32), Port: r.Port, Reason: reason}
}

// A blockList is a block list as it was written.
type blockList struct {
	reader
	isRemote  bool
	entries   []entry
	reasons   []string // one for each entry
	hostLines []int
	patterns  int
}

func readBlockList(from content, isRemote bool) (*blockList, error) {
	l := &blockList{isRemote: isRemote}
	l.reader = reader{kind: blockKind, take: l.add, explain: l.setReasons}
	err := l.read(from, maxListBytes, maxListBytes)
	if err == nil && (len(l.entries) == 0 || isRemote && len(l.entries) == len(l.hostLines)) {
		// An error page is not an empty list.
		err = l.refusal()
	}
	return l, input.WithoutPath(err)
}

func (l *blockList) setReasons(count int, reason string) {
	for i := len(l.reasons) - count; i < len(l.reasons) && reason != ""; i++ {
		l.reasons[i] = cmp.Or(l.reasons[i], reason)
	}
}

func (l *blockList) add(line int, e entry) error {
	l.entries, l.reasons = append(l.entries, e), append(l.reasons, "")
	if e.pattern != "" {
		l.patterns++
	} else if e.Host != "" {
		if l.hostLines = append(l.hostLines, line); l.isRemote && len(l.hostLines) <= maxHostNames {
			return l.complain(line, errors.New("a host name in a remote list is not looked up"))
		}
	}
	if len(l.entries) > maxBlocks || l.patterns > maxPatterns || len(l.hostLines) > maxHostNames {
		return fmt.Errorf("%w of %d blocks, %d name patterns or %d host names",
			errTooMany, maxBlocks, maxPatterns, maxHostNames)
	}
	return nil
}

func (l *blockList) result(usualReason string) (blocks []pipeline.Block, hosts []HostBlock, err error) {
	for i, e := range l.entries {
		switch reason := cmp.Or(l.reasons[i], usualReason); {
		case e.Host != "":
			hosts = append(hosts, HostBlock{e.Address, reason, fmt.Sprint("on line ", l.hostLines[len(hosts)])})
		case e.pattern != "":
			blocks = append(blocks, pipeline.Block{Name: e.pattern, Reason: reason})
		default:
			blocks = append(blocks, AddressBlock(e.Range, reason))
		}
	}
	if l.unreadable > 0 {
		err = fmt.Errorf("%w (%d)", ErrBadLines, l.unreadable)
	}
	return blocks, hosts, err
}
