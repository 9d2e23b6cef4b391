package phrase

import "testing"

func TestPrintable(t *testing.T) {
	for said, want := range map[string]string{
		"Паблик | 24/7":           "Паблик | 24/7",
		"a\x1b[2J\r\nb\u009b\x7f": "a\uFFFD[2J\uFFFD\uFFFDb\uFFFD\uFFFD",
		"\u202egnp.exe\u2028\xff": "\uFFFDgnp.exe\uFFFD\uFFFD",
		" ::add-mask::x":          " : :add-mask::x",
		"x ##[error]y":            "x ## [error]y",
	} {
		if got := Printable(said); got != want {
			t.Errorf("Printable(%q) = %q, want %q", said, got, want)
		}
	}
}
