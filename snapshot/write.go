package snapshot

import (
	"bytes"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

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

// likelyBytes estimates the servers' size in the file, a little on the large side.
func likelyBytes(servers []Server) (total int) {
	const verdictBytes, answerBytes = 110, 800
	for i := range servers {
		total += verdictBytes + len(servers[i].Evidence)
		if servers[i].Answered() {
			total += answerBytes
		}
	}
	return total
}

// serverMembers is a Server without its methods.
type serverMembers Server

// MarshalJSONTo leaves out the name and the counts where the server has given none that may be published.
func (s *Server) MarshalJSONTo(enc *jsontext.Encoder) error {
	if s.Info != (Info{}) {
		return json.MarshalEncode(enc, (*serverMembers)(s))
	}
	// Each of these hides the member of the same name.
	return json.MarshalEncode(enc, &struct {
		*serverMembers
		Name        bool `json:"name,omitzero"`
		Map         bool `json:"map,omitzero"`
		Description bool `json:"description,omitzero"`
		Players     bool `json:"players,omitzero"`
		MaxPlayers  bool `json:"max_players,omitzero"`
		Bots        bool `json:"bots,omitzero"`
	}{serverMembers: (*serverMembers)(s)})
}
