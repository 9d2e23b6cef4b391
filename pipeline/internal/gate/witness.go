package gate

import (
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/pipeline/internal/observation"
)

// clockSlack is how far a witness's clock may be ahead of ours.
const clockSlack = 15 * time.Minute

// Witnessed is the newest word of a witness on one server.
type Witnessed struct {
	*observation.Testimony
	// Source is the witness's place among the sources, and At is the time of its crawl.
	Source int
	At     time.Time
	// Alone is set if no other witness lists the server.
	Alone bool
}

// withoutOldWitnesses returns a copy of the sources in which a witness of the wrong age has an error and says nothing.
func withoutOldWitnesses(sources []observation.Source, maxAge time.Duration, now time.Time) (
	_ []observation.Source, warnings []error,
) {
	sources = slices.Clone(sources)
	for i, source := range sources {
		if source.Witness == nil || source.Error != "" {
			continue
		}
		made := phrase.Time(source.Witness.GeneratedAt)
		switch age := now.Sub(source.Witness.GeneratedAt); {
		case age > maxAge:
			source.Error = fmt.Sprintf("its last crawl, of %s, is more than %s old", made, phrase.Duration(maxAge))
		case age < -clockSlack:
			source.Error = fmt.Sprintf("its last crawl is dated %s, which is in the future", made)
		default:
			continue
		}
		sources[i] = observation.Source{Name: source.Name, Error: source.Error, Witness: &observation.Witness{}}
		warnings = append(warnings, fmt.Errorf("witness %s counts for nothing: %s", source.Name, source.Error))
	}
	return sources, warnings
}

func (r *Roll) witnessed() map[netip.AddrPort]*Witnessed {
	newest := map[netip.AddrPort]*Witnessed{}
	for n, source := range r.Sources {
		if source.Witness == nil {
			continue
		}
		for i := range source.Witness.Servers {
			word := &Witnessed{&source.Witness.Servers[i], n, source.Witness.GeneratedAt, true}
			if other := newest[word.Address]; other != nil {
				other.Alone, word.Alone = false, false
				if !word.At.After(other.At) {
					continue
				}
			}
			newest[word.Address] = word
		}
	}
	return newest
}
