package site

import (
	_ "embed"
	"net/url"
	"regexp"
	"strings"
)

// vdf has the two masters that NextClient 2.5.3 ships, and selects a third, whose address is "{url}".
//
//go:embed assets/MasterServer.vdf
var vdf string

// VDF has no dependable escapes, so these characters get a URL's.
var unsafeInVDF = regexp.MustCompile(`[\x00- "\\]`)

// MasterServerVDF returns a platform/config/MasterServer.vdf that keeps the client's own masters and selects listURL.
func MasterServerVDF(listURL string) string {
	return strings.Replace(vdf, "{url}", unsafeInVDF.ReplaceAllStringFunc(listURL, url.PathEscape), 1)
}
