package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/netip"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/crawl"
)

// gzip FROM TO packs a file.
func gzipCommand(ts *testscript.TestScript, _ bool, args []string) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := io.WriteString(packer, ts.ReadFile(args[0]))
	ts.Check(errors.Join(err, packer.Close(), os.WriteFile(ts.MkAbs(args[1]), packed.Bytes(), 0o644)))
}

// replace FILE OLD NEW edits a file.
func replaceCommand(ts *testscript.TestScript, _ bool, args []string) {
	edited := strings.ReplaceAll(ts.ReadFile(args[0]), args[1], args[2])
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(edited), 0o644))
}

var storedTime = regexp.MustCompile(`"\d{4}-\d\d-\d\dT[\d:.]+Z"`)

// age SPAN FILE moves every time in a snapshot back, as if that long had passed.
func ageCommand(ts *testscript.TestScript, _ bool, args []string) {
	span, err := time.ParseDuration(args[0])
	ts.Check(err)
	aged := storedTime.ReplaceAllStringFunc(ts.ReadFile(args[1]), func(quoted string) string {
		at, err := time.Parse(time.RFC3339Nano, strings.Trim(quoted, `"`))
		ts.Check(err)
		return strconv.Quote(at.Add(-span).Format(time.RFC3339Nano))
	})
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(aged), 0o644))
}

// listed N checks the length of out/servers.txt.
func listedCommand(ts *testscript.TestScript, _ bool, args []string) {
	if got := len(strings.Fields(ts.ReadFile("out/servers.txt"))); strconv.Itoa(got) != args[0] {
		ts.Fatalf("%d servers are listed", got)
	}
}

type deadResolver struct{}

func (deadResolver) LookupNetIP(context.Context, string, string) ([]netip.Addr, error) {
	return nil, errors.New("the name server is down")
}

// nodns crawls as the program does, but no host name can be looked up.
func noDNSCommand(ts *testscript.TestScript, _ bool, _ []string) {
	cfg, err := config.Load(ts.MkAbs("config.yaml"))
	ts.Check(err)
	cfg.Out = ts.MkAbs("out")
	console := cli.Console{Program: "crawl", Stdout: ts.Stdout(), Stderr: ts.Stderr()}
	ts.Check(crawl.Run(context.Background(), cfg, crawl.Job{Resolver: deadResolver{}}, console))
}
