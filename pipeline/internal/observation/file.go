package observation

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollcall-list/rollcall/snapshot"
)

// A recording is gzipped. Inside are a line with the format and its version, a line with the header, the snapshot that
// the crawl began from, a line for each source, and a line for each server. Every line is a JSON object.
// A release may add members without raising the version, and must go on reading every earlier one.
const (
	formatName = "rollcall-recording"
	version    = 2
)

// The limits of a recording. One of 25,000 addresses has about a tenth of MaxBytes.
const (
	// MaxBytes bounds a recording when it is unpacked.
	MaxBytes = 256 << 20
	// MaxCvars bounds the cvars that are kept of one server.
	MaxCvars = 256

	maxSources    = 1000
	maxServers    = 2_000_000
	maxHandshakes = 8
	maxFormatLine = 1 << 10
	maxServerLine = 1 << 20
	maxOtherLine  = 64 << 20
)

var (
	errForeign  = errors.New("it is no Rollcall recording")
	errCut      = errors.New("it is cut short")
	errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB when unpacked", MaxBytes>>20)
)

type formatLine struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

type header struct {
	*Observation
	SnapshotBytes int `json:"snapshot_bytes"`
	SourceLines   int `json:"source_lines"`
	ServerLines   int `json:"server_lines"`
}

// Write writes a recording, unless that would be past the limits that Read has.
func (o *Observation) Write(w io.Writer) error {
	var previous []byte
	if o.Previous != nil {
		var err error
		if previous, err = withoutWording(o.Previous).Encode(); err != nil {
			return err
		}
	}
	if len(o.Sources) > maxSources || len(o.Servers) > maxServers {
		return errTooLarge
	}
	// The default level saves a fifth of the size, for three times the work.
	packer, _ := gzip.NewWriterLevel(w, 3)
	out := lineWriter{to: packer, options: json.WithMarshalers(json.MarshalToFunc(writeDuration))}
	out.line(formatLine{formatName, version})
	out.line(header{o, len(previous), len(o.Sources), len(o.Servers)})
	out.write(previous)
	for i := range o.Sources {
		out.line(&o.Sources[i])
	}
	for _, server := range o.Servers {
		out.line(server)
	}
	return cmp.Or(out.err, packer.Close())
}

func writeDuration(enc *jsontext.Encoder, d time.Duration) error {
	return enc.WriteToken(jsontext.Int(int64(d)))
}

func readDuration(dec *jsontext.Decoder, d *time.Duration) error {
	return json.UnmarshalDecode(dec, (*int64)(d))
}

// A lineWriter keeps the first error, and writes nothing after it.
type lineWriter struct {
	to      io.Writer
	options json.Options
	buffer  bytes.Buffer
	written int
	err     error
}

func (w *lineWriter) line(value any) {
	w.buffer.Reset()
	if w.err = cmp.Or(w.err, json.MarshalWrite(&w.buffer, value, w.options)); w.buffer.Len() >= maxOtherLine {
		w.err = cmp.Or(w.err, errTooLarge)
	}
	w.buffer.WriteByte('\n')
	w.write(w.buffer.Bytes())
}

func (w *lineWriter) write(data []byte) {
	if w.written += len(data); w.err == nil && w.written > MaxBytes {
		w.err = errTooLarge
	}
	if w.err == nil {
		_, w.err = w.to.Write(data)
	}
}

// Read reads a recording. One that is damaged in any way is an error, never a partial result.
func Read(r io.Reader) (*Observation, error) {
	unpacked, err := gzip.NewReader(r)
	switch {
	case errors.Is(err, gzip.ErrHeader), errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errForeign
	case err != nil:
		return nil, err
	}
	limited := &io.LimitedReader{R: unpacked, N: MaxBytes + 1}
	readers := json.JoinUnmarshalers(json.UnmarshalFromFunc(readDuration),
		json.UnmarshalFromFunc(readTestimony), json.UnmarshalFromFunc(readHostAddress))
	in := lineReader{from: bufio.NewReaderSize(limited, 64<<10), options: json.WithUnmarshalers(readers)}

	var format formatLine
	switch err := in.line(&format, maxFormatLine); {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errCut
	case err != nil || format.Format != formatName || format.Version < 1:
		return nil, errForeign
	case format.Version > version:
		return nil, fmt.Errorf("%w (format %d; this one reads %d)",
			snapshot.ErrNewerVersion, format.Version, version)
	}
	switch o, err := in.observation(); {
	case limited.N == 0, errors.Is(err, errTooLarge):
		return nil, errTooLarge
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errCut
	case err != nil:
		return nil, fmt.Errorf("it is damaged: %w", err)
	default:
		nameURLsByHost(o.Sources)
		return o, nil
	}
}

