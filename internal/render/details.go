package render

import (
	"net/netip"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rollcall-list/rollcall/snapshot"
)

// Details is details.json: the listed servers, in order. docs/details.schema.json explains each member.
type Details struct {
	GeneratedAt time.Time `json:"generated_at"`
	Servers     []detail  `json:"servers"`
}

type detail struct {
	Address    netip.AddrPort `json:"address"`
	Name       string         `json:"name"`
	Map        string         `json:"map"`
	Players    int            `json:"players"`
	Humans     int            `json:"humans"`
	MaxPlayers int            `json:"max_players"`
	Password   bool           `json:"password"`
	GameMode   string         `json:"game_mode"`
	Country    string         `json:"country"`
	Answering  bool           `json:"answering"`
}

func details(s *snapshot.Snapshot) ([]byte, error) {
	all := Details{GeneratedAt: s.GeneratedAt}
	for i := range s.Servers {
		if v := &s.Servers[i]; v.Listed {
			all.Servers = append(all.Servers, detail{
				v.Address, v.Name, v.Map, v.Players, v.Humans, v.MaxPlayers, v.Password, v.GameMode, v.Country,
				v.Reason.IsAnswering(),
			})
		}
	}
	return json.Marshal(&all)
}
