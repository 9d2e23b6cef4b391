package address

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseRange(t *testing.T) {
	for written, want := range map[string]string{
		"203.0.113.13/29":              "203.0.113.8/29",
		"203.0.113.13/255.255.255.248": "203.0.113.8/29",
		"203.0.113.13:27016":           "203.0.113.13 port 27016",
		"203.0.113.13:0":               "203.0.113.13 port 0",
		"203.0.113.13:1:0":             "refused",
		"203.0.113.13/33":              "refused",
		"203.0.113.13/255.0.255.0":     "refused",
		"203.0.113.13/0.0.0.7":         "refused",
		"203.0.113.13/0.0.0.0":         "refused",
	} {
		r, err := ParseRange(written)
		got := fmt.Sprint(r.IP, " port ", r.Port)
		if err != nil {
			got = "refused"
		} else if r.Prefix.IsValid() {
			got = r.Prefix.String()
		}
		if got != want {
			t.Errorf("%s gave %s, want %s", written, got, want)
		}
	}
}

func TestHostNames(t *testing.T) {
	const clan = "xn--80atdj.xn--p1ai"
	for written, want := range map[string]string{
		"CS_1.Example.org:27015": "cs_1.example.org", "клан.рф:27015": clan, "connect КЛАН.РФ; password x": clan,
		"steam://connect/клан.рф:27015/x": clan, clan: clan, "München.example": "xn--mnchen-3ya.example",
		"паблик": "", "мой клан.рф": "", "\xea\xeb\xe0\xed.\xf0\xf4": "", strings.Repeat("я", 64) + ".рф": "",
	} {
		if a, err := Parse(written); a.Host != want || (err == nil) != (want != "") {
			t.Errorf("%q gave %q, %v; want %q", written, a.Host, err, want)
		}
	}
}

func TestErrorsShowNoSecret(t *testing.T) {
	for _, written := range []string{
		"steam://connect/203.0.113:27015/hidden", "connect 203.0.113; password hidden",
		"http://u:12/hidden@example.org",
		"u:hidden@example.org", "https://example.org/hidden/list.txt", "example.org/hidden",
	} {
		if _, err := Parse(written); err == nil || strings.Contains(err.Error(), "hidden") {
			t.Errorf("%s gave %v", written, err)
		}
	}
}

func FuzzParseRange(f *testing.F) {
	for _, written := range []string{"203.0.113.5/255.255.0.0", "connect cs.example.org:27016; x", "203.0.113.5:0"} {
		f.Add(written)
	}
	f.Fuzz(func(t *testing.T, written string) {
		r, err := ParseRange(written)
		kinds := 0
		for _, is := range []bool{r.Prefix.Addr().Is4(), r.IP.Is4(), r.Host != ""} {
			if is {
				kinds++
			}
		}
		if err == nil && kinds != 1 {
			t.Errorf("%q gave %+v", written, r)
		}
	})
}
