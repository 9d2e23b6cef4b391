package fleet

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
)

//go:embed bomb.packed
var bomb string

// Bomb returns a packed reply of 200 bytes that unpacks to 200 MiB: its length and CRC-32, then a bzip2 stream.
func Bomb() []byte { return []byte(bomb) }

// HostileKinds is how many kinds [Hostile] knows.
const HostileKinds = 6

const largestDatagram = 65000

var (
	largestRules   = []byte(Header + "E\xff\xff" + strings.Repeat("a\x00b\x00", largestDatagram/4))
	largestPlayers = []byte(Header + "D\xff" +
		strings.Repeat("\x00"+strings.Repeat("n", 240)+"\x00\x01\x00\x00\x00\x00\x00\x80\x3f", 255))
	largestInfo = (&Server{Name: strings.Repeat("\x1b", largestDatagram), Claim: 5}).InfoReply()
)

// Hostile returns a server that tries to cost a crawler time or memory, in the way that n picks.
func Hostile(n int) *Server {
	replies := uint32(0)
	attack := func(request []byte) (datagrams [][]byte) {
		replies++
		switch n % HostileKinds {
		case 0: // endless challenges
			return [][]byte{binary.LittleEndian.AppendUint32([]byte(Header+"A"), replies)}
		case 1: // endless fragments, of replies that never end
			for id := range uint32(4) {
				datagrams = append(datagrams, Split(largestRules, SplitSource, replies<<8|id, 30000)[:2]...)
			}
		case 2: // a bomb, half of the time with a size that passes
			packed := Bomb()
			if replies%2 == 0 {
				binary.LittleEndian.PutUint32(packed, 200<<10)
			}
			return Split(packed, SplitSource, 1<<31|replies, 1248)
		case 3: // a flood
			return slices.Repeat([][]byte{[]byte(Header + "?")}, 200)
		case 4: // the largest rules, while the players are held back
			if request[4] == 'V' {
				return [][]byte{largestRules}
			}
		case 5: // the largest players, likewise
			if request[4] == 'U' {
				return [][]byte{largestPlayers}
			}
		}
		return datagrams
	}
	return &Server{Script: func(request []byte) [][]byte {
		if len(request) < 5 {
			return nil
		}
		// Half of each kind get as far as players and rules.
		if request[4] == 'T' && (n/HostileKinds%2 == 0 || n%HostileKinds >= 4) {
			return [][]byte{largestInfo}
		}
		return attack(request)
	}}
}

// HostilePaths are the paths that [HostileWeb] serves.
var HostilePaths = []string{"/hang", "/drip", "/endless", "/endless-line", "/bomb", "/loop", "/inward"}

// HostileWeb serves lists that try to cost a crawler time or memory. All that they name is on loopback.
func HostileWeb() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) { waitForHangUp(r, time.Minute) })
	mux.HandleFunc("/drip", func(w http.ResponseWriter, r *http.Request) {
		for waitForHangUp(r, 50*time.Millisecond) {
			fmt.Fprint(w, "#")
			_ = http.NewResponseController(w).Flush()
		}
	})
	mux.HandleFunc("/endless", func(w http.ResponseWriter, _ *http.Request) {
		// The gate refuses these ports, so they cost memory but no datagram.
		for i := 0; ; i++ {
			if _, err := fmt.Fprintf(w, "127.200.%d.%d:%d\n", i>>17&255, i>>9&255, 1+i&511); err != nil {
				return
			}
		}
	})
	mux.HandleFunc("/endless-line", func(w http.ResponseWriter, _ *http.Request) {
		for chunk := bytes.Repeat([]byte("1"), 1<<16); ; {
			if _, err := w.Write(chunk); err != nil {
				return
			}
		}
	})
	mux.HandleFunc("/bomb", func(w http.ResponseWriter, _ *http.Request) {
		var member bytes.Buffer
		packer := gzip.NewWriter(&member)
		_, _ = packer.Write(bytes.Repeat([]byte("\n"), 1<<20))
		_ = packer.Close()
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(bytes.Repeat(member.Bytes(), 4096))
	})
	mux.Handle("/loop", http.RedirectHandler("/loop/", http.StatusFound))
	mux.Handle("/loop/", http.RedirectHandler("/loop", http.StatusFound))
	mux.HandleFunc("/inward", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "http://127.0.0.2"+r.Host[strings.LastIndexByte(r.Host, ':'):]+"/loop", http.StatusFound)
	})
	return mux
}

// waitForHangUp reports whether the client is still there after a while.
func waitForHangUp(r *http.Request, wait time.Duration) bool {
	// The server notices a hang-up only once the request is read.
	_, _ = io.Copy(io.Discard, r.Body)
	select {
	case <-r.Context().Done():
		return false
	case <-time.After(wait):
		return true
	}
}
