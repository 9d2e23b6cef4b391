package outdir

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryNameOfAListLeadsToItsSnapshot(t *testing.T) {
	dir := t.TempDir()
	const content = `{"version":1,"generated_at":"2026-12-25T10:00:00Z","sequence":7,"servers":[]}`
	names := []string{TextName, JSONName, StatusName, PageName, "lists/ru.txt", "lists/ru.json", XashName}
	for _, name := range append(names, "snapshot.json", "backup.json") {
		data := "a list"
		if name == "snapshot.json" || name == "backup.json" {
			data = content
		}
		if err := WriteFile(filepath.Join(dir, "cs", name), []byte(data)); err != nil {
			t.Fatal(err)
		}
	}
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()

	page := server.URL + "/cs"
	locations := []string{filepath.Join(dir, "cs"), page, page + "/#status", page + "/?list=ru"}
	for _, name := range append(names, "snapshot.json", "backup.json") {
		locations = append(locations, filepath.Join(dir, "cs", name), server.URL+"/cs/"+name)
	}
	for _, location := range locations {
		if s, public, err := Locate(t.Context(), location, true); err != nil || s.Sequence != 7 || public {
			t.Errorf("%s: %+v, public %t, %v", location, s, public, err)
		}
	}
	for location, want := range map[string]string{
		server.URL + "/other/servers.txt?key=s3cret": "404",
		filepath.Join(dir, "s3cret"):                 "no such file",
	} {
		_, _, err := Locate(t.Context(), location, true)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %v, want %q", location, err, want)
		}
	}
}
