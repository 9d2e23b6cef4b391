package site

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A reader is a tab in one of the page's languages.
type reader struct {
	*tab
	russian bool
}

// reads waits for a text in the reader's language.
func (r reader) reads(selector, english, russian string) {
	r.Helper()
	if r.russian {
		r.mentions(selector, russian)
	} else {
		r.mentions(selector, english)
	}
}

// cardOf opens the card of a server of the list of verdicts, by its name or its address.
func (r reader) cardOf(addressOrName string) *snapshot.Server {
	r.Helper()
	server := entryOf(verdicts.snapshot(), addressOrName)
	r.visit(lookUpOf(server.Address.String()))
	return server
}

// offers checks the last line of the entry that a card has for the operator's configuration.
func (r reader) offers(setting string) {
	r.Helper()
	r.want(`document.querySelector("section.next pre")?.textContent.split("\n").at(-1).trim() ?? ""`, setting)
}

// TestPageTellsTheTruth checks what the page says about servers and about itself, in both languages and at both widths.
func TestPageTellsTheTruth(t *testing.T) {
	t.Parallel()
	// Russian on a phone is the tightest fit. CI also tries the other two pairs.
	looks := []string{"en-GB desktop", "ru phone"}
	if testkit.Thorough() {
		looks = append(looks, "en-GB phone", "ru desktop")
	}
	for name, c := range map[string]struct {
		list list
		part func(reader)
	}{
		"passwords":     {eventful, passwordsStayOutOfLinks},
		"chosen list":   {eventful, chosenListStays},
		"Xash3D count":  {eventful, xash3DCountIsItsFiles},
		"changed twice": {eventful, everyChangeOfTheDayShows},
		"status":        {eventful, signsProblemsAndBlockLists},
		"old data":      {stale, everyViewWarnsOfOldOrMissingData},
		"every verdict": {editedVerdicts, everyVerdictIsWorded},
		"cards":         {verdicts, cardsSayWhatApplies},
		"signing up":    {small, ownersCanSignUp},
	} {
		for _, look := range looks {
			t.Run(name+"/"+look, func(t *testing.T) {
				t.Parallel()
				language, device, _ := strings.Cut(look, " ")
				b := takeTab(t, c.list)
				b.prefer(language, "light")
				if device == "phone" {
					b.resize(360, 700, chromedp.EmulateMobile)
				}
				c.part(reader{b, language == "ru"})
				b.want(sticksOut, "")
			})
		}
	}
}

func passwordsStayOutOfLinks(r reader) {
	const everyLink = `[location, ...document.links].filter(({ href }) => /secret|54321/i.test(href)).map(String)`
	typed := func(key, text, want string) {
		r.Helper()
		r.submit("#"+key, text)
		r.want(parameter(key), want)
		r.want(everyLink, "")
	}

	r.open("")
	r.enter("#q", "connect 192.0.2.2:27016; password secret")
	r.want(`location.search`, "?q=192.0.2.2%3A27016")
	r.shows(names, "!!! Climbers")
	for pasted, want := range map[string]string{
		"connect 203.0.113.5:27015; password secret":           "203.0.113.5:27015",
		"203.0.113.5:27015 Secret":                             "203.0.113.5:27015",
		"steam://connect/203.0.113.5/54321":                    "203.0.113.5",
		"password 54321; connect cs.example.org":               "cs.example.org",
		`password "my secret.word:1"; cs.example.pw:27015`:     "cs.example.pw:27015",
		"Connect%20cs.example.org%3A27015%3Bpassword%20secret": "cs.example.org:27015",
		"cs.example.org:27015 (secret)":                        "cs.example.org:27015",
		"cs.example.org Пароль: secret":                        "cs.example.org",
		"cs.example.org secret":                                "cs.example.org",
		"203.0.113.5 54321":                                    "203.0.113.5",
		"203.0.113.5;27015 secret":                             "203.0.113.5",
		"203.0.113:27015 secret":                               "null",
		"203,0,113,5:27015 secret":                             "null",
		"steam://connect/myserver/secret":                      "null",
		"Mix; rcon_password top secret":                        "null",
		"sv_password my.secret; conn":                          "null",
		"dust secret":                                          "null",
	} {
		typed("q", pasted, want)
	}

	r.visit("?view=changes")
	typed("match", "connect 203.0.113.5:27015; password secret", "203.0.113.5:27015")
	r.visit("?view=owners")
	r.ask("connect cs.example.org:27015; password secret")
	r.want(parameter("find"), "cs.example.org:27015")
	r.reads("#verdicts", "host names are not looked up", "по доменным именам поиск не ведётся")
	// A link that was shared before is cleaned too.
	r.open("?q=" + url.QueryEscape("connect 192.0.2.1; password secret"))
	r.want(everyLink, "")
}

func chosenListStays(r reader) {
	r.open("")
	r.choose("list", "europe")
	r.choose("layout", "json")
	r.enter("#q", "climbers")
	r.reads("#shown", "No server of the list that is chosen", "В выбранном выше списке нет")
	r.click("#reset")
	r.shows(names, "Dust Forever|Brains|Napping")
	r.want(`byId("vdf").textContent`, MasterServerVDF(r.base+"lists/europe.json"))

	r.click("nav [data-view=status]")
	r.settle()
	r.open(r.eval(`document.querySelector("nav [data-view=servers]").search`))
	r.shows("#list-url", r.base+"lists/europe.json")
}

