package config

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall-list/rollcall/internal/cli"
)

func TestTextIsTakenAsTyped(t *testing.T) {
	for _, text := range []string{
		"0755000111", "+40755000111", "2.50", "1e3", "0x1F", "1_000", "12:30", "2027-01-31", "TRUE", "no",
		"NULL", ".inf", "Club#2", "«Арена» и «Клуб»", `C:\temp`, "https://example.org/?a=b#c", "<<",
	} {
		const file = "site:\n  contact: %s # a comment\nblock:\n- address: a.b\n  reason: %[1]s"
		c := mustParse(t, fmt.Sprintf(file, text))
		if c.Site.Contact != text || c.Block[0].Reason != text {
			t.Errorf("%s gave %q and %q", text, c.Site.Contact, c.Block[0].Reason)
		}
	}
	c := mustParse(t, "rate: 010\nout: 007\nlists: {010: {}}\nblock: [{name: 1.60}, {list: http://a.b/c?d=e}]")
	if _, ok := c.Lists["010"]; !ok || c.Rate != 10 || c.Out != "007" || c.Block[0].Name != "1.60" {
		t.Errorf("got %+v", c)
	}
}

func TestFilesThatMeanTheSame(t *testing.T) {
	for written, clean := range map[string]string{
		"block: [{name: “*a b*”}, {description: «*a*»}]":    `block: [{name: "*a b*"}, {description: "*a*"}]`,
		"block: [{name: „*a*“}, {name: ‘*Bob’s*’}]":         `block: [{name: "*a*"}, {name: "*Bob’s*"}]`,
		`block: [{cvar: “a=*b*”}, {cvar: a=“*b*”}]`:         `block: [{cvar: a=*b*}, {cvar: a=*b*}]`,
		"seeds: “a.txt”\ngrace: “2h”":                       "seeds: a.txt\ngrace: 2h",
		"# \xed\xe0\xf8\xe8 \xc2\x85 a\nrate: 1 # \xc2\x96": "rate: 1",
		"\uFEFF# \xed\xe0\nrate: 1":                         "rate: 1",
		"rate: 1 #slow\nseeds: a.txt #ours":                 "rate: 1\nseeds: a.txt",
		"servers:\n- address: a.b #1":                       "servers: [{address: a.b}]",
		"site:\n  title: 'a' #2\n  contact: null\n  #b: c":  "site: {title: a}",
		"site:\n  title: a\n#rate: 1\n":                     "site: {title: a}",
		"site:\n  title:\n  #b\n  contact: |\n    a\n":      "site: {contact: a}",
		"seeds: #1\n- a.txt":                                "seeds: a.txt",
		"block: #ours\n  address: a.b":                      "block: [{address: a.b}]",
		"rate: 1\rsteam: True\r---\r":                       "rate: 1\nsteam: true",
	} {
		if diff := cmp.Diff(mustParse(t, clean), mustParse(t, written)); diff != "" {
			t.Errorf("%q:\n%s", written, diff)
		}
	}
	if name := mustParse(t, `block: [{name: "«a»"}]`).Block[0].Name; name != "«a»" {
		t.Errorf("quotes inside quotes gave %s", name)
	}
}

func refuses(t *testing.T, content string, words ...string) {
	t.Helper()
	_, err := parse("config.yaml", []byte(content))
	for _, want := range words {
		if cli.Status(err) != cli.StatusUsage || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %q", content, err, want)
		}
	}
}

func TestAValueThatYAMLCutsOrRefusesNeedsQuotes(t *testing.T) {
	for _, value := range []string{
		"Club #2", "Club  #2", "Club # 2", "Club #cs16", "#1 Club", "@admin", "`a`", "%a", "[RU] Club", "[RU]", "{RU}",
		"CS 1.6: ours", "Club:", "- Club", "| Club", "> Club", "*a*", "*a", "&a Club", "!a Club", "! Club", "'Bob's'",
		`"Best" club`, `"Club`, `"C:\Users\a"`, `"C:\temp\new"`, `"D:\Lists"`, `"C:\NextClient"`,
	} {
		for _, file := range []string{"site:\n  title: %s\nrate: 1\n", "block:\n- name: %s\nrate: 1\n"} {
			refuses(t, fmt.Sprintf(file, value), "config.yaml:2: ", " quotes")
		}
	}
	for _, content := range []string{
		"out: Club #2", "targets:\n- Club #2", "targets:\n- url: Club #2", `seeds: ["C:\temp\a.txt"]`,
		"block: [{name: a, reason: spam, ads}]", "block: [{name: Club #2}]", "block:\n- name: “Best # of all*”",
		"block:\n- name: “*a*” adverts",
	} {
		refuses(t, content, " quotes")
	}
	refuses(t, "servers: [{address: a.b, pin}]", `write "key: value"`)
}

func TestTextThatIsNotUTF8IsRefused(t *testing.T) {
	for _, content := range []string{
		"site: {title: \xca\xeb}", "site: {title: 'a #\xca'}", "\uFEFFout: \xca", "out: \uFFFD", "masters: \xea\xeb.ru",
		"\xea\xeb: 1", "lists: {\xea: {}}", "rate:\xa01", "block: [{name: \x93*a*\x94}]", "r\x00a\x00t\x00e\x00:\x00",
	} {
		refuses(t, content, "config.yaml:1: ", "save the file as UTF-8")
	}
}

func TestManyUnknownKeysGiveOneShortError(t *testing.T) {
	var keys strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&keys, "k%d: 1\n", i)
	}
	refuses(t, keys.String(), `config.yaml:1: unknown key "k0"`)
}

type day struct{ time.Time }

func (d *day) UnmarshalText(text []byte) (err error) {
	d.Time, err = time.Parse(time.DateOnly, string(text))
	return err
}

func TestASettingsTypeSaysHowItIsRead(t *testing.T) {
	type group struct {
		Until day `yaml:"until"`
	}
	var got struct {
		Set   *group `yaml:"set"`
		Bare  *group `yaml:"bare"`
		Unset *group `yaml:"unset"`
	}
	err := newFile("a", []byte("set: {until: 2027-01-31}\nbare: {}\nunset:")).read(&got)
	if err != nil || got.Set.Until.YearDay() != 31 || got.Bare == nil || got.Unset != nil {
		t.Errorf("got %+v, %v", got, err)
	}
	err = newFile("a", []byte("set:\n  until: 31.01.2027")).read(&got)
	if !strings.HasPrefix(fmt.Sprint(err), "a:2: set.until is wrong: ") {
		t.Errorf("got %v", err)
	}
}
