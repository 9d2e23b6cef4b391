package crawl

import (
	"context"
	"path/filepath"

	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/phrase"
	"github.com/rollcall-list/rollcall/internal/web"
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

// Name keeps a file's directory out of the snapshot, which is public.
func (w witness) Name() string {
	if web.IsURL(w.location) {
		return phrase.URL(w.location)
	}
	return filepath.Base(phrase.URL(w.location))
}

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
