//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/internal/nextclient"
	"github.com/rollcall-list/rollcall/internal/outdir"
)

const fleetSize = 40

// A job is a folder with a configuration, and a fleet to crawl.
type job struct {
	t             *testing.T
	dir, programs string
	servers       []*fleet.Server
}

func newJob(t *testing.T, programs string) *job {
	j := &job{t: t, dir: t.TempDir(), programs: programs}
	inventor := fleet.NewInventor(1, time.Now())
	for i := range fleetSize {
		j.servers = append(j.servers, inventor.Server(i%10))
		j.servers[i].Address = fleet.IP(1, 0, 1+i)
	}
	j.write("seeds.txt", string(testkit.StartFleet(t, 1, j.servers...).Seeds()))
	// With A2S_INFO alone a crawl waits for nothing, so most kills fall while it decides and writes.
	j.write("config.yaml", "seeds: seeds.txt\nallow_private: true\ninfo_only: true\nrate: 0\nhost_rate: 0\ntargets: public\nlists: {all: {}}\n")
	return j
}

func (j *job) write(name, content string) {
	if err := os.WriteFile(filepath.Join(j.dir, name), []byte(content), 0o644); err != nil {
		j.t.Fatal(err)
	}
}

func (j *job) command(program string, args ...string) *exec.Cmd {
	if program == "crawl" || program == "publish" {
		program = filepath.Join(j.programs, program)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = j.dir, append(os.Environ(), "PATH="+j.programs+":"+os.Getenv("PATH"))
	return cmd
}

// run returns how long the program took, which must succeed.
func (j *job) run(program string, args ...string) time.Duration {
	j.t.Helper()
	started := time.Now()
	if output, err := j.command(program, args...).CombinedOutput(); err != nil {
		j.t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return time.Since(started)
}

func (j *job) fails(cmd *exec.Cmd, words string) {
	j.t.Helper()
	if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(string(output), words) {
		j.t.Errorf("%v ended with %v, want status 1 and %q:\n%s", cmd.Args, cmd.ProcessState, words, output)
	}
}

// state returns each file's mode and digest.
func (j *job) state(dir string) map[string]string {
	files := map[string]string{}
	err := filepath.WalkDir(filepath.Join(j.dir, dir), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			data, _ := os.ReadFile(path)
			files[path] = fmt.Sprint(info.Mode(), " ", outdir.Digest(data))
		}
		return err
	})
	if err != nil {
		j.t.Fatal(err)
	}
	return files
}

func (j *job) unchanged(dir string, before map[string]string) {
	j.t.Helper()
	if diff := cmp.Diff(before, j.state(dir)); diff != "" {
		j.t.Errorf("%s has changed:\n%s", dir, diff)
	}
}

func (j *job) checkWhole(dir string) {
	j.t.Helper()
	for _, name := range []string{"servers.txt", "servers.json", "lists/all.txt", "lists/all.json"} {
		data, _ := os.ReadFile(filepath.Join(j.dir, dir, name))
		if entries, err := nextclient.Parse(data); err != nil || len(entries) != fleetSize {
			j.t.Fatalf("%s/%s has %d servers: %v", dir, name, len(entries), err)
		}
	}
	if s, err := outdir.ReadSnapshot(filepath.Join(j.dir, dir)); s == nil {
		j.t.Fatalf("%s has no snapshot: %v", dir, err)
	}
}

func TestProcesses(t *testing.T) {
	programs := testkit.Programs(t)
	for name, test := range map[string]func(*job){
		"kills": testKills, "interrupt": testInterrupt, "umask": testUmask, "no room": testNoRoom, "read-only": testReadOnly,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newJob(t, programs))
		})
	}
}

