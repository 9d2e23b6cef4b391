package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/input"
)

const (
	// DefaultPath is read if it exists and no other file is named.
	DefaultPath = "config.yaml"

	maxBytes = 1 << 20
	maxDepth = 64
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
	c := Default()
	c.Path = path
	source := strings.ReplaceAll(string(input.Decode(data)), "\r\n", "\n")
	if nesting(source) > maxDepth {
		return nil, cli.Usagef("%s nests deeper than %d levels", path, maxDepth)
	}
	tokens := lexer.Tokenize(source)
	for _, t := range tokens {
		// Here these are only ever unquoted text, such as a name pattern; and the library panics on some tags.
		if t.Type == token.TagType || t.Type == token.AliasType || t.Type == token.AnchorType {
			return nil, cli.Usagef("%s:%d: put a value that starts with *, & or ! in quotes", path, t.Position.Line)
		}
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		return nil, located(path, source, err)
	}
	var body ast.Node
	for _, doc := range file.Docs {
		if doc.Body != nil && body != nil {
			return nil, cli.Usagef("%s:%d: a second YAML document starts here; remove the --- above it",
				path, doc.Body.GetToken().Position.Line)
		}
		body = cmp.Or(body, doc.Body)
	}
	if body == nil {
		return c, nil
	}
	if err := yaml.NodeToValue(body, c, yaml.Strict(), yaml.CustomUnmarshaler(readDuration)); err != nil {
		return nil, located(path, source, err)
	}
	if wrong := c.firstProblem(body); wrong != nil {
		return nil, cli.Usagef("%s:%d: %s %s", path, lineOf(body, wrong.key), wrong.key, wrong.complaint)
	}
	if nodeAt(body, "out") != nil {
		anchor(filepath.Dir(path), &c.Out)
	}
	c.anchorPaths(filepath.Dir(path))
	return c, nil
}

// nesting returns how deep brackets go. The YAML parser's memory grows with the square of that.
func nesting(source string) (deepest int) {
	depth := 0
	for _, r := range source {
		switch r {
		case '[', '{':
			depth++
			deepest = max(deepest, depth)
		case ']', '}':
			depth = max(depth-1, 0)
		}
	}
	return deepest
}

// located words a YAML error without the library's excerpt of the file, which may hold a URL's key.
func located(path, source string, err error) error {
	yamlErr, ok := errors.AsType[yaml.Error](err)
	if !ok || yamlErr.GetToken() == nil {
		return cli.Usagef("%s: %w", path, err)
	}
	message := yamlErr.GetMessage()
	if wrongType, ok := errors.AsType[*yaml.TypeError](err); ok {
		message = "this value must be " + kindName(wrongType.DstType.Kind().String())
	}
	if _, ok := errors.AsType[*yaml.UnknownFieldError](err); ok {
		message = fmt.Sprintf("unknown key %q; %s", yamlErr.GetToken().Value, keyHint(yamlErr.GetToken().Value))
	}
	line := yamlErr.GetToken().Position.Line
	if lines := strings.Split(source, "\n"); line >= 1 && line <= len(lines) {
		message = cmp.Or(invisibleFault(lines[line-1]), message)
	}
	return cli.Usagef("%s:%d: %s", path, line, message)
}

// invisibleFault names what an editor does not show.
func invisibleFault(line string) string {
	switch {
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		return "this line is indented with a tab; YAML needs spaces"
	case strings.Contains(line, "\u00a0"):
		return "this line has a no-break space, as text from a web page often does; type a plain space in its place"
	}
	return ""
}

// keyHint recognises a key that was spelt like its flag.
func keyHint(written string) string {
	spelt := strings.ToLower(strings.ReplaceAll(written, "-", "_"))
	if spelt == "force" || spelt == "dry_run" {
		return "that is only a flag, for one run: --" + strings.ReplaceAll(spelt, "_", "-")
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Config]()) {
		if key := field.Tag.Get("yaml"); key != written && (key == spelt || key == spelt+"s" || key == spelt+"es") {
			return "did you mean " + key + "?"
		}
	}
	return "config.example.yaml shows every key and where it belongs, and CHANGELOG.md those that are gone"
}

func kindName(kind string) string {
	names := map[string]string{
		"bool": "true or false", "int": "a whole number", "float64": "a number", "string": "text",
	}
	return cmp.Or(names[kind], "a "+kind)
}

// nodeAt returns the value of a key such as "block[2].name", or nil.
func nodeAt(body ast.Node, key string) ast.Node {
	path, err := yaml.PathString("$." + key)
	if body == nil || err != nil {
		return nil
	}
	node, _ := path.FilterNode(body)
	return node
}

// lineOf returns the line of a key, or of its nearest parent that the file has.
func lineOf(body ast.Node, key string) int {
	for ; key != ""; key = key[:max(strings.LastIndexAny(key, ".["), 0)] {
		if node := nodeAt(body, key); node != nil {
			return node.GetToken().Position.Line
		}
	}
	return 1
}

func (c *Config) anchorPaths(dir string) {
	for _, path := range []*string{&c.Rules, &c.ExtraRules, &c.CvarRules, &c.Geo, &c.CacheDir} {
		anchor(dir, path)
	}
	for i := range c.Seeds {
		anchor(dir, &c.Seeds[i])
	}
	for i := range c.Witnesses {
		anchor(dir, &c.Witnesses[i])
	}
	for i := range c.Block {
		anchor(dir, &c.Block[i].List)
	}
	for i := range c.Targets {
		c.Targets[i].anchor(dir)
	}
}

func anchor(dir string, path *string) {
	if *path != "" && *path != "-" && !strings.Contains(*path, "://") && !filepath.IsAbs(*path) {
		*path = filepath.Join(dir, *path)
	}
}
