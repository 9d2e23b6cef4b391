package snapshot

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/netip"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	// Version is the format that this release writes, and the newest that it reads.
	Version = 1
	// MaxBytes is the largest file that is written or read. GitHub refuses a file of 100 MiB.
	MaxBytes = 90 << 20
)

// ErrNewerVersion is wrapped by [Read] for a file in a format that this release does not know.
var ErrNewerVersion = errors.New("it was written by a newer release")

var errTooLarge = fmt.Errorf("it is larger than %d MiB", MaxBytes>>20)

// Read reads a snapshot.json of at most [MaxBytes]. A file that is damaged in any way is an error, never a partial result.
func Read(r io.Reader) (*Snapshot, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxBytes {
		return nil, errTooLarge
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))

	// The version comes first, because a newer format may not fit today's types.
	var head struct {
		Version int `json:"version"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	if head.Version > Version {
		return nil, fmt.Errorf("%w (format %d; this one reads %d)", ErrNewerVersion, head.Version, Version)
	}

	var s Snapshot
	if err := json.Unmarshal(data, &s, json.WithUnmarshalers(earlyRefusals())); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	if err := s.check(); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	return &s, nil
}

// earlyRefusals refuse a bad element of a list at once, before millions of empty objects can fill the memory.
func earlyRefusals() *json.Unmarshalers {
	return json.JoinUnmarshalers(
		json.UnmarshalFromFunc(readServer),
		json.UnmarshalFromFunc(readList[Source]), json.UnmarshalFromFunc(readList[Mark]), json.UnmarshalFromFunc(readList[Point]),
		json.UnmarshalFromFunc(readList[File]), json.UnmarshalFromFunc(readList[Signal]), json.UnmarshalFromFunc(readList[Sighting]),
		json.UnmarshalFromFunc(readList[Cvar]),
	)
}

// readList refuses an element that is too short to hold the one member that each kind always has.
func readList[T any](dec *jsontext.Decoder, list *[]T) error {
	const leastBytes = int64(len(`{"name":""}`))
	if dec.PeekKind() != '[' {
		return errors.ErrUnsupported
	}
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	for *list = []T{}; dec.PeekKind() != ']'; {
		start := dec.InputOffset()
		*list = append(*list, *new(T))
		if err := json.UnmarshalDecode(dec, &(*list)[len(*list)-1]); err != nil {
			return err
		}
		if dec.InputOffset()-start < leastBytes {
			return errors.New("a list has an empty element")
		}
	}
	_, err := dec.ReadToken()
	return err
}

func readServer(dec *jsontext.Decoder, server *Server) error {
	type members Server
	if err := json.UnmarshalDecode(dec, (*members)(server)); err != nil {
		return err
	}
	if !server.Address.Addr().Is4() || server.Reason == "" {
		return errors.New("a server needs an IPv4 address and a reason")
	}
	return nil
}

func (s *Snapshot) check() error {
	switch {
	case s.Version < 1:
		return errors.New("it has no version")
	case s.GeneratedAt.IsZero():
		return errors.New("it has no generated_at")
	case s.Servers == nil:
		return errors.New("it has no servers")
	}
	seen := make(map[netip.AddrPort]bool, len(s.Servers))
	for i := range s.Servers {
		address := s.Servers[i].Address
		if seen[address] {
			return fmt.Errorf("it has %s twice", address)
		}
		seen[address] = true
	}
	for _, file := range s.Files {
		// These names are deleted and overwritten, so none may leave the directory or reach into .git.
		if !fs.ValidPath(file.Name) || strings.ContainsAny(file.Name, "\\:\x00\r\n") || strings.Contains("/"+file.Name, "/.") {
			return fmt.Errorf("%q is no name for a published file", file.Name)
		}
	}
	return nil
}

// Encode returns the content of snapshot.json, with one server on each line so that grep finds a whole verdict.
// Equal snapshots give equal bytes.
func (s *Snapshot) Encode() ([]byte, error) {
	head := *s
	head.Servers = nil
	data, err := json.Marshal(&head, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	// Unlike Grow, make does not touch the pages that stay unused.
	buf := bytes.NewBuffer(make([]byte, 0, len(data)+min(likelyBytes(s.Servers), MaxBytes)))
	buf.Write(data[:len(data)-1])
	buf.WriteString(`,"servers":[`)
	// Handed the buffer itself, the encoder would double it to keep a quarter spare.
	var w io.Writer = struct{ io.Writer }{buf}
	for i := range s.Servers {
		if i > 0 {
			buf.WriteByte(',')
		}
		buf.WriteByte('\n')
		if err := json.MarshalWrite(w, &s.Servers[i]); err != nil {
			return nil, fmt.Errorf("server %s: %w", s.Servers[i].Address, err)
		}
	}
	buf.WriteString("\n]}\n")
	if buf.Len() > MaxBytes {
		return nil, errTooLarge
	}
	return buf.Bytes(), nil
}

// likelyBytes errs a little on the large side. It tells answers from the rest, which one source can name by the 100,000.
func likelyBytes(servers []Server) (total int) {
	const verdictBytes, answerBytes = 100, 800
	for i := range servers {
		total += verdictBytes + len(servers[i].Evidence)
		if servers[i].Answer != nil {
			total += answerBytes
		}
	}
	return total
}
