package source

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/internal/address"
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
	addresses *addressSet
	hosts     []placedHost
	bad       complaints
}

// A placedHost is a host name, and the number of addresses that came before it.
type placedHost struct {
	address.Address
	place int
}

func newSeedList(limit int, bad complaints) *seedList {
	return &seedList{addresses: newAddressSet(limit), bad: bad}
}

func (l *seedList) add(e entry) error {
	if e.Port = cmp.Or(e.Port, address.GamePort); e.Host == "" {
		return l.addresses.add(netip.AddrPortFrom(e.IP, e.Port))
	}
	if len(l.hosts) == maxHostNames {
		return fmt.Errorf("%w of %d host names", errTooMany, maxHostNames)
	}
	// A copy, or the name would keep its whole line in memory.
	e.Host = strings.Clone(e.Host)
	l.hosts = append(l.hosts, placedHost{e.Address, len(l.addresses.list)})
	return nil
}

func (l *seedList) empty() bool { return len(l.addresses.list)+len(l.hosts) == 0 }

// read keeps what came before an error. JSON may be as large as another Rollcall's snapshot.
func (l *seedList) read(content io.Reader, maxBytes int) error {
	r := reader{text: newText(content, maxBytes), parse: parseSeedLine, take: l.add, bad: &l.bad, maxJSONBytes: snapshot.MaxBytes}
	return r.read()
}

// resolve puts the addresses of each host name in its place. It goes on past names that have none, and its error tells of them.
func (l *seedList) resolve(ctx context.Context, resolver Resolver) error {
	if len(l.hosts) == 0 {
		return nil
	}
	found, errs := InParallel(l.hosts, func(host placedHost) ([]netip.AddrPort, error) {
		return Resolve(ctx, resolver, host.Address, address.GamePort)
	})
	written := l.addresses.list
	l.addresses = newAddressSet(l.addresses.limit)
	for place, host := 0, 0; place < len(written) || host < len(l.hosts); {
		var next []netip.AddrPort
		if host < len(l.hosts) && l.hosts[host].place == place {
			next, host = found[host], host+1
		} else {
			next, place = []netip.AddrPort{written[place].AddrPort()}, place+1
		}
		for _, a := range next {
			if err := l.addresses.add(a); err != nil {
				return err
			}
		}
	}

	var failures []string
	for _, err := range errs {
		if err != nil {
			failures = append(failures, err.Error())
		}
	}
	// The guard compares this error with the last crawl's, so the order of the file must not show in it.
	slices.Sort(failures)
	switch failures = slices.Compact(failures); {
	case len(failures) == 0:
		return nil
	case l.bad.discreet:
		return fmt.Errorf("%s could not be resolved", phrase.Count(len(failures), "host name"))
	case len(failures) == 1:
		return errors.New(failures[0])
	}
	return fmt.Errorf("%d host names failed: %s", len(failures), strings.Join(failures[:min(len(failures), maxComplaints)], "; "))
}

// readSeedFile warns of the first bad lines. Their count is left to the source's error.
func (e Env) readSeedFile(path string, r io.Reader) (*seedList, error) {
	content := bufio.NewReader(r)
	if magic, _ := content.Peek(4); string(magic) == "PK\x03\x04" || string(magic) == "\xd0\xcf\x11\xe0" {
		return nil, errors.New("it is a workbook or an archive; save it as CSV or plain text")
	}
	list := newSeedList(maxSeedAddresses, complaints{input: path})
	err := list.read(content, maxSeedBytes)
	list.bad.warnOfFirst(e.Warn)
	if err == nil && list.empty() {
		err = ErrNoSeeds
	}
	return list, err
}

// ReadSeeds reads a seed file at once, because a fault in the operator's own file is an error and not a warning.
// Messages call it path; the snapshot calls it name.
func (e Env) ReadSeeds(name, path string, r io.Reader) (pipeline.Source, error) {
	list, err := e.readSeedFile(path, r)
	if err != nil {
		return nil, err
	}
	return seeds{e, name, list}, nil
}

// WrittenSeeds returns what [Env.ReadSeeds] finds in a seed file, each with its port: the IP addresses, then the host names.
func (e Env) WrittenSeeds(path string, r io.Reader) (written []address.Address, err error) {
	list, err := e.readSeedFile(path, r)
	if err != nil {
		return nil, err
	}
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
	list := newSeedList(maxSeedAddresses, complaints{})
	for _, arg := range args {
		// An unquoted "connect 203.0.113.5" arrives as two arguments.
		if strings.EqualFold(arg, "connect") && len(args) > 1 {
			continue
		}
		found, err := parseSeedLine(nil, arg)
		if err != nil {
			return nil, fmt.Errorf("argument %s: %w", address.Quote(arg), err)
		}
		for _, a := range found {
			if err := list.add(a); err != nil {
				return nil, err
			}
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

// Fetch returns the addresses in the order of the file. Unreadable lines are an error, so that the guard takes their
// servers for lost and not for removed. That error is published and compared, so it holds nothing but their count.
func (s seeds) Fetch(ctx context.Context) (pipeline.Harvest, error) {
	list := *s.list
	err := s.env.within(ctx, lookupTimeout, func(ctx context.Context) error { return list.resolve(ctx, s.env.Resolver) })
	if count := list.bad.unreadable(); count > 0 {
		unreadable := fmt.Errorf("it has %s", phrase.Count(count, "unreadable line"))
		if err != nil {
			unreadable = fmt.Errorf("%w; %w", unreadable, err)
		}
		err = unreadable
	}
	return pipeline.Harvest{Addresses: list.addresses.unpack(), Origin: pipeline.OriginOperator}, err
}
