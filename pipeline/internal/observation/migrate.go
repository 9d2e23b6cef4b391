package observation

import (
	"cmp"
	"strings"

	"github.com/rollcall-list/rollcall/internal/phrase"
)

// This file is the one place that mends what version 1 of a recording holds.

// A storedServer is a line of any version. Version 1 has its answers in looks, of which a crawl could take several.
type storedServer struct {
	*Server
	Looks []struct {
		Info   *Info   `json:"info"`
		Roster *Roster `json:"roster"`
	} `json:"looks"`
}

func (stored storedServer) migrate() *Server {
	s := cmp.Or(stored.Server, &Server{})
	for _, look := range stored.Looks {
		s.Info, s.Roster = cmp.Or(s.Info, look.Info), cmp.Or(s.Roster, look.Roster)
	}
	return s
}

// nameURLsByHost renames the sources that are named by a whole URL, whose path may be a secret.
func nameURLsByHost(sources []Source) {
	taken := phrase.Names{}
	for i, source := range sources {
		if strings.Contains(source.Name, "://") {
			sources[i].Name = taken.Next(phrase.Source(phrase.WithoutNumber(source.Name)))
		}
	}
}
