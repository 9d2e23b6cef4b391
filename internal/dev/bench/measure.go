//go:build linux

package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// A measurement is one whole process, its output included.
type measurement struct {
	wall, cpu   time.Duration
	peakMiB     int64
	found, live int
	// unwanted counts the hostile and farmed servers that were listed.
	unwanted int
	traffic
}

func (m measurement) String() string {
	return fmt.Sprintf("%.2f s, %.2f s of CPU, %d MiB, found %d of %d (%.3f%%)",
		m.wall.Seconds(), m.cpu.Seconds(), m.peakMiB, m.found, m.live, 100*float64(m.found)/float64(m.live))
}

// A runningFleet is the fleet's process.
type runningFleet struct {
	live     int
	process  *exec.Cmd
	requests io.WriteCloser
	reports  *json.Decoder
}

func (b *bench) start(p plan) (*runningFleet, error) {
	p.Loss, p.Seeds = b.Loss, filepath.Join(b.dir, "seeds.txt")
	encoded, err := json.Marshal(p)
	if err = cmp.Or(err, os.RemoveAll(filepath.Join(b.dir, "out"))); err != nil {
		return nil, err
	}
	f := &runningFleet{process: exec.CommandContext(b.ctx, "/proc/self/exe", "--fleet", string(encoded))}
	f.process.Stderr = os.Stderr
	if f.requests, err = f.process.StdinPipe(); err != nil {
		return nil, err
	}
	reports, err := f.process.StdoutPipe()
	if err = cmp.Or(err, f.process.Start()); err != nil {
		return nil, err
	}
	f.reports = json.NewDecoder(reports)
	if err := f.reports.Decode(&f.live); err != nil {
		f.stop()
		return nil, fmt.Errorf("the fleet did not start: %w", err)
	}
	return f, nil
}

func (f *runningFleet) stop() { _, _ = f.requests.Close(), f.process.Wait() }

// A counter returns how many honest and unwanted servers a command found, from its output in a directory.
type counter func(dir string) (honest, unwanted int, err error)

// measure runs a command against a fleet, after a shell's ulimit if limits is one.
func (b *bench) measure(f *runningFleet, limits string, count counter, command ...string) (m measurement, err error) {
	script := cmp.Or(limits, "true") + ` && exec "$@" >stdout`
	timed := exec.CommandContext(b.ctx, "sh", append([]string{"-c", script, "sh"}, command...)...)
	var complaints bytes.Buffer
	timed.Dir, timed.Stderr = b.dir, &complaints
	started := time.Now()
	if err := timed.Run(); err != nil {
		return m, fmt.Errorf("%w\n%.2000s", err, &complaints)
	}
	m.wall, m.cpu = time.Since(started), timed.ProcessState.UserTime()+timed.ProcessState.SystemTime()
	peakKiB := timed.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	m.peakMiB = int64(peakKiB >> 10) //nolint:unconvert // It has 32 bits on some systems.

	_, err = io.WriteString(f.requests, "\n")
	if err = cmp.Or(err, f.reports.Decode(&m.traffic)); err != nil {
		return m, err
	}
	m.live = f.live
	m.found, m.unwanted, err = count(b.dir)
	return m, err
}

func countListed(dir string) (honest, unwanted int, err error) {
	list, err := os.ReadFile(filepath.Join(dir, "out", "servers.txt"))
	unwanted = bytes.Count(append([]byte("\n"), list...), fmt.Appendf(nil, "\n127.%d.", unwantedNetwork))
	return bytes.Count(list, []byte(":")) - unwanted, unwanted, err
}

func countQstat(dir string) (honest, unwanted int, err error) {
	output, err := os.ReadFile(filepath.Join(dir, "stdout"))
	for line := range strings.Lines(string(output)) {
		switch {
		case !strings.HasPrefix(line, "A2S|") || strings.Count(line, "|") <= 4:
		case strings.HasPrefix(line, fmt.Sprintf("A2S|127.%d.", unwantedNetwork)):
			unwanted++
		default:
			honest++
		}
	}
	return honest, unwanted, err
}