func xash3DCountIsItsFiles(r reader) {
	r.open("?layout=xash3d&list=zombie")
	r.reads("#summary", "2 in the list for Xash3D 45 players", "2 в списке для Xash3D 45 игроков")
	r.shows(names, "Dust Forever|!!! Climbers")
	r.lacks(".setup", "300")
}

func everyChangeOfTheDayShows(r reader) {
	r.open("?view=status")
	r.reads(".drops", "Back again 203.0.113.11:27015 Listed again", "Back again 203.0.113.11:27015 Снова в списке")
	r.lacks(".drops", "Restless")
	for _, query := range []string{lookUpOf("203.0.113.11"), "?view=changes"} {
		r.visit(query)
		r.reads(".change",
			"2 hours ago · Impossible player count → Answering|5 hours ago · Answering → Impossible player count",
			"2 часа назад · Невозможный онлайн → Отвечает|5 часов назад · Отвечает → Невозможный онлайн")
	}
	r.click("#sections summary")
	r.reads("#sections", "12 hours ago · Answering → Went silent", "12 часов назад · Отвечает → Замолчал")
}

func everyViewWarnsOfOldOrMissingData(r reader) {
	views := []string{
		"", "?view=owners", lookUpOf("192.0.2.1"), "?view=status", "?view=changes", "?view=reasons&reason=farm",
	}
	r.open("")
	for _, query := range views {
		r.visit(query)
		r.reads("#stale", "out of date", "Список устарел")
		r.reads(".age", "13 hours ago", "13 часов назад")
	}

	r.tolerated = "404"
	r.host.serve(nil)
	for _, query := range views {
		r.visit(query)
		r.lookAgain()
		r.mentions("#failure", "HTTP 404")
	}

	// The reader is far below the top of the page when the rest of a reason fails to load.
	r.serve(stale)
	r.host.handle(hostFileName(0), http.NotFound)
	r.open("?view=reasons&reason=mirror")
	r.eval(`(document.querySelector(".topic").style.paddingTop = "2000px")`)
	r.click("#sections .more")
	r.reads("#failure", "could not be loaded", "Не удалось загрузить")
	r.settle()
	r.want(`scrollY > 1000 && byId("failure").getBoundingClientRect().top >= 0`, "true")
}

func signsProblemsAndBlockLists(r reader) {
	r.open("?view=status")
	r.reads("#problems h3", "A source fails|A block list fails", "Источник не работает|Чёрный список не работает")
	r.reads("#problems", "(10 days ago) No server is removed", "(10 дней назад) Серверы из-за этого не исключаются")
	r.mentions("#problems", eventful.snapshot().Problems[0].Message)
	r.reads("#block-lists .pill", "Worked|Failed", "Ответил|Сбой")
	r.mentions("#block-lists", "blocks.txt", "12", "bans.example.org", "it was cut short")
	r.want(sticksOut, "")

	r.reads("#unsure li", "Players not believed 3", "Онлайн под сомнением 3")
	r.click("#unsure a")
	r.shows("#sections .address", "203.0.113.13:27015|203.0.113.14:27015|203.0.113.1:27015")
	r.reads("#sections", "not the first step of joining", "не на начало подключения")

	r.visit(lookUpOf("203.0.113.99"))
	r.reads(".verdict blockquote",
		"Blocked by: bans.example.org The reason given: slowhacking",
		"Источник блокировки: bans.example.org Указанная причина: slowhacking")
	r.counts(".verdict blockquote [lang=en]", 0)
}

func ownersCanSignUp(r reader) {
	const issueLink = `document.querySelector(".way-in a[href*='/issues/new']").href`
	o := Options{
		Issues: "https://example.org/ops/list/", IssuesNeedApproval: true, SignUp: "https://example.org/form?a=1&b=2",
		Message: "Cup on <b>Saturday</b>: https://example.org/cup",
	}
	r.publish(small.snapshot(), o)
	r.open("")
	r.shows("#message, #message *", o.Message)
	for query, want := range map[string]string{
		"":                                "",
		"some name":                       "",
		"92.0.2.1":                        "?title=92.0.2.1%3A27015",
		"connect 92.0.2.1:27016; pw 1234": "?title=92.0.2.1%3A27016",
		"192.0.2.1:27020":                 "?title=192.0.2.1%3A27020",
		"cs.example.org:27016 secret":     "?title=cs.example.org%3A27016",
	} {
		r.visit(lookUpOf(query))
		r.want(issueLink, "https://example.org/ops/list/issues/new"+want)
	}
	r.reads(".way-in", "The operator has to approve it.", "должен одобрить оператор")
	r.reads(".way-in a[href='"+o.SignUp+"']", "sign-up form", "форму заявки")

	r.publish(small.snapshot(), Options{Issues: o.Issues})
	r.open("?view=owners")
	r.reads(".way-in", "No approval is needed.", "Одобрение не требуется.")
}
