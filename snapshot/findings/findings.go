// Package findings has the one table of words for signs, proofs and other games, in English and Russian.
// The crawler's evidence and the page both fill in the names that its sentences have in braces.
// It is here so that package snapshot needs no internal package. Neither its names nor its words are promised.
package findings

import (
	"cmp"
	_ "embed"
	"fmt"
	"net/netip"
	"regexp"

	"github.com/go-json-experiment/json"
)

// JSON is the table. Its Russian is model-written.
//
//go:embed findings.json
var JSON string

// An entry's SaysOfZero, if it has one, replaces Says for a signal with a number that is 0.
type entry struct {
	En struct{ Says, SaysOfZero, Remedy string }
}

var table = func() (parsed struct {
	Signs, Proofs, Games map[string]entry
	GameReport           entry
}) {
	if err := json.Unmarshal([]byte(JSON), &parsed, json.MatchCaseInsensitiveNames(true)); err != nil {
		panic(err)
	}
	return parsed
}()

var placeholder = regexp.MustCompile(`\{\w+\}`)

func fill(sentence string, values map[string]string) string {
	return placeholder.ReplaceAllStringFunc(sentence, func(name string) string { return values[name] })
}

// Signal returns the English for a signal. The remedy is empty unless the signal can be a sign.
func Signal(code string, count, of int, original netip.AddrPort) (finding, remedy string) {
	words := cmp.Or(table.Signs[code], table.Proofs[code]).En
	if count == 0 || of == 0 {
		words.Says = cmp.Or(words.SaysOfZero, words.Says)
	}
	return fill(words.Says, map[string]string{
		"{count}": fmt.Sprint(count), "{of}": fmt.Sprint(of), "{ofMinutes}": fmt.Sprint(of, " minutes"),
		"{original}": original.String(),
	}), table.Signs[code].En.Remedy
}

// Game returns the English for a server of another game. kind is a key of the table's games. The page finds the kind
// again by the first sentence.
func Game(kind, folder string, appID, protocol int) string {
	return table.Games[kind].En.Says + " " + fill(table.GameReport.En.Says, map[string]string{
		"{folder}": fmt.Sprintf("%.40q", folder), "{app}": fmt.Sprint(appID), "{protocol}": fmt.Sprint(protocol),
	})
}
