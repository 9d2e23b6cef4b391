package target_test

import (
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/dev/targettest"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/publish/target"
)

func standIn(t *testing.T) *targettest.Bucket {
	targettest.Isolate(t)
	return targettest.NewBucket(t, targettest.StandIn(t))
}

// The SDK's default checksums change the body only over HTTPS.
func TestUploadsOverTLSArePlain(t *testing.T) {
	site := standIn(t)
	server := httptest.NewTLSServer(site.Handler)
	defer server.Close()
	bundle := filepath.Join(t.TempDir(), "ca.pem")
	testkit.WriteFile(t, bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	t.Setenv("AWS_CA_BUNDLE", bundle)
	t.Setenv("AWS_ENDPOINT_URL", server.URL)

	unwanted := regexp.MustCompile(`(?i)content-encoding|x-amz-trailer|x-amz-acl|checksum`)
	var uploads sync.Map
	site.Intercept(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		for name := range r.Header {
			if unwanted.MatchString(name) {
				t.Errorf("%s %s has the header %s", r.Method, r.URL.Path, name)
			}
		}
		if r.Method == http.MethodPut && r.TLS != nil && r.Header.Get("Content-MD5") != "" {
			uploads.Store(path.Base(r.URL.Path), r.Header.Get("Content-Type")+"|"+r.Header.Get("Cache-Control"))
		}
		store.ServeHTTP(w, r)
	})
	files := append([]outdir.File{{Name: "index.html"}, {Name: "page.js"}, {Name: "data.json.gz"}}, version("one")...)
	apply(t, config.Target{URL: site.Target().URL}, files)
	wantFiles(t, site, contents(files))
	for name, want := range map[string]string{
		"servers.txt":   "text/plain; charset=utf-8",
		"snapshot.json": "application/json",
		"index.html":    "text/html; charset=utf-8",
		"page.js":       "text/javascript; charset=utf-8",
		"data.json.gz":  "application/gzip",
		"cstrike":       "text/plain; charset=utf-8",
		"a b+é.css":     "text/css; charset=utf-8",
	} {
		if got, _ := uploads.Load(name); got != want+"|public, max-age=60" {
			t.Errorf("%s was sent as %v, want %s", name, got, want)
		}
	}
}

func TestNewCacheControlIsAChange(t *testing.T) {
	to := standIn(t).Target()
	apply(t, to, version("one"))
	to.CacheControl = "max-age=5"
	if apply(t, to, version("one")).states["servers.txt"] != target.Different {
		t.Error("a file with the old Cache-Control counts as unchanged")
	}
	if mustVisit(t, to, version("one")).states["servers.txt"] != target.Same {
		t.Error("the new Cache-Control was not stored")
	}
}

func TestETagThatIsNoHash(t *testing.T) {
	site := standIn(t)
	apply(t, site.Target(), version("one"))
	site.Intercept(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		answer := httptest.NewRecorder()
		store.ServeHTTP(answer, r)
		for name, values := range answer.Header() {
			w.Header()[name] = values
		}
		w.Header().Set("ETag", `"encrypted"`)
		_, _ = w.Write(answer.Body.Bytes())
	})
	for name, want := range map[string]target.State{"one": target.Same, "two": target.Different} {
		if got := mustVisit(t, site.Target(), version(name)).states["servers.txt"]; got != want {
			t.Errorf("version %s has state %v, want %v", name, got, want)
		}
	}
}

func TestRaceInABucket(t *testing.T) {
	targettest.Isolate(t)
	for name, start := range map[string]func(testing.TB) string{"s3": targettest.StandIn, "minio": testkit.MinIO} {
		t.Run(name, func(t *testing.T) {
			server := start(t)
			// The other publisher has begun, and has not reached its snapshot.
			site := targettest.NewBucket(t, server)
			apply(t, site.Target(), version("one"))
			slower := mustVisit(t, site.Target(), version("late"))
			site.Put("servers.txt", "theirs")
			want := site.Files()
			if err := slower.Apply(t.Context(), version("late"), nil); !errors.Is(err, target.ErrConflict) {
				t.Errorf("got %v, want ErrConflict", err)
			}
			wantFiles(t, site, want)

			// Its snapshot arrives just before ours: on an empty site, then over that one.
			site = targettest.NewBucket(t, server)
			for _, theirs := range []string{"their first", "their second"} {
				slower = mustVisit(t, site.Target(), version("late"))
				site.Intercept(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
					if r.Method == http.MethodPut && path.Base(r.URL.Path) == outdir.SnapshotName {
						site.Put(outdir.SnapshotName, theirs)
					}
					store.ServeHTTP(w, r)
				})
				if err := slower.Apply(t.Context(), version("late"), nil); !errors.Is(err, target.ErrConflict) {
					t.Errorf("got %v, want ErrConflict", err)
				}
				if got := site.Files()[outdir.SnapshotName]; got != theirs {
					t.Errorf("their snapshot became %q", got)
				}
			}
		})
	}
}

