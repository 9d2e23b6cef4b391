package fleet

import (
	"encoding/binary"
	"encoding/json"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// A MasterKind is how a UDP master hands out its list.
type MasterKind int

// The kinds.
const (
	MasterPaged     MasterKind = iota // a page for each request
	MasterBurst                       // every page at once, each with a terminator, and only for a first request
	MasterRepeating                   // one page with no terminator, whatever is asked
)

// Master returns the Script of a UDP master.
func Master(kind MasterKind, addresses []netip.AddrPort, pageSize int) func(request []byte) [][]byte {
	return func(request []byte) (pages [][]byte) {
		seed, filter, _ := strings.Cut(string(request[min(2, len(request)):]), "\x00")
		after, err := netip.ParseAddrPort(seed)
		switch {
		case err != nil || request[0] != '1' || !strings.Contains(filter, "cstrike"):
		case kind == MasterRepeating:
			pages = append(pages, MasterPage(addresses, false))
		case kind == MasterPaged:
			rest := addresses[slices.Index(addresses, after)+1:]
			pages = append(pages, MasterPage(rest[:min(pageSize, len(rest))], len(rest) < pageSize))
		case after.Port() == 0:
			for page := range slices.Chunk(addresses, pageSize) {
				pages = append(pages, MasterPage(page, true))
			}
		}
		return pages
	}
}

// MasterPage returns one datagram of a master's list.
func MasterPage(addresses []netip.AddrPort, terminated bool) []byte {
	page := []byte(Header + "f\n")
	for _, a := range addresses {
		page = binary.BigEndian.AppendUint16(append(page, a.Addr().AsSlice()...), a.Port())
	}
	if terminated {
		page = append(page, 0, 0, 0, 0, 0, 0)
	}
	return page
}

// A SteamRow is one server in Steam's Web API.
type SteamRow struct {
	Address string `json:"addr"`
	Region  int    `json:"region,omitzero"`
	Players int    `json:"players,omitzero"`
	Map     string `json:"map,omitzero"`
	Secure  bool   `json:"secure,omitzero"`
	OS      string `json:"os,omitzero"`
}

// Steam stands in for GetServerList, with its default of 100 rows and its cap of 10,000.
func Steam(key string, rows []SteamRow) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Webapi-Key") != key || r.URL.Path != "/IGameServersService/GetServerList/v1/" {
			http.Error(w, "<html>Forbidden</html>", http.StatusForbidden)
			return
		}
		limit, err := strconv.Atoi(r.FormValue("limit"))
		if err != nil {
			limit = 100
		}
		var reply struct {
			Response struct {
				Servers []SteamRow `json:"servers,omitempty"`
			} `json:"response"`
		}
		pairs := strings.Split(r.FormValue("filter"), `\`)[1:]
		for _, row := range rows {
			if len(reply.Response.Servers) < min(limit, 10_000) && row.passes(pairs) {
				reply.Response.Servers = append(reply.Response.Servers, row)
			}
		}
		_ = json.NewEncoder(w).Encode(reply)
	}
}

func (row SteamRow) passes(pairs []string) bool {
	for negated := 0; len(pairs) >= 2; pairs = pairs[2:] {
		switch {
		case pairs[0] == "nor":
			negated, _ = strconv.Atoi(pairs[1])
		case row.has(pairs[0], pairs[1]) == (negated > 0):
			return false
		default:
			negated--
		}
	}
	return true
}

func (row SteamRow) has(key, value string) bool {
	switch key {
	case "appid":
		return value == "10"
	case "region":
		return value == strconv.Itoa(row.Region)
	case "map":
		return value == row.Map
	case "gameaddr":
		return strings.HasPrefix(row.Address, value+":")
	case "secure":
		return row.Secure
	case "linux":
		return row.OS == "l"
	case "noplayers":
		return row.Players == 0
	}
	return key == "password"
}
