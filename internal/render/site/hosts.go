package site

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/rollcall-list/rollcall/internal/outdir"
	"github.com/rollcall-list/rollcall/internal/report"
	"github.com/rollcall-list/rollcall/snapshot"
)

const (
	// hostClasses is HOST_CLASSES in assets/js/records.js. An IP address's class is its remainder by this prime.
	hostClasses = 47
	// hostFileBytes is the usual size above which the records are spread over more files, while there can be more.
	hostFileBytes = 64_000
)

func hostFileName(index int) string { return fmt.Sprintf("page/hosts-%d.json", index) }

// hostFileCount returns how many files the records are spread over.
//
// Each count divides the next, or the next gives every class a file. So a file that holds an IP address under a larger
// count also holds it under a smaller one, or does not exist there, and a look-up works while caches hold files of both.
func hostFileCount(s *snapshot.Snapshot) int {
	total := likelyBytes(s)
	for _, count := range []int{1, 4, 16} {
		if total <= count*hostFileBytes {
			return count
		}
	}
	return hostClasses
}

// likelyBytes estimates the size of all full records, once packed.
func likelyBytes(s *snapshot.Snapshot) (total int) {
	const listedBytes, answerBytes, silentBytes = 200, 70, 35
	for i := range s.Servers {
		switch server := &s.Servers[i]; {
		case server.Listed:
			total += listedBytes
		case server.Answer != nil:
			total += answerBytes
		default:
			total += silentBytes
		}
	}
	return total
}

// encodeHosts returns the files of the look-up. An IP address's file depends only on the address and on the number of
// files, which each file states, so the page needs no index from the same crawl.
func encodeHosts(s *snapshot.Snapshot, count int) []outdir.File {
	// There is a pass for each file. It reads this, which is far smaller than the servers.
	positions := make([]struct{ file, place int32 }, len(s.Servers))
	var listed int32
	for i := range s.Servers {
		positions[i].file = int32(ipNumber(s.Servers[i].Address.Addr())%hostClasses) % int32(count)
		if s.Servers[i].Listed {
			listed++
			positions[i].place = listed
		}
	}

	p, mirrors := newPacker(s.GeneratedAt, 2*likelyBytes(s)/count), mirrorsByOriginal(s)
	files := make([]outdir.File, count)
	for index := range files {
		p.startFile()
		p.write(fmt.Sprintf(`,"count":%d,"servers":[`, count))
		p.startSeries()
		for i, position := range positions {
			if server := &s.Servers[i]; int(position.file) == index {
				p.writeRecord(fullRecord(server, p.crawl, int(position.place), mirrors[server.Address]))
			}
		}
		p.write("]")
		files[index] = outdir.File{Name: hostFileName(index), Data: p.endFile()}
	}
	return files
}

func mirrorsByOriginal(s *snapshot.Snapshot) map[netip.AddrPort][]*snapshot.Server {
	mirrors := map[netip.AddrPort][]*snapshot.Server{}
	for _, group := range report.Groups(slices.DeleteFunc(report.All(s), func(server *snapshot.Server) bool { return server.Reason != snapshot.ReasonMirror })) {
		mirrors[group.Original] = group.Servers
	}
	return mirrors
}
