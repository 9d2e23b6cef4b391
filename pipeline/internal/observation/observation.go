// Package observation is what one crawl saw, with no judgement in it, and the recording that holds it.
//
// An observation has no nickname and no challenge in it. Where deciding must compare those, each distinct one has a
// serial number, which means nothing outside its observation.
package observation

import (
	"net/netip"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/snapshot"
)

// An Observation is all that deciding needs besides the settings.
type Observation struct {
	// Started is when the sources had answered, and Ended when the last server had.
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended"`

	// Datagrams is how many were sent, or 0 if the prober does not count them.
	Datagrams int `json:"datagrams,omitzero"`
	// HasCountries is set if there was a country database, which GeoCredit names.
	HasCountries bool            `json:"has_countries,omitzero"`
	GeoCredit    snapshot.Credit `json:"geo_credit,omitzero"`
	// CvarsWanted is a digest of the settings that chose which cvars were kept. AllCvars is set if the others were too.
	CvarsWanted string `json:"cvars_wanted,omitempty"`
	AllCvars    bool   `json:"all_cvars,omitzero"`
	// Attachment is the caller's own data.
	Attachment []byte `json:"attachment,omitempty"`

	// Previous is the snapshot that the crawl began from, or nil.
	Previous *snapshot.Snapshot `json:"-"`
	Sources  []Source           `json:"-"`
	// Servers are the addresses that were asked, in order.
	Servers []*Server `json:"-"`
}

// MemorySource is the name under which the last snapshot stands among the sources.
const MemorySource = "last snapshot"

// A Source is what one source gave.
type Source struct {
	Name   string `json:"name"`
	Origin Origin `json:"origin"`
	// Error is set if it has failed. Fault is set if only some of its lines have.
	Error string `json:"error,omitempty"`
	Fault string `json:"fault,omitempty"`
	// Unsure is set if the operator may not have meant to take out what it no longer gives.
	Unsure bool `json:"unsure,omitzero"`
	// Addresses are in the source's own order.
	Addresses []address.Packed `json:"addresses"`
	// Hosts says which of them the operator's host names give.
	Hosts []HostAddress `json:"hosts,omitempty"`
	// Skipped counts the addresses that it gave beyond its share of the budget. They are not in Addresses.
	Skipped int `json:"skipped,omitzero"`
	// Witness is nil unless the source is another Rollcall.
	Witness *Witness `json:"witness,omitzero"`
}

// A HostAddress is an address that a host name in a source stands for.
type HostAddress struct {
	// Key stands for the name. It is published, and the same in every crawl.
	Key     string         `json:"key"`
	Address netip.AddrPort `json:"address"`
	// Written is set if the source also has the address itself.
	Written bool `json:"written,omitzero"`
}

// ErrorText returns an error as a snapshot may hold it, or "" for nil.
func ErrorText(err error) string {
	const maxBytes = 400
	if err == nil {
		return ""
	}
	return phrase.Cut(strings.ToValidUTF8(err.Error(), "\uFFFD"), maxBytes)
}

// A Witness is what another Rollcall saw for itself in its crawl at GeneratedAt, which is zero if it was not read.
type Witness struct {
	GeneratedAt time.Time   `json:"generated_at,omitzero"`
	Servers     []Testimony `json:"servers,omitempty"`
}

// A Testimony is a witness's word on one server that it lists on the server's own answer.
type Testimony struct {
	Address        netip.AddrPort     `json:"address"`
	Info           snapshot.Info      `json:"answer"`
	Humans         int                `json:"humans,omitzero"`
	GameMode       string             `json:"game_mode,omitempty"`
	Doubted        bool               `json:"doubted,omitzero"`
	Handshake      snapshot.Handshake `json:"handshake,omitempty"`
	ChallengesInfo bool               `json:"challenges_info,omitzero"`
}

// An Origin says how far a source is trusted.
type Origin int

// The origins, the least trusted first.
const (
	OriginPublic Origin = iota
	OriginPrivate
	OriginOperator
)
