package site

import (
	"crypto/rand"
	"fmt"
	"mime"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"

	"github.com/rollcall-list/rollcall/internal/outdir"
)

// A host serves the files of a published directory as they are.
type host struct {
	url string

	mu       sync.Mutex
	files    map[string][]byte
	handlers map[string]http.HandlerFunc
	sent     int
}

// newHost adds a host under a path of its own, so that no test passes with a link that starts at the root.
func newHost(server *httptest.Server) *host {
	dir := "/" + rand.Text()[:6] + "/sub%20path/"
	h := &host{url: server.URL + dir, handlers: map[string]http.HandlerFunc{}}
	server.Config.Handler.(*http.ServeMux).Handle(dir, http.StripPrefix(strings.ReplaceAll(dir, "%20", " "), h))
	return h
}

// reset forgets what an earlier test did.
func (h *host) reset(files map[string][]byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.files, h.sent = files, 0
	clear(h.handlers)
}

func (h *host) serve(files map[string][]byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.files = files
}

// handle answers for one file in the host's place, or stops doing so if handler is nil.
func (h *host) handle(name string, handler http.HandlerFunc) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.handlers[name] = handler
}

// takeSent returns the bytes of the data files that were served since the last call.
func (h *host) takeSent() (sent int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	sent, h.sent = h.sent, 0
	return sent
}

func (h *host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := r.URL.Path
	if name == "" {
		name = outdir.PageName
	}
	h.mu.Lock()
	data, handler := h.files[name], h.handlers[name]
	if isData(name) {
		h.sent += len(data)
	}
	h.mu.Unlock()

	// This is how GitHub Pages answers, except that a test's index.html must not outlive it.
	if name != outdir.PageName && data != nil {
		w.Header().Set("Cache-Control", "max-age=600")
	}
	w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(name)))
	if isData(name) {
		w.Header().Set("Content-Type", "application/gzip")
	}
	switch {
	case handler != nil:
		handler(w, r)
	case data == nil:
		http.NotFound(w, r)
	default:
		_, _ = w.Write(data)
	}
}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

// encoded answers with gzipped bytes that the browser itself unzips.
func encoded(packed []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(packed)
	}
}
