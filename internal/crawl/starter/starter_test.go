package starter

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

const commit = "9e782de012345678901234567890123456789abc"

func TestWhatTheCallerNames(t *testing.T) {
	const (
		ours   = "rollcall-list/rollcall/.github/workflows/list.yml@"
		fork   = "Some-One/my.fork/.github/workflows/list.yml@"
		pseudo = "v1.3.0-rc.1.0.20261201120000-9e782de01234"
	)
	for _, c := range []struct{ from, version, revision, uses, says string }{
		{"", "v1.2.3", commit, ours + commit + " # v1.2.3", ""},
		{"", "v1.3.0-rc.1+dirty", commit, ours + commit + " # v1.3.0-rc.1", ""},
		{"", pseudo, commit, ours + commit, "only if rollcall-list/rollcall has the commit"},
		{"", "v1.2.3", "", ours + "v1.2.3", "can point v1.2.3 at other code"},
		{"", pseudo, "", "", "--from rollcall-list/rollcall@COMMIT"},
		{"", "v0.0.0-20261201120000-9e782de01234", "", "", "--from"},
		{"", "(devel)", "", "", "--from"},
		{"Some-One/my.fork", pseudo, commit, fork + commit, ""},
		{"https://github.com/Some-One/my.fork.git", "v1.2.3", commit, fork + commit + " # v1.2.3", ""},
		{"Some-One/my.fork@" + commit, "(devel)", "", fork + commit, ""},
		{"Some-One/my.fork@next/try", "v1.2.3", commit, fork + "next/try", "can point next/try at other code"},
		{"Some-One/my.fork", "(devel)", "", "", "--from Some-One/my.fork@COMMIT"},
		{"a/b@", "v1.2.3", commit, "", "must be OWNER/REPOSITORY"},
		{"a/b@v1\n    secrets: inherit", "v1.2.3", commit, "", "must be OWNER/REPOSITORY"},
	} {
		build := &debug.BuildInfo{Main: debug.Module{Version: c.version}}
		if c.revision != "" {
			build.Settings = []debug.BuildSetting{{Key: "vcs", Value: "git"}, {Key: "vcs.revision", Value: c.revision}}
		}
		var uses, said string
		source, err := chooseSource(c.from, build, func(err error) { said += err.Error() })
		if path := filepath.Join(t.TempDir(), "list.yml"); err != nil {
			said += err.Error()
		} else if err := create(path, filling{true, source}); err == nil {
			uses = string(regexp.MustCompile(`uses: (.*)`).FindSubmatch(testkit.ReadFile(t, path))[1])
		}
		if uses != c.uses || !strings.Contains(said, c.says) || (said == "") != (c.says == "") {
			t.Errorf("%+v gives %q and says %q", c, uses, said)
		}
	}
}

// The go command stamps no commit on a test.
func TestABuildOfUnknownOriginWritesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	err := Write(cli.Console{Stdout: io.Discard, Stderr: io.Discard}, true, "")
	if files, _ := os.ReadDir("."); cli.Status(err) != cli.StatusUsage || len(files) > 0 {
		t.Errorf("got %v and %v", err, files)
	}
}

// The linker ignores an -X whose name is wrong.
func TestAReleaseSetsTheRepository(t *testing.T) {
	flag := fmt.Sprintf("-X %s.repository={{ .Env.GITHUB_REPOSITORY }}", reflect.TypeFor[filling]().PkgPath())
	release := testkit.ReadFile(t, filepath.Join(testkit.Root(t), ".goreleaser.yaml"))
	if !strings.Contains(string(release), flag) {
		t.Errorf(".goreleaser.yaml lacks %s, so every release would name %s", flag, repository)
	}
}

func TestBothStartersHaveCountriesAndATarget(t *testing.T) {
	example, err := config.Load(filepath.Join(testkit.Root(t), "config.example.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	for target, fill := range map[string]filling{"public": {}, "pages:origin": {GitHub: true}} {
		t.Chdir(t.TempDir())
		if err := create(config.DefaultPath, fill); err != nil {
			t.Fatal(err)
		}
		cfg, err := config.Load("")
		if err != nil || cfg.Geo == "" || cfg.Geo != example.Geo || len(cfg.Targets) != 1 || cfg.Targets[0].URL != target {
			t.Errorf("for %s: %+v, %v", target, cfg, err)
		}
	}
}

func TestTheREADMEHasTheSameStepsAndPagesComesAfterItsBranch(t *testing.T) {
	readme := string(testkit.ReadFile(t, filepath.Join(testkit.Root(t), "README.md")))
	readme = regexp.MustCompile("[`*]|(?m)^\\d\\. ").ReplaceAllString(readme, "")
	_, steps, _ := strings.Cut(regexp.MustCompile(`  \d\. `).ReplaceAllString(githubSteps, ""), "What remains:")
	if !strings.Contains(readme, steps) {
		t.Errorf("the README lacks these steps:%s", steps)
	}
	if !regexp.MustCompile(`(?s)creates the branch.*Settings, Pages`).MatchString(steps) {
		t.Error("Pages cannot be pointed at a branch that does not exist yet")
	}
}
