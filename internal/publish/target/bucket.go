package target

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"

	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/outdir"
)

const (
	defaultCacheControl = "public, max-age=60"
	// A publish has up to some hundreds of small files, so its time is that of the round trips.
	// The SDK keeps 10 connections to a host open.
	requestsAtOnce = 8
)

// A bucket is a target in an S3 store.
//
// S3 has no transaction, so every write is conditional on the object that was compared. Of two publishers with the
// same plan, the slower one therefore stops at the first list, not at the snapshot.
type bucket struct {
	client       *s3.Client
	name, prefix string
	cacheControl string
	warn         func(error)

	// conditional and bareETags say how the store takes conditions. A write can find out that they are wrong.
	conditional, bareETags atomic.Bool

	seen map[string]string // each name's ETag when it was first looked at; "" if it was missing
}

func openBucket(ctx context.Context, t config.Target, place config.Place, warn func(error)) (Store, error) {
	client, err := newS3Client(ctx, t)
	if err != nil {
		return nil, err
	}
	// Some dashboards show the endpoint like this, and the files would land in a folder named after the bucket.
	if endpoint := client.Options().BaseEndpoint; endpoint != nil {
		if u, err := url.Parse(*endpoint); err == nil && strings.Trim(u.Path, "/") == place.Bucket {
			return nil, fmt.Errorf("the endpoint ends in the bucket's name; take /%s off it", place.Bucket)
		}
	}
	b := &bucket{
		client:       client,
		name:         place.Bucket,
		prefix:       place.Prefix,
		cacheControl: cmp.Or(t.CacheControl, defaultCacheControl),
		warn:         warn,
		seen:         map[string]string{},
	}
	b.conditional.Store(t.ConditionalWrites == nil || *t.ConditionalWrites)
	return b, nil
}

func (b *bucket) Snapshot(ctx context.Context) ([]byte, error) {
	object, err := b.get(ctx, outdir.SnapshotName)
	// Any web server can say 404; only this code is the store's word that the bucket is there and the key is not.
	if errorCode(err) == "NoSuchKey" {
		b.seen[outdir.SnapshotName] = ""
		return nil, ErrAbsent
	}
	if err != nil {
		return nil, b.explain("read", outdir.SnapshotName, err)
	}
	defer object.Body.Close()
	b.seen[outdir.SnapshotName] = aws.ToString(object.ETag)
	data, err := readSnapshot(object.Body, aws.ToInt64(object.ContentLength))
	return data, b.explain("read", outdir.SnapshotName, err)
}

func (b *bucket) Compare(ctx context.Context, files []outdir.File) (map[string]State, error) {
	var mu sync.Mutex
	states := map[string]State{}
	err := inParallel(files, func(file outdir.File) error {
		head, err := b.head(ctx, file.Name)
		if err != nil {
			return err
		}
		state, err := b.compare(ctx, head, file)
		mu.Lock()
		defer mu.Unlock()
		states[file.Name] = state
		if _, ok := b.seen[file.Name]; !ok {
			b.seen[file.Name] = etagOf(head)
		}
		return err
	})
	return states, err
}

// inParallel calls do for each item. After a failure it starts no more calls, but lets the running ones end: a write
// that was cancelled could still land after the visit.
func inParallel[T any](items []T, do func(T) error) error {
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(requestsAtOnce)
	for _, item := range items {
		group.Go(func() error {
			if err := failed.Err(); err != nil {
				return err
			}
			return do(item)
		})
	}
	return group.Wait()
}

func (b *bucket) compare(ctx context.Context, head *s3.HeadObjectOutput, file outdir.File) (State, error) {
	if head == nil {
		return Missing, nil
	}
	if aws.ToString(head.ContentType) != contentType(file.Name) || aws.ToString(head.CacheControl) != b.cacheControl {
		return Different, nil
	}
	if same, err := b.holds(ctx, head, file); !same {
		return Different, err
	}
	return Same, nil
}

// holds reports whether an object has the file's content. It may do so under an ETag that is no MD5, as with SSE-KMS.
func (b *bucket) holds(ctx context.Context, head *s3.HeadObjectOutput, file outdir.File) (bool, error) {
	if head == nil || aws.ToInt64(head.ContentLength) != int64(len(file.Data)) {
		return false, nil
	}
	if sum := md5.Sum(file.Data); strings.Trim(etagOf(head), `"`) == hex.EncodeToString(sum[:]) {
		return true, nil
	}
	object, err := b.get(ctx, file.Name)
	if err != nil {
		return false, b.explain("read", file.Name, err)
	}
	defer object.Body.Close()
	stored, err := io.ReadAll(io.LimitReader(object.Body, int64(len(file.Data))+1))
	return err == nil && bytes.Equal(stored, file.Data), b.explain("read", file.Name, err)
}

func (b *bucket) Apply(ctx context.Context, files []outdir.File, stale []string) error {
	if err := b.checkSnapshot(ctx); err != nil {
		return err
	}
	all := batches(files)
	for i, batch := range all {
		if i == len(all)-1 {
			if err := b.finish(ctx, stale); err != nil {
				return err
			}
		}
		if err := inParallel(batch, func(file outdir.File) error { return b.put(ctx, file) }); err != nil {
			return err
		}
	}
	return nil
}

// batches cuts files into runs that may be written at the same time. Three files go alone: the first, at which a
// slower publisher must stop; the page, which needs the files before it; and the last, which vouches for all.
func batches(files []outdir.File) (all [][]outdir.File) {
	alone := func(i int) bool { return i == 0 || i == len(files)-1 || files[i].Name == outdir.PageName }
	for i, file := range files {
		if alone(i) || alone(i-1) {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], file)
	}
	return all
}

// finish is what comes before the last write. Neither a delete nor a write in some stores can carry a condition,
// so it looks once more for another publisher.
func (b *bucket) finish(ctx context.Context, stale []string) error {
	if err := b.checkSnapshot(ctx); err != nil {
		return err
	}
	return inParallel(stale, func(name string) error {
		_, err := b.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.name, Key: b.key(name)})
		if errorCode(err) == "NoSuchKey" {
			return nil
		}
		return b.explain("remove", name, err)
	})
}

func (b *bucket) checkSnapshot(ctx context.Context) error {
	head, err := b.head(ctx, outdir.SnapshotName)
	if err == nil && etagOf(head) != b.seen[outdir.SnapshotName] {
		return ErrConflict
	}
	return err
}

func (b *bucket) get(ctx context.Context, name string) (*s3.GetObjectOutput, error) {
	return b.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: b.key(name)})
}

// head returns nil for an object that is missing.
func (b *bucket) head(ctx context.Context, name string) (*s3.HeadObjectOutput, error) {
	head, err := b.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &b.name, Key: b.key(name)})
	if httpStatus(err) == http.StatusNotFound {
		return nil, nil
	}
	return head, b.explain("read", name, err)
}

func (b *bucket) key(name string) *string { return new(b.prefix + name) }

func (b *bucket) Close() {}

func etagOf(head *s3.HeadObjectOutput) string {
	if head == nil {
		return ""
	}
	return aws.ToString(head.ETag)
}
