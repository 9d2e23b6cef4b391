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

// Each block of commands runs in the folder of a list that is published at list.example.org, unless it starts with a
// comment that says what it needs.
func TestTheExamplesAboutPublishingWork(t *testing.T) {
	shell, programs, dir := testkit.Tool(t, "sh"), testkit.Programs(t), t.TempDir()
	host := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(dir, "public"))))
	defer host.Close()
	settings := "seeds: seeds.txt\nallow_private: true\ntargets: {url: public, public_url: '" + host.URL + "'}"
	testkit.WriteFile(t, filepath.Join(dir, "config.yaml"), []byte(settings))
	testkit.WriteFile(t, filepath.Join(dir, "seeds.txt"), testkit.StartFleet(t, 1, &fleet.Server{Name: "Ours"}).Seeds())

	for _, page := range []string{"publishing.md", "setup.md", "hosts.md"} {
		blocks := fenced.FindAllStringSubmatch(string(testkit.ReadFile(t, page)), -1)
		if len(blocks) == 0 {
			t.Errorf("%s has no example", page)
		}
		for _, block := range blocks {
			switch language, text := block[1], block[2]; {
			case language == "json" && json.Valid([]byte(text)):
			case language == "yaml":
				path := filepath.Join(t.TempDir(), "config.yaml")
				testkit.WriteFile(t, path, []byte(text))
				if _, err := config.Load(path); err != nil {
					t.Errorf("%s: %v in\n%s", page, err, text)
				}
			case language == "sh" && strings.HasPrefix(strings.TrimSpace(text), "# Needs "):
			case language == "sh":
				cmd := exec.Command(shell, "-ec", strings.ReplaceAll(text, "https://list.example.org", host.URL))
				cmd.Dir = dir
				cmd.Env = append(os.Environ(), "PATH="+programs+string(os.PathListSeparator)+os.Getenv("PATH"))
				if output, err := cmd.CombinedOutput(); err != nil {
					t.Errorf("%s: %s gave %v:\n%s", page, text, err, output)
				}
			default:
				t.Errorf("%s has a block that is no valid sh, yaml or json:\n%s", page, text)
			}
		}
	}
}
