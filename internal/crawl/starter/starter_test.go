package starter

import "testing"

func TestOnlyAReleaseNamesItsTag(t *testing.T) {
	for version, want := range map[string]string{
		"v1.2.3":                               "v1.2.3",
		"v1.3.0-rc.1":                          "v1.3.0-rc.1",
		"v1.2.3+dirty":                         "main",
		"(devel)":                              "main",
		"v0.0.0-20261201120000-9e782de01234":   "main",
		"v1.2.4-0.20261201120000-9e782de01234": "main",
		"v1.3.0-rc.1.0.20261201120000-9e782de01234": "main",
	} {
		if got := workflowRef(version); got != want {
			t.Errorf("%s gives %s, want %s", version, got, want)
		}
	}
}
