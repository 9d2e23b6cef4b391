package main

import (
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/snapshot"
)

const day = 24 * time.Hour

// dynamicList has been running for three days. Two of its three servers share a dynamic name.
func dynamicList(t *testing.T) (l *life, home, rented *machine) {
	l = newLife(t)
	home, rented = l.machine(2), l.machine(1)
	l.point("home", home.Addr)
	l.write("seeds.txt", "home.hidden.test", "home.hidden.test:27016", rented.String())
	l.run(0)
	l.run(2 * day)
	l.run(day)
	return l, home, rented
}

func TestServersMoveWithTheirHostName(t *testing.T) {
	l, home, rented := dynamicList(t)
	home = l.move("home", home)
	l.run(time.Hour)
	l.expectList(append(home.lines(), rented.lines()...)...)
	l.expectHistory(home.lines()...)
	l.expectSaid(`0 newly listed, 0 dropped(?s:.*)moved with a host name \(ok\): 2`)

	home = l.move("home", home)
	home.setDown(true)
	l.run(time.Hour)
	l.expectList(append(home.lines(), rented.lines()...)...)
	if got := l.entry(home.lines()[0]).Reason; got != snapshot.ReasonGrace || len(l.last.Servers) != 3 {
		t.Errorf("moved while it was off, it is %s, among %d entries", got, len(l.last.Servers))
	}
}

func TestANameThatFailsKeepsItsOwnAddressesOnly(t *testing.T) {
	for name, answer := range map[string]netip.Addr{"expired": {}, "zero": netip.IPv4Unspecified()} {
		t.Run(name, func(t *testing.T) {
			l, home, _ := dynamicList(t)
			l.point("home", answer)
			l.write("seeds.txt", "home.hidden.test", "home.hidden.test:27016")
			l.run(time.Hour)
			l.expectList(home.lines()...)
			l.expectSaid(`warning: source seeds.txt: the host name on line 1 `)
			l.run(17 * day)
			l.expectList(home.lines()...)
			l.expectProblems(snapshot.ProblemSourceFails)
		})
	}
}

func TestAnAddressThatChangesDailyIsOneEntry(t *testing.T) {
	l := newLife(t)
	l.configure("seeds: seeds.txt")
	l.write("seeds.txt", "home.hidden.test")
	home := l.machine(1)
	for range 9 {
		home = l.move("home", home)
		l.run(day)
		l.expectProblems()
	}
	if l.expectHistory(home.lines()...); len(l.last.Servers) != 1 {
		t.Errorf("it has %d entries", len(l.last.Servers))
	}
}

func TestNobodyTakesAServerOverByPointingANameAtIt(t *testing.T) {
	l := newLife(t)
	l.configure("seeds: seeds.txt")
	victim, thief := l.machine(1), l.machine(1)
	l.write("seeds.txt", victim.String())
	l.run(0)
	// From here on only the last snapshot knows the victim.
	l.write("seeds.txt", "thief.hidden.test")
	for _, ip := range []netip.Addr{thief.Addr, victim.Addr, victim.Addr, thief.Addr} {
		l.point("thief", ip)
		l.run(day)
		l.expectHistory(victim.lines()...)
		if stolen := l.entry(thief.lines()[0]); stolen.FirstSeen.Equal(l.last.Lineage) || stolen.Listed != (ip == thief.Addr) {
			t.Fatalf("the name's own server is %+v", stolen)
		}
	}
	l.expectList(victim.lines()[0], thief.lines()[0])
}

func TestABlockedNameCannotBeAimed(t *testing.T) {
	l := newLife(t)
	seed, stranger, fake := l.machine(1), l.machine(1), l.machine(1)
	l.configure("seeds: [seeds.txt, "+l.web+"/list.txt]", "block: [{address: bad.hidden.test}, {list: blocks.txt}]")
	l.write("seeds.txt", seed.String())
	l.write("web/list.txt", append(stranger.lines(), fake.lines()...)...)
	l.write("blocks.txt", "gone.hidden.test")
	l.point("bad", fake.Addr)
	l.run(0)
	l.expectList(seed.lines()[0], stranger.lines()[0])
	l.point("bad", netip.Addr{})
	l.run(time.Hour)
	l.expectList(seed.lines()[0], stranger.lines()[0])
	for _, victim := range []*machine{seed, stranger, stranger} {
		l.point("bad", victim.Addr)
		l.run(time.Hour)
		l.expectList(seed.lines()[0], stranger.lines()[0], fake.lines()[0])
		l.expectSaid(`warning: block entry 1: a blocked host name points at ` + victim.String())
	}
}

