package main

import (
	"strings"
	"testing"

	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

func TestImportsPointOneWay(t *testing.T) {
	t.Parallel()
	const module = "github.com/rollcall-list/rollcall/"
	for importer, forbidden := range map[string][]string{
		"cmd/crawl":   {"aws-sdk-go", "internal/publish/target", "internal/dev/fleet"},
		"cmd/publish": {module + "a2s", module + "pipeline", "internal/dev/fleet"},
		"pipeline":    {"internal/source", "internal/config", "internal/render/site", "internal/publish/target", "net/http"},
		"snapshot":    {module + "internal"},
	} {
		imports := testkit.Go(t, "list", "-deps", module+importer)
		for _, name := range forbidden {
			if strings.Contains(imports, name) {
				t.Errorf("%s links %s", importer, name)
			}
		}
	}
}
