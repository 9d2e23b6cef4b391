//go:build unix

package main

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/dev/testkit"
	"github.com/rollcall-list/rollcall/internal/web"
)

// startNginx serves a directory with docs/nginx.conf, in which only the port and the root are replaced.
func startNginx(t *testing.T, program, root string) (url string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address, dir := listener.Addr().String(), t.TempDir()
	listener.Close()

	shipped := string(testkit.ReadFile(t, filepath.Join(testkit.Root(t), "docs", "nginx.conf")))
	if strings.Count(shipped, "listen") != 1 || !strings.Contains(shipped, "listen 80;") {
		t.Fatal("nginx would listen beyond loopback")
	}
	site := strings.NewReplacer("listen 80;", "listen "+address+";", "/var/www/rollcall", root).Replace(shipped)
	main := "daemon off; master_process off; pid nginx.pid; events {}\nhttp { access_log off;\n"
	for _, module := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		main += fmt.Sprintf("%s_temp_path %[1]s;\n", module)
	}
	testkit.WriteFile(t, filepath.Join(dir, "rollcall.conf"), []byte(site))
	testkit.WriteFile(t, filepath.Join(dir, "nginx.conf"), []byte(main+"include rollcall.conf; }"))

	cmd := exec.CommandContext(t.Context(), program, "-e", "stderr", "-p", dir, "-c", "nginx.conf")
	cmd.Stderr = t.Output()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			conn.Close()
			return "http://" + address
		}
	}
	t.Fatal("nginx did not start")
	return ""
}

func TestNginxGivesEachClientItsLayoutAtOneURL(t *testing.T) {
	program := testkit.Tool(t, "nginx", "/usr/sbin/nginx")
	j := newJob(t, testkit.Programs(t), 6, "")
	url := startNginx(t, program, j.path("public"))
	j.run("crawl")
	said := j.run("publish", "--target", "public", "--public-url", url) +
		j.run("publish", "verify", "--target", "public", "--public-url", url, "--strict") +
		j.run("publish", "verify", url+"/servers.txt", "--max-age", "1h", "--wait", "1s") +
		j.run("publish", "verify", url+"/lists/all.txt", "--max-age", "1h")
	if strings.Contains(said, "warning") || strings.Count(said, "2.5.3:  6 servers") != 2 ||
		strings.Count(said, "6 with a mode") != 2 {
		t.Errorf("both clients should get their best at both URLs:\n%s", said)
	}

	packed, _ := filepath.Glob(j.path("public/page/*.gz"))
	if len(packed) == 0 {
		t.Fatal("the page has no packed file")
	}
	const text, json = "text/plain; charset=utf-8", "application/json"
	data := "page/" + filepath.Base(packed[0])
	for _, c := range []struct {
		path                     string
		query                    web.Query
		file                     string
		kind, encoding, cacheFor string
	}{
		{"servers.txt", web.ReleasedQuery, "servers.txt", text, "gzip", "private"},
		{"servers.txt", web.NewerQuery, "servers.json", json, "gzip", "private"},
		{"servers.txt", web.NoQuery, "servers.txt", text, "gzip", "private"},
		{"servers.txt", "some later client's request", "servers.txt", text, "gzip", "private"},
		{"lists/all.txt", web.NewerQuery, "lists/all.json", json, "gzip", "private"},
		{"servers.json", web.NoQuery, "servers.json", json, "gzip", "public"},
		{"details.json", web.NoQuery, "details.json", json, "gzip", "public"},
		{"", web.NoQuery, "index.html", "text/html; charset=utf-8", "gzip", "public"},
		{data, web.NoQuery, data, "application/gzip", "", "public"},
	} {
		got, err := web.FetchAsClient(t.Context(), url+"/"+c.path, c.query)
		if err != nil {
			t.Fatal(c.path, err)
		}
		if !bytes.Equal(got.Body, testkit.ReadFile(t, j.path("public/"+c.file))) {
			t.Errorf("%s, asked with %q, is not %s", c.path, c.query, c.file)
		}
		if got.Header.Get("Content-Type") != c.kind || got.Header.Get("Content-Encoding") != c.encoding ||
			got.Header.Get("Cache-Control") != c.cacheFor+", max-age=60" || got.Header.Get("Access-Control-Allow-Origin") != "*" {
			t.Errorf("%s, asked with %q, has %v", c.path, c.query, got.Header)
		}
	}

	testkit.WriteFile(t, j.path("public/.rollcall-staged-1/0"), nil)
	got, err := web.FetchAsClient(t.Context(), url+"/.rollcall-staged-1/0", web.NoQuery)
	if got == nil || got.Status != http.StatusNotFound {
		t.Errorf("a staged file gives %v, want 404", err)
	}
}
