package listing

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

// witnessed is the newest word of a witness on one server.
type witnessed struct {
	*observation.Testimony
	// source is the witness's place among the sources, and at is the time of its crawl.
	source int
	at     time.Time
	// alone is set if no other witness lists the server.
	alone bool
}

// withoutOldWitnesses returns a copy of the sources in which a witness of the wrong age has an error and says nothing.
func withoutOldWitnesses(sources []observation.Source, maxAge time.Duration, now time.Time) []observation.Source {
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
	}
	return sources
}

func (r *Roll) testimonies() map[netip.AddrPort]*witnessed {
	newest := map[netip.AddrPort]*witnessed{}
	for n, source := range r.sources {
		if source.Witness == nil {
			continue
		}
		for i := range source.Witness.Servers {
			word := &witnessed{Testimony: &source.Witness.Servers[i], source: n, at: source.Witness.GeneratedAt, alone: true}
			if other := newest[word.Address]; other != nil {
				if other.alone, word.alone = false, false; !word.at.After(other.at) {
					continue
				}
			}
			newest[word.Address] = word
		}
	}
	return newest
}

// witnessWarnings names the witnesses that were read, and count for nothing because of their age.
func (c *crawl) witnessWarnings() (warnings []error) {
	for i, source := range c.seen.Sources {
		if cause := c.sources[i].Error; cause != source.Error {
			warnings = append(warnings, fmt.Errorf("witness %s counts for nothing: %s", source.Name, cause))
		}
	}
	return warnings
}