func TestRetries(t *testing.T) {
	site := standIn(t)
	t.Setenv("AWS_MAX_ATTEMPTS", "")
	var puts atomic.Int64
	site.Intercept(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		number := int64(0)
		if r.Method == http.MethodPut {
			number = puts.Add(1)
		}
		switch number {
		case 1:
			targettest.Refuse(w, http.StatusServiceUnavailable, "SlowDown")
		case 2:
			targettest.Refuse(w, http.StatusTooManyRequests, "Busy")
		case 3: // it lands, so the fourth try fails its own condition
			store.ServeHTTP(httptest.NewRecorder(), r)
			targettest.Refuse(w, http.StatusInternalServerError, "InternalError")
		default:
			store.ServeHTTP(w, r)
		}
	})
	apply(t, site.Target(), version("one"))
	wantFiles(t, site, contents(version("one")))
}

func TestListingIsOnlyAShortcut(t *testing.T) {
	site := standIn(t)
	apply(t, site.Target(), version("one"))
	site.Intercept(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if r.URL.Query().Has("list-type") {
			targettest.Refuse(w, http.StatusForbidden, "AccessDenied")
			return
		}
		store.ServeHTTP(w, r)
	})
	if state := apply(t, site.Target(), version("two")).states["servers.txt"]; state != target.Different {
		t.Errorf("a changed file has state %v", state)
	}
	wantFiles(t, site, contents(version("two")))
}

func TestStoreWithoutConditions(t *testing.T) {
	site := standIn(t)
	site.Intercept(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if r.Header.Get("If-Match")+r.Header.Get("If-None-Match") != "" {
			targettest.Refuse(w, http.StatusNotImplemented, "NotImplemented")
			return
		}
		store.ServeHTTP(w, r)
	})
	to := site.Target()
	if warnings := apply(t, to, version("one")).warnings; len(warnings) != 1 {
		t.Errorf("got warnings %v, want one", warnings)
	}
	to.ConditionalWrites = new(false)
	slower := mustVisit(t, to, version("late"))
	if warnings := apply(t, to, version("two")).warnings; len(warnings) != 0 {
		t.Errorf("got warnings %v, want none", warnings)
	}
	if err := slower.Apply(t.Context(), version("late"), nil); !errors.Is(err, target.ErrConflict) {
		t.Errorf("got %v, want ErrConflict", err)
	}
	wantFiles(t, site, contents(version("two")))
}

func TestBucketErrorsNameTheRemedy(t *testing.T) {
	site := standIn(t)
	for _, c := range []struct {
		method string
		status int
		code   string
		want   string
	}{
		{"GET", 301, "PermanentRedirect", "us-east-1 is wrong: set AWS_REGION, or the target's region, to eu-west-1"},
		{"GET", 400, "AuthorizationHeaderMalformed", "to eu-west-1"},
		{"GET", 403, "AccessDenied", "s3:ListBucket"},
		{"GET", 403, "RequestTimeTooSkewed", "clock"},
		{"GET", 404, "NoSuchBucket", "create the bucket"},
		{"GET", 404, "", "check the endpoint"}, // some web server, and so no first run
		{"PUT", 403, "AccessDenied", "s3:PutObject"},
		{"PUT", 400, "InvalidArgument", "conditional_writes"},
		{"PUT", 412, "PreconditionFailed", "conditional_writes"}, // although nobody has written
		{"DELETE", 403, "AccessDenied", "s3:DeleteObject"},
	} {
		site.Intercept(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
			if r.Method != c.method {
				store.ServeHTTP(w, r)
				return
			}
			w.Header().Set("X-Amz-Bucket-Region", "eu-west-1")
			targettest.Refuse(w, c.status, c.code)
		})
		v, err := tryVisit(t, site.Target(), version("one"))
		if err == nil {
			err = v.Apply(t.Context(), version("one"), []string{"old.txt"})
		}
		wantError(t, err, c.want)
	}
}

func TestCredentials(t *testing.T) {
	site := standIn(t)
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	to := site.Target()
	_, err := tryVisit(t, to, nil)
	wantError(t, err, "no credentials: set AWS_ACCESS_KEY_ID")

	to.AccessKeyEnv, to.SecretKeyEnv, to.Region = "SECOND_KEY", "SECOND_SECRET", "auto"
	_, err = tryVisit(t, to, nil)
	wantError(t, err, "no credentials", "access_key_env")

	t.Setenv("SECOND_KEY", "secondkey")
	t.Setenv("SECOND_SECRET", "secondsecret")
	var signature atomic.Value
	site.Intercept(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		signature.Store(r.Header.Get("Authorization"))
		store.ServeHTTP(w, r)
	})
	mustVisit(t, to, nil)
	parts := strings.FieldsFunc(signature.Load().(string), func(r rune) bool { return r == '/' || r == '=' })
	if !slices.Contains(parts, "secondkey") || !slices.Contains(parts, "auto") {
		t.Errorf("signed as %v, want the target's own key and region", parts)
	}
}

func TestMinIOErrorsNameTheRemedy(t *testing.T) {
	targettest.Isolate(t)
	to := config.Target{URL: "s3://no-such-bucket", Endpoint: testkit.MinIO(t)}
	_, err := tryVisit(t, to, nil)
	wantError(t, err, "create the bucket no-such-bucket")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong")
	_, err = tryVisit(t, to, nil)
	wantError(t, err, "check the access key and its secret")
}
