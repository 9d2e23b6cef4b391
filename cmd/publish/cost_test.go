package main

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path"
	"strings"
	"sync"
	"testing"

	"github.com/rollcall-list/rollcall/internal/dev/targettest"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/internal/outdir"
)

// A bill counts all that a bucket is asked, by the publisher and at its public URL.
type bill struct {
	mu                         sync.Mutex
	requests, writes           int
	sent, fetched, ofSnapshots int
}

type countingWriter struct {
	http.ResponseWriter
	count func(bytes int)
}

func (w countingWriter) Write(data []byte) (int, error) {
	w.count(len(data))
	return w.ResponseWriter.Write(data)
}

func (b *bill) intercept(w http.ResponseWriter, r *http.Request, store http.Handler) {
	b.mu.Lock()
	b.requests++
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		b.writes++
		b.sent += int(r.ContentLength)
	}
	b.mu.Unlock()
	store.ServeHTTP(countingWriter{w, func(bytes int) {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.fetched += bytes; path.Base(r.URL.Path) == outdir.SnapshotName {
			b.ofSnapshots += bytes
		}
	}}, r)
}

func TestSteadyRunIsCheap(t *testing.T) {
	minio, programs := testkit.MinIO(t), testkit.Programs(t)
	for _, servers := range []int{6, 7900} {
		t.Run(fmt.Sprint(servers), func(t *testing.T) {
			bucket := targettest.NewBucket(t, minio)
			bucket.MakePublic()
			to := bucket.Target()
			settings := fmt.Sprintf("timeout: 300ms\ntargets: {url: %q, endpoint: %q, public_url: %q}",
				to.URL, to.Endpoint, bucket.URL())
			j := newJob(t, programs, servers, settings)
			// One server comes later, so that every list changes.
			j.servers[0].Down.Store(true)
			j.run("crawl")
			j.run("publish")
			j.servers[0].Down.Store(false)

			if err := os.RemoveAll(j.path("out")); err != nil {
				t.Fatal(err)
			}
			j.expectCheapRun(bucket, "a machine that keeps nothing")
			j.expectCheapRun(bucket, "a machine that keeps out/")

			j.run("publish", "verify", bucket.DirectURL()+outdir.JSONName, "--wait", "1ns")

			bucket.Delete(outdir.PageName)
			bucket.Put(outdir.XashName, "changed")
			// This one has the right content, but has lost its headers.
			bucket.Put(outdir.TextName, bucket.Files()[outdir.TextName])
			if said := j.run("publish"); !strings.Contains(said, "3 files written") {
				t.Errorf("three objects needed mending:\n%s", said)
			}
			if !maps.Equal(bucket.Files(), targettest.DirectoryAt(t, j.path("out")).Files()) {
				t.Error("the bucket is not a copy of out/")
			}
		})
	}
}

func (j *job) expectCheapRun(bucket *targettest.Bucket, machine string) {
	snapshotBytes, b := len(bucket.Files()[outdir.SnapshotName]), &bill{}
	bucket.Intercept(b.intercept)
	said := j.run("publish", "pull") + j.run("crawl") + j.run("publish")
	bucket.Intercept(nil)

	b.mu.Lock()
	defer b.mu.Unlock()
	j.t.Logf("%s: %d requests, of which %d writes; %d bytes sent; %d fetched, with a snapshot of %d",
		machine, b.requests, b.writes, b.sent, b.fetched, snapshotBytes)
	if b.writes > 25 || b.requests > 40 || b.ofSnapshots > snapshotBytes {
		j.t.Errorf("%s: want at most 25 writes, 40 requests and one snapshot, of which %d bytes came",
			machine, b.ofSnapshots)
	}
	if strings.Count(said, "verified") != 2 || b.writes == 0 {
		j.t.Errorf("%s: the run did not publish and verify:\n%s", machine, said)
	}
}
