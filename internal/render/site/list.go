package site

import (
	"net/netip"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollcall-list/rollcall/snapshot"
)

const listName = "page/list.json"

// A FilteredList is lists/NAME.txt and lists/NAME.json: the filter, and the servers that it took, in list order.
type FilteredList struct {
	Name       string           `json:"name"`
	Countries  []string         `json:"countries"`
	Modes      []string         `json:"modes"`
	MinPlayers int              `json:"min_players"`
	Password   *bool            `json:"password"`
	Limit      int              `json:"limit"`
	Servers    []netip.AddrPort `json:"-"`
}

// A listHead is what the page needs along with its first rows.
type listHead struct {
	Format      int    `json:"format"`
	GeneratedAt string `json:"generated_at"`
	Listed      int    `json:"listed"`
	Players     int    `json:"players"`
	Known       int    `json:"known"`
}

// A listTail is what can wait until all rows have come.
type listTail struct {
	Lists   []listMembers           `json:"lists"`
	LeftOut map[snapshot.Reason]int `json:"left_out"`
	Sources []snapshot.Source       `json:"sources"`
	// History holds Unix time, listed servers and players.
	History [][3]int64 `json:"history"`
}

type listMembers struct {
	FilteredList
	Size int `json:"size"`
	// Members has a bit for each row, the lowest bit of a byte first.
	Members []byte `json:"members"`
}

// encodeList returns one JSON object: the head, the listed servers, then the tail. Each server has a line to itself,
// so that the page can show the first ones while the rest are on their way.
func encodeList(s *snapshot.Snapshot, lists []FilteredList) ([]byte, error) {
	head := listHead{Format: dataFormat, GeneratedAt: crawlTime(s.GeneratedAt), Known: len(s.Servers)}
	tail := listTail{LeftOut: map[snapshot.Reason]int{}, Sources: s.Sources}
	listed := make([]*snapshot.Server, 0, len(s.Servers))
	for i := range s.Servers {
		if server := &s.Servers[i]; server.Listed {
			listed = append(listed, server)
			head.Players += max(humans(server), 0)
		} else {
			tail.LeftOut[server.Reason]++
		}
	}
	head.Listed = len(listed)
	for _, list := range lists {
		tail.Lists = append(tail.Lists, listMembers{list, len(list.Servers), memberBits(listed, list.Servers)})
	}
	for _, point := range s.History {
		tail.History = append(tail.History, [3]int64{point.At.Unix(), int64(point.Listed), int64(point.Players)})
	}

	headJSON, err := json.Marshal(head)
	if err != nil {
		return nil, err
	}
	tailJSON, err := json.Marshal(tail, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	const usualRowBytes = 128
	data := make([]byte, 0, len(headJSON)+len(listed)*usualRowBytes+len(tailJSON))
	data = append(append(data, headJSON[:len(headJSON)-1]...), `,"servers":[`...)
	separator := "\n"
	for _, server := range listed {
		data = appendRow(append(data, separator...), server)
		separator = ",\n"
	}
	return append(append(data, "],"...), tailJSON[1:]...), nil
}

func memberBits(listed []*snapshot.Server, members []netip.AddrPort) []byte {
	bits := make([]byte, (len(listed)+7)/8)
	for i, server := range listed {
		if len(members) > 0 && members[0] == server.Address {
			bits[i/8] |= 1 << (i % 8)
			members = members[1:]
		}
	}
	return bits
}

// appendRow appends the array that toRow in assets/js/data.js takes apart.
func appendRow(row []byte, server *snapshot.Server) []byte {
	var answer snapshot.Answer
	if server.Answer != nil {
		answer = *server.Answer
	}
	row = append(server.Address.AppendTo(append(row, `["`...)), '"')
	for _, text := range [...]string{answer.Name, answer.Map, server.GameMode, server.Country, string(server.Reason)} {
		row = appendText(append(row, ','), text)
	}
	for _, number := range [...]int{humans(server), answer.Bots, answer.MaxPlayers, uptimePerMille(server), bit(answer.Password)} {
		row = appendInt(append(row, ','), number)
	}
	return append(row, ']')
}
