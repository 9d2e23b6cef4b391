package geodb

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rollcall-list/rollcall/geo"
	"github.com/rollcall-list/rollcall/internal/outdir"
)

// A cache is one file, with a version's stamp on its first line and then that download as it arrived. The file's
// modification time would not do, because it does not survive every way of saving and restoring a directory.
type cache struct {
	path  string
	err   error   // why there is no path
	db    *geo.DB // nil if the file is missing or damaged
	stamp string
}

func openCache(dir, url string) (c cache) {
	if dir == "" {
		if dir, c.err = os.UserCacheDir(); c.err != nil {
			return c
		}
		dir = filepath.Join(dir, "rollcall")
	}
	// A digest keeps the URL's key out of the name, yet tells apart URLs that differ only in their query.
	digest := sha256.Sum256([]byte(url))
	c.path = filepath.Join(dir, fmt.Sprintf("countries-%x", digest[:6]))
	file, _ := os.ReadFile(c.path)
	stamp, data, _ := bytes.Cut(file, []byte("\n"))
	if db, err := geo.Open(data); err == nil {
		c.db, c.stamp = db, string(stamp)
	}
	return c
}

func (c cache) replace(stamp string, data []byte) error {
	if c.err != nil {
		return c.err
	}
	return outdir.WriteFile(c.path, append([]byte(stamp+"\n"), data...))
}
