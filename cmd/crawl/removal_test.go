package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/snapshot"
)

func TestASourceThatGivesHalfRemovesNobodyForTwoDays(t *testing.T) {
	l := newLife(t)
	all := l.machine(20).lines()
	l.configure("seeds: "+l.web+"/list.txt", "only_seeds: true")
	for _, given := range []int{20, 10, 5, 3, 2} {
		l.write("web/list.txt", append(all[:given:given], "a row of junk")...)
		l.run(12 * time.Hour)
		l.expectList(all...)
		l.expectProblems()
	}
	l.expectSaid(`warning: .*line 3: (?s:.*)waiting +no source names 18 servers.*\n +listed until 20\d\d-.* UTC: 10\n`)
	l.run(12 * time.Hour)
	l.expectList(all[:10]...)
	l.run(0, "--force")
	l.expectList(all[:2]...)
}

func TestALossThatTheOperatorDidNotCauseIsFewerServers(t *testing.T) {
	l := newLife(t)
	all := l.machine(6).lines()
	l.configure("seeds: "+l.web+"/list.txt", "only_seeds: true")
	l.write("web/list.txt", all...)
	l.run(0)
	l.write("web/list.txt", all[:3]...)
	l.run(5 * day)
	l.run(2 * day)
	l.expectList(all[:3]...)
	l.expectProblems(snapshot.ProblemFewerServers)
}

func TestTwoURLsOfOneHostChangePlacesWhileOneFails(t *testing.T) {
	l := newLife(t)
	a, b := l.machine(2).lines(), l.machine(2).lines()
	l.write("web/a.txt", a...)
	l.write("web/b.txt", b...)
	l.configure("seeds: ["+l.web+"/a.txt, "+l.web+"/b.txt]", "only_seeds: true")
	l.run(0)
	l.write("web/a.txt", "<html>Gone</html>")
	for _, order := range [][2]string{{"b", "a"}, {"a", "b"}, {"a", "b"}} {
		l.configure(fmt.Sprintf("seeds: [%s/%s.txt, %[1]s/%[3]s.txt]", l.web, order[0], order[1]), "only_seeds: true")
		l.run(2 * day)
		l.expectList(append(a, b...)...)
	}
	// The one that works can still take a server out.
	l.write("web/b.txt", b[0])
	l.run(day)
	l.run(2 * day)
	l.expectList(append(a, b[0])...)
}

func TestALineIsDeleted(t *testing.T) {
	l := newLife(t)
	all := l.machine(3).lines()
	l.write("seeds.txt", all...)
	l.run(0)

	l.write("seeds.txt", all[0], all[1], all[2]+"x")
	l.run(6 * day)
	l.expectList(all...)
	l.expectSaid("waiting")
	testkit.WriteFile(t, l.path("seeds.txt"), nil)
	l.run(time.Hour, all[0])
	l.expectList(all...)

	l.write("seeds.txt", all...)
	l.run(time.Hour)
	l.write("seeds.txt", all[:2]...)
	l.run(day)
	l.expectList(all[:2]...)
	if l.expectProblems(); strings.Contains(l.said, "warning") || strings.Contains(l.said, "waiting") {
		t.Errorf("it said:\n%s", l.said)
	}
}

func TestASeedFileOfCommentsIsFineBesideAnotherSource(t *testing.T) {
	l := newLife(t)
	server := l.machine(1).lines()
	if l.run(0, "--seeds=seeds.txt", server[0]); strings.Contains(l.said, "warning") {
		t.Errorf("it said:\n%s", l.said)
	}
	l.expectList(server...)
}

func TestAHostRentsNewPortsEveryDay(t *testing.T) {
	l := newLife(t)
	steady, host := l.machine(40), l.machine(8*30)
	l.configure("seeds: "+l.web+"/list.txt", "forget_after: 3d", "host_rate: 0")
	for today := range 8 {
		for i, s := range host.servers {
			s.Down.Store(i/30 != today)
		}
		rented := host.lines()[30*today:][:30]
		l.write("web/list.txt", append(steady.lines(), rented...)...)
		l.run(day)
		l.expectProblems()
		for _, port := range rented {
			if got := l.entry(port).Reason; got != snapshot.ReasonOK {
				t.Fatalf("on day %d, one of today's ports is %s", today+1, got)
			}
		}
	}
	if got := l.entry(host.lines()[0]).Reason; got != "" {
		t.Errorf("a port of the first day is still there, as %s", got)
	}
}

func TestARemoteBlockListCoversMostOfASmallList(t *testing.T) {
	l := newLife(t)
	all := l.machine(6).lines()
	l.write("seeds.txt", all...)
	l.configure("seeds: seeds.txt", "block: [{list: '"+l.web+"/blocks.txt'}]")
	l.write("web/blocks.txt", "203.0.113.5")
	l.run(0)
	l.write("web/blocks.txt", all[:5]...)
	l.run(time.Hour)
	l.expectList(all...)
	l.expectProblems(snapshot.ProblemBlockListFails)
}

func TestTwoCrawlsWithTheClockAYearOff(t *testing.T) {
	for name, off := range map[string]time.Duration{"ahead": 365 * day, "behind": -365 * day} {
		t.Run(name, func(t *testing.T) {
			l := newLife(t)
			m := l.machine(1)
			l.write("seeds.txt", m.String())
			for _, after := range []time.Duration{0, day, day, off, time.Hour, time.Hour - off} {
				l.run(after)
			}
			if l.expectHistory(m.lines()...); len(l.last.History) != 4 {
				t.Errorf("the history of counts is %+v", l.last.History)
			}
		})
	}
}

func TestOneOfTwoFilesOfOneNameLeavesTheSettings(t *testing.T) {
	l := newLife(t)
	eu, us := l.machine(3).lines(), l.machine(1).lines()
	l.write("eu/servers.txt", eu...)
	l.write("us/servers.txt", us...)
	l.configure("seeds: [eu/servers.txt, us/servers.txt]", "only_seeds: true")
	l.run(0)
	l.configure("seeds: [us/servers.txt]", "only_seeds: true")
	l.run(time.Hour)
	l.expectList(append(eu, us...)...)
}

func TestAMistypedLineIsNoSureRemoval(t *testing.T) {
	t.Parallel()
	for name, typo := range map[string]string{"like a title": "home..hidden.test", "another name": "hone.hidden.test"} {
		t.Run(name, func(t *testing.T) {
			l, home, rented := dynamicList(t)
			l.write("seeds.txt", typo, "home.hidden.test:27016", rented.String())
			for range 2 {
				l.run(day)
				l.expectList(append(home.lines(), rented.lines()...)...)
			}
			l.run(day + time.Minute)
			l.expectList(home.lines()[1], rented.lines()[0])
		})
	}
}

func TestInspectSaysThatASeedWasDeleted(t *testing.T) {
	l, _, rented := dynamicList(t)
	l.write("seeds.txt", "home.hidden.test:27015", "home.hidden.test:27016")
	l.run(time.Hour)
	l.exec("crawl", "inspect", "--allow-private", "--info-only", "--geo=", rented.lines()[0])
	l.expectSaid("The crawler does not ask it: no source names it any more")
}
