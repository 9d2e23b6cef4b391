package source

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"

	"github.com/rollcall-list/rollcall/internal/input"
)

// entriesIn returns a list's entries before any host name is looked up, with клан.рф as CLAN.
func entriesIn(kind listKind, file string) (entries string, warnings []error, err error) {
	var all []string
	r := reader{kind: kind, explain: func(int, string) {}, take: func(_ int, e entry) error {
		where := strings.Replace(e.Host, "xn--80atdj.xn--p1ai", "CLAN", 1) + e.pattern
		if e.IP.IsValid() {
			where = strings.Replace(e.IP.String(), expand("$A"), "$A", 1)
		}
		all = append(all, strings.TrimSuffix(fmt.Sprint(where, ":", e.Port), ":0"))
		return nil
	}}
	err = r.read(content{Reader: strings.NewReader(expand(file))}, maxListBytes, maxListBytes)
	return strings.Join(all, " "), r.warnings, err
}

func TestHostNamesThatAreNotASCII(t *testing.T) {
	both := map[string]string{
		"клан.рф:27015": "CLAN:27015", "клан.рф": "CLAN", "КЛАН.РФ паблик # наш": "CLAN", "клан.рф;27016": "CLAN:27016",
		"$A:27015, клан.рф:27016": "$A:27015 CLAN:27016", "адрес;порт\nклан.рф;7777": "CLAN:7777",
		`["клан.рф", "клан.рф:27016"]`: "CLAN CLAN:27016", "cs.клан.рф:27015": "cs.CLAN:27015",
		"münchen.de": "xn--mnchen-3ya.de", `{"ru":["клан.рф"],"in":["RU","г.Москва"]}`: "CLAN",
	}
	for kind, files := range map[listKind]map[string]string{
		blockKind: {"клан.рф:0": "CLAN", "клан.рф ведёт на $B": "CLAN", "$A реклама клан.рф": "$A"},
		seedKind: {
			"connect клан.рф:27016; password x": "CLAN:27016", "Наш паблик клан.рф:27016": "CLAN:27016",
			"Паблик;клан.рф;27016": "CLAN:27016", "- клан.рф": "CLAN",
			// These are labels.
			"Клан.рф,$A": "$A", "клан.рф $A:27016": "$A:27016", "$A;клан.рф": "$A", "г.Москва $A:27016": "$A:27016",
			"Паблик.ру:24/7;$A": "$A", "им.Гагарина:1000 FPS,$A": "$A", `[["клан.рф","$A",27016]]`: "$A:27016",
		},
	} {
		for _, files := range []map[string]string{both, files} {
			for file, want := range files {
				if got, warnings, err := entriesIn(kind, file); got != want || warnings != nil || err != nil {
					t.Errorf("%q as kind %d gave %q, %v, %v; want %q", file, kind, got, warnings, err, want)
				}
			}
		}
		for _, title := range []string{"г.Москва", "Паблик", "наши.серверы", "Зомби.mod", "т.е. наши"} {
			got, warnings, _ := entriesIn(kind, title+"\n$A")
			equal(t, title, fmt.Sprint(got, warnings), "$A[1: "+titleRemark.Error()+"]")
		}
	}
}

func windows1251(text string) string {
	encoded, _ := charmap.Windows1251.NewEncoder().String(text)
	return encoded
}

func TestOnlyTextThatIsUsedMustBeUTF8(t *testing.T) {
	for _, c := range []struct {
		file                string
		badSeeds, badBlocks bool
	}{
		{"# наши, лучшие\n; старые;серверы\n# ip-адреса\n$A # паблик", false, false},
		{"Наши серверы\nг.Москва\n[Зомби, паблик]\n$A", false, false},
		{"name,ip # наши\nПаблик,$A\nг.Москва,$B", false, false},
		{`[{"name":"Паблик","ip":"$A"}]`, false, false},
		{"\"a\"\n{\n\"name\" \"Паблик\"\n\"addr\" \"$A\"\n}", false, false},
		{"$A реклама", false, true},
		{"$A\nname: *накрутка*", false, true},
		{"ip,reason\n$A,реклама", false, true},
		{`{"ips":["$A"],"reason":"реклама"}`, false, true},
		{`["$A","name: *накрутка*"]`, false, true},
		{"Адрес;Порт\n$A;7777", true, true},
		{"ip;Порт\n$A;7777", true, true},
		{"клан.рф:27015\n$A", true, true},
		{"$A\nклан.рф", true, true},
		{"$A\ncs.клан.ru", true, true},
		{`["$A","клан.рф"]`, true, true},
	} {
		for kind, want := range map[listKind]bool{seedKind: c.badSeeds, blockKind: c.badBlocks} {
			got, _, err := entriesIn(kind, windows1251(c.file))
			if errors.Is(err, input.ErrNotUTF8) != want || (err != nil) != want || !strings.Contains(got, "$A") {
				t.Errorf("%q as kind %d gave %q, %v", c.file, kind, got, err)
			}
		}
	}
	// A long value is cut, but never inside a letter.
	long := strings.Repeat("я", maxValueBytes)
	_, _, err := entriesIn(blockKind, "ip,reason\n$A,"+long+"\n$B,a"+long)
	failsWith(t, err, "")
}

func TestARemoteBlockListThatIsNotUTF8HasFailed(t *testing.T) {
	env, _ := newEnv()
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, windows1251(expand("$A\n$B реклама\n")))
	})
	blocks, err := env.FetchBlocks(t.Context(), url, "")
	failsWith(t, err, "line 2 has text that is not UTF-8")
	equal(t, "blocks", len(blocks), 0)
}
