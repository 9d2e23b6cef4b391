package phrase

import (
	"net/url"
	"regexp"
	"strings"
)

// withheld stands for a malformed URL, in which any part may be the password or the key.
const withheld = "…"

// URL returns a URL without its user, password and query, for a place whose path is public, such as a target. It also
// takes a file's path, an SSH remote or a URL that lacks its scheme, and leaves out the same parts.
func URL(written string) string {
	if strings.Contains(written, "://") {
		if u := parseURL(written); u != nil {
			return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
		}
		return withheld
	}
	start, end := strings.LastIndexByte(written, '@')+1, strings.IndexAny(written+"?", "?#")
	if start > end {
		return withheld
	}
	return written[start:end]
}

// Source returns the published name of a source, a witness or a block list: a URL's host, or a file's base name.
// Private lists keep their secret in a URL's path, and a directory may hold a user's name.
func Source(location string) string {
	if u := parseURL(location); u != nil && u.Host != "" {
		return u.Host
	}
	if strings.Contains(location, "://") {
		return withheld
	}
	path := URL(location)
	return path[strings.LastIndexAny(path, `/\`)+1:]
}

// parseURL returns nil unless the text is a URL whose host is safe to show. A password with a bare /, ? or # passes
// for a host: http://u:12/secret@example.org parses as u:12. So an @ after the host is accepted only after a plain
// domain name, as in https://example.org/repo@main/list.txt.
func parseURL(written string) *url.URL {
	u, err := url.Parse(written)
	if err != nil || u.Scheme == "" || u.Opaque != "" {
		return nil
	}
	isPlainDomain := u.User == nil && strings.Contains(u.Host, ".") && !strings.Contains(u.Host, ":")
	if !isPlainDomain && strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return nil
	}
	return u
}

var (
	// A URL in quotes may hold blanks.
	word = regexp.MustCompile(`"[\w:+.-]+://(\\.|[^"\\\n])*"(\B|$)|'[\w:+.-]+://[^'\n]*'(\B|$)|\S+`)
	// wordParts sets a word apart from the flag, quotes and punctuation around it.
	wordParts = regexp.MustCompile("(?s)^((?:[\"'`(<\\[]|--?[\\w-]+=|pages:)*)(.*?)([\"'`)>]*[.,:;]?)$")
	// holdsKey matches a scheme, a query, a password, or the user of scp's user@host:path.
	holdsKey = regexp.MustCompile(`://|\?.*=|:.*@|@[\w.-]+:.`)
	// gitUser is the user in every forge's SSH remote, and so no secret.
	gitUser = regexp.MustCompile(`^git@[^@?]*$`)
)

// Redact applies [URL] to every URL in a message that another program or library wrote.
func Redact(message string) string {
	return word.ReplaceAllStringFunc(message, func(found string) string {
		parts := wordParts.FindStringSubmatch(found)
		if !holdsKey.MatchString(parts[2]) || gitUser.MatchString(parts[2]) {
			return found
		}
		return parts[1] + URL(parts[2]) + parts[3]
	})
}
