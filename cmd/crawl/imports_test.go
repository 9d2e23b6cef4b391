package main

import (
	"os/exec"
	"strings"
	"testing"
)

func TestImportsPointOneWay(t *testing.T) {
	const module = "github.com/rollcall-list/rollcall/"
	for importer, forbidden := range map[string][]string{
		"cmd/crawl":   {"aws-sdk-go", "internal/target", "internal/fleet"},
		"cmd/publish": {module + "a2s", module + "pipeline", "internal/fleet"},
		"pipeline":    {"internal/source", "internal/config", "internal/site", "internal/target", "net/http"},
		"snapshot":    {module + "internal"},
	} {
		imports, err := exec.Command("go", "list", "-deps", module+importer).Output()
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range forbidden {
			if strings.Contains(string(imports), name) {
				t.Errorf("%s links %s", importer, name)
			}
		}
	}
}
