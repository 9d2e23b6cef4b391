package docs_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

// fenced matches a code block, which may be indented in a list.
var fenced = regexp.MustCompile("(?s)```(\\w*)\n(.*?) *```")

var unfenced = regexp.MustCompile(`(?m)^    +(crawl|publish|go|sudo) .*`)

// Each block of commands runs in the folder of a list that is published at list.example.org, unless it starts with a
// comment that says what it needs.
func TestEveryExampleWorks(t *testing.T) {
	shell, programs, dir := testkit.Tool(t, "sh"), testkit.Programs(t), t.TempDir()
	host := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(dir, "public"))))
	defer host.Close()
	server := &fleet.Server{Name: "Ours"}
	testkit.WriteFile(t, filepath.Join(dir, "seeds.txt"), testkit.StartFleet(t, 1, server).Seeds())
	for _, name := range []string{"config.yaml", "try.yaml"} {
		settings := "seeds: seeds.txt\nallow_private: true\ntargets: {url: public, public_url: '" + host.URL + "'}"
		testkit.WriteFile(t, filepath.Join(dir, name), []byte(settings))
	}
	local := strings.NewReplacer("https://list.example.org", host.URL, "203.0.113.5:27015", server.Address.String())
	run := func(page, commands string) {
		cmd := exec.Command(shell, "-ec", local.Replace(commands))
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "PATH="+programs+string(os.PathListSeparator)+os.Getenv("PATH"))
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s: %s gave %v:\n%s", page, commands, err, output)
		}
	}
	run("the first publish", "crawl && publish")

	pages, _ := filepath.Glob("*.md")
	for _, page := range append(pages, "../README.md", "../CHANGELOG.md") {
		content := string(testkit.ReadFile(t, page))
		if command := unfenced.FindString(fenced.ReplaceAllString(content, "")); command != "" {
			t.Errorf("%s has a command that no test would run: %s", page, command)
		}
		for _, block := range fenced.FindAllStringSubmatch(content, -1) {
			switch language, text := block[1], block[2]; {
			case page == "library.md":
				// Its examples have tests of their own.
			case language == "text", language == "json" && json.Valid([]byte(text)):
			case language == "sh" && page == "../README.md" && strings.HasPrefix(text, "go "):
				checkGoCommands(t, text)
			case language == "yaml":
				path := filepath.Join(t.TempDir(), "config.yaml")
				testkit.WriteFile(t, path, []byte(text))
				if _, err := config.Load(path); err != nil {
					t.Errorf("%s: %v in\n%s", page, err, text)
				}
			case language == "sh" && strings.HasPrefix(strings.TrimSpace(text), "# Needs "):
			case language == "sh":
				run(page, text)
			default:
				t.Errorf("%s has a block that is no valid sh, yaml, json or text:\n%s", page, text)
			}
		}
	}
}

// checkGoCommands runs go install. The test of the demo runs go run, and .ci/run runs go test.
func checkGoCommands(t *testing.T, block string) {
	for line := range strings.Lines(block) {
		switch command, _, _ := strings.Cut(line, "#"); strings.TrimSpace(command) {
		case "go run ./cmd/demo", "go test ./...":
		default:
			t.Setenv("GOBIN", t.TempDir())
			testkit.Go(t, strings.Fields(command)[1:]...)
		}
	}
}
