package judge

import (
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var (
	// Plugins put the time or the score into honest names: 12:30, 1:02:03, 12.30, 12'30, 12-30, [12]:[30], 12m 30s, 5 мин.
	// A unit must end its word, so the character after it is matched too, and put back.
	clock = regexp.MustCompile(`(?i)\d+(?: ?[:.'’] ?\d+)+|\b\d\d(?:[^\pL\d ]{1,3}[0-5]\d)+\b|` +
		`(?:\d+ ?(?:hours?|minutes?|seconds?|mins?|se[cgk]s?|sn|dk|мин\pL*|сек\pL*|[hmsчмс]))+(\PL|$)`)
	domain = regexp.MustCompile(`[\pL\d-]+(?:\.[\pL\d-]+)*\.\pL{2,}`)

	number    = regexp.MustCompile(`\d+`)
	ipAddress = regexp.MustCompile(`\b\d{1,3}(?:\.\d{1,3}){3}\b(:\d{4,5})?`)
)

// FoldName drops a name's case, and the blanks and control characters that are put in front of it to sort first.
func FoldName(name string) string {
	return strings.ToLower(strings.TrimFunc(name, func(r rune) bool { return r <= ' ' }))
}

func withoutClock(name string) string {
	return strings.ReplaceAll(clock.ReplaceAllString(name, "$1"), " ", "")
}

func sameButForClock(a, b string) bool { return a == b || withoutClock(a) == withoutClock(b) }

// SameName reports whether two names differ at most in a clock or in numbers, such as a score.
func SameName(a, b string) bool {
	letters := func(name string) string { return number.ReplaceAllString(withoutClock(name), "") }
	return a == b || letters(a) == letters(b)
}

// countsDown reports whether a name differs from the one of seconds ago as a countdown would, in whatever form.
func countsDown(was, is string) bool {
	const mostSeconds = 10
	if !slices.Equal(number.Split(was, -1), number.Split(is, -1)) {
		return false
	}
	before, after := number.FindAllString(was, -1), number.FindAllString(is, -1)
	for i := min(len(before), len(after)) - 1; i >= 0; i-- {
		a, _ := strconv.Atoi(before[i])
		b, _ := strconv.Atoi(after[i])
		if b > a && b < 60 {
			a += 60
		}
		if a != b {
			return a > b && a-b <= mostSeconds
		}
	}
	return false
}

func usesSortTrick(name string) bool { return name != "" && name[0] < ' ' }

// pointsElsewhere reports whether a name holds IP addresses, and the server's own is not among them.
func pointsElsewhere(name string, own netip.Addr) (elsewhere bool) {
	if strings.Count(name, ".") < 3 {
		return false
	}
	for _, match := range ipAddress.FindAllStringSubmatch(name, -1) {
		ip, err := netip.ParseAddr(strings.TrimSuffix(match[0], match[1]))
		if ip == own {
			return false
		}
		// A version such as 1.1.2.7 has no port, and starts with one digit.
		elsewhere = elsewhere || err == nil && (match[1] != "" || ip.As4()[0] > 9)
	}
	return elsewhere
}

// defaultName reports whether a folded name is one that servers have before their owners name them. Such a name says
// what the game is, and perhaps who the provider is, and nothing else: "half-life", "new server by example.org".
func defaultName(name string) bool {
	words := strings.FieldsFunc(domain.ReplaceAllString(name, " host "), func(r rune) bool { return !unicode.IsLetter(r) })
	generic, afterBy := len(words) == 0, false
	for _, word := range words {
		switch word {
		case "by", "от", "на", "at", "from", "de":
			afterBy = true
		case "half", "life", "counter", "strike", "cs", "hlds", "rehlds", "dedicated", "game", "public", "new", "hosted", "powered", "default",
			"server", "сервер", "новый", "игровой", "nou", "nowy", "serwer", "yeni", "sunucu", "servidor", "nuevo", "novo":
			generic = true
		default:
			if !afterBy && !strings.Contains(word, "host") && !strings.Contains(word, "хост") {
				return false
			}
		}
	}
	return generic
}
