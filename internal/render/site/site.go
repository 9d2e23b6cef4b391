// Package site renders the page that is published beside the list.
//
// Hosts and browsers cache each file separately, so no two files may need to come from the same run. An asset's name
// holds a hash of its content, so index.html gets its own release's assets or none. Only the ten data files change
// between crawls. Each is whole in itself and states its crawl's time:
//
//	page/list.json.gz      the players' table
//	page/hosts-N.json.gz   every server's card, spread over eight files by IP address
//	page/overview.json.gz  the Status view, and the first screen of each reason and of the last day's changes
//
// The scripts and styles are in assets, and have no build step.
package site

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/netip"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/web"
	"github.com/rollcall-list/rollcall/snapshot"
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
	// AsksMasters says that the crawl takes addresses from master servers or Steam.
	AsksMasters bool
	// PublicURL is the published directory, with or without a final slash. Without it the page uses its own address.
	PublicURL string
	// StaleAfter is the age from which the page warns its reader. Zero is never.
	StaleAfter time.Duration
	Lists      []FilteredList
	// Xash3D holds the servers of the list for that engine.
	Xash3D []netip.AddrPort
}

// Render returns the page's files in an order that is safe to upload in: index.html comes last.
// Equal input gives equal bytes.
func Render(s *snapshot.Snapshot, o Options) ([]outdir.File, error) {
	var b bundler
	page := index{
		Options:      o,
		Script:       b.add("app.js", "assets/js/*.js"),
		Style:        b.add("style.css", "assets/css/*.css"),
		Icon:         b.add("icon.svg", "assets/icon.svg"),
		Flags:        b.add("flags.png", "assets/flags/flags.png"),
		FlagsLicence: b.add("flags-licence.txt", "assets/flags/LICENSE"),
		VDF:          MasterServerVDF(urlPlaceholder),
		Contact:      linkify(o.Contact),
		GeoCredit:    creditLink(s.GeoCredit),
	}
	if b.err != nil {
		return nil, fmt.Errorf("cannot read the page's assets: %w", b.err)
	}
	html, err := page.render()
	if err != nil {
		return nil, fmt.Errorf("cannot render %s: %w", outdir.PageName, err)
	}

	data, err := dataFiles(s, o)
	if err != nil {
		return nil, err
	}
	return slices.Concat(b.files, data, []outdir.File{{Name: outdir.PageName, Data: html}}), nil
}

// dataFiles compresses the files on all cores, which the crawl no longer needs by now.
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

// An index is what assets/index.html is filled with.
type index struct {
	Options
	Script, Style, Icon, Flags, FlagsLicence string

	VDF       string
	Contact   []span
	GeoCredit span
}

// ListNames returns the names of the filtered lists, separated by the one character that no file's name can hold.
func (page index) ListNames() string {
	var names []string
	for _, list := range page.Lists {
		names = append(names, list.Name)
	}
	return strings.Join(names, "/")
}

func (page index) render() ([]byte, error) {
	tmpl, err := template.ParseFS(assets, "assets/index.html")
	if err != nil {
		return nil, err
	}
	if page.PublicURL != "" {
		page.PublicURL = outdir.DirectoryURL(page.PublicURL)
	}
	if !web.IsURL(page.Repository) {
		page.Repository = ""
	}
	var html bytes.Buffer
	err = tmpl.Execute(&html, page)
	return html.Bytes(), err
}

// The scripts are published without their comment lines, which would be an eighth of all that the first rows cost.
var commentLine = regexp.MustCompile(`(?m)^ *//.*\n`)

// A bundler collects published assets, and keeps the first error.
type bundler struct {
	files []outdir.File
	err   error
}

// add joins the embedded files that match pattern, in the order of their names, and returns the published name.
// Joining them saves a request for every reader and an upload for every run.
func (b *bundler) add(name, pattern string) string {
	sources, err := fs.Glob(assets, pattern)
	var joined []byte
	for i := 0; i < len(sources) && err == nil; i++ {
		var data []byte
		data, err = assets.ReadFile(sources[i])
		joined = append(joined, data...)
	}
	if b.err == nil {
		b.err = err
	}
	ext := path.Ext(name)
	if ext == ".js" {
		joined = commentLine.ReplaceAll(joined, nil)
	}
	name = fmt.Sprintf("page/%s-%.8s%s", strings.TrimSuffix(name, ext), outdir.Digest(joined), ext)
	b.files = append(b.files, outdir.File{Name: name, Data: joined})
	return name
}
