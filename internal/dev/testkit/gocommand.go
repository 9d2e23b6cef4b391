package testkit

import (
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Go runs the go command in [Root], and returns its standard output. It fails the test if the command fails.
//
// Use it in place of exec.Command("go"). The test cache does not see what a subprocess reads, and would go on saying
// "ok (cached)" after that source had been broken.
func Go(t testing.TB, args ...string) string {
	t.Helper()
	cmd := exec.Command("go", args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = Root(t), &stderr
	dependOnTree(cmd.Dir)
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%s%s", strings.Join(args, " "), err, output, &stderr)
	}
	return string(output)
}

// dependOnTree ties the test's cached result to every file below root. Opening the directories is enough: for each,
// the cache notes the name, size and time of all its entries.
func dependOnTree(root string) {
	// A directory that cannot be read holds no source that the go command could use.
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		if path != root && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		return nil
	})
}
