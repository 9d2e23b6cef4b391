package site

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/snapshot"
)

// dataFormat is DATA_FORMAT in assets/js/data.js. Raise both when an older script would misread a file.
const dataFormat = 3

// gzipLevel is low because every crawl pays for it. Higher levels save about a tenth of the bytes.
const gzipLevel = 2

// A stamp is what the head of every data file starts with.
type stamp struct {
	Format int `json:"format"`
	// Crawl is the time of the crawl, in Unix milliseconds.
	Crawl        int64 `json:"crawl"`
	MostlySilent bool  `json:"mostlySilent,omitzero"`
}

func stampOf(s *snapshot.Snapshot) stamp {
	isMostlySilent := func(p snapshot.Problem) bool { return p.Code == snapshot.ProblemMostlySilent }
	return stamp{dataFormat, s.GeneratedAt.UnixMilli(), slices.ContainsFunc(s.Problems, isMostlySilent)}
}

// unix returns a time in Unix seconds, or 0 for the zero time, so that a record leaves it out.
func unix(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.Unix()
}

// dataFile returns a gzipped JSON array of the head and then the items. Each has a line to itself, so that the page can
// show the first items while the rest are on their way.
func dataFile[Head, Item any](name string, head Head, items iter.Seq[Item]) (outdir.File, error) {
	// Bytes that are not UTF-8 are replaced, which can make two keys equal.
	options := json.JoinOptions(
		json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true),
	)
	var packed bytes.Buffer
	// The level is valid. Close returns the error of any write.
	zipper, _ := gzip.NewWriterLevel(&packed, gzipLevel)
	fmt.Fprint(zipper, "[")
	err := json.MarshalWrite(zipper, head, options)
	// One variable serves all items, which saves a copy of each on the heap.
	var item Item
	for item = range items {
		fmt.Fprint(zipper, ",\n")
		err = cmp.Or(err, json.MarshalWrite(zipper, &item, options))
	}
	fmt.Fprint(zipper, "]")
	if err = cmp.Or(err, zipper.Close()); err != nil {
		return outdir.File{}, fmt.Errorf("cannot render %s: %w", name, err)
	}
	return outdir.File{Name: name, Data: packed.Bytes()}, nil
}
