package crawl

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/input"
)

//go:embed starter
var starter embed.FS

// Init writes a starting configuration and seed file into the current directory. It overwrites nothing.
func Init(console cli.Console) error {
	for _, name := range []string{config.DefaultPath, "seeds.txt"} {
		switch err := create(name); {
		case errors.Is(err, fs.ErrExist):
			console.Printf("kept   %s, which exists already", name)
		case err != nil:
			return fmt.Errorf("cannot write %s: %w", name, input.WithoutPath(err))
		default:
			console.Printf("wrote  %s", name)
		}
	}
	console.Printf("Add your servers to seeds.txt, then run: crawl && publish")
	return nil
}

func create(name string) error {
	content, err := starter.ReadFile("starter/" + name)
	if err != nil {
		return err
	}
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	if err := errors.Join(err, f.Close()); err != nil {
		_ = os.Remove(name)
		return err
	}
	return nil
}
