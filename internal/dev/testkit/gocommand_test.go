package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The module of this test has a program, a test that runs it through Go, and no import from one to the other.
func TestCachedResultFallsWithTheProgram(t *testing.T) {
	module := t.TempDir()
	put := func(name, content string) {
		path := filepath.Join(module, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"testkit.go", "gocommand.go"} {
		source, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		put("testkit/"+name, string(source))
	}
	put("go.mod", "module example\n\ngo 1.26\n")
	put("cmd/program/main.go", "package main\n\nfunc main() {}\n")
	put("testkit/program_test.go", `package testkit

import "testing"

func TestProgram(t *testing.T) { Go(t, "run", "./cmd/program") }
`)
	// A -count among the developer's flags would turn the cache off.
	// Without the rest, the library would be compiled anew.
	flags := regexp.MustCompile(`-count=\d+`).ReplaceAllString(Go(t, "env", "GOFLAGS"), "")
	expect := func(want string) {
		t.Helper()
		cmd := exec.Command("go", "test", "-vet=off", "./testkit")
		cmd.Dir, cmd.Env = module, append(os.Environ(), "GOFLAGS="+flags)
		if output, _ := cmd.CombinedOutput(); !strings.Contains(string(output), want) {
			t.Fatalf("%q is missing from:\n%s", want, output)
		}
	}
	expect("ok")
	expect("(cached)")
	put("cmd/program/main.go", "package main\n\nfunc main() { panic(`broken`) }\n")
	expect("panic: broken")
}
