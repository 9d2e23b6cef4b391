package snapshot

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	// maxStatusBytes keeps status.json under 4 kB, so that a monitor can fetch it every minute.
	maxStatusBytes = 3999
	// maxStatusReadBytes leaves room for what later releases add.
	maxStatusReadBytes = 64 << 10
	maxSourceNameBytes = 80
	// digestLength is enough to tell one list from the next. It proves nothing against a forger.
	digestLength = 12
)

// A Status sums a [Snapshot] up for monitors. It is published as status.json.
type Status struct {
	GeneratedAt time.Time `json:"generated_at"`
	Lineage     time.Time `json:"lineage"`
	Sequence    int       `json:"sequence"`

	Listed int `json:"listed"`
	// Answering counts the listed servers that answered the crawler or a witness.
	Answering int `json:"answering"`
	Players   int `json:"players"`
	// Reasons counts all addresses, listed or not.
	Reasons  map[Reason]int `json:"reasons"`
	Problems []Problem      `json:"problems"`

	// Sources starts with those that fail. SourcesOmitted counts those for which the file had no room.
	Sources        []SourceState `json:"sources"`
	SourcesOmitted int           `json:"sources_omitted,omitzero"`
	// Digests has the first digits of each list's SHA-256, by the file's name. Filtered lists may be missing.
	Digests map[string]string `json:"digests,omitempty"`
}

// A SourceState says whether a source, a witness or a block list works.
type SourceState struct {
	Name string     `json:"name"`
	Kind SourceKind `json:"kind"`
	OK   bool       `json:"ok"`
	// Entries counts a source's addresses, or a block list's entries.
	Entries      int       `json:"entries"`
	FailingSince time.Time `json:"failing_since,omitzero"`
}

// A SourceKind is "source", "witness" or "block-list".
type SourceKind string

// Status returns the snapshot's status, with every source.
func (s *Snapshot) Status() *Status {
	status := &Status{
		GeneratedAt: s.GeneratedAt,
		Lineage:     s.Lineage,
		Sequence:    s.Sequence,
		Reasons:     map[Reason]int{},
		Problems:    s.Problems,
		Sources:     s.sourceStates(),
		Digests:     map[string]string{},
	}
	for i := range s.Servers {
		server := &s.Servers[i]
		status.Reasons[server.Reason]++
		if !server.Listed {
			continue
		}
		status.Listed++
		status.Players += server.Humans
		if server.Reason.IsAnswering() {
			status.Answering++
		}
	}
	for _, file := range s.Files {
		if strings.HasPrefix(file.Name, "servers.") || isFilteredList(file.Name) {
			status.Digests[file.Name] = firstBytes(file.SHA256, digestLength)
		}
	}
	return status
}

func (s *Snapshot) sourceStates() []SourceState {
	var failing, working []SourceState
	add := func(state SourceState) {
		if state.OK {
			working = append(working, state)
		} else {
			failing = append(failing, state)
		}
	}
	for _, source := range s.Sources {
		kind := SourceKind("source")
		if source.Witness {
			kind = "witness"
		}
		add(SourceState{source.Name, kind, source.Error == "", source.Gave, source.FailingSince})
	}
	for _, list := range s.BlockLists {
		add(SourceState{list.Name, "block-list", list.Error == "", list.Entries, list.FailingSince})
	}
	return append(failing, working...)
}

func isFilteredList(name string) bool { return strings.HasPrefix(name, "lists/") }

func firstBytes(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}

// Encode returns the content of status.json, which is always under 4 kB. To get there, it first leaves out the digests
// of filtered lists, then sources from the end, and then the ends of the problems' messages.
func (s *Status) Encode() ([]byte, error) {
	short := *s
	short.Sources, short.Problems = slices.Clone(s.Sources), slices.Clone(s.Problems)
	for i := range short.Sources {
		short.Sources[i].Name = firstBytes(short.Sources[i].Name, maxSourceNameBytes)
	}
	for {
		data, err := json.Marshal(&short, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
		if data = append(data, '\n'); err != nil || len(data) <= maxStatusBytes {
			return data, err
		}
		if !short.dropDigests() && !short.dropSources() && !short.cutMessages() {
			return nil, errors.New("the status is larger than 4 kB")
		}
	}
}

func (s *Status) dropDigests() (dropped bool) {
	all := s.Digests
	s.Digests = map[string]string{}
	for name, digest := range all {
		if !isFilteredList(name) {
			s.Digests[name] = digest
		}
	}
	return len(s.Digests) < len(all)
}

// dropSources drops a tenth of the sources, so that thousands of them take few rounds.
func (s *Status) dropSources() (dropped bool) {
	count := (len(s.Sources) + 9) / 10
	s.Sources = s.Sources[:len(s.Sources)-count]
	s.SourcesOmitted += count
	return count > 0
}

// cutMessages is needed only for messages full of characters that JSON must escape.
func (s *Status) cutMessages() (cut bool) {
	for i, problem := range s.Problems {
		s.Problems[i].Message = firstBytes(problem.Message, len(problem.Message)/2)
		cut = cut || problem.Message != ""
	}
	return cut
}

// ReadStatus reads a status.json of at most 64 KiB.
func ReadStatus(r io.Reader) (*Status, error) {
	var status Status
	if err := json.UnmarshalRead(io.LimitReader(r, maxStatusReadBytes), &status); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	if status.GeneratedAt.IsZero() {
		return nil, errors.New("it has no generated_at")
	}
	return &status, nil
}
