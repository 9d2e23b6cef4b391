package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

// A job is a folder with a configuration, and a fleet to crawl.
type job struct {
	t             *testing.T
	dir, programs string
	servers       []*fleet.Server
}

// newJob starts servers, and adds settings to a configuration that crawls them quickly and has one filtered list.
func newJob(t *testing.T, programs string, servers int, settings string) *job {
	j := &job{t: t, dir: t.TempDir(), programs: programs}
	inventor := fleet.NewInventor(1, time.Now())
	for i := range servers {
		j.servers = append(j.servers, inventor.Server(i%12))
		j.servers[i].Address = fleet.IP(2, i/200, 1+i%200)
	}
	const usual = "seeds: seeds.txt\nallow_private: true\ninfo_only: true\nrate: 20000\nlists: {all: {}}\n"
	testkit.WriteFile(t, j.path("seeds.txt"), testkit.StartFleet(t, 1, j.servers...).Seeds())
	testkit.WriteFile(t, j.path("config.yaml"), []byte(usual+settings))
	return j
}

func (j *job) path(name string) string { return filepath.Join(j.dir, filepath.FromSlash(name)) }

// run returns the output of a program, which must succeed.
func (j *job) run(program string, args ...string) string {
	j.t.Helper()
	cmd := exec.Command(filepath.Join(j.programs, program), args...)
	cmd.Dir, cmd.Env = j.dir, os.Environ()
	for name, value := range testkit.AWSEnv() {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	output, err := cmd.CombinedOutput()
	if err != nil {
		j.t.Fatalf("%s %v: %v\n%s", program, args, err, output)
	}
	return string(output)
}
