package site

import (
	"fmt"
	"strings"
)

// urlPlaceholder is what the page's script replaces with the address of the list that the player chose.
const urlPlaceholder = "{url}"

// The first two masters are those that NextClient ships. Selected is a position among them, from 0.
const vdfFormat = `"MasterServer"
{
	"Selected"	"2"
	"CacheServers"	"false"
	"Servers"
	{
		"Steam"
		{
			"address"	"hl1master.steampowered.com:27011"
			"site"		""
			"region"	"0x03"
		}
		"Tsarvar"
		{
			"address"	"ms.tsarvar.com:27010"
			"site"		"https://tsarvar.com/"
			"region"	"0xFF"
		}
		"Rollcall"
		{
			"address"	"%s"
		}
	}
}
`

// MasterServerVDF returns a platform/config/MasterServer.vdf that keeps the client's own masters and selects listURL.
func MasterServerVDF(listURL string) string {
	// The format has no dependable escapes, but a URL has its own.
	var quoted strings.Builder
	for _, c := range []byte(listURL) {
		if c <= ' ' || c == '"' || c == '\\' {
			fmt.Fprintf(&quoted, "%%%02X", c)
		} else {
			quoted.WriteByte(c)
		}
	}
	return fmt.Sprintf(vdfFormat, quoted.String())
}
