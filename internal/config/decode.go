package config

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/rollcall-list/rollcall/internal/input"
	"github.com/rollcall-list/rollcall/internal/phrase"
)

// A setting is the field that a YAML node is read into. Its Go type decides how the text is parsed, because YAML's own
// rules would take 010 for an octal number, and cut a value at a # without an error.
type setting struct {
	key   string
	value reflect.Value
	tag   reflect.StructTag
}

var (
	// restOfValue matches a comment that is more likely the end of a value such as "Club #2", by the setting's is tag.
	restOfValue = map[string]*regexp.Regexp{
		"path": hashNumber, "target": hashNumber, "pattern": hashWord, "text": hashWord,
	}
	hashNumber, hashWord = regexp.MustCompile(`^#\d`), regexp.MustCompile(`^#[^\s#]|^# \d\d?$`)
	// escaped matches what double quotes make of the \t or \L in a Windows path.
	escaped = regexp.MustCompile(`[\p{Cc}\p{Zl}\p{Zp}]`)
	// quoted matches the quotes that are text to YAML: typographic ones, and any in a cvar's NAME="PATTERN".
	quoted = regexp.MustCompile(`^(\w+ *= *)?` + input.OpeningQuote + `(?:(.*)` + input.ClosingQuote + `$)?`)
)

func isEmpty(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Style == 0 && slices.Contains([]string{"", "null", "~"}, node.Value)
}

// decode reads a node into a setting. An empty node leaves the default.
func (f *file) decode(node *yaml.Node, s setting) error {
	switch kind, rest := s.value.Kind(), restOfValue[s.tag.Get("is")]; {
	case node.Anchor != "" || node.Style&yaml.TaggedStyle != 0 || node.Tag == "!":
		return f.errorf(node.Line, "put a value that starts with *, & or ! in quotes")
	case node.Kind == yaml.ScalarNode && node.Style == 0 && rest != nil && rest.MatchString(node.LineComment):
		return f.errorf(node.Line, `YAML ends %s at the #; put the value in quotes, or write "# a comment"`, s.key)
	case isEmpty(node):
		return nil
	case kind == reflect.Pointer:
		s.value.Set(reflect.New(s.value.Type().Elem()))
		return f.decode(node, setting{s.key, s.value.Elem(), s.tag})
	case kind == reflect.Slice:
		return f.decodeList(node, s)
	case node.Kind == yaml.MappingNode && (kind == reflect.Struct || kind == reflect.Map):
		return f.decodeKeys(node, s)
	case node.Kind != yaml.ScalarNode && kind == reflect.String:
		return f.errorf(node.Line, "%s must be one value; put it in quotes if it has a bracket or a colon", s.key)
	}
	text, err := textOf(node, s.tag.Get("is") == "text")
	if s.tag.Get("is") == "path" {
		text = anchor(filepath.Dir(f.path), text)
	}
	if err = cmp.Or(err, set(s.value, text), checkRange(s.value, s.tag)); err != nil {
		return f.errorf(node.Line, "%s %v", cmp.Or(s.key, "the file"), err)
	}
	return nil
}

// decodeList also takes a single item without its dash.
func (f *file) decodeList(node *yaml.Node, s setting) error {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node}
	}
	s.value.Set(reflect.MakeSlice(s.value.Type(), len(items), len(items)))
	for i, item := range items {
		key := fmt.Sprintf("%s[%d]", s.key, i)
		f.keyLines[key] = item.Line
		if err := f.decode(item, setting{key, s.value.Index(i), s.tag}); err != nil {
			return err
		}
	}
	return nil
}

