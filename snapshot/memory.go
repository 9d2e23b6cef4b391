package snapshot

import "time"

// Memory is what one crawl leaves for the next about a server. It holds no nickname and no challenge.
type Memory struct {
	// Sightings are the signals that a later crawl may confirm, and that a lost packet must not undo.
	Sightings []Sighting `json:"sightings,omitempty"`

	// Roster is a digest of its players' connection times, and of a few bits of their names, too few to give one away.
	// RosterSince is the first crawl that saw it.
	Roster      string    `json:"roster,omitempty"`
	RosterSince time.Time `json:"roster_since,omitzero"`

	// Cvars are those of its public cvars that name a mode or that a block matched. CvarsAt is when it gave them, or zero
	// if they are to be asked for again.
	Cvars   []Cvar    `json:"cvars,omitempty"`
	CvarsAt time.Time `json:"cvars_at,omitzero"`

	// Excused is set once the guard has taken the server off its baseline, so that it does not do so twice.
	Excused bool `json:"excused,omitzero"`
}

// A Sighting is a signal that was found from the crawl at Since to the crawl at Seen, and not refuted since.
type Sighting struct {
	Signal
	Since time.Time `json:"since"`
	Seen  time.Time `json:"seen"`
	// Other is the address that a mirror copies, or that a redirect points to.
	Other string `json:"other,omitempty"`
	// LagSeconds is how much older a mirror's roster was than its original's.
	LagSeconds int `json:"lag,omitzero"`
	// Guessed is set if lost packets may have decided which of two equals is the mirror. The next crawl decides anew.
	Guessed bool `json:"guessed,omitzero"`
}

// A Cvar is one of a server's public settings.
type Cvar struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}