func TestAServerThatIsBlockedByAddressLosesItsName(t *testing.T) {
	l := newLife(t)
	m := l.machine(2)
	l.write("seeds.txt", m.lines()...)
	l.run(0)
	l.run(time.Hour)
	l.configure("seeds: seeds.txt", "block: [{address: '"+m.lines()[1]+"', reason: the owner asked}]")
	l.run(time.Hour)
	l.run(time.Hour)
	if all := l.published(); strings.Contains(all, "Den 1") || !strings.Contains(all, "Den 0") || l.entry(m.lines()[1]).BlockReason != "the owner asked" {
		t.Errorf("the blocked server is published as %+v", l.entry(m.lines()[1]))
	}
	l.configure("seeds: seeds.txt")
	l.run(time.Hour)
	l.expectHistory(m.lines()...)
}

func TestAPinFollowsItsNameAndOutlastsTheResolver(t *testing.T) {
	l := newLife(t)
	seed, home := l.machine(1), l.machine(1)
	l.configure("seeds: seeds.txt", "only_seeds: true", "servers: [{address: home.hidden.test, pin: true, country: RO}]")
	l.write("seeds.txt", seed.String())
	l.point("home", home.Addr)
	l.run(0)
	home = l.move("home", home)
	l.run(day)
	l.point("home", netip.Addr{})
	l.run(3 * day)
	l.expectSaid(`warning: source pinned: the host name in entry 1 under servers:`)
	l.expectList(seed.lines()[0], home.lines()[0])
	if l.expectHistory(home.lines()...); l.entry(home.lines()[0]).Country != "RO" {
		t.Error("it has lost its override")
	}
}

// Nobody passes --force here.
func TestAMonthOfAListOfHostNames(t *testing.T) {
	l, random := newLife(t), rand.New(rand.NewPCG(1, 0))
	homes := map[string]*machine{"a": l.machine(2), "b": l.machine(1), "c": l.machine(1)}
	guest := l.machine(1)
	l.point("guest", guest.Addr)
	for today := range 31 {
		lines, want := []string{"a.hidden.test", "a.hidden.test:27016", "b.hidden.test", "c.hidden.test"}, []string{}
		for name, home := range homes {
			home.setDown(false)
			l.point(name, home.Addr)
		}
		// Every second day brings a mishap, and the next day mends it.
		switch name := string(rune('a' + random.IntN(3))); (today + 1) % 2 * min(today, 1) * (1 + today/2%5) {
		case 1:
			homes[name] = l.move(name, homes[name])
		case 2:
			homes[name] = l.move(name, homes[name])
			homes[name].setDown(true)
		case 3:
			l.point(name, []netip.Addr{{}, netip.IPv4Unspecified()}[random.IntN(2)])
		case 4:
			lines[random.IntN(len(lines))] += ":2701x"
		case 5:
			lines, want = append(lines, "guest.hidden.test"), guest.lines()
		}
		l.write("seeds.txt", lines...)
		l.run(day)
		all := slices.Concat(homes["a"].lines(), homes["b"].lines(), homes["c"].lines())
		if l.expectList(append(want, all...)...); today%2 == 1 {
			l.expectHistory(all...)
			l.expectProblems()
		}
	}
}

func TestANameThatSignedUpCanBeBlocked(t *testing.T) {
	l := newLife(t)
	honest, fake := l.machine(2), l.machine(1)
	l.point("bad", fake.Addr)
	l.write("web/form.csv", append(honest.lines(), "bad.hidden.test:27015")...)
	l.configure("seeds: " + l.web + "/form.csv")
	l.run(0)
	l.configure("seeds: "+l.web+"/form.csv", "block: [{address: bad.hidden.test}]")
	l.run(time.Hour)
	l.expectList(honest.lines()...)
	l.run(time.Hour)
	l.expectList(honest.lines()...)
}

func TestABlockedNameCannotWaitForAnOutage(t *testing.T) {
	l := newLife(t)
	others, victim := l.machine(2), l.machine(1)
	l.write("web/list.txt", append(others.lines(), victim.lines()...)...)
	l.configure("seeds: "+l.web+"/list.txt", "block: [{address: bad.hidden.test}]")
	l.run(0)
	l.point("bad", victim.Addr)
	victim.setDown(true)
	l.run(time.Hour)
	l.run(day)
	l.expectList(others.lines()...)
	victim.setDown(false)
	l.run(time.Hour)
	l.expectList(append(others.lines(), victim.lines()...)...)
}
