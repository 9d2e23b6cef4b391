// Package phrase puts counts, times and strangers' text into messages.
package phrase

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const day = 24 * time.Hour

// Printable returns s as one line that a terminal or a GitHub Actions log shows and does not obey.
func Printable(s string) string {
	s = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return utf8.RuneError
		}
		return r
	}, s)
	// The Actions runner takes "##[" anywhere, and "::" after leading blanks, for a command.
	s = strings.ReplaceAll(s, "##[", "## [")
	if strings.HasPrefix(strings.TrimSpace(s), "::") {
		s = strings.Replace(s, "::", ": :", 1)
	}
	return s
}

// Cut returns at most limit bytes of s, without splitting a character.
func Cut(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit], "")
}

// Time returns a time for a sentence.
func Time(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

// Count returns "1 server" or "2 servers".
func Count(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "s"):
		return fmt.Sprintf("%d %ses", n, noun)
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Duration returns a duration as the configuration takes it: "14d", "3h", "1h30m", "500ms".
func Duration(d time.Duration) string {
	if d > 0 && d%day == 0 {
		return fmt.Sprintf("%dd", d/day)
	}
	written := d.String()
	if d != 0 && d%time.Minute == 0 {
		written = strings.TrimSuffix(written, "0s")
	}
	if d != 0 && d%time.Hour == 0 {
		written = strings.TrimSuffix(written, "0m")
	}
	return written
}

// ParseDuration reads a duration as Go writes them, or as whole days: "500ms", "1h30m", "14d".
func ParseDuration(written string) (time.Duration, error) {
	if number, ok := strings.CutSuffix(written, "d"); ok {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil {
			return time.Duration(days) * day, nil
		}
	}
	parsed, err := time.ParseDuration(written)
	if err != nil {
		return 0, fmt.Errorf("%.40q is no duration: give it a unit, as in 500ms, 30s, 15m, 2h or 14d", written)
	}
	return parsed, nil
}

// Roughly returns a duration in its largest whole unit: "12d", "3h", "0m".
func Roughly(d time.Duration) string {
	for _, unit := range []time.Duration{day, time.Hour, time.Minute} {
		if d >= unit {
			return Duration(d.Truncate(unit))
		}
	}
	return "0m"
}
