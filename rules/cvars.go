package rules

import (
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/rollcall-list/rollcall/internal/nextclient"
)

// maxCvarBytes is the longest cvar name in a file.
const maxCvarBytes = 64

// Cvars is a parsed cvar file: which public cvars show that a mod is running. The format is in docs/modes.md.
type Cvars struct {
	rules     []cvarRule
	wanted    map[string]bool // lower-case names
	offOnMaps index
}

type cvarRule struct {
	Mode      string   `json:"game_mode"`
	Cvars     []string `json:"cvars"`
	AnyValue  bool     `json:"any_value"`
	Switches  []string `json:"switches"`
	OffOnMaps []string `json:"off_on_maps"`
	Outranks  []string `json:"outranks"`
	Note      string   `json:"note"`
}

//go:embed cvar_rules.json
var defaultCvars string

// DefaultCvarsFile returns the text of the embedded cvar file.
func DefaultCvarsFile() string { return defaultCvars }

// DefaultCvars returns the embedded cvar file. Each call parses it anew.
func DefaultCvars() *Cvars {
	cvars, err := ParseCvars([]byte(defaultCvars))
	if err != nil {
		panic("rules: the embedded cvar_rules.json: " + err.Error())
	}
	return cvars
}

// ParseCvars reads a cvar file. Any fault is an error: the format is ours, so it need not be as lenient as the client.
func ParseCvars(data []byte) (*Cvars, error) {
	if _, err := parseDocument(data); err != nil {
		return nil, err
	}
	var file struct {
		Rules []cvarRule `json:"rules"`
		Note  string     `json:"note"`
	}
	if err := json.Unmarshal(nextclient.TrimBOM(data), &file, json.RejectUnknownMembers(true)); err != nil {
		return nil, explainShape(err)
	}
	if file.Rules == nil {
		return nil, errors.New(`the file must be a JSON object with an array named "rules"`)
	}
	c := &Cvars{rules: file.Rules, wanted: map[string]bool{}}
	for position, rule := range c.rules {
		if err := c.add(position, rule); err != nil {
			return nil, fmt.Errorf("rule %d: %w", position+1, err)
		}
	}
	return c, nil
}

// explainShape rewrites the JSON library's error, which names Go types, for an operator.
func explainShape(err error) error {
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	cause := "has the wrong type"
	if errors.Is(err, json.ErrUnknownName) {
		cause = "is not a member of a cvar file"
	}
	return fmt.Errorf("the value at %.80q %s; the format is in docs/modes.md", semantic.JSONPointer, cause)
}

func (c *Cvars) add(position int, rule cvarRule) error {
	for _, mode := range append([]string{rule.Mode}, rule.Outranks...) {
		if !nextclient.ValidMode(mode) {
			return fmt.Errorf("the game mode %.40q is not %s", mode, identifierForm)
		}
	}
	if len(rule.Cvars) == 0 {
		return errors.New(`"cvars" must name at least one cvar`)
	}
	for _, name := range slices.Concat(rule.Cvars, rule.Switches) {
		if name == "" || len(name) > maxCvarBytes {
			return fmt.Errorf("the cvar name %.40q is not 1 to %d bytes long", name, maxCvarBytes)
		}
		c.wanted[strings.ToLower(name)] = true
	}
	for _, mapName := range rule.OffOnMaps {
		k := &keyword{rule: position, pattern: pattern(mapName)}
		if k.pattern == "" {
			return fmt.Errorf(`%.40q in "off_on_maps" holds no word`, mapName)
		}
		c.offOnMaps.add(k)
	}
	return nil
}

// Modes returns the modes that Match can give, with repeats. A nil Cvars has none.
func (c *Cvars) Modes() (modes []string) {
	for i := 0; c != nil && i < len(c.rules); i++ {
		modes = append(modes, c.rules[i].Mode)
	}
	return modes
}

// Names returns the cvars that Match looks at, in lower case and in order.
func (c *Cvars) Names() []string { return slices.Sorted(maps.Keys(c.wanted)) }

// Wants reports whether Match looks at the cvar, so that a caller can drop the others. Case does not matter.
func (c *Cvars) Wants(name string) bool { return c.wanted[strings.ToLower(name)] }

// Match returns the mode of the one mod that the cvars show to be running. If they show none, or several that do not
// go together, the result has no Mode and is not Decided.
//
// A plugin's cvars stay after it is unloaded, until the server restarts. So use this only for a server that
// [Set.Match] did not decide.
func (c *Cvars) Match(server Server, values map[string]string) Match {
	running := c.running(server, values)
	deciding := slices.DeleteFunc(slices.Clone(running), func(mod runningMod) bool {
		return slices.ContainsFunc(running, func(other runningMod) bool { return other.outranks(mod) })
	})
	if len(deciding) == 0 {
		return Match{Why: "no cvar shows a running mod"}
	}
	first := deciding[0]
	for _, other := range deciding[1:] {
		if !strings.EqualFold(other.Mode, first.Mode) {
			why := fmt.Sprintf("cvars %q (%s) and %q (%s) disagree", first.cvar, first.Mode, other.cvar, other.Mode)
			return Match{Why: why}
		}
	}
	return Match{Mode: first.Mode, Decided: true, Why: "cvar " + strconv.Quote(first.cvar)}
}

// A runningMod is a rule that applies, with the cvar that shows it.
type runningMod struct {
	*cvarRule
	cvar string
}

func (m runningMod) outranks(other runningMod) bool {
	return !strings.EqualFold(m.Mode, other.Mode) &&
		slices.ContainsFunc(m.Outranks, func(mode string) bool { return strings.EqualFold(mode, other.Mode) })
}

func (c *Cvars) running(server Server, values map[string]string) (running []runningMod) {
	if len(values) == 0 {
		return nil
	}
	off := make(map[string]bool, len(values)) // holds each published cvar, by its name in lower case
	for name, value := range values {
		name = strings.ToLower(name)
		off[name] = off[name] || isOff(value)
	}
	isSwitchedOff := func(name string) bool { return off[strings.ToLower(name)] }
	mapHits := c.offOnMaps.search(nil, server.Map, inMap)
	for position := range c.rules {
		rule := &c.rules[position]
		shown := slices.IndexFunc(rule.Cvars, func(name string) bool {
			switchedOff, published := off[strings.ToLower(name)]
			return published && (rule.AnyValue || !switchedOff)
		})
		if shown >= 0 &&
			!slices.ContainsFunc(rule.Switches, isSwitchedOff) &&
			!slices.ContainsFunc(mapHits, func(h hit) bool { return h.rule == position }) {
			running = append(running, runningMod{rule, rule.Cvars[shown]})
		}
	}
	return running
}

// isOff reports whether a value is empty or the number zero, however written.
func isOff(value string) bool {
	value = strings.TrimSpace(value)
	number, err := strconv.ParseFloat(value, 64)
	return value == "" || err == nil && number == 0
}
