package pipeline

import (
	"io"
	"net/netip"
	"time"

	"github.com/rollcall-list/rollcall/pipeline/internal/gate"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A Recording is what one crawl saw: what the sources and witnesses gave, every answer with its time, and the snapshot
// that it began from. It holds no nickname and no challenge.
type Recording struct {
	// Datagrams and Attachment are the caller's own, and are saved with the rest. The attachment is for inputs of the
	// options that cannot be had again later, such as a block list from the web.
	Datagrams  int
	Attachment []byte

	seen *observation.Observation
	// anonymous holds the servers whose owners may have asked to go. Their names are not saved.
	anonymous map[netip.AddrPort]bool
}

// Previous returns the snapshot that the crawl began from, or nil.
func (r *Recording) Previous() *snapshot.Snapshot { return r.seen.Previous }

// Started returns the time of the crawl.
func (r *Recording) Started() time.Time { return r.seen.Started }

// Write saves a recording, which [ReadRecording] of every later release reads.
func (r *Recording) Write(w io.Writer) error {
	seen := r.seen.WithoutNames(r.anonymous)
	seen.Datagrams, seen.Attachment = r.Datagrams, r.Attachment
	return seen.Write(w)
}

// ReadRecording reads a recording of at most 256 MiB unpacked. One that is damaged in any way is an error.
func ReadRecording(r io.Reader) (*Recording, error) {
	seen, err := observation.Read(r)
	if err != nil {
		return nil, err
	}
	return &Recording{Datagrams: seen.Datagrams, Attachment: seen.Attachment, seen: seen}, nil
}

// IsRecording reports whether a file starts as a recording of any release does.
func IsRecording(r io.Reader) bool { return observation.IsRecording(r) }

// Replay is [Run] on a recorded crawl. Equal input gives an equal snapshot, and what was not asked is unknown.
// It ignores the options that only gathering and probing need, and Previous, which the recording holds.
func Replay(recording *Recording, options Options) (*snapshot.Snapshot, error) {
	o := options.withDefaults()
	roll := gate.Admit(recording.seen, o.settings())
	o.warn(roll.Warnings...)
	return list(o, judged(o, roll, recording.seen))
}
