package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/snapshot"
)

// costlySnapshot fills the size limit with servers that have the members. beside stands before the servers.
func costlySnapshot(w io.Writer, beside, members string) {
	written, _ := fmt.Fprintf(w, `{"version":1,"generated_at":"2026-01-01T00:00:00Z",%s"servers":[`, beside)
	for i := 0; written+len(members) < snapshot.MaxBytes-1000; i++ {
		n, _ := fmt.Fprintf(w, `{"address":"127.%d.%d.%d:1","reason":"x"%s},`, 1+i>>16, i>>8&255, i&255, members)
		written += n
	}
	fmt.Fprint(w, `{"address":"127.0.0.1:1","reason":"x"}]}`)
}

func TestACostlyWitnessTakesUnder512MiB(t *testing.T) {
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
			t.Parallel()
			witness := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				buffered := bufio.NewWriterSize(w, 1<<20)
				costlySnapshot(buffered, costly[0], costly[1])
				_ = buffered.Flush()
			}))
			defer witness.Close()
			j, url := newJob(t, programs), witness.URL+"/snapshot.json"
			for _, args := range [][]string{{"--witness", url}, {"inspect", "--snapshot", url, j.servers[0].Address.String()}} {
				cmd := j.command("crawl", args...)
				output, _ := cmd.CombinedOutput()
				if !regexp.MustCompile(`counts for nothing|cannot read the snapshot|verdict`).Match(output) {
					t.Fatalf("the snapshot was neither read nor refused: %s", output)
				}
				peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
				if t.Logf("%s: %d MiB", args[0], peak); peak > 512 {
					t.Errorf("that is too much:\n%s", output)
				}
			}
		})
	}
}
