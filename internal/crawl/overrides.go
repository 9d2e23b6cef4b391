package crawl

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/source"
	"github.com/rollcall-list/rollcall/pipeline"
)

func (w *wiring) hasPins() bool { return slices.ContainsFunc(w.cfg.Servers, config.Server.NamesServer) }

// endedEntries names the entries whose date has passed.
func (w *wiring) endedEntries() (ended []string) {
	note := func(i int, key string, until config.Date) {
		if until.Ended(w.now) {
			day := until.Format(time.DateOnly)
			ended = append(ended, fmt.Sprintf("entry %d under %s: counted until %s", i+1, key, day))
		}
	}
	for i, entry := range w.cfg.Servers {
		note(i, "servers", entry.Until)
	}
	for i, entry := range w.cfg.Block {
		note(i, "block", entry.Until)
	}
	return ended
}

// loadOverrides turns the entries under servers: into overrides, and the pins and top places into a source.
func (w *wiring) loadOverrides(ctx context.Context) {
	ranges, addresses := make([]address.Range, len(w.cfg.Servers)), make([]address.Address, len(w.cfg.Servers))
	for i, entry := range w.cfg.Servers {
		// The configuration has checked it.
		if ranges[i], _ = address.ParseRange(entry.Address); !entry.Until.Ended(w.now) {
			addresses[i] = ranges[i].Address
		}
	}
	ips, errs := w.env.Hosts.LookUp(ctx, addresses, true)
	var (
		pinned            = pins{Origin: pipeline.OriginOperator}
		pinFaults, others source.Faults
	)
	for i, entry := range w.cfg.Servers {
		if entry.Until.Ended(w.now) {
			continue
		}
		r, place := ranges[i], fmt.Sprintf("in entry %d under servers:", i+1)
		// With no port the entry is for every port, as a block is.
		override := pipeline.Override{
			Prefix: r.Prefix, Port: r.Port,
			Exempt: entry.Exempt, Country: strings.ToUpper(entry.Country), GameMode: entry.GameMode,
		}
		if r.Prefix.IsValid() {
			w.override(override)
			continue
		}
		for _, ip := range ips[i] {
			override.Prefix = netip.PrefixFrom(ip, 32)
			if w.override(override); entry.NamesServer() {
				// A pin or a top place is for one server, so it has the usual port.
				server := netip.AddrPortFrom(ip, cmp.Or(r.Port, address.GamePort))
				one := pipeline.Override{Prefix: override.Prefix, Port: server.Port(), Pin: entry.Pin}
				if entry.Top {
					one.Top = i + 1
				}
				w.override(one)
				pinned.add(server, r.Host)
			}
		}
		if entry.NamesServer() {
			pinFaults.AddHost(place, errs[i])
		} else {
			others.AddHost(place, errs[i])
		}
	}
	if err := others.Err(); err != nil {
		w.env.Warn(fmt.Errorf("%w; such an entry applies to the addresses that it had", err))
	}
	if pinned.Fault = pinFaults.Err(); w.hasPins() {
		w.options.Sources = []pipeline.Source{pinned}
	}
}

// override adds one in front, so that of two entries for one server the later gives the country and the mode.
func (w *wiring) override(o pipeline.Override) {
	w.options.Overrides = slices.Insert(w.options.Overrides, 0, o)
}

// pins is the source that names the servers with a pin or a top place.
type pins pipeline.Harvest

func (p *pins) add(server netip.AddrPort, host string) {
	p.Addresses = append(p.Addresses, server)
	p.Hosts = append(p.Hosts, pipeline.HostAddress{Key: source.HostKey(host), Address: server, Written: host == ""})
}

func (pins) Name() string { return "pinned" }

func (p pins) Fetch(context.Context) (pipeline.Harvest, error) { return pipeline.Harvest(p), nil }
