package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A life is a list in a folder, as crawl init starts it, with a name server and a web server of its own.
// It runs the built programs.
type life struct {
	t             *testing.T
	dir, programs string
	resolver, web string
	// said is the output of the last run, and last its snapshot.
	said string
	last *snapshot.Snapshot

	mu    sync.Mutex
	names map[string]netip.Addr
}

func newLife(t *testing.T) *life {
	t.Parallel()
	l := &life{t: t, dir: t.TempDir(), programs: testkit.Programs(t), names: map[string]netip.Addr{}}
	conn, err := net.ListenPacket("udp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	go l.serveNames(conn)
	server := httptest.NewServer(http.FileServer(http.Dir(l.path("web"))))
	t.Cleanup(server.Close)
	l.resolver, l.web = conn.LocalAddr().String(), server.URL
	l.exec("crawl", "init")
	return l
}

func (l *life) serveNames(conn net.PacketConn) {
	for buffer := make([]byte, 1500); ; {
		n, asker, err := conn.ReadFrom(buffer)
		var m dnsmessage.Message
		if err != nil || m.Unpack(buffer[:n]) != nil {
			return
		}
		l.mu.Lock()
		ip, known := l.names[m.Questions[0].Name.String()]
		l.mu.Unlock()
		m.Response, m.Authoritative, m.Additionals = true, true, nil
		if !known {
			m.RCode = dnsmessage.RCodeNameError
		} else if m.Questions[0].Type == dnsmessage.TypeA {
			header := dnsmessage.ResourceHeader{Name: m.Questions[0].Name, Class: dnsmessage.ClassINET}
			m.Answers = []dnsmessage.Resource{{Header: header, Body: &dnsmessage.AResource{A: ip.As4()}}}
		}
		reply, _ := m.Pack()
		_, _ = conn.WriteTo(reply, asker)
	}
}

// point gives the name NAME.hidden.test an address. The zero address makes it expire.
func (l *life) point(name string, ip netip.Addr) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.names[name+".hidden.test."] = ip; !ip.IsValid() {
		delete(l.names, name+".hidden.test.")
	}
}

// A machine is an IP address with servers on the ports from 27015 on.
type machine struct {
	netip.Addr
	servers []*fleet.Server
}

var machines atomic.Int32

func (l *life) machine(ports int, shapes ...func(int, *fleet.Server)) *machine {
	n := int(machines.Add(1))
	// The second number keeps runs of the tests apart, which would otherwise want the same ports.
	m := &machine{Addr: fleet.IP(100+os.Getpid()%100, n/250, 1+n%250).Addr()}
	for i := range ports {
		// The time left in a name makes it differ from address to address.
		name := fmt.Sprintf("Den %d, %d:%02d left", i, n, i)
		m.servers = append(m.servers, &fleet.Server{Address: netip.AddrPortFrom(m.Addr, uint16(27015+i)), Name: name})
		for _, shape := range shapes {
			shape(i, m.servers[i])
		}
	}
	testkit.StartFleet(l.t, 1, m.servers...)
	return m
}

func (m *machine) setDown(down bool) {
	for _, s := range m.servers {
		s.Down.Store(down)
	}
}

func (m *machine) lines() (lines []string) {
	for _, s := range m.servers {
		lines = append(lines, s.Address.String())
	}
	return lines
}

// move gives a name's servers another IP address.
func (l *life) move(name string, old *machine) *machine {
	old.setDown(true)
	next := l.machine(len(old.servers))
	l.point(name, next.Addr)
	return next
}

func (l *life) path(name string) string { return filepath.Join(l.dir, filepath.FromSlash(name)) }

func (l *life) write(name string, lines ...string) {
	testkit.WriteFile(l.t, l.path(name), []byte(strings.Join(lines, "\n")+"\n"))
}

// configure replaces the settings of crawl init.
func (l *life) configure(lines ...string) {
	l.write("config.yaml", append(lines, "targets: public")...)
}

func (l *life) exec(program string, args ...string) {
	l.t.Helper()
	cmd := exec.Command(filepath.Join(l.programs, program), args...)
	cmd.Dir, cmd.Env = l.dir, append(os.Environ(), "GOGC=200", testkit.ResolverVariable+"="+l.resolver)
	output, err := cmd.CombinedOutput()
	if l.said += string(output); err != nil {
		l.t.Fatalf("%s: %v\n%s", program, err, l.said)
	}
}

// run lets time pass, and runs crawl && publish. No host name may show in anything that they print or write.
func (l *life) run(after time.Duration, flags ...string) {
	l.t.Helper()
	for _, name := range []string{"out/snapshot.json", "public/snapshot.json"} {
		if stored, err := os.ReadFile(l.path(name)); err == nil {
			l.write(name, testkit.Aged(string(stored), after))
		}
	}
	l.said = ""
	l.exec("crawl", append(flags, "--allow-private", "--info-only", "--timeout=150ms", "--geo=", "--record=last.rec")...)
	l.exec("publish")
	var err error
	if l.last, err = outdir.ReadSnapshot(l.path("public")); err != nil {
		l.t.Fatal(err)
	}
	if strings.Contains(l.said+l.published(), "hidden") {
		l.t.Fatalf("a host name is published:\n%s%s", l.said, encoded(l.last))
	}
}

func encoded(s *snapshot.Snapshot) []byte {
	data, _ := s.Encode()
	return data
}

// published returns the recording and all published data, unpacked.
func (l *life) published() string {
	var all bytes.Buffer
	paths, _ := filepath.Glob(l.path("public/page/*.gz"))
	others, _ := filepath.Glob(l.path("public/*.json"))
	for _, path := range append(append(paths, others...), l.path("last.rec")) {
		data := testkit.ReadFile(l.t, path)
		if unpacked, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
			data, _ = io.ReadAll(unpacked)
		}
		all.Write(data)
	}
	return all.String()
}

func (l *life) entry(address string) snapshot.Server {
	for _, s := range l.last.Servers {
		if s.Address.String() == address {
			return s
		}
	}
	return snapshot.Server{}
}

// expectList checks that players get just these addresses.
func (l *life) expectList(want ...string) {
	l.t.Helper()
	got := strings.Fields(string(testkit.ReadFile(l.t, l.path("public/servers.txt"))))
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		l.t.Fatalf("the list is %s, want %s\n%s", got, want, l.said)
	}
}

// expectHistory checks that the servers have been known since the first crawl.
func (l *life) expectHistory(addresses ...string) {
	l.t.Helper()
	for _, address := range addresses {
		if s := l.entry(address); !s.FirstSeen.Equal(l.last.Lineage) || s.Uptime.UpSeconds == 0 {
			l.t.Fatalf("%s has lost its history: %+v", address, s)
		}
	}
}

func (l *life) expectProblems(want ...snapshot.ProblemCode) {
	l.t.Helper()
	var got []snapshot.ProblemCode
	for _, problem := range l.last.Problems {
		got = append(got, problem.Code)
	}
	if !slices.Equal(got, want) {
		l.t.Fatalf("the problems are %+v, want %s", l.last.Problems, want)
	}
}

func (l *life) expectSaid(pattern string) {
	l.t.Helper()
	if !regexp.MustCompile(pattern).MatchString(l.said) {
		l.t.Fatalf("no match for %s in:\n%s", pattern, l.said)
	}
}
