package crawl

import (
	"context"

	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/pipeline"
	"github.com/rollcall-list/rollcall/snapshot"
)

type witness struct {
	*wiring
	location string
}

func (w *wiring) witnesses() (witnesses []pipeline.Witness) {
	for _, location := range w.cfg.Witnesses {
		witnesses = append(witnesses, witness{w, location})
	}
	return witnesses
}

func (w witness) Name() string { return phrase.Source(w.location) }

func (w witness) Fetch(ctx context.Context) (*snapshot.Snapshot, pipeline.Origin, error) {
	if timeout := w.cfg.SourceTimeout; timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	s, public, err := outdir.Locate(ctx, w.location, w.cfg.AllowPrivate)
	if public {
		return s, pipeline.OriginPublic, err
	}
	return s, pipeline.OriginPrivate, err
}
