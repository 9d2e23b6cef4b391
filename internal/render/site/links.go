package site

import (
	"regexp"
	"strings"

	"github.com/rollcall-list/rollcall/internal/web"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A span is a run of text, and where it leads if it is a link.
type span struct{ Text, URL string }

// linkPattern matches a URL, without the punctuation of the sentence around it, or else an e-mail address.
var linkPattern = regexp.MustCompile(`(?i)(https?://[^\s<>"]*[^\s<>".,;:!?)])` +
	`|(?:mailto:)?([\pL\d._+-]+@[\pL\d-]+(?:\.[\pL\d-]+)+)`)

// linkify finds the web and e-mail addresses in free text.
func linkify(text string) []span {
	var spans []span
	for text = strings.TrimSpace(text); text != ""; {
		at := linkPattern.FindStringSubmatchIndex(text)
		if at == nil {
			return append(spans, span{Text: text})
		}
		if at[0] > 0 {
			spans = append(spans, span{Text: text[:at[0]]})
		}
		if at[2] >= 0 {
			url := text[at[2]:at[3]]
			spans = append(spans, span{url, url})
		} else {
			email := text[at[4]:at[5]]
			spans = append(spans, span{email, "mailto:" + email})
		}
		text = text[at[1]:]
	}
	return spans
}

func creditLink(credit snapshot.Credit) span {
	if !web.IsURL(credit.URL) {
		return span{Text: credit.Text}
	}
	return span{credit.Text, credit.URL}
}
