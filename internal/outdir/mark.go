package outdir

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// IsMark knows a file that only Rollcall writes: the page's icon, which has its hash in its name. A first run writes
// it first, which shows a later one that the files without a snapshot are ours.
func IsMark(name string) bool { return strings.HasPrefix(name, "page/icon-") }

// MarkFirst returns the files in the order for a first run.
func MarkFirst(files []File) []File {
	if i := slices.IndexFunc(files, func(f File) bool { return IsMark(f.Name) }); i > 0 {
		return slices.Concat(files[i:i+1], files[:i], files[i+1:])
	}
	return files
}

// Foreign names a file of somebody else's that a first crawl would overwrite in dir, or returns "".
func Foreign(dir string, files []File) string {
	if pageFiles, _ := fs.Glob(os.DirFS(dir), "page/*"); slices.ContainsFunc(pageFiles, IsMark) {
		return ""
	}
	for _, file := range files {
		stat, err := os.Stat(filepath.Join(dir, file.Name))
		if err == nil && stat.Mode().IsRegular() && stat.Size() > 0 {
			return file.Name
		}
	}
	return ""
}
