// Package site renders the page that is published beside the list.
//
// Hosts and browsers cache each file separately, so the page must work with files from different crawls. An asset's
// name holds a hash of its content, so index.html never gets another release's. Only the ten data files change between
// crawls. None depends on another, and each states its crawl's time:
//
//	page/list.json.gz      the players' table
//	page/hosts-N.json.gz   every server's card, spread over eight files by IP address
//	page/overview.json.gz  the Status view, and the first screen of each reason and of the last day's changes
//
// The scripts and styles are in assets, and have no build step.
package site

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"net/netip"
	"path"
	"regexp"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/web"
	"github.com/rollcall-list/rollcall/snapshot"
	"github.com/rollcall-list/rollcall/snapshot/findings"
)

//go:embed assets/index.html assets/icon.svg assets/css assets/js assets/flags/flags.png assets/flags/LICENSE
var assets embed.FS

// Options are what the operator says about the list.
type Options struct {
	Title string
	// Contact is an e-mail address, a URL or free text.
	Contact string
	// Repository is the web address of the repository whose seeds.txt takes pull requests.
	Repository string
	// Message is a line for players.
	Message string
	// SignUp is the URL of a form for owners.
	SignUp string
	// Issues is the web address of the GitHub repository in whose issues owners sign up.
	Issues             string
	IssuesNeedApproval bool
	// AsksMasters says that the crawl takes addresses from master servers or Steam.
	AsksMasters bool
	// PublicURL is the published directory, with or without a final slash. Without it the page uses its own address.
	// The published MasterServer.vdf then has TargetURL, which is that of the first target with one.
	PublicURL, TargetURL string
	// StaleAfter is the age from which the page warns its reader. Zero is never.
	StaleAfter time.Duration
	// FarmPorts servers on one IP address are a farm.
	FarmPorts int
	Lists     []FilteredList
	// Xash3D holds the servers of the list for that engine.
	Xash3D []netip.AddrPort
}

// Render returns the page's files in an order that is safe to upload in: index.html comes last.
// Equal input gives equal bytes.
func Render(s *snapshot.Snapshot, o Options) ([]outdir.File, error) {
	files, err := dataFiles(s, o)
	if err != nil {
		return nil, err
	}
	if o.PublicURL != "" {
		o.PublicURL = outdir.DirectoryURL(o.PublicURL)
	}
	if url := cmp.Or(o.PublicURL, o.TargetURL); url != "" {
		// Notepad before Windows 10 needs CRLF.
		text := strings.ReplaceAll(MasterServerVDF(outdir.DirectoryURL(url)+outdir.TextName), "\n", "\r\n")
		files = append(files, outdir.File{Name: outdir.VDFName, Data: []byte(text)})
	}
	page, err := template.New(outdir.PageName).Funcs(template.FuncMap{
		"isURL":  web.IsURL,
		"vdf":    func() string { return vdf },
		"credit": func() snapshot.Credit { return s.GeoCredit },
		// asset adds a file to those that are published, and returns its name.
		"asset": func(name, pattern string) (string, error) {
			file, err := bundle(name, pattern)
			files = append(files, file)
			return file.Name, err
		},
	}).ParseFS(assets, "assets/index.html")
	var html bytes.Buffer
	if err == nil {
		err = page.Execute(&html, o)
	}
	return append(files, outdir.File{Name: outdir.PageName, Data: html.Bytes()}), err
}

// dataFiles compresses the files on all cores, which are idle once the crawl has ended.
func dataFiles(s *snapshot.Snapshot, o Options) ([]outdir.File, error) {
	jobs := []func() (outdir.File, error){
		func() (outdir.File, error) { return listFile(s, o) },
		func() (outdir.File, error) { return overviewFile(s) },
	}
	cards := newCardIndex(s)
	for index := range hostFiles {
		jobs = append(jobs, func() (outdir.File, error) { return cards.file(index) })
	}

	files := make([]outdir.File, len(jobs))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, job := range jobs {
		workers.Go(func() (err error) {
			files[i], err = job()
			return err
		})
	}
	return files, workers.Wait()
}

// Scripts and styles are published without comment lines and indentation, which would delay the first rows.
var commentOrIndent = regexp.MustCompile(`(?m)^ *(//.*\n|/\*.*\*/\n)|^ +`)

// bundle joins the embedded files that match pattern, in the order of their names, to save requests and uploads.
func bundle(name, pattern string) (outdir.File, error) {
	var joined []byte
	sources, err := fs.Glob(assets, pattern)
	for _, source := range sources {
		data, readErr := assets.ReadFile(source)
		joined, err = append(joined, data...), errors.Join(err, readErr)
	}
	ext := path.Ext(name)
	if ext == ".js" {
		joined = fmt.Appendf(joined, "const FINDINGS = %s;\n", findings.JSON)
	}
	if ext == ".js" || ext == ".css" {
		joined = commentOrIndent.ReplaceAll(joined, nil)
	}
	name = fmt.Sprintf("page/%s-%.8s%s", strings.TrimSuffix(name, ext), outdir.Digest(joined), ext)
	return outdir.File{Name: name, Data: joined}, err
}
