package site

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/snapshot"
)

// dataFormat is DATA_FORMAT in assets/js/data.js. Raise both when an older script would misread a file.
const dataFormat = 2

// gzipLevel is low because every crawl pays for it. Higher levels save about a tenth of the bytes.
const gzipLevel = 2

// A stamp is what the head of every data file starts with.
type stamp struct {
	Format int `json:"format"`
	// Crawl is the time of the crawl, in Unix milliseconds.
	Crawl int64 `json:"crawl"`
}

func stampOf(s *snapshot.Snapshot) stamp { return stamp{dataFormat, s.GeneratedAt.UnixMilli()} }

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
	var packed bytes.Buffer
	zipper, err := gzip.NewWriterLevel(&packed, gzipLevel)
	if err == nil {
		err = errors.Join(writeArray(zipper, head, items), zipper.Close())
	}
	if err != nil {
		return outdir.File{}, fmt.Errorf("cannot render %s: %w", name, err)
	}
	return outdir.File{Name: name, Data: packed.Bytes()}, nil
}

func writeArray[Head, Item any](w io.Writer, head Head, items iter.Seq[Item]) error {
	// Servers send any bytes as their names. Those that are not UTF-8 are replaced, which can make two keys equal.
	options := json.JoinOptions(
		json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true),
	)
	_, err := io.WriteString(w, "[")
	if err = errors.Join(err, json.MarshalWrite(w, head, options)); err != nil {
		return err
	}
	separator := []byte(",\n")
	// One variable serves all items, which saves a copy of each on the heap.
	var item Item
	for item = range items {
		_, err := w.Write(separator)
		if err = errors.Join(err, json.MarshalWrite(w, &item, options)); err != nil {
			return err
		}
	}
	_, err = io.WriteString(w, "]")
	return err
}
