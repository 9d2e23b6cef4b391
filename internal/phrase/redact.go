package phrase

import (
	"net/netip"
	"net/url"
	"regexp"
	"strings"
)

// withheld stands for a malformed URL, in which any part may be the password or the key.
const withheld = "…"

var (
	// A target has a word of its own before the scheme: pages:https://.
	scheme = regexp.MustCompile(`^([a-z]+:)?[A-Za-z][\w+.-]*://`)
	// queryWithValue is a query from its first value on, where an @ is ordinary: /list?mail=a@example.org.
	queryWithValue = regexp.MustCompile(`(?s)^(/[^?#]*)\?[^=@]*=.*`)
	atHost         = regexp.MustCompile(`(?i)@(\[|localhost|[\w-]+:\d|\d+\.\d+\.\d+\.\d|([\w-]+\.)+[a-z]{2})`)
)

// URL returns a URL without its user, password and query, for a place whose path is public, such as a target. It also
// takes a file's path or a mistyped address, because a URL with a wrong scheme is taken for one of those.
func URL(written string) string {
	prefix := scheme.FindString(written)
	rest := written[len(prefix):]
	if u, err := url.Parse("//" + rest); prefix != "" && err == nil && !mayHidePassword(u, rest) {
		return strings.ToLower(prefix) + strings.TrimPrefix((&url.URL{Host: u.Host, Path: u.Path}).String(), "//")
	}
	at := strings.LastIndexByte(rest, '@')
	if at >= 0 && mayBeInQuery(rest[:at]) {
		return prefix + withheld
	}
	rest = rest[at+1:]
	if end := strings.IndexAny(rest, "?#"); end >= 0 {
		rest = rest[:end]
	}
	// With no @ to end it, a password stands where the port should.
	host, port, _ := strings.Cut(rest[:authorityEnd(rest)], ":")
	if prefix != "" && strings.Trim(port, "0123456789") != "" {
		return prefix + host + ":" + withheld
	}
	return prefix + rest
}

// Source returns the published name of a source, a witness or a block list: a URL's host, or a file's base name.
// Private lists keep their secret in a URL's path, and a directory may hold a user's name.
func Source(location string) string {
	prefix := scheme.FindString(location)
	if prefix == "" {
		safe := URL(location)
		return safe[strings.LastIndexAny(safe, `/\`)+1:]
	}
	rest := location[len(prefix):]
	// The path is left out here, so that a slip in it does not hide the host.
	u, err := url.Parse("//" + rest[:authorityEnd(rest)])
	if err != nil || u.Host == "" || mayHidePassword(u, rest) {
		return withheld
	}
	return u.Host
}

func authorityEnd(s string) int { return strings.IndexAny(s+"/", "/?#") }

// mayHidePassword reports whether an @ after the host may end a password that has a bare /, ? or # in it.
// http://u:12/secret@example.org parses as the host u, but https://example.org/repo@main/list.txt means what it says.
func mayHidePassword(u *url.URL, afterScheme string) bool {
	tail := queryWithValue.ReplaceAllString(afterScheme[authorityEnd(afterScheme):], "$1")
	if !strings.Contains(tail, "@") {
		return false
	}
	host := u.Hostname()
	if _, err := netip.ParseAddr(host); err != nil && host != "localhost" && !strings.Contains(host, ".") {
		return true
	}
	return (u.User != nil || strings.Contains(u.Host, ":")) && atHost.MatchString(tail)
}

// mayBeInQuery reports whether an @ that follows this text may be part of a key, and not the end of a password.
func mayBeInQuery(before string) bool {
	queryStart := strings.IndexAny(before, "?#")
	if queryStart < 0 {
		return false
	}
	_, password, _ := strings.Cut(before[:queryStart], ":")
	return strings.Trim(password, "0123456789") == "" || strings.ContainsAny(before, "/=@")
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
