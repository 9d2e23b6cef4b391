package target_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/dev/targettest"
)

const token = "ghs_0123456789secret"

// project returns a remote with a commit on main.
func project(t *testing.T) *targettest.Remote {
	targettest.Isolate(t)
	remote := targettest.NewRemote(t)
	remote.Put("README.md", "the project")
	targettest.Git(t, remote.Path, "branch", "--move", "gh-pages", "main")
	return remote
}

func TestHistoryNeverGrows(t *testing.T) {
	remote := project(t)
	remote.Put("CNAME", "example.org")
	for _, name := range []string{"one", "two"} {
		apply(t, remote.Target(), version(name))
		if count := targettest.Git(t, remote.Path, "rev-list", "--count", "gh-pages"); count != "1" {
			t.Errorf("the branch has %s commits", count)
		}
	}
	targettest.Git(t, remote.Path, "fsck", "--strict")
}

func TestDefaultBranchIsRefused(t *testing.T) {
	for _, remote := range []*targettest.Remote{project(t), targettest.NewRemote(t)} {
		for _, branch := range []string{"#main", "#refs/heads/main"} {
			_, err := tryVisit(t, config.Target{URL: remote.Target().URL + branch}, nil)
			wantError(t, err, "main is the remote's default branch")
			if cli.Status(err) != cli.StatusRefused {
				t.Errorf("got status %d", cli.Status(err))
			}
		}
	}
}

func TestCheckoutCredentialsWorkAndTheCloneIsUntouched(t *testing.T) {
	remote := project(t)
	clone := targettest.DirectoryAt(t, remote.Checkout(remote.Serve(token), token))
	clone.Put("sub/uncommitted.txt", "work")
	t.Chdir(filepath.Join(clone.Path, "sub"))
	before, temp := clone.Files(), t.TempDir()
	t.Setenv("TMPDIR", temp)
	// As in a hook.
	t.Setenv("GIT_INDEX_FILE", filepath.Join(clone.Path, ".git", "index"))

	for _, name := range []string{"one", "two"} {
		apply(t, config.Target{URL: "pages:origin"}, version(name)).Close()
		wantFiles(t, remote, contents(version(name)))
	}
	if diff := cmp.Diff(before, clone.Files()); diff != "" {
		t.Errorf("the clone changed:\n%s", diff)
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("%v was left behind", left)
	}
}

func TestRemoteWithARelativePath(t *testing.T) {
	remote, clone := project(t), targettest.DirectoryAt(t, t.TempDir())
	relative, err := filepath.Rel(clone.Path, remote.Path)
	if err != nil {
		t.Fatal(err)
	}
	targettest.Git(t, clone.Path, "init", "--quiet")
	targettest.Git(t, clone.Path, "remote", "add", "site", "no-such-place")
	targettest.Git(t, clone.Path, "remote", "set-url", "--push", "site", relative)
	clone.Put("sub/file", "")
	t.Chdir(filepath.Join(clone.Path, "sub"))
	apply(t, config.Target{URL: "pages:site"}, version("one"))
	wantFiles(t, remote, contents(version("one")))

	_, err = tryVisit(t, config.Target{URL: "pages:orign"}, nil)
	wantError(t, err, "no git remote or directory called orign")
}

func TestUserSettingsDoNotChangeTheFiles(t *testing.T) {
	remote, home := project(t), targettest.DirectoryAt(t, t.TempDir())
	home.Put("ignore", "*\n")
	home.Put("attributes", "* text eol=lf\n")
	home.Put("config", strings.ReplaceAll(`[core]
	autocrlf = true
	excludesFile = HOME/ignore
	attributesFile = HOME/attributes
[user]
	useConfigOnly = true
[commit]
	gpgSign = true
[push]
	gpgSign = true
`, "HOME", filepath.ToSlash(home.Path)))
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(home.Path, "config"))
	apply(t, remote.Target(), version("one"))
	wantFiles(t, remote, contents(version("one")))
}

func TestNoTokenInErrors(t *testing.T) {
	remote := project(t)
	url := remote.Serve("another token")
	clone := remote.Checkout(url, token)
	t.Setenv("GIT_TRACE", "1")
	t.Setenv("GIT_TRACE_CURL", "1")
	t.Setenv("GIT_TRACE_REDACT", "0")
	withToken := strings.Replace(url, "://", "://x-access-token:"+token+"@", 1)
	for dir, remote := range map[string]string{clone: "origin", t.TempDir(): withToken} {
		t.Chdir(dir)
		to := config.Target{URL: "pages:" + remote}
		_, err := tryVisit(t, to, nil)
		wantError(t, err, "cannot reach the remote", "no entry for ***")
		for _, secret := range []string{token, base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))} {
			if shown := to.String() + err.Error(); strings.Contains(shown, secret) {
				t.Errorf("the token shows in %s", shown)
			}
		}
	}
}

func TestKilledRunsRepositoryIsRemoved(t *testing.T) {
	remote, temp := project(t), targettest.DirectoryAt(t, t.TempDir())
	t.Setenv("TMPDIR", temp.Path)
	alive := mustVisit(t, remote.Target(), version("one"))
	temp.Put("rollcall-git-123/git/HEAD", "of a killed run")
	longAgo := time.Now().Add(-25 * time.Hour)
	if err := os.Chtimes(filepath.Join(temp.Path, "rollcall-git-123"), longAgo, longAgo); err != nil {
		t.Fatal(err)
	}
	mustVisit(t, remote.Target(), nil).Close()

	if err := alive.Apply(t.Context(), version("one"), nil); err != nil {
		t.Errorf("the run that is alive was harmed: %v", err)
	}
	alive.Close()
	if left, _ := os.ReadDir(temp.Path); len(left) > 0 {
		t.Errorf("%v was left behind", left)
	}
}

func TestRefusedPush(t *testing.T) {
	remote := project(t)
	apply(t, remote.Target(), version("one"))
	targettest.Git(t, remote.Path, "config", "receive.denyNonFastForwards", "true")
	err := mustVisit(t, remote.Target(), nil).Apply(t.Context(), version("two"), nil)
	wantError(t, err, "cannot push", "forced pushes")
	wantFiles(t, remote, contents(version("one")))
}
