package targettest

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

// Git runs git in dir as somebody with a name, and returns its output without the final newline.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	identity := []string{"-c", "user.name=Test", "-c", "user.email=test@example.org"}
	cmd := exec.Command(testkit.Tool(t, "git"), append(identity, args...)...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// A Remote is the gh-pages branch of a bare repository whose default branch is main.
type Remote struct {
	t    testing.TB
	Path string
}

// NewRemote returns a new site.
func NewRemote(t testing.TB) *Remote {
	r := &Remote{t, filepath.Join(t.TempDir(), "site.git")}
	Git(t, "", "init", "--quiet", "--bare", "--template=", "--initial-branch=main", r.Path)
	return r
}

func (r *Remote) Target() config.Target { return config.Target{URL: "pages:" + r.Path} }

func (r *Remote) exists() bool { return Git(r.t, r.Path, "for-each-ref", "refs/heads/gh-pages") != "" }

func (r *Remote) Files() map[string]string {
	files := map[string]string{}
	if !r.exists() {
		return files
	}
	archive := tar.NewReader(strings.NewReader(Git(r.t, r.Path, "archive", "gh-pages")))
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		must(r.t, err)
		if header.Typeflag == tar.TypeReg {
			data, err := io.ReadAll(archive)
			must(r.t, err)
			files[header.Name] = string(data)
		}
	}
}

func (r *Remote) Put(name, content string) {
	work := Directory{r.t, r.t.TempDir()}
	Git(r.t, work.Path, "init", "--quiet", "--template=")
	if r.exists() {
		Git(r.t, work.Path, "pull", "--quiet", r.Path, "gh-pages")
	}
	work.Put(name, content)
	Git(r.t, work.Path, "add", "--all")
	Git(r.t, work.Path, "commit", "--quiet", "--message", "Change "+name)
	Git(r.t, work.Path, "push", "--quiet", r.Path, "HEAD:refs/heads/gh-pages")
}

// Break counts the runs of git, through a script that stands before it in PATH.
// It takes effect for a store that is already open, because the program is looked up for each run.
func (r *Remote) Break(_ []string, step int, landed bool) func() bool {
	if runtime.GOOS == "windows" {
		r.t.Skip("the stand-in for git is a shell script")
	}
	dir, path := r.t.TempDir(), os.Getenv("PATH")
	counter := filepath.Join(dir, "runs")
	must(r.t, os.WriteFile(counter, []byte("0"), 0o644))
	must(r.t, os.WriteFile(filepath.Join(dir, "git"), fmt.Appendf(nil, `#!/bin/sh
runs=$(cat '%[1]s'); printf %%s $((runs + 1)) >'%[1]s'
if [ "$runs" -lt %[2]d ]; then exec '%[3]s' "$@"; fi
if [ "$runs" -eq %[2]d ] && %[4]t; then '%[3]s' "$@"; fi
echo injected failure >&2; exit 128
`, counter, step, testkit.Tool(r.t, "git"), landed), 0o755))
	r.t.Setenv("PATH", dir+string(os.PathListSeparator)+path)
	return func() bool {
		r.t.Setenv("PATH", path)
		data, err := os.ReadFile(counter)
		must(r.t, err)
		runs, err := strconv.Atoi(string(data))
		must(r.t, err)
		return runs > step
	}
}

// Serve offers the repository over HTTP to those who give the token as their password, and returns its URL.
// It repeats a wrong credential in its refusal, as a careless server might.
func (r *Remote) Serve(token string) string {
	backend := &cgi.Handler{
		Path: testkit.Tool(r.t, "git"),
		Args: []string{"http-backend"},
		Env:  []string{"GIT_PROJECT_ROOT=" + filepath.Dir(r.Path), "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=test"},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		scheme, credential, _ := strings.Cut(request.Header.Get("Authorization"), " ")
		_, password, _ := request.BasicAuth()
		switch {
		case scheme == "":
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
		case password != token:
			http.Error(w, "no entry for "+password+", sent as "+credential, http.StatusForbidden)
		default:
			backend.ServeHTTP(w, request)
		}
	}))
	r.t.Cleanup(server.Close)
	return server.URL + "/" + filepath.Base(r.Path)
}

// Checkout clones the repository from url, and leaves a token behind as actions/checkout does: in a file elsewhere,
// which only this clone's configuration includes.
func (r *Remote) Checkout(url, token string) (dir string) {
	dir, err := filepath.EvalSymlinks(r.t.TempDir())
	must(r.t, err)
	Git(r.t, dir, "clone", "--quiet", "--template=", r.Path, ".")
	Git(r.t, dir, "remote", "set-url", "origin", url)

	request := http.Request{Header: http.Header{}}
	request.SetBasicAuth("x-access-token", token)
	credentials := filepath.Join(r.t.TempDir(), "git-credentials.config")
	key := "http." + strings.TrimSuffix(url, filepath.Base(r.Path)) + ".extraheader"
	Git(r.t, dir, "config", "--file", credentials, key, "AUTHORIZATION: "+request.Header.Get("Authorization"))
	Git(r.t, dir, "config", "includeIf.gitdir:"+filepath.ToSlash(dir)+"/.git.path", credentials)
	return dir
}
