// Package starter is crawl init: the files that a new list starts from.
package starter

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"text/template"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/input"
)

// The files are templates of a [filling], with << and >> as delimiters, because a workflow has braces of its own.
//
//go:embed config.yaml seeds.txt list.yml
var templates embed.FS

type filling struct {
	GitHub   bool
	Workflow workflowSource
}

const (
	localSteps  = "Add your servers to seeds.txt, then run: crawl && publish"
	githubSteps = `
What remains:
  1. Put your servers into seeds.txt, and a title and a contact into config.yaml.
  2. Push the three files to a new public repository.
  3. Under Actions, wait until the run of List is green. It creates the branch gh-pages.
  4. Under Settings, Pages, choose Deploy from a branch, then gh-pages and / (root).
  5. Open the page that the run's summary links to, and give your players its MasterServer.vdf.`
)

// Write writes the starting files into the current directory, and prints what remains to do. It overwrites nothing.
// from is the value of --from.
func Write(console cli.Console, forGitHub bool, from string) (err error) {
	paths, steps, fill := []string{config.DefaultPath, "seeds.txt"}, localSteps, filling{GitHub: forGitHub}
	if forGitHub {
		paths, steps = append(paths, ".github/workflows/list.yml"), githubSteps
		build, _ := debug.ReadBuildInfo()
		if fill.Workflow, err = chooseSource(from, build, console.Warn); err != nil {
			return err
		}
	} else if from != "" {
		return cli.Usagef("--from says where the GitHub workflow comes from, so it needs --github")
	}
	for _, path := range paths {
		switch err := create(path, fill); {
		case errors.Is(err, fs.ErrExist):
			console.Printf("kept   %s, which exists already", path)
		case err != nil:
			return fmt.Errorf("cannot write %s: %w", path, input.WithoutPath(err))
		default:
			console.Printf("wrote  %s", path)
		}
	}
	console.Printf("%s", steps)
	return nil
}

func create(path string, fill filling) error {
	name := filepath.Base(path)
	content := template.Must(template.New(name).Delims("<<", ">>").ParseFS(templates, name))
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	if err = errors.Join(content.Execute(f, fill), f.Close()); err != nil {
		_ = os.Remove(path)
	}
	return err
}
