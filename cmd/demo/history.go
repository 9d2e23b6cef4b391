package main

import (
	"context"
	"math"
	"net/netip"
	"path/filepath"
	"time"

	"github.com/rollcall-list/rollcall/geo"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/dev/fleet"
	"github.com/rollcall-list/rollcall/internal/dev/simnet"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/pipeline"
)

// historyHours is how long the simulated crawls go back. The last day has one each hour, and the others one in four.
const historyHours = 4 * 24

// A story is what happens to the simulated world in the days before the demo, so that the page has something to plot
// and changes to show.
type story struct {
	kinds       []fleet.Kind
	tagged, top *fleet.Server
	// events holds what happens, by the hours that are left until the real crawl.
	events map[int]func()
}

func newStory(ordinary int) *story {
	kinds := fleet.World(1, ordinary, time.Now().Add(-historyHours*time.Hour))
	all := kinds[0].Servers
	for _, s := range all {
		fillInTheEvening(s)
	}
	sold, closed, justClosed, late := all[:2], all[2:5], all[5:7], all[7:13]
	tagged, optedOut, top, rest := all[13:14], all[14:15], all[15:16], all[16:]
	kinds[0].Servers, tagged[0].Tags, optedOut[0].Tags = rest, "mode:zombie,country:ro", "unlisted"
	setDown := func(servers []*fleet.Server, down bool) func() {
		return func() {
			for _, s := range servers {
				s.Down.Store(down)
			}
		}
	}
	return &story{
		tagged: tagged[0], top: top[0],
		kinds: append(kinds,
			fleet.Kind{Name: "a server that sets its mode and country by sv_tags", Fate: fleet.Honest, Servers: tagged},
			fleet.Kind{Name: "a server that the operator has put at the top", Fate: fleet.Honest, Servers: top},
			fleet.Kind{Name: "a server whose sv_tags say unlisted", Fate: fleet.Absent, Servers: optedOut},
			fleet.Kind{Name: "servers that opened today", Fate: fleet.Honest, Servers: late},
			fleet.Kind{Name: "servers that have just fallen silent", Fate: fleet.Odd, Servers: justClosed},
			fleet.Kind{Name: "long-listed servers that began to redirect", Fate: fleet.Fake, Servers: sold},
			fleet.Kind{Name: "servers that closed three days ago", Fate: fleet.Absent, Servers: closed},
		),
		events: map[int]func(){
			historyHours: setDown(late, true),
			// A part of the list is out for half a day.
			60: setDown(rest[:len(rest)/4], true),
			48: setDown(rest[:len(rest)/4], false),
			80: setDown(closed, true),
			4:  setDown(late, false),
			0: func() {
				setDown(justClosed, true)()
				for _, s := range sold {
					s.Join = fleet.JoinRedirect
				}
			},
		},
	}
}

// fillInTheEvening has a server's players follow the day of its region.
func fillInTheEvening(s *fleet.Server) {
	peak, evening := s.Players, 17+int(s.Address.Addr().As4()[1])%4
	s.Act = func(now time.Time) {
		share := 0.6 + 0.4*math.Cos(2*math.Pi*float64(now.UTC().Hour()-evening)/24)
		people := int(math.Round(share * float64(len(peak))))
		for i := len(s.Players); i < people; i++ {
			peak[i].Joined = now.Add(-time.Duration(1+i) * time.Minute)
		}
		s.Players = peak[:people]
	}
}

type seeds []netip.AddrPort

func (seeds) Name() string { return "seeds.txt" }

func (s seeds) Fetch(context.Context) (pipeline.Harvest, error) {
	return pipeline.Harvest{Addresses: s, Origin: pipeline.OriginOperator}, nil
}

// play runs the real pipeline through the story, on a simulated clock and network, and leaves the last
// snapshot in cfg.Out. The servers must have their ports.
func (st *story) play(ctx context.Context, cfg *config.Config, countries *geo.DB) error {
	var (
		servers   = fleet.Servers(st.kinds)
		addresses seeds
		hoursLeft time.Duration
	)
	for _, s := range servers {
		addresses = append(addresses, s.Address)
	}
	network := simnet.New(1, servers...)
	network.Now = func() time.Time { return time.Now().Add(-hoursLeft * time.Hour) }

	o := pipeline.DefaultOptions()
	o.Sources, o.Prober, o.Now, o.Countries = []pipeline.Source{addresses}, network, network.Now, countries
	o.AllowPrivate, o.OnlySeeds, o.Concurrency = true, true, 1
	o.Fakes = &cfg.Fakes.Thresholds
	for hoursLeft = historyHours; ; hoursLeft-- {
		if event := st.events[int(hoursLeft)]; event != nil {
			event()
		}
		if hoursLeft == 0 {
			break
		}
		if hoursLeft > 24 && hoursLeft%4 != 0 {
			continue
		}
		next, err := pipeline.Run(ctx, o)
		if err != nil {
			return err
		}
		o.Previous = next
	}
	data, err := o.Previous.Encode()
	if err != nil {
		return err
	}
	return outdir.WriteFile(filepath.Join(cfg.Out, outdir.SnapshotName), data)
}
