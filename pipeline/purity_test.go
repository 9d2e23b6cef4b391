package pipeline

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Replaying depends on this: nothing that the deciding packages reach within the project may touch the world.
func TestDecidingUsesNoNetworkDiskClockOrGoroutine(t *testing.T) {
	const module = "github.com/rollcall-list/rollcall/"
	var (
		pure = []string{
			"bufio", "bytes", "cmp", "compress/gzip", "crypto/sha256", "embed", "encoding/binary", "encoding/hex", "errors", "fmt",
			"hash/fnv", "io", "io/fs", "iter", "maps", "math", "math/bits", "net/netip", "net/url", "regexp", "slices", "sort", "strconv", "strings", "time",
			"unicode", "unicode/utf8", "unicode/utf16", "unsafe", "golang.org/x/net/idna", "github.com/go-json-experiment/json", "github.com/go-json-experiment/json/jsontext",
		}
		clock    = []string{"Now", "Since", "Until", "Sleep", "After", "AfterFunc", "Tick", "NewTimer", "NewTicker", "Local"}
		packages = []string{"pipeline/internal/gate", "pipeline/internal/judge", "pipeline/internal/listing"}
	)
	for i := 0; i < len(packages); i++ {
		paths, _ := filepath.Glob(filepath.Join("..", packages[i], "*.go"))
		paths = slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") })
		if len(paths) == 0 {
			t.Fatalf("%s has no files", packages[i])
		}
		for _, path := range paths {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			ast.Inspect(file, func(node ast.Node) bool {
				switch node := node.(type) {
				case *ast.ImportSpec:
					imported, _ := strconv.Unquote(node.Path.Value)
					if ours, ok := strings.CutPrefix(imported, module); ok && !slices.Contains(packages, ours) {
						packages = append(packages, ours)
					} else if !ok && !slices.Contains(pure, imported) {
						t.Errorf("%s imports %s", path, imported)
					}
				case *ast.GoStmt:
					t.Errorf("%s starts a goroutine", path)
				case *ast.SelectorExpr:
					if name, ok := node.X.(*ast.Ident); ok && name.Name == "time" && slices.Contains(clock, node.Sel.Name) {
						t.Errorf("%s uses time.%s", path, node.Sel.Name)
					}
				}
				return true
			})
		}
	}
}
