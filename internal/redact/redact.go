// Package redact removes the parts of a URL that hold keys: its user, password, query and fragment.
package redact

import (
	"regexp"
	"strings"
)

var urlInText = regexp.MustCompile(`\w+://\S+`)

// URL returns a URL fit for a message or the snapshot. It also takes a file's path or a mistyped address, because a URL
// with a wrong scheme is taken for one of those and still holds its key.
func URL(written string) string {
	scheme, rest, found := strings.Cut(written, "://")
	if found {
		scheme += "://"
		rest, _, _ = strings.Cut(rest, "#")
	} else {
		scheme, rest = "", written
	}
	rest, _, _ = strings.Cut(rest, "?")
	return scheme + rest[strings.LastIndexByte(rest, '@')+1:]
}

// Text applies [URL] to every URL in a message that another program or library wrote.
func Text(message string) string { return urlInText.ReplaceAllStringFunc(message, URL) }
