package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rollcall-list/rollcall/internal/dev/testkit"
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

// age SPAN FILE moves every time in a snapshot back, as if that long had passed.
func ageCommand(ts *testscript.TestScript, _ bool, args []string) {
	span, err := time.ParseDuration(args[0])
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(testkit.Aged(ts.ReadFile(args[1]), span)), 0o644))
}

// listed N checks the length of out/servers.txt.
func listedCommand(ts *testscript.TestScript, _ bool, args []string) {
	if got := len(strings.Fields(ts.ReadFile("out/servers.txt"))); strconv.Itoa(got) != args[0] {
		ts.Fatalf("%d servers are listed", got)
	}
}
