package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/rollcall-list/rollcall/internal/cli"
)

func mustParse(t *testing.T, content string) *Config {
	t.Helper()
	c, err := parse("config.yaml", []byte(content))
	if err != nil {
		t.Fatalf("%v\n%s", err, content)
	}
	return c
}

func keysOf(kind reflect.Type) (keys []string) {
	for kind.Kind() == reflect.Pointer || kind.Kind() == reflect.Slice || kind.Kind() == reflect.Map {
		kind = kind.Elem()
	}
	if kind.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range reflect.VisibleFields(kind) {
		if key := field.Tag.Get("yaml"); key != "" && key != "-" && !field.Anonymous {
			keys = append(append(keys, key), keysOf(field.Type)...)
		}
	}
	return keys
}

// The example is only parsed. Running it would contact real masters.
func TestExampleHasEveryKeyAndTellsTheTruth(t *testing.T) {
	data, err := os.ReadFile("../../config.example.yaml")
	if err != nil {
		t.Fatal(err)
	}
	example := string(data)
	mustParse(t, example)
	for _, key := range keysOf(reflect.TypeFor[Config]()) {
		if !regexp.MustCompile(`\b` + key + `:`).MatchString(example) {
			t.Errorf("the example lacks %s", key)
		}
	}
	setting := regexp.MustCompile(`(?m)^# ([a-z_]+:.*|  .*)$`)
	for paragraph := range strings.SplitSeq(example, "\n\n") {
		var lines []string
		for _, match := range setting.FindAllStringSubmatch(paragraph, -1) {
			lines = append(lines, match[1])
		}
		got, want := mustParse(t, strings.Join(lines, "\n")), mustParse(t, "")
		if diff := cmp.Diff(want, got); diff != "" && !strings.Contains(paragraph, "For example:") {
			t.Errorf("this is not the default:\n%s\n%s", paragraph, diff)
		}
	}
}

