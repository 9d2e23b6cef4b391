package main

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/testkit"
)

// Every private place holds this, in some letter case, with a word after it that says which place it is.
const marker = "s3cret"

func privateServers(t *testing.T) (servers []*fleet.Server) {
	for i := range 8 {
		servers = append(servers, &fleet.Server{
			Address: fleet.IP(1, 0, 1+i),
			Players: []fleet.Player{{Name: "s3cret-nickname"}},
			Rules: [][2]string{
				{"sv_password", "s3cret-cvar"}, {"Discord_Token", "s3cret-token"}, {"stats_apikey", "s3cret-key"},
				{"sv_gravity", "public-value"},
			},
		})
	}
	servers[7].Rules = append(servers[7].Rules, [2]string{"boost_key", "s3cret-blocked-cvar"})
	testkit.StartFleet(t, 1, servers...)
	return servers
}

// privateWeb serves lists, and failures whose bodies hold the marker, by the last part of the path.
func privateWeb(t *testing.T, servers []*fleet.Server) (url func(name string) string) {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path.Base(r.URL.Path) {
		case "seeds":
			fmt.Fprintf(w, "%s s3cret-remote-label\ns3cret-remote-line 1.2.3\n", servers[0].Address)
		case "blocks":
			fmt.Fprintf(w, "%s cheats # s3cret-remote-comment\ns3cret-remote-line 1.2.3\n", servers[6].Address)
		case "json", "snapshot.json":
			fmt.Fprint(w, `{"version": 1, "s3cret-member": 1, "generated_at": "s3cret-body"`)
		case "page":
			fmt.Fprint(w, "<html><body>s3cret-page</body></html>")
		case "moved":
			http.Redirect(w, r, "/s3cret-redirect/moved", http.StatusFound)
		default:
			http.Error(w, "s3cret-error-body "+r.Header.Get("X-Webapi-Key"), http.StatusForbidden)
		}
	}))
	t.Cleanup(web.Close)
	return func(name string) string {
		host := strings.TrimPrefix(web.URL, "http://")
		return "http://s3cret-user:s3cret-password@" + host + "/s3cret-path/" + name + "?s3cret=query#s3cret-fragment"
	}
}

