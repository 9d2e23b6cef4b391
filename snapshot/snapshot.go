// Package snapshot is the result of a crawl, as data, and its file format, snapshot.json.
//
// A [Snapshot] holds every address that a crawl knew, with its verdict. Listed servers come first, in list order.
// The file is the hand-over from crawl to publish, the next crawl's memory, and a public record: it never holds a
// player's name, a secret or a local path. Names, maps and descriptions are whatever servers said, so escape them.
//
// Use [Read] on a published file and [Snapshot.Listed] for what players get.
//
// A file written by one release opens whole in every later one. Releases add members, reasons and signal codes
// without raising [Version], so readers must accept those that they do not know.
package snapshot

import (
	"net/netip"
	"time"
)

// A Snapshot is everything that one crawl found and remembers.
type Snapshot struct {
	Version int `json:"version"`
	// Revision rises when a release adds members that [Read] must work out for older files.
	Revision    int       `json:"revision,omitzero"`
	GeneratedAt time.Time `json:"generated_at"`
	// Lineage is the time of the first crawl of this history, and Sequence counts its crawls, from 1.
	Lineage  time.Time `json:"lineage"`
	Sequence int       `json:"sequence"`
	// Ancestors holds the GeneratedAt of the last 100 crawls that this one descends from, the latest last.
	Ancestors []time.Time `json:"ancestors,omitempty"`

	GeoCredit Credit   `json:"geo_credit,omitzero"`
	Sources   []Source `json:"sources,omitempty"`
	// BlockLists are the block lists, and the entries that block a host name. Reading any of them can fail.
	BlockLists []BlockList `json:"block_lists,omitempty"`
	Problems   []Problem   `json:"problems,omitempty"`
	// ForcedAt is the time of the latest crawl with --force. What was lost before it is no problem.
	ForcedAt time.Time `json:"forced_at,omitzero"`
	// History covers the last 30 days with at most one point an hour, oldest first. After a jump of the clock it also
	// keeps the points from before, for up to two days.
	History []Point `json:"history,omitempty"`
	// Lists holds the number of servers in each filtered list, by its name.
	Lists map[string]int `json:"lists,omitempty"`
	// CvarsWanted is a digest of the settings that chose each server's [Answer.Cvars].
	// When it changes, all are asked again.
	CvarsWanted string `json:"cvars_wanted,omitempty"`
	// Hosts holds the last known addresses of the host names in seeds, blocks and overrides, by a digest of each name.
	// A blocked name also has an empty entry under its [BlockedHostKey].
	Hosts map[string][]netip.Addr `json:"hosts,omitempty"`
	// Files are the files that were written beside this snapshot.
	Files []File `json:"files,omitempty"`

	Servers []Server `json:"servers,omitzero"`
}

// A Credit is the attribution that a country database's licence asks for.
type Credit struct {
	Text string `json:"text"`
	URL  string `json:"url,omitempty"`
}

// A Source is the account of one place that named addresses.
type Source struct {
	// Name is a file's base name, a URL's host, a master's address, "arguments", "steam" and so on.
	// The second of one name has " (2)" after it.
	Name string `json:"name"`
	// Gave counts its distinct addresses. Listed counts those of its servers that are listed, and Unique those that
	// no other source names. While it fails, its servers include those that it gave before.
	Gave   int `json:"gave"`
	Listed int `json:"listed"`
	Unique int `json:"unique"`
	// Witness marks another Rollcall, and Witnessed counts the servers that are listed on its word alone.
	Witness   bool `json:"witness,omitzero"`
	Witnessed int  `json:"witnessed,omitzero"`
	// Error says why it failed, or what is wrong with some of its lines, as it has in every crawl from FailingSince on.
	Error        string    `json:"error,omitempty"`
	FailingSince time.Time `json:"failing_since,omitzero"`
}

// A BlockList is the account of one block list, or of one entry that blocks a host name.
type BlockList struct {
	// Name is formed as a [Source]'s is.
	Name string `json:"name"`
	// Entries counts its entries when it was last accepted.
	Entries int `json:"entries"`
	// Error says why it was not read whole or not accepted, as in every crawl from FailingSince on.
	Error        string    `json:"error,omitempty"`
	FailingSince time.Time `json:"failing_since,omitzero"`
}

// A Point is the size of the list at one time. Players is the sum of the listed servers' [Server.Humans].
type Point struct {
	At      time.Time `json:"at"`
	Listed  int       `json:"listed"`
	Players int       `json:"players"`
	// Answering counts the listed servers that answered the crawler or a witness.
	Answering int `json:"answering,omitzero"`
}

// A File is one published file. Name is relative to the snapshot and uses forward slashes.
type File struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

// Listed returns the servers that players get, in list order.
func (s *Snapshot) Listed() []Server {
	var listed []Server
	for i := range s.Servers {
		if s.Servers[i].Listed {
			listed = append(listed, s.Servers[i])
		}
	}
	return listed
}

// BlockedHostKey returns the key in [Snapshot.Hosts] which says that a host name was already blocked in that crawl.
func BlockedHostKey(key string) string { return key + "-blocked" }
