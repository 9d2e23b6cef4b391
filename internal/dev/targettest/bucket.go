package targettest

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

const prefix = "cs/"

// StandIn starts an S3 server inside the test, and returns its URL. It checks no keys.
func StandIn(t testing.TB) string {
	fake := gofakes3.New(s3mem.New()).Server()
	// The library does not keep this header, as real stores do.
	var cacheControl sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut {
			cacheControl.Store(r.URL.Path, r.Header.Get("Cache-Control"))
		} else if value, ok := cacheControl.Load(r.URL.Path); ok {
			w.Header().Set("Cache-Control", value.(string))
		}
		fake.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// An Interceptor stands between the publisher and the store.
type Interceptor func(w http.ResponseWriter, r *http.Request, store http.Handler)

// A Bucket is a prefix in a new bucket.
type Bucket struct {
	t      testing.TB
	client *s3.Client
	name   string
	// Handler is what the target's endpoint serves.
	Handler     http.Handler
	endpoint    string
	interceptor atomic.Pointer[Interceptor]
}

// NewBucket returns a new site in the S3 server at a URL.
func NewBucket(t testing.TB, server string) *Bucket {
	b := &Bucket{t: t, name: strings.ToLower(rand.Text()), client: s3.New(s3.Options{
		BaseEndpoint: &server, UsePathStyle: true, Region: "us-east-1",
		Credentials: credentials.NewStaticCredentialsProvider(testkit.S3AccessKey, testkit.S3SecretKey, ""),
	})}
	_, err := b.client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &b.name})
	must(t, err)

	location, err := url.Parse(server)
	must(t, err)
	store := httputil.NewSingleHostReverseProxy(location)
	// MinIO hangs up on some connections that look reusable, and the proxy would answer the next request with a 502.
	store.Transport = &http.Transport{DisableKeepAlives: true}
	b.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// MinIO does not read a GET's body, and resets the connection if that arrives after the headers, as the proxy
		// would send it. DirectURL tests the client's own request.
		if r.Method == http.MethodGet {
			r.Body, r.ContentLength = http.NoBody, 0
		}
		if intercept := b.interceptor.Load(); intercept != nil && *intercept != nil {
			(*intercept)(w, r, store)
		} else {
			store.ServeHTTP(w, r)
		}
	})
	front := httptest.NewServer(b.Handler)
	t.Cleanup(front.Close)
	b.endpoint = front.URL
	return b
}

func (b *Bucket) Target() config.Target {
	return config.Target{URL: "s3://" + b.name + "/" + prefix, Endpoint: b.endpoint}
}

// URL returns where anyone can read the files, once the bucket is public.
func (b *Bucket) URL() string { return b.endpoint + "/" + b.name + "/" + prefix }

// DirectURL is [Bucket.URL] at the store itself, where nothing is intercepted.
func (b *Bucket) DirectURL() string {
	return *b.client.Options().BaseEndpoint + "/" + b.name + "/" + prefix
}

// MakePublic sets the bucket policy of docs/setup.md. The stand-in knows no policies.
func (b *Bucket) MakePublic() {
	policy := fmt.Sprintf(`{"Version": "2012-10-17", "Statement": [
		{"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::%s/%s*"}
	]}`, b.name, prefix)
	_, err := b.client.PutBucketPolicy(b.t.Context(), &s3.PutBucketPolicyInput{Bucket: &b.name, Policy: &policy})
	must(b.t, err)
}

// Files gives an object outside the prefix a name that starts with a slash.
func (b *Bucket) Files() map[string]string {
	listing, err := b.client.ListObjectsV2(b.t.Context(), &s3.ListObjectsV2Input{Bucket: &b.name})
	must(b.t, err)
	files := map[string]string{}
	for _, entry := range listing.Contents {
		object, err := b.client.GetObject(b.t.Context(), &s3.GetObjectInput{Bucket: &b.name, Key: entry.Key})
		must(b.t, err)
		data, err := io.ReadAll(object.Body)
		object.Body.Close()
		must(b.t, err)
		files[strings.TrimPrefix("/"+aws.ToString(entry.Key), "/"+prefix)] = string(data)
	}
	return files
}

func (b *Bucket) Put(name, content string) {
	input := &s3.PutObjectInput{Bucket: &b.name, Key: new(prefix + name), Body: strings.NewReader(content)}
	_, err := b.client.PutObject(b.t.Context(), input)
	must(b.t, err)
}

// Delete removes a file, as somebody else would.
func (b *Bucket) Delete(name string) {
	_, err := b.client.DeleteObject(b.t.Context(), &s3.DeleteObjectInput{Bucket: &b.name, Key: new(prefix + name)})
	must(b.t, err)
}

// Intercept sends every request from now on through intercept; nil ends that.
func (b *Bucket) Intercept(intercept Interceptor) { b.interceptor.Store(&intercept) }

// Break counts requests.
func (b *Bucket) Break(_ []string, step int, landed bool) func() bool {
	var requests atomic.Int64
	b.Intercept(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		number := int(requests.Add(1) - 1)
		if number < step {
			store.ServeHTTP(w, r)
			return
		}
		if number == step && landed {
			store.ServeHTTP(httptest.NewRecorder(), r)
		}
		Refuse(w, http.StatusInternalServerError, "InternalError")
	})
	return func() bool {
		b.Intercept(nil)
		return int(requests.Load()) > step
	}
}

// Refuse answers with an S3 error.
func Refuse(w http.ResponseWriter, status int, code string) {
	w.Header().Set("Content-Type", "application/xml")
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Message>Injected.</Message></Error>", code)
}
