package docs_test

import (
	"bytes"
	"encoding"
	"maps"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/internal/render"
	"github.com/rollcall-list/rollcall/snapshot"
)

// published returns the Go type of each file that has a schema, by the file's name without ".json".
func published() map[string]reflect.Type {
	return map[string]reflect.Type{
		"status":   reflect.TypeFor[snapshot.Status](),
		"details":  reflect.TypeFor[render.Details](),
		"snapshot": reflect.TypeFor[snapshot.Snapshot](),
	}
}

func schemaOf(t *testing.T, name string) *jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(name + ".schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func validate(t *testing.T, schema *jsonschema.Schema, file []byte) error {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	return schema.Validate(value)
}

// The crawls have honest servers, a fake, a server that falls silent, a block, and sources that fail.
func TestSchemasHoldForRealOutput(t *testing.T) {
	crawl, dir := filepath.Join(testkit.Programs(t), "crawl"), t.TempDir()
	dead := httptest.NewServer(http.NotFoundHandler())
	defer dead.Close()
	inventor := fleet.NewInventor(1, time.Now())
	servers := []*fleet.Server{inventor.Server(5), inventor.Server(0), inventor.Server(9), inventor.Server(200)}
	settings := strings.ReplaceAll(`{seeds: [seeds.txt, "DEAD/list"], witnesses: "DEAD/", lists: {all: {}},
  block: [{list: "DEAD/blocks"}, {address: 127.0.9.9}], allow_private: true, timeout: 300ms}`, "DEAD", dead.URL)
	seeds := append(testkit.StartFleet(t, 1, servers...).Seeds(), "\n127.0.9.9\n"...)
	testkit.WriteFile(t, filepath.Join(dir, "config.yaml"), []byte(settings))
	testkit.WriteFile(t, filepath.Join(dir, "seeds.txt"), seeds)

	for range 2 {
		cmd := exec.Command(crawl)
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		for name := range published() {
			schema, file := schemaOf(t, name), testkit.ReadFile(t, filepath.Join(dir, "out", name+".json"))
			if err := validate(t, schema, file); err != nil {
				t.Error(err)
			}
			spoilt := bytes.Replace(file, []byte(`"generated_at":"`), []byte(`"generated_at":"x`), 1)
			if validate(t, schema, spoilt) == nil {
				t.Errorf("the schema of %s takes anything for a time", name)
			}
		}
		servers[0].Down.Store(true)
	}
}

func TestSchemaHoldsForTheSnapshotsOfEarlierReleases(t *testing.T) {
	paths, _ := filepath.Glob("../snapshot/testdata/*.json")
	if len(paths) == 0 {
		t.Fatal("there is no such snapshot")
	}
	for _, path := range paths {
		if err := validate(t, schemaOf(t, "snapshot"), testkit.ReadFile(t, path)); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

// Real output shows only the members that one crawl happens to have.
func TestSchemasDescribeEveryMember(t *testing.T) {
	for name, goType := range published() {
		compareMembers(t, name, schemaOf(t, name), goType)
	}
}

func compareMembers(t *testing.T, path string, schema *jsonschema.Schema, goType reflect.Type) {
	if schema.Ref != nil {
		schema = schema.Ref
	}
	switch kind := goType.Kind(); {
	case goType.Implements(reflect.TypeFor[encoding.TextMarshaler]()), goType == reflect.TypeFor[[]byte]():
	case kind == reflect.Pointer:
		compareMembers(t, path, schema, goType.Elem())
	case kind == reflect.Slice && schema.Items2020 != nil:
		compareMembers(t, path+"[]", schema.Items2020, goType.Elem())
	case kind == reflect.Slice:
		t.Errorf("%s is a list", path)
	case kind == reflect.Struct:
		undone := maps.Clone(schema.Properties)
		for _, field := range reflect.VisibleFields(goType) {
			name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name == "" || name == "-" {
				continue
			}
			if member := undone[name]; member == nil {
				t.Errorf("the schema lacks %s.%s", path, name)
			} else {
				compareMembers(t, path+"."+name, member, field.Type)
			}
			if strings.Contains(options, "omitempty") && slices.Contains(schema.Required, name) {
				t.Errorf("the schema requires %s.%s, which may be left out", path, name)
			}
			delete(undone, name)
		}
		for name := range undone {
			t.Errorf("the schema has %s.%s, which is never written", path, name)
		}
	}
}
