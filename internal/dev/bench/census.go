//go:build linux

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

// census crawls a fleet with the proportions that are reported for the real Internet, at the default rates.
func (b *bench) census() error {
	p := plan{Addresses: 10_800, Dead: 2_900, Farmed: 13_700, FarmHosts: 69}
	f, err := b.start(p)
	if err != nil {
		return err
	}
	defer f.stop()
	show := func(name string, m measurement) {
		b.console.Printf("census   %-16s%s; %d of the farms' listed; %.2f datagrams an address",
			name, m, m.unwanted, float64(m.Datagrams)/float64(p.Addresses+p.Farmed))
	}
	for _, run := range []struct {
		name string
		args []string
	}{
		{"first crawl", nil},
		{"an hour later", nil},
		{"recorded", []string{"--record", "usual.rec"}},
		{"with --ask-all", []string{"--record", "all.rec", "--ask-all"}},
	} {
		m, err := b.crawlOf(f, "", append([]string{"--seeds", "seeds.txt"}, run.args...)...)
		if err != nil {
			return err
		}
		if show(run.name, m); run.args != nil {
			err = b.replay(f, run.args[1])
		}
		if err = cmp.Or(err, b.ageSnapshot(time.Hour)); err != nil {
			return err
		}
	}
	m, err := b.qstat(f)
	if err == nil {
		show("qstat", m)
	}
	return err
}

// replay decides a recording again into an empty directory, which is the most that a replay does.
func (b *bench) replay(f *runningFleet, name string) error {
	if err := os.RemoveAll(filepath.Join(b.dir, "again")); err != nil {
		return err
	}
	m, err := b.crawlOf(f, "", "--replay", name, "--out", "again")
	recording, readErr := os.ReadFile(filepath.Join(b.dir, name))
	crawled, crawledErr := os.ReadFile(filepath.Join(b.dir, "out", "snapshot.json"))
	replayed, replayedErr := os.ReadFile(filepath.Join(b.dir, "again", "snapshot.json"))
	if err = cmp.Or(err, readErr, crawledErr, replayedErr); err == nil {
		b.console.Printf("census   %-16s%.1f MiB; %.2f s of CPU, %d datagrams; the %.1f MiB snapshot is the same: %t",
			"  its replay", mebibytes(recording), m.cpu.Seconds(), m.Datagrams, mebibytes(crawled),
			bytes.Equal(crawled, replayed))
	}
	return err
}

func mebibytes(data []byte) float64 { return float64(len(data)) / (1 << 20) }

// ageSnapshot moves every time in the snapshot back, so that the next crawl comes that much later.
func (b *bench) ageSnapshot(by time.Duration) error {
	path := filepath.Join(b.dir, "out", "snapshot.json")
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(testkit.Aged(string(data), by)), 0o644)
}

// lists crawls, twice, the honest servers of one outside list beside full lists of dead addresses.
func (b *bench) lists() error {
	const full, addressesEach = 20, 250_000
	f, err := b.start(plan{Addresses: 3000})
	if err != nil {
		return err
	}
	defer f.stop()
	mux := http.NewServeMux()
	mux.Handle("/seeds.txt", http.FileServer(http.Dir(b.dir)))
	mux.HandleFunc("/dead/{n}", func(w http.ResponseWriter, r *http.Request) {
		n, _ := strconv.Atoi(r.PathValue("n"))
		var list []byte
		for i := range addressesEach {
			list = fmt.Appendf(list, "127.%d.%d.%d:9999\n", 101+4*n+i>>16, i>>8&255, i&255)
		}
		_, _ = w.Write(list)
	})
	web := httptest.NewServer(mux)
	defer web.Close()
	args := []string{"--seeds", web.URL + "/seeds.txt"}
	for n := range full {
		args = append(args, "--seeds", fmt.Sprint(web.URL, "/dead/", n))
	}
	for _, name := range []string{"first crawl", "second crawl"} {
		m, err := b.crawlOf(f, "ulimit -d "+strconv.Itoa(memoryCapKiB), args...)
		written, readErr := os.ReadFile(filepath.Join(b.dir, "out", "snapshot.json"))
		if err = cmp.Or(err, readErr); err != nil {
			return err
		}
		b.console.Printf("lists    %-16s%s; beside %d lists of %d, under a cap of %d MiB; a snapshot of %.1f MiB",
			name, m, full, addressesEach, memoryCapKiB>>10, mebibytes(written))
	}
	return nil
}
