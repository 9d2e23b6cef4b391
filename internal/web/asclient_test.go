package web

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rollcall-list/rollcall/internal/nextclient"
)

func TestFetchOnTheWire(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	for query, size := range map[Query]int{ReleasedQuery: 41, NewerQuery: 53} {
		sent := make(chan string, 1)
		go func() {
			var request []byte
			defer func() { sent <- string(request) }()
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			defer conn.Close()
			buffer := make([]byte, 1024)
			for err == nil && !strings.HasSuffix(string(request), "\r\n\r\n"+string(query)) {
				var n int
				n, err = conn.Read(buffer)
				request = append(request, buffer[:n]...)
			}
			_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")
		}()
		if _, err := FetchAsClient(t.Context(), "http://"+listener.Addr().String()+"/servers.txt", query); err != nil {
			t.Fatal(err)
		}
		lines := strings.Split(<-sent, "\r\n")
		for _, want := range []string{
			"GET /servers.txt HTTP/1.1", "Content-type: application/json", "BuildVersion: 2.5.3",
			"Accept-Encoding: deflate, gzip",
			"User-Agent: curl/8.5.0-DEV", fmt.Sprint("Content-Length: ", size),
		} {
			if !slices.Contains(lines, want) {
				t.Errorf("%q is missing from %q", want, lines)
			}
		}
	}
}

func TestFetchLimits(t *testing.T) {
	// With the race detector, packing is slow enough to use up the client's deadline.
	packed := map[int][]byte{}
	for _, size := range []int{nextclient.MaxBytes, nextclient.MaxBytes + 1} {
		var buffer bytes.Buffer
		packer, _ := gzip.NewWriterLevel(&buffer, gzip.BestSpeed)
		_, _ = packer.Write(make([]byte, size))
		packer.Close()
		packed[size] = buffer.Bytes()
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); string(body) != string(NewerQuery) || r.Method != http.MethodGet {
			t.Errorf("%s came as %s with the body %q", r.URL, r.Method, body)
		}
		number, _ := strconv.Atoi(r.URL.RawQuery)
		switch r.URL.Path {
		case "/redirect":
			if number > 0 {
				http.Redirect(w, r, fmt.Sprint("/redirect?", number-1), http.StatusSeeOther)
			}
		case "/gzip":
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = w.Write(packed[number])
		case "/status":
			w.WriteHeader(number)
		case "/stall":
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		}
	}))
	defer server.Close()
	for path, want := range map[string]string{
		"/redirect?50": "<nil>",
		"/redirect?51": "more than 50",
		fmt.Sprint("/gzip?", nextclient.MaxBytes):   "<nil>",
		fmt.Sprint("/gzip?", nextclient.MaxBytes+1): "too large",
		"/status?204": "status is 204",
	} {
		if _, err := FetchAsClient(t.Context(), server.URL+path, NewerQuery); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", path, err, want)
		}
	}
	_, err := fetchWithin(t.Context(), server.URL+"/stall", NewerQuery, 200*time.Millisecond)
	if !strings.Contains(fmt.Sprint(err), "no whole answer within") {
		t.Errorf("a stalled body gave %v", err)
	}
}
