package main

import (
	"context"
	"fmt"
	"net/netip"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

// fakeDNS gives a host name as many loopback addresses as it has letters before its first dot.
type fakeDNS struct{}

func (fakeDNS) LookupNetIP(_ context.Context, _, host string) (ips []netip.Addr, _ error) {
	for i := range strings.IndexByte(host, '.') {
		ips = append(ips, netip.AddrFrom4([4]byte{127, 0, 9, byte(1 + i)}))
	}
	return ips, nil
}

type checker struct {
	check
	t *testing.T
}

func newChecker(t *testing.T) checker {
	crawl := filepath.Join(testkit.Programs(t), "crawl")
	return checker{check{cfg: config.Default(), resolver: fakeDNS{}, crawl: crawl}, t}
}

func (c checker) run(present, proposed string) (summary, log string, err error) {
	presentPath, proposedPath := filepath.Join(c.t.TempDir(), fileName), filepath.Join(c.t.TempDir(), fileName)
	testkit.WriteFile(c.t, presentPath, []byte(present))
	testkit.WriteFile(c.t, proposedPath, []byte(proposed))
	var summaryText, logText strings.Builder
	c.runPage = runPage{&summaryText, &logText}
	err = c.check.run(c.t.Context(), presentPath, proposedPath)
	return summaryText.String(), logText.String(), err
}

// Loopback is not public, so these send nothing.
func TestTheCheckSeesWhatCrawlWouldRead(t *testing.T) {
	const present = "127.0.9.100:27015\n"
	checker, many := newChecker(t), ""
	for i := range maxAdded + 1 {
		many += fmt.Sprintf("127.0.9.%d\n", i)
	}
	for _, c := range []struct{ proposed, inSummary, inError string }{
		{"# new\r\n127.0.9.100 with a label\r\n", "Added addresses: 0", ""},
		{present + "; connect 127.0.9.1:27015; password x", "Added addresses: 0", ""},
		{";ip;port\n;127.0.9.100;27015\n;127.0.9.1;27016", "127.0.9.1:27016: would not be listed (not-public)", ""},
		{present + "# a\r127.0.9.1:27015 127.0.9.2:27015", "Added addresses: 2", ""},
		{`{"a":["\u003127.0.9.1"]}`, "127.0.9.1:27015: would not", ""},
		{present + "ab.example.org", "a host name at 127.0.9.2:27015: would not", ""},
		{present + "127.0.9.1:53", "not probed, because its port is below 1024", ""},
		{present + "127.0.9.1:99999", "    seeds.txt:2: its entry has no port", ""},
		{"127.0.9.1", "Removed addresses: 1", ""},
		{many, "", "adds 21 addresses, and at most 20"},
		{strings.Repeat("a", maxAdded+1) + ".example.org", "", "adds 21 addresses"},
		{"\xff\xfe1\x00\n\x00", "", "save it as UTF-8"},
		{`{"a":`, "cut short on line 1", "crawl would refuse"},
		{"# nothing", "Removed addresses: 1 of 1", ""},
	} {
		summary, _, err := checker.run(present, c.proposed)
		if !strings.Contains(summary, c.inSummary) || (err == nil) != (c.inError == "") ||
			!strings.Contains(fmt.Sprint(err), c.inError) {
			t.Errorf("%q gave %v and\n%s", c.proposed, err, summary)
		}
	}
	if summary, log, err := checker.run("# none yet", "# still none"); err != nil || log != "" {
		t.Errorf("a change to the comments of an empty file gave %v, %q and\n%s", err, log, summary)
	}
}

func TestAStrangersTextStaysInItsBlock(t *testing.T) {
	server := &fleet.Server{Name: "x\n::error::y\r```\n<img src=x> [a](b)"}
	testkit.StartFleet(t, 1, server)
	checker := newChecker(t)
	checker.cfg.Path, checker.allowPrivate = "config.yaml", true
	summary, log, err := checker.run("", "connect "+server.Address.String()+" // ours\n<img/src=x>\n127.0.0.1:53")
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		server.Address.String() + `: would be listed \(ok\)`, "x.*::error::y.*```.*<img src=x>.*players",
		"seeds.txt:2: .*",
	} {
		if !regexp.MustCompile("(?m)^    " + want + "$").MatchString(summary) {
			t.Errorf("no line is %s in\n%s", want, summary)
		}
	}
	if regexp.MustCompile("(?m)^[^ #\n]|\r").MatchString(summary) {
		t.Errorf("text has left its block in\n%s", summary)
	}
	const wantLog = "::warning::seeds.txt has lines that are not understood. The summary names them.\n" +
		"::warning::config.yaml does not name seeds.txt under seeds:, so this would list nothing.\n" +
		"::warning::1 of 2 added addresses would not be listed. The summary says why.\n"
	if log != wantLog {
		t.Errorf("the log is\n%s", log)
	}
}
