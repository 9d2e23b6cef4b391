package target

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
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
	// etagsAreHashes is set if the snapshot's ETag is its MD5. With SSE-KMS, for example, it is not.
	etagsAreHashes bool

	seen map[string]string // each name's ETag when it was first looked at; "" if it was missing
}

func openBucket(ctx context.Context, t config.Target, place config.Place, warn func(error)) (Store, error) {
	client, err := newS3Client(ctx, t, warn)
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

func (b *bucket) Snapshot(ctx context.Context, likely []byte) ([]byte, error) {
	input := &s3.GetObjectInput{Bucket: &b.name, Key: b.key(outdir.SnapshotName)}
	if likely != nil {
		input.IfNoneMatch = new(hashETag(likely))
	}
	object, err := b.client.GetObject(ctx, input)
	switch {
	case likely != nil && httpStatus(err) == http.StatusNotModified:
		b.seen[outdir.SnapshotName], b.etagsAreHashes = *input.IfNoneMatch, true
		return likely, nil
	// Any web server can say 404; only this code is the store's word that the bucket is there and the key is not.
	case errorCode(err) == "NoSuchKey":
		b.seen[outdir.SnapshotName] = ""
		return nil, ErrAbsent
	case err != nil:
		return nil, b.explain("read", outdir.SnapshotName, err)
	}
	defer object.Body.Close()
	data, err := readSnapshot(object.Body, aws.ToInt64(object.ContentLength))
	b.seen[outdir.SnapshotName] = quoted(aws.ToString(object.ETag))
	b.etagsAreHashes = b.seen[outdir.SnapshotName] == hashETag(data)
	return data, b.explain("read", outdir.SnapshotName, err)
}

func (b *bucket) Read(ctx context.Context, name string) ([]byte, error) {
	object, err := b.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: b.key(name)})
	if errorCode(err) == "NoSuchKey" {
		return nil, ErrAbsent
	} else if err != nil {
		return nil, b.explain("read", name, err)
	}
	defer object.Body.Close()
	data, err := readSnapshot(object.Body, aws.ToInt64(object.ContentLength))
	return data, b.explain("read", name, err)
}

func (b *bucket) Compare(ctx context.Context, files []outdir.File) (map[string]State, error) {
	var mu sync.Mutex
	states, listed := map[string]State{}, b.listETags(ctx)
	err := inParallel(files, func(file outdir.File) error {
		state, etag, err := b.compare(ctx, file, listed[file.Name])
		mu.Lock()
		defer mu.Unlock()
		states[file.Name] = state
		if _, ok := b.seen[file.Name]; !ok {
			b.seen[file.Name] = etag
		}
		return err
	})
	return states, err
}

// listETags returns, by name, the hashes of the first 1,000 objects under the prefix. This one request saves another
// for each file that has changed. It is only a shortcut, so a failure gives an empty result.
func (b *bucket) listETags(ctx context.Context) map[string]string {
	if !b.etagsAreHashes {
		return nil
	}
	listing, err := b.client.ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: &b.prefix})
	if err != nil {
		return nil
	}
	etags := map[string]string{}
	for _, object := range listing.Contents {
		if object.ETag != nil {
			etags[strings.TrimPrefix(aws.ToString(object.Key), b.prefix)] = quoted(*object.ETag)
		}
	}
	return etags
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

// compare returns a file's state and the ETag of its object. A listing has no headers, so it can show that an object
// differs, but not that it is the same.
func (b *bucket) compare(ctx context.Context, file outdir.File, listedETag string) (State, string, error) {
	if listedETag != "" && listedETag != hashETag(file.Data) {
		return Different, listedETag, nil
	}
	head, err := b.head(ctx, file.Name)
	if head == nil {
		return Missing, "", err
	}
	if aws.ToString(head.ContentType) != contentType(file.Name) || aws.ToString(head.CacheControl) != b.cacheControl {
		return Different, etagOf(head), nil
	}
	if same, err := b.holds(ctx, head, file); !same {
		return Different, etagOf(head), err
	}
	return Same, etagOf(head), nil
}

// holds reports whether an object has the file's content. It may do so under an ETag that is no MD5, as with SSE-KMS.
func (b *bucket) holds(ctx context.Context, head *s3.HeadObjectOutput, file outdir.File) (bool, error) {
	if head == nil || aws.ToInt64(head.ContentLength) != int64(len(file.Data)) {
		return false, nil
	}
	if etagOf(head) == hashETag(file.Data) {
		return true, nil
	}
	object, err := b.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: b.key(file.Name)})
	if err != nil {
		return false, b.explain("read", file.Name, err)
	}
	defer object.Body.Close()
	stored, err := io.ReadAll(io.LimitReader(object.Body, int64(len(file.Data))+1))
	return err == nil && bytes.Equal(stored, file.Data), b.explain("read", file.Name, err)
}

func (b *bucket) Apply(ctx context.Context, files []outdir.File, stale []string) error {
	if len(files) == 0 {
		return nil
	}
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

// batches cuts files into runs that may be written at the same time. Some files go alone: the first; servers.txt, at
// which a slower publisher must stop; the page, which needs the files before it; and the status and the last, which
// vouch for all.
func batches(files []outdir.File) (all [][]outdir.File) {
	alone := func(i int) bool {
		return i == 0 || i == len(files)-1 ||
			slices.Contains([]string{outdir.TextName, outdir.PageName, outdir.StatusName}, files[i].Name)
	}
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
	return quoted(aws.ToString(head.ETag))
}

// hashETag returns the ETag that a store usually gives to content.
func hashETag(data []byte) string { return fmt.Sprintf(`"%x"`, md5.Sum(data)) }

// quoted returns an ETag in the one form in which they are compared. Some stores leave the quotes out.
func quoted(etag string) string { return `"` + strings.Trim(etag, `"`) + `"` }
