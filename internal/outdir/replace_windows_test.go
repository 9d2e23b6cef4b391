package outdir

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestReplaceWaitsForAReaderToClose(t *testing.T) {
	for _, name := range []string{"a", "lists/old"} {
		dir := oldDirectory(t)
		reader, err := os.Open(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		time.AfterFunc(500*time.Millisecond, func() { reader.Close() })
		err = Replace(t.Context(), dir, newFiles("last"), []string{"lists/old"})
		if got := listing(t, dir); err != nil || got != after {
			t.Errorf("with %s open: %v, and there is %s", name, err, got)
		}
	}
}
