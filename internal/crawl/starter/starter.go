// Package starter is crawl init: the files that a new list starts from.
package starter

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/input"
)

//go:embed config.yaml seeds.txt list.yml
var templates embed.FS

const (
	workflowPath = ".github/workflows/list.yml"
	// developmentRef stands in for a tag. A development build's own commit may never have been pushed.
	developmentRef = "main"

	localSteps  = "Add your servers to seeds.txt, then run: crawl && publish"
	githubSteps = `
What remains:
  1. Add your servers to seeds.txt, and a title and a contact to config.yaml.
  2. Push the three files to a new public repository on GitHub. That starts the first run.
  3. Under Settings, Pages, choose "Deploy from a branch", then gh-pages and / (root).
  4. Under Actions, start List by hand. Its summary gives the list's addresses.`
)

// Write writes the starting files into the current directory, and prints what remains to do. It overwrites nothing.
func Write(console cli.Console, forGitHub bool) error {
	paths, target, steps := []string{config.DefaultPath, "seeds.txt"}, "public", localSteps
	ref := workflowRef(cli.Version())
	if forGitHub {
		paths, target, steps = append(paths, workflowPath), "pages:origin", githubSteps
	}
	blanks := strings.NewReplacer("<TARGET>", target, "<REF>", ref)
	for _, path := range paths {
		switch err := create(path, blanks); {
		case errors.Is(err, fs.ErrExist):
			console.Printf("kept   %s, which exists already", path)
		case err != nil:
			return fmt.Errorf("cannot write %s: %w", path, input.WithoutPath(err))
		default:
			console.Printf("wrote  %s", path)
			if path == workflowPath && ref == developmentRef {
				console.Warn(fmt.Errorf("this crawl is no release, so %s follows Rollcall's main branch; "+
					"to upgrade only when you choose, put a release's tag after the @", path))
			}
		}
	}
	console.Printf("%s", steps)
	return nil
}

// releaseVersion matches a tag. It does not match a pseudo-version, or a build with changes ("+dirty").
var releaseVersion = regexp.MustCompile(`^v\d+\.\d+\.\d+(-[a-z]+\.?\d*)?$`)

// workflowRef returns the revision of Rollcall's workflow that belongs to a version of this program.
func workflowRef(version string) string {
	if releaseVersion.MatchString(version) {
		return version
	}
	return developmentRef
}

func create(path string, blanks *strings.Replacer) error {
	template, err := templates.ReadFile(filepath.Base(path))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = blanks.WriteString(f, string(template))
	if err := errors.Join(err, f.Close()); err != nil {
		_ = os.Remove(path)
		return err
	}
	return nil
}