// decodeKeys reads a mapping into a struct's fields, or into a map.
func (f *file) decodeKeys(node *yaml.Node, s setting) error {
	isMap := s.value.Kind() == reflect.Map
	if isMap {
		s.value.Set(reflect.MakeMap(s.value.Type()))
	}
	for pair := range slices.Chunk(node.Content, 2) {
		name, member := pair[0], setting{key: strings.TrimPrefix(s.key+"."+pair[0].Value, ".")}
		if node.Style == yaml.FlowStyle && isEmpty(pair[1]) && pair[1].Value == "" {
			return f.errorf(name.Line, `between { and }, write "key: value", and put a value with a comma in quotes`)
		}
		if first := f.keyLines[member.key]; first != 0 {
			return f.errorf(name.Line, "%s is already set on line %d", member.key, first)
		}
		f.keyLines[member.key] = name.Line
		if isMap {
			member.value = reflect.New(s.value.Type().Elem()).Elem()
		} else if field, ok := fieldOf(s.value.Type(), name.Value); ok {
			member.value, member.tag = s.value.FieldByIndex(field.Index), field.Tag
		} else {
			return f.errorf(name.Line, "unknown key %.60q; %s", name.Value, keyHint(s.value.Type(), name.Value))
		}
		// The library gives the comment after an empty value to its key.
		pair[1].LineComment = cmp.Or(pair[1].LineComment, name.LineComment)
		if err := f.decode(pair[1], member); err != nil {
			return err
		}
		if isMap {
			s.value.SetMapIndex(reflect.ValueOf(name.Value), member.value)
		}
	}
	return nil
}

func fieldOf(parent reflect.Type, key string) (reflect.StructField, bool) {
	for _, field := range reflect.VisibleFields(parent) {
		if field.Tag.Get("yaml") == key && key != "" && key != "-" && !field.Anonymous {
			return field, true
		}
	}
	return reflect.StructField{}, false
}

// keyHint recognises a key that was spelt like its flag.
func keyHint(parent reflect.Type, written string) string {
	spelt := strings.ToLower(strings.ReplaceAll(written, "-", "_"))
	if spelt == "force" || spelt == "dry_run" {
		return "that is only a flag, for one run: --" + strings.ReplaceAll(spelt, "_", "-")
	}
	for _, key := range []string{spelt, spelt + "s", spelt + "es"} {
		if _, ok := fieldOf(parent, key); ok {
			return "did you mean " + key + "?"
		}
	}
	return "config.example.yaml shows every key and where it belongs, and CHANGELOG.md those that are gone"
}

// textOf returns a value as it was typed. Text for people keeps its typographic quotes.
func textOf(node *yaml.Node, forPeople bool) (string, error) {
	switch parts := quoted.FindStringSubmatch(node.Value); {
	case input.Garbled(node.Value):
		return "", input.ErrNotUTF8
	case node.Style == yaml.DoubleQuotedStyle && escaped.MatchString(node.Value):
		return "", errors.New(`has an escape such as \t; put a value with a \ in single quotes, as in 'C:\temp'`)
	case node.Style == yaml.DoubleQuotedStyle, node.Style == yaml.SingleQuotedStyle:
		return node.Value, nil
	case parts == nil, forPeople:
		return strings.TrimSpace(node.Value), nil
	case parts[2] == "":
		return "", errors.New("has a typographic quote at only one end; put the whole value in straight quotes")
	default:
		return parts[1] + parts[2], nil
	}
}

// set parses text as the value's type. Its error completes a sentence that starts with the key.
func set(value reflect.Value, text string) (err error) {
	switch target := value.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		err = target.UnmarshalText([]byte(text))
	case *time.Duration:
		*target, err = phrase.ParseDuration(text)
	case *bool:
		if *target = strings.EqualFold(text, "true"); !*target && !strings.EqualFold(text, "false") {
			return errors.New("must be true or false")
		}
	case *int:
		if *target, err = strconv.Atoi(strings.ReplaceAll(text, "_", "")); err != nil {
			return errors.New("must be a whole number")
		}
	case *float64:
		if *target, err = strconv.ParseFloat(text, 64); err != nil {
			return errors.New("must be a number such as 0.5")
		}
	default:
		if value.Kind() != reflect.String {
			return errors.New(`must hold keys, each written as "key: value"; config.example.yaml shows them`)
		}
		value.SetString(text)
	}
	if err != nil {
		return fmt.Errorf("is wrong: %w", err)
	}
	return nil
}
