package crawl

import (
	"context"
	"fmt"
	"net/netip"

	"github.com/rollcall-list/rollcall/internal/address"
	"github.com/rollcall-list/rollcall/internal/cli"
	"github.com/rollcall-list/rollcall/internal/config"
	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/report"
	"github.com/rollcall-list/rollcall/internal/source"
	"github.com/rollcall-list/rollcall/pipeline"
	"github.com/rollcall-list/rollcall/snapshot"
)

// An Inquiry is what crawl inspect is asked.
type Inquiry struct {
	Address string
	// Snapshot is a URL or a file to use in place of the one in cfg.Out.
	Snapshot string
	JSON     bool
}

// Inspect explains one server. It takes no lock and writes nothing to cfg.Out. Any verdict is a success.
func Inspect(ctx context.Context, cfg *config.Config, inquiry Inquiry, console cli.Console) error {
	w := newWiring(cfg, console)
	target, err := w.resolveOne(ctx, inquiry.Address)
	if err != nil {
		return err
	}
	previous, err := w.snapshotFor(ctx, inquiry.Snapshot)
	if err != nil {
		return err
	}
	if err := w.setUp(ctx, previous); err != nil {
		return err
	}
	client, err := w.newClient()
	if err != nil {
		return err
	}
	defer client.Close()
	w.options.Prober = client

	inspection, err := pipeline.Inspect(ctx, w.options, target)
	if err != nil {
		return err
	}
	shown := report.NewInspection(inspection, previous, cfg.Fakes.Enabled)
	if inquiry.JSON {
		return report.WriteJSON(console.Stdout, shown)
	}
	shown.Print(console)
	return nil
}

func (w *wiring) resolveOne(ctx context.Context, written string) (netip.AddrPort, error) {
	parsed, err := address.Parse(written)
	if err != nil {
		return netip.AddrPort{}, cli.Usagef("%w", err)
	}
	resolved, err := source.Resolve(ctx, w.env.Resolver, parsed, address.GamePort)
	if err != nil {
		return netip.AddrPort{}, err
	}
	if len(resolved) > 1 {
		w.console.Notef("%s has %d addresses; this is the first", parsed.Host, len(resolved))
	}
	return resolved[0], nil
}

func (w *wiring) snapshotFor(ctx context.Context, location string) (*snapshot.Snapshot, error) {
	if location == "" {
		s, err := outdir.ReadSnapshot(w.cfg.Out)
		if err != nil {
			w.env.Warn(fmt.Errorf("%w; going on without it", err))
		}
		return s, nil
	}
	return readSnapshotAt(ctx, w.cfg, location)
}

func readSnapshotAt(ctx context.Context, cfg *config.Config, location string) (*snapshot.Snapshot, error) {
	s, _, err := outdir.Locate(ctx, location, cfg.AllowPrivate)
	if err != nil {
		return nil, fmt.Errorf("cannot read the snapshot at %s: %w", phrase.Source(location), err)
	}
	return s, nil
}
