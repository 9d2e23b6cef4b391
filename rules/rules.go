// Package rules tells a Counter-Strike 1.6 server's game mode from what it says about itself.
//
// A [Set] is a file in the format of NextClient's game_mode_rules.json, and gives exactly the client's answer for a
// server's name, game description and map. Use [Default], or [Parse] a file of your own.
//
// Where a Set's [Match] is not Decided, [Cvars] can use what the client cannot see: the public cvars that mods
// register, from the server's answer to A2S_RULES.
//
// Both never change once made, and are safe for concurrent use. The embedded files improve between releases, so a
// server's mode may change; the file formats do not.
package rules

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"
)

// Server is what a server says about itself, in the bytes that it sent. They need not be valid UTF-8.
type Server struct{ Name, Map, Description string }

// Match is a mode and the reason for it.
type Match struct {
	// Mode is a game mode identifier, or "" for none.
	Mode string
	// Decided is false when no rule matched, or the rules that count disagreed.
	Decided bool
	// Why is a short phrase for people. It holds no text from the server, and its wording may change.
	Why string
}

// Set is a parsed rule file.
type Set struct {
	defaultMode    string
	rules          []rule
	keywords, maps index
}

type rule struct {
	label                  string
	mode                   string
	priority               int32
	needsKeyword, needsMap bool
}

//go:embed game_mode_rules.json
var defaultRules string

// DefaultFile returns the text of the embedded rule file.
func DefaultFile() string { return defaultRules }

// Default returns the embedded rules, which cover every mode that the client knows. Each call parses them anew.
func Default() *Set {
	set, _, err := Parse([]byte(defaultRules))
	if err != nil {
		panic("rules: the embedded game_mode_rules.json: " + err.Error())
	}
	return set
}

// Modes returns the modes that Match can give, the default first, with repeats. A nil Set has none.
func (s *Set) Modes() []string {
	if s == nil {
		return nil
	}
	modes := []string{s.defaultMode}
	for i := range s.rules {
		modes = append(modes, s.rules[i].mode)
	}
	return modes
}

// Match returns the mode that the client would give the server with these rules.
func (s *Set) Match(server Server) Match {
	// 20 hits are enough for most servers, and stay on the stack. Thousands of goroutines may call Match at once.
	hits := s.keywords.search(make([]hit, 0, 20), server.Name, inName)
	hits = s.keywords.search(hits, server.Description, inDescription)
	hits = s.maps.search(hits, server.Map, inMap)
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Compare(a.rule, b.rule) })

	var winner, rival evidence
	for len(hits) > 0 {
		var found evidence
		found, hits = s.nextRule(hits)
		switch {
		case !found.matches():
		case winner.rule == nil || found.rule.priority > winner.rule.priority:
			winner, rival = found, evidence{}
		case found.rule.priority == winner.rule.priority && !strings.EqualFold(found.rule.mode, winner.rule.mode):
			rival = found
		}
	}
	switch {
	case winner.rule == nil:
		return Match{Mode: s.defaultMode, Why: "the default: no rule matches"}
	case rival.rule != nil:
		why := fmt.Sprintf("the default: a tie between %s, and %s", winner.phrase(), rival.phrase())
		return Match{Mode: s.defaultMode, Why: why}
	}
	return Match{Mode: winner.rule.mode, Decided: true, Why: winner.phrase()}
}

// evidence is a rule with the first hit of each of its lists.
type evidence struct {
	rule            *rule
	inText, mapName hit
}

// nextRule takes the first rule's hits from a slice that is sorted by rule.
func (s *Set) nextRule(hits []hit) (found evidence, rest []hit) {
	position := hits[0].rule
	found.rule = &s.rules[position]
	for ; len(hits) > 0 && hits[0].rule == position; hits = hits[1:] {
		if hits[0].field == inMap {
			found.mapName = cmp.Or(found.mapName, hits[0])
		} else {
			found.inText = cmp.Or(found.inText, hits[0])
		}
	}
	return found, hits
}

func (e evidence) matches() bool {
	return e.rule.needsKeyword == (e.inText.keyword != nil) && e.rule.needsMap == (e.mapName.keyword != nil)
}

func (e evidence) phrase() string {
	first, also := cmp.Or(e.inText, e.mapName), ""
	if e.rule.needsKeyword && e.rule.needsMap {
		also = " and " + e.mapName.quoted + " in the map"
	}
	return e.rule.label + ": " + first.quoted + " in the " + first.field.String() + also
}
