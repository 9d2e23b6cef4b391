package main

import (
	"strings"
	"testing"

	"github.com/rollcall-list/rollcall/internal/testkit"
)

func TestImportsPointOneWay(t *testing.T) {
	const module = "github.com/rollcall-list/rollcall/"
	for importer, forbidden := range map[string][]string{
		"cmd/crawl":   {"aws-sdk-go", "internal/target", "internal/fleet"},
		"cmd/publish": {module + "a2s", module + "pipeline", "internal/fleet"},
		"pipeline":    {"internal/source", "internal/config", "internal/site", "internal/target", "net/http"},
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
