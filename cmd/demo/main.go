// Demo runs the real crawl and publish against simulated servers on loopback, and serves the result.
package main

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/rollcall-list/rollcall/geo"
	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/crawl"
	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/geotest"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/publish"
	"github.com/rollcall-list/rollcall/internal/render/site"
)

const description = `Crawl about a thousand simulated servers on this machine, publish the list and serve it.
Nothing leaves the machine.

Examples:

	demo
	demo --exit --dir /tmp/rollcall-demo`

type flags struct {
	Exit    bool             `help:"Exit after publishing, instead of serving."`
	Port    uint16           `help:"The port to serve on, on 127.0.0.1. Default: a free one." placeholder:"N"`
	Dir     string           `help:"Keep the files in this directory. Default: a temporary one." placeholder:"DIR"`
	Version kong.VersionFlag `help:"Print the version."`
}

func main() { os.Exit(cli.Main("demo", run)) }

func run(ctx context.Context, console cli.Console) error {
	var f flags
	_, err := console.Parse(&f, description, os.Args[1:])
	if err != nil {
		return err
	}
	if f.Dir == "" {
		if f.Dir, err = os.MkdirTemp("", "rollcall-demo-"); err != nil {
			return err
		}
		defer os.RemoveAll(f.Dir)
	}
	public := filepath.Join(f.Dir, "public")
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", f.Port))
	if err != nil {
		return fmt.Errorf("%w; choose another --port", err)
	}
	server := &http.Server{Handler: http.FileServer(http.Dir(public)), ReadHeaderTimeout: 10 * time.Second}
	defer server.Close()
	go func() { _ = server.Serve(listener) }()
	url := "http://" + listener.Addr().String() + "/"

	cfg := demoConfig(f.Dir, config.Target{URL: public, PublicURL: url})
	story := newStory(200)
	fitToLoopback(story.kinds, cfg, console)
	servers, err := fleet.Start(1, fleet.Servers(story.kinds)...)
	if err != nil {
		return fmt.Errorf("cannot start the simulated servers: %w", err)
	}
	defer servers.Close()
	cfg.Servers = []config.Server{{Address: story.top.Address.String(), Top: true}}
	countries, err := writeInputs(cfg, servers)
	if err != nil {
		return err
	}

	console.Printf("All %d servers here are simulated, on this machine. You can list them, but not join them.",
		len(servers.Servers))
	console.Printf("First come %d days of crawls on a simulated clock, to give the list a history.",
		historyHours/24)
	if err := story.play(ctx, cfg, countries); err != nil {
		return err
	}
	console.Printf("\n$ crawl")
	if err := crawl.Run(ctx, cfg, crawl.Job{}, console); err != nil {
		return err
	}
	console.Printf("\n$ publish")
	if err := publish.Run(ctx, cfg, console); err != nil {
		return err
	}
	if err := show(console, cfg, story.kinds); err != nil {
		return err
	}
	console.Printf("\nThe page:  %s\nThe list:  %[1]s%s\nAs JSON:   %[1]s%[3]s", url, outdir.TextName, outdir.JSONName)
	console.Printf("With tags: %s?find=%s", url, story.tagged.Address)
	vdf := strings.ReplaceAll(site.MasterServerVDF(url+outdir.TextName), "\t", "    ")
	console.Printf("\nFor NextClient, platform/config/MasterServer.vdf:\n\n%s", vdf)
	if !f.Exit {
		console.Printf("Serving until Ctrl-C.")
		<-ctx.Done()
	}
	return nil
}

func demoConfig(dir string, target config.Target) *config.Config {
	cfg := config.Default()
	cfg.Out, cfg.Geo = filepath.Join(dir, "out"), filepath.Join(dir, "countries.mmdb")
	cfg.Seeds, cfg.Targets = []string{filepath.Join(dir, "seeds.txt")}, []config.Target{target}
	cfg.AllowPrivate, cfg.OnlySeeds, cfg.Timeout = true, true, 400*time.Millisecond
	cfg.Lists = map[string]config.List{"zombie": {Modes: []string{"Zombie"}}, "busy": {MinPlayers: 10}}
	cfg.Site.Title, cfg.Site.Contact = "Rollcall demo: simulated servers", "operator@example.org"
	cfg.Site.Repository, cfg.Site.SignUp = "https://git.example.org/rollcall-demo", "https://forms.example.org/sign-up"
	cfg.Site.Message = "These servers are simulated. You can look them up, but not join them."
	return cfg
}

func fitToLoopback(kinds []fleet.Kind, cfg *config.Config, console cli.Console) {
	if !fleet.HasWideLoopback() {
		console.Notef("this system has only one loopback address, so there is one country, " +
			"and farms cannot be told from honest hosts")
		for _, s := range fleet.Servers(kinds) {
			s.Address = netip.AddrPort{}
		}
		cfg.HostRate, cfg.Fakes.FarmPorts, cfg.Fakes.CrowdedPorts = 0, 65536, 65536
	}
}

func writeInputs(cfg *config.Config, servers *fleet.Fleet) (*geo.DB, error) {
	countries := map[netip.Prefix]string{}
	for region, country := range strings.Fields("US RU RO PL DE TR UA BR AR FR KZ RS US") {
		countries[netip.PrefixFrom(fleet.IP(region, 0, 0).Addr(), 16)] = country
	}
	database, err := geotest.Database(countries)
	if err != nil {
		return nil, err
	}
	err = cmp.Or(outdir.WriteFile(cfg.Geo, database), outdir.WriteFile(cfg.Seeds[0], servers.Seeds()))
	if err != nil {
		return nil, err
	}
	return geo.Open(database)
}
