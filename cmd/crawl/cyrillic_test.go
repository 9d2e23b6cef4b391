package main

import (
	"regexp"
	"testing"
)

func TestCyrillicHostNamesWorkEverywhere(t *testing.T) {
	l := newLife(t)
	at := map[string]string{}
	for _, use := range []string{"seed", "argument", "pin", "listed", "entry"} {
		m := l.machine(1)
		l.point(use+".xn--80atdj", m.Addr)
		at[use] = m.lines()[0]
	}
	l.write("seeds.txt", "seed.клан.hidden.test:27015", at["listed"], at["entry"])
	l.write("blocks.txt", "listed.клан.hidden.test:27015 реклама")
	l.configure("seeds: seeds.txt", "servers: [{address: pin.клан.hidden.test, pin: true}]",
		"block: [{list: blocks.txt}, {address: entry.клан.hidden.test:27015}]")
	l.exec("crawl", "argument.КЛАН.hidden.test:27015", "--allow-private", "--info-only")
	l.exec("publish")
	l.expectList(at["seed"], at["argument"], at["pin"], at["listed"], at["entry"])
	// A blocked name removes no seed, but the warning shows that it was looked up.
	l.expectSaid(`blocks.txt: a blocked host name points at ` + regexp.QuoteMeta(at["listed"]))
	l.expectSaid(`entry 2: a blocked host name points at ` + regexp.QuoteMeta(at["entry"]))
	l.exec("crawl", "inspect", "seed.клан.hidden.test:27015", "--allow-private")
	l.expectSaid(`address +` + regexp.QuoteMeta(at["seed"]))
}
