package snapshot

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/netip"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	// Version is the format that this release writes, and the newest that it reads.
	Version = 1
	// Revision is the [Snapshot.Revision] that this release writes.
	Revision = 1
	// MaxBytes is the largest file that is written or read. GitHub refuses a file of 100 MiB.
	MaxBytes = 90 << 20
)

// ErrNewerVersion is wrapped by [Read] for a file in a format that this release does not know.
var ErrNewerVersion = errors.New("it was written by a newer release")

var errTooLarge = fmt.Errorf("it is larger than %d MiB", MaxBytes>>20)

// Read reads a snapshot.json of at most [MaxBytes], within 512 MiB of memory. A file that is damaged in any way is an
// error, which gives the position and the cause but quotes nothing.
//
// Of the addresses that are not listed and never answered, it keeps the first 300,000. They have no history to lose.
func Read(r io.Reader) (*Snapshot, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	return Parse(data)
}

// Parse is [Read] for a file that is in memory already.
func Parse(data []byte) (*Snapshot, error) {
	if len(data) > MaxBytes {
		return nil, errTooLarge
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))

	size, err := measure(data)
	if err != nil {
		return nil, withoutContent(err)
	}
	var s Snapshot
	withinBudget := json.WithUnmarshalers(json.UnmarshalFromFunc(size.readServers))
	if err := json.Unmarshal(data, (*snapshotMembers)(&s), withinBudget); err != nil {
		return nil, withoutContent(err)
	}
	if err := s.check(); err != nil {
		return nil, withoutContent(err)
	}
	s.migrate()
	return &s, nil
}

// snapshotMembers is a Snapshot without its methods.
type snapshotMembers Snapshot

// UnmarshalJSON makes encoding/json read a snapshot as [Read] does.
func (s *Snapshot) UnmarshalJSON(data []byte) error {
	parsed, err := Parse(data)
	if err == nil {
		*s = *parsed
	}
	return err
}

// damage is a fault in our own words, which are safe to publish.
type damage string

func (d damage) Error() string { return "it is damaged: " + string(d) }

// withoutContent rewords the JSON library's errors, which quote the file. A witness's file may be a private page.
func withoutContent(err error) error {
	if ours, ok := errors.AsType[damage](err); ok {
		return ours
	}
	if errors.Is(err, ErrNewerVersion) {
		return err
	}
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return damage(fmt.Sprintf("the value at byte %d is of the wrong kind", wrong.ByteOffset))
	}
	if wrong, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		return damage(fmt.Sprintf("it is not JSON at byte %d", wrong.ByteOffset))
	}
	return damage("it is cut short")
}

// A fileSize is what a first pass finds out about a file.
type fileSize struct{ servers, headBytes int }

// measure refuses a newer format, which may not fit today's types, and any part that is too large to decode safely.
func measure(data []byte) (size fileSize, err error) {
	// Looking for repeated names would itself fill the memory.
	dec := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true))
	if start, err := dec.ReadToken(); err != nil {
		return size, err
	} else if start.Kind() != '{' {
		return size, damage("it has no version")
	}
	for dec.PeekKind() != '}' {
		start := dec.InputOffset()
		token, err := dec.ReadToken()
		if err != nil {
			return size, err
		}
		name := token.String()
		if name == "servers" && dec.PeekKind() == '[' {
			if size.servers, err = countServers(dec); err != nil {
				return size, err
			}
			continue
		}
		value, err := dec.ReadValue()
		if err != nil {
			return size, err
		}
		if size.headBytes += int(dec.InputOffset() - start); size.headBytes > maxHeadBytes {
			return size, damage(fmt.Sprintf("what stands beside its servers is over %d MiB", maxHeadBytes>>20))
		}
		if version, _ := strconv.Atoi(string(value)); name == "version" && version > Version {
			return size, fmt.Errorf("%w (format %d; this one reads %d)", ErrNewerVersion, version, Version)
		}
	}
	return size, nil
}

func countServers(dec *jsontext.Decoder) (count int, err error) {
	for _, err = dec.ReadToken(); err == nil && dec.PeekKind() != ']'; count++ {
		var server jsontext.Value
		if server, err = dec.ReadValue(); len(server) > maxServerBytes {
			return count, damage(fmt.Sprintf("server %d is over %d KiB", count+1, maxServerBytes>>10))
		}
	}
	if err == nil {
		_, err = dec.ReadToken()
	}
	return count, err
}

func (s *Snapshot) check() error {
	switch {
	case s.Version < 1:
		return damage("it has no version")
	case s.GeneratedAt.IsZero():
		return damage("it has no generated_at")
	case s.Servers == nil:
		return damage("it has no servers")
	}
	seen := make(map[netip.AddrPort]bool, len(s.Servers))
	for i := range s.Servers {
		address := s.Servers[i].Address
		if seen[address] {
			return damage(fmt.Sprintf("it has the address of server %d twice", i+1))
		}
		seen[address] = true
	}
	for i, file := range s.Files {
		// These names are deleted and overwritten, so none may leave the directory or reach into .git.
		hidden := strings.Contains("/"+file.Name, "/.")
		if !fs.ValidPath(file.Name) || strings.ContainsAny(file.Name, "\\:\x00\r\n") || hidden {
			return damage(fmt.Sprintf("that of file %d is no name for a published file", i+1))
		}
	}
	return nil
}
