package crawl

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/source"
	"github.com/rollcall-list/rollcall/pipeline"
)

func (w *wiring) hasPins() bool {
	return slices.ContainsFunc(w.cfg.Servers, func(s config.Server) bool { return s.Pin })
}

// loadOverrides turns the entries under servers: into overrides, and the pins among them into a source.
// A host name that cannot be looked up keeps the addresses that it had.
func (w *wiring) loadOverrides(ctx context.Context, lastHosts map[string][]netip.Addr) {
	// The configuration has checked them.
	rangeOf := func(s config.Server) address.Range { r, _ := address.ParseRange(s.Address); return r }
	resolved, errs := source.InParallel(w.cfg.Servers, func(s config.Server) (ips []netip.Addr, _ error) {
		if rangeOf(s).Prefix.IsValid() {
			return nil, nil
		}
		found, err := source.Resolve(ctx, w.lookups, rangeOf(s).Address, address.GamePort)
		for _, a := range found {
			ips = append(ips, a.Addr())
		}
		return ips, err
	})

	var pinned pins
	w.hosts = map[string][]netip.Addr{}
	for i, entry := range w.cfg.Servers {
		r, ips := rangeOf(entry), resolved[i]
		if errs[i] != nil {
			if ips = lastHosts[hostKey(r.Host)]; entry.Pin {
				pinned.err = cmp.Or(pinned.err, errs[i])
			} else {
				w.env.Warn(fmt.Errorf("under servers: %w, so its entry applies to the addresses that it had", errs[i]))
			}
		}
		if r.Host != "" && len(ips) > 0 {
			w.hosts[hostKey(r.Host)] = ips
		}
		// With no port the entry is for every port, as a block is. A pin names one server, so it has the usual port.
		override := pipeline.Override{
			Prefix: r.Prefix, Port: r.Port,
			Exempt: entry.Exempt, Country: strings.ToUpper(entry.Country), GameMode: entry.GameMode,
		}
		if r.Prefix.IsValid() {
			w.override(override)
		}
		for _, ip := range ips {
			override.Prefix = netip.PrefixFrom(ip, 32)
			if w.override(override); entry.Pin {
				port := cmp.Or(r.Port, address.GamePort)
				w.override(pipeline.Override{Prefix: override.Prefix, Port: port, Pin: true})
				pinned.addresses = append(pinned.addresses, netip.AddrPortFrom(ip, port))
			}
		}
	}
	if w.hasPins() {
		w.options.Sources = []pipeline.Source{pinned}
	}
}

// override adds one in front, so that of two entries for one server the later gives the country and the mode.
func (w *wiring) override(o pipeline.Override) {
	w.options.Overrides = slices.Insert(w.options.Overrides, 0, o)
}

// hostKey stands for a host name in the snapshot, which is public.
func hostKey(host string) string {
	digest := sha256.Sum256([]byte(host))
	return hex.EncodeToString(digest[:6])
}

// pins is the source that names the pinned servers.
type pins struct {
	addresses []netip.AddrPort
	err       error
}

func (pins) Name() string { return "pinned" }

func (p pins) Fetch(context.Context) (pipeline.Harvest, error) {
	return pipeline.Harvest{Addresses: p.addresses, Origin: pipeline.OriginOperator}, p.err
}
