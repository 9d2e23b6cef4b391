package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

// A list must be crawled, and a release built, with the Go that CI tests.
func TestWorkflowsShareOneGo(t *testing.T) {
	const pin = ".github/.go-version"
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(testkit.Root(t), name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	if line := strings.TrimSpace(read(pin)); !strings.Contains(read("go.mod"), "\ngo "+line+".") {
		t.Errorf("%s says %s, which is not the line of Go that go.mod names", pin, line)
	}
	workflows, err := fs.Glob(os.DirFS(testkit.Root(t)), ".github/workflows/*.yml")
	if len(workflows) == 0 {
		t.Fatalf("found no workflow: %v", err)
	}
	for _, name := range workflows {
		var workflow workflowFile
		if err := yaml.Unmarshal([]byte(read(name)), &workflow); err != nil {
			t.Fatal(err)
		}
		for id, job := range workflow.Jobs {
			pinned := func(s step) bool {
				return strings.HasPrefix(s.Uses, "actions/setup-go@") &&
					strings.HasSuffix(s.With["go-version-file"], pin) && s.With["go-version"] == ""
			}
			if job.Uses == "" && !slices.ContainsFunc(job.Steps, pinned) {
				t.Errorf("%s: the job %s does not set up Go from %s", name, id, pin)
			}
		}
	}
}

func TestPullRequestsMeetNoSecret(t *testing.T) {
	var workflow workflowFile
	file := testkit.ReadFile(t, filepath.Join(testkit.Root(t), ".github", "workflows", "list.yml"))
	if err := yaml.Unmarshal(file, &workflow); err != nil {
		t.Fatal(err)
	}
	for id, want := range map[string]bool{"publish": true, "seeds": false} {
		job := fmt.Sprint(workflow.Jobs[id])
		if got := strings.Contains(job, "secrets.") || strings.Contains(job, "github.token"); got != want {
			t.Errorf("the job %s names a secret: %v", id, got)
		}
	}
}
