package pipeline

import (
	"context"
	"fmt"
	"strings"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/nextclient"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A Witness is another Rollcall, on another network, whose word is taken for servers that are silent from here.
type Witness interface {
	// Name is published, as a [Source]'s is.
	Name() string
	// Fetch returns the witness's latest snapshot. The origin says how far its addresses are trusted, and is never
	// taken for more than [OriginPrivate]. The error is published.
	Fetch(ctx context.Context) (*snapshot.Snapshot, Origin, error)
}

const (
	maxWitnessedServers = 100_000
	// maxTextBytes is the longest name, map or description that a server can give.
	maxTextBytes = 255
)

// hear keeps what a witness saw for itself. What it lists by grace, by a pin or on another witness's word is left
// out, so that two lists can be each other's witness without keeping a dead server alive.
func hear(ctx context.Context, witness Witness) (observation.Source, error) {
	nothing := observation.Source{Name: witness.Name(), Witness: &observation.Witness{}}
	s, origin, err := witness.Fetch(ctx)
	if err != nil {
		return nothing, err
	}
	word := &observation.Witness{GeneratedAt: s.GeneratedAt.UTC()}
	heard := observation.Source{Name: witness.Name(), Origin: min(origin, OriginPrivate), Witness: word}
	for i := range s.Servers {
		server := &s.Servers[i]
		a, ok := address.Pack(server.Address)
		if !ok || !server.Listed || server.Reason != snapshot.ReasonOK || !server.Answered() {
			continue
		}
		if len(heard.Addresses) == maxWitnessedServers {
			return nothing, fmt.Errorf("it lists more than the limit of %d servers", maxWitnessedServers)
		}
		heard.Addresses, word.Servers = append(heard.Addresses, a), append(word.Servers, newTestimony(server))
	}
	return heard, nil
}

// newTestimony holds a witness's word to the limits of a server's own answer, because the file may hold anything.
func newTestimony(s *snapshot.Server) observation.Testimony {
	t := observation.Testimony{
		Address: s.Address, Info: s.Info, Humans: min(max(s.Humans, 0), observation.MaxSeats),
		Doubted: s.Doubted, ChallengesInfo: s.ChallengesInfo,
	}
	for _, text := range []*string{&t.Info.Name, &t.Info.Map, &t.Info.Description, &t.Info.Folder} {
		*text = strings.Clone(phrase.Cut(strings.ToValidUTF8(*text, "\uFFFD"), maxTextBytes))
	}
	for _, count := range []*int{&t.Info.Players, &t.Info.MaxPlayers, &t.Info.Bots, &t.Info.Protocol} {
		*count = min(max(*count, 0), 255)
	}
	if nextclient.ValidMode(s.GameMode) {
		t.GameMode = s.GameMode
	}
	switch s.Handshake {
	case snapshot.HandshakeEmulated, snapshot.HandshakeSteam, snapshot.HandshakeOther:
		t.Handshake = s.Handshake
	}
	return t
}
