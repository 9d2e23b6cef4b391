package site

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/rollcall-list/rollcall/internal/report"
	"github.com/rollcall-list/rollcall/snapshot"
)

// A record is what the page knows about one address. RECORD_NUMBERS and RECORD_TEXTS in assets/js/records.js name its
// fields in the same order.
type record struct {
	numbers [numberFields]int
	texts   [textFields]string
}

// The numbers of a record. A time is in minutes before the crawl.
const (
	fieldPort = iota
	fieldIP
	fieldPlayers
	fieldSlots
	fieldHumans
	fieldPlace
	fieldUptime
	fieldSince
	fieldFirstSeen
	fieldLastSeen
	fieldConfirmed
	fieldListedFor
	fieldPassword
	fieldDoubted
	fieldExempt
	fieldMirrorCount
	numberFields
)

// The texts of a record.
const (
	fieldName = iota
	fieldMap
	fieldReason
	fieldWas
	fieldEvidence
	fieldSignals
	fieldGrounds
	fieldOther
	fieldGame
	fieldMode
	fieldCountry
	fieldHandshake
	fieldSources
	fieldBusy
	fieldMirrors
	textFields
)

// unknown stands for a number that the snapshot does not have.
const unknown = -1

// maxNamedMirrors is how many of its mirrors an original's record names. The view of the reason has all of them.
const maxNamedMirrors = 20

// briefRecord returns a server's verdict and evidence: what a row among the servers of one reason shows.
func briefRecord(s *snapshot.Server, crawl time.Time) record {
	var r record
	r.numbers[fieldIP], r.numbers[fieldPort] = int(ipNumber(s.Address.Addr())), int(s.Address.Port())
	r.texts[fieldReason], r.texts[fieldWas], r.texts[fieldEvidence] = string(s.Reason), string(s.Was), s.Evidence
	r.numbers[fieldSince], r.numbers[fieldLastSeen] = minutesBefore(crawl, s.Since), minutesBefore(crawl, s.LastSeen)
	r.numbers[fieldListedFor], r.numbers[fieldConfirmed] = unknown, unknown
	if span, ever := report.ListedFor(s); ever {
		r.numbers[fieldListedFor] = int(span / time.Minute)
	}
	r.texts[fieldSignals] = joined(s.Signals, appendSignal)
	if s.Fake != nil && s.Reason.IsFake() {
		r.texts[fieldGrounds] = joined(s.Fake.Grounds, func(text []byte, code snapshot.SignalCode) []byte { return append(text, code...) })
		r.texts[fieldOther] = otherAddress(s)
		r.numbers[fieldConfirmed] = minutesBefore(crawl, s.Fake.ConfirmedAt)
	}
	if s.Answer != nil {
		r.texts[fieldName] = s.Name
		if s.Reason == snapshot.ReasonWrongGame {
			r.texts[fieldGame] = fmt.Sprintf("%d,%d,%s", s.AppID, s.Protocol, s.Folder)
		}
	}
	return r
}

// fullRecord returns all that a server's card shows. place counts from 1, and is 0 for a server that is left out.
func fullRecord(s *snapshot.Server, crawl time.Time, place int, mirrors []*snapshot.Server) record {
	r := briefRecord(s, crawl)
	r.numbers[fieldPlace], r.numbers[fieldUptime] = place, uptimePerMille(s)
	r.numbers[fieldFirstSeen], r.numbers[fieldDoubted] = minutesBefore(crawl, s.FirstSeen), bit(s.Doubted)
	r.numbers[fieldExempt] = bit(s.Exempt)
	r.texts[fieldMode], r.texts[fieldCountry], r.texts[fieldHandshake] = s.GameMode, s.Country, string(s.Handshake)
	r.texts[fieldSources] = strings.Join(s.Sources, ", ")
	r.numbers[fieldHumans] = humans(s)
	if s.Answer != nil {
		r.texts[fieldMap] = s.Map
		r.numbers[fieldPlayers], r.numbers[fieldSlots], r.numbers[fieldPassword] = s.Players, s.MaxPlayers, bit(s.Password)
	}
	if s.Busy != nil {
		r.texts[fieldBusy] = joined(s.Busy[:], func(text []byte, tenths int16) []byte { return appendInt(text, int(tenths)) })
	}
	r.numbers[fieldMirrorCount] = len(mirrors)
	r.texts[fieldMirrors] = joined(mirrors[:min(len(mirrors), maxNamedMirrors)], func(text []byte, mirror *snapshot.Server) []byte {
		return mirror.Address.AppendTo(text)
	})
	return r
}

// otherAddress returns the original of a mirror, or where a redirect sends players.
func otherAddress(s *snapshot.Server) string {
	if s.Reason == snapshot.ReasonMirror {
		return addressText(s.Fake.Original)
	}
	for _, sighting := range s.Memory.Sightings {
		if s.Reason == snapshot.ReasonRedirect && sighting.Code == snapshot.SignalRedirect {
			return sighting.Other
		}
	}
	return ""
}

func ipNumber(ip netip.Addr) uint32 {
	octets := ip.As16()
	return binary.BigEndian.Uint32(octets[12:])
}

func addressText(address netip.AddrPort) string {
	if !address.IsValid() {
		return ""
	}
	return address.String()
}

// humans returns the people on a listed server. It is unknown unless the crawler or a witness has just had an answer.
func humans(s *snapshot.Server) int {
	if !s.Listed || s.Answer == nil || s.Reason == snapshot.ReasonGrace || s.Reason == snapshot.ReasonPinned {
		return unknown
	}
	return s.Humans
}

func uptimePerMille(s *snapshot.Server) int {
	if ratio, ok := s.Uptime.Ratio(); ok {
		return int(ratio * 1000)
	}
	return unknown
}

func minutesBefore(crawl, t time.Time) int {
	if t.IsZero() {
		return unknown
	}
	return int(max(crawl.Unix()-t.Unix(), 0) / 60)
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

func appendSignal(text []byte, signal snapshot.Signal) []byte {
	text = appendInt(append(append(text, signal.Code...), ' '), signal.Count)
	return appendInt(append(text, ' '), signal.Of)
}

func appendInt(text []byte, n int) []byte { return strconv.AppendInt(text, int64(n), 10) }

func joined[T any](items []T, appendItem func([]byte, T) []byte) string {
	text := make([]byte, 0, 128)
	for i, item := range items {
		if i > 0 {
			text = append(text, ',')
		}
		text = appendItem(text, item)
	}
	return string(text)
}
