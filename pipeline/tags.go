package pipeline

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/rollcall-list/rollcall/internal/nextclient"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/snapshot"
)

const maxTagValueBytes = 40

// tagStart finds our tags after a blank, where the owner has left the comma out.
var tagStart = regexp.MustCompile(`(?i)\s(mode|country)\s*:`)

// parseTags reads the tags that speak to the list, and returns nil if there is none. Of two alike, the first counts.
func parseTags(written string) *snapshot.Tags {
	var tags snapshot.Tags
	for tag := range strings.SplitSeq(tagStart.ReplaceAllString(written, ",$1:"), ",") {
		key, value, hasValue := strings.Cut(tag, ":")
		value = phrase.Cut(strings.TrimSpace(value), maxTagValueBytes)
		switch key = strings.ToLower(strings.TrimSpace(key)); {
		case key == "unlisted" && !hasValue:
			return &snapshot.Tags{Unlisted: true}
		case key == "mode" && tags.Mode+tags.UnknownMode == "":
			if tags.Mode = clientMode(value); tags.Mode == "" {
				tags.UnknownMode = value
			}
		case key == "country" && tags.Country+tags.UnknownCountry == "":
			if tags.Country = strings.ToUpper(value); !isCountry(tags.Country) {
				tags.Country, tags.UnknownCountry = "", value
			}
		}
	}
	if tags == (snapshot.Tags{}) {
		return nil
	}
	return new(tags)
}

// clientMode returns the identifier of the client's mode with this identifier or shown name, or "".
func clientMode(written string) string {
	squeezed := func(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), "")) }
	for mode, shown := range nextclient.ShownModes() {
		if squeezed(written) == squeezed(mode) || squeezed(written) == squeezed(shown) {
			return mode
		}
	}
	return ""
}

// isCountry reports whether a code in capitals is that of a country of today.
func isCountry(code string) bool {
	// These have several successors, so Canonicalize keeps them.
	dissolved := []string{"AN", "CS", "NT", "SU", "YU"}
	region, err := language.ParseRegion(code)
	return err == nil && region.IsCountry() && region.Canonicalize().String() == code &&
		!slices.Contains(dissolved, code)
}