// IsRecording reports whether a file starts as a recording of any release does.
func IsRecording(r io.Reader) bool {
	unpacked, err := gzip.NewReader(r)
	if err != nil {
		return false
	}
	var format formatLine
	in := lineReader{from: bufio.NewReader(unpacked), options: json.DefaultOptionsV2()}
	return in.line(&format, maxFormatLine) == nil && format.Format == formatName
}

// readTestimony refuses a bad one at once, before millions of empty objects can fill the memory.
func readTestimony(dec *jsontext.Decoder, t *Testimony) error {
	type members Testimony
	if err := json.UnmarshalDecode(dec, (*members)(t)); err != nil {
		return err
	}
	if !t.Address.Addr().Is4() {
		return errors.New("a witness's server needs an IPv4 address")
	}
	return nil
}

// readHostAddress is readTestimony for a host name's address.
func readHostAddress(dec *jsontext.Decoder, h *HostAddress) error {
	type members HostAddress
	if err := json.UnmarshalDecode(dec, (*members)(h)); err != nil || h.Address.Addr().Is4() {
		return err
	}
	return errors.New("a host name needs an IPv4 address")
}

type lineReader struct {
	from    *bufio.Reader
	options json.Options
	buffer  []byte
}

func (r *lineReader) line(value any, limit int) error {
	r.buffer = r.buffer[:0]
	for {
		part, err := r.from.ReadSlice('\n')
		switch r.buffer = append(r.buffer, part...); {
		case len(r.buffer) > limit:
			return fmt.Errorf("a line is longer than the limit of %d bytes", limit)
		case err == nil:
			return json.Unmarshal(r.buffer, value, r.options)
		case !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
}

func (r *lineReader) observation() (*Observation, error) {
	o := &Observation{}
	head := header{Observation: o}
	if err := r.line(&head, maxOtherLine); err != nil {
		return nil, err
	}
	switch {
	case head.Observation != o || o.Started.IsZero() || o.Ended.IsZero():
		return nil, errors.New("it has no times")
	case head.SourceLines > maxSources || head.ServerLines > maxServers || head.SnapshotBytes > snapshot.MaxBytes:
		return nil, errTooLarge
	case head.SnapshotBytes > 0:
		stored, err := io.ReadAll(io.LimitReader(r.from, int64(head.SnapshotBytes)))
		if err != nil || len(stored) < head.SnapshotBytes {
			return nil, cmp.Or(err, io.EOF)
		}
		if o.Previous, err = snapshot.Parse(stored); err != nil {
			return nil, fmt.Errorf("its snapshot cannot be read, because %s", err.Error())
		}
	}

	o.Sources = make([]Source, max(head.SourceLines, 0))
	for i := range o.Sources {
		if err := r.line(&o.Sources[i], maxOtherLine); err != nil {
			return nil, err
		}
	}
	for range head.ServerLines {
		var stored storedServer
		if err := r.line(&stored, maxServerLine); err != nil {
			return nil, err
		}
		server := stored.migrate()
		if n := len(o.Servers); !server.valid() || n > 0 && o.Servers[n-1].Address.Compare(server.Address) >= 0 {
			return nil, fmt.Errorf("server %d is out of order, or has answers that no crawl takes", n+1)
		}
		o.Servers = append(o.Servers, server)
	}
	// Only at the end does gzip check its sum.
	if _, err := r.from.ReadByte(); !errors.Is(err, io.EOF) {
		return nil, cmp.Or(err, errors.New("it goes on after its last server"))
	}
	return o, nil
}

func (s *Server) valid() bool {
	valid := func(r *Roster) bool {
		longestFirst := func(a, b Seat) int { return cmp.Compare(b.Connected, a.Connected) }
		return r == nil || len(r.Seats) <= MaxSeats && slices.IsSortedFunc(r.Seats, longestFirst)
	}
	return s.Address.Addr().Is4() && len(s.Handshakes) <= maxHandshakes && valid(s.Roster) && valid(s.SecondRoster) &&
		(s.Rules == nil || len(s.Rules.Cvars) <= MaxCvars) && (s.Answered() || s.Handshakes == nil)
}
