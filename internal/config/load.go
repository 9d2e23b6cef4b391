package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/input"
)

const (
	// DefaultPath is read if it exists and no other file is named.
	DefaultPath = "config.yaml"

	maxBytes = 1 << 20
)

// Load reads the named file, or else DefaultPath if it exists, over the defaults.
// Relative paths in the file count from the file's own directory, so that cron and a shell see the same ones.
func Load(path string) (*Config, error) {
	named := path != ""
	path = cmp.Or(path, DefaultPath)
	data, err := input.ReadFile(path, maxBytes)
	if !named && errors.Is(err, fs.ErrNotExist) {
		return Default(), nil
	}
	if err != nil {
		return nil, cli.Usagef("cannot read the configuration %s: %w", path, err)
	}
	return parse(path, data)
}

func parse(path string, data []byte) (*Config, error) {
	c, f := Default(), newFile(path, data)
	if err := f.read(c); err != nil {
		return nil, err
	}
	if wrong := c.firstProblem(); wrong != nil {
		return nil, f.errorf(f.lineOf(wrong.key), "%s %s", wrong.key, wrong.complaint)
	}
	for i := range c.Targets {
		c.Targets[i].anchor(filepath.Dir(path))
	}
	c.Path = path
	return c, nil
}

// A file is a configuration file that is being read.
type file struct {
	path, text string
	// keyLines has the line of each key that has been read, such as "block[2].name".
	keyLines map[string]int
}

// controlCharacter leaves out tabs and line ends. YAML refuses these even in a comment, where a code page forms them.
var controlCharacter = regexp.MustCompile(`[^\t\n\r\P{Cc}]|[\x{2028}\x{2029}]`)

func newFile(path string, data []byte) *file {
	text := strings.ToValidUTF8(string(input.Decode(data)), "\uFFFD")
	return &file{path, controlCharacter.ReplaceAllString(text, "\uFFFD"), map[string]int{}}
}

// read sets the fields of the struct that settings points to.
func (f *file) read(settings any) error {
	for decoder := yaml.NewDecoder(strings.NewReader(f.text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return f.syntaxError(err)
		case len(f.keyLines) > 0 && !isEmpty(document.Content[0]):
			return f.errorf(document.Content[0].Line, "a second YAML document starts here; remove the --- above it")
		}
		if err := f.decode(document.Content[0], setting{value: reflect.ValueOf(settings).Elem()}); err != nil {
			return err
		}
	}
}

// syntaxError adds the remedy to the library's error. It quotes no line, because a line may hold a URL's key.
func (f *file) syntaxError(err error) error {
	syntax, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return cli.Usagef("%s: %w", f.path, err)
	}
	line := syntax.Mark.Line
	if syntax.Stage == yaml.ScannerStage && !strings.Contains(syntax.Message, "tab") {
		// The context is the start of the value, such as a quote that is never closed.
		line = cmp.Or(syntax.ContextMark.Line, line)
	}
	return f.errorf(line, `put the value in single quotes if it starts with punctuation or has a colon or a \, `+
		"or else check the indentation; YAML says: %s", syntax.Message)
}

// errorf returns an error about a line. A fault that an editor does not show is the likelier cause, and replaces it.
func (f *file) errorf(line int, format string, args ...any) error {
	message, lines := fmt.Sprintf(format, args...), strings.Split(f.text, "\n")
	switch text, _, _ := strings.Cut(lines[min(max(line, 1), len(lines))-1], " #"); {
	case input.Garbled(text):
		message = "this line " + input.ErrNotUTF8.Error()
	case strings.HasPrefix(strings.TrimLeft(text, " "), "\t"):
		message = "this line is indented with a tab; YAML needs spaces"
	case strings.Contains(text, "\u00a0"):
		message = "this line has a no-break space, as text from a web page often does; type a plain space in its place"
	}
	return cli.Usagef("%s:%d: %s", f.path, line, message)
}

// lineOf returns the line of a key, or of its nearest parent that the file has.
func (f *file) lineOf(key string) int {
	for key != "" && f.keyLines[key] == 0 {
		key = key[:max(strings.LastIndexAny(key, ".["), 0)]
	}
	return max(f.keyLines[key], 1)
}

// anchor makes a relative path count from dir.
func anchor(dir, path string) string {
	if path == "" || path == "-" || strings.Contains(path, "://") || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
