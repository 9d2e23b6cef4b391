package testkit

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/snapshot"
)

// StartFleet runs servers until the test ends. It skips the test where their addresses cannot be bound.
func StartFleet(t testing.TB, seed uint64, servers ...*fleet.Server) *fleet.Fleet {
	t.Helper()
	f, err := fleet.Start(seed, servers...)
	if err != nil && !fleet.HasWideLoopback() {
		t.Skip("this system has only one loopback address")
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.Close)
	return f
}

// Commands are what a script can call, besides testscript's own.
type Commands = map[string]func(ts *testscript.TestScript, negate bool, args []string)

// Scripts runs the testscript files in dir, with crawl and publish on the path. Besides extra, a script can call:
//
//	fleet N [IPS]         start N honest servers, on N or IPS addresses; write seeds.txt; set $S1 to $SN
//	down FROM TO          silence those servers, counting from 1
//	up FROM TO            let them answer again
//	status N PROGRAM ...  run a program, which must exit with status N
//	expand FROM TO        copy a file, with the script's variables filled in
//	firstseen DIR         print each listed server of the snapshot in DIR with its first_seen, by address
func Scripts(t *testing.T, dir string, extra Commands) {
	programs := Programs(t)
	commands := Commands{
		"fleet": fleetCommand, "down": setDown(true), "up": setDown(false),
		"status": statusCommand, "expand": expandCommand, "firstseen": firstSeenCommand,
	}
	maps.Copy(commands, extra)
	testscript.Run(t, testscript.Params{
		Dir:                 dir,
		Cmds:                commands,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", programs+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("AWS_EC2_METADATA_DISABLED", "true")
			env.Setenv("GOGC", "200") // A small crawl spends half of its time on saving memory.
			env.Values[scriptKey{}] = &script{t: env.T()}
			return nil
		},
	})
}

type scriptKey struct{}

type script struct {
	t       testscript.T
	servers []*fleet.Server
}

func number(ts *testscript.TestScript, args []string, i int) int {
	if i >= len(args) {
		ts.Fatalf("argument %d is missing", i+1)
	}
	n, err := strconv.Atoi(args[i])
	ts.Check(err)
	return n
}

func fleetCommand(ts *testscript.TestScript, _ bool, args []string) {
	inventor := fleet.NewInventor(1, time.Now())
	servers := make([]*fleet.Server, number(ts, args, 0))
	ips := number(ts, args, len(args)-1)
	for i := range servers {
		servers[i] = inventor.Server(i % 12)
		servers[i].Address = fleet.IP(1, i%ips/200, 1+i%ips%200)
	}
	Serve(ts, servers...)
}

// Serve runs servers until the script ends, as its fleet command does.
func Serve(ts *testscript.TestScript, servers ...*fleet.Server) {
	state := ts.Value(scriptKey{}).(*script)
	f, err := fleet.Start(1, servers...)
	if err != nil && !fleet.HasWideLoopback() {
		state.t.Skip("this system has only one loopback address")
	}
	ts.Check(err)
	ts.Defer(f.Close)
	state.servers = servers
	for i, s := range servers {
		ts.Setenv("S"+strconv.Itoa(i+1), s.Address.String())
	}
	ts.Check(os.WriteFile(ts.MkAbs("seeds.txt"), f.Seeds(), 0o644))
}

func setDown(down bool) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) {
		for _, s := range ts.Value(scriptKey{}).(*script).servers[number(ts, args, 0)-1 : number(ts, args, 1)] {
			s.Down.Store(down)
		}
	}
}

func statusCommand(ts *testscript.TestScript, _ bool, args []string) {
	want, got := number(ts, args, 0), 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}

func expandCommand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o644))
}

func firstSeenCommand(ts *testscript.TestScript, _ bool, args []string) {
	s, err := snapshot.Read(strings.NewReader(ts.ReadFile(filepath.Join(args[0], "snapshot.json"))))
	ts.Check(err)
	listed := s.Listed()
	slices.SortFunc(listed, func(a, b snapshot.Server) int { return a.Address.Compare(b.Address) })
	for _, server := range listed {
		if server.FirstSeen.IsZero() {
			ts.Fatalf("%s has no first_seen", server.Address)
		}
		fmt.Fprintln(ts.Stdout(), server.Address, server.FirstSeen.Format(time.RFC3339Nano))
	}
}
