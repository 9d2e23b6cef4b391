package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/input"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/pipeline"
)

const (
	maxSeedBytes     = 64 << 20
	maxSeedAddresses = 1_000_000
	maxHostNames     = 1000
	lookupTimeout    = time.Minute
)

// A seedList is a seed file as it was written, before its host names are looked up.
type seedList struct {
	addresses *addressSet
	hosts     []address.Address
	ports     portHeading
	bad       complaints
}

func (l *seedList) add(a address.Address) error {
	if a.Host == "" {
		resolved, _ := a.Resolve(context.Background(), nil, address.GamePort)
		return l.addresses.add(resolved[0])
	}
	if len(l.hosts) == maxHostNames {
		return fmt.Errorf("%w of %d host names", errTooMany, maxHostNames)
	}
	l.hosts = append(l.hosts, a)
	return nil
}

func (l *seedList) empty() bool { return len(l.addresses.list)+len(l.hosts) == 0 }

// isJSON tells the extended layout from a title in square brackets.
func isJSON(content string) bool {
	rest, opens := strings.CutPrefix(strings.TrimSpace(content), "[")
	return opens && strings.IndexAny(strings.TrimSpace(rest), `{"]`) == 0
}

// read takes in lines or the extended JSON layout. What came before an error is kept.
func (l *seedList) read(content string) error {
	if isJSON(content) {
		return l.readJSON(content, 1)
	}
	for number, line := range lines(content) {
		if err := l.readLine(number, line); err != nil {
			return err
		}
	}
	return nil
}

func (l *seedList) readLine(number int, line string) error {
	if isJSON(line) && strings.HasSuffix(line, "]") {
		return l.readJSON(line, number)
	}
	found, err := parseSeedLine(line, l.ports.port(line))
	switch {
	case errors.Is(err, errLongLine):
		return fmt.Errorf("line %d has %w", number, err)
	case err != nil && line != "0.0.0.0:0":
		if heading := findPortHeading(line); heading.delimiter != 0 {
			l.ports = heading
			return nil
		}
		return l.bad.add(number, err)
	}
	for _, a := range found {
		if err := l.add(a); err != nil {
			return err
		}
	}
	return nil
}

// readJSON takes only addresses. Another master's modes and countries are not trusted.
func (l *seedList) readJSON(content string, line int) error {
	var (
		decoder     = jsontext.NewDecoder(strings.NewReader(content), jsontext.AllowDuplicateNames(true))
		upTo        = 0
		currentLine = func() int {
			line += strings.Count(content[upTo:decoder.InputOffset()], "\n")
			upTo = int(decoder.InputOffset())
			return line
		}
	)
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != ']' {
		var value jsontext.Value
		if value, err = decoder.ReadValue(); err != nil {
			break
		}
		var entry struct {
			Address string `json:"address"`
		}
		// An entry of another shape leaves the address empty, which is reported below.
		if value.Kind() == '"' {
			_ = json.Unmarshal(value, &entry.Address)
		} else {
			_ = json.Unmarshal(value, &entry)
		}
		a, err := address.Parse(entry.Address)
		if err == nil {
			err = l.add(a)
		} else {
			err = l.bad.add(currentLine(), err)
		}
		if err != nil {
			return err
		}
	}
	if err != nil {
		return fmt.Errorf("its JSON is malformed or cut short after line %d", currentLine())
	}
	return nil
}

// resolve adds the addresses of the host names. It goes on past those that have none, and names them in its error.
func (l *seedList) resolve(ctx context.Context, resolver address.Resolver) error {
	found, errs := InParallel(l.hosts, func(host address.Address) ([]netip.AddrPort, error) {
		return host.Resolve(ctx, resolver, address.GamePort)
	})
	var failures []string
	for i := range l.hosts {
		for _, a := range found[i] {
			if err := l.addresses.add(a); err != nil {
				return err
			}
		}
		if errs[i] != nil {
			failures = append(failures, errs[i].Error())
		}
	}
	switch {
	case len(failures) == 0:
		return nil
	case l.bad.discreet:
		return fmt.Errorf("%s could not be resolved", phrase.Count(len(failures), "host name"))
	}
	return errors.New(strings.Join(failures[:min(len(failures), maxComplaints)], "; "))
}

// seeds is the operator's own word.
type seeds struct {
	env  Env
	name string
	list *seedList
}

// ReadSeeds reads a seed file at once, because a fault in the operator's own file is an error and not a warning.
// Messages call it path; the snapshot calls it name.
func (e Env) ReadSeeds(name, path string, r io.Reader) (pipeline.Source, error) {
	data, err := input.ReadAll(r, maxSeedBytes)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) {
		return nil, errors.New("it is a workbook or an archive; save it as CSV or plain text")
	}
	list := &seedList{addresses: newAddressSet(maxSeedAddresses), bad: complaints{input: path}}
	err = list.read(string(input.Decode(data)))
	list.bad.report(e.Warn)
	if err != nil {
		return nil, err
	}
	if list.empty() {
		return nil, errors.New("it has no address; add one on each line, such as 203.0.113.5:27015")
	}
	return seeds{e, name, list}, nil
}

// Arguments is the addresses on the command line.
func (e Env) Arguments(args []string) (pipeline.Source, error) {
	list := &seedList{addresses: newAddressSet(maxSeedAddresses)}
	for _, arg := range args {
		// An unquoted "connect 203.0.113.5" arrives as two arguments.
		if strings.EqualFold(arg, "connect") && len(args) > 1 {
			continue
		}
		found, err := parseSeedLine(arg, 0)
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

func (s seeds) Name() string { return s.name }

func (s seeds) Fetch(ctx context.Context) (pipeline.Harvest, error) {
	err := s.env.within(ctx, lookupTimeout, func(ctx context.Context) error { return s.list.resolve(ctx, s.env.Resolver) })
	return pipeline.Harvest{Addresses: s.list.addresses.list, Origin: pipeline.OriginOperator}, err
}
