package site

import (
	"time"

	"github.com/rollcall-list/rollcall/snapshot"
)

// A changeKind says what the last day did to a server. It is a key of CHANGE_TONES in assets/js/topics.js.
type changeKind string

// changeOf returns "" for a server that has not changed in the day before now.
func changeOf(s *snapshot.Server, now time.Time) changeKind {
	var changed, left, joined bool
	for _, c := range s.Changes() {
		if now.Sub(c.At) <= 24*time.Hour {
			changed = true
			left = left || c.From.IsListed() && !c.To.IsListed()
			joined = joined || !c.From.IsListed() && c.To.IsListed()
		}
	}
	switch {
	case left && s.Listed:
		return "returned"
	case left:
		return "left"
	case joined:
		return "joined"
	case s.Doubted && now.Sub(s.DoubtedSince) <= 24*time.Hour:
		return "doubted"
	case changed && s.Listed:
		return "stayed"
	case changed:
		return "stayedOut"
	}
	return ""
}