// testKills goes on until each program has died often enough, at random moments, and also once while it wrote.
func testKills(j *job) {
	random := rand.New(rand.NewPCG(1, 1))
	usual := map[string]time.Duration{"crawl": j.run("crawl"), "publish": j.run("publish")}
	killed, whileWriting, enough := map[string]int{}, map[string]int{}, testkit.Amount(5, 100)
	for round := 0; min(killed["crawl"], killed["publish"]) < enough || len(whileWriting) < 2; round++ {
		if round == 3*enough+100 {
			j.t.Fatalf("of the kills %v, those during a write are only %v", killed, whileWriting)
		}
		for _, program := range []string{"crawl", "publish"} {
			cmd := j.command(program)
			if err := cmd.Start(); err != nil {
				j.t.Fatal(err)
			}
			time.Sleep(time.Duration(random.Int64N(int64(usual[program]))))
			_ = cmd.Process.Kill()
			if _ = cmd.Wait(); !cmd.ProcessState.Exited() {
				killed[program]++
			}
			if staged, _ := filepath.Glob(filepath.Join(j.dir, "*", ".rollcall-*")); staged != nil {
				whileWriting[program]++
			}
			j.checkWhole("out")
			j.checkWhole("public")
			usual[program] = j.run(program)
		}
	}
	j.t.Logf("killed %v; %v left staged files", killed, whileWriting)
	for _, dir := range []string{"out", "public"} {
		for path := range j.state(dir) {
			if strings.HasPrefix(filepath.Base(path), ".") {
				j.t.Errorf("%s was left behind", path)
			}
		}
	}
}

func testInterrupt(j *job) {
	j.run("crawl")
	before := j.state("out")
	asked := make(chan struct{}, 1)
	mute := &fleet.Server{Script: func([]byte) [][]byte { asked <- struct{}{}; return nil }}
	testkit.StartFleet(j.t, 1, mute)

	// Without the signal, this would outlast the test.
	var output bytes.Buffer
	cmd := j.command("crawl", "--timeout", "10m", mute.Address.String())
	cmd.Stderr = &output
	if err := cmd.Start(); err != nil {
		j.t.Fatal(err)
	}
	<-asked
	j.fails(j.command("crawl"), "in use")
	j.fails(j.command("publish"), "in use")
	_ = cmd.Process.Signal(os.Interrupt)
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(output.String(), "interrupted") {
		j.t.Errorf("%v: %s", cmd.ProcessState, &output)
	}
	j.unchanged("out", before)
}

func testUmask(j *job) {
	j.run("sh", "-c", "umask 077 && crawl && publish")
	for _, dir := range []string{"out", "public"} {
		for path, state := range j.state(dir) {
			if !strings.HasPrefix(state, "-rw-r--r--") && !strings.HasPrefix(state, "drwxr-xr-x") {
				j.t.Errorf("a web server cannot read %s: %s", path, state)
			}
		}
	}
}

// A limit on the size of files stands in for a full disk: the lists fit, and the later files do not.
func testNoRoom(j *job) {
	j.run("sh", "-c", "crawl && publish && crawl")
	out, public := j.state("out"), j.state("public")
	j.fails(j.command("sh", "-c", "ulimit -f 16 && exec crawl"), "nothing was changed")
	j.unchanged("out", out)
	j.fails(j.command("sh", "-c", "ulimit -f 0 && exec publish"), "cannot write")
	j.unchanged("public", public)
	j.run("publish")
}

func testReadOnly(j *job) {
	j.run("crawl")
	out := filepath.Join(j.dir, "out")
	if err := os.Chmod(out, 0o555); err != nil {
		j.t.Fatal(err)
	}
	defer func() { _ = os.Chmod(out, 0o755) }()
	before := j.state("out")
	cmd := j.command("crawl")
	if os.Geteuid() == 0 {
		// Root may write anywhere, so the crawl runs as nobody.
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		// The checkout may be closed to nobody, so the program comes from the job's folder.
		cmd.Path = filepath.Join(j.dir, "crawl")
		j.run("cp", filepath.Join(j.programs, "crawl"), cmd.Path)
		_, _ = os.Chmod(j.dir, 0o755), os.Chmod(filepath.Dir(j.dir), 0o755)
	}
	j.fails(cmd, "make the directory writable")
	j.unchanged("out", before)
}
