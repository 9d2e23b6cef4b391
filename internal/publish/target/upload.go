package target

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"mime"
	"net/http"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/rollcall-list/rollcall/internal/outdir"
)

// put writes one object, on the condition that it is still the one that was compared.
func (b *bucket) put(ctx context.Context, file outdir.File) error {
	conditional, bare := b.conditional.Load(), b.bareETags.Load()
	_, err := b.client.PutObject(ctx, b.putInput(file, conditional, bare))
	switch status, code := httpStatus(err), errorCode(err); {
	case !conditional:
	case status == http.StatusNotImplemented, code == "NotImplemented":
		if b.conditional.Swap(false) {
			b.warn(errors.New("the store has no conditional writes, so let only one machine publish to it; " +
				"conditional_writes: false stops this warning"))
		}
		return b.put(ctx, file)
	case status == http.StatusPreconditionFailed, code == "ConditionalRequestConflict", code == "NoSuchKey":
		return b.afterFailedCondition(ctx, file, bare, err)
	}
	return b.explain("write", file.Name, err)
}

// afterFailedCondition looks at the object, to tell another publisher from the other causes of a refusal.
func (b *bucket) afterFailedCondition(ctx context.Context, file outdir.File, wasBare bool, refusal error) error {
	head, err := b.head(ctx, file.Name)
	if err != nil {
		return err
	}
	if httpStatus(refusal) == http.StatusPreconditionFailed && etagOf(head) == b.seen[file.Name] {
		if wasBare || head == nil {
			return b.explain("write", file.Name, refusal)
		}
		// The condition holds. Ceph and DigitalOcean Spaces take an ETag only without quotes, and R2 only with them.
		b.bareETags.Store(true)
		return b.put(ctx, file)
	}
	// A retry fails its condition if its own first try has landed.
	if same, err := b.holds(ctx, head, file); !same {
		return cmp.Or(err, ErrConflict)
	}
	return nil
}

func (b *bucket) putInput(file outdir.File, conditional, bareETag bool) *s3.PutObjectInput {
	// Over HTTPS the payload is not signed, so this is its only check from end to end.
	sum := md5.Sum(file.Data)
	input := &s3.PutObjectInput{
		Bucket:       &b.name,
		Key:          b.key(file.Name),
		Body:         bytes.NewReader(file.Data),
		ContentType:  new(contentType(file.Name)),
		CacheControl: &b.cacheControl,
		ContentMD5:   new(base64.StdEncoding.EncodeToString(sum[:])),
	}
	switch etag := b.seen[file.Name]; {
	case !conditional:
	case etag == "":
		input.IfNoneMatch = new("*")
	case bareETag:
		input.IfMatch = new(strings.Trim(etag, `"`))
	default:
		input.IfMatch = &etag
	}
	return input
}

// contentType fixes the types that matter, because package mime takes the word of whichever machine it runs on.
func contentType(name string) string {
	extension := path.Ext(name)
	return cmp.Or(map[string]string{
		"":      "text/plain; charset=utf-8", // the list for Xash3D
		".txt":  "text/plain; charset=utf-8",
		".json": "application/json",
		".html": "text/html; charset=utf-8",
		".css":  "text/css; charset=utf-8",
		".gz":   "application/gzip", // the page unpacks these itself, so they get no Content-Encoding
		".js":   "text/javascript; charset=utf-8",
	}[extension], mime.TypeByExtension(extension), "application/octet-stream")
}