func TestNothingPrivateIsPublished(t *testing.T) {
	t.Parallel()
	var (
		programs = testkit.Programs(t)
		servers  = privateServers(t)
		url      = privateWeb(t, servers)
		dir      = filepath.Join(t.TempDir(), "s3cret-directory")
	)
	for name, content := range map[string]string{
		"seeds.txt": fmt.Sprintf("# s3cret-comment\n%s s3cret-label // s3cret-comment\nconnect %s; password s3cret-game\ns3cret-line 1.2.3\n",
			servers[1].Address, servers[2].Address),
		"seeds.csv": fmt.Sprintf("address,owner\n%s,s3cret-column\n%s,x\n%s,x\n%s,x\n",
			servers[3].Address, servers[4].Address, servers[6].Address, servers[7].Address),
		"blocks.txt": fmt.Sprintf("; s3cret-comment\n%s redirects # s3cret-comment\ns3cret-line 1.2.3\n", servers[3].Address),
		"blocks.csv": fmt.Sprintf("address,reason,reporter\n%s,floods,s3cret@example.org\n", servers[4].Address),
		"rules.json": `{"rules": [{"game_mode": "No Spaces", "keywords": ["x"]}]}`,
		"config.yaml": fmt.Sprintf(`# s3cret-comment
seeds: [seeds.txt, seeds.csv, %q, %q, %q, %q, %q]
witnesses: [%[2]q, %[3]q, %[4]q, missing.json]
block: [{list: blocks.txt}, {list: blocks.csv}, {list: %[6]q}, {list: %[2]q}, {list: %[3]q}, {list: %[4]q}, {cvar: "boost_key=*cvar"}]
geo: %[4]q
cache_dir: cache
extra_rules: rules.json
steam: true
allow_private: true
out: out
targets: public
`, url("seeds"), url("json"), url("page"), url("refused"), url("moved"), url("blocks")),
	} {
		testkit.WriteFile(t, filepath.Join(dir, name), []byte(content))
	}

	public := map[string][]byte{}
	recording := filepath.Join(dir, "crawl.rec")
	for _, args := range [][]string{
		{"crawl", "--ask-all", "--record", recording}, {"crawl", "--ask-all", "--record", recording},
		{"crawl", "--replay", recording}, {"crawl", "report"}, {"crawl", "report", "--format", "prometheus"},
	} {
		cmd := exec.Command(filepath.Join(programs, args[0]), append(args[1:], "--config", filepath.Join(dir, "config.yaml"))...)
		cmd.Env = append(os.Environ(), "STEAM_API_KEY=s3cret-steam", "AWS_SECRET_ACCESS_KEY=s3cret-aws", "STEAM_API_URL="+url("steam"))
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%q: %v\n%s", args, err, output)
		}
		public["the log"] = append(public["the log"], output...)
	}
	public["the recording"] = testkit.ReadFile(t, recording)
	err := filepath.WalkDir(filepath.Join(dir, "out"), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			public[entry.Name()] = testkit.ReadFile(t, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}

	for name, content := range public {
		if unpacker, err := gzip.NewReader(bytes.NewReader(content)); err == nil {
			content, _ = io.ReadAll(unpacker)
		}
		// A recording's attachment is in base64.
		if _, rest, ok := bytes.Cut(content, []byte(`"attachment":"`)); ok {
			attached, _ := base64.StdEncoding.DecodeString(string(rest[:bytes.IndexByte(rest, '"')]))
			content = append(content, attached...)
		}
		public[name] = content
		for line := range strings.Lines(strings.ToLower(string(content))) {
			if at := strings.Index(line, marker); at >= 0 {
				t.Errorf("%s has %.120q", name, line[max(at-60, 0):])
			}
		}
	}
	// What is meant to be public is there, so the places that hold the marker were really read.
	for name, wanted := range map[string][]string{
		"snapshot.json": {"redirects", "floods", "cheats", "boost_key"},
		"the recording": {"public-value", "sv_password", "cheats"},
		"the log":       {"403 Forbidden", "redirects more than", "counts for nothing", "rules.json"},
	} {
		for _, want := range wanted {
			if !bytes.Contains(public[name], []byte(want)) {
				t.Errorf("%s lacks %q", name, want)
			}
		}
	}
}

func TestAFirstCrawlOverwritesNobodysFiles(t *testing.T) {
	l := newLife(t)
	kept := l.machine(1).lines()[0] + " # kept by hand"
	l.write("out/servers.txt", kept)
	crawl := exec.Command(filepath.Join(l.programs, "crawl"), "--seeds=out/servers.txt", "--allow-private", "--geo=")
	crawl.Dir = l.dir
	said, _ := crawl.CombinedOutput()
	if got := testkit.ReadFile(t, l.path("out/servers.txt")); string(got) != kept+"\n" || crawl.ProcessState.ExitCode() != 3 {
		t.Fatalf("servers.txt is now %q:\n%s", got, said)
	}
	l.write("seeds.txt", kept)
	l.run(0, "--force")
	// Starting over, or a kill before the snapshot is written, leaves files that are ours.
	for _, name := range []string{"snapshot.json", "status.json"} {
		if err := os.Remove(l.path("out/" + name)); err != nil {
			t.Fatal(err)
		}
	}
	l.exec("crawl", "--allow-private", "--info-only", "--geo=")
}

func TestASecondTargetKeepsThePlayersFile(t *testing.T) {
	l := newLife(t)
	l.write("seeds.txt", l.machine(1).lines()...)
	l.write("config.yaml", "seeds: seeds.txt", "targets: [copy, {url: web, public_url: '"+l.web+"'}]")
	l.exec("crawl", "--allow-private", "--info-only", "--geo=")
	if vdf := testkit.ReadFile(t, l.path("out/MasterServer.vdf")); !bytes.Contains(vdf, []byte(l.web+"/servers.txt")) {
		t.Errorf("it has another URL:\n%s", vdf)
	}
}