func TestAsPeopleSaveAndTypeIt(t *testing.T) {
	const clean = "seeds:\n  - a.txt\ngrace: 48h\nservers:\n  - address: 203.0.113.1\n    country: \"NO\"\nsite:\n  title: Список\n"
	want := mustParse(t, clean)
	if want.Grace != 48*time.Hour || want.Seeds[0] != "a.txt" || want.Site.StaleAfter != Default().Site.StaleAfter {
		t.Fatalf("got %+v", want)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
	for name, content := range map[string]string{
		"a byte order mark":     "\uFEFF" + clean,
		"Notepad's UTF-16":      utf16,
		"document markers":      "---\n" + clean + "...\n",
		"one seed with no dash": strings.Replace(clean, "\n  - a.txt", " a.txt", 1),
		"days":                  strings.Replace(clean, "48h", "2d", 1),
		"Norway unquoted":       strings.Replace(clean, `"NO"`, "NO", 1),
		"emptied keys":          clean + "masters:\nfakes:\nblock:\ntargets:\nlists:\nrate:\ntimeout:\n",
	} {
		if diff := cmp.Diff(want, mustParse(t, content)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestErrorsGiveTheLine(t *testing.T) {
	manyLists := "lists:\n"
	for i := range maxLists + 1 {
		manyLists += fmt.Sprintf("  l%d: {}\n", i)
	}
	for content, want := range map[string]string{
		"rate: 1\nhost-rate: 2":                                `:2: unknown key "host-rate"; did you mean host_rate?`,
		"master: a.example":                                    `:1: unknown key "master"; did you mean masters?`,
		"fakes:\n  enabled: true\n  ports: 3":                  `:3: unknown key "ports"`,
		"targets:\n  - url: a\n    bucket: b":                  `:3: unknown key "bucket"`,
		"rate: 1\nrate: 2":                                     ":2: rate is already set on line 1",
		"\nrate: fast":                                         ":2: rate must be a whole number",
		"\nattempts: 2.5":                                      ":2: attempts must be a whole number",
		"\nsteam: yes":                                         ":2: steam must be true or false",
		"\n\ntimeout: 5":                                       `:3: timeout is wrong: "5" is no duration`,
		"force: true":                                          `unknown key "force"; that is only a flag, for one run: --force`,
		"dry_run: true":                                        `unknown key "dry_run"; that is only a flag, for one run: --dry-run`,
		"fakes: {namesakes: 5}":                                `CHANGELOG.md those that are gone`,
		"rate: 1\nattempts: 0":                                 ":2: attempts must be from 1 to 100",
		"\nguard_ratio: 50":                                    ":2: guard_ratio must be from 0 to 1",
		"\nguard_ratio: NaN":                                   ":2: guard_ratio must be from 0 to 1",
		"fakes:\n  mirror_lag: 1h":                             ":2: fakes.mirror_lag must be from 0s to 10m",
		"masters:\n  - a.example:1\n  - a.example:port":        ":3: masters[1] is wrong",
		"block:\n  - name: a\n  - reason: b":                   ":3: block[1] needs exactly one",
		"block:\n  - reason: a\n    address: 10.0.0.0/33":      ":3: block[0].address is wrong",
		"servers:\n  - address: a.b\n    country: Romania":     ":3: servers[0].country must be a two-letter",
		"servers:\n  - address: a.b\n    game_mode: Gun Game":  ":3: servers[0].game_mode must be",
		"lists:\n  a: {}\n  ../b:\n    limit: 1":               "lists.../b needs a name",
		"lists:\n  eu: {}\n  EU: {}":                           ":2: lists.eu differs from another list only in case",
		"site:\n  public_url: https://a.example/?key=hidden":   ":2: site.public_url must be",
		"seeds: [\"https://a.example/?key=hidden\"\nrate: 1":   "config.yaml:",
		"seeds:\n\t- a.txt":                                    ":2: this line is indented with a tab",
		"rate: 1\nsteam:\u00a0true":                            ":2: this line has a no-break space",
		"block:\n  - name: *boost*":                            ":2: put the value in single quotes",
		"seeds: !a b":                                          ":1: put a value",
		"masters:\n" + strings.Repeat("- a.b\n", maxSources+1): "at most 100 masters",
		"master_filter: " + strings.Repeat("a", 513):           ":1: master_filter must be at most 512",
		"lists:\n  " + strings.Repeat("a", 65) + ": {}":        "a name of at most 64",
		"targets: [{url: a, cache_control: " + strings.Repeat("a", 201) + "}]": "at most 200 ASCII",
		manyLists:               "at most 100 lists",
		"rate: 1\n---\nrate: 2": ":3: a second YAML document",
		"seeds: " + strings.Repeat("[", maxBytes/2):        "max depth",
		"seeds:\n" + strings.Repeat("- a\n", maxSources+1): "at most 100 sources",
	} {
		_, err := parse("config.yaml", []byte(content))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hidden") || cli.Status(err) != cli.StatusUsage {
			t.Errorf("%.60q: got %v, want %q", content, err, want)
		}
	}
}

// numberSettings returns, for each number and duration under kind, a file that sets it to a value of the given sign and absurd size.
func numberSettings(kind reflect.Type, sign string) (files []string) {
	nest := func(format string, inner []string) {
		for _, file := range inner {
			files = append(files, fmt.Sprintf(format, file))
		}
	}
	switch {
	case kind == reflect.TypeFor[time.Duration]():
		return []string{sign + "900000h"}
	case kind.Kind() == reflect.Int, kind.Kind() == reflect.Float64:
		return []string{sign + "2000000000"}
	case kind.Kind() == reflect.Slice:
		nest("[%s]", numberSettings(kind.Elem(), sign))
	case kind.Kind() == reflect.Map:
		nest("{a: %s}", numberSettings(kind.Elem(), sign))
	case kind.Kind() == reflect.Struct:
		required := ""
		if kind == reflect.TypeFor[Target]() {
			required = "url: a, "
		}
		for _, field := range reflect.VisibleFields(kind) {
			if !field.Anonymous {
				nest("{"+required+field.Tag.Get("yaml")+": %s}", numberSettings(field.Type, sign))
			}
		}
	}
	return files
}

func TestEveryNumberHasARange(t *testing.T) {
	files := slices.Concat(numberSettings(reflect.TypeFor[Config](), ""), numberSettings(reflect.TypeFor[Config](), "-"))
	if !slices.Contains(files, "{targets: [{url: a, verify_wait: 900000h}]}") {
		t.Fatalf("the nested keys were not found: %q", files)
	}
	for _, file := range files {
		if _, err := parse("config.yaml", []byte(file)); err == nil || !strings.Contains(err.Error(), " must be from ") {
			t.Errorf("%s: got %v", file, err)
		}
	}
}

func TestLoad(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(t.TempDir())
	if c, err := Load(""); err != nil || !cmp.Equal(c, Default()) {
		t.Errorf("without a file: %+v, %v", c, err)
	}
	path := filepath.Join(dir, "c.yaml")
	if _, err := Load(path); cli.Status(err) != cli.StatusUsage {
		t.Errorf("a named file that is missing: %v", err)
	}

	_ = os.WriteFile(path, []byte("seeds: [a.txt, '-', 'http://a.example/b']\ntargets: [site, 'pages:origin']"), 0o600)
	c, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	got := append([]string{c.Out, c.Targets[0].URL, c.Targets[1].URL}, c.Seeds...)
	if diff := cmp.Diff([]string{"out", filepath.Join(dir, "site"), "pages:origin", filepath.Join(dir, "a.txt"), "-", "http://a.example/b"}, got); diff != "" {
		t.Error(diff)
	}

	_ = os.WriteFile(path, []byte(strings.Repeat("#", maxBytes+1)), 0o600)
	if _, err := Load(path); err == nil || !strings.Contains(err.Error(), "limit of 1 MiB") {
		t.Errorf("a large file: %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("seeds: a\nlists:\n  a: {modes: Zombie}\ntargets: [a, {url: b}]\ngrace: 1d\nblock: [{address: 10.0.0.0/8}]")
	f.Add("a: &a [1]\nseeds: *a\ntimeout: !!str 1s")
	f.Fuzz(func(t *testing.T, content string) {
		if c, err := parse("config.yaml", []byte(content)); err == nil && c.CheckFlags() != nil {
			t.Errorf("accepted, but %v", c.CheckFlags())
		}
	})
}

func TestPublicURL(t *testing.T) {
	const one = "targets: [{url: a, public_url: 'https://a.example/cs/servers.txt'}"
	for content, want := range map[string]string{
		one + "]":    "https://a.example/cs/",
		one + ", b]": "",
		one + ", b]\nsite: {public_url: 'https://b.example/index.html'}": "https://b.example/",
	} {
		if got := mustParse(t, content).PublicURL(); got != want {
			t.Errorf("%s: got %q, want %q", content, got, want)
		}
	}
}
