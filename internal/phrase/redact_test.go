package phrase

import (
	"strings"
	"testing"
)

func TestURL(t *testing.T) {
	for written, want := range map[string]string{
		"https://example.org/list.txt":                        "https://example.org/list.txt",
		"HTTPS://u:SECRET@Example.org:8443/a b?key=SECRET#x":  "https://Example.org:8443/a%20b",
		"https://example.org/да":                              "https://example.org/%D0%B4%D0%B0",
		"https://example.org?key=SECRET":                      "https://example.org",
		"https://example.org/repo@main/list.txt":              "https://example.org/repo@main/list.txt",
		"https://example.org/@a.example/list.txt":             "https://example.org/@a.example/list.txt",
		"http://127.0.0.1:8080/repo@v1.2/list.txt":            "…",
		"http://lists:8080/a?mail=a@example.org&key=SECRET":   "…",
		"http://[::1]:8080/a#SECRET":                          "http://[::1]:8080/a",
		"pages:https://x:SECRET@example.org/r.git?key=SECRET": "…",
		"https://example.org/a?mail=a@example.org&key=SECRET": "https://example.org/a",
		"file:///srv/list.git":                                "file:///srv/list.git",

		"http://u:12/SECRET@example.org/a":          "…",
		"http://j.doe:12/SECRET@example.org/a":      "…",
		"http://SECRET/SECRET@example.org/a":        "…",
		"http://u:SECRET@SECRET/SECRET@example.org": "…",
		"http://u:SECRET?SECRET@example.org/a":      "…",
		"http://u:SECRET#SECRET@example.org/a?k=v":  "…",
		"http://u:SECRET SECRET%@example.org/a":     "…",
		"http://u:12?SECRET@example.org/a":          "…",
		"http://example.org/%zz?key=SECRET@SECRET":  "…",
		"http://u:SECRET":                           "…",
		"http://example.org/%zz?key=SECRET":         "…",
		"example.org/list?key=SECRET":               "example.org/list",
		"example.org/list#SECRET":                   "example.org/list",
		"example.org/?key=SECRET&next=http://a.b":   "…",
		"example.org/list?key=SECRET@SECRET":        "…",
		"u:SECRET@example.org/list":                 "example.org/list",
		"/etc/rollcall/ftp:/u:SECRET@example.org/a": "example.org/a",
		"SECRET@example.org:owner/r.git?key=SECRET": "example.org:owner/r.git",
		`C:\lists\seeds.txt`:                        `C:\lists\seeds.txt`,
		"203.0.113.5:port":                          "203.0.113.5:port",
	} {
		if got := URL(written); got != want {
			t.Errorf("%s gave %s, want %s", written, got, want)
		}
	}
}

func TestSource(t *testing.T) {
	for location, want := range map[string]string{
		"https://u:SECRET@example.org:8443/SECRET?SECRET#SECRET": "example.org:8443",
		"https://example.org/SECRET@SECRET/list.txt":             "example.org",
		"https://example.org/%zz/SECRET":                         "…",
		"http://lists/a@SECRET/list.txt":                         "…",
		"http://u:12/SECRET@example.org/SECRET":                  "…",
		"http://u:SECRET":                                        "…",
		"/home/SECRET/seeds.txt":                                 "seeds.txt",
		`C:\SECRET\seeds.txt`:                                    "seeds.txt",
		"standard input":                                         "standard input",
	} {
		if got := Source(location); got != want {
			t.Errorf("%s gave %s, want %s", location, got, want)
		}
	}
}

func TestText(t *testing.T) {
	for message, want := range map[string]string{
		"at 'https://x:SECRET@example.org/r.git/?t=SECRET': 403":        "at 'https://example.org/r.git/': 403",
		`Get "http://u:SECRET SECRET@example.org/?k=\"SECRET": refused`: `Get "…": refused`,
		"'http://example.org/?k=a'SECRET' failed":                       "'http://example.org/' failed",
		"(https://a.org/?k=SECRET), or <https://a.org/#SECRET>":         "(https://a.org/), or <https://a.org/>",
		"unexpected argument example.org/list?key=SECRET":               "unexpected argument example.org/list",
		"unknown flag --seed=u:SECRET@example.org/list":                 "unknown flag --seed=example.org/list",
		"pages:SECRET@example.org:owner/r.git":                          "pages:example.org:owner/r.git",
		"pages:git@example.org:owner/r.git":                             "pages:git@example.org:owner/r.git",
		"s3://bucket/prefix":                                            "s3://bucket/prefix",
		`or "--seeds"? Write to a@example.org: now`:                     `or "--seeds"? Write to a@example.org: now`,
	} {
		if got := Redact(message); got != want {
			t.Errorf("%s gave %s, want %s", message, got, want)
		}
	}
}

// Whatever is in a password or a key, none of it is shown.
func FuzzURL(f *testing.F) {
	for _, noise := range []string{"", "/", "?", "#", "@", "%", "://", "?a=", "@a/", " ", "'"} {
		f.Add(noise)
	}
	f.Fuzz(func(t *testing.T, noise string) {
		secret := "SECRET" + noise + "SECRET"
		forms := []string{
			"https://example.org/a?key=" + secret, "example.org/a?key=" + secret, "u:" + secret + "@example.org/a",
		}
		// A password that holds an @, a host and a query is a well-formed URL of that host.
		if !strings.Contains(noise, "@") || !strings.Contains(noise, "=") {
			forms = append(forms, "https://u:"+secret+"@example.org/a")
		}
		for _, written := range forms {
			if got := URL(written) + Source(written); strings.Contains(got, "SECRET") {
				t.Errorf("%q gave %q", written, got)
			}
			got := Redact("at " + written)
			if !strings.ContainsAny(noise, " \t\r\n\f") && strings.Contains(got, "SECRET") {
				t.Errorf("%q in a message gave %q", written, got)
			}
		}
	})
}
