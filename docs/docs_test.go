// Package docs_test holds the manual to its word: its links lead somewhere, and its examples work.
package docs_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

// examples returns the two code blocks of a language in library.md.
func examples(t *testing.T, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(testkit.ReadFile(t, "library.md")), -1) {
		blocks = append(blocks, match[1])
	}
	if len(blocks) != 2 {
		t.Fatalf("library.md has %d examples in %s", len(blocks), language)
	}
	return blocks
}

func expectOutput(t *testing.T, cmd *exec.Cmd, want string) {
	t.Helper()
	if output, err := cmd.CombinedOutput(); err != nil || string(output) != want {
		t.Errorf("%v gave %v and\n%s\nwant\n%s", cmd.Args, err, output, want)
	}
}

const sample = `{"version":1,"generated_at":"2026-12-25T10:00:00Z","servers":[
{"address":"192.0.2.1:1","listed":true,"reason":"ok","name":"Busy","humans":7,"game_mode":"Surf"},
{"address":"192.0.2.2:1","listed":true,"reason":"ok","name":"Empty","game_mode":"Surf","uptime":{"up":3,"watched":4}},
{"address":"192.0.2.3:1","listed":true,"reason":"pinned"},
{"address":"192.0.2.4:1","listed":false,"reason":"farm","name":"Fake","humans":30,"game_mode":"Surf"}]}`

func TestTheRecipesAllowForOmittedZeros(t *testing.T) {
	testkit.Tool(t, "jq")
	dir := t.TempDir()
	testkit.WriteFile(t, filepath.Join(dir, "snapshot.json"), []byte(sample))
	for i, want := range []string{"Surf\t2\t7\nunknown\t1\t0\n", "192.0.2.2:1\t75\n192.0.2.3:1\tnew\n"} {
		cmd := exec.Command(testkit.Tool(t, "sh"), "-c", examples(t, "sh")[i])
		cmd.Dir = dir
		expectOutput(t, cmd, want)
	}
}

func TestAnotherModuleCanRunTheExamples(t *testing.T) {
	const module = "github.com/rollcall-list/rollcall"
	dir, root := t.TempDir(), testkit.Root(t)
	// Our own requirements stand in for those that go get would add.
	ours := strings.Replace(string(testkit.ReadFile(t, "../go.mod")), module, "example.org/mine", 1)
	testkit.WriteFile(t, filepath.Join(dir, "go.mod"), []byte(ours+"\nrequire "+module+" v0.0.0\nreplace "+module+" => "+strconv.Quote(root)+"\n"))
	testkit.WriteFile(t, filepath.Join(dir, "go.sum"), testkit.ReadFile(t, "../go.sum"))
	for i, name := range []string{"busy", "crawler"} {
		testkit.WriteFile(t, filepath.Join(dir, name, "main.go"), []byte(examples(t, "go")[i]))
	}
	programs := filepath.Join(dir, "bin") + string(filepath.Separator)
	testkit.Go(t, "-C", dir, "build", "-o", programs, "./busy", "./crawler")

	busy := exec.Command(programs + "busy")
	busy.Stdin = strings.NewReader(sample)
	expectOutput(t, busy, "192.0.2.1:1 \"Busy\": 7 playing\n")
	server := &fleet.Server{Name: "GunGame 24/7"}
	testkit.StartFleet(t, 1, server)
	expectOutput(t, exec.Command(programs+"crawler", server.Address.String()), server.Address.String()+" ok GunGame\n")
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("*.md")
	anchors := func(page string) (all []string) {
		for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(string(testkit.ReadFile(t, page)), -1) {
			all = append(all, strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
		}
		return all
	}
	for _, page := range append(pages, "../README.md", "../CHANGELOG.md") {
		for _, link := range regexp.MustCompile(`\]\(([^):]*)\)`).FindAllStringSubmatch(string(testkit.ReadFile(t, page)), -1) {
			file, anchor, _ := strings.Cut(link[1], "#")
			target := filepath.Join(filepath.Dir(page), cmp.Or(file, filepath.Base(page)))
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(anchors(target), anchor) {
				t.Errorf("%s links to %s, which is not there", page, link[1])
			}
		}
	}
}
