package main

import (
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

func TestTopPlacesAndDates(t *testing.T) {
	l := newLife(t)
	seeds, paying := l.machine(2, func(i int, s *fleet.Server) { s.Claim = 20 * (1 - i) }), l.machine(3)
	date := func(days int) string { return time.Now().UTC().AddDate(0, 0, days).Format(time.DateOnly) }
	configure := func(days int) {
		l.configure("seeds: seeds.txt", "only_seeds: true", "lists: {public: {modes: Public, limit: 1}}",
			"block: [{address: '"+seeds.lines()[1]+"', until: "+date(days)+"}]", "servers:",
			"  - {address: '"+paying.lines()[2]+"', top: true, until: "+date(days)+"}",
			"  - {address: '"+paying.String()+"', top: true}")
	}
	expectOrder := func(file string, want ...string) {
		t.Helper()
		if got := strings.Fields(string(testkit.ReadFile(t, l.path("public/"+file)))); !slices.Equal(got, want) {
			t.Errorf("%s is %s, want %s", file, got, want)
		}
	}
	l.write("seeds.txt", seeds.lines()...)
	configure(1)
	l.run(0)
	expectOrder("servers.txt", paying.lines()[2], paying.lines()[0], seeds.lines()[0])
	expectOrder("lists/public.txt", paying.lines()[2])

	configure(-1)
	l.run(time.Hour)
	expectOrder("servers.txt", paying.lines()[0], seeds.lines()[0], seeds.lines()[1])
	l.expectSaid(`ended +entry 1 under servers: counted until ` + date(-1) + `\nended +entry 1 under block:`)
	l.expectProblems()

	var details struct{ Servers []map[string]any }
	if err := json.Unmarshal(testkit.ReadFile(t, l.path("public/details.json")), &details); err != nil {
		t.Fatal(err)
	}
	if s := details.Servers[1]; len(details.Servers) != 3 || s["name"] != seeds.servers[0].Name || s["humans"] != 20.0 || s["answering"] != true {
		t.Errorf("details.json has %v", details.Servers)
	}
}

func TestAFormsTableIsASeedURL(t *testing.T) {
	l := newLife(t)
	own, signedUp := l.machine(1).lines(), l.machine(1).lines()
	l.configure("seeds: [seeds.txt, "+l.web+"/form.csv]", "only_seeds: true")
	l.write("seeds.txt", own...)
	const heading = "Timestamp,Server address,Your e-mail,Anything else?"
	l.write("web/form.csv", heading)
	l.run(0)
	l.expectProblems()
	l.write("web/form.csv", heading, "12/29/2026 10:00:00,"+signedUp[0]+`,hidden@example.org,"hidden,`, `in two lines"`,
		"12/29/2026 10:05:00,my hidden server,hidden@example.org,")
	l.run(time.Hour)
	l.expectList(own[0], signedUp[0])
	l.expectProblems()
}

func TestInspectGivesThePlaceTheTagsAndABan(t *testing.T) {
	l := newLife(t)
	ban, _ := hex.DecodeString("ffffffff6c42616e6e6564206279207365727665720a00")
	others, busy := l.machine(1), l.machine(5, func(i int, s *fleet.Server) {
		if s.Claim, s.Tags = 20-i, "mode:zombie mod,country:uk"; i == 4 {
			s.Script = func([]byte) [][]byte { return [][]byte{ban} }
		}
	})
	l.write("seeds.txt", append(busy.lines(), others.lines()...)...)
	l.run(0)
	for i, want := range map[int]string{
		0: `place +1\. Its average(?s:.*)Zombie: its own sv_tags(?s:.*)decides the mode\. .*unknown country "uk".*sv_tags "mode:zombie,`,
		3: `place +5\. One IP address gets at most 3 of the first 50 places`,
		4: `remedy +It has banned the crawler`,
	} {
		l.said = ""
		l.exec("crawl", "inspect", "--allow-private", "--info-only", "--geo=", busy.lines()[i])
		l.expectSaid(want)
	}
}

func TestAFormsRowIsNoHeading(t *testing.T) {
	l := newLife(t)
	all := l.machine(3).lines()
	l.configure("seeds: "+l.web+"/form.csv", "only_seeds: true")
	rows := []string{
		"Timestamp,Address,Contact",
		"12/29/2026 10:00:00," + all[0] + ",ann",
		"12/29/2026 11:00:00,none,bob",
		"12/29/2026 12:00:00," + all[1] + ",cid",
		"12/29/2026 13:00:00," + all[2] + ",127.99.88.77",
	}
	l.write("web/form.csv", rows...)
	l.run(0)
	l.expectList(all...)
	rows[2] = "12/29/2026 11:00:00,none,ip"
	l.write("web/form.csv", rows...)
	l.run(time.Hour)
	l.run(2 * day)
	if strings.Contains(l.published(), "127.99.88.77") {
		t.Error("the column Contact is published")
	}
	l.expectList(all...)
}

func TestARowOfJunkFailsNoOutsideSource(t *testing.T) {
	t.Parallel()
	for name, rows := range map[string][2]string{
		"a setting":   {"Address", "name=My server"},
		"markup":      {"# No heading", "<b>hi</b>"},
		"a lost sign": {"Address,Contact", "\uFFFD.ru:27015,bob"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLife(t)
			all := l.machine(2).lines()
			l.configure("seeds: "+l.web+"/form.csv", "only_seeds: true")
			l.write("web/form.csv", rows[0], all[0], rows[1], all[1])
			l.run(0)
			l.expectProblems()
			l.expectList(all...)
		})
	}
}
