package source

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/input"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/pipeline"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	maxSeedBytes     = 64 << 20
	maxSeedAddresses = 1_000_000
	maxHostNames     = 1000
	lookupTimeout    = time.Minute
)

// ErrNoSeeds is returned for a seed file without any address.
var ErrNoSeeds = errors.New("it has no address; add one on each line, such as 203.0.113.5:27015")

// A seedList is a seed file as it was written, before its host names are looked up.
type seedList struct {
	reader
	addresses *addressSet
	hosts     []placedHost
}

// A placedHost is a host name, its line (0 for an argument), and the number of addresses that came before it.
type placedHost struct {
	address.Address
	line, place int
}

func newSeedList(limit int) *seedList {
	l := &seedList{addresses: newAddressSet(limit)}
	l.reader = reader{kind: seedKind, take: l.add, explain: func(int, string) {}}
	return l
}

func (l *seedList) add(line int, e entry) error {
	if e.Port = cmp.Or(e.Port, address.GamePort); e.Host == "" {
		return l.addresses.add(netip.AddrPortFrom(e.IP, e.Port))
	}
	if len(l.hosts) == maxHostNames {
		return fmt.Errorf("%w of %d host names", errTooMany, maxHostNames)
	}
	// Without a copy, the name would keep its whole line in memory.
	e.Host = strings.Clone(e.Host)
	l.hosts = append(l.hosts, placedHost{e.Address, line, len(l.addresses.list)})
	return nil
}

// empty reports whether the list names no server, not even on an ambiguous line.
func (l *seedList) empty() bool { return len(l.addresses.list)+len(l.hosts) == 0 && !l.ambiguous }

// readSeedList keeps what came before an error, unless the file is refused as a whole.
func readSeedList(location string, from content, maxBytes, maxAddresses int) (*seedList, error) {
	list, buffered := newSeedList(maxAddresses), bufio.NewReader(from.Reader)
	var err error
	if head, _ := buffered.Peek(buffered.Size()); isCache(location, head) {
		err = readCache(buffered, maxBytes, list.addresses)
	} else {
		// JSON may be as large as another Rollcall's snapshot.
		err = list.read(content{buffered, from.unframed}, maxBytes, snapshot.MaxBytes)
	}
	if err == nil && list.empty() {
		err = cmp.Or(list.refusal(), ErrNoSeeds)
	}
	if errors.Is(err, errNoList) {
		list = newSeedList(maxAddresses)
	}
	return list, input.WithoutPath(err)
}

// resolve returns the addresses in the order of the file, with those of each host name in its place. Its error says
// why the list is not whole: unreadable lines, and host names that failed.
func (l *seedList) resolve(ctx context.Context, resolver Resolver) (_ []netip.AddrPort, err error) {
	var causes []string
	if l.unreadable > 0 {
		causes = append(causes, "it has "+phrase.Count(l.unreadable, "unreadable line"))
	}
	found, errs := InParallel(l.hosts, func(host placedHost) ([]netip.AddrPort, error) {
		return Resolve(ctx, resolver, host.Address, address.GamePort)
	})
	all, written, done := newAddressSet(l.addresses.limit), l.addresses.unpack(), 0
	for i, host := range l.hosts {
		err, done = cmp.Or(err, all.add(written[done:host.place]...), all.add(found[i]...)), host.place
		if errs[i] != nil && len(causes) < maxWarnings {
			causes = append(causes, host.describe(errs[i]))
		}
	}
	if err = cmp.Or(err, all.add(written[done:]...)); err == nil && len(causes) > 0 {
		err = errors.New(strings.Join(causes, "; "))
	}
	return all.unpack(), err
}

// describe words a failed lookup. In a file the name may be a private label, so its line stands for it.
func (h placedHost) describe(failure error) string {
	if h.line == 0 {
		return failure.Error()
	}
	return fmt.Sprintf("the host name on line %d %v", h.line, errors.Unwrap(failure))
}

// ReadSeeds reads a seed file at once, because a file that cannot be used is the operator's own error.
// The path only tells the client's cache from other files, and is in no message.
func (e Env) ReadSeeds(name, path string, r io.Reader) (pipeline.Source, error) {
	list, err := readSeedList(path, content{Reader: r}, maxSeedBytes, maxSeedAddresses)
	if err != nil {
		return nil, err
	}
	list.warn(phrase.Source(name)+":", e.Warn)
	return seeds{e, phrase.Source(name), list}, nil
}

// WrittenSeeds returns what [Env.ReadSeeds] finds in a seed file: the IP addresses, then the host names.
func (e Env) WrittenSeeds(path string, r io.Reader) (written []address.Address, err error) {
	file, err := e.ReadSeeds(path, path, r)
	if err != nil {
		return nil, err
	}
	list := file.(seeds).list
	for _, a := range list.addresses.unpack() {
		written = append(written, address.Address{IP: a.Addr(), Port: a.Port()})
	}
	for _, host := range list.hosts {
		written = append(written, host.Address)
	}
	return written, nil
}

// Arguments is the addresses on the command line.
func (e Env) Arguments(args []string) (pipeline.Source, error) {
	list := newSeedList(maxSeedAddresses)
	for _, arg := range args {
		// An unquoted "connect 203.0.113.5" arrives as two arguments.
		if strings.EqualFold(arg, "connect") && len(args) > 1 {
			continue
		}
		got := parseLine(arg, seedKind)
		for _, found := range got.entries {
			got.fail(list.add(0, found))
		}
		if got.fault != nil {
			return nil, fmt.Errorf("argument %s: %w", address.Quote(arg), got.fault)
		}
	}
	return seeds{e, "arguments", list}, nil
}

// seeds is a source of the operator's own: a file, or the command line.
type seeds struct {
	env  Env
	name string
	list *seedList
}

func (s seeds) Name() string { return s.name }

func (s seeds) Fetch(ctx context.Context) (pipeline.Harvest, error) {
	harvest := pipeline.Harvest{Origin: pipeline.OriginOperator}
	err := s.env.within(ctx, lookupTimeout, func(ctx context.Context) (err error) {
		harvest.Addresses, err = s.list.resolve(ctx, s.env.Resolver)
		return err
	})
	return harvest, err
}
