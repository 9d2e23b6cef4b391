package crawl

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"os"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/input"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/source"
	"github.com/rollcall-list/rollcall/pipeline"
)

var errNotRecorded = errors.New("the recorded crawl did not read it")

// lookups are the parts of the settings that come from the network: block lists at a URL, and the addresses of host
// names, by their keys. A crawl attaches them to its recording, and a replay takes them from there.
// The members' names are part of the recording's format. The methods are safe for concurrent use.
type lookups struct {
	Hosts      map[string][]netip.Addr  `json:"hosts"`
	BlockLists map[string]*recordedList `json:"block_lists"`

	mu        sync.Mutex
	replaying bool
}

type recordedList struct {
	Blocks []recordedBlock `json:"blocks"`
	// Whole is unset if reading it failed or ended early, and Error then says why.
	Whole bool   `json:"whole"`
	Error string `json:"error,omitempty"`
}

type recordedBlock struct {
	Prefix netip.Prefix `json:"prefix,omitzero"`
	Port   uint16       `json:"port,omitzero"`
	Name   string       `json:"name,omitempty"`
	Reason string       `json:"reason,omitempty"`
}

func newLookups() *lookups {
	return &lookups{Hosts: map[string][]netip.Addr{}, BlockLists: map[string]*recordedList{}}
}

// LookupNetIP makes lookups a source.Resolver.
func (l *lookups) LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error) {
	if l.replaying {
		if ips := l.Hosts[source.HostKey(host)]; len(ips) > 0 {
			return ips, nil
		}
		return nil, errNotRecorded
	}
	ips, err := net.DefaultResolver.LookupNetIP(ctx, network, host)
	l.mu.Lock()
	defer l.mu.Unlock()
	if err == nil {
		l.Hosts[source.HostKey(host)] = ips
	}
	return ips, err
}

// blockList returns the blocks of the remote list with a published name. With an error it returns what was read.
func (l *lookups) blockList(name, url string, fetch func() ([]pipeline.Block, error)) ([]pipeline.Block, error) {
	if l.replaying {
		// Older releases recorded a list under its URL.
		return cmp.Or(l.BlockLists[name], l.BlockLists[phrase.URL(url)], &recordedList{}).replay()
	}
	blocks, err := fetch()
	list := &recordedList{Whole: err == nil}
	if err != nil {
		list.Error = err.Error()
	}
	for _, b := range blocks {
		list.Blocks = append(list.Blocks, recordedBlock{b.Prefix, b.Port, b.Name, b.Reason})
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.BlockLists[name] = list
	return blocks, err
}

func (list *recordedList) replay() (blocks []pipeline.Block, err error) {
	for _, b := range list.Blocks {
		blocks = append(blocks, pipeline.Block{Prefix: b.Prefix, Port: b.Port, Name: b.Name, Reason: b.Reason})
	}
	if !list.Whole {
		err = errors.New(cmp.Or(list.Error, errNotRecorded.Error()))
	}
	return blocks, err
}

// checkRecording finds a slip before the crawl is spent, and keeps a recording from replacing any other kind of file.
func (job Job) checkRecording() error {
	if job.Record == "" {
		return nil
	}
	if job.Replay != "" {
		return cli.Usagef("--record and --replay do not go together: a replay sees nothing new")
	}
	err := outdir.CheckWritable(job.Record)
	if f, openErr := os.Open(job.Record); err == nil && openErr == nil {
		defer f.Close()
		if info, statErr := f.Stat(); statErr != nil || info.Size() > 0 && !pipeline.IsRecording(f) {
			err = errors.New("it exists and is no recording; name another file")
		}
	}
	if err != nil {
		return cli.Usagef("cannot record to %s: %w", phrase.Source(job.Record), input.WithoutPath(err))
	}
	return nil
}

func (w *wiring) save(recording *pipeline.Recording, job Job) (err error) {
	// The crawl may have written one of its own files under that name.
	if err := job.checkRecording(); err != nil {
		return err
	}
	recording.Attachment, err = json.Marshal(w.lookups, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	var file bytes.Buffer
	if err := recording.Write(&file); err != nil {
		return err
	}
	return outdir.WriteFile(job.Record, file.Bytes())
}

// load reads a recording, and has the settings' lookups answered from it.
func (w *wiring) load(path string) (*pipeline.Recording, error) {
	recording, err := readRecording(path, w.lookups)
	if err != nil {
		return nil, cli.Usagef("cannot replay %s: %w", phrase.Source(path), input.WithoutPath(err))
	}
	w.lookups.replaying, w.now = true, recording.Started()
	return recording, nil
}

func readRecording(path string, attached *lookups) (*pipeline.Recording, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	recording, err := pipeline.ReadRecording(f)
	if err != nil || len(recording.Attachment) == 0 {
		return recording, err
	}
	strict := json.WithUnmarshalers(json.UnmarshalFromFunc(readBlock))
	if err := json.Unmarshal(recording.Attachment, attached, strict); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	// Older releases recorded a host name under the name itself.
	for name, ips := range maps.Clone(attached.Hosts) {
		attached.Hosts[source.HostKey(name)] = ips
	}
	return recording, nil
}

// readBlock refuses a bad block at once, before millions of empty objects can fill the memory.
func readBlock(dec *jsontext.Decoder, b *recordedBlock) error {
	type members recordedBlock
	if err := json.UnmarshalDecode(dec, (*members)(b)); err != nil {
		return err
	}
	if !b.Prefix.IsValid() && b.Name == "" {
		return errors.New("a block needs an address or a name")
	}
	return nil
}
