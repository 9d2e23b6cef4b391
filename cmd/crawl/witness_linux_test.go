package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/snapshot"
)

// costlySnapshot fills the size limit with servers that have the members. beside stands before the servers.
func costlySnapshot(beside, members string) []byte {
	file := make([]byte, 0, snapshot.MaxBytes)
	file = append(file, `{"version":1,"generated_at":"2026-01-01T00:00:00Z",`+beside+`"servers":[`...)
	rest := `:1","reason":"x"` + members + `},`
	for ip := netip.MustParseAddr("127.1.0.0"); len(file)+len(members) < snapshot.MaxBytes-1000; ip = ip.Next() {
		file = append(ip.AppendTo(append(file, `{"address":"`...)), rest...)
	}
	return append(file, `{"address":"127.0.0.1:1","reason":"x"}]}`...)
}

// runForPeak returns a command's output, and its peak memory in MiB. Maxrss would include this process's own peak.
func runForPeak(t *testing.T, cmd *exec.Cmd) (output []byte, peak int) {
	var buffer bytes.Buffer
	cmd.Stdout, cmd.Stderr = &buffer, &buffer
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		_, highWater, _ := strings.Cut(string(status), "VmHWM:")
		var kib int
		_, _ = fmt.Sscan(highWater, &kib)
		peak = max(peak, kib>>10)
		select {
		case <-ended:
			return buffer.Bytes(), peak
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func TestACostlyWitnessTakesUnder512MiB(t *testing.T) {
	t.Parallel()
	programs := testkit.Programs(t)
	many := func(element string, n int) string { return strings.Repeat(element+",", n-1) + element }
	for name, costly := range map[string][2]string{
		"empty strings":     {"", `,"sources":[` + many(`""`, 80_000) + `]`},
		"empty objects":     {"", `,"signals":[` + many(`{}`, 33) + `]`},
		"dead addresses":    {"", ""},
		"answers and texts": {"", `,"memory":{},"fake":{},"name":"` + strings.Repeat("n", 160) + `"`},
		"a long head too":   {`"sources":[` + many(`{}`, 200_000) + `],`, `,"memory":{},"seats":"` + strings.Repeat("n", 160) + `"`},
	} {
		t.Run(name, func(t *testing.T) {
			if !testkit.Thorough() && name != "answers and texts" {
				t.Skip("the other large inputs are tried with ROLLCALL_THOROUGH")
			}
			file := costlySnapshot(costly[0], costly[1])
			witness := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				_, _ = w.Write(file)
			}))
			defer witness.Close()
			j, url := newJob(t, programs), witness.URL+"/snapshot.json"
			for _, args := range [][]string{{"--witness", url}, {"inspect", "--snapshot", url, j.servers[0].Address.String()}} {
				output, peak := runForPeak(t, j.command("crawl", args...))
				if !regexp.MustCompile(`counts for nothing|cannot read the snapshot|verdict`).Match(output) {
					t.Fatalf("the snapshot was neither read nor refused: %s", output)
				}
				if t.Logf("%s: %d MiB", args[0], peak); peak == 0 || peak > 512 {
					t.Errorf("that is too much, or was not measured:\n%s", output)
				}
			}
		})
	}
}
