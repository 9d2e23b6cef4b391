package source

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"strings"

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
)

// ErrNoSeeds is for a seed file without any address, where nothing else names a server.
var ErrNoSeeds = errors.New("it has no address; add one on each line, such as 203.0.113.5:27015")

// A seedList is a seed file as it was written, before its host names are looked up.
type seedList struct {
	reader
	addresses *addressSet
	hosts     []placedHost
	// blank is set for a file with nothing in it, as a failed download leaves one.
	blank bool
}

// A placedHost is a host name, its line or argument number, and the number of addresses that came before it.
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
	head, _ := buffered.Peek(buffered.Size())
	if list.blank = len(bytes.TrimSpace(input.Decode(head))) == 0; isCache(location, head) {
		err = readCache(buffered, maxBytes, list.addresses)
	} else {
		// JSON may be as large as another Rollcall's snapshot.
		from.Reader = buffered
		err = list.read(from, maxBytes, snapshot.MaxBytes)
	}
	// A form's table has only its heading until somebody signs up.
	if err == nil && list.empty() && list.table == nil {
		err = list.refusal()
	}
	if errors.Is(err, errNoList) {
		list = newSeedList(maxAddresses)
	}
	return list, input.WithoutPath(err)
}

// resolve returns the addresses in the order of the file, with those of each host name in its place.
// where words a host name's line, such as "on line %d".
func (l *seedList) resolve(ctx context.Context, book *HostBook, own bool, where string) (pipeline.Harvest, error) {
	var (
		harvest pipeline.Harvest
		faults  Faults
		names   []address.Address
		err     error
	)
	if own && l.unreadable > 0 {
		faults = append(faults, "it has "+phrase.Count(l.unreadable, "unreadable line"))
	}
	for _, host := range l.hosts {
		names = append(names, host.Address)
	}
	ips, errs := book.LookUp(ctx, names, own)
	all, written, done := newAddressSet(l.addresses.limit), l.addresses.unpack(), 0
	for i, host := range l.hosts {
		found := withPort(ips[i], host.Port)
		err, done = cmp.Or(err, all.add(written[done:host.place]...), all.add(found...)), host.place
		faults.AddHost(fmt.Sprintf(where, host.line), errs[i])
		// A new name that fails may be a slip for the one that has gone.
		if _, known := book.Last[HostKey(host.Host)]; errs[i] != nil && !known {
			harvest.Unsure = true
		}
		for _, a := range found {
			named := pipeline.HostAddress{Key: HostKey(host.Host), Address: a, Written: l.addresses.has(a)}
			harvest.Hosts = append(harvest.Hosts, named)
		}
	}
	err = cmp.Or(err, all.add(written[done:]...))
	harvest.Addresses, harvest.Fault = all.unpack(), faults.Err()
	return harvest, err
}

// Seeds is a source of the operator's own: a file, standard input or the command line.
type Seeds struct {
	env         Env
	name, where string
	list        *seedList
	// isFile is set for a local file, from which alone a line can be deleted for sure.
	isFile bool
}

// ReadSeeds reads a seed file at once, because a file that cannot be used is the operator's own error.
// The path, which is "-" for standard input, is in no message.
func (e Env) ReadSeeds(name, path string, r io.Reader) (Seeds, error) {
	list, err := readSeedList(path, content{Reader: r}, maxSeedBytes, maxSeedAddresses)
	if err == nil {
		list.warn(phrase.Source(name)+":", e.Warn)
	}
	return Seeds{e, phrase.Source(name), "on line %d", list, path != "-"}, err
}

// Name is the file's base name, or "arguments".
func (s Seeds) Name() string { return s.name }

// Empty reports whether it names no server.
func (s Seeds) Empty() bool { return s.list.empty() }

// Fetch looks its host names up.
func (s Seeds) Fetch(ctx context.Context) (pipeline.Harvest, error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(s.env.Timeout, lookupTimeout))
	defer cancel()
	harvest, err := s.list.resolve(ctx, s.env.Hosts, true, s.where)
	harvest.Origin = pipeline.OriginOperator
	harvest.Unsure = harvest.Unsure || !s.isFile || s.list.blank || s.list.unreadable > 0 || s.list.guessedTitle
	return harvest, err
}

// WrittenSeeds returns what [Env.ReadSeeds] finds in a seed file: the IP addresses, then the host names.
func (e Env) WrittenSeeds(path string, r io.Reader) (written []address.Address, err error) {
	file, err := e.ReadSeeds(path, path, r)
	if err != nil {
		return nil, err
	}
	list := file.list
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
	for i, arg := range args {
		// An unquoted "connect 203.0.113.5" arrives as two arguments.
		if strings.EqualFold(arg, "connect") && len(args) > 1 {
			continue
		}
		got := parseLine(arg, seedKind)
		for _, found := range got.entries {
			got.fail(list.add(i+1, found))
		}
		if got.fault != nil {
			return nil, fmt.Errorf("argument %s: %w", address.Quote(arg), got.fault)
		}
	}
	return Seeds{e, "arguments", "in argument %d", list, false}, nil
}
